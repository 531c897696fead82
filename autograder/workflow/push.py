"""One run of `push`: plan against what Canvas holds, ask, send, and read back what arrived.

Every run starts from Canvas's own state, so one that was cut short is finished by the next.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from msgspec.structs import replace

from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.gradebook.book import ZERO, Book, Entry
from autograder.gradebook.changes import ScoreChange, find_changes
from autograder.gradebook.store import Store
from autograder.lms.sheets import Sheet
from autograder.reports.export import ExportOptions, fill_sheet, scaled
from autograder.reports.pages import feedback_digest, feedback_page
from autograder.reports.terminal import progress_bar
from autograder.workflow.canvas_api import EXCUSED, Canvas, CanvasSubmission, Declined
from autograder.workflow.pull import connect
from autograder.workflow.returning import doubt_about_owner
from autograder.workflow.sent_grades import SentGrades
from autograder.workflow.term import open_book, publish

_LABEL = re.compile(r"\[numgrade ([\da-f]{8})\]")  # ends our comments, and tells pages apart
_IN_POINTS = ("points", "percent", "letter_grade")


@dataclass(frozen=True, kw_only=True)
class Update:
    """What one student should have in Canvas. A grade is a number, `EXCUSED` or empty."""

    entry: Entry
    old: str
    new: str
    is_grade_due: bool
    clears_lateness: bool = False  # so that Canvas takes off no penalty of its own
    page: bytes = b""  # empty if they have it already, or get none
    comment: str = ""

    def __str__(self) -> str:
        parts = [f"{self.old or 'no grade'} -> {self.new}"] if self.is_grade_due else []
        parts += ["no late penalty from Canvas"] if self.clears_lateness else []
        parts += ["a new page"] if self.page else []
        return f"{self.entry.student}: {', '.join(parts)}"


@dataclass
class PushPlan:
    title: str
    is_hidden: bool  # from students, until the grades are posted
    changes: list[ScoreChange]
    updates: dict[int, Update] = field(default_factory=dict)  # by user
    unchanged: int = 0
    overwritten: list[str] = field(default_factory=list)  # by a run that was cut short
    skipped: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


@dataclass
class Pushed:
    failures: list[str] = field(default_factory=list)  # what a later run is to try again
    notices: list[str] = field(default_factory=list)


def push_grades(
    out: Path,
    course: Path | None,
    url: str | None,
    options: ExportOptions,
    confirm: Callable[[PushPlan], bool],
) -> Pushed | None:
    """Returns None if the plan was not confirmed."""
    with open_book(out, course, publishing=True) as (book, store):
        (name,) = book.assignments(options.assignment)
        target = _Target(connect(store, name, url), store)
        plan = _Planner(target, book, name, options).make(find_changes(book, store))
        plan.notices += [*publish(store, book, name), *book.notices]
        if not confirm(plan):
            return None
        store.save_canvas_url(name, target.canvas.url)
        return _Sender(target, name).send(plan.updates)


class _Target:
    """The assignment in Canvas, as it was last seen."""

    def __init__(self, canvas: Canvas, store: Store) -> None:
        self.canvas = canvas
        self.assignment = assignment = canvas.assignment()
        if assignment.grading_type not in _IN_POINTS:
            raise UserError(f"{assignment.name} is not graded in points. Change that in Canvas.")
        if assignment.moderated_grading:
            raise UserError(f"{assignment.name} is moderated, so its grades are set in Canvas.")
        policy = canvas.late_policy()
        self.penalises = policy.late_submission_deduction_enabled and bool(
            policy.late_submission_deduction
        )
        self.sent = SentGrades(
            canvas, store, grades_missing_work=policy.missing_submission_deduction_enabled
        )
        self.students = {user.id: user for user in canvas.students()}
        self.teams: list[list[int]] = []  # those to which Canvas gives one grade
        if assignment.group_category_id and not assignment.grade_group_students_individually:
            self.teams = canvas.teams(assignment.group_category_id)
        self.look()

    def look(self) -> None:
        self.submissions = self.canvas.submissions("submission_comments")

    def who(self, user: int) -> str:
        student = self.students.get(user)
        return f"{user} ({student.sortable_name})" if student else str(user)

    def has_page(self, user: int, comment: str) -> bool:
        """Whether it is the last that we sent. A student's copy of a label does not count."""
        comments = self.submissions[user].submission_comments if user in self.submissions else []
        labels = [
            label
            for each in sorted(comments, key=lambda each: each.id)
            if each.attachments and each.author_id not in self.submissions
            for label in _LABEL.findall(each.comment)
        ]
        return labels[-1:] == _LABEL.findall(comment)


