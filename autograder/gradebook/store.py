"""The SQLite file that holds the term. Attempts, their files and results are only ever added.

Any number of processes may have it open. Each write is a short transaction, so nobody waits long.
Runs that publish take turns besides, through a lock of their own: see `open_store`.
"""

import hashlib
import os
import random
import sqlite3
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from autograder.data.errors import UserError
from autograder.data.results import Outline, Result
from autograder.data.written import Block
from autograder.diagnosis.findings import Diagnosis
from autograder.gradebook import format_1
from autograder.gradebook.marks import Mark, MarkerLink, RubricItem, SheetCell, StoredAnswer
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
from autograder.lms.records import Person

FILENAME = "store.sqlite"
FORMAT = 2
_LOCK = ".lock"
_APPLICATION = int.from_bytes(b"numg")
_PATIENCE = 60  # seconds to wait for another process's transaction

# A record's columns are named as its fields. A JSON column holds a list or a mapping. Numbers
# of points are text, which keeps them exact.
_PERSON = """
    id TEXT NOT NULL, name TEXT NOT NULL, ids JSON NOT NULL, "group" TEXT NOT NULL,
    submitted_at TEXT, extension TEXT, draft INTEGER NOT NULL"""
_SCHEMA = f"""
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE assignments (name TEXT PRIMARY KEY, outline JSON NOT NULL, forgotten INTEGER NOT NULL);
CREATE TABLE members (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL, name TEXT NOT NULL, ids JSON NOT NULL,
    enrolled INTEGER NOT NULL, provisional INTEGER NOT NULL, former_ids JSON NOT NULL);
CREATE TABLE worksheets (assignment TEXT NOT NULL, {_PERSON});
CREATE TABLE attempts (
    number INTEGER PRIMARY KEY, assignment TEXT NOT NULL, system TEXT NOT NULL, {_PERSON},
    work TEXT NOT NULL, download TEXT NOT NULL, origin TEXT NOT NULL, received_at TEXT NOT NULL,
    late INTEGER, refusal TEXT NOT NULL, attention JSON NOT NULL, forced INTEGER NOT NULL,
    serial INTEGER NOT NULL, entries JSON NOT NULL, paths JSON NOT NULL);
CREATE INDEX attempts_by_assignment ON attempts (assignment);
CREATE TABLE matches (
    attempt INTEGER NOT NULL REFERENCES attempts, author TEXT NOT NULL,
    member INTEGER REFERENCES members, evidence TEXT NOT NULL, candidates JSON NOT NULL,
    PRIMARY KEY (attempt, author));
CREATE INDEX matches_by_member ON matches (member);
CREATE TABLE timings (
    assignment TEXT NOT NULL, participant TEXT NOT NULL, work TEXT NOT NULL, time TEXT NOT NULL);
CREATE TABLE strays (assignment TEXT NOT NULL, download TEXT NOT NULL, stray TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS works (digest TEXT PRIMARY KEY, files BLOB NOT NULL);
CREATE TABLE gradings (
    number INTEGER PRIMARY KEY, assignment TEXT NOT NULL, work TEXT NOT NULL,
    graded_at TEXT NOT NULL, digests JSON NOT NULL, status TEXT NOT NULL, score TEXT,
    questions JSON NOT NULL, file TEXT NOT NULL, attention JSON NOT NULL, skipped JSON NOT NULL);
CREATE INDEX gradings_by_work ON gradings (assignment, work);
CREATE TABLE IF NOT EXISTS results (
    grading INTEGER PRIMARY KEY REFERENCES gradings, result TEXT NOT NULL);
CREATE TABLE diagnoses (
    grading INTEGER PRIMARY KEY REFERENCES gradings, method TEXT NOT NULL, diagnosis JSON NOT NULL);
CREATE TABLE published (
    assignment TEXT NOT NULL, student TEXT NOT NULL, status TEXT NOT NULL, score TEXT,
    penalty TEXT NOT NULL, grading INTEGER REFERENCES gradings, adjustments JSON NOT NULL,
    rulings JSON NOT NULL, PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS written (digest TEXT PRIMARY KEY);
CREATE TABLE answers (
    assignment TEXT NOT NULL, work TEXT NOT NULL, question TEXT NOT NULL, state TEXT NOT NULL,
    digest TEXT NOT NULL, file TEXT NOT NULL, form TEXT NOT NULL,
    PRIMARY KEY (assignment, work, question));
CREATE TABLE blocks (digest TEXT PRIMARY KEY, blocks JSON NOT NULL);
CREATE TABLE marks (
    number INTEGER PRIMARY KEY, assignment TEXT NOT NULL, question TEXT NOT NULL,
    answer TEXT NOT NULL, items JSON NOT NULL, base TEXT, comment TEXT NOT NULL,
    marker TEXT NOT NULL, by_sheet INTEGER NOT NULL, made_at TEXT NOT NULL);
CREATE INDEX marks_by_answer ON marks (answer);
CREATE TABLE rubric_items (
    number INTEGER PRIMARY KEY, assignment TEXT NOT NULL, question TEXT NOT NULL,
    item INTEGER NOT NULL, points TEXT NOT NULL, text TEXT NOT NULL, removed INTEGER NOT NULL,
    marker TEXT NOT NULL, made_at TEXT NOT NULL);
CREATE TABLE links (name TEXT PRIMARY KEY, secret TEXT NOT NULL);
CREATE TABLE sheet_cells (
    assignment TEXT NOT NULL, question TEXT NOT NULL, answer TEXT NOT NULL, shown TEXT NOT NULL,
    sheet TEXT NOT NULL, last_mark INTEGER NOT NULL,
    PRIMARY KEY (assignment, question, answer, shown, sheet));
CREATE TABLE canvas_urls (assignment TEXT PRIMARY KEY, url TEXT NOT NULL);
CREATE TABLE canvas_deadlines (assignment TEXT NOT NULL, user TEXT NOT NULL, due TEXT NOT NULL);
CREATE TABLE sent_grades (
    url TEXT NOT NULL, user INTEGER NOT NULL, grades JSON NOT NULL, PRIMARY KEY (url, user));
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT}
"""
sqlite3.register_converter("JSON", msgspec.json.decode)

