"""Spare forks: a submission's right answers share a worker.

A used worker can only confirm that a question passes every check. At any failure the question
starts again in a fresh one, so no leftover state can cost a point or show in feedback. Nor can it
earn one by accident, since a worker is only kept after code that looks unable to leave any.
"""

from msgspec.structs import replace

from autograder.marking.attempt import Attempt
from autograder.marking.marker import Outcomes, Sheet
from autograder.marking.plan import Plan, Question
from autograder.marking.subject import Subject
from autograder.worker.client import Worker
from autograder.worker.process import Launcher

_BRIEF_SECONDS = 0.05  # a slower call is not worth making twice


class Sharing:
    def __init__(self, launcher: Launcher, plan: Plan) -> None:
        self._launcher = launcher
        self._plan = plan
        self._brief = replace(
            plan.limits, call_seconds=min(_BRIEF_SECONDS, plan.limits.call_seconds)
        )
        self._worker: Worker | None = None
        self._owner: Sheet | None = None

    def attempt(self, sheet: Sheet, question: Question, subject: Subject) -> Outcomes:
        outcomes = None
        if self._worker and self._owner is sheet:
            outcomes = Attempt(self._launcher, question, subject, self._brief).pass_in(self._worker)
        if outcomes is None:
            self.close()
            self._owner = sheet
            if sheet.slice(question).tidy:
                subject.packages = self._packages_from(sheet, question)
            outcomes = Attempt(self._launcher, question, subject, self._plan.limits).run(self._keep)
        if not sheet.slice(question).tidy:
            self.close()
        return outcomes

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.kill()

    def _keep(self, worker: Worker) -> None:
        self._worker = worker

    def _packages_from(self, sheet: Sheet, first: Question) -> tuple[str, ...]:
        """What this question and the later ones will import."""
        questions = self._plan.questions[self._plan.questions.index(first) :]
        written = (question for question in questions if sheet.slice(question).state == "written")
        return tuple(package for question in written for package in sheet.packages(question))
