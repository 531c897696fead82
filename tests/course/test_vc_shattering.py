import inspect
import itertools
import math

import numpy as np
import pytest
from sklearn.svm import SVC

from autograder.course import find_course
from tests import support

NAME = "vc_shattering"
ASSIGNMENT = find_course(support.ROOT).assignment(NAME)
reference, public = map(ASSIGNMENT.modules.module, ("reference", "public"))


def lattice_problems(d):
    """Few distinct values, so that borders and repeated points are common."""
    rng = np.random.default_rng(d)
    return [(rng.integers(0, 4, (5, d)), rng.choice([-1, 1], 5)) for _ in range(40)]


def rectangles(sides, d):
    ranges = itertools.combinations_with_replacement(sides, 2)
    return [np.transpose(box) for box in itertools.product(ranges, repeat=d)]


@pytest.mark.parametrize("d", [1, 2])
def test_rectangles_agree_with_brute_force(d):
    for X, y in lattice_problems(d):
        fitting = [
            (lo, hi)
            for lo, hi in rectangles(range(-1, 4), d)
            if [all(lo <= x) and all(x <= hi) for x in X] == list(y == 1)
        ]
        assert reference.rectangle_realizes(X, y) == bool(fitting)
        if fitting and 1 in y:
            smallest = min(fitting, key=lambda box: sum(box[1] - box[0]))
            assert np.array_equal(reference.specific_rectangle(X, y), smallest)


@pytest.mark.parametrize("d", [1, 2])
def test_no_consistent_open_rectangle_holds_g(d):
    for X, y in lattice_problems(d):
        if 1 in y and reference.rectangle_realizes(X, y):
            general = np.array(reference.general_rectangle(X, y))
            around = [
                [lo, hi]
                for lo, hi in rectangles([-np.inf, 0, 1, 2, 3, np.inf], d)
                if all(lo <= general[0]) and all(general[1] <= hi)
                if [all(lo < x) and all(x < hi) for x in X] == list(y == 1)
            ]
            assert np.array_equal(around, [general])


@pytest.mark.parametrize("d", [1, 2, 3])
def test_halfspaces_agree_with_a_support_vector_machine(d):
    for X, y in lattice_problems(d):
        separable = len(set(y)) == 1 or SVC(kernel="linear", C=1e4).fit(X, y).score(X, y) == 1
        assert reference.halfspace_realizes(X, y) == separable


def test_halfspaces_give_as_many_labelings_as_covers_theorem_says():
    X = np.random.default_rng(0).normal(size=(6, 2))
    count = sum(reference.halfspace_realizes(X, y) for y in reference.labelings(6))
    assert count == 2 * sum(math.comb(5, i) for i in range(3))


def test_the_witnesses_are_shattered():
    assert reference.shatters(reference.rectangle_witness(), reference.rectangle_realizes)
    assert reference.shatters(reference.halfspace_witness(3), reference.halfspace_realizes)


def test_viable_functions_agree_with_counting_truth_tables():
    tables = list(itertools.product([0, 1], repeat=8))
    for n in range(9):
        assert reference.viable_functions(3, n) == sum(not any(table[:n]) for table in tables)


def test_the_worked_examples():
    cars = public.CARS, public.FAMILY
    assert np.array_equal(reference.specific_rectangle(*cars), [[20, 110], [32, 150]])
    assert np.array_equal(reference.general_rectangle(*cars), [[12, -np.inf], [44, 200]])
    assert reference.margin_vc_bound(5, 2, 10**6) == 8
    X, y = public.lecture_data().values()
    lo, hi = reference.specific_rectangle(X, y)
    assert [i for i, x in enumerate(X) if y[i] == -1 and all(lo <= x) and all(x <= hi)] == [3, 7]
    assert reference.halfspace_realizes(X, y) and not reference.rectangle_realizes(X, y)


def grade(*changes):
    """The reference, with some functions written anew."""
    return support.grade("\n".join([support.reference(NAME), *changes]), NAME)


