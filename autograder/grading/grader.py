"""The marker that staff use: it adds follow-through, known mistakes and pictures."""

import contextlib
import functools
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from autograder.authoring.checks import Mistake
from autograder.course import Assignment
from autograder.course.answers import make_plan, takes_axes
from autograder.data.results import Result
from autograder.grading.gallery import Gallery
from autograder.grading.sharing import confirm_together
from autograder.grading.staff import StandIns, staff_subject
from autograder.marking import hints
from autograder.marking.attempt import Attempt
from autograder.marking.marker import Marker, Sheet
from autograder.marking.outcome import Outcomes, is_timeout, score
from autograder.marking.plan import Case, Plan, Question
from autograder.marking.subject import Subject
from autograder.sandbox.choice import Sandbox
from autograder.worker.process import Launcher, LaunchError

_RELAY_ALLOWANCE = 2  # each call of a stand-in crosses two walls
_LOOPING_MISTAKE_SECONDS = 0.1


class Grader(Marker):
    def __init__(
        self, assignment: Assignment, plan: Plan, launcher: Launcher, pictures: bool
    ) -> None:
        super().__init__(plan, launcher)
        self.assignment = assignment
        self._gallery = Gallery(assignment.pictures if pictures else ())
        self._known: dict[str, hints.Known] = {}
        self._staff_code = functools.cache(functools.partial(staff_subject, assignment))

    def grade(self, files: dict[str, bytes]) -> Result:
        """Like `mark`, but a fault of ours or of a check becomes a result that has no score."""
        try:
            return self.mark(files)
        except Exception:
            message = "The grader failed on this submission. That is not the student's fault."
            return Result("grader fault", message, attention=(traceback.format_exc(limit=-3),))

    def mark(self, files: dict[str, bytes]) -> Result:
        try:
            return super().mark(files)
        except LaunchError:  # a fork server or a worker was killed. New ones may fare better
            self.reader.close()
            return super().mark(files)

    def confirm(self, sheet: Sheet) -> dict[Question, Outcomes]:
        return confirm_together(sheet)

    def follow_through(self, sheet: Sheet, question: Question) -> tuple[Outcomes, tuple[str, ...]]:
        own, reaches = sheet.own(question), sheet.slice(question).reaches
        earlier = self.plan.questions[: self.plan.questions.index(question)]
        called = [other for other in earlier if other.name in reaches]
        replaced = [other for other in called if sheet.fails(other)]
        # Those that pass their own checks are suspects too, unless the fault is plainly here.
        if not (replaced or is_timeout(own) or self.diagnose(question, own)):
            replaced = called
        limits = self.plan.limits
        if not replaced or not sheet.may_run_again():
            return own, ()
        limits = replace(limits, call_seconds=limits.call_seconds * _RELAY_ALLOWANCE)
        reference = self._staff_code("reference")
        with contextlib.closing(StandIns(self.launcher, reference, limits)) as stand_ins:
            answers = {other.name: stand_ins.answering(other) for other in replaced}
            subject = sheet.subject(question, tuple(answers))
            attempt = Attempt(self.launcher, question, subject, limits, answers)
            second = attempt.run()
        sheet.spent_again += attempt.spent + stand_ins.spent
        # On a tie, the second run shows this question's own fault without the earlier one's.
        gain = score(question, second) - score(question, own)
        if stand_ins.used and (gain > 0 or (gain == 0 and any(map(sheet.fails, replaced)))):
            return second, tuple(name for name in answers if name in stand_ins.used)
        return own, ()

    def known_mistakes(self, question: Question, timed_out: bool) -> Iterator[hints.Known]:
        for mistake in self.assignment.mistakes:
            if mistake.question == question.name and mistake.loops == timed_out:
                if mistake.name not in self._known:
                    trace = hints.trace(self.run_mistake(question, mistake))
                    known = hints.Known(mistake.name, mistake.text, mistake.tolerance, trace)
                    self._known[mistake.name] = known
                yield self._known[mistake.name]

    def run_mistake(self, question: Question, mistake: Mistake) -> Outcomes:
        code = self._staff_code("mistakes", question.draws)
        subject, limits = Subject(mistake.name, code.opening, code.packages), self.plan.limits
        if mistake.loops:
            limits = replace(limits, call_seconds=_LOOPING_MISTAKE_SECONDS)
        return Attempt(self.launcher, question, subject, limits).run()

    def draw(self, question: Question, case: Case, got: object) -> bytes:
        return self._gallery.draw(question, case, got)


@contextlib.contextmanager
def open_grader(
    assignment: Assignment,
    *,
    hidden: bool = True,
    pictures: bool = False,
    unconfined: bool = False,
    secrets: Sequence[Path] = (),
    plan: Plan | None = None,
) -> Iterator[Grader]:
    """A grader whose sandbox has passed the canary. `secrets` are paths that it must not read."""
    draws = any(map(takes_axes, assignment.references.values()))
    sandbox = Sandbox(assignment.rules, [*assignment.secrets, *secrets], unconfined, draws)
    with contextlib.closing(sandbox.launcher):
        plan = plan or make_plan(assignment, hidden)  # while the servers start
        sandbox.verify()
        with contextlib.closing(Grader(assignment, plan, sandbox.launcher, pictures)) as grader:
            yield grader
