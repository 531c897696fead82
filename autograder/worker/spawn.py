"""Start workers as ordinary subprocesses. This works everywhere, and confines nothing itself."""

import contextlib
import subprocess
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path
from queue import Empty, Queue
from threading import Thread

from autograder.worker.process import python_command, scrubbed_environment


class Spawner:
    """`reuse` lets one process serve several questions: only for checking one's own work."""

    def __init__(self, reuse: bool, wrapper: Callable[[Path], list[str]] = lambda _: []) -> None:
        self.reuse = reuse
        self.wrapper = wrapper  # given the working folder, a command that confines the rest
        self.idle: list[_Spawned] = []

    def start(self, packages: Collection[str], memory_mb: int) -> "_Spawned":
        return self.idle.pop() if self.idle else _Spawned(self)

    def close(self) -> None:
        while self.idle:
            self.idle.pop().kill()


class _Spawned:
    patience = 4.0  # not every system tells a sleeping process from a waiting one

    def __init__(self, spawner: Spawner) -> None:
        self._spawner = spawner
        self._folder = tempfile.TemporaryDirectory(prefix="numgrade-", ignore_cleanup_errors=True)
        folder = Path(self._folder.name).resolve()
        self._process = subprocess.Popen(
            spawner.wrapper(folder) + python_command("autograder.worker.serve"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env=scrubbed_environment(),
        )
        self.pid = self._process.pid
        # Windows cannot wait on a pipe with a timeout, so threads do the blocking.
        self._inbox: Queue[bytes] = Queue(maxsize=64)
        self._outbox: Queue[bytes] = Queue()
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()
        Thread(target=self._speak, daemon=True).start()

    def _listen(self) -> None:
        with self._process.stdout as pipe:  # type: ignore[union-attr]
            while chunk := pipe.read1(1 << 20):  # type: ignore[attr-defined]
                self._inbox.put(chunk)
        self._inbox.put(b"")

    def _speak(self) -> None:
        with contextlib.suppress(OSError), self._process.stdin as pipe:  # type: ignore[union-attr]
            while data := self._outbox.get():
                pipe.write(data)
                pipe.flush()

    def write(self, data: bytes) -> None:
        self._outbox.put(data)

    def read(self, timeout: float) -> bytes | None:
        try:
            return self._inbox.get(timeout=timeout)
        except Empty:
            return None

    def overfills_disk(self) -> bool:
        return False

    def kill(self) -> int:
        self._process.kill()
        code = self._process.wait()
        self._outbox.put(b"")
        while self.read(0):  # so that the listener can finish
            pass
        self._folder.cleanup()
        return code

    def release(self) -> None:
        if self._spawner.reuse:
            self._spawner.idle.append(self)
        else:
            self.kill()