class _Planner:
    def __init__(self, target: _Target, book: Book, name: str, options: ExportOptions) -> None:
        self.target, self.book, self.name, self.options = target, book, name, options
        assignment = target.assignment
        if not (maximum := options.out_of or assignment.points_possible):
            raise UserError(f"{assignment.name} has no points in Canvas. Give some, or --out-of.")
        self.maximum = Decimal(str(maximum))

    def make(self, changes: list[ScoreChange]) -> PushPlan:
        target = self.target
        plan = PushPlan(target.assignment.name, target.assignment.post_manually, changes)
        lost = target.sent.settle(target.submissions.values(), plan.notices)
        plan.overwritten = [f"{target.who(user)}: {grade}" for user, grade in lost.items()]
        updates = {}
        for user, entry in self._exportable(plan).items():
            update = self._update(entry, target.submissions[user])
            if why := self._obstacle(update, target.submissions[user]):
                plan.skipped.append(f"{entry.student}, {self.name}: {why}")
            elif user not in lost:
                updates[user] = update
        for user in list(self._in_split_teams(updates)):
            plan.skipped.append(
                f"{updates.pop(user).entry.student}, {self.name}: Canvas would give this grade to "
                'a teammate who should not get it. Tick "Assign grades to each student '
                'individually" there'
            )
        plan.updates = {user: u for user, u in updates.items() if u.is_grade_due or u.page}
        plan.unchanged = len(updates) - len(plan.updates)
        plan.caveats += (
            f"{update.entry.student}, {self.name}: {remark}"
            for user, update in plan.updates.items()
            if (remark := self._about_lateness(update, target.submissions[user]))
        )
        return plan

    def _exportable(self, plan: PushPlan) -> dict[int, Entry]:
        """By user: the entries that `export` would write into Canvas's own sheet."""
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", self.name]
        rows = {0: ["Points Possible", "", "", "", format_points(self.maximum)]} | {
            id_: [user.sortable_name, str(id_), user.sis_user_id or "", user.login_id or "", ""]
            for id_, user in self.target.students.items()
            if id_ in self.target.submissions
        }
        sheet = Sheet(Path("Canvas"), ",", header, rows)  # each row's number is its user's id
        export = fill_sheet(self.book, "canvas", sheet, self.options)
        plan.skipped += export.skipped
        plan.caveats += export.caveats
        return export.entries[self.name]

    def _is_penalised(self, submission: CanvasSubmission) -> bool:
        return self.target.penalises and submission.late

    def _update(self, entry: Entry, submission: CanvasSubmission) -> Update:
        old = submission.grade
        if entry.score is None:
            return Update(entry=entry, old=old, new=EXCUSED, is_grade_due=old != EXCUSED)
        is_ours = not self.target.sent.is_by_person(submission)
        clears_lateness, note = False, ""
        if self._is_penalised(submission):
            if is_ours and not submission.late_policy_status and _has_relief(entry, submission):
                clears_lateness = True
            else:
                entry = replace(entry, score=entry.score + entry.penalty, penalty=ZERO)
                note = " Canvas applies the late penalty."
        new = format_points(scaled(entry, self.maximum))
        digest = feedback_digest(self.book, entry)[:8]
        comment = f"Download the attached page for your feedback.{note} [numgrade {digest}]"
        has_page = self.target.has_page(submission.user_id, comment)
        # Sending the same grade again takes a resubmission off Canvas's list of things to do.
        is_stale = is_ours and not submission.grade_matches_current_submission
        return Update(
            entry=entry,
            old=old,
            new=new,
            is_grade_due=old != new or is_stale or clears_lateness,
            clears_lateness=clears_lateness,
            page=b"" if has_page else feedback_page(self.book, entry),
            comment=comment,
        )

    def _obstacle(self, update: Update, submission: CanvasSubmission) -> str:
        entry, late = update.entry, update.entry.lateness
        if doubt := doubt_about_owner(entry):
            return doubt
        if update.old != update.new and self.target.sent.is_by_person(submission):
            return f"someone set it to {update.old or 'blank'} in Canvas. Here it is {update.new}"
        if update.is_grade_due and any(row.is_from_canvas for row in entry.adjustments):
            return f"no longer excused in Canvas. Run: autograder pull {self.name}"
        if entry.overridden or update.new == EXCUSED:
            return ""
        if update.clears_lateness and late.days > late.forgiven and not late.costs:
            return "late despite an extension, and only Canvas has a penalty. Extend it there too"
        attempts = [attempt for attempt in entry.attempts if attempt.system == "canvas"]
        if not submission.submitted_at:
            is_elsewhere = any(each.author.id == str(submission.user_id) for each in attempts)
            if is_elsewhere and not self.options.despite_doubts:
                return "their work came from another assignment in Canvas. Is --url right?"
        elif not any(
            each.serial == submission.serial
            and each.author.submitted_at in (None, submission.submitted_at)
            for each in attempts
        ):
            return f"has newer work in Canvas. Run: autograder pull {self.name}"
        return ""

    def _about_lateness(self, update: Update, submission: CanvasSubmission) -> str:
        if update.clears_lateness or update.new == EXCUSED:
            return ""
        if self._is_penalised(submission):
            return "Canvas takes off its own late penalty, so this score has none of ours."
        if update.entry.penalty and submission.late_policy_status in ("none", "extended"):
            return "This score has our late penalty, although Canvas has it marked as not late."
        return ""

    def _in_split_teams(self, updates: dict[int, Update]) -> Iterator[int]:
        """Those whose grade Canvas would copy to a teammate who is to have another, or none."""
        submissions = self.target.submissions
        for team in self.target.teams:
            graded = {u: updates[u] for u in team if u in updates and updates[u].new != EXCUSED}
            outcomes = {(update.new, update.clears_lateness) for update in graded.values()}
            held = (u for u in team if u in submissions and u not in updates)
            if len(outcomes) > 1 or any(not submissions[user].excused for user in held):
                yield from (user for user, update in graded.items() if update.is_grade_due)


