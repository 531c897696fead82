"""Get a submission into workers: one parses it, and others run its top-level code.

Parsing is as bounded as running. Each statement has the same time, so the speed of the machine
decides a grade only if a statement that the answer needs is itself near that limit.
"""

import signal

import msgspec
from msgspec.structs import replace

from autograder.data.messages import Fault, Read
from autograder.data.program import Program
from autograder.data.settings import Brief, Limits
from autograder.marking.code import Code
from autograder.worker.client import Answerer, Ended, Threw, Worker
from autograder.worker.process import TICK, Launcher

READ_SECONDS = 10.0
_READ_MEMORY_MB = 1024
_decode = msgspec.msgpack.Decoder(Program).decode
_REFUSED = Program("refused", "The submission is too large or too deeply nested to be read.")
_IMPORT_SECONDS = 2.0  # a statement gets this on top of one call's time
SHORT_SHARE = 0.1  # of one call's time, for what has already run out of time once


class Reader:
    """Its worker never runs submitted code, so one serves for every student."""

    def __init__(self, brief: Brief, launcher: Launcher) -> None:
        # It needs only the names of the provided data.
        code = {path: data for path, data in brief.provided.items() if path.endswith(".py")}
        self._brief = replace(brief, provided=dict.fromkeys(brief.provided, b"") | code)
        self._launcher = launcher
        self._worker: Worker | None = None

    def read(self, files: dict[str, bytes]) -> Program:
        if not (self._worker and self._worker.alive):
            self._worker = Worker(self._launcher.start((), _READ_MEMORY_MB))
        # A file's name need not be valid Unicode.
        files = {name.encode(errors="replace").decode(): data for name, data in files.items()}
        self._worker.meter.start(READ_SECONDS)
        try:
            reply = self._worker.fetch(Read(files, self._brief))
        except Ended as ended:
            if ended.cause == "timeout" or ended.code == -signal.SIGSEGV:  # the parser's stack
                return _REFUSED
            raise RuntimeError(f"the reader died with code {ended.code}") from None
        except Threw as threw:
            self.close()
            if threw.fault.cause in ("memory", "size"):
                return _REFUSED
            raise RuntimeError(f"the reader failed: {threw.fault.message}") from None
        return _decode(reply.value)

    def close(self) -> None:
        if self._worker:
            self._worker.kill()


class Loader:
    """One per submission. It remembers the statements that gave trouble."""

    def __init__(self, launcher: Launcher, limits: Limits, statement_seconds: float = 0) -> None:
        self.limits = limits
        self._statement_seconds = statement_seconds or limits.call_seconds + _IMPORT_SECONDS
        self.spent = 0.0  # seconds, on the last load
        self._launcher = launcher
        self._slow: set[int] = set()
        self._deadly: dict[int, Fault] = {}

    def load(self, code: Code, seconds: float, stand_in: Answerer | None = None) -> Worker:
        """A worker that has run the code, within these seconds. It may raise `Ended`."""
        self.spent = 0.0
        while True:
            worker = Worker(self._launcher.start(code.packages, self.limits.memory_mb))
            worker.stand_in = stand_in
            try:
                return self._open(worker, code, seconds)
            except Ended as ended:
                self.spent += TICK  # so that even instant deaths come to an end
                if self.spent >= seconds or not self._blame(code, worker.running, ended):
                    raise
            except BaseException:
                worker.kill()
                raise

    def _open(self, worker: Worker, code: Code, seconds: float) -> Worker:
        def allowance(number: int) -> float:
            # With half of the time gone, the rest is kept for statements that are quick.
            if number in self._slow or self.spent + worker.meter.spent > seconds / 2:
                return self.limits.call_seconds * SHORT_SHARE
            return self._statement_seconds

        try:
            opening = replace(code.opening, failed=self._deadly, announces=True)
            code.opened = worker.open(opening, seconds - self.spent, allowance)
        finally:
            self.spent += worker.meter.spent
            self._slow |= worker.interrupted
        return worker

    def _blame(self, code: Code, number: int | None, ended: Ended) -> bool:
        """Note the statement that ended a worker, if it is one that can be left out."""
        for statements in code.opening.modules.values():
            for each in statements:
                if each.number == number and number not in self._deadly and each.source >= 0:
                    self._deadly[number] = Fault("", "", ended.cause, "", each.source, each.line)
                    return True
        return False
