"""pytest, `otter check` and `grader.check` in a handout's folder."""

import nbformat
import pytest

from autograder.lms import read_files
from autograder.marking.wording import explain
from autograder.student.archive import zipped
from tests.student.desk import (
    execute,
    fill_in,
    handout_files,
    lay_out,
    run,
    run_pytest,
    shown,
    slow,
    unzip,
)
from tests.support import grade, lost, reference

RIGHT = reference()
WRONG = RIGHT.replace("b > 0, 1, -1", "b >= 0, 1, -1")
PREDICT = "import numpy as np\ndef predict(X, w, b):\n    return np.where(X @ w + b > 0, 1, -1)\n"


def graders_words():
    question = grade(WRONG).questions[0]
    (check,) = (check for check in question.checks if check.public and check.failure)
    assert question.hint
    return [line.strip() for line in [*explain(question, check).split("\n"), check.title]]


def test_pytest_explains_a_failure_in_the_graders_words(tmp_path):
    code, output = run_pytest(unzip(tmp_path, perceptron=WRONG))
    assert code == 1
    assert not [line for line in graders_words() if line not in output]
    assert "autograder" not in output


@slow
def test_otter_check_explains_it_in_the_same_words(tmp_path):
    folder = unzip(tmp_path, perceptron=WRONG)
    _, output = run(folder, "-m", "otter", "check", "perceptron.py", "-q", "predict")
    assert not [line for line in graders_words() if line not in output]


@slow
def test_a_loop_a_crash_and_a_memory_hog_each_cost_their_own_question(tmp_path):
    work = RIGHT + (
        "def update(*arguments):\n    while True: pass\n"
        "def fit_one_vs_rest(*arguments):\n    import os; os._exit(0)\n"
        "def predict_one_vs_rest(*arguments):\n    hoard = []\n"
        "    while len(hoard) < 100: hoard.append(np.ones(1_000_000))\n"
        "    while True: pass\n"
        "while True: print(input())\n"
    )
    code, output = run_pytest(unzip(tmp_path, perceptron=work), "perceptron.py", "-k", "not plot")
    rows = {line.split()[0]: line for line in output.partition("= score =")[2].splitlines()}
    assert code == 1
    assert "still running after 2 s" in rows["update"]
    assert "Python itself stopped" in rows["fit_one_vs_rest"]
    assert "more memory than is allowed" in rows["predict_one_vs_rest"]
    assert all(rows[name].endswith("ok") for name in ("predict", "count_errors", "fit"))


@pytest.mark.parametrize(
    ("arguments", "checked"), [([], "perceptron.ipynb"), (["perceptron.py"], "perceptron.py")]
)
def test_pytest_takes_the_file_with_more_answers_unless_told(arguments, checked, tmp_path):
    folder = unzip(tmp_path, perceptron=PREDICT.replace("b > 0", "0 < b"))
    fill_in(folder / "perceptron.ipynb", RIGHT)
    _, output = run_pytest(folder, *arguments, "-k", "count_errors")
    assert f"\n{checked}: " in output
    assert ("perceptron.py holds a different attempt" in output) == (not arguments)


@slow
def test_if_colab_sends_no_notebook_the_cells_that_were_run_stand_in(tmp_path, monkeypatch):
    """There the notebook is not on disk. A mock of `google.colab` uploads and downloads."""
    files = handout_files() | {
        "perceptron.py": RIGHT.encode(),
        "signs.py": b"def sign(s):\n    return 2 * (s > 0) - 1\n",
    }
    upload = zipped({f"perceptron/{name}": data for name, data in files.items()})
    folder = lay_out(tmp_path / "content", {"up.zip": upload})
    colab = (
        "import shutil, sys, types\n"
        "sys.modules['google.colab'] = types.SimpleNamespace(files=types.SimpleNamespace(\n"
        "    upload=lambda: {'up.zip': b''}, download=lambda p: shutil.copy(p, '../down.zip')))"
    )
    skeleton = nbformat.reads(files["perceptron.ipynb"], 4).cells
    set_up, grader, *_, last = (cell.source for cell in skeleton if cell.cell_type == "code")
    check = 'grader.check("predict")'
    sources = [
        *(colab, set_up, grader, check),
        "def predict(X, w, b):\n    while True: pass",
        check,
        "def predict(X, w, b):\n    raise ValueError('a<b>c')",
        "grader.check_all()",
        "%%time\nfrom signs import sign\ndef predict(X, w, b):\n    return sign(X @ w + b)",
        *(check, last),
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    *_, unwritten, _, endless, _, raising, _, right, handing_in = execute(folder, notebook)

    assert not list(tmp_path.glob("numgrade-*"))
    assert "Not attempted" in shown(unwritten)
    assert "still running after 2 s" in shown(endless)
    assert "line 2: raise ValueError" in shown(raising)
    assert "a&lt;b&gt;c" in shown(raising, "text/html")
    assert "Error at line" not in shown(raising, "text/html")
    assert "All test cases passed" in shown(right)
    assert "WARNING: Colab did not send this notebook" in shown(handing_in)
    assert "WARNING: not answered: count_errors" in shown(handing_in)
    handed_in = read_files(folder / "down.zip")
    assert list(handed_in) == ["perceptron.ipynb", "signs.py"]
    assert "predict" not in lost(grade(handed_in))


@slow
def test_otter_check_on_a_notebook_skips_the_experiment_and_the_hand_in(tmp_path):
    folder = unzip(tmp_path)
    fill_in(folder / "perceptron.ipynb", RIGHT + "def update(w, b, x, y):\n    while True: pass")
    _, output = run(folder, "-m", "otter", "check", "perceptron.ipynb", "-q", "update")
    assert "still running after 2 s" in output
    assert not list(folder.glob("*.zip"))


def test_missing_packages_are_named_with_the_remedy(tmp_path):
    code, output = run(unzip(tmp_path), "-S", "hand_in.py")
    assert code == 1
    assert output.startswith("error: this Python lacks numpy")
    assert output.endswith("-r requirements.txt\n")
