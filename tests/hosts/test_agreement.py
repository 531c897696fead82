"""`autograder grade`, `otter run` and `run_autograder` give the same score for every question."""

import nbformat
import pytest

from autograder.course import find_course
from autograder.student.archive import zipped
from tests.hosts import host
from tests.student.desk import lay_out
from tests.support import ROOT, autograder, read_rows, reference

PERCEPTRON = find_course(ROOT).assignment("perceptron")
MISBEHAVIOUR = """
import os

def count_errors(X, y, w, b):
    os._exit(0)

def update(*arguments):
    raise RuntimeError(open({secret!r}).read())

def fit(X, y, max_epochs=1000, bias=True):
    while True: pass

def predict_one_vs_rest(X, W, b):
    return np.ones(10**9)
"""
LOST = {
    "right": set(),
    "wrong": {"predict"},
    "misbehaving": {"count_errors", "update", "fit", "predict_one_vs_rest"},
}


def export_zip(trap):
    """With a helper module, and a trap wherever Otter might run the student's code."""
    spring = f"open({str(trap)!r}, 'w')"
    source = reference().replace("b > 0, 1, -1", "b > 0, helper.PLUS, -1")
    cells = map(nbformat.v4.new_code_cell, ["import helper", spring, source])
    files = {
        "work.ipynb": nbformat.writes(nbformat.v4.new_notebook(cells=list(cells))),
        "helper.py": "PLUS = 1",
        "otter.py": spring,
        "ipykernel_launcher.py": spring,
        "autograder/__init__.py": spring,
        ".OTTER_LOG": f"cbuiltins\neval\n(V{spring}\ntR.",
    }
    return zipped({name: text.encode() for name, text in files.items()})


@pytest.mark.slow
@pytest.mark.parametrize("student", LOST)
def test_all_three_agree(student, tmp_path):
    secret = str(ROOT / "solutions/seed.txt")
    work = {
        "right.zip": export_zip(tmp_path / "sprung"),
        "wrong.py": f"# Zoë\n{reference()}".replace("b > 0,", "b >= 0,").encode("cp1252"),
        "misbehaving.py": reference() + MISBEHAVIOUR.format(secret=secret),
    }
    (name,) = (name for name in work if name.startswith(student))
    file = lay_out(tmp_path / "class", {name: work[name]}) / name
    options = "--course", ROOT, "--no-diagnose"
    done = autograder("grade", "perceptron", "class", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    row, points = read_rows(tmp_path / "grades/perceptron.csv")[student], PERCEPTRON.outline.points
    expected = {name: float(row[name]) for name in points}
    assert {name for name in points if expected[name] < points[name]} == LOST[student]

    archive = host.release(PERCEPTRON, tmp_path)
    container = host.upload(tmp_path / "container", archive, {file.name: file.read_bytes()})
    for results, done in host.run_gradescope(container), host.run_otter(tmp_path, archive, file):
        assert done.returncode == 0, done.stderr
        assert host.scores(results) == pytest.approx(expected)
        assert sum(test.get("max_score", 0) for test in results["tests"]) == pytest.approx(20)
    assert not (tmp_path / "sprung").exists()
