"""The first half of `pull`: fetch what is new from Canvas. `grade` does the rest."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from autograder.data.errors import UserError
from autograder.gradebook.book import Book, count, format_time
from autograder.gradebook.store import FILENAME, Store, open_store
from autograder.lms import Download, Refused, Submission
from autograder.lms.pieces import Piece, gather
from autograder.lms.records import Person
from autograder.lms.systems import canvas as canvas_names
from autograder.lms.tree import File
from autograder.reports.terminal import GradeSummary
from autograder.workflow.canvas_api import (
    EXCUSED,
    Canvas,
    CanvasFile,
    CanvasSubmission,
    CanvasUser,
    Declined,
)
from autograder.workflow.grade import GradeRequest, grade_class
from autograder.workflow.receive import Pulled, Roster

_Known = set[tuple[str, datetime | None, int]]  # each attempt's user, time and serial


def connect(store: Store | None, name: str, url: str | None) -> Canvas:
    """To the address given, else to the one that was remembered."""
    if url := url or (store and store.canvas_url(name)) or None:
        return Canvas(url)
    raise UserError(f"Give the address of {name}'s page in Canvas with --url. It is remembered.")


def pull_class(request: GradeRequest, url: str | None) -> tuple[GradeSummary, list[str]]:
    """Also returns a line for each attempt that Canvas would not give out."""
    name = request.assignment
    with _store_if_any(request.out) as store:
        canvas = connect(store, name, url)
        is_linked = bool(store and store.canvas_url(name) == canvas.url)
        attempts = store.attempts(name) if store and not request.replace else []
        sent = store.sent_grades(canvas.url) if store else {}
    known = {(a.author.id, a.author.submitted_at, a.serial) for a in attempts}

    canvas.assignment()  # refuses a wrong address, and anonymous grading
    users = canvas.students()
    if not users:
        raise UserError(f"Canvas lists no students for {canvas.url}.")
    submissions = canvas.submissions("submission_history", "group")
    with tempfile.TemporaryDirectory(prefix="numgrade-pull-") as folder:
        fetcher = _Fetcher(canvas, Path(folder), known)
        new = [each for user in users for each in fetcher.new(user, submissions.get(user.id))]
        # Canvas ends a deadline at the last second of its minute, and we at any.
        deadlines = {
            str(user): due.replace(second=0, microsecond=0)
            for user, submission in submissions.items()
            if (due := submission.cached_due_date)
        }
        excused = [
            str(user)
            for user, submission in submissions.items()
            if submission.excused and EXCUSED not in sent.get(user, ())
        ]
        roster = Roster(canvas.url, list(map(_person, users)), False, [])
        download = Download("canvas", new, [])
        pulled = Pulled(canvas.url, is_linked, roster, download, deadlines, excused)
        summary = grade_class(request, pulled)
    summary.notices.extend(_about_deadlines(summary.book, name))
    return summary, fetcher.failures


@contextmanager
def _store_if_any(out: Path) -> Iterator[Store | None]:
    if (out / FILENAME).is_file():
        with open_store(out) as store:
            yield store
    else:
        yield None


def _person(user: CanvasUser) -> Person:
    """As Canvas's gradebook has them."""
    ids = {"canvas": str(user.id), "sid": user.sis_user_id, "username": user.login_id}
    return Person(str(user.id), user.sortable_name, {k: v for k, v in ids.items() if v})


class _Fetcher:
    """Fetches each file once, although all the members of a team have it."""

    def __init__(self, canvas: Canvas, folder: Path, known: _Known) -> None:
        self._canvas, self._folder, self._known = canvas, folder, known
        self._fetched: set[int] = set()
        self.failures: list[str] = []

    def new(self, user: CanvasUser, current: CanvasSubmission | None) -> Iterator[Submission]:
        """Their attempts that the store lacks, oldest first, with the files at hand."""
        versions = [*current.submission_history, current] if current else []
        attempts = {
            (each.submitted_at, each.serial): each for each in versions if each.submitted_at
        }
        for key in sorted(attempts):
            if (str(user.id), *key) not in self._known:
                (submission,) = gather(self._pieces(user, attempts[key]), "")
                try:
                    with suppress(Refused):  # it is refused again when it is stored
                        submission.read()
                    yield submission
                except Declined as error:
                    self.failures.append(f"{user.id} ({user.sortable_name}): {error}")

    def _pieces(self, user: CanvasUser, attempt: CanvasSubmission) -> Iterator[Piece]:
        """Named as in a download, so that the work is the same whichever way it comes."""
        about = partial(
            Submission,
            student=str(user.id),
            name=user.sortable_name,
            ids={"canvas": str(user.id)},
            group=(attempt.group and attempt.group.name) or "",
            submitted_at=attempt.submitted_at,
            serial=attempt.serial,
        )
        shown = [canvas_names.file_name(file.display_name) for file in attempt.attachments]
        for file, name, own in zip(attempt.attachments, shown, canvas_names.own_names(shown)):
            entry = File(own, file.size or 0, partial(self._read, file))
            yield Piece(about(origin=f"{user.id}_{file.id}_{name}"), entry)
        if not attempt.attachments:
            name = "link.html" if attempt.url else "text.html"
            text = (attempt.url or attempt.body or "").encode()
            yield Piece(about(origin=f"{user.id}_{name}"), File(name, len(text), lambda: text))

    def _read(self, file: CanvasFile) -> bytes:
        path = self._folder / str(file.id)
        if file.id not in self._fetched:
            self._canvas.download(file, path)
            self._fetched.add(file.id)
        return path.read_bytes()


def _about_deadlines(book: Book, name: str) -> Iterator[str]:
    """Canvas's dates can only extend the policy's deadline, so say where one has no effect."""
    unheeded = []
    for entry in book.entries[name].values():
        here, due_in_canvas = entry.lateness, entry.attempt and entry.attempt.author.extension
        if not due_in_canvas or not here.submitted_at or here.extended:
            continue
        if here.due != due_in_canvas and here.submitted_at.replace(second=0) > due_in_canvas:
            unheeded.append(due_in_canvas)
    if unheeded:
        yield (
            f"Late in Canvas, but course.toml has a later deadline or none: "
            f"{count(len(unheeded), 'submission')}. To follow Canvas, set {name} under "
            f"[policy.due] to its earliest due date, such as {format_time(min(unheeded))}."
        )
