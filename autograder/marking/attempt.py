"""Run one question's cases in a worker."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from autograder.data.messages import Opened
from autograder.data.settings import Limits
from autograder.marking.outcome import Outcome, Outcomes
from autograder.marking.plan import Case, Question
from autograder.marking.subject import Subject
from autograder.marking.trial import Trials
from autograder.worker.client import Ended, Worker
from autograder.worker.process import Launcher

IMPORT_SECONDS = 2.0  # on top of one call's time, for the top-level code that a question needs
_FATAL = ("timeout", "crashed", "too much")
_NOT_RUN = Outcome("not run", "Not run, because an earlier check ended this question.")


def open_worker(
    launcher: Launcher,
    subject: Subject,
    limits: Limits,
    seconds_left: float = math.inf,
    stand_ins: Mapping[str, Callable[..., Any]] = {},
) -> Worker:
    """A worker that has run the subject's top-level code. It may raise `Ended`."""
    worker = Worker(launcher.start(subject.packages, limits.memory_mb))
    worker.stand_ins = stand_ins
    try:
        _open(worker, subject, min(limits.call_seconds + IMPORT_SECONDS, seconds_left))
    except BaseException:
        worker.kill()
        raise
    return worker


def _open(worker: Worker, subject: Subject, seconds: float) -> None:
    worker.meter.start(seconds)
    opened = worker.request(subject.opening)
    if not isinstance(opened, Opened):
        worker.end()
    subject.functions, subject.arrays, subject.lost = opened.functions, opened.arrays, opened.lost


class Attempt:
    def __init__(
        self,
        launcher: Launcher,
        question: Question,
        subject: Subject,
        limits: Limits,
        stand_ins: Mapping[str, Callable[..., Any]] = {},
    ) -> None:
        self._launcher = launcher
        self._question = question
        self._subject = subject
        self._limits = limits
        self._stand_ins = stand_ins
        self._worker: Worker | None = None
        self._call_seconds = limits.call_seconds
        self._seconds_left = limits.question_seconds
        self._trials = Trials(question, subject)

    @property
    def spent(self) -> float:
        return self._limits.question_seconds - self._seconds_left

    def run(self) -> Outcomes:
        """Every case, in a fresh worker."""
        outcomes = dict.fromkeys(self._question.cases, _NOT_RUN)
        try:
            for _, cases in self._question.by_check():
                for case in cases:
                    outcome = outcomes[case] = self._try(case)
                    if outcome.kind in _FATAL:
                        self._discard_worker()
                        break
                if outcome.kind in _FATAL and not self._may_go_on(outcomes):
                    break
            if self._worker:
                self._worker.close()
        finally:
            self._discard_worker()
        return outcomes

    def pass_in(self, worker: Worker) -> Outcomes | None:
        """The outcomes in a worker that the caller owns, but only if every case passes."""
        self._worker = worker
        outcomes = {}
        try:
            _open(worker, self._subject, self._call_seconds)
        except Ended:
            return None
        for case in self._question.cases:
            outcomes[case] = self._try(case)
            if outcomes[case].kind:
                return None
        return outcomes

    def _may_go_on(self, outcomes: Outcomes) -> bool:
        """Code that has answered before may only fail on some inputs. It gets brief tries."""
        self._call_seconds = self._limits.call_seconds / 10
        return self._seconds_left > 0 and any(outcome.answered for outcome in outcomes.values())

    def _discard_worker(self) -> None:
        if self._worker:
            self._worker.kill()
        self._worker = None

    def _try(self, case: Case) -> Outcome:
        if self._seconds_left < 0:
            return self._explain_end(Ended("timeout", None, 0), self._call_seconds)
        if not self._worker:
            try:
                self._worker = open_worker(
                    self._launcher, self._subject, self._limits, self._seconds_left, self._stand_ins
                )
            except Ended as ended:
                outcome = self._explain_end(ended, self._limits.call_seconds + IMPORT_SECONDS)
                self._seconds_left = 0
                return outcome
            self._seconds_left -= self._worker.meter.spent
        worker = self._worker
        worker.meter.start(min(self._call_seconds, self._seconds_left))
        try:
            outcome = self._trials.put(worker, case)
        except Ended as ended:
            outcome = self._explain_end(ended, self._call_seconds)
        self._seconds_left -= worker.meter.spent  # the judging too, which an answer can make slow
        return replace(outcome, printed=worker.printed) if outcome.kind else outcome

    def _explain_end(self, ended: Ended, seconds: float) -> Outcome:
        outcome = self._subject.explain_end(ended, seconds)
        if ended.cause == "timeout" and self._seconds_left < seconds:
            budget = self._limits.question_seconds
            return replace(outcome, reason=f"Its calls together took over {budget:g} s.")
        return outcome
