"""Spare forks: a submission's right answers share a worker.

The shared worker can only confirm that a question passes every check. At any failure the question
starts again in a fresh one, so no leftover state can cost a point or show in feedback. Nor can it
earn one by accident, since only code that looks unable to leave any runs there.
"""

from msgspec.structs import replace

from autograder.engine.staff import side_memory_mb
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
        seconds = min(_BRIEF_SECONDS, plan.limits.call_seconds)
        self._limits = replace(plan.limits, call_seconds=seconds)
        self._worker: Worker | None = None
        self._owner: Sheet | None = None

    def confirm(self, sheet: Sheet, question: Question, subject: Subject) -> Outcomes | None:
        """The question's outcomes, if it passes everything in the shared worker."""
        if not sheet.slice(question).tidy:
            return None
        if not (self._worker and self._worker.alive and self._owner is sheet):
            self.close()
            questions = self._plan.questions[self._plan.questions.index(question) :]
            packages = [
                name for q in questions if sheet.slice(q).tidy for name in sheet.packages(q)
            ]
            self._worker = Worker(self._launcher.start(packages, side_memory_mb(self._limits)))
            self._owner = sheet
        return Attempt(self._launcher, question, subject, self._limits).pass_in(self._worker)

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.kill()
