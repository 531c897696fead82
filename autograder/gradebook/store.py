"""The SQLite file that holds the term. Attempts, their files and results are only ever added."""

import hashlib
import os
import random
import sqlite3
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from autograder.data.errors import UserError
from autograder.data.results import Result
from autograder.gradebook.records import Attempt, Grading, PublishedScore, Setup

FILENAME = "store.sqlite"
FORMAT = 1
_APPLICATION = int.from_bytes(b"numg")
_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE attempts (id INTEGER PRIMARY KEY, attempt TEXT NOT NULL);
CREATE TABLE works (digest TEXT PRIMARY KEY, files BLOB NOT NULL);
CREATE TABLE gradings (id INTEGER PRIMARY KEY, grading TEXT NOT NULL);
CREATE TABLE results (grading INTEGER PRIMARY KEY REFERENCES gradings, result TEXT NOT NULL);
CREATE TABLE written (digest TEXT PRIMARY KEY);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""

T = TypeVar("T")
PublishedScores = dict[str, dict[str, PublishedScore]]  # by assignment, then by student
# By assignment and work: each grading with its number, oldest first.
GradingHistory = dict[tuple[str, str], list[tuple[int, Grading]]]


class Store:
    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        self._database = database
        self.folder = folder
        self.setup = self._fact("setup", Setup)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is saved inside is kept, or none of it. An error undoes it on closing."""
        self._database.execute("SAVEPOINT step")
        yield
        self._database.execute("RELEASE step")

    def save_setup(self) -> None:
        self._save_fact("setup", self.setup)

    def published(self) -> PublishedScores:
        """The scores as the sheets and pages last showed them."""
        return self._fact("standings", PublishedScores)

    def save_published(self, scores: PublishedScores) -> None:
        self._save_fact("standings", scores)

    def attempts(self) -> list[Attempt]:
        """In the order received."""
        rows = self._database.execute("SELECT attempt FROM attempts ORDER BY id")
        return [msgspec.json.decode(text, type=Attempt) for (text,) in rows]

    def add_attempt(self, attempt: Attempt) -> None:
        self._database.execute("INSERT INTO attempts (attempt) VALUES (?)", [_json(attempt)])

    def files(self, work: str) -> dict[str, bytes]:
        packed = self._value("SELECT files FROM works WHERE digest = ?", work)
        return msgspec.msgpack.decode(zlib.decompress(packed), type=dict[str, bytes])

    def add_files(self, files: dict[str, bytes]) -> str:
        """Keeps them, once however often they come, and returns their digest."""
        packed = msgspec.msgpack.encode(files, order="sorted")
        work = _digest(packed)
        if not self._value("SELECT 1 FROM works WHERE digest = ?", work):
            row = work, zlib.compress(packed, 1)
            self._database.execute("INSERT INTO works VALUES (?, ?)", row)
        return work

    def gradings(self) -> dict[int, Grading]:
        """By number, oldest first."""
        rows = self._database.execute("SELECT id, grading FROM gradings ORDER BY id")
        return {number: msgspec.json.decode(text, type=Grading) for number, text in rows}

    def history(self) -> GradingHistory:
        history = defaultdict(list)
        for number, grading in self.gradings().items():
            history[grading.assignment, grading.work].append((number, grading))
        return dict(history)

    def result(self, grading: int) -> Result:
        text = self._value("SELECT result FROM results WHERE grading = ?", grading)
        return msgspec.json.decode(text, type=Result)

    def add_result(self, grading: Grading, result: Result) -> None:
        run = self._database.execute
        with self.transaction():
            number = run("INSERT INTO gradings (grading) VALUES (?)", [_json(grading)]).lastrowid
            run("INSERT INTO results VALUES (?, ?)", [number, _json(result)])

    def wrote(self, content: bytes) -> bool:
        """Whether a file with this content came from us."""
        return bool(self._value("SELECT 1 FROM written WHERE digest = ?", _digest(content)))

    def add_written(self, content: bytes) -> None:
        self._database.execute("INSERT OR IGNORE INTO written VALUES (?)", [_digest(content)])

    def relative(self, path: Path) -> str:
        """The path as it is stored: relative to this folder, so that a term can be moved whole."""
        relative = os.path.relpath(path.resolve(), self.folder.resolve())
        return os.fsencode(relative).decode(errors="replace")

    def _fact(self, name: str, kind: type[T]) -> T:
        text = self._value("SELECT value FROM facts WHERE name = ?", name)
        return msgspec.json.decode(text or "{}", type=kind)

    def _save_fact(self, name: str, value: object) -> None:
        self._database.execute("REPLACE INTO facts VALUES (?, ?)", [name, _json(value)])

    def _value(self, query: str, key: object) -> Any:
        row = self._database.execute(query, [key]).fetchone()
        return row and row[0]


@contextmanager
def open_store(
    folder: Path, *, keep: bool = True, on_wait: Callable[[Path], None] | None = None
) -> Iterator[Store]:
    """The store in `folder`, made if absent, for this process alone: any other waits its turn.

    Without `keep`, nothing that is saved outlasts the block. `on_wait` is called with the store's
    path, once, if another process has it.
    """
    path = folder / FILENAME
    if keep:
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with closing(
            _lock(path if keep or path.exists() else Path(":memory:"), on_wait)
        ) as database:
            _prepare(database, path)
            if not keep:
                database.execute("BEGIN")
            yield Store(database, folder)
    except sqlite3.DatabaseError as error:
        raise UserError(
            f"{path}: {error}. What it held is untouched: put that right, then run this again."
        ) from error


def _lock(path: Path, on_wait: Callable[[Path], None] | None) -> sqlite3.Connection:
    while True:
        database = sqlite3.connect(path, timeout=0, isolation_level=None)
        try:
            # This also lets the write-ahead log do without shared memory, which NFS lacks.
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
            return database
        except sqlite3.DatabaseError as error:
            database.close()
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
        if on_wait:
            on_wait(path)
            on_wait = None
        time.sleep(random.uniform(0.05, 0.2))  # so that two waiters fall out of step


def _prepare(database: sqlite3.Connection, path: Path) -> None:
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
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
    if not tables:
        database.executescript(_SCHEMA)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