@pytest.mark.parametrize("answer", [True, False])
def test_guessing_earns_nothing(answer):
    questions = ["in_version_space", "rectangle_realizes", "halfspace_realizes", "shatters"]
    scores = support.scores(grade(*(f"def {name}(*_): return {answer}" for name in questions)))
    assert [scores[name] for name in questions] == [0] * 4


def test_public_checks_cannot_tell_right_witnesses_and_dimensions_from_wrong():
    wrong = {
        "rectangle_witness": "(): return np.zeros((4, 2))",
        "halfspace_witness": "(d): return np.zeros((d + 1, d))",
        "vc_dimension": "(family, d=2): return 99",
    }
    result = grade(*(f"def {name}{rest}" for name, rest in wrong.items()))
    for question in result.for_student().questions:
        for check in question.checks if question.name in wrong else ():
            assert check.public == check.title.startswith("Form only") == (check.failure is None)
            assert check.public or check.failure.evidence is None


FRESH_AND_WRONG = {
    "in_version_space": """
def in_version_space(X, y, lo, hi):  # two features only
    return all(((lo <= X) & (X <= hi))[:, :2].all(axis=1) == (y > 0))
""",
    "general_rectangle": """
def general_rectangle(X, y):  # takes a negative on the open border for one inside
    lo, hi = np.array(specific_rectangle(X, y), float)
    negatives = X[y < 0]
    for j in range(len(lo)):
        near = np.delete((lo <= negatives) & (negatives <= hi), j, axis=1).all(axis=1)
        column = negatives[near, j].tolist()
        lo[j] = max([v for v in column if v < lo[j]], default=-np.inf)
        hi[j] = min([v for v in column if v > hi[j]], default=np.inf)
    return lo, hi
""",
    "halfspace_realizes": """
def halfspace_realizes(X, y):
    A = np.c_[X, np.ones(len(X))]
    return all(y * (A @ np.linalg.lstsq(A, y)[0]) > 1e-9)
""",
    "shatters": """
def shatters(X, realizes):
    return all(realizes(X, y) for y in labelings(len(X))[:8])
""",
    "halfspace_witness": """
def halfspace_witness(d):  # on one plane, up to rounding
    return np.vstack([np.eye(d), np.full(d, 1 / d)])
""",
    "viable_functions": "def viable_functions(d, n): return 2**2**d / 2**n",
}


def test_fresh_wrong_answers_cost_their_own_questions():
    assert support.lost(grade(*FRESH_AND_WRONG.values())) == FRESH_AND_WRONG.keys()


def failed_checks(*changes):
    questions = grade(*changes).questions
    return [question.name for question in questions for check in question.checks if check.failure]


def changed(name, old, new):
    source = inspect.getsource(getattr(reference, name))
    assert old in source
    return source.replace(old, new)


@pytest.mark.parametrize(
    "name, old, new",
    [
        ("in_version_space", "lo <= X", "lo < X"),
        ("in_version_space", "hi >= X", "hi > X"),
        ("shatters", "labelings(len(X))", "labelings(len(X))[1:-1]"),
        ("margin_vc_bound", "ceil(diameter**2 / margin**2)", "floor(diameter**2 / margin**2) + 1"),
        ("general_rectangle", ".min(initial=np.inf)", ".min(initial=np.inf) or np.inf"),
        ("shatters", "return all(", "return len(X) <= 2 * X.shape[1] + 1 and all("),
    ],
)
def test_a_slip_on_an_edge_costs_one_check(name, old, new):
    assert failed_checks(changed(name, old, new)) == [name]


def test_a_witness_may_be_a_set():
    assert not failed_checks(
        "def rectangle_witness(): return {(0, 1), (1, 0), (2, 1), (1, 2)}",
        "def halfspace_witness(d): return set(map(tuple, np.tri(d + 1, d, -1)))",
    )


def test_a_bug_in_an_early_question_costs_once():
    result = grade(
        "def labelings(n): return [[1] * n]",
        "def specific_rectangle(X, y): return X.min(axis=0), X.max(axis=0)",
    )
    assert support.lost(result) == {"labelings", "specific_rectangle"}
