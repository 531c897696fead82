"""Moodle's grading worksheet. It comes in the teacher's language, so it is read by its structure.

Its columns are always in this order, with those in brackets only under some settings: participant,
[name, email and other ids], status, [group], [three dates], [marker], grade, maximum, a few about
marking, the time of the submission, and feedback.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

from autograder.lms.sheets import Sheet, squash
from autograder.lms.times import as_shown, has_time, is_later, parse_spelled_time

# "Participant 101" or "Teilnehmer/in101", but not a student number such as "s101".
_PARTICIPANT = re.compile(r"(?P<label>\D{5,30}?|[^\0-\x7f]{2,4}) ?(?P<number>\d+)")
_NUMBER = re.compile(r"\d[\d.,]*")
_STATUS_TITLE = re.compile("stat[ou]|esta[dt]")
_ENGLISH = {"name", "fullname", "firstname", "lastname", "surname", "student", "studentname"}
# The first part of a status, where it is "Draft (not submitted)". Translations keep the brackets.
_DRAFT = re.compile(r"draft.*|[^:]+[(（].+[)）]", re.IGNORECASE)


@dataclass(frozen=True)
class WorksheetColumns:
    participant: int
    grade: int
    maximum: int | None
    status: int | None
    group: int | None
    due: int | None
    submitted: int | None
    # Empty where the titles are English, and so are read like those of any roster.
    identity: dict[str, int | None]


def begins_worksheet(row: list[str]) -> bool:
    return len(row) > 3 and bool(_PARTICIPANT.fullmatch(row[0].strip()))


def worksheet_columns(sheet: Sheet) -> WorksheetColumns | None:
    """None if this is another kind of sheet."""
    participant, grade = sheet.column("identifier"), sheet.column("grade")
    if participant is not None and grade is not None:
        titles = "maximumgrade", "status", "group", "duedate", "lastmodifiedsubmission"
        maximum, status, group, due, submitted = map(sheet.column, titles)
        return WorksheetColumns(participant, grade, maximum, status, group, due, submitted, {})
    return None if _ENGLISH.intersection(map(squash, sheet.header)) else _by_structure(sheet)


def _by_structure(sheet: Sheet) -> WorksheetColumns | None:
    rows = [row for row, cells in sheet.rows.items() if begins_worksheet(cells)]
    if not rows or 2 * len(rows) < len(sheet.rows):
        return None
    cells = [{sheet.text(row, place) for row in rows} for place in range(len(sheet.header))]

    def holding(fits: Callable[[str], object], places: Iterable[int]) -> list[int]:
        return [place for place in places if all(map(fits, cells[place] - {"", "-"}))]

    numbers = holding(_NUMBER.fullmatch, range(2, len(cells)))
    constant = [place for place in numbers if len(cells[place]) == 1 and cells[place] - {"", "-"}]
    grade = next((place - 1 for place in constant if place - 1 in numbers), None)
    if grade is None:
        return None

    filled = [place for place in range(1, grade) if cells[place] - {"", "-"}]
    emails = holding(lambda cell: "@" in cell, filled)
    titled = [place for place in filled if _STATUS_TITLE.match(squash(sheet.header[place]))]
    after_name = max(emails, default=0 if len(cells[1]) < len(rows) or grade == 2 else 1)
    words = holding(lambda cell: " " in cell or not re.search(r"\d", cell), filled)
    status = next(iter(titled or [place for place in words if place > after_name]), grade - 1)
    codes = [p for p in filled if 1 < p < status and p not in emails and p not in words]
    dates = holding(has_time, range(status + 1, len(cells)))
    overrides = [place for place in dates if place < grade]
    return WorksheetColumns(
        participant=0,
        grade=grade,
        maximum=grade + 1,
        status=status,
        group=status + 1 if status + 1 in filled and status + 1 not in dates else None,
        due=overrides[-2] if len(overrides) >= 3 else None,
        submitted=next((place for place in dates if place > grade + 1), None),
        identity={
            "name": 1 if status > 1 else None,
            "id": next(iter(codes), None),
            "email": next(iter(emails), None),
        },
    )


def participant_of(sheet: Sheet, row: int, columns: WorksheetColumns) -> str:
    number = re.search(r"\d+$", sheet.text(row, columns.participant))
    return number[0] if number else ""


def is_draft(sheet: Sheet, row: int, columns: WorksheetColumns) -> bool:
    return bool(_DRAFT.fullmatch(sheet.text(row, columns.status).partition(" - ")[0]))


def extensions(sheet: Sheet, rows: Iterable[int], columns: WorksheetColumns) -> dict[int, datetime]:
    """By row: the date in the status, else a due date later than the one that most have."""
    due = {row: sheet.value(row, columns.due, parse_spelled_time) for row in rows}
    usual = min(Counter(filter(None, due.values())).items(), key=_by_rarity, default=(None,))[0]
    found = {row: date for row, date in due.items() if date and is_later(date, usual)}
    granted = {row: sheet.value(row, columns.status, _granted_until) for row in due}
    return found | {row: date for row, date in granted.items() if date}


def _by_rarity(tally: tuple[datetime, int]) -> tuple[int, datetime]:
    return -tally[1], as_shown(tally[0])


def _granted_until(status: str) -> datetime | None:
    """Only an extension puts a date in a status, and it comes last."""
    date = re.split(r"\D[:：] ?(?=.*\d{4})", status, maxsplit=1)[-1]
    return parse_spelled_time(date) if has_time(date) else None
