"""The term's records, read and saved. Attempts, their files and results are only ever added."""

import hashlib
import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from autograder.data.results import Outline, Result
from autograder.data.written import Block
from autograder.diagnosis.findings import Diagnosis
from autograder.gradebook import format_1
from autograder.gradebook.database import Columns, Damage, Database, open_database
from autograder.gradebook.marks import (
    Mark,
    MarkBook,
    MarkerLink,
    RubricItem,
    SheetCell,
    StoredAnswer,
)
from autograder.gradebook.records import (
    Attempt,
    Grading,
    GradingHistory,
    Match,
    Matches,
    Member,
    PublishedScore,
    PublishedScores,
    Timing,
)
from autograder.gradebook.schema import FORMAT, SCHEMA
from autograder.lms.records import Person

FILENAME = "store.sqlite"

T = TypeVar("T")


class Store:
    def __init__(self, database: Database) -> None:
        self._database, self.folder = database, database.path.parent
        self._sql = database.connection.execute
        self.transaction = database.transaction
        self._sql("CREATE TEMP TABLE staged (digest TEXT PRIMARY KEY, files BLOB NOT NULL)")

    # The course and its assignments

    def course(self) -> str:
        """Its folder, relative to the store's. Empty for the built-in course."""
        return _whole(
            self._database.value("SELECT value FROM facts WHERE name = ?", "course") or "", str
        )

    def save_course(self, folder: str) -> None:
        self._database.insert("facts", [{"name": "course", "value": folder}])

    def outlines(self, *, forgotten: bool = False) -> dict[str, Outline]:
        """The term's assignments as they were last graded, or those that were taken out of it."""
        rows = self._database.rows("assignments", forgotten=forgotten)
        found = (msgspec.convert(row.get("outline"), Outline) for row in rows)
        return {outline.name: outline for outline in found}

    def save_outline(self, outline: Outline, *, forgotten: bool = False) -> None:
        row = {"name": outline.name, "outline": outline, "forgotten": forgotten}
        self._database.insert("assignments", [row])

    # People

    def members(self) -> list[Member]:
        """Everyone who has ever been on the roster."""
        return _records(self._database.rows("members"), Member)

    def save_members(self, members: Iterable[Member]) -> None:
        self._database.insert("members", map(_row, members))

    def worksheets(self) -> dict[str, list[Person]]:
        """Moodle's, by assignment."""
        rows, found = self._database.rows("worksheets"), defaultdict(list)
        for row, person in zip(rows, _records(rows, Person)):
            found[row["assignment"]].append(person)
        return dict(found)

    def save_worksheet(self, assignment: str, people: Iterable[Person]) -> None:
        self._database.replace("worksheets", map(_row, people), assignment=assignment)

    def matches(self) -> Matches:
        return {(m.attempt, m.author): m for m in _records(self._database.rows("matches"), Match)}

    def save_matches(self, matches: Iterable[Match]) -> None:
        self._database.insert("matches", map(_row, matches))

    # Canvas

    def canvas_url(self, assignment: str) -> str:
        query = "SELECT url FROM canvas_urls WHERE assignment = ?"
        return _whole(self._database.value(query, assignment) or "", str)

    def save_canvas_url(self, assignment: str, url: str) -> None:
        self._database.insert("canvas_urls", [{"assignment": assignment, "url": url}])

    def canvas_deadlines(self) -> dict[tuple[str, str], datetime]:
        """By assignment and user, as of the last pull."""
        rows = self._database.rows("canvas_deadlines")
        return {(r["assignment"], r["user"]): msgspec.convert(r["due"], datetime) for r in rows}

    def save_canvas_deadlines(self, assignment: str, deadlines: dict[str, datetime]) -> None:
        rows = ({"user": user, "due": due} for user, due in deadlines.items())
        self._database.replace("canvas_deadlines", rows, assignment=assignment)

    def canvas_excusals(self, assignment: str) -> list[str]:
        """The users whom someone had excused there, as of the last pull."""
        query = "SELECT value FROM facts WHERE name = ?"
        return _whole(
            self._database.value(query, f"excused in Canvas: {assignment}") or "", str
        ).split()

    def save_canvas_excusals(self, assignment: str, users: list[str]) -> None:
        fact = {"name": f"excused in Canvas: {assignment}", "value": " ".join(users)}
        self._database.insert("facts", [fact])

    def sent_grades(self, url: str) -> dict[int, list[str]]:
        """By user: the grade last seen to have arrived at that assignment, and any sent since."""
        return {row["user"]: row["grades"] for row in self._database.rows("sent_grades", url=url)}

    def save_sent_grades(self, url: str, grades: dict[int, list[str]]) -> None:
        rows = ({"url": url, "user": user, "grades": own} for user, own in grades.items())
        self._database.insert("sent_grades", rows)

    # What they handed in

    def attempts(self, assignment: str | None = None) -> list[Attempt]:
        """In the order received."""
        rows = self._database.rows("attempts", **({"assignment": assignment} if assignment else {}))
        for row, author in zip(rows, _records(rows, Person)):
            row["author"] = author
        return _records(rows, Attempt)

    def add_attempts(self, attempts: Iterable[Attempt]) -> None:
        """Each is given the next number."""
        rows = [_row(attempt) | _row(attempt.author) | {"number": None} for attempt in attempts]
        for row in rows:
            del row["author"], row["evidence"]
        self._database.insert("attempts", rows)

    def save_serials(self, serials: dict[int, int]) -> None:
        """By the attempt's number."""
        update = "UPDATE attempts SET serial = ?2 WHERE number = ?1"
        self._database.connection.executemany(update, serials.items())

    def timings(self) -> list[Timing]:
        return _records(self._database.rows("timings"), Timing)

    def save_timings(self, timings: Iterable[Timing]) -> None:
        self._database.replace("timings", map(_row, timings))

    def strays(self, assignment: str) -> list[str]:
        return [row["stray"] for row in self._database.rows("strays", assignment=assignment)]

    def save_strays(self, assignment: str, download: str, strays: Iterable[str]) -> None:
        rows = ({"stray": stray} for stray in strays)
        self._database.replace("strays", rows, assignment=assignment, download=download)

    def files(self, work: str) -> dict[str, bytes]:
        packed = self._database.value("SELECT files FROM works WHERE digest = ?", work)
        packed = packed or self._database.value("SELECT files FROM staged WHERE digest = ?", work)
        return msgspec.msgpack.decode(zlib.decompress(_whole(packed, bytes)), type=dict[str, bytes])

    def stage_files(self, files: dict[str, bytes], work: str = "") -> str:
        """Holds them, for this process alone, until `keep_files`. Returns their digest.

        Given `work`, they go under that name instead.
        """
        packed = msgspec.msgpack.encode(files, order="sorted")
        work = work or _digest(packed)
        if not self._database.value("SELECT 1 FROM works WHERE digest = ?", work):
            row = work, zlib.compress(packed, 1)
            self._sql("INSERT OR IGNORE INTO staged VALUES (?, ?)", row)
        return work

    def keep_files(self) -> None:
        """Stores all that are staged, each in a transaction of its own."""
        for row in self._sql("SELECT digest FROM staged").fetchall():
            self._sql("INSERT OR IGNORE INTO works SELECT * FROM staged WHERE digest = ?", row)
        self._sql("DELETE FROM staged")

    # What it earned

    def history(self, assignment: str | None = None) -> GradingHistory:
        rows = self._database.rows("gradings", **({"assignment": assignment} if assignment else {}))
        history = defaultdict(list)
        for grading in _records(rows, Grading):
            history[grading.assignment, grading.work].append(grading)
        return dict(history)

    def grading(self, number: int) -> Grading:
        found = _records(self._database.rows("gradings", number=number), Grading)
        return _whole(next(iter(found), None), Grading)

    def result(self, grading: int) -> Result:
        text = self._database.value("SELECT result FROM results WHERE grading = ?", grading)
        return msgspec.json.decode(_whole(text, str), type=Result)

    def add_result(self, grading: Grading, result: Result) -> None:
        with self.transaction():
            self._database.insert("gradings", [_row(grading) | {"number": None}])
            text = msgspec.json.encode(result).decode()
            self._sql("INSERT INTO results VALUES (last_insert_rowid(), ?)", [text])

    def diagnosed(self) -> dict[int, str]:
        """The gradings that have a diagnosis, each with the digest of the code that made it."""
        return dict(self._sql("SELECT grading, method FROM diagnoses"))

    def diagnosis(self, grading: int) -> Diagnosis:
        found = self._database.value("SELECT diagnosis FROM diagnoses WHERE grading = ?", grading)
        return msgspec.convert(found or {}, Diagnosis)

    def save_diagnosis(self, grading: int, method: str, diagnosis: Diagnosis) -> None:
        self._database.insert(
            "diagnoses", [{"grading": grading, "method": method, "diagnosis": diagnosis}]
        )

    # Written answers, and what people made of them

    def answers(self, assignment: str) -> list[StoredAnswer]:
        return _records(self._database.rows("answers", assignment=assignment), StoredAnswer)

    def blocks(self, digest: str) -> list[Block]:
        """Empty for an answer that is blank or lost."""
        found = self._database.value("SELECT blocks FROM blocks WHERE digest = ?", digest)
        return msgspec.convert(found or [], list[Block])

    def save_answers(self, answers: Iterable[tuple[StoredAnswer, tuple[Block, ...]]]) -> None:
        with self.transaction():
            for answer, blocks in answers:
                self._database.insert("answers", [_row(answer)])
                if blocks:
                    self._database.insert("blocks", [{"digest": answer.digest, "blocks": blocks}])

    def marks(self, assignment: str, after: int = 0, **where: str) -> list[Mark]:
        """Every change whose number is above `after`, oldest first."""
        return _records(self._database.rows("marks", after, assignment=assignment, **where), Mark)

    def mark_book(self, assignment: str) -> MarkBook:
        return MarkBook(self.marks(assignment), self.rubric_items(assignment))

    def add_marks(self, marks: Iterable[Mark]) -> None:
        self._database.insert("marks", (_row(mark) | {"number": None} for mark in marks))

    def rubric_items(self, assignment: str, after: int = 0) -> list[RubricItem]:
        return _records(
            self._database.rows("rubric_items", after, assignment=assignment), RubricItem
        )

    def add_rubric_items(self, items: Iterable[RubricItem]) -> None:
        self._database.insert("rubric_items", (_row(item) | {"number": None} for item in items))

    def links(self) -> list[MarkerLink]:
        return _records(self._database.rows("links"), MarkerLink)

    def save_link(self, link: MarkerLink) -> None:
        self._database.insert("links", [_row(link)])

    def sheet_cells(self, assignment: str) -> list[SheetCell]:
        return _records(self._database.rows("sheet_cells", assignment=assignment), SheetCell)

    def save_sheet_cells(self, cells: Iterable[SheetCell]) -> None:
        self._database.insert("sheet_cells", map(_row, cells))

    def sync_every_write(self) -> None:
        """So that what is saved from now on outlasts a power cut too. It is slower."""
        self._sql("PRAGMA synchronous = FULL")

    def edition(self) -> tuple[object, ...]:
        """Changes when work comes in, or the sheets are published."""
        tables = "attempts", "answers", "assignments", "written"
        return tuple(self._sql(f"SELECT max(rowid) FROM {t}").fetchone() for t in tables)

    # What was published

    def published(self) -> PublishedScores:
        """The scores as the sheets and pages last showed them."""
        scores = _records(self._database.rows("published"), PublishedScore)
        return {(score.assignment, score.student): score for score in scores}

    def save_published(self, scores: PublishedScores) -> None:
        before = self.published()
        with self.transaction():
            delete = "DELETE FROM published WHERE assignment = ? AND student = ?"
            self._database.connection.executemany(delete, before.keys() - scores.keys())
            self._database.insert(
                "published", (_row(s) for key, s in scores.items() if s != before.get(key))
            )

    def wrote(self, content: bytes) -> bool:
        """Whether a file with this content came from us."""
        return bool(
            self._database.value("SELECT 1 FROM written WHERE digest = ?", _digest(content))
        )

    def add_written(self, content: bytes) -> None:
        self._database.insert("written", [{"digest": _digest(content)}])

    def relative(self, path: Path) -> str:
        """The path as it is stored: relative to this folder, so that a term can be moved whole."""
        relative = os.path.relpath(path.resolve(), self.folder.resolve())
        return os.fsencode(relative).decode(errors="replace")

    # The file as a whole

    def require_whole(self) -> None:
        """Rows that are only ever added are numbered with no gaps, so a lost one shows."""
        for table in ("members", "attempts", "gradings"):
            query = f"SELECT count(*) < max(number) FROM {table}"
            if self._sql(query).fetchone()[0]:
                raise Damage(f"one of its {table} is missing")

    def upgrade(self) -> None:
        """Makes the tables, and moves what an older format held into them: all of it, or none."""
        with self.transaction():
            if (version := self._database.version()) == FORMAT:
                return  # another process was first
            old = format_1.take_out(self._database.connection) if version == 1 else None
            for statement in SCHEMA.split(";"):
                self._sql(statement)
            if old:
                self._database.insert("gradings", map(_row, old.gradings))
                format_1.put_in(old, self)


def _whole(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise Damage("a record is missing")
    return value


def _row(record: Struct) -> Columns:
    return msgspec.structs.asdict(record)


def _records(rows: list[Columns], kind: type[T]) -> list[T]:
    return msgspec.convert(rows, list[kind], strict=False)  # type: ignore[valid-type]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


@contextmanager
def open_store(
    folder: Path, *, keep: bool = True, on_wait: Callable[[Path], None] | None = None
) -> Iterator[Store]:
    """The store in `folder`, made if absent. Without `keep` it is a copy, which is thrown away.

    Whoever writes the sheets and pages must give `on_wait`, and then takes turns with the others
    who do. It is called with the store's path, once, if one of them is at work.
    """
    with open_database(folder / FILENAME, keep=keep, on_wait=on_wait) as database:
        store = Store(database)
        if database.version() < FORMAT:
            store.upgrade()
        store.require_whole()
        yield store
