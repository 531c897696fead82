"""What the first release made still works: its course, store, handout and autograder zip."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support import ROOT, autograder, read_rows, reference

pytestmark = pytest.mark.slow

RELEASE = "71e3caf"
FLAWED = reference().replace("b > 0, 1, -1", "b >= 0, 1, -1")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A course in which the release has written the zips, and graded two invented students."""
    folder = tmp_path_factory.mktemp("released")
    archive = folder / "release.zip"
    if subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=ROOT).returncode:
        pytest.skip("needs the repository's history")
    zipfile.ZipFile(archive).extractall(folder / "release")
    (folder / "class").mkdir()
    (folder / "class/right.py").write_text(reference(), encoding="utf-8")
    (folder / "class/flawed.py").write_text(FLAWED, encoding="utf-8")
    course = folder / "course"
    for arguments in (
        ["init", course],
        ["release", "perceptron", "--course", course, "--out", course / "dist"],
        ["grade", "perceptron", folder / "class", "--course", course, "--out", course / "grades"],
    ):
        command = [sys.executable, "-m", "autograder", *arguments]
        subprocess.run(command, cwd=folder / "release", check=True)
    return course


def test_its_store_regrades_to_the_same_sheet(course):
    before = read_rows(course / "grades/perceptron.csv")
    done = autograder("grade", "perceptron", cwd=course)
    assert "Ran 2 new or changed" in done.stdout, done.stderr
    after = read_rows(course / "grades/perceptron.csv")
    assert {name: {key: after[name][key] for key in row} for name, row in before.items()} == before


def test_its_course_can_be_released_again(course, tmp_path):
    assert autograder("release", "knn", "--out", tmp_path, cwd=course).returncode == 0


def test_its_notebook_earns_full_marks_once_filled_in(course, tmp_path):
    with zipfile.ZipFile(course / "dist/perceptron-handout.zip") as handout:
        notebook = json.loads(handout.read("perceptron/perceptron.ipynb"))
    stubs = [
        cell for cell in notebook["cells"] if "raise NotImplemented" in "".join(cell["source"])
    ]
    for cell, function in zip(stubs, reference().split("\n\n\ndef ")[1:], strict=True):
        cell["source"] = f"def {function}"
    (tmp_path / "work.ipynb").write_text(json.dumps(notebook))
    assert "20/20 points" in autograder("check", "--hidden", tmp_path, cwd=course).stdout


def test_its_zip_runs_under_otter(course, tmp_path):
    (tmp_path / "work.py").write_text(FLAWED, encoding="utf-8")
    otter = [Path(sys.executable).with_name("otter"), "run", "work.py", "-a"]
    subprocess.run([*otter, course / "dist/perceptron-autograder.zip"], cwd=tmp_path, check=True)
    tests = json.loads((tmp_path / "results.json").read_text())["tests"]
    total = read_rows(course / "grades/perceptron.csv")["flawed"]["total"]
    assert sum(test.get("score", 0) for test in tests) == float(total) < 20
