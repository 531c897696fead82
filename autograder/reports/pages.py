"""Keeps the pages in a results folder in step with the book, rewriting only what has changed."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.data.results import Result
from autograder.diagnosis.findings import Diagnosis
from autograder.gradebook.book import Book, Entry
from autograder.reports.class_report import report_page
from autograder.reports.feedback import staff_page, student_page
from autograder.reports.files import write_atomically
from autograder.reports.rendering import design_digest
from autograder.reports.statistics import Loss, losses_of

_AUDIENCES = {"feedback": student_page, "staff": staff_page}


class _WrittenPages(Struct, array_like=True):
    """One student's pages as they were last written. A blank one matches no entry."""

    stamp: str = ""
    sizes: list[int] = []
    losses: list[Loss] = []  # so that the report need not read the result again


_Ledger = dict[str, _WrittenPages]  # by file name


def write_pages(out: Path, book: Book, assignment_name: str) -> None:
    """Brings every assignment's pages up to date. The report opens at the one named."""
    losses = {name: _refresh(out, book, name) for name in book.outlines}
    write_atomically(out / "report.html", report_page(out, book, losses, assignment_name))


def feedback_page(book: Book, entry: Entry) -> bytes:
    """The student's page, to send to them."""
    return student_page(book, entry, *_findings(book, entry))


def _findings(book: Book, entry: Entry) -> tuple[Result | None, Diagnosis]:
    result, diagnosis = book.result(entry), book.diagnosis(entry)
    return result and diagnosis.without_refuted_hints(result), diagnosis


def remove_pages(out: Path, name: str) -> None:
    """Removes the pages that were written for one assignment, and nothing else."""
    ledger = out / ".pages" / name
    for folder in (out / audience / name for audience in _AUDIENCES):
        for file in _read(ledger):
            (folder / file).unlink(missing_ok=True)
        with suppress(OSError):  # it is absent, or holds the instructor's own files
            folder.rmdir()
    ledger.unlink(missing_ok=True)


def _refresh(out: Path, book: Book, name: str) -> dict[str, list[Loss]]:
    """Writes one assignment's pages that are out of date. Returns the losses by student id."""
    folders = {str(out / audience / name): render for audience, render in _AUDIENCES.items()}
    entries = {f"{entry.student.page}.html": entry for entry in book.entries[name].values()}
    path = out / ".pages" / name
    ledger = _read(path)
    context = _context_digest(book, name)
    stamps = {
        file: context
        + entry.stamp
        + book.diagnosed.get(entry.grading.number if entry.grading else 0, "")
        for file, entry in entries.items()
    }

    def sizes(file: str) -> list[int]:
        return [_size(f"{folder}/{file}") for folder in folders]

    def is_current(file: str) -> bool:
        written = ledger.get(file)
        return bool(written and written.stamp == stamps[file] and written.sizes == sizes(file))

    def write(file: str, entry: Entry) -> _WrittenPages:
        result, diagnosis = _findings(book, entry)
        for folder, render in folders.items():
            write_atomically(Path(folder, file), render(book, entry, result, diagnosis))
        return _WrittenPages(stamps[file], sizes(file), losses_of(result))

    due = [file for file in entries if not is_current(file)]
    stale = ledger.keys() - entries.keys()
    if due or stale:
        # Blank their records first, so that a run after an interruption writes them again.
        ledger |= dict.fromkeys([*due, *stale], _WrittenPages())
        write_atomically(path, msgspec.msgpack.encode(ledger))
        for file in stale:
            del ledger[file]
            for folder in folders:
                Path(folder, file).unlink(missing_ok=True)
        ledger |= {file: write(file, entries[file]) for file in due}
        write_atomically(path, msgspec.msgpack.encode(ledger))
    return {entry.student.id: ledger[file].losses for file, entry in entries.items()}


def _context_digest(book: Book, name: str) -> str:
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
