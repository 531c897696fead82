"""The `[policy]` table of course.toml: deadlines, what lateness costs, and what counts."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from autograder.data.errors import UserError
from autograder.lms.cells import parse_time, parse_zone


@dataclass(frozen=True)
class Policy:
    timezone: tzinfo | None = None
    grace_minutes: int = 0
    percent_per_day: Decimal = Decimal(0)  # of the assignment's maximum
    late_days: int = 0
    drop_lowest: int = 0
    due: dict[str, datetime] = field(default_factory=dict)
    weights: dict[str, Decimal] = field(default_factory=dict)

    def zone(self, assignment: str) -> tzinfo | None:
        """For times that name none."""
        due = self.due.get(assignment)
        return self.timezone or (due.tzinfo if due else None)


def read_policy(
    table: dict[str, Any], file: Path, assignments: Collection[str], graded: Collection[str]
) -> Policy:
    def read(section: str, key: str, value: object, parse: Callable[[Any], Any]) -> Any:
        try:
            return parse(value)
        except ValueError as error:
            raise UserError(f"{_place(file, section, key)}: {key} {error}.") from None

    def by_assignment(section: str, parse: Callable[[Any], Any], values: object) -> dict[str, Any]:
        if not isinstance(values, dict):
            raise ValueError(f"must be a table, [policy.{section}], with a line per assignment")
        unknown = partial(_reject, "an assignment", assignments)
        return {
            name: read(section, name, value, parse if name in assignments else unknown)
            for name, value in values.items()
        }

    zone = None
    if "timezone" in table:
        zone = read("policy", "timezone", str(table["timezone"]), parse_zone)
    parsers: dict[str, Callable[[Any], Any]] = {
        "timezone": lambda _: zone,
        "grace_minutes": _whole,
        "percent_per_day": partial(_amount, most=100),
        "late_days": _whole,
        "drop_lowest": _whole,
        "due": partial(by_assignment, "due", partial(_deadline, zone)),
        "weights": partial(by_assignment, "weights", _amount),
    }
    unknown = partial(_reject, "a policy setting", parsers)
    policy = Policy(
        **{key: read("policy", key, table[key], parsers.get(key, unknown)) for key in table}
    )
    if policy.weights and (lacking := [name for name in graded if name not in policy.weights]):
        place = _place(file, "policy", "weights")
        raise UserError(f"{place}: {lacking[0]} has no weight. Give it one, even if that is 0.")
    return policy


def _amount(value: object, most: int = 1_000_000) -> Decimal:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most:
        raise ValueError(f"must be a number from 0 to {most:,}, not {value!r}")
    return Decimal(str(value))


def _whole(value: object) -> int:
    if (amount := _amount(value)) % 1:
        raise ValueError(f"must be a whole number, not {value}")
    return int(amount)


def _deadline(zone: tzinfo | None, value: object) -> datetime:
    deadline = parse_time(str(value), zone)
    if not deadline.tzinfo:
        raise ValueError('has no time zone. Set one under [policy]: timezone = "America/New_York"')
    return deadline


def _reject(what: str, known: Collection[str], _: object) -> None:
    raise ValueError(f"is not {what}. There are: {', '.join(known)}")


def _place(file: Path, section: str, key: str) -> str:
    """TOML parsers keep no positions, so look for the key after its section begins."""
    text = re.sub("#.*", "", file.read_bytes().decode(errors="replace"))
    found = re.search(rf"\b{section}\b.*?(?<![\w-])({re.escape(key)})[\"']?\s*[=\].]", text, re.S)
    line = found and text.count("\n", 0, found.start(1)) + 1
    return f"{file}, line {line}" if line else str(file)
