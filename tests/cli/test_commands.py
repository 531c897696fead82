"""The commands, run as a user runs them."""

import pytest

from autograder.course import find_course
from autograder.demo import as_notebook
from tests.gradebook.term import NAMES, write, write_course
from tests.lms.downloads import LAYOUTS, write_download, zipped
from tests.support import ROOT, autograder, read_rows, reference

WRONG = reference().replace("b > 0, 1, -1", "b >= 0, 1, -1")


@pytest.mark.slow
def test_the_demo_grades_every_assignment(tmp_path):
    done = autograder("demo", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("gradebook.csv") == 1
    out = tmp_path / "grades" / "demo"
    assert "autograder mark knn --out grades/demo/marking" in done.stdout
    assert {"", "0", "2"} == {r["why_rescale"] for r in read_rows(out / "marking/knn.csv").values()}
    assert (out / "report.html").is_file()
    assert len(read_rows(out / "gradebook.csv")) == 30
    for name in find_course(ROOT).names:
        rows = read_rows(out / f"{name}.csv").values()
        assert {row["status"] for row in rows} == {"graded", "missing", "not attempted"}
        totals = {float(row["total"]) for row in rows}
        assert {0, 20} < totals


def test_the_demo_carries_on_past_a_grader_fault(tmp_path):
    write_course(tmp_path)
    mistake = """
from autograder.authoring import mistake

@mistake("add")
def minus_one(a, b):
    "The judge slips on this."
    return -1
"""
    settings = 'title = "Sums"\nnumber = 0\n[limits]\ncall_seconds = 0.2\n'
    write(tmp_path / "assignments/sums", {"broken": "", "settings.toml": settings})
    write(tmp_path, {"solutions/sums/mistakes.py": mistake})
    done = autograder("demo", cwd=tmp_path)
    assert done.returncode == 1 and "The grader failed" in done.stdout
    assert (tmp_path / f"grades/demo/{NAMES[-1]}.csv").is_file()


def test_help_cuts_no_summary_short(tmp_path):
    commands = autograder("--help", cwd=tmp_path).stdout.partition("Commands:")[2]
    assert "release" in commands and "..." not in commands


@pytest.mark.parametrize("system", LAYOUTS)
def test_each_download_gets_the_grades_of_the_clean_files(tmp_path, system):
    work = {
        "Ada Sample": {"perceptron (1).py": reference().encode("utf-16")},
        "Bo Sample": {"hw.zip": zipped({"hw/Perceptron-2.ipynb": as_notebook(WRONG).encode()})},
    }
    ids = write_download(system, work, tmp_path / "download.zip")
    assert (
        autograder("grade", "perceptron", "download.zip", "--jobs", 1, cwd=tmp_path).returncode == 0
    )
    rows = read_rows(tmp_path / "grades" / "perceptron.csv")
    assert {name: rows[id]["total"] for name, id in ids.items()} == {
        "Ada Sample": "20",
        "Bo Sample": "19.75",
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["grade", "perceptron", "nowhere"], "nowhere"),
        (["grade", "perceptron", "empty"], "empty"),
        (["grade", "perceptorn", "empty"], "Did you mean perceptron?"),
        (["grade", "perceptron", "empty", "--course", "empty"], "not a course"),
        (["check", "nowhere.py"], "nowhere.py"),
        (["export", "canvas"], "Download the grade sheet from Canvas"),
    ],
)
def test_a_slip_gets_one_clear_line(tmp_path, arguments, cause):
    (tmp_path / "empty").mkdir()
    done = autograder(*arguments, cwd=tmp_path)
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["empty"]


def test_check_explains_a_failure_in_the_students_terms(tmp_path):
    (tmp_path / "hw1.py").write_text(
        WRONG.replace("return np.argmax(X @ W.T", "return np.argmax(X @ W")
    )
    done = autograder("check", "hw1.py", cwd=tmp_path)
    assert done.returncode == 1
    for text in (
        "predict(X, w, -2.0)",
        "got:      np.array([1, 1])",
        "expected: np.array([-1, 1])",
        "Hint: You give +1 to a score of exactly 0.",
        "It raised ValueError",
        ": return np.argmax(X @ W + b, axis=1)",
    ):
        assert text in done.stdout
    assert "autograder" not in done.stdout


def test_check_passes_the_reference(tmp_path):
    (tmp_path / "hw1.py").write_text(reference())
    done = autograder("check", "hw1.py", "--hidden", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "hw1.py: 20/20 points")
