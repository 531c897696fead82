"""Finding the work among a student's files, however it was saved."""

import json

import pytest

from autograder.data.filenames import NOT_READ
from autograder.data.program import Reading
from autograder.data.settings import Brief
from autograder.data.text import decode_text
from autograder.marking.code import Code
from autograder.reading.sources import MAX_CODE
from tests.reading.samples import CELLS, CLEAN, SKELETON, notebook, predict_with, read, script
from tests.support import ROOT, grade, lost

WORK = CLEAN.encode()
WRONG = predict_with("9").encode()
OUTPUT = {"output_type": "display_data", "data": {"image/png": "A" * 6_500_000}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "Zoë;€5\r\n", "x = 1  # “café” – ½"])
def test_short_texts(text, encoding):
    assert decode_text(text.encode(encoding)) == text


SAVED = {
    "BOM": {"hw.py": CLEAN.encode("utf-8-sig")},
    "UTF-16 and CRLF": {"hw.py": CLEAN.replace("\n", "\r\n").encode("utf-16")},
    "Windows-1252": {"hw.py": f"# coding: utf-8\n{CLEAN}".encode("cp1252")},
    "notebook in UTF-16": {"hw.ipynb": notebook(CELLS).decode().encode("utf-16")},
    "notebook with a BOM": {"hw.ipynb": notebook(CELLS).decode().encode("utf-8-sig")},
    "invalid nbformat": {"hw.ipynb": notebook(CELLS, nbformat="x", metadata=float("nan"))},
    "nbformat 3": {
        "hw.ipynb": json.dumps({"worksheets": [{"cells": [{"input": CLEAN}]}]}).encode()
    },
    "duplicated cells": {"hw.ipynb": notebook([SKELETON, *CELLS, *CELLS, SKELETON])},
    "notebook as .py": {"hw.py": notebook(CELLS)},
    "notebook as .txt": {"hw.txt": notebook(CELLS)},
    "script as .ipynb": {"hw.ipynb": WORK},
    "numbered": {"Perceptron (1).PY": WORK},
    "as .py.txt": {"a/b/perceptron.py.txt": WORK},
    "no extension": {"hw1_final": WORK},
}


@pytest.mark.parametrize("files", SAVED.values(), ids=SAVED)
def test_any_way_of_saving_earns_the_same(files):
    result = grade(files)
    assert (lost(result), result.file, result.notes) == (set(), *files, ())


def test_outputs_do_not_count_as_code():
    data = notebook(CELLS, [OUTPUT])
    assert len(data) > 50_000_000
    assert read({"hw.ipynb": data}).statements == read({"hw.ipynb": notebook(CELLS)}).statements


def test_the_work_is_found_among_junk():
    junk = [".ipynb_checkpoints/a.py", "__MACOSX/._a.py", ".venv/lib/a.py", "env/bin/a.py"]
    files = dict.fromkeys([*junk, "env/pyvenv.cfg", "README.md"], WRONG)
    result = grade(files | {"perceptron.py": SKELETON.encode(), "hw.ipynb": notebook(CELLS)})
    assert (lost(result), result.file, result.notes, result.attention) == (
        set(),
        "hw.ipynb",
        (),
        (),
    )


def test_the_filled_in_handout_draws_no_notes():
    handout = json.loads((ROOT / "student_template/perceptron.ipynb").read_bytes())
    handout["cells"].append({"cell_type": "code", "source": CLEAN})
    result = grade({"perceptron.ipynb": json.dumps(handout).encode()})
    assert (lost(result), result.notes) == (set(), ())


def test_an_exported_twin_is_not_flagged():
    assert read({"hw.py": WORK, "hw.ipynb": notebook(CELLS)}).attention == ()


@pytest.mark.parametrize(
    ("chosen", "other"),
    [
        ("hw.py", "hw_old.py"),
        ("hw (2).py", "hw (1).py"),
        ("final.py", "hw2.py"),
        ("b.py", "a/b.py"),
    ],
)
def test_two_attempts_are_flagged(chosen, other):
    attempts = [predict_with("Z", f"Z = {z}").encode() for z in (0, 9)]
    program = read(dict(zip([chosen, other], attempts)))
    assert program.attention == (f"Graded {chosen}, but {other} holds a different attempt.",)


def test_a_file_that_only_imports_the_questions_is_no_attempt():
    experiment = (ROOT / "assignments/perceptron/experiment.py").read_bytes()
    program = read({"experiment.py": experiment, "mine.py": (CELLS[0] + CELLS[1]).encode()})
    assert (program.file, program.attention) == ("mine.py", ())


HELPER = (
    b"import seaborn\nT = [9]\ndef fix(): T[0] = 0\ndef z(): return 0\ndef t(): return T[0]\n1/0"
)
HELPED = {
    "module": ("h.z()", "import h"),
    "name": ("y()", "from h import z as y"),
    "star": ("z()", "from h import *"),
    "inside a function": ("y()", "def y():\n    import h\n    return h.z()"),
    "relative": ("z()", "from .h import z"),
    "package": ("pkg.z()", "import pkg"),
    "submodule": ("inner.z()", "from pkg import inner"),
    "on sys.path": ("z()", "import sys\nsys.path.append('pkg')\nfrom inner import z"),
    "set up by a call": ("h.t()", "import h\nh.fix()"),
    "changed from outside": ("t()", "from h import t, T\nT.insert(0, 0)"),
}


