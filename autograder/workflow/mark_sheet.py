"""Marking in a spreadsheet: a row for each student's answer to each written question."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.data.written import BLANK, Block
from autograder.gradebook.book import Entry
from autograder.gradebook.marks import Mark, MarkBook, SheetCell, StoredAnswer, own_key
from autograder.gradebook.matching import PeopleIndex
from autograder.lms.records import Person
from autograder.lms.sheets import Sheet, parse_number, read_sheet, squash
from autograder.reports.files import write_keeping_edits
from autograder.reports.tables import Row, as_text, to_csv
from autograder.workflow.written import Marking

COLUMNS = ("student", "question", "answer", "points", "comment")
_LONGEST = 30_000  # characters of an answer: a spreadsheet's cell holds 32,767
_PICTURE = re.compile(r"data:image/[\w+]+;base64,[\w+/=]*")
_GUARD = re.compile(r"\A'(?=\s*[-=+@])")


class _Filled(NamedTuple):
    """A row that has points or a comment."""

    row: int
    entry: Entry
    points: Decimal | None
    comment: str


def write_marks(marking: Marking, path: Path) -> tuple[int, list[str]]:
    """Identical answers lie together. Returns the number of rows, and any notices."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise UserError(f"The sheet is written as CSV, so name it {path.with_suffix('.csv')}.")
    store, name = marking.store, marking.assignment.name
    marks = MarkBook(store.marks(name), store.rubric_items(name))
    rows: list[Row] = [COLUMNS]
    cells = []
    for question, maximum in marking.assignment.written_points.items():
        own: list[tuple[str, str, Decimal | None, str]] = []
        for entry, marked in marking.answers(question):
            assert marked.answer
            points, comment = _standing(marks, question, marked.key, maximum)
            own.append((_as_text(marking, marked.answer), entry.student.id, points, comment))
            shown = _fingerprint(points, comment)
            cells.append(SheetCell(name, question, marked.key, shown, path.stem, marks.last_mark))
        rows += ([student, question, text, *mark] for text, student, *mark in sorted(own))
    notices = write_keeping_edits(store, path, to_csv(as_text(rows)))
    store.save_sheet_cells(cells)
    return len(rows) - 1, notices


def read_marks(marking: Marking, path: Path, marker: str) -> tuple[int, list[str]]:
    """Returns how many it saved, and the stale rows. A row that is wrong stops all of it."""
    sheet = read_sheet(path, COLUMNS, "the columns student, question and points")
    for title in ("student", "question", "points"):
        if sheet.column(title) is None:
            raise UserError(f"{path} has no column titled {title!r}.")
    with marking.store.transaction():
        reader = _SheetReader(marking, sheet, marker)
        marks = list(reader.marks())
        marking.store.add_marks(marks)
    return len(marks), reader.skipped