T = TypeVar("T")
Row = dict[str, Any]


class Store:
    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._database = database
        self.folder = folder

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        """All that is saved inside is kept, or none of it, and all that is read is of one moment.

        Other writers wait for one that `writes`. One inside another is part of it.
        """
        if self._database.in_transaction:
            yield
            return
        self._database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        with self._database:
            yield

    # The course and its assignments

    def course(self) -> str:
        """Its folder, relative to the store's. Empty for the built-in course."""
        return _whole(self._value("SELECT value FROM facts WHERE name = ?", "course") or "", str)

    def save_course(self, folder: str) -> None:
        self._insert("facts", [{"name": "course", "value": folder}])

    def outlines(self, *, forgotten: bool = False) -> dict[str, Outline]:
        """The term's assignments as they were last graded, or those that were taken out of it."""
        rows = self._rows("assignments", forgotten=forgotten)
        found = (msgspec.convert(row.get("outline"), Outline) for row in rows)
        return {outline.name: outline for outline in found}

    def save_outline(self, outline: Outline, *, forgotten: bool = False) -> None:
        row = {"name": outline.name, "outline": outline, "forgotten": forgotten}
        self._insert("assignments", [row])

    # People

    def members(self) -> list[Member]:
        """Everyone who has ever been on the roster."""
        return _records(self._rows("members"), Member)

    def save_members(self, members: Iterable[Member]) -> None:
        self._insert("members", map(_row, members))

    def worksheets(self) -> dict[str, list[Person]]:
        """Moodle's, by assignment."""
        rows, found = self._rows("worksheets"), defaultdict(list)
        for row, person in zip(rows, _records(rows, Person)):
            found[row["assignment"]].append(person)
        return dict(found)

    def save_worksheet(self, assignment: str, people: Iterable[Person]) -> None:
        self._replace("worksheets", map(_row, people), assignment=assignment)

    def matches(self) -> Matches:
        return {(m.attempt, m.author): m for m in _records(self._rows("matches"), Match)}

    def save_matches(self, matches: Iterable[Match]) -> None:
        self._insert("matches", map(_row, matches))

    # Canvas

    def canvas_url(self, assignment: str) -> str:
        query = "SELECT url FROM canvas_urls WHERE assignment = ?"
        return _whole(self._value(query, assignment) or "", str)

    def save_canvas_url(self, assignment: str, url: str) -> None:
        self._insert("canvas_urls", [{"assignment": assignment, "url": url}])

    def canvas_deadlines(self) -> dict[tuple[str, str], datetime]:
        """By assignment and user, as of the last pull."""
        rows = self._rows("canvas_deadlines")
        return {(r["assignment"], r["user"]): msgspec.convert(r["due"], datetime) for r in rows}

    def save_canvas_deadlines(self, assignment: str, deadlines: dict[str, datetime]) -> None:
        rows = ({"user": user, "due": due} for user, due in deadlines.items())
        self._replace("canvas_deadlines", rows, assignment=assignment)

    def canvas_excusals(self, assignment: str) -> list[str]:
        """The users whom someone had excused there, as of the last pull."""
        query = "SELECT value FROM facts WHERE name = ?"
        return _whole(self._value(query, f"excused in Canvas: {assignment}") or "", str).split()

    def save_canvas_excusals(self, assignment: str, users: list[str]) -> None:
        fact = {"name": f"excused in Canvas: {assignment}", "value": " ".join(users)}
        self._insert("facts", [fact])

    def sent_grades(self, url: str) -> dict[int, list[str]]:
        """By user: the grade last seen to have arrived at that assignment, and any sent since."""
        return {row["user"]: row["grades"] for row in self._rows("sent_grades", url=url)}

    def save_sent_grades(self, url: str, grades: dict[int, list[str]]) -> None:
        rows = ({"url": url, "user": user, "grades": own} for user, own in grades.items())
        self._insert("sent_grades", rows)

    # What they handed in

    def attempts(self, assignment: str | None = None) -> list[Attempt]:
        """In the order received."""
        rows = self._rows("attempts", **({"assignment": assignment} if assignment else {}))
        for row, author in zip(rows, _records(rows, Person)):
            row["author"] = author
        return _records(rows, Attempt)

    def add_attempts(self, attempts: Iterable[Attempt]) -> None:
        """Each is given the next number."""
        rows = [_row(attempt) | _row(attempt.author) | {"number": None} for attempt in attempts]
        for row in rows:
            del row["author"], row["evidence"]
        self._insert("attempts", rows)

    def timings(self) -> list[Timing]:
        return _records(self._rows("timings"), Timing)

    def save_timings(self, timings: Iterable[Timing]) -> None:
        self._replace("timings", map(_row, timings))

    def strays(self, assignment: str) -> list[str]:
        return [row["stray"] for row in self._rows("strays", assignment=assignment)]

    def save_strays(self, assignment: str, download: str, strays: Iterable[str]) -> None:
        rows = ({"stray": stray} for stray in strays)
        self._replace("strays", rows, assignment=assignment, download=download)

    def files(self, work: str) -> dict[str, bytes]:
        packed = self._value("SELECT files FROM works WHERE digest = ?", work)
        packed = packed or self._value("SELECT files FROM staged WHERE digest = ?", work)
        return msgspec.msgpack.decode(zlib.decompress(_whole(packed, bytes)), type=dict[str, bytes])

    def stage_files(self, files: dict[str, bytes], work: str = "") -> str:
        """Holds them, for this process alone, until `keep_files`. Returns their digest.

        Given `work`, they go under that name instead.
        """
        packed = msgspec.msgpack.encode(files, order="sorted")
        work = work or _digest(packed)
        if not self._value("SELECT 1 FROM works WHERE digest = ?", work):
            row = work, zlib.compress(packed, 1)
            self._database.execute("INSERT OR IGNORE INTO staged VALUES (?, ?)", row)
        return work

    def keep_files(self) -> None:
        """Stores all that are staged, each in a transaction of its own."""
        run = self._database.execute
        for row in run("SELECT digest FROM staged").fetchall():
            run("INSERT OR IGNORE INTO works SELECT * FROM staged WHERE digest = ?", row)
        run("DELETE FROM staged")

    # What it earned

    def history(self, assignment: str | None = None) -> GradingHistory:
        rows = self._rows("gradings", **({"assignment": assignment} if assignment else {}))
        history = defaultdict(list)
        for grading in _records(rows, Grading):
            history[grading.assignment, grading.work].append(grading)
        return dict(history)

    def grading(self, number: int) -> Grading:
        found = _records(self._rows("gradings", number=number), Grading)
        return _whole(next(iter(found), None), Grading)

    def result(self, grading: int) -> Result:
        text = self._value("SELECT result FROM results WHERE grading = ?", grading)
        return msgspec.json.decode(_whole(text, str), type=Result)

    def add_result(self, grading: Grading, result: Result) -> None:
        with self.transaction():
            self._insert("gradings", [_row(grading) | {"number": None}])
            text = msgspec.json.encode(result).decode()
            self._database.execute("INSERT INTO results VALUES (last_insert_rowid(), ?)", [text])

    def diagnosed(self) -> dict[int, str]:
        """The gradings that have a diagnosis, each with the digest of the code that made it."""
        return dict(self._database.execute("SELECT grading, method FROM diagnoses"))

    def diagnosis(self, grading: int) -> Diagnosis:
        found = self._value("SELECT diagnosis FROM diagnoses WHERE grading = ?", grading)
        return msgspec.convert(found or {}, Diagnosis)

    def save_diagnosis(self, grading: int, method: str, diagnosis: Diagnosis) -> None:
        self._insert("diagnoses", [{"grading": grading, "method": method, "diagnosis": diagnosis}])

    # Written answers, and what people made of them

    def answers(self, assignment: str) -> list[StoredAnswer]:
        return _records(self._rows("answers", assignment=assignment), StoredAnswer)

    def blocks(self, digest: str) -> list[Block]:
        """None for an answer that is blank or lost."""
        found = self._value("SELECT blocks FROM blocks WHERE digest = ?", digest)
        return msgspec.convert(found or [], list[Block])

    def save_answers(self, answers: Iterable[tuple[StoredAnswer, tuple[Block, ...]]]) -> None:
        with self.transaction():
            for answer, blocks in answers:
                self._insert("answers", [_row(answer)])
                if blocks:
                    self._insert("blocks", [{"digest": answer.digest, "blocks": blocks}])

    def marks(self, assignment: str, after: int = 0, **where: str) -> list[Mark]:
        """Every change whose number is above `after`, oldest first."""
        return _records(self._rows("marks", after, assignment=assignment, **where), Mark)

    def add_marks(self, marks: Iterable[Mark]) -> None:
        self._insert("marks", (_row(mark) | {"number": None} for mark in marks))

    def rubric_items(self, assignment: str, after: int = 0) -> list[RubricItem]:
        return _records(self._rows("rubric_items", after, assignment=assignment), RubricItem)

    def add_rubric_items(self, items: Iterable[RubricItem]) -> None:
        self._insert("rubric_items", (_row(item) | {"number": None} for item in items))

    def links(self) -> list[MarkerLink]:
        return _records(self._rows("links"), MarkerLink)

    def save_link(self, link: MarkerLink) -> None:
        self._insert("links", [_row(link)])

    def sheet_cells(self, assignment: str) -> list[SheetCell]:
        return _records(self._rows("sheet_cells", assignment=assignment), SheetCell)

    def save_sheet_cells(self, cells: Iterable[SheetCell]) -> None:
        self._insert("sheet_cells", map(_row, cells))

    def sync_every_write(self) -> None:
        """So that what is saved from now on outlasts a power cut too. It is slower."""
        self._database.execute("PRAGMA synchronous = FULL")

    def edition(self) -> tuple[object, ...]:
        """Changes when work comes in, or the sheets are published."""
        tables = "attempts", "answers", "assignments", "written"
        return tuple(
            self._database.execute(f"SELECT max(rowid) FROM {t}").fetchone() for t in tables
        )

    # What was published

    def published(self) -> PublishedScores:
        """The scores as the sheets and pages last showed them."""
        scores = _records(self._rows("published"), PublishedScore)
        return {(score.assignment, score.student): score for score in scores}

    def save_published(self, scores: PublishedScores) -> None:
        before = self.published()
        with self.transaction():
            delete = "DELETE FROM published WHERE assignment = ? AND student = ?"
            self._database.executemany(delete, before.keys() - scores.keys())
            self._insert(
                "published", (_row(s) for key, s in scores.items() if s != before.get(key))
            )

    def wrote(self, content: bytes) -> bool:
        """Whether a file with this content came from us."""
        return bool(self._value("SELECT 1 FROM written WHERE digest = ?", _digest(content)))

    def add_written(self, content: bytes) -> None:
        self._insert("written", [{"digest": _digest(content)}])

    def relative(self, path: Path) -> str:
        """The path as it is stored: relative to this folder, so that a term can be moved whole."""
        relative = os.path.relpath(path.resolve(), self.folder.resolve())
        return os.fsencode(relative).decode(errors="replace")

    # Rows

    def _value(self, query: str, key: object) -> Any:
        row = self._database.execute(query, [key]).fetchone()
        return row and row[0]

    def _rows(self, table: str, after: int = -1, /, **where: object) -> list[Row]:
        """In the order in which they were saved."""
        query = (
            f"SELECT * FROM {table} WHERE rowid > {after:d} AND {_condition(where)} ORDER BY rowid"
        )
        cursor = self._database.execute(query, where)
        columns = [column[0] for column in cursor.description]
        return [dict(zip(columns, row)) for row in cursor]

    def _insert(self, table: str, rows: Iterable[Row]) -> None:
        """A row replaces any that has its key."""
        if plain := msgspec.to_builtins(list(rows)):
            columns, marks = '", "'.join(plain[0]), ", ".join("?" * len(plain[0]))
            values = ([_cell(value) for value in row.values()] for row in plain)
            with self.transaction():
                query = f'REPLACE INTO {table} ("{columns}") VALUES ({marks})'
                self._database.executemany(query, values)

    def _replace(self, table: str, rows: Iterable[Row], **where: object) -> None:
        with self.transaction():
            self._database.execute(f"DELETE FROM {table} WHERE {_condition(where)}", where)
            self._insert(table, (row | where for row in rows))

    def require_whole(self) -> None:
        """Rows that are only ever added are numbered with no gaps, so a lost one shows."""
        for table in ("members", "attempts", "gradings"):
            query = f"SELECT count(*) < max(number) FROM {table}"
            if self._database.execute(query).fetchone()[0]:
                raise _Damage(f"one of its {table} is missing")

    def upgrade(self) -> None:
        """Makes the tables, and moves what an older format held into them: all of it, or none."""
        with self.transaction():
            if (version := _version(self._database, self.folder / FILENAME)) == FORMAT:
                return  # another process was first
            old = format_1.take_out(self._database) if version == 1 else None
            for statement in _SCHEMA.split(";"):
                self._database.execute(statement)
            if old:
                self._insert("gradings", map(_row, old.gradings))
                format_1.put_in(old, self)


