"""The instructor's page: who needs attention, how the class did, and every student's scores."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import msgspec
from markupsafe import Markup

from autograder.data.results import Outline
from autograder.gradebook.book import Book, Entry, Student
from autograder.gradebook.marks import Marked
from autograder.lms.sheets import squash
from autograder.reports.concerns import SLIP, Attention, attention_of
from autograder.reports.feedback import written_anchor
from autograder.reports.losses import Loss
from autograder.reports.mentions import last_comparison, page_name
from autograder.reports.rendering import render
from autograder.reports.statistics import Statistics, statistics_of
from autograder.reports.tables import question_scores, question_titles

_encode = msgspec.json.Encoder(decimal_format="number").encode


@dataclass(frozen=True)
class Tab:
    outline: Outline
    maximum: Decimal
    statuses: list[tuple[str, int]]
    attention: Attention
    strays: list[str]
    statistics: Statistics | None

    @property
    def concerned(self) -> int:
        """How many students."""
        groups = (entries for each in self.attention.values() for _, entries in each)
        return len({entry.student.id for entries in groups for entry in entries})


def report_page(
    out: Path,
    book: Book,
    losses: dict[str, dict[str, list[Loss]]],
    slips: dict[str, dict[str, str]],
    opened: str,
) -> bytes:
    """`losses` and `slips` are by assignment, then by student."""
    rows = {student.id: row for row, student in enumerate(book.students)}
    labels = _labels(book.students)
    table = {
        "students": [_student_row(book, student, labels[student.id]) for student in book.students],
        "assignments": [_assignment_table(book, name) for name in book.outlines],
    }
    return render(
        "report",
        book=book,
        opened=opened,
        tabs=[_tab(book, name, losses[name], slips[name]) for name in book.outlines],
        comparisons={name: last_comparison(out, book, name) for name in book.outlines},
        similar_page=page_name,
        slip_heading=SLIP,
        labels=labels,
        rows_of=lambda entries: ",".join([str(rows[entry.student.id]) for entry in entries]),
        group_id=lambda text: f"{zlib.crc32(text.encode()):x}",  # it outlasts a regrade
        table=Markup(_encode(table).decode().replace("<", r"\u003c")),  # no name can end it
    )


def _labels(students: list[Student]) -> dict[str, str]:
    """By id: the name, with the id too if another student's name reads the same."""
    names = [squash(student.name) for student in students]
    bearers = Counter(names)
    return {
        student.id: f"{student.name} ({student.id})"
        if bearers[name] > 1 and student.name not in ("", student.id)
        else student.name or student.id
        for student, name in zip(students, names)
    }


def _tab(book: Book, name: str, losses: dict[str, list[Loss]], slips: dict[str, str]) -> Tab:
    entries = list(book.entries[name].values())
    return Tab(
        book.outlines[name],
        book.maxima[name],
        Counter[str](entry.status for entry in entries).most_common(),
        attention_of(entries, slips),
        book.strays[name],
        statistics_of(book, name, losses),
    )


# The rest is the table, as report.js reads it. A browser lays out only the rows that it shows.


def _student_row(book: Book, student: Student, label: str) -> list[object]:
    aliases = " ".join(dict.fromkeys([*student.ids.values(), *student.aliases]))
    return [student.id, label, student.page, aliases, book.totals[student.id].percent]


def _assignment_table(book: Book, name: str) -> dict[str, object]:
    outline, entries = book.outlines[name], book.entries[name]
    columns = _question_columns(outline, list(entries.values()))
    return {
        "name": name,
        "maximum": book.maxima[name],
        "questions": [(title, *rest) for title, rest in zip(question_titles(outline), columns)],
        "entries": [
            entry and [entry.score, _flags(book, entry), question_scores(entry, outline)]
            for entry in (entries.get(student.id) for student in book.students)
        ],
    }


def _question_columns(outline: Outline, entries: list[Entry]) -> Iterator[tuple[str, Decimal, str]]:
    """Each one's anchor on a staff page, its full marks, and any ruling of the policy on it."""
    rulings = next((entry.rulings for entry in entries), {})
    for name, points in outline.points.items():
        ruling = rulings.get(name)
        yield (name, ruling.score(points), str(ruling)) if ruling else (name, points, "")
    written = next((entry.written for entry in entries if entry.written), {})
    for name, points in outline.written.items():
        marked = written.get(name, Marked(points, None))
        yield written_anchor(name), marked.maximum, marked.ruling


def _flags(book: Book, entry: Entry) -> list[str]:
    if entry.status == "excused":
        return [entry.status]
    state = "overridden" if entry.overridden else entry.state
    flags = [] if state == "graded" else [state]
    if str(entry.lateness) and not entry.overridden:
        flags.append("late")
    if entry.reservations:
        flags.append("not final")
    if entry.assignment in book.totals[entry.student.id].dropped:
        flags.append("dropped")
    return flags
