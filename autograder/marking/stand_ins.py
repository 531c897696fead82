"""Follow-through: the reference answers a student's calls to their own earlier functions.

It does so from a worker of its own, so the student's worker never holds any of its code.
"""

import contextlib
import inspect
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace

from autograder.authoring.values import holds_only_numbers
from autograder.data import codec
from autograder.data.memory import Memory
from autograder.data.messages import Call, Returned
from autograder.data.settings import MIN_MEMORY_MB, Limits
from autograder.marking.code import Code
from autograder.marking.loader import Loader
from autograder.marking.run import Run
from autograder.worker.client import Answerer, Worker
from autograder.worker.process import Launcher

_MEMORY_BYTES = 16 << 20
_SLOW_SECONDS = 0.005
_RELAY_ALLOWANCE = 2  # each call of a stand-in crosses two walls


def side_memory_mb(limits: Limits) -> int:
    """For the stand-ins' worker, which lives beside the student's."""
    return max(MIN_MEMORY_MB, limits.memory_mb // 3)


class StandIns:
    """One worker serves run after run, each with new modules and one question's time."""

    def __init__(
        self,
        launcher: Launcher,
        reference: Code,
        signatures: Mapping[str, inspect.Signature],
        limits: Limits,
        snapshots: Callable[[], Code],
        is_pure: Callable[[str], bool],
    ) -> None:
        """`snapshots` gives the reference under a reading that stops after each question."""
        self._snapshots, self._is_pure = snapshots, is_pure
        self._slow_replies = Memory(_MEMORY_BYTES)  # a common bug makes the same calls for many
        self._file_loader = Loader(launcher, limits, limits.statement_seconds)
        self._values: dict[tuple[str, str], bytes] = {}  # the plain ones, which serve every student
        self.limits = replace(limits, call_seconds=limits.call_seconds * _RELAY_ALLOWANCE)
        self._loader = Loader(launcher, replace(limits, memory_mb=side_memory_mb(limits)))
        self._reference, self._signatures = reference, signatures
        self._worker: Worker | None = None

    def parameters(self, name: str) -> list[str] | None:
        listed = self._signatures[name].parameters
        takes_any = any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in listed.values())
        return None if takes_any else list(listed)

    def offer(self, run: Run, names: Iterable[str], imitated: tuple[str, ...] = ()) -> None:
        wanted = {name: self.parameters(name) for name in names}
        run.code.opening = replace(run.code.opening, stand_ins=wanted, imitated=imitated)

    def serve(self, run: Run, loader: Loader) -> float:
        """Finish a run that has stand-ins, and return the seconds that both sides took."""
        with self.answering(run) as answer:
            run.finish(loader, answer)
        return run.spent + self._spent

    @contextlib.contextmanager
    def answering(self, run: Run) -> Iterator[Answerer]:
        self._run, self._is_open = run, False
        self._spent, self._times_asked = 0.0, Counter[int]()
        yield self._answer
        if self._worker and self._is_open:
            self._spent += self._worker.meter.spent
            # It may have kept this student's objects.
            if self._worker.exports and not all(map(self._is_pure, run.stood_in)):
                self._worker.kill()

    def _answer(self, caller: Worker, call: Call) -> Returned:
        name, offered = str(call.target), self._run.code.opening.stand_ins
        if name not in offered:
            raise KeyError(name)
        signature = self._signatures[name]
        self._run.stood_in = tuple(each for each in offered if each in (name, *self._run.stood_in))
        args, kwargs = caller.decode(call.arguments)
        kwargs = {key: _as_wanted(value, signature, key) for key, value in kwargs.items()}
        sent = [*args, *kwargs.values()]
        if not args:  # a parameter may be one that takes no keyword
            bound = inspect.BoundArguments(signature, kwargs)
            args, kwargs = (bound.args, bound.kwargs) if self.parameters(name) else (args, kwargs)
        worker = self._ready_worker()
        worker.serve_case_of(caller)
        reply = self._fetch(worker, Call(name, worker.encode((args, kwargs)), trace=True))
        value = worker.decode(reply.value)
        same = {
            part: position
            for part, position in reply.same.items()
            if codec.encode(value if part < 0 else value[part]) == codec.encode(sent[position])
        }
        return Returned(caller.encode(value), same=same)

    def _fetch(self, worker: Worker, call: Call) -> Returned:
        # A call may be slow just once, as in a library's first use. So a reply serves once a run.
        asked = call.target, call.arguments
        self._times_asked[hash(asked)] += 1
        key = asked, self._times_asked[hash(asked)]
        if reply := self._slow_replies.recall(key, worker.meter.charge):
            return reply
        reply = worker.fetch(call)
        if reply.seconds > _SLOW_SECONDS and self._is_pure(str(call.target)):
            exchanged = call.arguments, reply.value
            # In another student's run, the same handle stands for another object.
            if not any(map(codec.has_handles, exchanged)):
                self._slow_replies.keep(key, reply, sum(map(len, exchanged)), reply.seconds)
        return reply

    @contextlib.contextmanager
    def values_of(self, questions: Collection[str]) -> Iterator[Answerer]:
        """An answerer that gives the reference's values for these questions, and no other's."""
        workers: list[Worker] = []

        def give(caller: Worker, call: Call) -> Returned:
            code, key = self._snapshots(), (call.snapshot, str(call.target))
            (statements, *_) = code.opening.modules.values()
            offered = {
                (s.snapshot, name)
                for s in statements
                if s.snapshot in questions
                for name in s.binds
            }
            if call.action != "read" or key not in offered:
                raise KeyError(call.target)
            if key in self._values:
                return Returned(self._values[key])
            if not workers:
                workers.append(self._file_loader.load(code, self._file_loader.limits.file_seconds))
            worker, exported = workers[0], len(caller.exports)
            worker.meter.start(self._file_loader.limits.file_seconds)
            read = Call(call.target, action="read", snapshot=call.snapshot)
            worker.asking = replace(read, snapshot="", style=codec.Style(exact=True))
            data = codec.encode(worker.use(read), caller.export, worker.asking.style)
            if len(caller.exports) == exported:
                self._values[key] = data
            return Returned(data)

        try:
            yield give
        finally:
            for worker in workers:
                worker.kill()

    def close(self) -> None:
        if self._worker:
            self._worker.kill()

    def _ready_worker(self) -> Worker:
        seconds, worker = self.limits.question_seconds, self._worker
        if worker and worker.alive and self._is_open:
            return worker
        if worker and worker.alive:
            worker.open(self._reference.opening, seconds)
        else:
            self._spent += worker.meter.spent if worker and self._is_open else 0
            worker = self._worker = self._loader.load(self._reference, seconds)
        self._is_open = True
        worker.meter.start(seconds - self._spent)
        return worker


def _as_wanted(value: Any, signature: inspect.Signature, name: str) -> Any:
    """The student's own function may have taken lists where the reference takes arrays."""
    annotation = signature.parameters[name].annotation if name in signature.parameters else ""
    # The outermost type counts: a list of arrays may be ragged, and is no array itself.
    is_array = "ndarray" in str(annotation).partition("[")[0].lower()
    if is_array and isinstance(value, (list, tuple)) and holds_only_numbers(value):
        return np.array(value)
    return value