@pytest.mark.parametrize("case", HELPED.values(), ids=HELPED)
def test_helper_modules(case):
    files = {"h.py": HELPER, "pkg/__init__.py": b"from .inner import z", "pkg/inner.py": HELPER}
    files["hw.py"] = predict_with(*case).encode()
    assert lost(grade({f"work/{path}": data for path, data in files.items()})) == set()


def test_questions_imported_from_a_helper():
    main = script(predict="from mine import predict").encode()
    result = grade({"hw.py": main, "mine.py": (CELLS[0] + CELLS[1]).encode()})
    assert (lost(result), result.file, result.attention) == (set(), "hw.py", ())


def test_no_file_stands_in_for_a_library():
    files = dict.fromkeys(["numpy.py", "math.py", "otter.py", "conftest.py"], b"sin = where = 0")
    result = grade(files | {"hw.py": predict_with("math.sin(0)", "import math").encode()})
    assert lost(result) == set()
    assert [note.text for note in result.notes] == [
        "Graded hw.py. Not used: math.py, numpy.py, otter.py."
    ]


def test_provided_files_win_and_are_never_graded():
    provided = {"h.py": b"Z = 0\ndef f(): return 1", "d.csv": b"theirs"}
    files = {"a/hw.py": b"from h import Z\ndef f(): return Z", "a/h.py": b"Z = 9", "d.csv": b"mine"}
    program = read(files, ["f"], provided=provided)
    assert {source.text for source in program.sources if source.file != "a/hw.py"} == {
        provided["h.py"].decode()
    }
    brief = Brief("hw", {"f": ()}, provided=provided)
    code = Code.of(program, brief, Reading("whole", {}), ())
    assert code.opening.data == {"d.csv": b"theirs"}
    assert read({}, ["f"], provided=provided).status == "empty"


@pytest.mark.parametrize("path", ["'data/z.txt'", "'data/' + 'z.txt'", "'data/%s.txt' % 'z'"])
def test_data_files_lie_where_they_did(path):
    code = predict_with("Z", f"Z = np.loadtxt({path})")
    assert lost(grade({"a/hw.py": code.encode(), "a/data/z.txt": b"0"})) == set()


@pytest.mark.parametrize("content", [NOT_READ, bytes(6_000_000)], ids=["alone", "together"])
def test_both_are_told_of_named_data_that_is_left_out(content):
    code = b"def f(): return open('a.npy'), open('b.npy')"
    files = {"hw.py": code, "a.npy": bytes(5_000_000), "b.npy": content, "talk.mp4": NOT_READ}
    program = read(files, ["f"])
    assert list(program.data) == ["a.npy"]
    (said,) = program.attention
    assert "names b.npy, which was left out" in said and said in map(str, program.notes)


def test_data_files_stay_inside_the_working_folder():
    code = b"def f(): return open('../z.txt'), open('/z.txt'), open('C:/z.txt')"
    assert read({"hw.py": code, "z.txt": b"0"}, ["f"]).data == {"z.txt": b"0"}


KNN = {"knn": ["distances", "nearest", "vote_counts", "predict", "choose_k"]}


def defining(*names):
    return {"hw.py": "".join(f"def {name}(): return 1\n" for name in names).encode()}


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({}, "empty"),
        ({"hw.py": b"", ".DS_Store": b"x"}, "empty"),
        ({"hw.ipynb": notebook([])}, "empty"),
        ({"hw.pdf": b"%PDF-1.7"}, "no code"),
        ({"hw.ipynb - Colab.pdf": b"%PDF-1.7 def predict("}, "no code"),
        ({"hw.py": SKELETON.encode()}, "not attempted"),
        (defining("mse"), "wrong assignment"),
        (defining(*KNN["knn"]), "wrong assignment"),
        (defining("predict"), "graded"),
        (defining("predict", "distances"), "graded"),
        (defining("fit", *KNN["knn"]), "graded"),
        ({"hw.ipynb": notebook(CELLS)[:-9], "hw.py": SKELETON.encode()}, "unreadable"),
        ({"hw.ipynb": b'{"a":' + b"[" * 100_000}, "unreadable"),
        ({"hw.py": bytes(range(1, 256))}, "unreadable"),
        ({"hw.py": WORK + b"#" * MAX_CODE}, "refused"),
    ],
)
def test_the_status_says_what_there_is_to_grade(files, status):
    program = read(files, others=KNN)
    assert (program.status, bool(program.message)) == (status, status != "graded")


def test_an_absurd_execution_count_is_no_count():
    saved = json.loads(notebook(CELLS))
    saved["cells"][0]["execution_count"] = 10**30
    assert lost(grade({"hw.ipynb": json.dumps(saved).encode()})) == set()
