"""The engine keeps to the bounds that the container's sum rests on."""

import tracemalloc

import pytest

from autograder.grading.staff import open_marker
from tests.hosts import host
from tests.support import lost

CHAIN = {
    "assignments/tiny/public.py": """
from autograder.authoring import check
"""
    + "".join(
        f"""
@check("{name}", points=1)
def {name}_{x}():
    "Of {x}."
    return dict(x={x})
"""
        for name in ("double", "quadruple", "octuple")
        for x in range(1, 5)
    ),
    "solutions/tiny/reference.py": """
def double(x):
    "Twice x, which is not negative."
    while x < 0: pass
    return 2 * x

def quadruple(x):
    "Four times x."
    return double(double(x))

def octuple(x):
    "Eight times x."
    return double(double(double(x)))
""",
}


def chain(tmp_path, limits=""):
    settings = {"assignments/tiny/settings.toml": f'title = "Tiny"\n[limits]\n{limits}'}
    return open_marker(host.tiny(tmp_path, CHAIN | settings))


@pytest.mark.parametrize(("seconds", "also_lost"), [(0.2, {"octuple"}), (1.5, set())])
def test_stand_ins_share_one_budget_and_second_runs_another(tmp_path, seconds, also_lost):
    source = (
        b"def double(x): return 0\n"
        b"def quadruple(x): return 4 if x == 1 else double(-x)\n"
        b"def octuple(x): return 4 * double(x)\n"
    )
    with chain(tmp_path, f"question_seconds = 0.6\nfollow_through_seconds = {seconds}") as grader:
        assert lost(grader.mark({"tiny.py": source})) == {"double", "quadruple"} | also_lost


def test_the_judge_does_not_keep_huge_answers(tmp_path):
    source = b"import numpy as np\ndouble = quadruple = octuple = lambda x: np.ones(500_000)"
    with chain(tmp_path) as grader:
        tracemalloc.start()
        result = grader.mark({"tiny.py": source})
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 30e6  # its 13 answers are 52 MB
    assert result.questions[0].failures[0].evidence.got.startswith("np.array([1.0, 1.0,")
