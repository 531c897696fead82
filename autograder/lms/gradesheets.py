"""Finds the grade columns in an LMS's grade sheet. Each LMS's format is in `systems`."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, takewhile

from autograder.data.errors import UserError
from autograder.lms.roster import canvas_maxima
from autograder.lms.sheets import Sheet, parse_number, squash
from autograder.lms.times import has_time
from autograder.lms.worksheet import worksheet_columns


@dataclass(frozen=True)
class GradeSheetFormat:
    """Where one LMS keeps grades in its sheet, and what it will accept back."""

    name: str
    keys: tuple[str, ...]  # the sheet must have one of these columns to be uploaded
    heading: str  # a pattern for a grade column's header, with its title and perhaps its maximum
    excused: str = ""  # how it spells an excusal, if an upload can carry one
    any_separator: bool = True  # takes semicolons and decimal commas too
    quote_all: bool = False
    byte_order_mark: bool = True


@dataclass(frozen=True)
class GradeColumn:
    place: int
    header: str
    title: str
    maximum: str  # as the sheet spells it; empty if it does not say

    def is_called(self, name: str) -> bool:
        return squash(name) in (squash(self.title), squash(self.header))


def grade_columns(lms: GradeSheetFormat, sheet: Sheet) -> list[GradeColumn]:
    if lms.name == "Moodle" and (worksheet := worksheet_columns(sheet)):
        stated = (text for row in sheet.rows if (text := sheet.text(row, worksheet.maximum)))
        place = worksheet.grade
        return [GradeColumn(place, sheet.header[place], sheet.header[place], next(stated, ""))]
    if sheet.column(*lms.keys) is None or worksheet_columns(sheet):
        raise UserError(f"{sheet.path} is not a {lms.name} grade sheet: it has none of its ids.")

    maxima = canvas_maxima(sheet)
    columns = []
    for place, header in enumerate(sheet.header):
        if match := re.fullmatch(lms.heading, " ".join(header.split()), re.IGNORECASE):
            stated_maximum = maxima[place].strip() if maxima else match.groupdict().get("maximum")
            columns.append(GradeColumn(place, header, match["title"], stated_maximum or ""))
    return columns


def comment_columns(
    lms: GradeSheetFormat, sheet: Sheet, column: GradeColumn
) -> tuple[int, int | None]:
    """Where the comments on these grades go, and where the sheet says what format they are in.

    We add no such column, since its blank cells would erase the comments that the LMS holds.
    """
    titles = [squash(title) for title in sheet.header]
    if worksheet := worksheet_columns(sheet):
        if "feedbackcomments" in titles:
            return titles.index("feedbackcomments"), None
        # In another language it is the last column, after the time of the grade.
        last = len(titles) - 1
        graded = {sheet.text(row, last - 1) for row in sheet.rows} - {""}
        is_after_times = worksheet.submitted is not None and last > worksheet.submitted + 1
        if worksheet.identity and is_after_times and all(c == "-" or has_time(c) for c in graded):
            return last, None
    elif lms.name == "Blackboard":
        own = takewhile(lambda p: "|" not in sheet.header[p], range(column.place + 1, len(titles)))
        places = {titles[place]: place for place in own}
        if "feedbacktolearner" in places:
            return places["feedbacktolearner"], places.get("feedbackformat")
    remedy = {
        "Moodle": 'Use the grading worksheet, with "Feedback comments" ticked in the settings.',
        "Blackboard": "Download that one column, with its comments included.",
    }.get(lms.name, f"{lms.name} imports none: use `autograder return`.")
    raise UserError(f"{sheet.path} has no column for comments on {column.title!r}. {remedy}")


def read_maximum(sheet: Sheet, column: GradeColumn) -> Decimal | None:
    if not column.maximum:
        return None
    try:
        maximum = parse_number(column.maximum)
    except ValueError:
        maximum = Decimal(0)
    if maximum <= 0:
        raise UserError(
            f"{sheet.path}: {column.title!r} is out of {column.maximum!r}, so grades can't be "
            "scaled to it. Give it points in the LMS, or use --out-of."
        )
    return maximum


def decimal_mark(sheet: Sheet, columns: list[GradeColumn]) -> str:
    """The one in the maxima, else in the grades. A column with a bare title may hold notes."""
    columns = [column for column in columns if column.maximum or column.title != column.header]
    maxima = (column.maximum for column in columns)
    grades = (sheet.text(row, column.place) for column in columns for row in sheet.rows)
    marks = (re.fullmatch(r"[\d.,]*\d([.,])\d\d?", cell) for cell in chain(maxima, grades))
    return next((mark[1] for mark in marks if mark), ".")


def is_closed(sheet: Sheet, row: int, column: GradeColumn, lock: int | None) -> bool:
    """Whether the LMS has excused this student, not assigned them the work, or locked the grade."""
    excused = sheet.text(row, column.place).upper() in ("EX", "N/A", "EXEMPT")
    return excused or sheet.text(row, lock).casefold() == "no"
