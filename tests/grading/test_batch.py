"""A batch survives its own faults, and never passes one off as a student's zero."""

import dataclasses

import psutil
import pytest

from autograder.course import find_course
from autograder.grading.pool import grade_all
from tests.support import ROOT, reference

FAULTY_CHECK = """

def judge(got):
    if got == 12345:
        {fault}


@check("count_errors", points=1, judge=judge)
def faulty():
    '''Has a judge that fails on one answer.'''
    return dict(X=np.ones((1, 1)), y=np.ones(1), w=np.ones(1), b=1)
"""


@pytest.mark.parametrize("fault", ["1 / 0", "__import__('os')._exit(1)"])
def test_a_fault_of_ours_leaves_that_student_without_a_score(fault):
    assignment = find_course(ROOT).assignment("perceptron")
    path = "solutions/perceptron/hidden.py"
    hidden = assignment.files[path] + FAULTY_CHECK.format(fault=fault).encode()
    assignment = dataclasses.replace(assignment, files=assignment.files | {path: hidden})
    unlucky = reference() + "def count_errors(*_): return 12345"
    work = enumerate({"perceptron.py": text.encode()} for text in [unlucky, *[reference()] * 3])
    before = psutil.Process().children(recursive=True)

    results = dict(grade_all(assignment, work, jobs=2))

    assert [results[key].score for key in range(4)] == [None, 21, 21, 21]
    assert results[0].status == "grader fault"
    assert set(psutil.Process().children(recursive=True)) <= set(before)
