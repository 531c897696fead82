"""One run of `push`: plan against what Canvas holds, ask, send, and read back what arrived.

Every run starts from Canvas's own state, so one that was cut short is finished by the next.
"""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from msgspec.structs import replace

from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.gradebook.book import ZERO, Book, Entry
from autograder.gradebook.changes import ScoreChange, find_changes
from autograder.gradebook.scoring import rounded
from autograder.gradebook.store import Store
from autograder.lms.sheets import Sheet
from autograder.reports.export import ExportOptions, fill_sheet, scaled
from autograder.reports.pages import feedback_page
from autograder.reports.terminal import progress_bar
from autograder.workflow.canvas_api import (
    EXCUSED,
    Canvas,
    CanvasComment,
    CanvasSubmission,
    Declined,
)
from autograder.workflow.pull import connect
from autograder.workflow.returning import doubt_about_owner
from autograder.workflow.term import open_book, publish

_LABEL = re.compile(r"\[numgrade ([\da-f]{8})\]")  # ends our comments, and tells pages apart
_IN_POINTS = ("points", "percent", "letter_grade")


@dataclass(frozen=True)
class Update:
    """What one student should have in Canvas. A grade is a number, `EXCUSED` or empty."""

    entry: Entry
    old: str
    new: str
    is_grade_due: bool
    page: bytes  # empty if they have it already, or get none
    comment: str


@dataclass
class PushPlan:
    title: str
    is_hidden: bool  # from students, until the grades are posted
    changes: list[ScoreChange]
    updates: dict[int, Update] = field(default_factory=dict)  # by user
    unchanged: int = 0
    skipped: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def push_grades(
    out: Path,
    course: Path | None,
    url: str | None,
    options: ExportOptions,
    confirm: Callable[[PushPlan], bool],
) -> list[str] | None:
    """Returns a line for each thing that did not arrive, or None if the plan was not confirmed."""
    with open_book(out, course, publishing=True) as (book, store):
        (name,) = book.assignments(options.assignment)
        push = _Push(connect(store, name, url), store, book, name)
        plan = push.plan(options)
        plan.notices += [*publish(store, book, name), *book.notices]
        return push.send(plan.updates) if confirm(plan) else None


def _grade_in(submission: CanvasSubmission) -> str:
    if submission.excused:
        return EXCUSED
    score = submission.entered_score
    return "" if score is None else format_points(rounded(Decimal(str(score)), 2))


