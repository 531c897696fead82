"""Marking in a spreadsheet: a row for each student's answer to each written question.

Copies of a sheet go round, and an old one must not undo newer marks. So the cell of an answer that
has a mark ends in that mark's number, which shows what its reader had seen.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.data.written import BLANK, Block
from autograder.gradebook.book import Entry
from autograder.gradebook.marks import Mark, MarkBook, SheetCell, StoredAnswer, digest_in, own_key
from autograder.gradebook.matching import PeopleIndex
from autograder.lms.sheets import Sheet, parse_number, read_sheet, squash
from autograder.reports.files import write_keeping_edits
from autograder.reports.tables import Row, as_text, to_csv
from autograder.workflow.written import Marking

COLUMNS = ("student", "question", "answer", "points", "comment")
_LONGEST = 30_000  # characters of an answer: a spreadsheet's cell holds 32,767
_PICTURE = re.compile(r"data:image/[\w+]+;base64,[\w+/=]*")
_SEEN = re.compile(r"\[mark (\d{1,15})\]\Z")
_GUARD = re.compile(r"\A'(?=\s*[-=+@])")


class _Filled(NamedTuple):
    """A row that has points or a comment."""

    row: int
    entry: Entry
    points: Decimal | None
    comment: str
    seen: int  # the number of the mark that it was written with; 0 if it names none


def write_marks(marking: Marking, path: Path) -> tuple[int, list[str]]:
    """Identical answers lie together. Returns the number of rows, and any notices."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise UserError(f"The sheet is written as CSV, so name it {path.with_suffix('.csv')}.")
    store, name = marking.store, marking.assignment.name
    marks = store.mark_book(name)
    rows: list[Row] = [COLUMNS]
    cells = []
    for question, maximum in marking.assignment.written_points.items():
        own: list[tuple[str, str, Decimal | None, str]] = []
        for entry, marked in marking.answers(question):
            assert marked.answer
            points, comment = _standing(marks, question, marked.key, maximum)
            text = _as_text(marking, marked.answer)
            if mark := marks.marks[question].get(marked.key):
                text = f"{text}\n\n[mark {mark.number}]".lstrip("\n")
            elif _SEEN.search(text.rstrip()):  # a student's own words must not pass for ours
                text += "\n\n[mark 0]"
            own.append((text, entry.student.id, points, comment))
            shown = _fingerprint(points, comment)
            cells.append(SheetCell(name, question, marked.key, shown, path.stem, marks.last_mark))
        rows += ([student, question, text, *rest] for text, student, *rest in sorted(own))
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
        self._saved_at = datetime.fromtimestamp(sheet.path.stat().st_mtime, UTC)
        changes = store.marks(name)
        self._marks = MarkBook(changes, store.rubric_items(name))
        # Both by question and key.
        self._changes: dict[tuple[str, str], list[Mark]] = defaultdict(list)
        self._cells: dict[tuple[str, str], list[SheetCell]] = defaultdict(list)
        for mark in changes:
            self._changes[mark.question, mark.answer].append(mark)
        for cell in store.sheet_cells(name):
            self._cells[cell.question, cell.answer].append(cell)
        self._answers = {(each.work, each.question): each for each in store.answers(name)}
        distinct = {each.digest: each for each in self._answers.values()}
        texts = {key: _as_text(marking, each) for key, each in distinct.items()}
        self._spellings: dict[str, set[str]] = defaultdict(set)  # the digests that a text fits
        for digest, text in texts.items():
            self._spellings[_unspaced(text)].add(digest)
            self._spellings[_ascii_part(text)].add(digest)
        self._entries = {entry.student.id: entry for entry in marking.entries}
        self._people = [entry.student.person for entry in self._entries.values()]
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
                own = own_key(digest_in(key), row.entry.student.id)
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
        if why := self._why_stale(filled, question, key, said):
            self._skip(filled.row, f"{why}. To change it, write a new sheet")
        return not why

    def _why_stale(self, filled: _Filled, question: str, key: str, said: str) -> str:
        """Why the row may not replace the mark that stands. Empty if it may."""
        if not (mark := self._marks.marks[question].get(key)):
            return ""
        keys = {(question, key), (question, digest_in(key))}
        cells = [cell for each in keys for cell in self._cells[each]]
        # A row that names no mark is at least as new as the first sheet that had this answer.
        seen = filled.seen or min((cell.last_mark for cell in cells), default=0)
        unseen = [each for each in self._changes[question, key] if each.number > seen]
        if not unseen:
            is_untouched = any(c.shown == said and c.last_mark >= mark.number for c in cells)
            return "the rubric has changed since the sheet was written" if is_untouched else ""
        for other in reversed(unseen):
            if not other.by_sheet or other.marker != self._marker:
                return f"{other.marker} marked it after the sheet was written"
        # They may be correcting their own sheet, or this may be a copy from before they did.
        earlier = {cell.shown for cell in cells} | {
            _fingerprint(self._marks.points_of(each, self._maxima[question]), each.comment)
            for each in unseen
        }
        if said in earlier or (
            filled.points is None and filled.comment in (each.comment for each in unseen)
        ):
            return "it shows an older mark than the one that stands"
        return "it was marked after this file was saved" if self._saved_at < mark.made_at else ""

    def _filled(self) -> dict[tuple[str, str], list[_Filled]]:
        """By question and answer."""
        sheet, columns = self._sheet, self._columns
        found: dict[tuple[str, str], list[_Filled]] = defaultdict(list)
        firsts: dict[tuple[str, str], _Filled] = {}  # by student and question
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
            text = sheet.text(row, columns["answer"])
            seen = _SEEN.search(text)
            if not self._is_current(row, _SEEN.sub("", text), entry, question):
                continue
            key = entry.written[question].key
            if columns["comment"] is None:
                _, comment = _standing(self._marks, question, key, self._maxima[question])
            filled = _Filled(row, entry, points, comment, int(seen[1]) if seen else 0)
            first = firsts.setdefault((entry.student.id, question), filled)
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
        text = self._sheet.identifier(row, self._columns["student"])
        fits = [self._people[place].id for place in self._index.find(text).candidates]
        if len(fits) != 1:
            who = f"could be {' or '.join(fits)}" if fits else "is no known student"
            raise self._sheet.error(row, f"{text!r} {who}")
        return self._entries[fits[0]]

    def _is_current(self, row: int, text: str, entry: Entry, question: str) -> bool:
        """Whether the row is about the answer that counts now. A spreadsheet may respell it."""
        answer = entry.written[question].answer if entry.written else None
        if not answer:
            self._skip(row, f"{entry.student} has handed in nothing")
            return False
        fits = self._spellings.get(_unspaced(text)) or self._spellings.get(_ascii_part(text), set())
        if answer.digest in fits:
            return True
        attempts = (self._answers.get((attempt.work, question)) for attempt in entry.attempts)
        if any(each and each.digest != answer.digest for each in attempts):
            self._skip(row, f"{entry.student} has handed in another answer. Write a new sheet")
            return False
        if fits and _unspaced(text) and not text.isdigit():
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


def _unspaced(text: str) -> str:
    return "".join(_GUARD.sub("", text).split())


def _ascii_part(text: str) -> str:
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
