"""Have submissions parsed by a worker, so that parsing is as bounded as running."""

import signal

import msgspec

from autograder.data.messages import Read
from autograder.data.program import Program
from autograder.data.settings import Brief
from autograder.worker.client import Ended, Threw, Worker
from autograder.worker.process import Launcher

SECONDS = 10.0
_MEMORY_MB = 1024
_decode = msgspec.msgpack.Decoder(Program).decode
_REFUSED = Program("refused", "The submission is too large or too deeply nested to be read.")


class Reader:
    """Its worker never runs submitted code, so one serves for every student."""

    def __init__(self, brief: Brief, launcher: Launcher) -> None:
        self._brief = brief
        self._launcher = launcher
        self._worker: Worker | None = None

    def read(self, files: dict[str, bytes]) -> Program:
        if not (self._worker and self._worker.alive):
            self._worker = Worker(self._launcher.start((), _MEMORY_MB))
        # A file's name need not be valid Unicode.
        files = {name.encode(errors="replace").decode(): data for name, data in files.items()}
        self._worker.meter.start(SECONDS)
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
