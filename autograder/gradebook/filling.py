"""Writes grades into a column, and touches no cell that there is no result for."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from autograder.data.results import format_points
from autograder.gradebook.book import Entry, count
from autograder.gradebook.columns import Choices
from autograder.gradebook.scoring import rounded
from autograder.lms.gradesheets import GradeColumn, GradeSheetFormat, is_closed, read_maximum
from autograder.lms.roster import is_worksheet
from autograder.lms.sheets import Sheet


@dataclass
class Export:
    content: bytes = b""
    done: list[str] = field(default_factory=list)  # a line for each column
    changed: list[str] = field(default_factory=list)  # grades that the sheet already had
    skipped: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class Filler:
    """Writes one assignment's grades into one column."""

    def __init__(
        self,
        lms: GradeSheetFormat,
        sheet: Sheet,
        column: GradeColumn,
        choices: Choices,
        point: str,
        export: Export,
    ) -> None:
        self.lms, self.sheet, self.column, self.export = lms, sheet, column, export
        self.point, self.missing_as_zero = point, choices.missing_as_zero
        self.maximum = choices.out_of or read_maximum(sheet, column)
        self.lock = sheet.column("gradecanbechanged")

    def fill(self, name: str, entries: list[Entry], rows: dict[str, int]) -> None:
        claims = defaultdict(list)
        missing = 0
        for entry in entries:
            if entry.attempt or entry.overridden or entry.manual or entry.status == "excused":
                claims[rows.get(entry.student.id)].append(entry)
            else:
                missing += 1
        for entry in entries if self.missing_as_zero else ():
            if (row := rows.get(entry.student.id)) not in claims and row:
                claims[row].append(entry)

        filled = 0
        for row, rivals in claims.items():
            for entry in rivals:
                who = f"{entry.student}, {name}"
                if row is None:
                    self.export.skipped.append(f"{who}: no one row of the sheet is theirs")
                elif obstacle := self._obstacle(entry, row, rivals):
                    self.export.skipped.append(f"{who}: {obstacle}")
                else:
                    self._write(entry, row, who)
                    filled += 1
        scale = "unscaled, as the sheet gives no maximum (see --out-of)"
        scale = f"out of {format_points(self.maximum)}" if self.maximum else scale
        left = f"; {missing} missing left alone" if missing and not self.missing_as_zero else ""
        self.export.done.append(
            f"{name}: {count(filled, 'grade')} in {self.column.title!r}, {scale}{left}"
        )

    def _obstacle(self, entry: Entry, row: int, rivals: list[Entry]) -> str:
        if len(rivals) > 1:
            return f"row {row} fits {' and '.join(rival.student.id for rival in rivals)} alike"
        if entry.status == "excused":
            return "" if self.lms.excused else f"excused, which you must set in {self.lms.name}"
        if entry.score is None:
            return entry.status
        if entry.outdated and not entry.overridden:
            return "awaits regrading"
        if is_closed(self.sheet, row, self.column, self.lock):
            return f"excused, not assigned or locked in {self.lms.name}"
        return ""

    def _write(self, entry: Entry, row: int, who: str) -> None:
        new = self.lms.excused
        if entry.score is not None:
            maximum = self.maximum or entry.maximum
            grade = rounded(entry.score * maximum / entry.maximum, 2)
            if grade > maximum and is_worksheet(self.sheet):
                self.export.notices.append(f"{who}: capped, as Moodle skips a grade over the top.")
                grade = maximum
            new = format_points(grade)
        if entry.lateness.unmeasured and not entry.overridden and entry.lateness.due:
            self.export.notices.append(f"{who}: {entry.lateness}, so not penalised.")
        old = self.sheet.text(row, self.column.place).replace(",", ".")
        if re.fullmatch(r"\d+(\.\d+)?", old) and format_points(Decimal(old)) != new:
            self.export.changed.append(f"{who}: {old} -> {new}")
        self.sheet.rows[row][self.column.place] = new.replace(".", self.point)
