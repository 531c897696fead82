"""Put one case to a worker, and judge what comes back."""

from dataclasses import replace
from typing import Any

from autograder.authoring.values import Wrong
from autograder.data import codec
from autograder.data.drawing import Drawing
from autograder.data.messages import Call
from autograder.marking.evidence import Abridged
from autograder.marking.outcome import Outcome, Spies, from_wrong, judge
from autograder.marking.plan import Case, Question
from autograder.marking.subject import Subject
from autograder.worker.client import Threw, Worker
from autograder.worker.peer import Remote
from autograder.worker.process import LaunchError

_VERDICTS_PER_CASE = 64
_REMEMBERED_BYTES = 2048
_KEPT_BYTES = 3 << 20  # in memory, of one question's answers, for hints and pictures


class Trials:
    def __init__(self, question: Question, subject: Subject) -> None:
        self._question = question
        self._subject = subject
        self._drawings: dict[bytes, bytes] = {}
        self._kept_bytes = 0

    def put(self, worker: Worker, case: Case) -> Outcome:
        """It may raise `Ended`."""
        spies = Spies(case)
        worker.exports.clear()  # another case's callbacks are out of reach
        worker.callback_bytes = 8 * len(case.encoded) + 16_000
        worker.passed_bytes, worker.printed = 0, ""
        worker.changed = [] if case.check.unchanged else None
        try:
            outcome = (self._script if case.check.run else self._call)(worker, case, spies)
        except Threw as threw:
            outcome = self._subject.explain_exception(threw.fault)
        if spies.objection:
            return from_wrong(spies.objection)
        if outcome.kind is None and worker.changed:
            names = dict(enumerate(() if case.check.run else case.parameters))
            name = names.get(worker.changed[0])
            which = f"its argument {name}" if name else "an argument"
            reason = f"The answer is right, but the function changed {which}."
            hint = "Work on a copy: `+=`, `.sort()` and `a[i] = ...` change the caller's value."
            return Outcome("changed arguments", reason, hint, value=outcome.value)
        if outcome.kind is None and case.check.loop_free and self._subject.slice.loop:
            reason = "The answer is right, but it is computed with a Python loop."
            return Outcome("loop", reason, place=self._subject.slice.loop, value=outcome.value)
        return outcome

    def _call(self, worker: Worker, case: Case, spies: Spies) -> Outcome:
        answer = self._ask(worker, case, spies)
        # Most of a class gives the very same bytes, and those need judging only once.
        if not (outcome := case.verdicts.get(answer)):
            try:
                got = codec.decode(answer)
                got = Drawing.from_plain(got) if self._question.draws else got
            except codec.Malformed:
                worker.end()
            outcome = judge(case, got, spies.calls)
            has_room = len(case.verdicts) < _VERDICTS_PER_CASE and len(answer) <= _REMEMBERED_BYTES
            if has_room and not case.callbacks:
                case.verdicts[answer] = outcome
        return self._keep(outcome, answer)

    def _ask(self, worker: Worker, case: Case, spies: Spies) -> bytes:
        # Drawing is slow, so checks that look at the same plot share it.
        if case.encoded in self._drawings and not (case.check.unchanged or case.callbacks):
            return self._drawings[case.encoded]
        draws = self._question.draws
        arguments = worker.encode(case.split(spies.arguments)) if case.callbacks else case.encoded
        answer = worker.fetch(Call(self._subject.target, arguments, draws=draws)).value
        if draws and sum(map(len, self._drawings.values())) < codec.MAX_BYTES:
            self._drawings[case.encoded] = answer
        return answer

    def _keep(self, outcome: Outcome, answer: bytes) -> Outcome:
        self._kept_bytes += codec.footprint(answer)
        if self._kept_bytes > _KEPT_BYTES:
            return replace(outcome, value=Abridged(outcome.value))
        return outcome

    def _script(self, worker: Worker, case: Case, spies: Spies) -> Outcome:
        """The check's own `run` stays in the judge, and works the student's objects from afar."""
        run: Any = case.check.run
        try:
            answer = codec.encode(run(Remote(worker, self._subject.target), **spies.arguments))
            got = codec.decode(answer)
        except (Threw, LaunchError):
            raise
        except Wrong as wrong:
            return from_wrong(wrong)
        except Exception as error:  # the same script ran on the reference, so blame the answer
            detail = f"the check could not use what came back ({error})"
            return from_wrong(Wrong(detail, kind="type"))
        return self._keep(judge(case, got, spies.calls), answer)
