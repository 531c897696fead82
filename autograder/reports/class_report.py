"""The instructor's page: who needs attention, how the class did, and every student's scores."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import msgspec
from markupsafe import Markup

from autograder.data.results import Outline
from autograder.gradebook.book import Book, Entry, Student
from autograder.reports.mentions import last_comparison, page_name
from autograder.reports.rendering import render
from autograder.reports.statistics import Loss, Statistics, statistics_of

_FAULT, _DOUBT, _UNGRADED, _OTHER = _CONCERNS = (
    "The grader failed",
    "Whose work is this?",
    "Nothing was graded",
    "Graded, but worth a look",
)
Remarks = list[tuple[str, list[Entry]]]  # each with everyone whom it concerns


@dataclass(frozen=True)
class Tab:
    outline: Outline
    maximum: Decimal
    statuses: list[tuple[str, int]]
    concerned: int  # students
    concerns: dict[str, Remarks]
    strays: list[str]
    statistics: Statistics | None


def report_page(
    out: Path, book: Book, losses: dict[str, dict[str, list[Loss]]], opened: str
) -> bytes:
    rows = {student.id: row for row, student in enumerate(book.students)}
    table = msgspec.json.encode([_row(book, student) for student in book.students]).decode()
    return render(
        "report",
        book=book,
        opened=opened,
        tabs=[_tab(book, name, losses[name]) for name in book.outlines],
        comparisons={name: last_comparison(out, book, name) for name in book.outlines},
        similar_page=page_name,
        rows_of=lambda entries: [rows[entry.student.id] for entry in entries],
        table=Markup(table.replace("<", r"\u003c")),  # so that no name can end its element
    )


def _tab(book: Book, name: str, losses: dict[str, list[Loss]]) -> Tab:
    entries = book.entries[name].values()
    concerned = [entry for entry in entries if entry.attention]
    return Tab(
        book.outlines[name],
        book.maxima[name],
        Counter[str](entry.status for entry in entries).most_common(),
        len(concerned),
        _concerns(concerned),
        book.strays[name],
        statistics_of(book, name, losses),
    )


def _concerns(entries: list[Entry]) -> dict[str, Remarks]:
    """The most urgent kind first, and within each the remark that concerns most students."""
    found: dict[str, dict[str, list[Entry]]] = {title: defaultdict(list) for title in _CONCERNS}
    for entry in entries:
        kind = {"grader fault": _FAULT, "graded": _OTHER}.get(entry.status, _UNGRADED)
        for remark in dict.fromkeys(entry.attention):
            found[_DOUBT if remark == entry.student.doubt else kind][remark].append(entry)
    return {
        title: sorted(remarks.items(), key=lambda remark: -len(remark[1]))
        for title, remarks in found.items()
        if remarks
    }


def _row(book: Book, student: Student) -> list[object]:
    """As report.js reads it. A browser lays out only the rows that it shows."""
    entries = (book.entries[name].get(student.id) for name in book.outlines)
    cells = [entry and (entry.score, _flag(entry)) for entry in entries]
    aliases = " ".join(dict.fromkeys([*student.ids.values(), *student.aliases]))
    return [student.id, student.name, student.page, aliases, cells, book.totals[student.id].percent]


def _flag(entry: Entry) -> str:
    if entry.status == "excused":
        return entry.status
    if entry.overridden:
        return "overridden"
    if entry.state != "graded":
        return entry.state
    return "late" if str(entry.lateness) else ""
