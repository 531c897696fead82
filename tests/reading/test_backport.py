"""The syntax of Colab's Python means the same on every grader."""

import pytest

from autograder.reading.statements import read_statements
from autograder.reading.syntax import Broken
from tests.grading.test_misbehaviour import with_prelude
from tests.support import grade, lost

# Each sets `r`, here to the value that Python 3.14 gives it.
NEWER = [
    ('r = f"{d["k"]} rows"', "1.5 rows"),
    ("r = F'{d['k']:.2f}' 'and{}' f'{{{d['k']}}}'", "1.50and{}{1.5}"),
    ('r = f"{"\\n".join("ab")}"', "a\nb"),
    ('r = rf"\\d{"#" + "}"}\\N{d["k"]}"', "\\d#}\\N1.5"),
    ('r = f"\\N{DIGIT ONE}{"("}"', "1("),
    ('r = f"{f"{f"{d["k"]}"}"}"', "1.5"),
    ('r = f"{d["k"]=} {"a" = !s} {d["k"]=:.0f}"', 'd["k"]=1.5 "a" = a d["k"]=2'),
    ('r = f"{"a"!r:>{len("four")}}|{1 != 2}|{(lambda: "b")()}"', " 'a'|True|b"),
    ('r = f"{sum([\n    1,  # one\n    2,\n])}!".strip("!")', "3"),
    ('r = f"""{"""a"""}\n{ {"k": 1}["k"] }"""', "a\n1"),
    ("def first[T](items: list[T]) -> T:\n    return items[0]\nr = first([7])", 7),
    ("def f[\n  T: (int, float),\n  *Ts, **P,\n](x: T, *y: *Ts):\n    return x\nr = f(2)", 2),
    ("def f[T = int](x):\n    T = x + 1\n    return T\nr = f(2)", 3),
    ("class Box[T]:\n    x: T = 4\nclass Bag[T](Box[T]): pass\nr = Bag[int]().x", 4),
    ("T = 5\ndef f[T](x: T): pass\nr = T", 5),
    ("type Pair[T] = tuple[T, Later]\ntype V = int\ndef f(p: Pair[V] | None): pass\nr = 6", 6),
    ('for type in ["a"]:\n    r = f"{type + "b"}"', "ab"),
    ("try:\n    d[0]\nexcept ValueError, KeyError:\n    r = 8", 8),
]


@pytest.mark.parametrize(("code", "value"), NEWER)
def test_it_has_its_meaning_and_moves_no_line(code, value):
    text = f"%matplotlib inline\n{code}\nlast = 0"
    namespace = {"d": {"k": 1.5}}
    statements = read_statements(text, 0, "")
    for statement in statements:
        exec(statement.compile(), namespace)
    assert namespace["r"] == value
    assert statements[-1].node.lineno == text.count("\n") + 1


@pytest.mark.parametrize(
    "line", ['f"{d["k"]"', 'f"{d["k"] +}"', 'f"{"k"} {', 'f"{}"', 'f"{d["k"]}" 1', 'f"{' * 3000]
)
def test_a_broken_f_string_costs_its_own_statement(line):
    broken, spared = read_statements(f"def f():\n    return {line}\ndef g(): pass\n", 0, "")
    assert isinstance(broken, Broken)
    assert (broken.line, broken.names, spared.binds) == (2, ("f",), {"g"})


def test_a_name_that_only_a_field_uses_is_found():
    work = 'LABELS = {"k": 1}\n' + with_prelude("predict", 'print(f"{LABELS["k"]} rows")')
    result = grade(work.replace("def update(", "def update[T]("))
    assert (lost(result), result.notes) == (set(), ())
