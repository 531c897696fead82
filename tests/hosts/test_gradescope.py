"""`run_autograder`, in a folder shaped like Gradescope's."""

import json
import sys
import tempfile
from pathlib import Path

import pytest

from autograder.student.archive import zipped
from tests.hosts import host
from tests.sandbox.test_confinement import WITHOUT_LANDLOCK, is_root
from tests.student.desk import lay_out


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    return host.release(host.tiny(folder), folder)


@pytest.fixture
def submit(archive, tmp_path):
    return lambda files: host.run_gradescope(host.upload(tmp_path / "Zoë's box", archive, files))


def test_a_hidden_failure_shows_only_once_published_and_without_its_case(submit):
    results, done = submit(
        {
            "tiny.py": "def double(x):\n    print(x)\n    assert x < 9, x\n    return 2 * x\n"
            "def quadruple(x):\n    return double(x)"
        }
    )
    assert [(t["name"], t["score"], t["max_score"], t["visibility"]) for t in results["tests"]] == [
        ("double (public)", 1, 1, "visible"),
        ("double (hidden)", 0, 2.5, "after_published"),
        ("quadruple (public)", 0, 1, "visible"),
    ]
    assert results["score"] == 1
    assert "Public checks: 1/2 points." in results["output"]
    assert "AssertionError" in results["tests"][1]["output"]
    assert "777001" not in json.dumps(results) + done.stdout + done.stderr
    assert "expected: 12" in host.visible(results)
    assert "Marked with a correct double" not in host.visible(results)


def test_follow_through_does_not_tell_how_a_hidden_check_went(submit):
    caller = "def quadruple(x):\n    return 4 * x * (double(777001) == 1554002)"
    results, _ = submit({"tiny.py": f"def double(x):\n    return 2 * (x % 9)\n{caller}"})
    shown = [each["score"] for each in results["tests"] if each["visibility"] == "visible"]
    assert shown == [1, 0] and "Public checks: 1/2 points." in results["output"]
    assert (results["score"], host.scores(results)) == (2, {"double": 1, "quadruple": 1})
    assert "with a correct double" in results["tests"][-1]["output"]


def test_the_visible_hint_rests_on_the_public_cases_alone(tmp_path):
    mistakes = """
from autograder.authoring import mistake

@mistake("double")
def triples(x):
    "Twice, not three times."
    return 3 * x
"""
    archive = host.release(host.tiny(tmp_path, {"solutions/tiny/mistakes.py": mistakes}), tmp_path)
    shown, hidden = set(), []
    for number, on_hidden in enumerate(["3 * x", "2 * x"]):
        work = {"tiny.py": "def double(x):\n    return 3 * x if x < 9 else large(x)\n"}
        work["tiny.py"] += f"\n\n\ndef large(x):\n    return {on_hidden}"
        results, _ = host.run_gradescope(host.upload(tmp_path / str(number), archive, work))
        shown.add(host.visible(results))
        hidden.append(results["tests"][1]["score"])
    assert hidden == [0, 2.5]
    assert len(shown) == 1 and "Hint: Twice, not three times." in shown.pop()


def test_the_visible_reading_rests_on_the_public_cases_alone(submit):
    """Its `quadruple` needs either the whole file or, as its `double` fails in secret, help."""
    work = """
TABLE = {}
def fill():
    globals()["TABLE"].update({n: 2 * n for n in range(9)})
fill()
def double(x):
    return 2 * x if x < 5 else TABLE.get(x, 0)
def quadruple(x):
    return double(double(x))
"""
    results, _ = submit({"tiny.py": work})
    assert "Public checks: 2/2 points." in results["output"]
    assert host.scores(results) == {"double": 1, "quadruple": 1}


def test_text_is_kept_as_text(submit):
    results, _ = submit({"<i>\udcff.py": "def double(x):\n    raise OSError('<script>\\x1b[2J')"})
    assert "<script>?[2J" in results["tests"][0]["output"]
    assert results["output"].startswith(r"Graded <i>\xff.py.")
    formats = ("output_format", "test_output_format", "test_name_format")
    assert {results[key] for key in formats} == {"text"}


def test_the_rules_travel_with_the_zip(submit):
    results, _ = submit({"tiny.py": "import math\ndef double(x): return math.fsum([x, x])"})
    assert results["score"] == 0
    assert "math.fsum" in host.visible(results)


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({}, "empty"),
        ({"work.pdf": "%PDF"}, "no code"),
        ({"work.zip": zipped({"../tiny.py": host.RIGHT.encode()})}, "refused"),
    ],
)
def test_with_nothing_to_grade_the_student_is_told_why(submit, files, status):
    results, _ = submit(files)
    assert f"Nothing to grade ({status})" in results["output"]
    assert host.scores(results) == {"double": 0, "quadruple": 0}
    assert sum(test["max_score"] for test in results["tests"]) == 4.5


@pytest.mark.parametrize(
    "fault",
    [
        {"solutions/tiny/hidden.py": "1 / 0"},
        {"autograder/hosts/formats.py": "import os; print('{'); os.kill(os.getpid(), 9)"},
    ],
    ids=["in a check", "killed"],
)
def test_a_fault_of_the_grader_is_not_passed_off_as_a_grade(archive, tmp_path, fault):
    folder = host.upload(tmp_path / "box", archive, {"tiny.py": host.RIGHT})
    lay_out(folder / "source", fault)
    results, done = host.run_gradescope(folder)
    assert done.returncode
    assert results is None
    assert "NOT GRADED" in done.stderr


def test_a_grader_that_is_killed_once_runs_again(archive, tmp_path):
    folder = host.upload(tmp_path / "box", archive, {"tiny.py": host.RIGHT})
    once = "import os\nos.remove(__file__)\nprint('{')\nos.kill(os.getpid(), 9)"
    lay_out(folder / "source", {"autograder/hosts/__init__.py": once})
    assert host.run_gradescope(folder)[0]["score"] == 4.5


SNOOP = """
import os

def double(x):
    for path in {paths!r}:
        try:
            os.close(os.open(path, os.O_RDONLY))
        except PermissionError:
            continue
        raise RuntimeError(path)
    return 2 * x
"""


@pytest.mark.parametrize("has_landlock", [True, False])
def test_the_secrets_are_out_of_reach(archive, has_landlock):
    if not (has_landlock or is_root):
        pytest.skip("needs root")
    without = [
        sys.executable,
        "-c",
        f"{WITHOUT_LANDLOCK}import os, sys; os.execl(*sys.argv[1:] * 2)",
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        paths = [
            "source/solutions/release.json",
            "source/solutions/tiny/hidden.py",
            "submission/tiny.py",
            "results/results.json.new",
            "submission_metadata.json",
        ]
        source = SNOOP.format(paths=[str(folder / path) for path in paths])
        host.upload(folder, archive, {"tiny.py": source})
        (folder / "submission_metadata.json").write_text("{}")
        results, done = host.run_gradescope(folder, *([] if has_landlock else without))
        assert host.scores(results).get("double") == 3.5, (results, done.stderr)
        assert bool((folder / "source").stat().st_mode & 0o077) == has_landlock
