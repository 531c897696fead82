"""The real course, from the first download to the upload, against totals worked out by hand."""

import shutil
from fractions import Fraction

import pytest

from autograder.course import find_course
from tests.gradebook.term import Term, canvas, table, write
from tests.support import ROOT, reference

STUDENTS = {"1": "Quill, Ada", "2": "Okafor, Bo", "3": "Park, Zoë", "4": "Reyes, Mina"}
WEIGHTS = dict(
    perceptron=10, svm=20, knn=10, least_squares=20, vc_shattering=15, cross_validation=25
)
UNFAIR_CHECK = '''

@check("count_errors", points=1)
def many_features():
    """Works for wide data."""
    return dict(X=np.ones((1, 77)), y=np.array([1]), w=np.ones(77), b=0.5)
'''
NARROW = """

_count_errors = count_errors

def count_errors(X, y, w, b):
    return -1 if len(w) == 77 else _count_errors(X, y, w, b)
"""


@pytest.mark.slow
def test_a_whole_term(tmp_path):
    term = Term(tmp_path)
    for part in ["assignments", "solutions"]:
        shutil.copytree(ROOT / part, term.course / part)
    hidden = term.course / "solutions/perceptron/hidden.py"
    hidden.write_text(hidden.read_text(encoding="utf-8") + UNFAIR_CHECK, encoding="utf-8")
    term.policy(
        'timezone = "America/New_York"\npercent_per_day = 10\nlate_days = 1\ndrop_lowest = 1\n'
        + "".join(f"due.{name} = 2026-03-{day:02}\n" for day, name in enumerate(WEIGHTS, 1))
        + "".join(f"weights.{name} = {weight}\n" for name, weight in WEIGHTS.items())
    )
    sheet = term.sheet(
        f"Student,ID,Section,{','.join(f'{name.upper()} (7)' for name in WEIGHTS)}\n"
        f"    Points Possible,,{',50.00' * len(WEIGHTS)}\n"
        + "".join(f'"{name}",{id_},A{"," * len(WEIGHTS)}\n' for id_, name in STUDENTS.items()),
        "canvas-gradebook.csv",
    )
    adjustments = """student,assignment,submitted,extension,override,excused,reason
        2,svm,2026-03-05 08:00,,,,three days late
        2,knn,2026-03-04 08:00,,,,one day late
        3,svm,2026-03-05 08:00,2,,,three days late but ill for two
        3,least_squares,,,0,,copied
        4,cross_validation,,,,yes,bereaved"""
    write(term.out, {"adjustments.csv": adjustments})

    assert find_course(term.course).names == list(WEIGHTS)
    for name in WEIGHTS:
        work = {canvas("s", id_): reference(name) for id_ in STUDENTS}
        if name == "perceptron":
            work[canvas("s", 1)] += NARROW
        if name in ("knn", "vc_shattering", "cross_validation"):
            del work[canvas("s", 4)]
        term.grade(work, name, roster=sheet.read_text("utf-8") if name == "svm" else None)

    hidden.write_text(hidden.read_text(encoding="utf-8").replace("77", "78"), encoding="utf-8")
    (change,) = term.grade(name="perceptron").changes
    assert (change.entry.student.id, change.entry.score - change.before.score) == ("1", 1)

    percents = {id_: Fraction(text) for id_, text in term.column("percent", "gradebook").items()}
    assert percents == {
        "1": 100,
        "2": Fraction("98.75"),  # svm's 80% is dropped, and knn has 90%: 79 of 80
        "3": 100,  # a late day covers svm, and the override is dropped
        "4": Fraction("83.33"),  # one of two missing is dropped, and one is excused: 50 of 60
    }
    term.command("export", "canvas", "--into", sheet)
    rows = table(term.out / "canvas.csv", "ID")
    assert {id_: list(rows[id_].values())[3:] for id_ in STUDENTS} == {
        "1": ["50", "50", "50", "50", "50", "50"],
        "2": ["50", "40", "45", "50", "50", "50"],
        "3": ["50", "50", "50", "0", "50", "50"],
        "4": ["50", "50", "", "50", "", "EX"],
    }