class _Damage(sqlite3.DatabaseError):
    pass


def _whole(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise _Damage("a record is missing")
    return value


def _row(record: Struct) -> Row:
    return msgspec.structs.asdict(record)


def _records(rows: list[Row], kind: type[T]) -> list[T]:
    return msgspec.convert(rows, list[kind], strict=False)  # type: ignore[valid-type]


def _cell(value: object) -> object:
    return msgspec.json.encode(value).decode() if isinstance(value, dict | list | tuple) else value


def _condition(where: Row) -> str:
    return " AND ".join(f"{column} = :{column}" for column in where) or "1"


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
    path = folder / FILENAME
    try:
        with ExitStack() as stack:
            if path.exists():  # before anything is put beside a file that may not be ours
                with closing(_connect(path)) as database:
                    _version(database, path)
            if keep:
                stack.enter_context(_removed_if_unused(folder))
            if keep and on_wait:
                stack.enter_context(closing(_take_turn(folder, on_wait)))
            database = stack.enter_context(closing(_connect(path) if keep else _copy(path)))
            database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TEMP TABLE staged (digest TEXT PRIMARY KEY, files BLOB NOT NULL);"
            )
            store = Store(database, folder)
            if _version(database, path) < FORMAT:
                store.upgrade()
            store.require_whole()
            yield store
    except (sqlite3.Error, msgspec.DecodeError, zlib.error, UnicodeDecodeError) as error:
        raise _explained(path, error) from error


