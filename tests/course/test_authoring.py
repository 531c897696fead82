"""Follow docs/authoring.md as a new user would, outside the checkout."""

import csv
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

import autograder
from autograder.course import find_course
from autograder.course.planning import make_plan
from autograder.course.scaffold import init_course, new_assignment
from autograder.data.errors import UserError
from tests.support import ROOT

EXAMPLE = ROOT / "examples" / "logistic"
REFERENCE = (EXAMPLE / "solutions/logistic/reference.py").read_text("utf-8")


def python(folder, *arguments, status=0):
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | {"MPLBACKEND": "agg"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def command(folder, *arguments, status=0):
    return python(folder, "-m", "autograder", *arguments, status=status)


def contents(folder):
    files = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in files if path.is_file()}


@pytest.fixture
def course(tmp_path):
    init_course(tmp_path / "course", empty=True)
    return tmp_path / "course"


def test_init_copies_the_course_with_a_seed_of_its_own(tmp_path):
    first, second = tmp_path / "first", tmp_path / "a" / "second"
    command(tmp_path, "init", "first")
    init_course(second)
    assert find_course(first).names == find_course(ROOT).names
    assert contents(first / "solutions/perceptron") == contents(ROOT / "solutions/perceptron")
    assert len({(root / "solutions/seed.txt").read_text() for root in (ROOT, first, second)}) == 3


def test_the_built_in_course_does_not_stand_in_for_the_one_above(course, monkeypatch):
    monkeypatch.chdir(course / "solutions")
    with pytest.raises(UserError, match="inside the course"):
        find_course()
    with pytest.raises(UserError, match="Add it with `autograder new hw1`"):
        find_course(course).assignment("hw1")
    monkeypatch.chdir(course.parent)
    with pytest.raises(UserError, match="For a course of your own, go to its folder"):
        find_course().assignment("hw1")


def test_nothing_is_overwritten(course):
    new_assignment(course, "baseline")
    before = contents(course)
    for again in (lambda: init_course(course), lambda: new_assignment(course, "baseline")):
        with pytest.raises(UserError, match="already exists"):
            again()
    assert contents(course) == before


@pytest.mark.parametrize(
    "name",
    ["random", "numpy", "sklearn", "autograder", "reference", "gradebook", "class", "hw-1", "../x"],
)
def test_new_refuses_a_name_that_cannot_work(course, name):
    with pytest.raises(UserError, match=name):
        new_assignment(course, name)
    assert not any((course / "assignments").iterdir())


def test_new_writes_only_into_a_course_of_ones_own(course, tmp_path, monkeypatch):
    with pytest.raises(UserError, match="autograder init"):
        new_assignment(tmp_path, "baseline")
    monkeypatch.setattr(autograder, "__file__", str(tmp_path / "__init__.py"))
    with pytest.raises(UserError, match="installed"):
        new_assignment(course, "baseline")


def test_a_new_assignment_passes_its_full_audit_and_its_experiment_runs(course, tmp_path):
    command(course, "new", "baseline")
    assert "9/9" in command(course, "audit", "--seeds", "1")
    assert "up to date" in command(course, "generate", "--check")
    shutil.copy(course / "solutions/baseline/reference.py", tmp_path / "baseline.py")
    shutil.copy(course / "assignments/baseline/experiment.py", tmp_path)
    python(tmp_path, "experiment.py")


@pytest.mark.slow
def test_the_example_is_audited_released_and_graded(course, tmp_path):
    checks = [*EXAMPLE.rglob("public.py"), *EXAMPLE.rglob("hidden.py")]
    assert sum(len(path.read_text().splitlines()) for path in checks) < 80
    shutil.copytree(EXAMPLE, course, dirs_exist_ok=True)
    command(course, "audit", "--seeds", "1")
    command(course, "release", "logistic")

    zipfile.ZipFile(course / "dist/logistic-handout.zip").extractall(tmp_path)
    handout = tmp_path / "logistic"
    skeleton = (handout / "logistic.py").read_text("utf-8")
    (handout / "logistic.py").write_text(REFERENCE, "utf-8")
    assert "3 passed" in python(handout, "-m", "pytest")
    python(handout, "experiment.py")

    summed = REFERENCE.replace(" / len(X)", "").replace("errors.mean", "errors.sum")
    work = {
        "right/logistic.py": REFERENCE,
        "right/exam_data.py": "def load(): raise ValueError('my own copy')",
        "right/exams.csv": "not the data",
        "summed/logistic.py": summed,
        "idle/logistic.py": skeleton,
    }
    for name, text in work.items():
        (tmp_path / "work" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "work" / name).write_text(text, "utf-8")
    command(course, "grade", "logistic", "../work", "--jobs", "1", "--no-diagnose")
    with open(course / "grades/logistic.csv", encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    totals = {student: float(row["total"]) for student, row in rows.items()}
    assert totals == {"right": 10, "summed": 4, "idle": 0}
    assert float(rows["summed"]["exam_accuracy"]) == 3  # the class's bug costs only once
    assert "n times too long" in command(course, "check", "../work/summed", "--hidden", status=1)


@pytest.mark.parametrize(
    "file, old, new, line, words",
    [
        ("settings.toml", "number", "numbr", 2, "numbr"),
        ("settings.toml", "number = 1", "limits = {call_second = 1}", 2, "call_second"),
        ("hidden.py", '"r_squared"', '"r_square"', 13, "no question 'r_square'"),
        ("hidden.py", "predictions=-y", "prediction=-y", 20, "'prediction'"),
        ("hidden.py", "rng.normal(5", "rng.norml(5", 16, "norml"),
        ("hidden.py", "bad_predictions(rng):", "bad_predictions(rng)", 21, "SyntaxError"),
        ("hidden.py", "bad_predictions", "good_predictions", 21, "defined twice"),
        ("hidden.py", "return dict(y=y, predictions=-y)", "pass", 20, "must return a dict"),
        ("hidden.py", "points=1", "point=1", 20, "'point'"),
        ("hidden.py", "points=1", "points=1, judge=lambda got, want: 0", 20, "asks for want"),
        ("hidden.py", "points=1", "points=1, judge=lambda got: got < 0", 20, "must raise Wrong"),
        ("hidden.py", "points=1", "points=1, judge=lambda rtol=1: 0", 20, "named got"),
        ("hidden.py", "points=1)", 'points=1)\n@check("x", points=1)', 20, "one decorator"),
        ("mistakes.py", '@mistake("r_squared")', "@mistake", 15, "name of a question"),
        ("public.py", "import numpy as np", "import reference", 6, "not reference.py"),
        ("reference.py", "import numpy as np", "import numpy as np\ndef f(): 0", 7, "no check"),
    ],
)
def test_a_slip_is_reported_with_its_file_and_line(course, file, old, new, line, words):
    new_assignment(course, "baseline")
    (path,) = course.rglob(file)
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")
    with pytest.raises(UserError, match=f"{file}, line {line}: .*{words}"):
        make_plan(find_course(course).assignment("baseline"))


def test_a_check_in_the_wrong_file_is_not_left_out_in_silence(course):
    new_assignment(course, "baseline")
    (course / "solutions/baseline/hidden.py").replace(course / "solutions/baseline/mistakes.py")
    with pytest.raises(UserError, match="line 6: a @check has no effect in mistakes.py"):
        make_plan(find_course(course).assignment("baseline"))
