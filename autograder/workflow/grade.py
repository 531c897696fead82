"""One run of `grade`, from start to end: receive, grade what is due, publish."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from autograder.course import Assignment, Course
from autograder.course.layout import SETTINGS
from autograder.data.errors import UserError
from autograder.data.results import Result
from autograder.gradebook import adjustments
from autograder.gradebook.book import Book
from autograder.gradebook.changes import find_changes
from autograder.gradebook.records import Attempt, Grading
from autograder.gradebook.store import FILENAME, Store, open_store
from autograder.lms import read_class
from autograder.lms.roster import read_class_sheet
from autograder.reports.tables import write_blank_adjustments
from autograder.reports.terminal import GradeSummary, print_waiting, progress_bar
from autograder.workflow.receive import receive_download, receive_roster
from autograder.workflow.term import course_of, current_book, publish, remember_course

_OUTPUTS = ("gradebook.csv", "report.html", "feedback", "staff")


@dataclass(frozen=True, kw_only=True)
class GradeRequest:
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


def grade_class(request: GradeRequest) -> GradeSummary:
    out, name, submissions = request.out, request.assignment, request.submissions
    _refuse_to_overwrite(out, name)
    # A first run is rehearsed, so that a mistake in the request leaves no folder behind.
    if not (out / FILENAME).exists() and not request.preview:
        with open_store(out, keep=False) as store:
            current_book(store, _set_up(store, request)[0])
    download = submissions and read_class(submissions, ignore=_ignored(request))

    with open_store(out, keep=not request.preview, on_wait=print_waiting) as store:
        with store.transaction():
            course, assignment, notices = _set_up(store, request)
            if submissions and download:
                notices += receive_download(
                    store, name, submissions, download, force=request.replace
                )
            store.save_setup()
            book = current_book(store, course)  # a bad policy or adjustment undoes the above

        # A result can make another of the student's attempts the one that counts.
        done: set[str] = set()
        while due := _due(book, request, done):
            _grade(store, assignment, due, request)
            done.update(due)
            book = current_book(store, course)

        if done and submissions and not request.roster and name in store.setup.worksheets:
            notices.append("Times are from the worksheet given earlier. --roster takes a new one.")
        changes = find_changes(book, store)
        if not request.preview:
            write_blank_adjustments(out)
            notices += publish(store, book, name)
        return GradeSummary(book, name, len(done), changes, notices)


def _refuse_to_overwrite(out: Path, assignment: str) -> None:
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


def _ignored(request: GradeRequest) -> list[Path]:
    """Paths to leave out of the download, should they lie in it.

    GitHub Classroom's sheet stays in even as the roster, since it holds the submission times.
    """
    roster = request.roster
    if roster and read_class_sheet(roster).column("studentrepositoryname") is None:
        return [request.out, roster]
    return [request.out]


def _set_up(store: Store, request: GradeRequest) -> tuple[Course, Assignment, list[str]]:
    """Notes the course, the assignment and any roster in the store. Also returns notices."""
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


def _due(book: Book, request: GradeRequest, done: set[str]) -> dict[str, Attempt]:
    """The attempts to grade, by the digest of their work, so that equal work is run once."""
    return {
        entry.attempt.work: entry.attempt
        for entry in book.entries[request.assignment].values()
        if entry.attempt
        and entry.attempt.work not in done
        and (request.again or entry.outdated or not entry.grading or entry.grading.score is None)
    }


def _grade(
    store: Store, assignment: Assignment, due: dict[str, Attempt], request: GradeRequest
) -> None:
    """Stores each result as it comes, so that an interruption loses none."""
    results = _results(store, assignment, due, request)
    with closing(results), progress_bar(results, len(due)) as bar:
        for work, result in bar:
            store.add_result(Grading.of(result, assignment.outline, work), result)


def _results(
    store: Store, assignment: Assignment, due: dict[str, Attempt], request: GradeRequest
) -> Generator[tuple[str, Result], None, None]:
    from autograder.grading.pool import available_cores, grade_all  # only when something is due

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