def _explained(path: Path, error: Exception) -> UserError:
    code = getattr(error, "sqlite_errorname", "")
    if code.startswith(tuple(f"SQLITE_{c}" for c in ("BUSY", "FULL", "IOERR", "CANTOPEN", "READ"))):
        remedy = "What it held is untouched: put that right, then run this again"
        return UserError(f"{path}: {error}. {remedy}.")
    return UserError(
        f"{path} is damaged ({error}). Restore it from a backup. Without one, grade the downloads "
        "again into another folder, with a copy of the adjustments sheet."
    )


def _connect(path: Path | str, timeout: float = _PATIENCE) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout, sqlite3.PARSE_DECLTYPES, isolation_level=None)


def _copy(path: Path) -> sqlite3.Connection:
    copy = _connect("")  # a temporary file
    if path.exists():
        with closing(_connect(path)) as original:
            original.backup(copy)
    return copy


def _version(database: sqlite3.Connection, path: Path) -> int:
    """0 for a new file."""
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != _APPLICATION:
        raise UserError(f"{path} belongs to another program. Choose another folder with --out.")
    if version > FORMAT:
        raise UserError(
            f"{path} has format {version}, and this numgrade reads up to {FORMAT}. Upgrade it."
        )
    return int(version)


def _take_turn(folder: Path, on_wait: Callable[[Path], None] | None) -> sqlite3.Connection:
    """SQLite's lock on an empty file works on every system, and ends with the process."""
    while True:
        lock = _connect(folder / _LOCK, timeout=0)
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            return lock
        except sqlite3.OperationalError as error:
            lock.close()
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
        if on_wait:
            on_wait(folder / FILENAME)
            on_wait = None
        time.sleep(random.uniform(0.05, 0.2))  # so that two waiters fall out of step


@contextmanager
def _removed_if_unused(folder: Path) -> Iterator[None]:
    """Makes the folder. A first run that is refused leaves neither it nor a store behind."""
    path = folder / FILENAME
    is_first = not path.exists()
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except UserError:
        if is_first:
            with closing(_take_turn(folder, None)):
                with closing(_connect(path)) as database:
                    is_used = database.execute("SELECT 1 FROM assignments").fetchone()
                if not is_used:
                    path.unlink()
                    with suppress(OSError):  # it is in use, or holds something else
                        (folder / _LOCK).unlink()
                        for each in made:
                            each.rmdir()
        raise
