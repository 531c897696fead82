"""Put one question's cases to some code, and judge what comes back."""

import itertools
from dataclasses import replace
from decimal import Decimal

from autograder.answers import Case
from autograder.answers.overtime import on_the_workers_time
from autograder.answers.showing import Abridged
from autograder.authoring.values import Wrong
from autograder.data import codec
from autograder.data.settings import Limits
from autograder.marking import loops
from autograder.marking.code import Code
from autograder.marking.loader import SHORT_SHARE, Loader
from autograder.marking.plan import Outcome, Question, from_wrong, judge, score
from autograder.marking.spies import Spies
from autograder.worker.client import Answerer, Ended, Threw, Worker

_FATAL = ("timeout", "crashed", "too much")
_NOT_RUN = Outcome("not run", "Not run, because an earlier check ended this question.")
_TOO_SLOW_TO_JUDGE = Outcome(
    "timeout", "The check ran out of time on its answer, which may be far too large."
)
_BRIEF_TRY = (
    "It had crashed or passed a limit on an earlier check, so it got only a brief try here."
)
_KEPT_BYTES = 3 << 20  # in memory, of one question's answers, for hints and pictures


class Run:
    """One question, one piece of code, and the outcome of each case."""

    def __init__(
        self, question: Question, code: Code, limits: Limits, load_seconds: float = 0
    ) -> None:
        """`load_seconds`: what the first run of the top-level code may take for free."""
        self.question, self.code = question, code
        self.outcomes = dict.fromkeys(question.cases, _NOT_RUN)
        self.stood_in: tuple[str, ...] = ()  # earlier questions that the reference answered
        self.worker: Worker | None = None
        self.spent = 0.0  # seconds
        self._limits = limits
        self._call_seconds = limits.call_seconds
        self._budget = limits.question_seconds
        self._free_seconds = load_seconds
        self._shared_answers: dict[bytes, bytes] = {}
        self._kept_bytes = 0
        self._is_over = False

    @property
    def fails(self) -> bool:
        return any(outcome.kind for outcome in self.outcomes.values())

    @property
    def timed_out(self) -> bool:
        return any(outcome.kind == "timeout" for outcome in self.outcomes.values())

    @property
    def score(self) -> Decimal:
        return score(self.question, self.outcomes)

    def public_part(self) -> "Run":
        cases = [case for case in self.question.cases if case.public]
        part = Run(replace(self.question, cases=cases), self.code, self._limits)
        part.outcomes = {case: self.outcomes[case] for case in cases}
        return part

    def finish(self, loader: Loader, stand_in: Answerer | None = None) -> "Run":
        """Every case, in a fresh worker that is gone afterwards."""
        try:
            self.put_all(loader, stand_in)
            if self.worker and self.code.reading.is_tidy:
                self.worker.release()
        finally:
            self._discard_worker()
        return self

    def put_all(
        self, loader: Loader, stand_in: Answerer | None = None, only_public: bool | None = None
    ) -> None:
        """Every case, or the public or the hidden ones. The last worker is the caller's to end."""
        for _, cases in self.question.by_check():
            if self._is_over or only_public not in (None, cases[0].public):
                continue
            for case in cases:
                outcome = self._load(loader, stand_in) or self._put(case)
                self.outcomes[case] = outcome
                if outcome.kind in _FATAL:
                    self._discard_worker()
                    self._is_over = not self._may_go_on()
                    break

    def repeat(self, worker: Worker, earlier: "Run") -> None:
        """Put cases to a worker that has run the code, until one fails in a new way."""
        self.worker = worker
        for case in self.question.cases:
            self.outcomes[case] = self._put(case)
            if (
                self.outcomes[case].kind not in (None, earlier.outcomes[case].kind)
                or not worker.alive
            ):
                return

    def confirm(self, worker: Worker) -> bool:
        """Whether every case passes. No failure is explained, so calls go several at a time."""
        self.worker, cases = worker, self.question.cases
        for number, case in enumerate(cases):
            if case.is_one_call and not (worker.early_replies or worker.stand_in):
                coming = itertools.takewhile(lambda each: each.is_one_call, cases[number:])
                worker.meter.start(self._call_seconds)
                worker.call_early([each.call(self.code.target) for each in coming])
                self.spent += worker.meter.spent
            self.outcomes[case] = self._put(case)
            if self.outcomes[case].kind:
                return False
        return True

    def _may_go_on(self) -> bool:
        """Code that has answered before may only fail on some inputs. It gets brief tries."""
        self._call_seconds = self._limits.call_seconds * SHORT_SHARE
        return self.spent < self._budget and any(each.answered for each in self.outcomes.values())

    def _discard_worker(self) -> None:
        if self.worker:
            self.worker.kill()
        self.worker = None

    def _load(self, loader: Loader, stand_in: Answerer | None) -> Outcome | None:
        """Make sure of a worker, or say why there is none."""
        if self.spent > self._budget or (self.worker and self.worker.alive):
            return None
        free, self._free_seconds = self._free_seconds, 0
        seconds = max(free, self._budget - self.spent)
        try:
            self.worker = loader.load(self.code, seconds, stand_in)
        except Ended as ended:
            self._budget = 0
            return self.code.explain_end(ended, seconds)
        finally:
            self.spent += loader.spent
        self._budget += min(free, loader.spent)
        return None

    def _put(self, case: Case) -> Outcome:
        worker, left = self.worker, self._budget - self.spent
        if not worker or left < 0:
            return self._explain_end(Ended("timeout", None, 0))
        worker.meter.start(min(self._call_seconds, left))
        try:
            outcome = self._examine(worker, case)
        except Ended as ended:
            outcome = self._explain_end(ended)
        self.spent += worker.meter.spent  # the judging too, which an answer can make slow
        return replace(outcome, printed=worker.printed) if outcome.kind else outcome

    def _explain_end(self, ended: Ended) -> Outcome:
        outcome = self.code.explain_end(ended, self._call_seconds)
        if ended.cause == "timeout" and self._budget - self.spent < self._call_seconds:
            budget = self._limits.question_seconds
            return replace(outcome, reason=f"Its calls together took over {budget:g} s.")
        if ended.cause == "timeout" and self._call_seconds < self._limits.call_seconds:
            return replace(outcome, reason=_BRIEF_TRY)
        return outcome

    def _examine(self, worker: Worker, case: Case) -> Outcome:
        spies = Spies(case)
        case.begin(worker, self.code.reading.snapshot)
        try:
            outcome = self._judge(worker, case, self._fetch(worker, case, spies), spies)
        except Threw as threw:
            outcome = self.code.explain_exception(threw.fault)
        except Wrong as wrong:
            outcome = from_wrong(wrong, case, wrong.got)
        if spies.objection:
            return from_wrong(spies.objection, case, None)
        if outcome.kind is None and worker.changed:
            names = dict(enumerate(case.passed)) if case.kind.names_arguments else {}
            name = names.get(worker.changed[0])
            which = f"its argument {name}" if name else "an argument"
            reason = f"The answer is right, but the function changed {which}."
            hint = "Work on a copy: `+=`, `.sort()` and `a[i] = ...` change the caller's value."
            return Outcome("changed arguments", reason, hint, value=outcome.value)
        if outcome.kind is None and case.check.calls and not worker.has_called:
            reason = f"The answer is right, but it does not call your {case.check.calls}."
            return Outcome("missing call", reason, value=outcome.value)
        is_counted = outcome.kind is None and case.check.loop_free
        if is_counted and (line := loops.find_loop(worker, self.code.target, case)):
            reason = "The answer is right, but it is computed with a Python loop."
            return Outcome("loop", reason, place=self.code.place(*line), value=outcome.value)
        return outcome

    def _fetch(self, worker: Worker, case: Case, spies: Spies) -> bytes:
        is_watched = case.check.unchanged or case.check.calls
        may_share = case.kind.is_costly and not case.callbacks
        if may_share and case.encoded in self._shared_answers and not is_watched:
            return self._shared_answers[case.encoded]
        answer = case.kind.fetch(worker, self.code.target, case, spies.arguments)
        if may_share and sum(map(len, self._shared_answers.values())) < codec.MAX_BYTES:
            self._shared_answers[case.encoded] = answer
        return answer

    def _judge(self, worker: Worker, case: Case, answer: bytes, spies: Spies) -> Outcome:
        # Most of a class gives the very same bytes, and those need judging only once.
        key, size = (spies.history, answer), codec.footprint(answer)
        if not (outcome := case.memory.recall(key, worker.meter.charge)):
            spent = worker.meter.spent
            try:
                got = case.kind.decode(answer)
            except codec.Malformed:
                worker.end()
            try:
                # One call's time may be too little for a judge that does real work.
                with on_the_workers_time(worker, self._limits.question_seconds):
                    outcome = judge(case, got, spies.calls)
            except Ended:
                return _TOO_SLOW_TO_JUDGE
            if spies.history is not None:
                case.memory.keep(key, outcome, size, worker.meter.spent - spent)
        self._kept_bytes += size
        if self._kept_bytes > _KEPT_BYTES:
            expected = case.expected if outcome.kind else None
            return replace(outcome, value=Abridged(outcome.value, expected, case.check.judge))
        return outcome
