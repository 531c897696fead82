"""How the wrong answers stand to the expected ones: a factor, a sign, a transpose, and so on."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from autograder.answers.call import Arguments
from autograder.authoring.checks import parameters
from autograder.authoring.values import holds_only_numbers, is_table
from autograder.diagnosis.findings import Finding
from autograder.diagnosis.patient import Patient

_LEAST_VALUES = 3  # distinct inputs or values among the wrong answers, or it may be chance
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


class _Pair(NamedTuple):
    got: Any
    expected: Any
    arguments: Arguments


class _Relation(NamedTuple):
    words: str
    vague_words: str  # for a variable, whose value the others would give away
    apply: Callable[[np.ndarray, Arguments], Any]  # to the expected answer


_REARRANGED = "has the right values, in another arrangement"
_SCALED = "is the expected one times a constant"
_SHIFTED = "is the expected one plus or minus a constant"
_FIXED = [
    _Relation("has the opposite sign", _SCALED, lambda e, _: -e),
    _Relation("is the expected one transposed", _REARRANGED, lambda e, _: e.T),
    _Relation("is the expected one in reverse order", _REARRANGED, lambda e, _: e[::-1]),
    _Relation("has its columns in reverse order", _REARRANGED, lambda e, _: e[:, ::-1]),
    _Relation("is the expected one, sorted", _REARRANGED, lambda e, _: np.sort(e)),
    _Relation("is the expected one, flattened", _REARRANGED, lambda e, _: e.ravel()),
    _Relation("is the square of the expected one", "", lambda e, _: e**2),
    _Relation("is the square root of the expected one", "", lambda e, _: np.sqrt(e)),
    _Relation("has lost its minus signs", "has lost its minus signs", lambda e, _: abs(e)),
    _Relation("has lost its fractions", "has lost its fractions", lambda e, _: np.trunc(e)),
    _Relation("is rounded to whole numbers", "is rounded", lambda e, _: np.round(e)),
    _Relation("is 1 minus the expected one", "", lambda e, _: 1 - e),
    _Relation("has 0 where -1 is expected", "", lambda e, _: np.where(e == -1, 0, e)),
    _Relation("lacks its last item", "lacks an item", lambda e, _: e[:-1]),
    _Relation("lacks its first item", "lacks an item", lambda e, _: e[1:]),
    _Relation("lacks its last column", "lacks a column", lambda e, _: e[:, :-1]),
    _Relation("lacks its first column", "lacks a column", lambda e, _: e[:, 1:]),
]


def relation(patient: Patient) -> Finding | None:
    """One that holds on every case, graded or fresh."""
    is_variable = patient.question.name in patient.brief.variables
    cases = [case for case in patient.outcomes if "expected" in parameters(case.check.judge)]
    cases = [case for case in cases if case.expected is not None]
    if set(cases).isdisjoint(patient.wrong) or not all(patient.outcomes[c].answered for c in cases):
        return None
    pairs = [
        _Pair(patient.outcomes[c].value, patient.inputs.expected(c), c.arguments) for c in cases
    ]
    with np.errstate(all="ignore"):
        parts = _parts(pairs)
        said = [(name, _relate(each, is_variable)) for name, each in parts.items()]
        if len(parts) > 1 and not is_variable and (swapped := _swapped(parts)):
            said = [(swapped, "are in each other's place")]
    sentences = [f"{name} {words}" for name, words in said if words]
    if not sentences:
        return None
    text = "; ".join(sentences)
    return Finding(
        "relation", f"{text.capitalize()}." if is_variable else f"On every input tried, {text}."
    )


def _parts(pairs: list[_Pair]) -> dict[str, list[_Pair]]:
    """Each part of a tuple is related on its own."""
    size = len(pairs[0].expected) if isinstance(pairs[0].expected, tuple) else 0
    sides = [side for pair in pairs for side in pair[:2]]
    if not size or not all(isinstance(s, tuple | list) and len(s) == size for s in sides):
        return {"your answer": pairs}
    return {
        f"the {ordinal} part of your answer": [_Pair(g[i], e[i], given) for g, e, given in pairs]
        for i, ordinal in enumerate(_ORDINALS[:size])
    }


def _swapped(parts: dict[str, list[_Pair]]) -> str:
    for (a, first), (b, second) in itertools.combinations(parts.items(), 2):
        crossed = [(x.got, y.expected) for x, y in zip(first + second, second + first)]
        is_right = all(_is_same(_numbers(pair.got), _numbers(pair.expected)) for pair in first)
        if not is_right and all(_is_same(*map(_numbers, pair)) for pair in crossed):
            return f"{a.removesuffix(' of your answer')} and {b}"
    return ""


def _relate(given: list[_Pair], is_variable: bool) -> str:
    pairs = [_Pair(_numbers(got), _numbers(expected), more) for got, expected, more in given]
    if any(pair.got is None or pair.expected is None for pair in pairs):
        return ""
    wrong = [pair for pair in pairs if not _is_same(pair.got, pair.expected)]
    values = {value for pair in wrong for value in pair.expected.flat[:100]}
    if max(len(values), len({repr(pair.arguments) for pair in wrong})) < _LEAST_VALUES:
        return ""
    for each in [*_FIXED, *_fitted(wrong[0])]:
        with contextlib.suppress(IndexError, KeyError, ValueError, TypeError):
            if all(_is_same(got, each.apply(expected, more)) for got, expected, more in pairs):
                return each.vague_words if is_variable else each.words
    return ""


def _fitted(pair: _Pair) -> Iterator[_Relation]:
    """Those with a constant. Only a simple one is said: any other could carry a hidden input."""
    got, expected, arguments = pair
    if got.shape == expected.shape and got.size:
        at = np.argmax(abs(expected))
        factor, shift = got.flat[at] / expected.flat[at], got.flat[at] - expected.flat[at]
        way = "large" if shift > 0 else "small"
        words = f"is too {way} by {_simple(abs(shift))}" if _simple(abs(shift)) else _SHIFTED
        yield _Relation(words, _SHIFTED, lambda e, _: e + shift)
        if factor:
            words = f"is {_simple(factor)} times the expected one" if _simple(factor) else _SCALED
            yield _Relation(words, _SCALED, lambda e, _: e * factor)
    for name in arguments:
        yield from _by_length(name)


def _by_length(name: str) -> Iterator[_Relation]:
    words = f"is the expected one {{}} `len({name})`"
    yield _Relation(words.format("times"), "", lambda e, given: e * len(given[name]))
    yield _Relation(words.format("divided by"), "", lambda e, given: e / len(given[name]))
    words = f"is `len({name})` minus the expected one"
    yield _Relation(words, "", lambda e, given: len(given[name]) - e)


def _simple(number: float) -> str:
    fraction = Fraction(number).limit_denominator(4) if abs(number) <= 100 else Fraction(0)
    return str(fraction) if fraction and np.isclose(float(fraction), number) else ""


def _numbers(value: Any) -> Any:
    """As an array of floats, or None."""
    value = value.to_numpy() if is_table(value) else value
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        if isinstance(value, np.ndarray) or holds_only_numbers([value]):
            return np.asarray(value, float)
    return None


def _is_same(got: Any, expected: Any) -> bool:
    if got is None or expected is None or np.shape(got) != np.shape(expected):
        return False
    return np.allclose(got, expected, atol=1e-6)
