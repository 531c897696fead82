"""The sheet in which the instructor grants extensions, excusals, points and overrides."""

import difflib
import re
from collections.abc import Collection
from datetime import datetime, tzinfo
from decimal import Decimal
from functools import partial
from pathlib import Path

from autograder.data.errors import UserError
from autograder.gradebook.book import Adjustment, format_time
from autograder.gradebook.policy import Policy
from autograder.lms.sheets import Sheet, parse_number, parse_tick, read_sheet, squash
from autograder.lms.times import parse_time

STEM = "adjustments"
_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
_ACTIONS = ("extension", "submitted", "excused", "points", "override", "submission")
COLUMNS = ("student", "assignment", *_ACTIONS, "reason")
_ALL = ("*", "all", "everyone")
_MOST_DAYS = 1000


def read_adjustments(out: Path, policy: Policy, assignments: Collection[str]) -> list[Adjustment]:
    wanted = "the columns student, assignment and reason"
    sheets = [
        sheet for path in sheet_files(out) if (sheet := read_sheet(path, COLUMNS, wanted)).rows
    ]
    if not sheets:
        return []
    sheet, *others = sheets
    if others:
        raise UserError(f"{sheet.path} and {others[0].path} both hold adjustments. Keep one.")
    columns = {title: sheet.column(title) for title in COLUMNS}
    absent = [title for title, column in columns.items() if column is None]
    for title in (title for title in sheet.header if squash(title) not in columns):
        if meant := difflib.get_close_matches(squash(title), absent, n=1):
            raise UserError(f"{sheet.path}: should the column {title!r} be titled {meant[0]!r}?")
    names = {squash(name): name for name in assignments}
    return [_read_row(sheet, row, columns, policy, names) for row in sheet.rows]


def sheet_files(out: Path) -> list[Path]:
    names = {STEM + suffix for suffix in _SUFFIXES}
    return sorted(path for path in out.glob("*") if path.name.lower() in names)


def _read_row(
    sheet: Sheet, row: int, columns: dict[str, int | None], policy: Policy, names: dict[str, str]
) -> Adjustment:
    text = {title: sheet.text(row, column) for title, column in columns.items()}
    for title in ("student", "assignment", "reason"):
        if not text[title]:
            raise sheet.error(row, f"it gives no {title}")
    assignment = names.get(squash(text["assignment"]), "")
    if not assignment and text["assignment"].casefold() not in _ALL:
        known = ", ".join(names.values())
        raise sheet.error(row, f"{text['assignment']!r} is not an assignment: {known}, or all")

    zone = policy.zone(assignment)
    disowned = re.fullmatch(r"not (.+)", text["submission"], re.IGNORECASE)
    adjustment = Adjustment(
        row,
        "" if text["student"].casefold() in _ALL else sheet.identifier(row, columns["student"]),
        assignment,
        text["reason"],
        sheet.value(row, columns["extension"], partial(_extension, zone)),
        sheet.value(row, columns["submitted"], partial(_moment, zone)),
        sheet.value(row, columns["excused"], parse_tick) or False,
        sheet.value(row, columns["points"], parse_number),
        sheet.value(row, columns["override"], _score),
        "" if disowned else text["submission"],
        disowned[1] if disowned else "",
    )
    if not adjustment.effect:
        raise sheet.error(row, f"it changes nothing. Fill in one of {', '.join(_ACTIONS)}")
    if not adjustment.student and (adjustment.submitted or text["submission"]):
        raise sheet.error(row, "a time or a submission is one student's, not the whole class's")
    due = policy.due.get(assignment)
    if due and isinstance(adjustment.extension, datetime) and adjustment.extension < due:
        cause = f"the extension ends before the deadline, {format_time(due.astimezone(zone))}"
        raise sheet.error(row, cause)
    return adjustment


def _extension(zone: tzinfo | None, text: str) -> datetime | Decimal:
    days = re.fullmatch(r"([+-]?\d*[.,]?\d+) ?(d|days?)?", text, re.IGNORECASE)
    if not days:
        return _moment(zone, text)
    if not 0 <= (number := parse_number(days[1])) <= _MOST_DAYS:
        raise ValueError(f"is neither a date nor from 0 to {_MOST_DAYS} days")
    return number


def _moment(zone: tzinfo | None, text: str) -> datetime:
    if not (moment := parse_time(text, zone)).tzinfo:
        raise ValueError("has no time zone. Add an offset, or set timezone under [policy]")
    return moment


def _score(text: str) -> Decimal:
    if (score := parse_number(text)) < 0:
        raise ValueError("is below 0. To take points off, use the points column")
    return score
