"""How one case went, and the judging of an answer."""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from autograder.answers import Case
from autograder.authoring import values
from autograder.authoring.checks import call_by_name
from autograder.data.results import FailureKind, Place
from autograder.marking.plan import Question

_REASONS = {
    "type": "The answer is not of the kind that was asked for.",
    "shape": "The answer has the wrong shape.",
    "value": "The answer is wrong.",
}
_SENTENCE_START = re.compile(r"(the|there|nothing|no|some|part|rows?|folds?|seeds?|your?) ")
_MAX_RECORDED_CALLS = 20_000
_signature = functools.cache(inspect.signature)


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

    @property
    def answered(self) -> bool:
        return self.kind in (None, *_REASONS, "changed arguments", "loop")


Outcomes = dict[Case, Outcome]


def score(question: Question, outcomes: Outcomes) -> Decimal:
    earned = (
        check.points
        for check, cases in question.by_check()
        if not any(outcomes[case].kind for case in cases)
    )
    return sum(earned, Decimal(0))


class Spies:
    """A case's arguments, with its callbacks wrapped to record what they are given."""

    def __init__(self, case: Case) -> None:
        self.calls: dict[str, list[dict[str, Any]]] = {name: [] for name in case.callbacks}
        self.objection: values.Wrong | None = None
        spies = {name: self._spy(name, function) for name, function in case.callbacks.items()}
        self.arguments = case.arguments | spies

    def _spy(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        signature = _signature(function)

        def spy(*args: Any, **kwargs: Any) -> Any:
            try:
                if len(self.calls[name]) >= _MAX_RECORDED_CALLS:
                    hint = f"You call {name} far more often than the question needs."
                    raise values.Wrong(f"{name} was called too often", hint)
                answer = function(*args, **kwargs)
            except values.Wrong as wrong:
                self.objection = self.objection or wrong
                raise
            self.calls[name].append(signature.bind(*args, **kwargs).arguments)
            return answer

        return spy


def from_wrong(wrong: values.Wrong, got: Any = None) -> Outcome:
    detail = wrong.detail.removesuffix(".") + "."
    # A detail may start with a name from the code, whose case matters.
    detail = detail[0].upper() + detail[1:] if _SENTENCE_START.match(detail) else detail
    return Outcome(wrong.kind, _REASONS[wrong.kind], wrong.hint, detail=detail, value=got)


def judge(case: Case, got: Any, calls: dict[str, list[dict[str, Any]]]) -> Outcome:
    """Any exception but `Wrong` is a fault of the check, and goes up."""
    remarks: set[str] = set()
    values.remarks.set(remarks)
    try:
        with np.errstate(all="ignore"):
            call_by_name(
                case.check.judge, case.arguments, got=got, expected=case.expected, calls=calls
            )
    except values.Wrong as wrong:
        return from_wrong(wrong, got)
    return Outcome(value=got, remarks=frozenset(remarks))
