"""Real submissions, graded by the real engine."""

import atexit
import contextlib
import csv
import functools
import subprocess
import sys
from pathlib import Path

from autograder.course import find_course
from autograder.grading.staff import open_marker

ROOT = Path(__file__).parent.parent
_open = contextlib.ExitStack()
atexit.register(_open.close)


def reference(name="perceptron"):
    return (ROOT / "solutions" / name / "reference.py").read_text(encoding="utf-8")


@functools.cache
def marker(name="perceptron"):
    """One per assignment for the whole test run, since starting one takes about a second."""
    return _open.enter_context(open_marker(find_course(ROOT).assignment(name)))


def grade(submission, name="perceptron"):
    """Grade source text, or a dict of files."""
    files = {f"{name}.py": submission.encode()} if isinstance(submission, str) else submission
    return marker(name).mark(files)


def scores(result):
    return {question.name: question.score for question in result.questions}


def lost(result):
    """The questions that did not earn full marks."""
    assert result.status == "graded", result
    return {question.name for question in result.questions if question.score < question.maximum}


def autograder(*arguments, cwd):
    command = [sys.executable, "-m", "autograder", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def read_rows(path):
    """A CSV's rows, by student."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}
