"""Answers that no judge should accept, or be broken by."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.authoring.values import is_table, values_of
from autograder.data.codec import Opaque

_MAX_DEPTH = 2
ALL_NAN = "the right shape, filled with NaN"
EMPTY_PLOT = "an empty plot"

_NONSENSE = {
    "None": None,
    "a string": "junk",
    "a ragged list": [[0.5, None], [-7.25]],
    "an object": Opaque("Junk"),
}
# Other junk may pass a check that looks at one part of the answer, or at its form alone.
NEVER_RIGHT = (*_NONSENSE, ALL_NAN, EMPTY_PLOT)
_ODDITIES = _NONSENSE | {
    "NaN": math.nan,
    "infinity": -math.inf,
    "a huge integer": -(10**400),
    "an empty list": [],
    "an empty matrix": np.empty((0, 2)),
    "a ragged list of numbers": [[0.5, 1.5], [-7.25]],
    "a list of strings": ["junk", "junk"],
    "a dict": {"junk": None},
    "a set": {"junk", None},
    "a complex array": np.array([1j, 2j]),
    "a giant array": np.full(150_000, -7.25),
}


def filled(value: Any, number: float) -> Any:
    """The value with this number in place of each of its own."""
    if isinstance(value, (list, tuple)):
        return type(value)(filled(item, number) for item in value)
    if isinstance(value, dict):
        return {key: filled(item, number) for key, item in value.items()}
    if is_table(value):
        return type(value)(number, *value.axes)
    if isinstance(value := values_of(value), np.ndarray):
        return np.full(value.shape, number)
    if isinstance(value, (set, frozenset)):
        return {number}
    return None if value is None else number


def like(right: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Junk in place of this right answer, and in place of its parts, each with its name."""
    yield from _ODDITIES.items()
    if right is None:
        return
    yield ALL_NAN, filled(right, math.nan)
    yield "the right shape, filled with infinity", filled(right, -math.inf)
    yield "the right shape, filled with 1e308", filled(right, 1e308)
    yield "the right answer twice over", [right, right]
    if isinstance(right, (list, tuple)) or len(getattr(right, "shape", "")):
        yield (
            "the right answer without its last item",
            (right.iloc if is_table(right) else right)[:-1],
        )
    if isinstance(right, (list, tuple, dict)) and depth < _MAX_DEPTH:
        parts = right if isinstance(right, dict) else dict(enumerate(right))
        for key in list(parts)[: 1 if isinstance(right, list) else 6]:
            for name, junk in like(parts[key], depth + 1):
                spoiled = parts | {key: junk}
                whole = spoiled if isinstance(right, dict) else type(right)(spoiled.values())
                yield f"{name} at [{key!r}]", whole
