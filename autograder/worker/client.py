"""The judge's handle on a worker. It meters its time, and believes nothing that it says."""

import builtins
import contextlib
import functools
import os
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

import msgspec
import psutil

from autograder.data import codec
from autograder.data.messages import (
    HEADER,
    MAX_EARLY_CALLS,
    Call,
    Calls,
    Fault,
    Message,
    Open,
    Opened,
    Raised,
    Replies,
    Returned,
    Running,
    Steps,
    clip,
    pack,
    unpack_from_worker,
)
from autograder.worker.peer import Peer, Remote
from autograder.worker.process import TICK, LaunchError, Process
from autograder.worker.proxy import Loans, Paths, Proxy, known_classes

_ASLEEP = (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)
_MAX_MESSAGE = codec.MAX_BYTES + (1 << 20)
_MAX_PASSED = 96 << 20  # in memory, for one case
_MAX_NESTING = 16
_GARBLED = (OSError, EOFError, ValueError, RecursionError, msgspec.MsgspecError)

_INTERRUPTS = 4  # one a tick, before a statement that ignores them ends its worker

Cause = Literal["timeout", "memory", "disk", "size", "crash"]
Answerer = Callable[["Worker", Call], Returned]


class Meter:
    """Time counts while the worker runs or sleeps, and while the judge works on its behalf.

    Most calls end before the first tick, and then the worker is never looked at.
    """

    def __init__(self, process: Process) -> None:
        self._process = process
        self.start(0)

    def start(self, seconds: float) -> None:
        """Begin a call that may take this long."""
        self.seconds = seconds
        self._worked = self._slept = 0.0
        self.next_tick = time.monotonic() + TICK
        self._ticks = 0  # unlike the clock, these stand still while the judge is suspended
        self._judge_start = time.thread_time()
        self._cpu: float | None = None  # at the last reading

    def allow(self, seconds: float, most: float) -> None:
        """From now on it may take this long, but no more than `most` since the start."""
        self.seconds = min(self.spent + seconds, most)

    def charge(self, seconds: float) -> bool:
        """Count time that was not taken, if there is that much left."""
        has_room = self.spent + seconds < self.seconds
        self._worked += seconds if has_room else 0
        return has_room

    @property
    def spent(self) -> float:
        """Sleeps shorter than a tick are not measured, so a share of the whole wait counts."""
        return max(self._measured, self._waited)

    @property
    def _measured(self) -> float:
        return self._worked + self._slept + time.thread_time() - self._judge_start

    @property
    def _waited(self) -> float:
        return self._ticks * TICK / self._process.patience

    def overdue(self, silent: bool) -> bool:
        """Take a reading, once a tick. `silent`: the worker has sent nothing for a tick."""
        self.next_tick = time.monotonic() + TICK
        self._ticks += 1
        with contextlib.suppress(psutil.NoSuchProcess):
            worker = psutil.Process(self._process.pid)
            with worker.oneshot():
                times, status = worker.cpu_times(), worker.status()
            cpu = times.user + times.system
            # The status is the main thread's, which may be waiting for another that works.
            if silent and status in _ASLEEP and self._cpu in (None, cpu):
                self._slept += TICK
            self._worked += 0 if self._cpu is None else cpu - self._cpu
            self._cpu = cpu
        return self._measured > self.seconds or self._waited > self.seconds + 1


class Threw(Exception):
    """The code in the worker raised."""

    def __init__(self, fault: Fault) -> None:
        self.fault, self.args = fault, (fault.message.partition(": ")[2],)

    def __str__(self) -> str:
        return self.args[0]

    @staticmethod
    def of(fault: Fault) -> "Threw":
        """One that a script can also catch as the exception that it was."""
        kind = None if fault.cause else next(known_classes(fault.classes, Exception), None)
        with contextlib.suppress(TypeError):  # some can't be made without their own arguments
            return _also(kind)(fault) if kind else Threw(fault)
        return Threw(fault)


@functools.cache
def _also(kind: type) -> type[Threw]:
    return type(kind.__name__, (Threw, kind), {})


class Ended(BaseException):
    """The worker is gone. No `except Exception` in a check may hide that."""

    def __init__(self, cause: Cause, fault: Fault | None, code: int) -> None:
        self.cause = cause
        self.fault = fault  # where it was, if it said
        self.code = code


@dataclass(frozen=True, eq=False)
class Callback:
    """A function of the judge's that may know its reply without decoding its arguments."""

    call: Callable[..., Any]
    reply: Callable[["Worker", bytes], bytes]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.call(*args, **kwargs)

    def __deepcopy__(self, _memo: object) -> "Callback":
        return self  # as for any function