class _Push:
    def __init__(self, canvas: Canvas, store: Store, book: Book, name: str) -> None:
        self.canvas, self.store, self.book, self.name = canvas, store, book, name
        self.assignment = assignment = canvas.assignment()
        if not assignment.points_possible or assignment.grading_type not in _IN_POINTS:
            raise UserError(f"{assignment.name} is not graded in points. Give it some in Canvas.")
        if assignment.moderated_grading:
            raise UserError(f"{assignment.name} is moderated, so its grades are set in Canvas.")
        self.maximum = Decimal(str(assignment.points_possible))
        self.late_policy = canvas.late_policy()
        self.sent = store.sent_grades(canvas.url)
        self.teams: list[list[int]] = []  # those to which Canvas gives one grade
        if assignment.group_category_id and not assignment.grade_group_students_individually:
            self.teams = canvas.teams(assignment.group_category_id)
        self._look()

    def _look(self) -> None:
        self.submissions = self.canvas.submissions("submission_comments")

    # Planning

    def plan(self, options: ExportOptions) -> PushPlan:
        changes = find_changes(self.book, self.store)
        plan = PushPlan(self.assignment.name, self.assignment.post_manually, changes)
        updates = {}
        for user, entry in self._exportable(options, plan).items():
            update = self._update(entry, self.submissions[user], plan)
            if why := self._obstacle(update, self.submissions[user]):
                plan.skipped.append(f"{entry.student}, {self.name}: {why}")
            else:
                updates[user] = update
        for user in list(self._in_split_teams(updates)):
            plan.skipped.append(
                f"{updates.pop(user).entry.student}, {self.name}: Canvas would give this grade to "
                'a teammate who should not get it. Tick "Assign grades to each student '
                'individually" there'
            )
        plan.updates = {user: u for user, u in updates.items() if u.is_grade_due or u.page}
        plan.unchanged = len(updates) - len(plan.updates)
        return plan

    def _exportable(self, options: ExportOptions, plan: PushPlan) -> dict[int, Entry]:
        """By user: the entries that `export` would write into Canvas's own sheet."""
        users = [user for user in self.canvas.students() if user.id in self.submissions]
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", self.name]
        rows = {0: ["Points Possible", "", "", "", format_points(self.maximum)]} | {
            u.id: [u.sortable_name, str(u.id), u.sis_user_id or "", u.login_id or "", ""]
            for u in users
        }
        export = fill_sheet(self.book, "canvas", Sheet(Path("Canvas"), ",", header, rows), options)
        plan.skipped += export.skipped
        plan.caveats += export.caveats
        return export.entries[self.name]

    def _update(self, entry: Entry, submission: CanvasSubmission, plan: PushPlan) -> Update:
        old = _grade_in(submission)
        if entry.score is None:
            return Update(entry, old, EXCUSED, old != EXCUSED, b"", "")
        policy, note = self.late_policy, ""
        deducts = policy.late_submission_deduction_enabled and policy.late_submission_deduction
        if deducts and submission.late:
            entry = replace(entry, score=entry.score + entry.penalty, penalty=ZERO)
            note = " Canvas applies the late penalty."
            plan.caveats.append(
                f"{entry.student}, {self.name}: Canvas takes off its own late penalty, whatever "
                "was granted here, so this score has none of ours."
            )
        new = format_points(scaled(entry, self.maximum))
        page = feedback_page(self.book, entry)
        digest = hashlib.sha256(page).hexdigest()[:8]
        comment = f"Download the attached page for your feedback.{note} [numgrade {digest}]"
        # Sending the same grade again takes a resubmission off Canvas's list of things to do.
        is_stale = not submission.grade_matches_current_submission and self._is_ours(submission)
        page = b"" if self._has_page(submission, comment) else page
        return Update(entry, old, new, old != new or is_stale, page, comment)

    def _obstacle(self, update: Update, submission: CanvasSubmission) -> str:
        entry = update.entry
        if doubt := doubt_about_owner(entry):
            return doubt
        if update.old != update.new and not self._is_ours(submission):
            return f"someone set it to {update.old or 'blank'} in Canvas. Here it is {update.new}"
        if entry.overridden or update.new == EXCUSED or not submission.submitted_at:
            return ""
        is_known = any(
            (attempt.system, attempt.serial) == ("canvas", submission.serial)
            and attempt.author.submitted_at in (None, submission.submitted_at)
            for attempt in entry.attempts
        )
        return "" if is_known else f"has newer work in Canvas. Run: autograder pull {self.name}"

    def _is_ours(self, submission: CanvasSubmission) -> bool:
        """Whether no person has set the grade. Canvas itself may have, for missing work."""
        grade, sent = _grade_in(submission), self.sent.get(submission.user_id, [""])
        is_automatic = (
            self.late_policy.missing_submission_deduction_enabled
            and not submission.grader_id
            and grade != EXCUSED
        )
        return grade in sent or (is_automatic and "" in sent)

    def _in_split_teams(self, updates: dict[int, Update]) -> Iterator[int]:
        """Those whose grade Canvas would copy to a teammate who is to have another, or none."""
        for team in self.teams:
            graded = [u for u in team if u in self.submissions and not self.submissions[u].excused]
            grades = {user: updates[user].new if user in updates else None for user in graded}
            if len({*grades.values()} - {EXCUSED}) > 1:
                due = (user for user in graded if user in updates and updates[user].is_grade_due)
                yield from (user for user in due if grades[user] != EXCUSED)

    def _own_comments(self, submission: CanvasSubmission) -> list[CanvasComment]:
        """Oldest first. A student can copy a label, so theirs don't count."""
        comments = sorted(submission.submission_comments, key=lambda comment: comment.id)
        labelled = (comment for comment in comments if _LABEL.search(comment.comment))
        return [comment for comment in labelled if comment.author_id not in self.submissions]

    def _has_page(self, submission: CanvasSubmission, comment: str) -> bool:
        """Whether it is the last that we sent."""
        pages = [each.comment for each in self._own_comments(submission) if each.attachments]
        return bool(pages) and _LABEL.findall(pages[-1]) == _LABEL.findall(comment)

    # Sending

    def send(self, updates: dict[int, Update]) -> list[str]:
        self.store.save_canvas_url(self.name, self.canvas.url)
        failures = self._send_grades(updates)
        arrived = {u: update for u, update in updates.items() if self._grade_of(u) == update.new}
        failures += (
            f"{update.entry.student}: the grade is not in Canvas"
            for user, update in updates.items()
            if user not in arrived
        )
        return failures + self._send_pages({user: u for user, u in arrived.items() if u.page})

    def _grade_of(self, user: int) -> str | None:
        return _grade_in(self.submissions[user]) if user in self.submissions else None

    def _send_grades(self, updates: dict[int, Update]) -> list[str]:
        complaint = ""
        if grades := {user: u.new for user, u in updates.items() if u.is_grade_due}:
            planned = {user: self._grade_of(user) for user in self.submissions}
            self._look()  # someone may have been grading while the question was open
            moved = {user for user, grade in planned.items() if self._grade_of(user) != grade}
            moved.update(*(team for team in self.teams if moved.intersection(team)))
            grades = {user: grade for user, grade in grades.items() if user not in moved}
        if grades:
            # Until a grade is seen to have arrived, Canvas may hold either it or the one before.
            self._remember({u: [*self.sent.get(u, [""]), grade] for u, grade in grades.items()})
            complaint = self.canvas.set_grades(grades)
            self._look()
        held = ((user, self._grade_of(user)) for user in self.sent)
        self._remember({user: [grade] for user, grade in held if grade == self.sent[user][-1]})
        return [f"Canvas's job did not set every grade: {complaint}"] if complaint else []

    def _remember(self, grades: dict[int, list[str]]) -> None:
        self.sent |= grades
        self.store.save_sent_grades(self.canvas.url, grades)

    def _send_pages(self, updates: dict[int, Update]) -> list[str]:
        if not updates:
            return []
        refusals = {}
        with progress_bar(updates.items(), len(updates), "Sending") as bar:
            for user, update in bar:
                try:
                    for comment in self._own_comments(self.submissions[user]):
                        if not comment.attachments:
                            self.canvas.remove_comment(user, comment.id)
                    name = f"{self.name}-feedback.html"
                    self.canvas.add_comment(user, update.comment, name, update.page)
                except Declined as error:
                    refusals[user] = str(error)
        self._look()
        return [
            f"{update.entry.student}: {refusals.get(user, 'the page is not in Canvas')}"
            for user, update in updates.items()
            if not (
                user in self.submissions and self._has_page(self.submissions[user], update.comment)
            )
        ]
