"""Start workers as ordinary subprocesses. This works everywhere, and confines nothing itself.

Importing this module is quick, so that workers can start while their judge is still loading.
"""

import contextlib
import importlib
import os
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection
from pathlib import Path
from queue import Empty, Queue
from threading import Thread

import psutil

from autograder.data.messages import Fault, Raised, pack
from autograder.worker import limits
from autograder.worker.process import (
    CANVAS,
    LaunchError,
    preloads,
    python_command,
    scrubbed_environment,
)
from autograder.worker.shelf import NO_SHELF, Shelf

_START_SECONDS = 300  # Matplotlib's first import on a machine reads all its fonts
_TERMS = struct.Struct("I?")  # what a worker is told first: its megabytes, and whether to rehearse
_OUT_OF_MEMORY = pack(Raised(Fault("MemoryError", cause="memory")))


class Spawner:
    """`reuse` is for checking one's own work: a process then serves several questions, and
    rehearses the sandbox's rules.
    """

    def __init__(
        self,
        reuse: bool,
        wrapper: Callable[[Path], list[str]] = lambda _: [],
        shelf: Shelf = NO_SHELF,
    ) -> None:
        self.reuse, self.shelf = reuse, shelf
        self.wrapper = wrapper  # given the working folder, a command that confines the rest
        self.idle: list[_Spawned] = []

    def prepare(self, packages: Collection[str]) -> "_Spawned":
        """Have a worker for these packages stand by, without waiting for it."""
        for dead in [worker for worker in self.idle if not worker.is_running()]:
            self.idle.remove(dead)
            dead.kill()
        slow = preloads(packages)
        if not any(slow <= worker.modules for worker in self.idle):
            self.idle.append(_Spawned(self, slow))
        suitable = [worker for worker in self.idle if slow <= worker.modules]
        return min(suitable, key=lambda worker: (len(worker.modules), CANVAS not in worker.modules))

    def start(self, packages: Collection[str], memory_mb: int) -> "_Spawned":
        worker = self.prepare(packages)
        self.idle.remove(worker)
        worker.begin(memory_mb)
        return worker

    def close(self) -> None:
        while self.idle:
            self.idle.pop().kill()


class _Spawned:
    patience = 4.0  # not every system tells a sleeping process from a waiting one
    pid = 0  # as the worker reports it: on Windows, a venv's Python is only a launcher

    def __init__(self, spawner: Spawner, modules: frozenset[str]) -> None:
        self.modules = modules
        self._spawner = spawner
        self._folder = tempfile.TemporaryDirectory(prefix="numgrade-", ignore_cleanup_errors=True)
        folder = Path(self._folder.name).resolve()
        wrapper = spawner.wrapper(folder)
        environment = (dict(os.environ) if spawner.reuse else {}) | scrubbed_environment()
        if wrapper and CANVAS in modules:
            environment["MPLCONFIGDIR"] = _copy_font_cache(folder)
        self._process = subprocess.Popen(
            [*wrapper, *python_command(__name__), *sorted(modules)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env=environment,
        )
        # Windows cannot wait on a pipe with a timeout, so threads do the blocking.
        self._inbox: Queue[bytes] = Queue(maxsize=64)
        self._outbox: Queue[bytes] = Queue()
        self._most_bytes = self._memory_mb = 0
        Thread(target=self._listen, daemon=True).start()
        Thread(target=self._speak, daemon=True).start()

    def begin(self, memory_mb: int) -> None:
        """Wait until it is ready, and count its memory from there."""
        if not self.pid:
            with contextlib.suppress(Empty, ValueError):
                self.pid = int(self._inbox.get(timeout=_START_SECONDS))
            if not self.pid:
                raise LaunchError(f"a worker did not start (exit code {self.kill()})")
            if sys.platform == "win32":
                from autograder.worker.windows import end_with_this_process

                end_with_this_process(self.pid)
            self.write(_TERMS.pack(memory_mb, self._spawner.reuse))
        self._spawner.shelf.link_into(self._folder.name)
        self._memory_mb = memory_mb
        self._most_bytes = self._memory() + (memory_mb << 20)

    def is_running(self) -> bool:
        return self._process.poll() is None

    def _memory(self) -> int:
        return psutil.Process(self.pid).memory_info().rss

    def _listen(self) -> None:
        with self._process.stdout as pipe:  # type: ignore[union-attr]
            while chunk := pipe.read1(1 << 20):  # type: ignore[union-attr]
                self._inbox.put(chunk)
        self._inbox.put(b"")

    def _speak(self) -> None:
        with contextlib.suppress(OSError), self._process.stdin as pipe:  # type: ignore[union-attr]
            while data := self._outbox.get():
                pipe.write(data)
                pipe.flush()

    def write(self, data: bytes | memoryview) -> int:
        self._outbox.put(bytes(data))
        return len(data)

    def read(self, timeout: float) -> bytes | None:
        with contextlib.suppress(Empty):
            return self._inbox.get(timeout=timeout)
        # Not every system can limit a process's memory, so it is watched from here.
        with contextlib.suppress(psutil.Error):
            if self._memory() > self._most_bytes:
                self._process.kill()
                return _OUT_OF_MEMORY
        return None

    def overfills_disk(self) -> bool:
        entries = list(os.scandir(self._folder.name))
        if sys.platform == "win32":  # a folder can't be removed while we look into it
            entries = [entry for entry in entries if not entry.is_dir()]
        links = self._spawner.shelf.paths_in(self._folder.name)
        return limits.is_overfull(entries, self._memory_mb, links)

    def kill(self) -> int:
        self._process.kill()
        code = self._process.wait()
        self._outbox.put(b"")
        while not self._inbox.empty():  # so that the listener can finish
            self._inbox.get()
        self._folder.cleanup()
        return code

    def release(self) -> None:
        if self._spawner.reuse:
            self._spawner.idle.append(self)
        else:
            self.kill()


def _copy_font_cache(folder: Path) -> str:
    """Matplotlib reads its cache only from a folder that it can write to."""
    import matplotlib.font_manager  # which makes the cache, if there is none yet

    copy = folder / ".matplotlib"
    copy.mkdir()
    for path in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
        shutil.copyfile(path, copy / path.name)
    return str(copy)


def main() -> None:
    """The worker's side. It serves on standard input and output, which nothing else may share."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the judge
    Thread(target=_exit_with, args=[os.getppid()], daemon=True).start()
    from autograder.worker import rehearsal
    from autograder.worker.serve import prepare

    reading, writing = os.dup(0), os.dup(1)
    tempfile.tempdir = os.getcwd()
    service = prepare(reading, writing)
    for module in sys.argv[1:]:
        importlib.import_module(module)
    del sys.argv[1:]
    os.write(writing, b"%d" % os.getpid())
    memory_mb, rehearses = _TERMS.unpack(os.read(reading, _TERMS.size) or os._exit(0))
    is_linux = sys.platform == "linux"
    limits.limit_resources(limits.address_space() if is_linux else None, memory_mb)
    if rehearses:
        rehearsal.enter()
    service.run()


def _exit_with(judge: int) -> None:
    """An endless loop must not outlive a judge that was killed. For Windows, see `windows`."""
    while os.getppid() == judge:
        time.sleep(1)
    os._exit(1)
