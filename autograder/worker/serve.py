"""The worker: it answers a judge's messages until the judge hangs up."""

import builtins
import importlib
import marshal
import operator
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from types import CodeType, FrameType, FunctionType, ModuleType, TracebackType
from typing import Any

import msgspec
import numpy as np
import numpy.ma  # NumPy would import it on the first `np.unique`, once per worker

from autograder.data import codec
from autograder.data.messages import (
    HEADER,
    MAX_NAMES,
    Call,
    Calls,
    Fault,
    Message,
    Open,
    Opened,
    Raised,
    Read,
    Replies,
    Returned,
    Steps,
    clip,
    pack,
    unpack,
)
from autograder.worker import chance, data_paths, harmless, older, steps
from autograder.worker.display import printed
from autograder.worker.faults import Interrupted, classes_of, describe, locate
from autograder.worker.modules import Exhausted, Modules
from autograder.worker.peer import Peer

_BATCH_SECONDS, _BATCH_BYTES = 0.005, 1 << 18  # past these, one more exchange costs nothing
_LAZY = codec.Style(lazy=True)
_UNNOTED = nullcontext[list[bool]]([])
_NEVER_SHARED = (ModuleType, FrameType, TracebackType, CodeType)  # each leads to all the rest


def _run_beside(module: ModuleType, code: bytes, names: list[str]) -> Any:
    """A test that can't work across the wall runs as a function of the student's module."""
    test = FunctionType(marshal.loads(code), vars(module))
    return test(*(eval(name, vars(module)) for name in names))


_ACTIONS: dict[str, Any] = {
    "read": lambda target: target,
    "beside": _run_beside,
    "getslice": lambda target, *ends: target[slice(*ends)],
    "array": lambda target: target.toarray() if hasattr(target, "toarray") else np.asarray(target),
    "isinstance": lambda kind, instance: isinstance(instance, kind),
    "classes": classes_of,
    **{each.__name__: each for each in (getattr, setattr, operator.getitem, operator.setitem)},
    **{each.__name__: each for each in (len, iter, next, bool, str)},
}


