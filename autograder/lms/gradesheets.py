"""Finds the grade columns in an LMS's grade sheet. Each LMS's format is in `systems`."""

import re
from dataclasses import dataclass
from decimal import Decimal

from autograder.data.errors import UserError
from autograder.lms.roster import canvas_maxima, is_worksheet
from autograder.lms.sheets import Sheet, parse_number, squash


@dataclass(frozen=True)
class GradeSheetFormat:
    """Where one LMS keeps grades in its sheet, and what it will accept back."""

    name: str
    keys: tuple[str, ...]  # the sheet must have one of these columns to be uploaded
    heading: str  # a pattern for a grade column's header, with its title and perhaps its maximum
    excused: str = ""  # how it spells an excusal, if an upload can carry one
    any_separator: bool = True  # takes semicolons and decimal commas too
    quote_all: bool = False


@dataclass(frozen=True)
class GradeColumn:
    place: int
    header: str
    title: str
    maximum: str  # as the sheet spells it; empty if it does not say

    def is_called(self, name: str) -> bool:
        return squash(name) in (squash(self.title), squash(self.header))


def grade_columns(lms: GradeSheetFormat, sheet: Sheet) -> list[GradeColumn]:
    if sheet.column(*lms.keys) is None:
        raise UserError(f"{sheet.path} is not a {lms.name} grade sheet: it has none of its ids.")
    if is_worksheet(sheet):
        place, maximum = sheet.column("grade") or 0, sheet.column("maximumgrade")
        stated = (text for row in sheet.rows if (text := sheet.text(row, maximum)))
        return [GradeColumn(place, sheet.header[place], "Grade", next(stated, ""))]

    maxima = canvas_maxima(sheet)
    columns = []
    for place, header in enumerate(sheet.header):
        if match := re.fullmatch(lms.heading, " ".join(header.split()), re.IGNORECASE):
            stated_maximum = maxima[place].strip() if maxima else match.groupdict().get("maximum")
            columns.append(GradeColumn(place, header, match["title"], stated_maximum or ""))
    return columns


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


def is_closed(sheet: Sheet, row: int, column: GradeColumn, lock: int | None) -> bool:
    """Whether the LMS has excused this student, not assigned them the work, or locked the grade."""
    excused = sheet.text(row, column.place).upper() in ("EX", "N/A", "EXEMPT")
    return excused or sheet.text(row, lock).casefold() == "no"
