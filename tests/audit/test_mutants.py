import ast

import pytest

from autograder.audit.mutants import mutants_of
from autograder.course import find_course
from tests.support import ROOT

COURSE = find_course(ROOT)


def changes(body):
    return {mutant.after for mutant in mutants_of(f"def f(x, n=3):\n    {body}".encode())}


@pytest.mark.parametrize(
    "body, expected",
    [
        ("x - n * x", {"x + n * x", "x - n / x"}),
        ("x < n", {"x <= n", "x > n"}),
        ("x.T.sum(axis=0)", {"x.sum(axis=0)", "x.T.mean(axis=0)", "x.T.sum(axis=1)"}),
        ("range(n)", {"range(n - 1)", "range(n + 1)"}),
        ("abs(-x)", {"-x", "abs(x)"}),
        ("f(True, 0.5)", {"f(False, 0.5)", "f(True, 1.0)"}),
        ("raise ValueError(n + 1)", set()),
    ],
)
def test_kinds_of_change(body, expected):
    assert changes(body) == expected


def test_equal_lines_get_names_of_their_own():
    assert changes("x += n\n    x += n") == {"x -= n", "x -= n  # 2"}


def test_a_name_survives_edits_elsewhere_and_the_line_follows():
    (before,) = mutants_of(b"def f(x):\n    return x + x")
    (after,) = mutants_of(b"import os\n\ndef f(x):\n    print(x)\n    return (x+x)  # twice")
    assert (before.owner, before.after) == (after.owner, after.after)
    assert (before.line, after.line) == (2, 5)


def test_mutants_of_a_real_reference_are_valid_and_all_differ():
    source = (ROOT / "solutions/perceptron/reference.py").read_bytes()
    trees = [ast.dump(ast.parse(mutant.source)) for mutant in mutants_of(source)]
    assert len({ast.dump(ast.parse(source)), *trees}) == len(trees) + 1 > 50


@pytest.mark.parametrize("name", COURSE.names)
def test_our_assignments_have_three_alternatives(name):
    assert len(list((ROOT / "solutions" / name / "alternatives").glob("*.py"))) >= 3