def _has_relief(entry: Entry, submission: CanvasSubmission) -> bool:
    """Whether Canvas's late penalty would ignore something that was granted or is known here."""
    late, due = entry.lateness, submission.cached_due_date
    if entry.overridden or late.forgiven:
        return True
    is_extended = due and late.extended and late.due and late.due > due
    # The attempt that counts need not be the last, by which Canvas goes.
    is_on_time = due and late.submitted_at and late.submitted_at.timestamp() <= due.timestamp()
    return bool(is_extended or is_on_time)


class _Sender:
    """Sends the grades, and then a page to each student whose grade has arrived."""

    def __init__(self, target: _Target, name: str) -> None:
        self.target, self.name = target, name
        self.pushed = Pushed()
        self.reasons: dict[int, str] = {}  # why something did not reach a user

    def send(self, updates: dict[int, Update]) -> Pushed:
        self._send_grades({user: update for user, update in updates.items() if update.is_grade_due})
        lost = self._put_back()
        updates = {user: update for user, update in updates.items() if user not in lost}
        arrived = {user: u for user, u in updates.items() if self._has_grade(user, u)}
        self._send_pages({user: update for user, update in arrived.items() if update.page})
        for user, update in updates.items():
            if user not in arrived:
                self._fail(user, "the grade is not in Canvas")
            elif update.page and not self.target.has_page(user, update.comment):
                self._fail(user, "the page is not in Canvas")
        return self.pushed

    def _send_grades(self, updates: dict[int, Update]) -> None:
        if not updates:
            return
        teams = {user: tuple(team) for team in self.target.teams for user in team}
        units = list(dict.fromkeys(teams.get(user, (user,)) for user in updates))
        with progress_bar(units, len(units), "Sending grades") as bar:
            for users in bar:
                with self._noting_refusal(*users):
                    self._send_grade(users, {u: updates[u] for u in users if u in updates})
        self.target.look()

    def _send_grade(self, users: tuple[int, ...], updates: dict[int, Update]) -> None:
        """To one student, or to a team that shares one grade, unless it changed since the plan."""
        canvas, planned = self.target.canvas, self.target.submissions
        for user in (user for user in users if user in planned):
            now, then = canvas.submission(user), planned[user]
            if (now.grade, now.submitted_at, now.late) != (
                then.grade,
                then.submitted_at,
                then.late,
            ):
                self.reasons |= dict.fromkeys(users, "it has just changed in Canvas")
                return
        self.target.sent.record({user: update.new for user, update in updates.items()})
        # Canvas copies a grade to all of a team but the excused, so excusals go first.
        excusals = [user for user, update in updates.items() if update.new == EXCUSED]
        unexcused = [user for user, update in updates.items() if update.old == EXCUSED]
        graded = [user for user in updates if user not in excusals]
        for user in excusals + (unexcused or graded[:1]):
            canvas.set_grade(user, updates[user].new, clears_lateness=updates[user].clears_lateness)

    def _put_back(self) -> dict[int, str]:
        """Restores each grade that was typed between our look and our change, and returns them."""
        target = self.target
        lost = target.sent.settle(target.submissions.values(), self.pushed.notices)
        for user, grade in lost.items():
            try:
                target.canvas.set_grade(user, grade)
            except Declined as error:
                self._fail(user, f"{grade}, which someone typed, is still overwritten. {error}")
            else:
                self.pushed.notices.append(
                    f"{target.who(user)}: someone set it to {grade} in Canvas just as ours was "
                    "sent. Theirs has been put back."
                )
        return lost

    def _has_grade(self, user: int, update: Update) -> bool:
        held = self.target.submissions.get(user)
        return bool(
            held and held.grade == update.new and not (update.clears_lateness and held.late)
        )

    def _send_pages(self, updates: dict[int, Update]) -> None:
        if not updates:
            return
        name = f"{self.name}-feedback.html"
        with progress_bar(updates.items(), len(updates), "Sending pages") as bar:
            for user, update in bar:
                with self._noting_refusal(user):
                    self.target.canvas.add_comment(user, update.comment, name, update.page)
        self.target.look()

    @contextmanager
    def _noting_refusal(self, *users: int) -> Iterator[None]:
        try:
            yield
        except Declined as error:
            self.reasons |= dict.fromkeys(users, str(error))

    def _fail(self, user: int, what: str) -> None:
        why = f" ({self.reasons[user].rstrip('.')})" if user in self.reasons else ""
        self.pushed.failures.append(f"{self.target.who(user)}: {what}{why}")
