"""Starter code, a notebook as the reference, secret data, and limits past Gradescope's."""

import json
import zipfile

import nbformat
import pytest

from autograder.course import find_course, skeleton
from autograder.data.errors import UserError
from autograder.reading.sources import write_notebook
from autograder.release import skeletons
from tests.answers.homework import grader, write_course
from tests.support import autograder, lost, read_rows

HELPER = "def centred(x):\n    mean = sum(x) / len(x)\n    return [each - mean for each in x]\n"
PARTLY = "# Finish it.\ndef spread(x):\n    squares = [v**2 for v in centred(x)]\n    return ...\n"
REFERENCE = HELPER + PARTLY.replace("...", "sum(squares)") + "def twice(x):\n    return 2 * x\n"
PUBLIC = '''
@check("spread", points=1, cases=2)
def adds(rng):
    """Adds the squares."""
    return dict(x=rng.normal(size=4))

@check("twice", points=1)
def doubles():
    """Doubles."""
    return [dict(x=3), dict(x=-2)]
'''
SECRET = '''
from pathlib import Path

@check("twice", points=1)
def held_out():
    """Doubles others."""
    return [dict(x=x) for x in np.loadtxt(Path(__file__).parent / "secret.csv")]
'''


def with_starter(folder, **more):
    return write_course(
        folder, REFERENCE, PUBLIC, assignments__hw__starter_py=HELPER + PARTLY, **more
    )


def test_starter_code_reaches_both_skeletons_and_is_no_attempt(tmp_path):
    assignment = with_starter(tmp_path)
    files = skeletons.build(assignment)
    cells = [cell.source for cell in nbformat.reads(files["hw.ipynb"], 4).cells]
    assert HELPER.strip() in cells
    assert cells[cells.index(PARTLY.strip()) + 1] == 'grader.check("spread")'
    assert "def twice(x):\n    raise NotImplementedError" in files["hw.py"]
    with grader(assignment) as grade:
        assert grade(files["hw.py"]).status == grade(cells[3:]).status == "not attempted"
        assert lost(grade(files["hw.py"].replace("...", "sum(squares)"))) == {"twice"}


@pytest.mark.slow
def test_secret_data_travels_and_makes_results_due(tmp_path):
    with_starter(tmp_path, hidden=SECRET, solutions__hw__secret_csv="3\n4\n")
    (tmp_path / "work").mkdir()
    (tmp_path / "work/ann.py").write_text("def twice(x):\n    return 2 * x if x < 9 else 0\n")
    totals = []
    for data in ("3\n4\n", "3\n40\n"):
        (tmp_path / "solutions/hw/secret.csv").write_text(data)
        autograder("grade", "hw", "work", "--no-diagnose", cwd=tmp_path)
        totals.append(read_rows(tmp_path / "grades/hw.csv")["ann"]["total"])
    assert totals == ["2", "1"]


@pytest.mark.slow
def test_a_long_assignment_is_released_though_not_for_gradescope(tmp_path):
    limits = "[limits]\nquestion_seconds = 600\nmemory_mb = 4000\n"
    for more, fits in (
        ("", False),
        ("[gradescope]\nminutes = 50\ncpus = 4\nmemory_mb = 6144", True),
    ):
        with_starter(
            tmp_path, hidden=SECRET, settings=limits + more, solutions__hw__secret_csv="3\n4"
        )
        run = autograder("release", "hw", cwd=tmp_path)
        assert (run.returncode, "[gradescope]" not in run.stdout) == (0, fits), run
        staff = zipfile.ZipFile(tmp_path / "dist/hw-autograder.zip")
        assert (b"Not for Gradescope" not in staff.read("setup.sh")) == fits
    assert "solutions/hw/secret.csv" in staff.namelist()
    assert not [
        n for n in zipfile.ZipFile(tmp_path / "dist/hw-handout.zip").namelist() if "secret" in n
    ]


CELLS = [
    "%matplotlib inline\nx = [3, 1, 2]",
    'grader.check("q1")',
    "x.sort()",
    'grader.check("q2")',
]
TESTS = '''
@test("q1", points=1)
def made(x):
    """Makes the list."""
    assert x == [3, 1, 2]

@test("q2", points=1)
def in_order(x):
    """Sorts it."""
    assert x == [1, 2, 3]
'''


def test_a_notebook_can_be_the_reference_and_the_starter(tmp_path):
    starter = write_notebook(["x = ...", 'grader.check("q1")', "..."])
    assignment = write_course(
        tmp_path,
        write_notebook(CELLS),
        TESTS,
        settings='[aliases]\nq1 = "test-of-x"',
        assignments__hw__starter_ipynb=starter,
    )
    ((name, text),) = skeletons.build(assignment).items()
    assert (name, text.count("grader.check(")) == ("hw.ipynb", 3)  # one is in the instructions
    from_nbgrader = json.loads(write_notebook([CELLS[0], "# A hidden test", CELLS[2], "x.pop()"]))
    from_nbgrader["cells"][1]["metadata"] = {"nbgrader": {"grade": True, "grade_id": "test-of-x"}}
    with grader(assignment) as grade:
        assert grade(skeleton.as_handed_in(assignment)["hw.ipynb"]).status == "not attempted"
        assert lost(grade(CELLS)) == lost(grade("x = [3, 1, 2]\nx.sort()")) == set()
        assert lost(grade(["x = [3, 1, 5]", *CELLS[1:]])) == {"q1"}
        assert "q1" not in lost(grade(json.dumps(from_nbgrader).encode()))


def test_a_test_that_the_reference_fails_is_reported_with_its_line(tmp_path):
    assignment = write_course(tmp_path, write_notebook(CELLS), TESTS.replace("[1, 2, 3]", "[]"))
    with pytest.raises(
        UserError, match=r"line \d+: in_order fails the reference: `assert x == \[\]`"
    ):
        grader(assignment).__enter__()


def test_an_empty_course_bans_nothing(tmp_path):
    autograder("init", "--empty", "course", cwd=tmp_path)
    assert find_course(tmp_path / "course").rules.forbidden == ()