class _SheetReader:
    def __init__(self, marking: Marking, sheet: Sheet, marker: str) -> None:
        store, name = marking.store, marking.assignment.name
        self.skipped: list[str] = []
        self._marking, self._sheet, self._marker = marking, sheet, marker
        self._columns = {title: sheet.column(title) for title in COLUMNS}
        self._maxima = marking.assignment.written_points
        self._marks = MarkBook(store.marks(name), store.rubric_items(name))
        cells = store.sheet_cells(name)
        self._shown = {(cell.question, cell.answer, cell.shown) for cell in cells}
        own = [cell for cell in cells if cell.sheet == sheet.path.stem]  # none if it was renamed
        self._written_at = max((cell.last_mark for cell in own or cells), default=0)
        self._answers = {(each.work, each.question): each for each in store.answers(name)}
        distinct = {each.digest: each for each in self._answers.values()}
        self._texts = {key: _gist(_as_text(marking, each)) for key, each in distinct.items()}
        self._all_texts = set(self._texts.values())
        self._entries = {entry.student.id: entry for entry in marking.entries}
        students = [entry.student for entry in self._entries.values()]
        self._people = [Person(s.id, s.name, s.ids | {"id": s.id}) for s in students]
        self._index = PeopleIndex(self._people)

    def marks(self) -> Iterator[Mark]:
        """Identical answers are marked together, unless the sheet tells them apart."""
        sharing: dict[tuple[str, str], int] = defaultdict(int)
        for question in self._maxima:
            for _, marked in self._marking.answers(question):
                sharing[question, marked.key] += 1
        for (question, key), rows in self._filled().items():
            now = _standing(self._marks, question, key, self._maxima[question])
            changed = [row for row in rows if self._is_change(row, question, key, now)]
            is_for_all = now[0] is None or len(changed) >= sharing[question, key]
            said = {(row.points, row.comment) for row in changed}
            if len(said) == 1 and is_for_all and key != BLANK:
                yield self._mark(question, key, key, *said.pop())
                continue
            for row in changed:
                own = own_key(key.partition("/")[0], row.entry.student.id)
                yield self._mark(question, key, own, row.points, row.comment)

    def _mark(self, question: str, key: str, to: str, points: Decimal | None, comment: str) -> Mark:
        """Rubric items stay applied if the points do."""
        old, name = self._marks.marks[question].get(key), self._marking.assignment.name
        stays = points in (None, self._marks.points(question, key, self._maxima[question]))
        items, base = (old.items, old.base) if old and stays else ((), points)
        return Mark(name, question, to, items, base, comment, self._marker, by_sheet=True)

    def _is_change(
        self, filled: _Filled, question: str, key: str, now: tuple[Decimal | None, str]
    ) -> bool:
        said = _fingerprint(now[0] if filled.points is None else filled.points, filled.comment)
        if said == _fingerprint(*now):
            return False
        mark = self._marks.marks[question].get(key)
        if not mark or (mark.by_sheet and mark.marker == self._marker):
            return True
        if (question, key, said) in self._shown:
            self._skip(filled.row, "it shows an older mark than the one that stands")
        elif mark.number > self._written_at:
            self._skip(filled.row, f"{mark.marker} marked it after the sheet was written")
        else:
            return True
        return False

    def _filled(self) -> dict[tuple[str, str], list[_Filled]]:
        """By question and answer."""
        sheet, columns = self._sheet, self._columns
        found: dict[tuple[str, str], list[_Filled]] = defaultdict(list)
        seen: dict[tuple[str, str], _Filled] = {}  # by student and question
        for row, cells in sheet.rows.items():
            points = sheet.value(row, columns["points"], parse_number)
            comment = "" if columns["comment"] is None else cells[columns["comment"]]
            comment = _GUARD.sub("", comment).replace("\r\n", "\n").strip()
            if points is None and not comment:
                continue
            question, entry = self._question(row), self._entry(row)
            if points is not None and not 0 <= points <= self._maxima[question]:
                most = format_points(self._maxima[question])
                raise sheet.error(row, f"{question} takes from 0 to {most} points, not {points}")
            if not self._is_current(row, entry, question):
                continue
            key = entry.written[question].key
            if columns["comment"] is None:
                _, comment = _standing(self._marks, question, key, self._maxima[question])
            filled = _Filled(row, entry, points, comment)
            first = seen.setdefault((entry.student.id, question), filled)
            if (first.points, first.comment) != (points, comment):
                raise sheet.error(row, f"row {first.row} marks the same answer. Keep one")
            found[question, key] += [filled] if first is filled else []
        return found

    def _question(self, row: int) -> str:
        text = self._sheet.text(row, self._columns["question"])
        if text in self._maxima:
            return text
        fits = [question for question in self._maxima if squash(question) == squash(text)]
        if len(fits) != 1:
            known = ", ".join(self._maxima)
            cause = f"{text!r} is not one of the written questions: {known}"
            raise self._sheet.error(row, cause if text else "it has a mark, but no question")
        return fits[0]

    def _entry(self, row: int) -> Entry:
        text = self._sheet.text(row, self._columns["student"])
        if text in self._entries:
            return self._entries[text]
        fits = [self._people[place].id for place in self._index.find(text).candidates]
        if len(fits) != 1:
            who = f"could be {' or '.join(fits)}" if fits else "is no known student"
            raise self._sheet.error(row, f"{text!r} {who}")
        return self._entries[fits[0]]

    def _is_current(self, row: int, entry: Entry, question: str) -> bool:
        """Whether the row is about the answer that counts now. A spreadsheet may respell it."""
        answer = entry.written[question].answer if entry.written else None
        if not answer:
            self._skip(row, f"{entry.student} has handed in nothing")
            return False
        shown = _gist(self._sheet.text(row, self._columns["answer"]))
        if shown == self._texts[answer.digest]:
            return True
        attempts = (self._answers.get((attempt.work, question)) for attempt in entry.attempts)
        if any(each and each.digest != answer.digest for each in attempts):
            self._skip(row, f"{entry.student} has handed in another answer. Write a new sheet")
            return False
        if shown in self._all_texts and not shown.isdigit() and shown:
            cause = f"this answer is not {entry.student}'s. Was one column sorted without the rest?"
            raise UserError(f"{self._sheet.path}, row {row}: {cause}")
        return True

    def _skip(self, row: int, why: str) -> None:
        self.skipped.append(f"row {row}, since {why}.")


def _standing(
    marks: MarkBook, question: str, key: str, most: Decimal
) -> tuple[Decimal | None, str]:
    mark = marks.marks[question].get(key)
    return marks.points(question, key, most), mark.comment if mark else ""


def _fingerprint(points: Decimal | None, comment: str) -> str:
    text = f"{'' if points is None else format_points(points)} {' '.join(comment.split())}"
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _gist(text: str) -> str:
    """What is left of an answer after any spreadsheet, and in any encoding."""
    return re.sub(r"[^!-~]|[?'\"]", "", text)


def _as_text(marking: Marking, answer: StoredAnswer) -> str:
    """What a cell can't hold is named with the digest, so that a newer answer reads differently."""
    elsewhere = f"see the marking page, {answer.digest[:6]}"
    if answer.state == "lost":
        return f"[not found in its place: {elsewhere}]"

    def plain(block: Block) -> str:
        text = (
            re.sub(r"\s*<[^<>]*>\s*", " ", block.content) if block.kind == "html" else block.content
        )
        return _PICTURE.sub(f"[a figure: {elsewhere}]", text)

    text = "\n\n".join(map(plain, marking.store.blocks(answer.digest)))
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]} [and more: {elsewhere}]"
