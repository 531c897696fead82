"""The public cases as a handout carries them, so that it needs no reference and no seed."""

from decimal import Decimal
from typing import Any

import numpy as np
from msgspec import Struct

from autograder.authoring.checks import Check, parameters
from autograder.data import codec
from autograder.data.settings import Limits, Rules
from autograder.marking.hints import Known
from autograder.marking.plan import Case, Question


class RecordedMistake(Struct):
    """What a known mistake answers, without its code or its name."""

    hint: str
    tolerance: float
    loops: bool
    trace: bytes  # values here and below are in the codec's form

    def restore(self) -> Known:
        return Known("", self.hint, self.tolerance, codec.decode(self.trace))


class RecordedQuestion(Struct):
    name: str
    parameters: tuple[str, ...]
    draws: bool
    hidden_points: Decimal
    cases: dict[str, list[bytes]]  # by check: the arguments and the answer
    mistakes: list[RecordedMistake]

    def restore(self, checks: dict[str, Check]) -> Question:
        cases = []
        for name, recorded in self.cases.items():
            for number, (arguments, expected) in enumerate(map(codec.decode, recorded)):
                arguments = _with_callbacks(arguments, checks[name], number)
                cases.append(Case(checks[name], True, self.parameters, arguments, expected))
        return Question(self.name, cases, self.draws)


class Record(Struct):
    name: str
    questions: list[RecordedQuestion]
    limits: Limits
    rules: Rules
    provided: dict[str, bytes]
    others: dict[str, list[str]]


def _with_callbacks(arguments: dict[str, Any], check: Check, number: int) -> dict[str, Any]:
    """A function cannot be recorded, so the check is asked for it again."""
    missing = [name for name, value in arguments.items() if isinstance(value, codec.Opaque)]
    if not missing:
        return arguments
    made = check(np.random.default_rng(0)) if parameters(check.function) else check()
    fresh = [made] if isinstance(made, dict) else list(made)
    return arguments | {name: fresh[number % len(fresh)][name] for name in missing}
