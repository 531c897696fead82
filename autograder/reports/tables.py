"""The CSV files: one for each assignment, the gradebook, and Otter's form."""

import csv
import io
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path

from autograder.data.results import Outline, format_points
from autograder.gradebook import adjustments
from autograder.gradebook.book import ZERO, Book, Entry, format_time
from autograder.gradebook.scoring import rounded
from autograder.gradebook.store import Store
from autograder.reports.files import write_atomically, write_keeping_edits

Row = Sequence[str | int | Decimal | None]

_FIXED = ("student", "name", "total", "max", "status", "percent", "dropped", "notes")
_WORKING = ("raw score", "manual points", "late penalty", "days late", "late days used")
_SOURCE = ("submitted at", "submitted as", "graded file", "notes")


def write_tables(store: Store, book: Book) -> list[str]:
    """Returns a notice for each file that had to be moved out of the way."""
    tables = {name: _assignment_table(book, name) for name in book.outlines}
    notices = []
    for name, rows in (tables | {"gradebook": _gradebook_table(book)}).items():
        notices += write_keeping_edits(store, store.folder / f"{name}.csv", to_csv(as_text(rows)))
    return notices


def write_blank_adjustments(out: Path) -> None:
    """Starts the instructor's sheet, unless there is one."""
    if not adjustments.sheet_files(out):
        write_atomically(out / f"{adjustments.STEM}.csv", to_csv([list(adjustments.COLUMNS)]))


def question_titles(outline: Outline) -> list[str]:
    """One for each column of scores: the checks' questions, then those marked by hand."""
    by_hand = (f"{name} (by hand)" if name in outline.points else name for name in outline.written)
    return [*outline.points, *by_hand]


def question_scores(entry: Entry, outline: Outline) -> list[Decimal | None]:
    """In the order of the titles. None where there is no score, which is not a score of 0."""
    absent = None if entry.raw is None else ZERO
    return [
        *[entry.questions.get(question, absent) for question in outline.points],
        *[entry.written[name].score if entry.written else None for name in outline.written],
    ]


def _assignment_table(book: Book, assignment: str) -> list[Row]:
    outline = book.outlines[assignment]
    header = ["student", "name", *_titles(question_titles(outline)), "total", "max", "status"]
    rows = (_assignment_row(entry, outline) for entry in book.entries[assignment].values())
    return [[*header, *_WORKING, *_SOURCE], *rows]


def _gradebook_table(book: Book) -> list[Row]:
    ending = ["total", "max", "percent", "dropped", "late days used", "notes"]
    rows: list[Row] = [["student", "name", *_titles(book.outlines), *ending]]
    for student in book.students:
        entries = [book.entries[name].get(student.id) for name in book.outlines]
        notes = [note for entry in entries if entry and (note := _gradebook_note(entry))]
        total = book.totals[student.id]
        rows.append(
            [student.id, student.name, *(e.final_score if e else None for e in entries)]
            + [total.score, total.maximum, total.percent, ", ".join(total.dropped)]
            + [total.late_days_used, " ".join([student.doubt, *notes]).strip()]
        )
    return rows


def _gradebook_note(entry: Entry) -> str:
    if entry.score is not None and entry.reservations:
        reasons = " ".join(entry.reservations)
        return f"{entry.assignment}: {format_points(entry.score)} is not final. {reasons}"
    return "" if entry.state == "graded" else f"{entry.assignment}: {entry.state}."


def otter_table(book: Book, assignment: str) -> list[Row]:
    """Like Otter's own, it knows only what the checks gave: no policy and no adjustment."""
    points = book.outlines[assignment].points
    questions, maximum = sorted(points), book.outlines[assignment].maximum
    rows: dict[tuple[str, str], Row] = {}
    for entry in book.entries[assignment].values():
        grading = entry.grading
        if entry.attempt and grading and grading.score is not None and not entry.outdated:
            rows[entry.attempt.origin, entry.attempt.work] = [
                entry.attempt.origin,
                *(grading.questions.get(question, ZERO) for question in questions),
                grading.score,
                rounded(grading.score / (maximum or 1), 4),
                "Completed" if entry.questions else entry.status,
            ]
    return [
        ["file", *questions, "total_points_earned", "percent_correct", "grading_status"],
        ["points-per-question", *(points[question] for question in questions), maximum, 1, "--"],
        *(rows[key] for key in sorted(rows)),
    ]


def as_text(rows: Iterable[Row]) -> list[list[str]]:
    """Numbers in full, and text in a form that no spreadsheet takes for a formula."""
    return [[_as_text(cell) for cell in row] for row in rows]


def to_csv(
    rows: Iterable[list[str]], separator: str = ",", *, quote_all: bool = False, bom: bool = True
) -> bytes:
    """Excel needs the byte order mark to read the file as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    )
    writer.writerows(rows)
    return text.getvalue().encode("utf-8-sig" if bom else "utf-8")


def _titles(names: Iterable[str]) -> list[str]:
    """A question or an assignment that is named like a fixed column gets "()" after it."""
    return [f"{name}()" if name in _FIXED else name for name in names]


def _assignment_row(entry: Entry, outline: Outline) -> Row:
    attempt, late = entry.attempt, entry.lateness
    notes = [*(f"{row}." for row in entry.adjustments), *entry.attention]
    notes += [f"Awaits marking: {', '.join(entry.unmarked)}."] if entry.unmarked else []
    return [
        entry.student.id,
        entry.student.name,
        *question_scores(entry, outline),
        *(entry.score, entry.maximum, entry.status),
        *(entry.raw, entry.manual, entry.penalty),
        *("unknown" if late.unmeasured else late.days, late.forgiven),
        format_time(late.submitted_at) if late.submitted_at else "",
        attempt.author.id if attempt else "",
        entry.grading.file if entry.grading else "",
        " ".join(notes),
    ]


def _as_text(cell: str | int | Decimal | None) -> str:
    if not isinstance(cell, str):
        return "" if cell is None else format_points(Decimal(cell))
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and cell != "--"
    return f"'{cell}" if is_formula or cell.startswith(("\t", "\r")) else cell
