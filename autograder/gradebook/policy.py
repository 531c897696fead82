"""The `[policy]` table of course.toml: deadlines, what lateness costs, and what counts."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, tzinfo
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from autograder.data.errors import UserError
from autograder.data.results import Outline, format_points
from autograder.lms.times import parse_time, parse_zone


class Ruling(Struct, frozen=True):
    """How a question counts, where that is not as its checks say."""

    kind: Literal["drop", "free", "extra credit", "worth"]
    worth: Decimal  # of a right answer
    checks: Decimal  # what its checks add up to, with any points that a person gives

    @property
    def maximum(self) -> Decimal:
        """What it adds to the assignment's maximum."""
        return Decimal(0) if self.kind == "extra credit" else self.worth

    @property
    def ignores_checks(self) -> bool:
        return self.kind == "free" or not self.worth

    def score(self, earned: Decimal) -> Decimal:
        """For an answer to which the checks gave `earned`."""
        if self.ignores_checks:
            return self.worth
        return (earned * self.worth / self.checks).quantize(Decimal("0.0001"), ROUND_HALF_UP)

    def part(self, points: Decimal) -> "Ruling":
        """For the checks' share of a question that a person marks too, or for that person's."""
        if points == self.checks:
            return self
        return Ruling(self.kind, points * self.worth / self.checks, points)

    def __str__(self) -> str:
        worth = format_points(self.worth)
        return {
            "drop": "dropped",
            "free": "given to everyone",
            "extra credit": f"extra credit, worth {worth}",
            "worth": f"worth {worth} instead of {format_points(self.checks)}",
        }[self.kind]


class Policy(Struct, frozen=True):
    timezone: tzinfo | None = None
    grace_minutes: int = 0
    percent_per_day: Decimal = Decimal(0)  # of the assignment's maximum
    late_days: int = 0
    drop_lowest: int = 0
    due: dict[str, datetime] = {}
    weights: dict[str, Decimal] = {}
    questions: dict[str, dict[str, Ruling]] = {}  # by assignment, then by question

    def maximum(self, outline: Outline) -> Decimal:
        rulings = self.questions.get(outline.name, {}).values()
        declared = sum(outline.written.values(), outline.maximum)
        return declared + sum(ruling.maximum - ruling.checks for ruling in rulings)

    def rulings(self, assignment: str, points: dict[str, Decimal]) -> dict[str, Ruling]:
        """Those that bear on an outline's automatic `points`, or on its written ones."""
        rulings = self.questions.get(assignment, {})
        return {name: each.part(points[name]) for name, each in rulings.items() if name in points}

    def penalises(self, assignment: str) -> bool:
        return bool(self.percent_per_day) and assignment in self.due

    def zone(self, assignment: str) -> tzinfo | None:
        """For times that name none."""
        due = self.due.get(assignment)
        return self.timezone or (due.tzinfo if due else None)


# Each setting's type, and how an error describes it.
_WHOLE = Annotated[float, Meta(ge=0, le=1e6, multiple_of=1)], "a whole number from 0 to 1,000,000"
_Points = Annotated[float, Meta(ge=0, le=1e6)]
_WEIGHT = _Points, "a number from 0 to 1,000,000"
_SETTINGS = {
    "timezone": (str, "a time zone's name, such as America/New_York"),
    "grace_minutes": _WHOLE,
    "percent_per_day": (Annotated[float, Meta(ge=0, le=100)], "a number from 0 to 100"),
    "late_days": _WHOLE,
    "drop_lowest": _WHOLE,
    "due": (dict, "a table, [policy.due], with a line per assignment"),
    "weights": (dict, "a table, [policy.weights], with a line per assignment"),
    "questions": (dict[str, dict], 'a table, [policy.questions], with lines like svm.fit = "drop"'),
}
_RULING = (
    Literal["drop", "free", "extra credit"] | _Points | dict[Literal["extra_credit"], _Points],
    '"drop", "free", "extra credit", a number of points, or { extra_credit = POINTS }',
)


