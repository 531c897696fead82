"""`pytest assignments/NAME --submission=FILE`."""

import shutil
import sys

import pytest

from autograder.data.results import format_points
from tests.student import desk
from tests.support import ROOT, grade, reference

WRONG = reference().replace("b > 0, 1, -1", "b >= 0, 1, -1")


@pytest.fixture
def course(tmp_path):
    """A course outside the checkout, with a submission beside it."""
    for side in ("assignments", "solutions"):
        shutil.copytree(ROOT / side / "perceptron", tmp_path / "course" / side / "perceptron")
    for file in ("course.toml", "solutions/seed.txt"):
        shutil.copy(ROOT / file, tmp_path / "course" / file)
    (tmp_path / "work.py").write_text(WRONG, encoding="utf-8")
    return tmp_path / "course"


def run_pytest(course, *arguments):
    return desk.run_pytest(course, *arguments, python=sys.executable)


def test_all_checks_give_the_score_that_grade_gives(course):
    code, output = run_pytest(
        course, "assignments/perceptron", "--submission", "../work.py", "--hidden"
    )
    assignment = desk.COURSE.assignment("perceptron")
    assert code == 1
    assert f"collected {len(assignment.public_checks + assignment.hidden_checks)} items" in output
    assert f"work.py: {format_points(grade(WRONG).score)}/20 points.\n" in output
    assert "autograder/" not in output


def test_k_and_x_run_only_the_questions_needed(course):
    code, output = run_pytest(course, "--submission=../work.py", "-x", "-k", "predict")
    rows = output.partition("= score =")[2].splitlines()[1:3]
    assert code == 1
    assert [row.split()[0] for row in rows] == ["predict", "work.py:"]
    assert "1 failed, 1 passed" in output


def test_the_solutions_folder_means_the_hidden_checks_and_the_code_is_confined(course):
    secret = course / "solutions" / "seed.txt"
    (course.parent / "work.py").write_text(f"def predict(*_):\n    open({str(secret)!r})\n")
    _, output = run_pytest(course, "solutions/perceptron", "--submission=../work.py", "-x", "-v")
    assert "hidden.py::predict::" in output
    assert "public.py" not in output
    assert "graded code may not do" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "add --submission=FILE"), (["--submission=nowhere.py"], "nowhere.py")],
)
def test_no_submission_gets_one_clear_line(course, arguments, message):
    code, output = run_pytest(course, "assignments/perceptron", *arguments)
    assert code == pytest.ExitCode.USAGE_ERROR
    assert message in output
    assert len(output.strip().splitlines()) == 1


def test_the_plugin_costs_other_projects_nothing(tmp_path):
    test = (
        "import sys\n"
        "def test_imports():\n"
        "    ours = {name for name in sys.modules if name.startswith('autograder.')}\n"
        "    assert ours == {'autograder.pytest_plugin'}\n"
    )
    code, output = run_pytest(desk.lay_out(tmp_path, {"test_other.py": test}))
    assert code == 0, output
