"""Put one case to a worker, and judge what comes back."""

from typing import Any

from autograder.authoring.values import Wrong
from autograder.data import codec
from autograder.data.drawing import Drawing
from autograder.data.messages import Call, Returned
from autograder.marking.outcome import Outcome, Spies, from_wrong, judge
from autograder.marking.plan import Case, Question
from autograder.marking.subject import Subject
from autograder.worker.client import Threw, Worker
from autograder.worker.peer import Remote

_VERDICTS_PER_CASE = 64
_REMEMBERED_BYTES = 2048


class Trials:
    def __init__(self, question: Question, subject: Subject) -> None:
        self._question = question
        self._subject = subject
        self._drawings: dict[bytes, Returned] = {}

    def put(self, worker: Worker, case: Case) -> Outcome:
        """It may raise `Ended`."""
        spies = Spies(case)
        worker.exports.clear()  # another case's callbacks are out of reach
        worker.callback_bytes = 8 * len(case.encoded) + 16_000
        worker.passed_bytes = 0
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
        draws = self._question.draws
        # Drawing is slow, so checks that look at the same plot share it.
        reply = None if case.check.unchanged else self._drawings.get(case.encoded)
        if reply is None:
            arguments = worker.encode(case.split(spies.arguments)) if case.callbacks else None
            reply = worker.fetch(Call(self._subject.target, arguments or case.encoded, draws=draws))
            if draws:
                self._drawings[case.encoded] = reply
        # Most of a class gives the very same bytes, and those need judging only once.
        if outcome := case.verdicts.get(reply.value):
            return outcome
        try:
            got = codec.decode(reply.value)
            got = Drawing.from_plain(got) if draws else got
        except codec.Malformed:
            worker.end()
        outcome = judge(case, got, spies.calls)
        has_room = len(case.verdicts) < _VERDICTS_PER_CASE and len(reply.value) <= _REMEMBERED_BYTES
        if has_room and not case.callbacks:
            case.verdicts[reply.value] = outcome
        return outcome

    def _script(self, worker: Worker, case: Case, spies: Spies) -> Outcome:
        """The check's own `run` stays in the judge, and works the student's objects from afar."""
        run: Any = case.check.run
        try:
            answer = run(Remote(worker, self._subject.target), **spies.arguments)
            got = codec.decode(codec.encode(answer))
        except Threw:
            raise
        except Wrong as wrong:
            return from_wrong(wrong)
        except Exception as error:  # the same script ran on the reference, so blame the answer
            detail = f"the check could not use what came back ({error})"
            return from_wrong(Wrong(detail, kind="type"))
        return judge(case, got, spies.calls)
