"""Follow-through: the reference answers a student's calls to their own earlier functions.

It does so from a worker of its own, so the student's worker never holds any of its code.
"""

import inspect
from collections.abc import Mapping
from itertools import chain, repeat
from typing import Any

import numpy as np
from msgspec.structs import replace

from autograder.authoring.judges import holds_only_numbers
from autograder.data import codec
from autograder.data.messages import Call, Returned
from autograder.data.settings import MIN_MEMORY_MB, Limits
from autograder.marking.code import Code
from autograder.marking.loader import Loader
from autograder.marking.run import Run
from autograder.worker.client import Worker
from autograder.worker.process import Launcher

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
    ) -> None:
        self.limits = replace(limits, call_seconds=limits.call_seconds * _RELAY_ALLOWANCE)
        self._loader = Loader(launcher, replace(limits, memory_mb=side_memory_mb(limits)))
        self._reference, self._signatures = reference, signatures
        self._worker: Worker | None = None

    def serve(self, run: Run, loader: Loader, in_own_order: bool) -> float:
        """Finish a run that has stand-ins, and return the seconds that both sides took.

        `in_own_order`: where the student's function has its parameters in another order, take its
        callers to follow that one rather than the reference's.
        """
        self._run, self._in_own_order = run, in_own_order
        self.saw_other_order = self._is_open = False
        self._spent = 0.0
        run.finish(loader, self._answer)
        if self._worker and self._is_open:
            self._spent += self._worker.meter.spent
            if self._worker.exports:  # it may hold this student's objects
                self._worker.kill()
        return run.spent + self._spent

    def _answer(self, caller: Worker, call: Call) -> Returned:
        name, offered = str(call.target), self._run.code.opening.stand_ins
        if name not in offered:
            raise KeyError(name)
        signature = self._signatures[name]
        self._run.stood_in = tuple(each for each in offered if each in (name, *self._run.stood_in))
        args, kwargs = caller.decode(call.arguments)
        given = [*args, *kwargs.values()]
        own, wanted = call.parameters, list(signature.parameters)
        if own and own != wanted and sorted(own) == sorted(wanted):
            self.saw_other_order = True
            own = own if self._in_own_order else wanted
        # Where each argument for the reference stands among those given.
        leading, named = _match(signature, own, len(args), list(kwargs))
        names = chain(wanted, repeat(""))
        args = [_as_wanted(given[i], signature, key) for i, key in zip(leading, names)]
        kwargs = {key: _as_wanted(given[i], signature, key) for key, i in named.items()}
        worker = self._ready_worker()
        reply = worker.fetch(Call(name, worker.encode((args, kwargs)), trace=True))
        value, sent = worker.decode(reply.value), [*args, *kwargs.values()]
        # What comes back as it went is, for the caller, the very object that it passed.
        same = {
            part: [*leading, *named.values()][position]
            for part, position in reply.same.items()
            if codec.encode(value if part < 0 else value[part]) == codec.encode(sent[position])
        }
        return Returned(caller.encode(value), same=same)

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


def _match(
    signature: inspect.Signature, own: list[str] | None, count: int, keywords: list[str]
) -> tuple[list[int], dict[str, int]]:
    """Fit a call of the student's function to the reference's, by position and by keyword.

    `own` names the student's parameters. A renamed one keeps its place; an extra one is dropped.
    """
    parameters = signature.parameters
    if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters.values()):
        return list(range(count)), {name: count + i for i, name in enumerate(keywords)}
    wanted = list(parameters)
    if own is None or len(own) < count:  # it has a syntax error, or takes `*args`
        own = [*wanted[:count], *[""] * (count - len(wanted))]
        own += [name for name in keywords if name not in own]
    renamed = {mine: theirs for mine, theirs in zip(own, wanted) if theirs not in own}
    names = [*own[:count], *keywords]
    found = {name if name in wanted else renamed.get(name): i for i, name in enumerate(names)}
    positions = {name: found[name] for name in wanted if name in found}
    bound = inspect.BoundArguments(signature, positions)
    return list(bound.args), bound.kwargs


def _as_wanted(value: Any, signature: inspect.Signature, name: str) -> Any:
    """The student's own function may have taken lists where the reference takes arrays."""
    annotation = signature.parameters[name].annotation if name in signature.parameters else ""
    # The outermost type counts: a list of arrays may be ragged, and is no array itself.
    is_array = "ndarray" in str(annotation).partition("[")[0].lower()
    if is_array and isinstance(value, (list, tuple)) and holds_only_numbers(value):
        return np.array(value)
    return value