class Service(Peer):
    modules: Modules

    def __init__(self, reading: int, writing: int) -> None:
        super().__init__()
        self._reading = open(reading, "rb", closefd=False)  # noqa: SIM115
        self._writing = writing
        self._turn = threading.RLock()  # submitted code may call back from several threads
        self._awaited = 0  # replies from the judge

    def run(self) -> None:
        while True:
            self.send(self.handle(self.receive()))

    def handle(self, message: Message) -> Message:
        if isinstance(message, Call):
            return self.answer(message)
        if isinstance(message, Calls):
            return Replies(list(self._answer_several(message.calls)))
        if isinstance(message, Open):
            return self._open(message)
        assert isinstance(message, Read)
        return _read(message)

    def send(self, message: Message) -> None:
        data = memoryview(pack(message))
        while data:
            data = data[os.write(self._writing, data) :]

    def receive(self) -> Message:
        size = int.from_bytes(self._reading.read(HEADER), "big")
        body = self._reading.read(size)
        return unpack(body) if body and len(body) == size else os._exit(0)

    def fetch(self, call: Call) -> Returned:
        with self._turn:
            self._awaited += 1
            try:
                reply = self.request(call)
            finally:
                self._awaited -= 1
        if isinstance(reply, Raised):
            raise getattr(builtins, reply.fault.builtin)(reply.fault.message)
        assert isinstance(reply, Returned)
        return reply

    def is_shared(self, value: object) -> bool:
        return not isinstance(value, _NEVER_SHARED)

    def _open(self, message: Open) -> Opened | Raised:
        self.exports.clear()
        self.style = codec.WHOLE
        chance.reset()
        np.seterr(all="ignore")
        os.environ.update(HOME=os.getcwd(), USER="student", JOBLIB_MULTIPROCESSING="0")
        data_paths.redirect(message.named_data)
        for name, content in message.data.items():
            with suppress(OSError):  # no file can have this name; most code won't care
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(content)
        self.modules = Modules(message, self)
        try:
            return self.modules.run()
        except Exhausted as exhausted:
            return Raised(exhausted.fault)

    def answer(self, call: Call) -> Returned | Raised:
        printed.text, self.modules.gate.breach = "", None
        chance.clock.begin(is_top_level=False)
        counted: Steps = []
        try:
            with steps.counting(self.modules.builtins, counted) if call.count else nullcontext():
                reply: Returned | Raised = self._perform(call)
        except BaseException as error:
            reply = Raised(describe(error))
        if self.modules.gate.breach:
            reply = Raised(describe(self.modules.gate.breach))
        reply.printed, reply.steps = printed.text, counted
        return reply

    def _answer_several(self, calls: list[Call]) -> Iterator[Returned | Raised]:
        deadline, size = time.monotonic() + _BATCH_SECONDS, 0
        for call in calls:
            yield (reply := self.answer(call))
            size += len(reply.value) if isinstance(reply, Returned) else _BATCH_BYTES
            if size >= _BATCH_BYTES or time.monotonic() > deadline:
                return

    def _perform(self, call: Call) -> Returned:
        named, self.style = call.target, call.style
        self.modules.return_to(call.snapshot)
        target = self.modules.find(named) if isinstance(named, str) else self.exports[named]
        args, kwargs = self.decode(call.arguments) if call.arguments else ((), {})
        if call.action != "call":
            return Returned(self.encode(_ACTIONS[call.action](target, *args)))
        given, is_test = [*args, *kwargs.values()], call.style.lazy
        watched = given if is_test else args if call.watch else []
        before = list(map(_contents, watched))
        start = time.process_time() if call.trace else 0
        with self.modules.noting_calls(call.must_call) if call.must_call else _UNNOTED as calls:
            if call.through:
                value = importlib.import_module(call.through).call(target, args, kwargs)
            else:
                value = target(*args, **kwargs)
            encoded = self.encode(value)  # first, since a generator only runs now
        changed = [i for i, old in enumerate(before) if _contents(watched[i]) != old]
        return Returned(
            encoded,
            changed[0] if changed else None,
            same=_handed_back(value, given) if call.trace or is_test else {},
            updated={i: self.encode(given[i]) for i in changed} if is_test else {},
            has_called=bool(calls),
            seconds=time.process_time() - start if call.trace else 0,
        )

    def interrupt(self, _signal: int, _frame: FrameType | None) -> None:
        """Stop a top-level statement, but not halfway through an exchange with the judge."""
        if self.modules.statement and not self._awaited:
            raise Interrupted

    def report_position(self, _signal: int, frame: FrameType | None) -> None:
        """Out of time: say where the code was. There is no exception for it to catch."""
        fault = locate(Fault("TimeoutError"), reversed([*traceback.walk_stack(frame)]))
        self.send(Raised(fault, printed.text))
        os._exit(1)


def _contents(argument: object) -> bytes:
    """As it is now. Unlike an answer, a generator is not run."""
    return codec.encode(argument, style=_LAZY)


def _handed_back(value: Any, arguments: list[Any]) -> dict[int, int]:
    positions = {id(argument): position for position, argument in enumerate(arguments)}
    parts = dict(enumerate(value[: MAX_NAMES - 1])) if type(value) in (tuple, list) else {}
    parts[-1] = value
    return {i: positions[id(part)] for i, part in parts.items() if id(part) in positions}


def _read(message: Read) -> Returned | Raised:
    try:
        from autograder.reading import read_program

        encoded = msgspec.msgpack.encode(read_program(message.files, message.brief))
        if len(encoded) > codec.MAX_BYTES:
            raise codec.TooLarge
    except Exception as error:
        return Raised(Fault("Exception", clip(traceback.format_exc(-3)), describe(error).cause))
    return Returned(encoded)


def prepare(reading: int, writing: int) -> Service:
    """Make this process a quiet, repeatable worker that will talk on these descriptors."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    warnings.simplefilter("ignore")
    chance.prepare()
    harmless.prepare()
    older.prepare()
    service = Service(reading, writing)
    if sys.platform != "win32":
        signal.signal(signal.SIGUSR1, service.interrupt)
        signal.signal(signal.SIGXCPU, service.report_position)
    return service
