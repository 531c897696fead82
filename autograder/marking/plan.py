"""An assignment made ready for marking, and the judging of an answer to one of its cases."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from functools import cached_property
from typing import Any

import numpy as np

from autograder.answers import Case
from autograder.authoring import sealing, values
from autograder.authoring.checks import Check, call_by_name
from autograder.data.results import RIGHT_VALUE, FailureKind, Place
from autograder.data.settings import Brief

_REASONS = {
    "type": "The answer is not of the kind that was asked for.",
    "shape": "The answer has the wrong shape.",
    "value": "The answer is wrong.",
}
_SENTENCE_START = re.compile(
    r"(the|these|there|each|every|nothing|no|some|part|rows?|folds?|seeds?|your?) "
)
_CENT = Decimal("0.01")


@dataclass(frozen=True, eq=False)
class Question:
    name: str
    cases: list[Case]  # the public ones first, so that no hidden input can show in their feedback
    # These three are for a question that is read from what running the file leaves.
    imports: tuple[str, ...] = ()  # the packages that the reference uses
    reaches: frozenset[str] | None = None  # the names on which the reference's answer rests
    is_guessable: bool = False  # so only one moment of the file counts

    def by_check(self) -> Iterator[tuple[Check, list[Case]]]:
        for _, group in itertools.groupby(self.cases, key=lambda case: id(case.check)):
            cases = list(group)
            yield cases[0].check, cases

    @cached_property
    def packages(self) -> frozenset[str]:
        return frozenset(self.imports).union(*(case.packages for case in self.cases))

    @cached_property
    def is_costly(self) -> bool:
        return any(case.kind.is_costly for case in self.cases)

    @cached_property
    def counts_steps(self) -> bool:
        return any(case.check.loop_free for case in self.cases)


@dataclass(frozen=True, eq=False)
class Plan:
    brief: Brief
    questions: list[Question]


@dataclass(frozen=True)
class Outcome:
    kind: FailureKind | None = None  # None if it passed
    reason: str = ""  # this, the hint and the place never depend on hidden inputs
    hint: str = ""
    place: Place | None = None
    detail: str = ""
    value: Any = None  # the answer, or the name of the exception
    printed: str = ""
    remarks: frozenset[str] = frozenset()
    credit: float = 0  # the share of the points that it earns although it failed
    attention: str = ""  # for the instructor
    was_stopped: bool = False  # by a callback or a script, before there was an answer to judge

    @property
    def answered(self) -> bool:
        return self.kind in (None, *_REASONS, *RIGHT_VALUE)


Outcomes = dict[Case, Outcome]


def score(question: Question, outcomes: Outcomes) -> Decimal:
    return sum((earned(cases, outcomes) for _, cases in question.by_check()), Decimal(0))


def earned(cases: list[Case], outcomes: Outcomes) -> Decimal:
    """By one check, whose worst case counts."""
    points = cases[0].check.points
    credits = [outcomes[case].credit for case in cases if outcomes[case].kind]
    if not credits:
        return points
    share = Decimal(f"{min(credits):.9f}")
    return min(points * share, points - _CENT).quantize(_CENT, ROUND_DOWN).max(0).normalize()


def from_wrong(wrong: values.Wrong, case: Case, got: Any) -> Outcome:
    detail = wrong.detail.removesuffix(".") + "."
    # A detail may start with a name from the code, whose case matters.
    detail = detail[0].upper() + detail[1:] if _SENTENCE_START.match(detail) else detail
    part = f"Look at {wrong.where}." if wrong.where and case.kind.names_wrong_part else ""
    hint = " ".join(filter(None, [part, wrong.hint, case.check.hint]))
    # What a check asks beyond the value is only looked at once the value is right.
    asks_more = case.check.unchanged or case.check.loop_free or case.check.calls
    credit = 0 if asks_more else wrong.credit
    reason = "The answer earns part of the points." if credit else _REASONS[wrong.kind]
    return Outcome(wrong.kind, reason, hint, detail=detail, value=got, credit=credit)


def judge(case: Case, got: Any, calls: dict[str, list[dict[str, Any]]]) -> Outcome:
    """Any exception but `Wrong` is a fault of the check, and goes up."""
    remarks: set[str] = set()
    values.remarks.set(remarks)
    try:
        with np.errstate(all="ignore"):
            if case.is_sealed:
                sealing.verify(case.check.judge, got, case.expected)
            else:
                extras = {"got": got, "expected": case.expected, "calls": calls}
                call_by_name(case.check.judge, case.arguments, **extras)
    except values.Wrong as wrong:
        return from_wrong(wrong, case, got)
    return Outcome(value=got, remarks=frozenset(remarks))