def read_policy(
    table: dict[str, Any], file: Path, assignments: Collection[str], graded: dict[str, Outline]
) -> Policy:
    """Checks the table, which came from `file`. An error names the line and the cause."""
    zone, due, weights = None, {}, table.get("weights", {})
    for key, value in table.items():
        with _errors_at(file, "policy", key):
            _require_known(key, "a policy setting", _SETTINGS)
            _require_type(value, *_SETTINGS[key])
            if key == "timezone":
                zone = parse_zone(value)
    for name, value in table.get("due", {}).items():
        with _errors_at(file, "due", name):
            _require_known(name, "an assignment", assignments)
            due[name] = _deadline(value, zone)
    for name, value in weights.items():
        with _errors_at(file, "weights", name):
            _require_known(name, "an assignment", assignments)
            _require_type(value, *_WEIGHT)
    if weights and (lacking := [name for name in graded if name not in weights]):
        place = _place(file, "policy", "weights")
        raise UserError(f"{place}: {lacking[0]} has no weight. Give it one, even if that is 0.")
    questions = {}
    for name, lines in table.get("questions", {}).items():
        with _errors_at(file, "questions", name):
            _require_known(name, "an assignment", assignments)
        if name in graded:
            questions[name] = _rulings(lines, graded[name], file)
    parsed = table | {"timezone": zone, "due": due, "questions": questions}
    policy = msgspec.convert(parsed, Policy, strict=False)
    for name in questions:
        if not policy.maximum(graded[name]):
            place = _place(file, "questions", name)
            raise UserError(
                f"{place}: no question of {name} counts. Give it a weight of 0 instead."
            )
    return policy


def _rulings(lines: dict[str, Any], outline: Outline, file: Path) -> dict[str, Ruling]:
    rulings = {}
    for question, value in lines.items():
        with _errors_at(file, f"questions.*?{re.escape(outline.name)}", question):
            _require_known(
                question, f"a question of {outline.name}", outline.points | outline.written
            )
            _require_type(value, *_RULING)
            checks = outline.points.get(question, Decimal(0)) + outline.written.get(question, 0)
            if not checks and value != "drop":
                raise ValueError("has no points to share out. Give its checks some first")
        if isinstance(value, dict):
            worth = Decimal(str(value.get("extra_credit", checks)))
            rulings[question] = Ruling("extra credit", worth, checks)
        elif value in ("drop", "free", "extra credit"):
            rulings[question] = Ruling(value, Decimal(0) if value == "drop" else checks, checks)
        else:
            rulings[question] = Ruling("worth", Decimal(str(value)), checks)
    return rulings


def _require_type(value: object, kind: Any, description: str) -> None:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError:
        shown = repr(value) if isinstance(value, str) else value
        raise ValueError(f"must be {description}, not {shown}") from None


def _require_known(key: str, what: str, known: Collection[str]) -> None:
    if key not in known:
        raise ValueError(f"is not {what}. There are: {', '.join(known)}")


def _deadline(value: object, zone: tzinfo | None) -> datetime:
    deadline = parse_time(str(value), zone)
    if not deadline.tzinfo:
        raise ValueError('has no time zone. Set one under [policy]: timezone = "America/New_York"')
    return deadline


@contextmanager
def _errors_at(file: Path, section: str, key: str) -> Iterator[None]:
    """Turns a ValueError into an error that names this key and its line."""
    try:
        yield
    except ValueError as error:
        raise UserError(f"{_place(file, section, key)}: {key} {error}.") from None


def _place(file: Path, section: str, key: str) -> str:
    """TOML parsers keep no positions, so look for the key after its section begins."""
    text = re.sub("#.*", "", file.read_bytes().decode(errors="replace"))
    found = re.search(rf"\b{section}\b.*?(?<![\w-])({re.escape(key)})[\"']?\s*[=\].]", text, re.S)
    line = found and text.count("\n", 0, found.start(1)) + 1
    return f"{file}, line {line}" if line else str(file)
