"""The `grade` command's work: take in, grade what is due, and write everything out again."""

import sys
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import click

from autograder.course import Assignment, Course
from autograder.course.layout import SETTINGS
from autograder.data.errors import UserError
from autograder.data.results import Result
from autograder.gradebook import adjustments
from autograder.gradebook.book import Book
from autograder.gradebook.changes import find_changes, standings_of
from autograder.gradebook.derive import derive_book
from autograder.gradebook.receiving import receive_download, receive_roster
from autograder.gradebook.records import Attempt, Grading
from autograder.gradebook.store import FILENAME, Store, open_store
from autograder.gradebook.summary import Outcome
from autograder.gradebook.tables import write_tables
from autograder.gradebook.term import course_of, remember_course
from autograder.lms import read_class
from autograder.lms.roster import read_class_sheet

_OUTPUTS = ("gradebook.csv", "report.html", "feedback", "staff")


@dataclass(frozen=True, kw_only=True)
class Request:
    assignment: str
    out: Path
    submissions: Path | None = None  # without any, those in the store are brought up to date
    course: Path | None = None
    roster: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None
    unconfined: bool = False
    preview: bool = False
    again: bool = False  # run every submission, changed or not
    replace: bool = False  # count these submissions even where a newer one is held


def grade_class(
    request: Request, write_pages: Callable[[Path, Book, str], object] | None = None
) -> Outcome:
    out, name = request.out, request.assignment
    _refuse_to_clobber(out, name)
    # A first run is rehearsed, so that a mistake in the request leaves no folder behind.
    if not (out / FILENAME).exists() and not request.preview:
        with open_store(out, keep=False) as store:
            derive_book(store, _set_up(store, request)[0])
    download = request.submissions and read_class(request.submissions, ignore=_ignored(request))

    with open_store(out, keep=not request.preview) as store:
        with store.transaction():
            course, assignment, notices = _set_up(store, request)
            if request.submissions and download:
                notices += receive_download(
                    store, name, request.submissions, download, force=request.replace
                )
            store.save_setup()
            book = derive_book(store, course)

        # A result can make another of the student's attempts the one that counts.
        done: set[str] = set()
        while due := {w: a for w, a in _due(book, request).items() if w not in done}:
            _grade(store, assignment, due, request)
            done.update(due)
            book = derive_book(store, course)

        if done and request.submissions and not request.roster and name in store.setup.worksheets:
            notices.append("Times are from the worksheet given earlier. --roster takes a new one.")
        changes = find_changes(book, store.standings(), store.gradings())
        if not request.preview:
            notices += write_tables(store, book)
            adjustments.write_template(out)
            if write_pages:
                write_pages(out, book, name)
            store.save_standings(standings_of(book))
        return Outcome(book, name, len(done), changes, notices)


def _refuse_to_clobber(out: Path, assignment: str) -> None:
    if assignment in ("gradebook", adjustments.STEM):
        raise UserError(f"{assignment}.csv has another use, so rename that assignment.")
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Name a folder with --out.")
    for name in (f"{assignment}.csv", *_OUTPUTS):
        if (out / name).exists() and not (out / FILENAME).exists():
            raise UserError(
                f"{out / name} would be overwritten, and no {FILENAME} beside it says that it is "
                "numgrade's. Move it, or choose another folder with --out."
            )


def _ignored(request: Request) -> list[Path]:
    """What is no part of the download, even if it lies there. Classroom's sheet dates the work."""
    roster = request.roster
    if roster and read_class_sheet(roster).column("studentrepositoryname") is None:
        return [request.out, roster]
    return [request.out]


def _set_up(store: Store, request: Request) -> tuple[Course, Assignment, list[str]]:
    course = course_of(store, request.course or (Path() if Path(SETTINGS).is_file() else None))
    assignment = course.assignment(request.assignment)
    if not request.submissions and assignment.name not in store.setup.outlines:
        raise UserError(
            f"{store.folder} holds no {assignment.name} yet. Name the folder or zip to grade."
        )
    remember_course(store, course)
    store.setup.outlines[assignment.name] = assignment.outline
    notices = receive_roster(store, assignment.name, request.roster) if request.roster else []
    return course, assignment, notices


def _due(book: Book, request: Request) -> dict[str, Attempt]:
    """By the digest of the work, so that equal submissions are run once."""
    return {
        entry.attempt.work: entry.attempt
        for entry in book.entries[request.assignment].values()
        if entry.attempt
        and (request.again or entry.outdated or not entry.grading or entry.grading.score is None)
    }


def _grade(store: Store, assignment: Assignment, due: dict[str, Attempt], request: Request) -> None:
    with (
        closing(_results(store, assignment, due, request)) as results,
        click.progressbar(
            results,
            len(due),
            label="Grading",
            hidden=not sys.stderr.isatty(),
            show_pos=True,
            file=sys.stderr,
        ) as bar,
    ):
        for work, result in bar:
            store.add_result(Grading.of(result, assignment.outline, work), result)


def _results(
    store: Store, assignment: Assignment, due: dict[str, Attempt], request: Request
) -> Generator[tuple[str, Result], None, None]:
    from autograder.grading.pool import available_cores, grade_all

    yield from ((work, Result("refused", a.refusal)) for work, a in due.items() if a.refusal)
    readable = [work for work, attempt in due.items() if not attempt.refusal]
    yield from grade_all(
        assignment,
        ((work, store.files(work)) for work in readable),
        jobs=min(request.jobs or available_cores(), len(readable)),
        scheduler=request.scheduler,
        unconfined=request.unconfined,
        secrets=[p for p in (request.submissions, request.out, request.roster) if p and p.exists()],
    )
