"""The public cases as a handout carries them, so that it needs no reference and no seed."""

from decimal import Decimal
from typing import Any

import numpy as np
from msgspec import Struct

from autograder.answers import Case, answer_kind
from autograder.authoring.checks import Check, parameters
from autograder.data import codec
from autograder.data.settings import Brief
from autograder.marking import hints
from autograder.marking.marker import Marker
from autograder.marking.plan import Plan, Question


class Record(Struct):
    """Values are in the codec's form."""

    brief: Brief
    hidden_points: dict[str, Decimal]  # by question
    cases: dict[str, list[bytes]]  # by check: the arguments, and the answer if the judge takes it
    mistakes: dict[tuple[str, bool], list[bytes]]  # by question and `loops`; without code or names

    @classmethod
    def of(cls, marker: Marker, hidden_points: dict[str, Decimal]) -> "Record":
        """The marker must have been opened without the hidden checks."""
        record = cls(marker.plan.brief, hidden_points, {}, {})
        for question in marker.plan.questions:
            for check, cases in question.by_check():
                is_needed = "expected" in parameters(check.judge)
                pairs = [(case.arguments, case.expected if is_needed else None) for case in cases]
                record.cases[check.name] = list(map(codec.encode, pairs))
            for loops in (False, True):
                known = [each for each in marker.mistakes(question, loops) if each.can_match]
                listed = [(each.hint, each.tolerance, each.trace) for each in known]
                record.mistakes[question.name, loops] = list(map(codec.encode, listed))
        return record

    def plan(self, checks: dict[str, Check]) -> Plan:
        questions = {name: Question(name, []) for name in self.brief.questions}
        for name, recorded in self.cases.items():
            check = checks[name]
            names = self.brief.questions[check.question]
            for number, (arguments, expected) in enumerate(map(codec.decode, recorded)):
                arguments = _with_callbacks(arguments, check, number)
                case = Case(check, answer_kind(names, check), True, names, arguments, expected)
                questions[check.question].cases.append(case)
        return Plan(self.brief, list(questions.values()))

    def known_mistakes(self, question: Question, timed_out: bool) -> list[hints.KnownMistake]:
        recorded = self.mistakes[question.name, timed_out]
        return [hints.KnownMistake("", *codec.decode(each)) for each in recorded]


def _with_callbacks(arguments: dict[str, Any], check: Check, number: int) -> dict[str, Any]:
    """A function cannot be recorded, so the check is asked for it again."""
    missing = [name for name, value in arguments.items() if isinstance(value, codec.Opaque)]
    if not missing:
        return arguments
    made = check(np.random.default_rng(0)) if parameters(check.function) else check()
    fresh = [made] if isinstance(made, dict) else list(made)
    return arguments | {name: fresh[number % len(fresh)][name] for name in missing}
