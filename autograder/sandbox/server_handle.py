"""The judge's handle on a fork server, and the orders that it can give.

Importing this is quick, so that a server can start early.
"""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from autograder.data.settings import Rules
from autograder.sandbox.reach import Reach
from autograder.worker.process import LaunchError, preloads, python_command, scrubbed_environment

_early: dict[frozenset[str], "ForkServer"] = {}


class ServerSetup(Struct):
    home: str  # holds the workers' folders
    rules: Rules
    reach: Reach | None  # None: no confinement
    user: int | None


class Fork(Struct, tag=True):
    """Answered with the worker's process id. Its channel comes along as a descriptor."""

    folder: str
    memory_mb: int


class Kill(Struct, tag=True):
    """Answered with the exit code. Until then, the id cannot pass to another process."""

    pid: int


Order = Fork | Kill


class ForkServer:
    """It starts importing its modules at once, and serves once it has been told its setup."""

    def __init__(self, modules: frozenset[str]) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = subprocess.Popen(
                [*python_command("autograder.sandbox.fork_server"), *sorted(modules)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd="/",
                env=scrubbed_environment(),
                start_new_session=True,  # Ctrl-C must not look like a student's crash
            )

    def set_up(self, setup: ServerSetup) -> None:
        """As a file, so that any size can be sent without waiting for the server."""
        with tempfile.TemporaryFile() as file, contextlib.suppress(ConnectionError):
            file.write(msgspec.json.encode(setup))
            file.seek(0)
            socket.send_fds(self._control, [b"setup"], [file.fileno()])

    def ask(self, order: Order, *descriptors: int) -> int:
        try:
            socket.send_fds(self._control, [msgspec.msgpack.encode(order)], descriptors)
            answer = self._control.recv(4)
        except OSError:
            answer = b""
        if not answer:
            errors = self.process.stderr
            complaint = (
                errors.read().decode(errors="replace") if errors and not errors.closed else ""
            )
            self.close()
            raise LaunchError("the fork server stopped: " + complaint.strip().rpartition("\n")[2])
        return int.from_bytes(answer, "big", signed=True)

    def close(self) -> None:
        self.process.kill()  # first, or it would take us for dead and start to clear up
        self.process.wait()
        self._control.close()
        self.process.stderr.close()  # type: ignore[union-attr]


def start_server(modules: frozenset[str], setup: ServerSetup) -> ForkServer:
    server = _early.pop(modules, None) or ForkServer(modules)
    server.set_up(setup)
    return server


@contextlib.contextmanager
def head_start(wanted: bool = True) -> Iterator[None]:
    """Load Matplotlib on a spare core meanwhile. For one submission, that is most of the wait."""
    if wanted and sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
        modules = preloads(["matplotlib"])
        _early[modules] = ForkServer(modules)
        os.register_at_fork(after_in_child=_early.clear)  # a server has one judge
    try:
        yield
    finally:
        while _early:
            _early.popitem()[1].close()
