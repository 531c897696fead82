"""The store's SQLite file: opening it safely, transactions, and rows as plain mappings.

Any number of processes may have it open. Each write is a short transaction, so nobody waits long.
Runs that publish take turns besides, through a lock of their own.
"""

import random
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from autograder.data.errors import UserError
from autograder.gradebook.schema import APPLICATION, FORMAT

_LOCK = ".lock"
_PATIENCE = 60  # seconds to wait for another process's transaction

sqlite3.register_converter("JSON", msgspec.json.decode)

Columns = dict[str, Any]  # values by column


class Damage(sqlite3.DatabaseError):
    """The file holds something that we never write."""


class Database:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.connection, self.path = connection, path

    def version(self) -> int:
        return _version(self.connection, self.path)

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        """All that is saved inside is kept, or none of it, and all that is read is of one moment.

        Other writers wait for one that `writes`. One inside another is part of it.
        """
        if self.connection.in_transaction:
            yield
            return
        self.connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        with self.connection:
            yield

    def value(self, query: str, key: object) -> Any:
        row = self.connection.execute(query, [key]).fetchone()
        return row and row[0]

    def rows(self, table: str, after: int = -1, /, **where: object) -> list[Columns]:
        """In the order in which they were saved."""
        query = (
            f"SELECT * FROM {table} WHERE rowid > {after:d} AND {_condition(where)} ORDER BY rowid"
        )
        cursor = self.connection.execute(query, where)
        columns = [column[0] for column in cursor.description]
        return [dict(zip(columns, row)) for row in cursor]

    def insert(self, table: str, rows: Iterable[Columns]) -> None:
        """A row replaces any that has its key."""
        if plain := msgspec.to_builtins(list(rows)):
            columns, slots = '", "'.join(plain[0]), ", ".join("?" * len(plain[0]))
            values = ([_cell(value) for value in row.values()] for row in plain)
            with self.transaction():
                query = f'REPLACE INTO {table} ("{columns}") VALUES ({slots})'
                self.connection.executemany(query, values)

    def replace(self, table: str, rows: Iterable[Columns], **where: object) -> None:
        with self.transaction():
            self.connection.execute(f"DELETE FROM {table} WHERE {_condition(where)}", where)
            self.insert(table, (row | where for row in rows))


def _cell(value: object) -> object:
    return msgspec.json.encode(value).decode() if isinstance(value, dict | list | tuple) else value


def _condition(where: Columns) -> str:
    return " AND ".join(f"{column} = :{column}" for column in where) or "1"


@contextmanager
def open_database(
    path: Path, *, keep: bool, on_wait: Callable[[Path], None] | None
) -> Iterator[Database]:
    """As for `open_store`. Any fault of the file, in the block too, becomes a `UserError`."""
    try:
        with ExitStack() as stack:
            if path.exists():  # before anything is put beside a file that may not be ours
                with closing(_connect(path)) as connection:
                    _version(connection, path)
            if keep:
                stack.enter_context(_removed_if_unused(path))
            if keep and on_wait:
                stack.enter_context(closing(_take_turn(path, on_wait)))
            connection = stack.enter_context(closing(_connect(path) if keep else _copy(path)))
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            yield Database(connection, path)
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


def _version(connection: sqlite3.Connection, path: Path) -> int:
    """0 for a new file."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != APPLICATION:
        raise UserError(f"{path} belongs to another program. Choose another folder with --out.")
    if version > FORMAT:
        raise UserError(
            f"{path} has format {version}, and this numgrade reads up to {FORMAT}. Upgrade it."
        )
    return int(version)


def _take_turn(path: Path, on_wait: Callable[[Path], None] | None) -> sqlite3.Connection:
    """SQLite's lock on an empty file works on every system, and ends with the process."""
    while True:
        lock = _connect(path.with_name(_LOCK), timeout=0)
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            return lock
        except sqlite3.OperationalError as error:
            lock.close()
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
        if on_wait:
            on_wait(path)
            on_wait = None
        time.sleep(random.uniform(0.05, 0.2))  # so that two waiters fall out of step


@contextmanager
def _removed_if_unused(path: Path) -> Iterator[None]:
    """Makes the folder. A first run that is refused leaves neither it nor a store behind."""
    folder, is_first = path.parent, not path.exists()
    made = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except UserError:
        if is_first:
            with closing(_take_turn(path, None)):
                with closing(_connect(path)) as connection:
                    is_used = connection.execute("SELECT 1 FROM assignments").fetchone()
                if not is_used:
                    path.unlink()
                    with suppress(OSError):  # it is in use, or holds something else
                        (folder / _LOCK).unlink()
                        for each in made:
                            each.rmdir()
        raise
