"""Name a student's mistake when their outputs are those of a known one."""

import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autograder.answers.showing import Abridged, show
from autograder.authoring.judges import compare
from autograder.authoring.values import Wrong, is_table
from autograder.data.drawing import Drawing
from autograder.data.results import RIGHT_VALUE
from autograder.marking.plan import Outcomes

_DIGESTED_ITEMS = 1000  # of each answer

# For each case, the kind of failure and the answer; None where the answer was right.
Trace = list[tuple[str, Any] | None]


def trace(outcomes: Outcomes) -> Trace:
    right = (None, *RIGHT_VALUE)
    return [None if each.kind in right else (each.kind, each.value) for each in outcomes.values()]


@dataclass(frozen=True)
class KnownMistake:
    name: str
    hint: str
    tolerance: float
    trace: Trace

    @property
    def can_match(self) -> bool:
        """A drawing can't be compared, so a plot's judge gives its own hints."""
        answers = [case[1] for case in self.trace if case]
        if all(case[0] == "value" and case[1] is None for case in self.trace if case):
            return False  # a test that only failed shows nothing to compare
        return bool(answers) and not any(isinstance(each, (Drawing, Abridged)) for each in answers)

    def matches(self, student: Trace) -> bool:
        """On the cases that the student's trace has, which may be only the first, public ones."""
        seen = replace(self, trace=self.trace[: len(student)])
        return seen.can_match and all(map(self._is_same, student, seen.trace))

    def _is_same(self, mine: tuple[str, Any] | None, theirs: tuple[str, Any] | None) -> bool:
        if mine is None or theirs is None:
            return mine is theirs
        if mine[0] != theirs[0]:
            return False
        try:
            with np.errstate(all="ignore"):
                compare(mine[1], theirs[1], rtol=self.tolerance, atol=self.tolerance)
        except Wrong:
            return False
        return True


def digest(student: Trace) -> str:
    """Equal for students who fail the same cases with equal answers, up to rounding."""
    parts = [[*itertools.islice(_rounded(case), _DIGESTED_ITEMS)] for case in student]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _rounded(value: Any) -> Iterator[object]:
    if is_table(value):
        yield show(value)
    elif isinstance(value, np.ndarray):
        yield from _rounded(value.flat[:_DIGESTED_ITEMS].tolist())
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from _rounded(item)
    elif isinstance(value, (int, float)):
        yield f"{round(value, 9) + 0.0:.6g}" if abs(value) < 1e300 else "huge"
    else:
        yield type(value).__name__ if isinstance(value, (dict, set, frozenset)) else value
