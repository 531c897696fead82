"""One submission's marks, worked out only for the questions that are asked about."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal

from autograder.authoring.checks import Check
from autograder.data.errors import UserError
from autograder.data.program import Program
from autograder.data.results import CheckResult, QuestionResult, format_points
from autograder.marking.marker import Marker, Sheet
from autograder.marking.text import printable


class Scorecard:
    def __init__(self, marker: Marker, program: Program, hidden: Mapping[str, Decimal]) -> None:
        """`hidden` holds each question's points in checks that this marker does not have."""
        if program.status not in ("graded", "not attempted"):
            raise UserError(printable(f"there is nothing to check. {program.message}"))
        self.program = program
        self.hidden = hidden
        self.questions = {question.name: question for question in marker.plan.questions}
        self._sheet = Sheet(marker, program)
        self._results: dict[str, QuestionResult] = {}

    def result(self, question: str) -> QuestionResult:
        if question not in self._results:
            self._results[question] = self._sheet.mark(self.questions[question])
        return self._results[question]

    def summary(self, checks: Mapping[str, Iterable[CheckResult]]) -> list[str]:
        """Notes, a row for each of these questions' checks, and the score."""
        rows = {question: list(each) for question, each in checks.items()}
        width = max(map(len, rows))
        lines = [f"Note: {note}" for note in self.program.notes]
        lines += [
            f"{question:<{width}}  {_out_of(row):>11}  {_verdict(row)}"
            for question, row in rows.items()
        ]
        score = _out_of([check for row in rows.values() for check in row])
        total = f"{self.program.file or 'Score'}: {score} points."
        if hidden := sum((self.hidden[name] for name in rows.keys() & self.hidden), Decimal(0)):
            total += f" Hidden checks, which were not run, are worth {format_points(hidden)} more."
        return [printable(line) for line in [*lines, total]]


def points_by_question(checks: Iterable[Check]) -> defaultdict[str, Decimal]:
    points = defaultdict[str, Decimal](Decimal)
    for check in checks:
        points[check.question] += check.points
    return points


def _out_of(checks: list[CheckResult]) -> str:
    earned = sum((check.points for check in checks if not check.failure), Decimal(0))
    possible = sum((check.points for check in checks), Decimal(0))
    return f"{format_points(earned)}/{format_points(possible)}"


def _verdict(checks: list[CheckResult]) -> str:
    return next((check.failure.reason for check in checks if check.failure), "ok")