class Worker(Peer):
    def __init__(self, process: Process) -> None:
        super().__init__()
        self.process = process
        self.meter = Meter(process)
        self.alive = True
        self.stand_in: Answerer | None = None  # for the calls that it makes by name
        self.running: int | None = None  # the top-level statement that it last began
        self.interrupted: set[int] = set()
        self._callback_bytes = 0  # the most that it may pass to one of the judge's own functions
        self._passed_bytes = 0  # to those functions, whose calls the judge records
        self.printed = ""
        self.changed: list[int] | None = None  # if a list, it collects the arguments changed
        self.steps: Steps | None = None  # if a list, it collects the steps that Python took
        self.asking = Call("")  # holds what every call of this case has in common
        self.has_called = False  # the function that this case must call
        self.paths = Paths()
        self.loans = Loans()
        self.ended: Ended | None = None
        self.early_replies: list[Returned | Raised] = []  # to the next calls, the last first
        self._interrupts_left = 0
        self._inbox = bytearray()
        self._nesting = self._lasting = 0

    def begin_case(self, size: int, asking: Call, data_paths: frozenset[str]) -> None:
        """Forget the last case. `size` is that of this one's arguments, in bytes."""
        # Another case's callbacks are out of reach. What the file was given as it ran is not.
        del self.exports[self._lasting :]
        self._callback_bytes, self._passed_bytes = 8 * size + 16_000, 0
        self.printed, self.has_called = "", False
        self.changed = [] if asking.watch else None
        self.asking, self.paths = asking, Paths(data_paths)
        self.style = codec.Style(exact=asking.style.exact)

    def serve_case_of(self, caller: "Worker") -> None:
        """It may be handed that case's callbacks, and pass them as much."""
        self._callback_bytes, self._passed_bytes = caller._callback_bytes, 0

    def release(self) -> None:
        if self.alive:
            self.alive = False
            self.process.release()

    def kill(self) -> int | None:
        was_alive, self.alive = self.alive, False
        return self.process.kill() if was_alive else 0

    def end(self, cause: Cause = "crash") -> NoReturn:
        if self.ended:  # a script has caught that, and gone on
            raise self.ended
        fault = self._ask_position() if cause == "timeout" else None
        if (code := self.kill()) is None:
            raise LaunchError("a worker was killed from outside, perhaps for lack of memory")
        self.ended = Ended(cause, fault, code)
        raise self.ended

    def open(
        self, message: Open, seconds: float, allowance: Callable[[int], float] | None = None
    ) -> Opened:
        """Run top-level code for up to this long. It may raise `Ended`.

        A statement that runs past its `allowance`, if there is one, is interrupted as by Ctrl-C.
        """
        self.meter.start(seconds)
        self.running = None
        self.exports.clear()
        self.early_replies.clear()
        self.send(message)
        while not isinstance(reply := self.receive(), Opened):
            if isinstance(reply, Call):
                self.send(self.answer(reply))
            elif isinstance(reply, Running):
                self.running = reply.number
                if allowance:
                    self.meter.allow(allowance(reply.number), seconds)
                    can_interrupt = self.meter.seconds < seconds and sys.platform != "win32"
                    self._interrupts_left = _INTERRUPTS if can_interrupt else 0
            elif isinstance(reply, Raised) and reply.fault.cause in ("memory", "disk"):
                self.end(reply.fault.cause)
            else:
                self.end()
        self._interrupts_left, self._lasting = 0, len(self.exports)
        return reply

    def send(self, message: Message) -> None:
        data = memoryview(pack(message))
        while True:
            try:
                taken = self.process.write(data)
            except OSError:
                self.end()
            if not (data := data[taken:]):
                return
            self._hold_to_limits(silent=not taken)

    def _hold_to_limits(self, silent: bool) -> None:
        if time.monotonic() >= self.meter.next_tick:
            if self.meter.overdue(silent):
                self._interrupt()
            if self.process.overfills_disk():
                self.end("disk")

    def _interrupt(self) -> None:
        if not self._interrupts_left or self.running is None:
            self.end("timeout")
        self._interrupts_left -= 1
        self.interrupted.add(self.running)
        os.kill(self.process.pid, signal.SIGUSR1)

    def receive(self) -> Message:
        waiting_since = time.monotonic()
        while True:
            self._hold_to_limits(silent=time.monotonic() - waiting_since >= TICK)
            try:
                if message := self._next_message(TICK):
                    return message
            except _GARBLED:
                self.end()

    def _next_message(self, timeout: float) -> Message | None:
        if not (end := self._end_of_message()):
            chunk = self.process.read(timeout)
            if chunk == b"":
                raise EOFError
            self._inbox += chunk or b""
            if not (end := self._end_of_message()):
                return None
        body = self._inbox[HEADER:end]
        del self._inbox[:end]
        return unpack_from_worker(body)

    def _end_of_message(self) -> int:
        """0 until the whole of it has come."""
        size = int.from_bytes(self._inbox[:HEADER], "big")
        if size > _MAX_MESSAGE:
            raise ValueError("too long a message")
        return HEADER + size if len(self._inbox) >= HEADER + size else 0

    def _ask_position(self) -> Fault | None:
        if sys.platform == "win32":
            return None
        with contextlib.suppress(*_GARBLED):
            os.kill(self.process.pid, signal.SIGXCPU)
            for _ in range(4):
                if isinstance(reply := self._next_message(TICK), Raised):
                    self.printed = reply.printed
                    return reply.fault
        return None

    def request(self, message: Message) -> Message:
        try:
            return super().request(message)
        except BaseException:  # such as another worker's end. This one is left waiting for it
            self.kill()
            raise

    def call_early(self, calls: list[Call]) -> None:
        """Have some of the calls that will be fetched next made now, in one exchange."""
        self.send(Calls(calls[:MAX_EARLY_CALLS]))
        if not isinstance(reply := self.receive(), Replies):
            self.end()
        self.early_replies = reply.replies[: len(calls)][::-1]

    def fetch(self, message: Message) -> Returned:
        if self.ended:
            raise self.ended
        if isinstance(message, Call):
            asking = self.asking
            message.watch, message.count = asking.watch, self.steps is not None
            message.style, message.must_call = asking.style, asking.must_call
            message.snapshot = message.snapshot or asking.snapshot
        reply = self.early_replies.pop() if self.early_replies else self.request(message)
        if not isinstance(reply, (Returned, Raised)):
            self.end()
        self.printed = reply.printed or self.printed
        if self.steps is not None:
            self.steps += reply.steps
        if isinstance(reply, Raised):
            raise Threw.of(reply.fault)
        self.has_called |= reply.has_called
        if self.changed is not None and reply.changed is not None:
            self.changed.append(reply.changed)
        return reply

    def read(self, name: str) -> Any:
        """A top-level value, for a script: a copy if it is plain data, and otherwise a proxy."""
        return self.receive_value(self.fetch(Call(name, action="read")).value, name)

    def receive_value(self, data: bytes, path: str, is_doubted: bool = False) -> Any:
        self.paths.data.add(path)
        proxy = functools.partial(Proxy, self, path=path, doubted=is_doubted)
        try:
            return codec.decode(data, functools.partial(self._resolve, proxy))
        except codec.Malformed:
            self.end()

    def use(self, call: Call) -> Any:
        try:
            return super().use(call)
        except codec.Malformed:
            self.end()

    def answer(self, call: Call) -> Returned | Raised:
        if self._nesting >= _MAX_NESTING:
            self.end()
        self._nesting += 1
        try:
            if isinstance(call.target, int):
                return Returned(self._perform(self.exports[call.target], call))
            if not self.stand_in:
                raise KeyError(call.target)
            return self.stand_in(self, call)
        except LaunchError:
            raise
        except Exception as error:
            return Raised(_plain_fault(error))
        finally:
            self._nesting -= 1

    def _perform(self, target: Any, call: Call) -> bytes:
        relayed = isinstance(target, Remote)  # it lives in the stand-ins' worker
        if call.action == "getattr" and relayed:
            (name,), _ = codec.decode(call.arguments)
            if name.startswith("_"):
                raise AttributeError(name)
            return self.encode(getattr(target, name))
        if call.action != "call":
            raise AttributeError("the grader's functions can only be called")
        if relayed:
            args, kwargs = self.decode(call.arguments)
            return self.encode(target(*args, **kwargs))
        self._passed_bytes += codec.footprint(call.arguments)
        if len(call.arguments) > self._callback_bytes or self._passed_bytes > _MAX_PASSED:
            self.end("size")
        if isinstance(target, Callback):
            return target.reply(self, call.arguments)
        return self.reply_of(target, call.arguments)

    def reply_of(self, function: Callable[..., Any], arguments: bytes) -> bytes:
        args, kwargs = codec.decode(arguments)
        return self.encode(function(*args, **kwargs))


def _plain_fault(error: Exception) -> Fault:
    if isinstance(error, Threw):
        name, message = error.fault.builtin, error.fault.message.partition(": ")[2]
    else:
        name, message = type(error).__name__, str(error)
    kind = getattr(builtins, name, None)
    is_builtin = isinstance(kind, type) and issubclass(kind, Exception)
    return Fault(name if is_builtin else "RuntimeError", clip(message))
