"""The worker: it answers a judge's messages until the judge hangs up."""

import builtins
import contextlib
import os
import signal
import sys
import threading
import traceback
from pathlib import Path
from types import FrameType
from typing import Any

import msgspec

from autograder.data import codec
from autograder.data.messages import (
    HEADER,
    Call,
    Fault,
    Message,
    Open,
    Opened,
    Raised,
    Read,
    Returned,
    clip,
    pack,
    unpack,
)
from autograder.worker import surroundings
from autograder.worker.faults import describe, locate
from autograder.worker.modules import Modules
from autograder.worker.peer import Peer, Remote


class Server(Peer):
    modules: Modules

    def __init__(self, reading: int, writing: int) -> None:
        super().__init__()
        self._reading, self._writing = reading, writing
        self._turn = threading.RLock()  # submitted code may call back from several threads

    def run(self) -> None:
        while True:
            self.send(self.handle(self.receive()))

    def handle(self, message: Message) -> Message:
        if isinstance(message, Call):
            return self.answer(message)
        if isinstance(message, Open):
            return self._open(message)
        assert isinstance(message, Read)
        return _read(message)

    def send(self, message: Message) -> None:
        data = memoryview(pack(message))
        while data:
            data = data[os.write(self._writing, data) :]

    def receive(self) -> Message:
        return unpack(self._take(int.from_bytes(self._take(HEADER), "big")))

    def _take(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            data += os.read(self._reading, min(size - len(data), 1 << 20)) or os._exit(0)
        return data

    def use(self, call: Call) -> Any:
        with self._turn:
            reply = self.request(call)
        if isinstance(reply, Raised):
            raise getattr(builtins, reply.fault.builtin)(reply.fault.message)
        assert isinstance(reply, Returned)
        return self.decode(reply.value)

    def is_shared(self, value: object) -> bool:
        return callable(value) or self.modules.defines(type(value))

    def _open(self, message: Open) -> Opened:
        surroundings.reset()
        for name, content in message.data.items():
            with contextlib.suppress(OSError):  # no file can have this name; most code won't care
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(content)
        self.modules = Modules(message, {name: Remote(self, name) for name in message.stand_ins})
        return self.modules.run()

    def answer(self, call: Call) -> Returned | Raised:
        surroundings.printed.clear()
        self.modules.gate.breach = None
        try:
            reply: Returned | Raised = self._perform(call)
        except BaseException as error:
            reply = Raised(describe(error))
        if self.modules.gate.breach:  # also when the submitted code caught it
            reply = Raised(describe(self.modules.gate.breach))
        reply.printed = surroundings.printed.text
        return reply

    def _perform(self, call: Call) -> Returned:
        named = call.target
        target = self.modules.find(named) if isinstance(named, str) else self.exports[named]
        if call.attribute:
            return Returned(self.encode(getattr(target, call.attribute)))
        args, kwargs = self.decode(call.arguments)
        before = [codec.encode(argument) for argument in args] if call.watch else []
        if call.draws:
            from autograder.worker import canvas

            axes = canvas.fresh_axes()
            target(axes, *args, **kwargs)
            value = canvas.capture(axes).plain()
        else:
            value = target(*args, **kwargs)
        encoded = self.encode(value)  # first, since a generator only runs now
        changed = (i for i, data in enumerate(before) if codec.encode(args[i]) != data)
        return Returned(encoded, next(changed, None))

    def report_position(self, _signal: int, frame: FrameType | None) -> None:
        """Out of time: say where the code was. There is no exception for it to catch."""
        fault = locate(Fault("TimeoutError"), reversed([*traceback.walk_stack(frame)]))
        self.send(Raised(fault, surroundings.printed.text))
        os._exit(1)


def _read(message: Read) -> Returned | Raised:
    try:
        from autograder.reading import load

        program = load(message.files, message.questions, message.provided, others=message.others)
        encoded = msgspec.msgpack.encode(program)
        if len(encoded) > codec.MAX_BYTES:
            raise codec.TooLarge
    except Exception as error:
        return Raised(Fault("Exception", clip(traceback.format_exc(-3)), describe(error).cause))
    return Returned(encoded)


def prepare(reading: int, writing: int) -> Server:
    """Make this process a worker that will talk on these descriptors."""
    surroundings.prepare()
    server = Server(reading, writing)
    if sys.platform != "win32":
        signal.signal(signal.SIGXCPU, server.report_position)
    return server
