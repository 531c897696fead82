"""Keeps the pages in a results folder in step with the book, rewriting only what has changed."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.data.results import Result
from autograder.diagnosis.findings import Diagnosis
from autograder.gradebook.book import Book, Entry
from autograder.reports.class_report import report_page
from autograder.reports.feedback import (
    TermLinks,
    staff_page,
    student_digest,
    student_page,
    term_links,
    with_links,
)
from autograder.reports.files import RECORDS, write_atomically
from autograder.reports.losses import Loss, losses_of
from autograder.reports.rendering import design_digest

_AUDIENCES = "feedback", "staff"


class _PageRecord(Struct, array_like=True):
    """One student's pages as they were last written. A blank one matches no entry."""

    stamp: str = ""
    sizes: list[int] = []
    losses: list[Loss] = []
    slip: str = ""
    links: str = ""  # a digest of the staff page's, which follow the student's other scores


_Records = dict[str, _PageRecord]  # by file name


def write_pages(out: Path, book: Book, opened: str) -> None:
    """Brings every assignment's pages up to date. The report opens at the one named."""
    links = {student.id: term_links(book, student) for student in book.students}
    losses, slips = {}, {}
    for name in book.outlines:
        records = _refresh(out, book, name, links)
        losses[name] = {id_: record.losses for id_, record in records.items()}
        slips[name] = {id_: record.slip for id_, record in records.items() if record.slip}
    write_atomically(out / "report.html", report_page(out, book, losses, slips, opened))


def feedback_page(book: Book, entry: Entry) -> bytes:
    """The student's page, to send to them."""
    return student_page(book, entry, *_result_and_diagnosis(book, entry))


def feedback_digest(book: Book, entry: Entry) -> str:
    """Changes when that page has something new to tell them."""
    return student_digest(entry, *_result_and_diagnosis(book, entry))


def _result_and_diagnosis(book: Book, entry: Entry) -> tuple[Result | None, Diagnosis]:
    result, diagnosis = book.result(entry), book.diagnosis(entry)
    return result and diagnosis.without_refuted_hints(result), diagnosis


def remove_pages(out: Path, name: str) -> None:
    """Removes the pages that were written for one assignment, and nothing else."""
    path = out / RECORDS / name
    for folder in (out / audience / name for audience in _AUDIENCES):
        for file in _read(path):
            (folder / file).unlink(missing_ok=True)
        with suppress(OSError):  # it is absent, or holds the instructor's own files
            folder.rmdir()
    path.unlink(missing_ok=True)


def _refresh(
    out: Path, book: Book, name: str, links: dict[str, TermLinks]
) -> dict[str, _PageRecord]:
    """Writes one assignment's pages that are out of date. Returns all their records by student."""
    folders = students_folder, staff_folder = [str(out / each / name) for each in _AUDIENCES]
    entries = {f"{entry.student.page}.html": entry for entry in book.entries[name].values()}
    path = out / RECORDS / name
    records = _read(path)
    context = _context_digest(book, name)

    def stamp(entry: Entry) -> str:
        diagnosed = book.diagnosed.get(entry.grading.number, "") if entry.grading else ""
        return context + entry.stamp + diagnosed

    def is_current(file: str) -> bool:
        """Apart from its links."""
        record = records.get(file)
        if not record or record.stamp != stamps[file]:
            return False
        return record.sizes == [_size(f"{folder}/{file}") for folder in folders]

    def write(file: str) -> _PageRecord:
        entry = entries[file]
        own = links[entry.student.id]
        result, diagnosis = _result_and_diagnosis(book, entry)
        student = student_page(book, entry, result, diagnosis)
        staff = staff_page(book, entry, result, diagnosis, own)
        write_atomically(f"{students_folder}/{file}", student)
        write_atomically(f"{staff_folder}/{file}", staff)
        losses, slip = losses_of(result, diagnosis, entry.rulings) if result else ([], "")
        return _PageRecord(stamps[file], [len(student), len(staff)], losses, slip, own.digest)

    def relink(file: str, record: _PageRecord) -> _PageRecord:
        """Each new assignment changes every staff page, and this is far quicker than rendering."""
        own, page = links[entries[file].student.id], Path(staff_folder, file)
        write_atomically(page, staff := with_links(page.read_bytes(), own, name))
        return replace(record, sizes=[record.sizes[0], len(staff)], links=own.digest)

    stamps = {file: stamp(entry) for file, entry in entries.items()}
    due = {file for file in entries if not is_current(file)}
    old_links = {
        file: records[file]
        for file, entry in entries.items()
        if file not in due and records[file].links != links[entry.student.id].digest
    }
    gone = records.keys() - entries.keys()
    if due or old_links or gone:
        # Blank their records first, so that a run after an interruption writes them again.
        records |= dict.fromkeys([*due, *old_links, *gone], _PageRecord())
        write_atomically(path, msgspec.msgpack.encode(records))
        for file in gone:
            del records[file]
            for folder in folders:
                Path(folder, file).unlink(missing_ok=True)
        records |= {file: write(file) for file in entries if file in due}
        records |= {file: relink(file, record) for file, record in old_links.items()}
        write_atomically(path, msgspec.msgpack.encode(records))
    return {entry.student.id: records[file] for file, entry in entries.items()}


def _context_digest(book: Book, name: str) -> str:
    """A digest of all that a page shows besides its entry and its links."""
    outline = book.outlines[name]
    shown = design_digest(), book.title, outline.title, outline.points
    return hashlib.sha256(msgspec.json.encode(shown)).hexdigest()[:12]


def _read(path: Path) -> _Records:
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=_Records)
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


def _size(path: str) -> int:
    try:
        return os.stat(path).st_size
    except FileNotFoundError:
        return 0
