"""The `[policy]` table of course.toml: deadlines, what lateness costs, and what counts."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, tzinfo
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from autograder.data.errors import UserError
from autograder.lms.sheets import parse_time, parse_zone


class Policy(Struct, frozen=True):
    timezone: tzinfo | None = None
    grace_minutes: int = 0
    percent_per_day: Decimal = Decimal(0)  # of the assignment's maximum
    late_days: int = 0
    drop_lowest: int = 0
    due: dict[str, datetime] = {}
    weights: dict[str, Decimal] = {}

    def zone(self, assignment: str) -> tzinfo | None:
        """For times that name none."""
        due = self.due.get(assignment)
        return self.timezone or (due.tzinfo if due else None)


# Each setting's type, and how an error describes it.
_WHOLE = Annotated[float, Meta(ge=0, le=1e6, multiple_of=1)], "a whole number from 0 to 1,000,000"
_WEIGHT = Annotated[float, Meta(ge=0, le=1e6)], "a number from 0 to 1,000,000"
_SETTINGS = {
    "timezone": (str, "a time zone's name, such as America/New_York"),
    "grace_minutes": _WHOLE,
    "percent_per_day": (Annotated[float, Meta(ge=0, le=100)], "a number from 0 to 100"),
    "late_days": _WHOLE,
    "drop_lowest": _WHOLE,
    "due": (dict, "a table, [policy.due], with a line per assignment"),
    "weights": (dict, "a table, [policy.weights], with a line per assignment"),
}


def read_policy(
    table: dict[str, Any], file: Path, assignments: Collection[str], graded: Collection[str]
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
    parsed = table | {"timezone": zone, "due": due}
    return msgspec.convert(parsed, Policy, strict=False)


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
