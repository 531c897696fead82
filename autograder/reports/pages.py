"""Keeps the pages in a results folder in step with the book, rewriting only what has changed."""

import hashlib
import os
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.gradebook.book import Book, Entry
from autograder.gradebook.files import write_atomically
from autograder.reports.feedback import staff_page, student_page
from autograder.reports.gist import Gist, gist_of
from autograder.reports.rendering import design_digest
from autograder.reports.report import report_page

_AUDIENCES = {"feedback": student_page, "staff": staff_page}


class _Written(Struct, array_like=True):
    """One student's pages as they were last written. A blank one matches no entry."""

    stamp: str = ""
    sizes: list[int] = []
    gist: Gist = ()  # so that the report need not read the result again


_Ledger = dict[str, _Written]  # by file name


def write_pages(out: Path, book: Book, assignment_name: str) -> None:
    """Brings every assignment's pages up to date. The report opens at the one named."""
    gists = {name: _refresh(out, book, name) for name in book.outlines}
    write_atomically(out / "report.html", report_page(book, gists, assignment_name))


def _refresh(out: Path, book: Book, name: str) -> dict[str, Gist]:
    """Returns the gists by student id."""
    folders = {str(out / audience / name): render for audience, render in _AUDIENCES.items()}
    entries = {f"{entry.student.page}.html": entry for entry in book.entries[name].values()}
    path = out / ".pages" / name
    ledger = _read(path)
    setting = _setting(book, name)
    stamps = {file: setting + entry.stamp for file, entry in entries.items()}

    def sizes(file: str) -> list[int]:
        return [_size(f"{folder}/{file}") for folder in folders]

    def is_current(file: str) -> bool:
        written = ledger.get(file)
        return bool(written and written.stamp == stamps[file] and written.sizes == sizes(file))

    def write(file: str, entry: Entry) -> _Written:
        result = book.result(entry)
        for folder, render in folders.items():
            write_atomically(Path(folder, file), render(book, entry, result))
        return _Written(stamps[file], sizes(file), gist_of(result))

    due = [file for file in entries if not is_current(file)]
    stale = ledger.keys() - entries.keys()
    if due or stale:
        # Struck out first: whenever we are stopped, the next run knows what it cannot trust.
        ledger |= dict.fromkeys([*due, *stale], _Written())
        write_atomically(path, msgspec.msgpack.encode(ledger))
        for file in stale:
            del ledger[file]
            for folder in folders:
                Path(folder, file).unlink(missing_ok=True)
        ledger |= {file: write(file, entries[file]) for file in due}
        write_atomically(path, msgspec.msgpack.encode(ledger))
    return {entry.student.id: ledger[file].gist for file, entry in entries.items()}


def _setting(book: Book, name: str) -> str:
    """A digest of all that a page shows besides its entry."""
    outline = book.outlines[name]
    shown = design_digest(), book.title, outline.title, outline.points
    return hashlib.sha256(msgspec.json.encode(shown)).hexdigest()[:12]


def _read(path: Path) -> _Ledger:
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=_Ledger)
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


def _size(path: str) -> int:
    try:
        return os.stat(path).st_size
    except FileNotFoundError:
        return 0
