"""The grader against real Python and IPython, on messy submissions composed from a seed.

To try any range of seeds:

    python -m tests.reading.test_differential FIRST COUNT [--shrink]
"""

import argparse
from collections import Counter
from dataclasses import replace

import pytest

from tests.reading.habits import Cell, Work, compose
from tests.reading.real_python import RealPython
from tests.support import grade


def full_marks(work):
    result = grade(work.files())
    assert result.status != "grader fault", f"{result.message}\n{work}"
    return {question.name for question in result.questions if question.score == question.maximum}


def must_lose(work, verdict):
    """Only this is promised: elsewhere the grader may be kinder than Python."""
    return {work.ends_wrong} - verdict.right if work.ends_wrong and verdict.finished else set()


def disagreements(work, verdict):
    earned = full_marks(work)
    less = {("gave less", question) for question in verdict.right - earned}
    more = {("gave more", question) for question in must_lose(work, verdict) & earned}
    return less | more


@pytest.fixture(scope="module")
def python():
    with RealPython() as python:
        yield python


MORE_SEEDS = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 32)]


@pytest.mark.parametrize("seed", [*range(6), 1102, 1587, 2119, *MORE_SEEDS])
def test_the_grader_agrees_with_real_python(python, seed):
    work = compose(seed)
    assert not disagreements(work, python.judge(work.files(), work.name)), str(work)


START = (
    "import numpy as np, otter\ngrader = otter.Notebook()\n"
    "def predict(X, w, b):\n    return np.where(X @ w + b > CUT, 1, -1)"
)


@pytest.mark.parametrize(
    ("cells", "right"),
    [
        (["CUT = 0"], True),
        (["CUT = 0", "CUT = 0.5"], False),
        (["CUT = 0", 'grader.check("predict")', "CUT = 0.5"], True),
        (["CUT = 0", 'grader.check("update")', "CUT = 0.5"], False),
        (["1 / 0", "%time CUT = 0"], True),
        (["1 / 0\nCUT = 0"], False),
    ],
)
def test_the_oracle_tells_right_from_wrong(python, cells, right):
    """An oracle that found nothing right would agree with any grader."""
    work = Work("notebook", "perceptron.ipynb", [Cell(source) for source in [START, *cells]])
    assert python.judge(work.files(), work.name).right == ({"predict"} if right else set())


def test_the_oracle_stops_where_a_script_does(python):
    script = START.replace(", otter\ngrader = otter.Notebook()", "") + "\nCUT = 0\n1 / 0\nCUT = 1"
    assert python.judge({"work.py": script.encode()}, "work.py") == ({"predict"}, False)


def shrink(python, work, found):
    """Drops each cell that this disagreement can do without."""
    last = len(work.cells) - bool(work.ends_wrong)
    for index in reversed(range(last)):
        smaller = replace(work, cells=work.cells[:index] + work.cells[index + 1 :])
        if smaller.cells and found in disagreements(
            smaller, python.judge(smaller.files(), smaller.name)
        ):
            work = smaller
    return work


def main():
    parser = argparse.ArgumentParser(description="Compare the grader with real Python.")
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="how many seeds")
    parser.add_argument("--shrink", action="store_true", help="print only the cells that matter")
    options = parser.parse_args()

    tally, failed = Counter(), Counter()
    with RealPython() as python:
        for seed in range(options.first, options.first + options.count):
            work = compose(seed)
            verdict = python.judge(work.files(), work.name)
            found = sorted(disagreements(work, verdict))
            tally.update(right=len(verdict.right), must_lose=len(must_lose(work, verdict)))
            tally.update(direction for direction, _ in found)
            failed.update({direction for direction, _ in found})
            if found:
                print(f"==== seed {seed}: " + "; ".join(" for ".join(each) for each in found))
                print("habits:", ", ".join(work.habits))
                print(shrink(python, work, found[0]) if options.shrink else work, flush=True)
    print(
        f"\n{options.count} submissions\n"
        f"{tally['right']} answers are right in real Python: the grader gave less for "
        f"{tally['gave less']}, in {failed['gave less']} submissions\n"
        f"{tally['must_lose']} were redefined wrongly at the end: the grader gave full marks for "
        f"{tally['gave more']}"
    )
    return 1 if failed else 0


if __name__ == "__main__":
    raise SystemExit(main())
