"""The built-in assignments' analyses of real data."""

import os
import shutil
import subprocess
import sys

import pytest

from autograder.course import find_course
from autograder.course.written import read_guide
from autograder.reading.written import find_answers
from autograder.release import handout, skeletons
from tests.gradebook.term import write
from tests.support import ROOT

NAMES = find_course(ROOT).names


@pytest.fixture
def course(tmp_path):
    return find_course(write(tmp_path / "course", {"course.toml": "analysis = true"}))


@pytest.mark.parametrize("name", NAMES)
def test_one_setting_adds_questions_with_rubrics_and_places(course, name):
    assert find_course(ROOT).assignment(name).outline.written == {}
    assignment = course.assignment(name)
    assert len(assignment.outline.written) in (2, 3)
    for question, points in assignment.outline.written.items():
        model, rubric = read_guide(assignment, question)
        assert model and sum(worth for worth, _ in rubric if worth > 0) == points
    for file, text in skeletons.build(assignment).items():
        answers = find_answers({file: text.encode()}, assignment.brief.form, file)
        assert {each.state for each in answers.values()} == {"blank"}


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_analysis_runs_in_the_handout(course, name, tmp_path):
    files = handout.build(course.assignment(name))
    assert b"licence" in files["handout.html"]
    for path in files.keys() - {path for path in files if "/" in path}:
        (tmp_path / path).write_bytes(files[path])
    shutil.copy(ROOT / "solutions" / name / "reference.py", tmp_path / f"{name}.py")
    command, env = [sys.executable, "run_analysis.py"], os.environ | {"MPLBACKEND": "agg"}
    ran = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert ran.returncode == 0 and ran.stdout, ran.stderr
