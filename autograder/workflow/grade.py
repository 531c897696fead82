"""One run of `grade`, from start to end: receive, grade what is due, publish."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from autograder.course import Assignment, Course
from autograder.data.errors import UserError
from autograder.data.results import Result
from autograder.gradebook import adjustments
from autograder.gradebook.book import Book
from autograder.gradebook.changes import find_changes
from autograder.gradebook.records import Grading, Work
from autograder.gradebook.store import FILENAME, Store, open_store
from autograder.lms import read_class
from autograder.lms.roster import read_class_sheet
from autograder.reports.tables import write_blank_adjustments
from autograder.reports.terminal import GradeSummary, print_waiting, progress_bar
from autograder.workflow.receive import (
    Delivery,
    Pulled,
    Roster,
    receive,
    refuse_strangers,
    stage_download,
)
from autograder.workflow.screen import Screen
from autograder.workflow.term import (
    check_settings,
    course_of,
    current_book,
    publish,
    remember_course,
    remember_times,
)
from autograder.workflow.written import collect_answers, take_in_rubrics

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

    def pool_options(self, size: int) -> dict[str, Any]:
        """How to run this many submissions."""
        from autograder.grading.pool import available_cores

        paths = self.submissions, self.out, self.roster
        return dict(
            jobs=min(self.jobs or available_cores(), max(size, 1)),
            scheduler=self.scheduler,
            unconfined=self.unconfined,
            secrets=[path for path in paths if path and path.exists()],
        )


def grade_class(request: GradeRequest, pulled: Pulled | None = None) -> GradeSummary:
    out, name, submissions = request.out, request.assignment, request.submissions
    _refuse_to_overwrite(out, name)
    with open_store(out, keep=not request.preview, on_wait=print_waiting) as store:
        course, notices = course_of(store, request.course)
        run = _Run(request, store, course, course.assignment(name), pulled)
        check_settings(store, course, run.assignment.outline)
        if name in store.outlines(forgotten=True):
            notices.append(f"{name} is back in the term, with all that was stored of it.")
        elif not (submissions or pulled) and name not in store.outlines():
            raise UserError(f"{out} holds no {name} yet. Name the folder or zip to grade.")
        roster, delivery = Roster.read(request.roster) if request.roster else None, None
        if submissions:
            download = read_class(submissions, ignore=_ignored(request))
            delivery = stage_download(store, name, submissions, download, force=request.replace)
        elif pulled:
            roster = pulled.roster
            delivery = stage_download(
                store, name, pulled.url, pulled.download, force=request.replace
            )

        with run.screening(delivery):
            book = run.accept(roster, delivery, notices)
        book = run.grade_what_is_due(current_book(store, course) if run.done else book)
        if run.assignment.settings.written and collect_answers(store, run.assignment, book):
            book = current_book(store, course)
        changes = find_changes(book, store)
        if not request.preview:
            write_blank_adjustments(out)
            notices += publish(store, book, name)
        return GradeSummary(book, name, len(run.done), changes, notices)


class _Run:
    """The steps of `grade_class` that store and grade."""

    def __init__(
        self,
        request: GradeRequest,
        store: Store,
        course: Course,
        assignment: Assignment,
        pulled: Pulled | None,
    ) -> None:
        self.request, self.store, self.course, self.assignment = request, store, course, assignment
        self.pulled = pulled
        self.done: set[str] = set()  # the works that it has graded

    @contextmanager
    def screening(self, delivery: Delivery | None) -> Iterator[None]:
        """Grades new work. The block runs once enough of it has proved to be for this assignment.

        Until then nothing is stored, so a download for another assignment leaves no trace.
        """
        is_trusted = self.request.replace or (self.pulled and self.pulled.is_linked)
        if not delivery or not delivery.new or is_trusted:
            yield
            return
        name, outlines = self.assignment.name, self.store.outlines()
        joins_term = bool(outlines) and name not in outlines
        screen = Screen(name, delivery.attempts, self.store.history(name))
        with self._grading(screen.works(), screen.size) as results:
            first = screen.judge(results, strict=joins_term)
            yield
            self._keep(chain(first, results))

    def accept(self, roster: Roster | None, delivery: Delivery | None, notices: list[str]) -> Book:
        """Stores what has come. A roster or an adjustment that is refused undoes all of it."""
        store, name = self.store, self.assignment.name
        earlier = None
        if delivery and delivery.new and name in store.outlines():
            with suppress(UserError):  # the adjustments may make sense only with the new work
                earlier = current_book(store, self.course, self.assignment.outline)
        store.keep_files()
        with store.transaction():
            if earlier:
                remember_times(store, earlier, settled_only=True)
            remember_course(store, self.course)
            store.save_outline(self.assignment.outline)
            take_in_rubrics(store, self.assignment)
            if self.pulled:
                store.save_canvas_url(name, self.pulled.url)
                store.save_canvas_deadlines(name, self.pulled.deadlines)
                store.save_canvas_excusals(name, self.pulled.excused)
            members = store.members()
            notices += receive(store, name, roster, delivery, force=self.request.replace)
            book = current_book(store, self.course)
            if roster:
                refuse_strangers(store, roster, members, book)
        return book

    def grade_what_is_due(self, book: Book) -> Book:
        """A result can make another of the student's attempts count, so this goes in rounds."""
        while due := self._due(book):
            for work in due:
                self._assemble(work)
            self.store.keep_files()
            with self._grading(due, len(due)) as results:
                self._keep(results)
            book = current_book(self.store, self.course)
        return book

    def _due(self, book: Book) -> list[Work]:
        """Equal work is run once."""
        name, digests = self.assignment.name, self.assignment.digests
        settled = {
            work
            for (_, work), gradings in self.store.history(name).items()
            if gradings[-1].digests == digests and gradings[-1].score is not None
        }
        spared = self.done if self.request.again else self.done | settled
        works = (work for entry in book.entries[name].values() for work in entry.works)
        return list({work.digest: work for work in works if work.digest not in spared}.values())

    def _assemble(self, work: Work) -> None:
        """Stages the files of a work that is made of several."""
        if work.parts:
            files: dict[str, bytes] = {}
            for part, left_out in work.parts:
                found = self.store.files(part)
                files |= {path: data for path, data in found.items() if path not in left_out}
            self.store.stage_files(files, work.digest)

    def _keep(self, results: Iterable[tuple[str, Result]]) -> None:
        """Stores each result as it comes, so that an interruption loses none."""
        for work, result in results:
            self.store.add_result(Grading.of(result, self.assignment.outline, work), result)
            self.done.add(work)

    @contextmanager
    def _grading(self, works: Iterable[Work], size: int) -> Iterator[Iterator[tuple[str, Result]]]:
        with closing(self._results(works, size)) as results, progress_bar(results, size) as bar:
            yield iter(bar)

    def _results(
        self, works: Iterable[Work], size: int
    ) -> Generator[tuple[str, Result], None, None]:
        from autograder.grading.pool import grade_all  # only when something is due

        refused = []

        def readable() -> Iterator[tuple[str, dict[str, bytes]]]:
            for work in works:
                if work.refusal:
                    refused.append((work.digest, Result("refused", work.refusal)))
                else:
                    yield work.digest, self.store.files(work.digest)

        yield from grade_all(self.assignment, readable(), **self.request.pool_options(size))
        yield from refused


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
