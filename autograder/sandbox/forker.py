"""Start workers by asking a fork server, and give each the one folder in which it may write.

There is one server per set of heavy libraries. That of the assignment's own set also serves code
that needs only some of them.
"""

import contextlib
import os
import select
import signal
import socket
import subprocess
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path

from autograder.data.settings import Rules
from autograder.sandbox.reach import Reach
from autograder.sandbox.server_handle import Fork, ForkServer, Kill, ServerSetup, start_server
from autograder.sandbox.users import UnusedUser
from autograder.worker.limits import is_overfull
from autograder.worker.process import TICK, LaunchError, preloads
from autograder.worker.shelf import Shelf

READY = b"!"  # a worker's greeting. Any other says what went wrong
_MAX_GREETING = 1000


class Scratch:
    def __init__(self, path: str, user: UnusedUser | None) -> None:
        self.path = path
        self._user = user
        os.mkdir(path, 0o700)
        if user:
            os.chown(path, user.id, user.id)

    def contents(self) -> list[os.DirEntry[str]]:
        return [*os.scandir(self.path), *(self._user.litter() if self._user else ())]

    def empty(self) -> None:
        remove((entry.path for entry in self.contents()), check=True)


def remove(paths: Iterable[str], check: bool = False) -> None:
    """Unlike `shutil.rmtree`, this copes with any depth and any mode."""
    folders = []
    for path in paths:
        try:
            os.unlink(path)  # which is quick, and keeps `chmod` from following a link
        except OSError:
            folders.append(path)
    if names := b"\0".join(map(os.fsencode, folders)):
        for command in ("chmod -Rf u+rwx", "rm -rf"):
            arguments = ["xargs", "-0", *command.split(), "--"]
            subprocess.run(arguments, input=names, check=check, start_new_session=True)


class Forker:
    def __init__(
        self,
        rules: Rules,
        reach: Reach | None,
        user: UnusedUser | None,
        shelf: Shelf,
        usual_packages: Collection[str],
    ) -> None:
        self.shelf = shelf
        self._usual = preloads(usual_packages)
        self._rules = rules
        self._reach = reach
        self._user = user
        self._home = tempfile.mkdtemp(prefix="numgrade-")
        os.chmod(self._home, 0o711)
        self._servers: dict[frozenset[str], ForkServer] = {}
        self._folders_made = 0
        self.free_folders: list[Scratch] = []

    def server(self, packages: Collection[str]) -> ForkServer:
        """This returns at once; a new server loads its libraries in the background."""
        modules = preloads(packages)
        modules = self._usual if modules and modules <= self._usual else modules
        if modules in self._servers and self._servers[modules].process.poll() is not None:
            self._servers.pop(modules).close()
        if modules not in self._servers:
            user = self._user.id if self._user else None
            setup = ServerSetup(self._home, self._rules, self._reach, user)
            self._servers[modules] = start_server(modules, setup)
        return self._servers[modules]

    def start(self, packages: Collection[str], memory_mb: int) -> "_Forked":
        if not self.free_folders:
            self._folders_made += 1
            self.free_folders.append(Scratch(f"{self._home}/{self._folders_made}", self._user))
        folder = self.free_folders.pop()
        self.shelf.link_into(folder.path, self._user.id if self._user else None)
        return _Forked(self, self.server(packages), folder, memory_mb)

    def close(self) -> None:
        for server in self._servers.values():
            server.close()
        remove([self._home])
        if self._user:
            self._user.close()


class _Forked:
    patience = 10.0

    def __init__(self, forker: Forker, server: ForkServer, folder: Scratch, memory_mb: int) -> None:
        self._forker, self._server, self._folder = forker, server, folder
        self._memory_mb = memory_mb
        self._channel, theirs = socket.socketpair()
        with theirs:
            self.pid = server.ask(Fork(folder.path, memory_mb), theirs.fileno())
        # A failure up to here is ours, and must not be taken for the student's.
        if (greeting := self._channel.recv(_MAX_GREETING)) != READY:
            self.kill()
            raise LaunchError(f"a worker could not enter its sandbox: {greeting.decode()}")
        self._channel.setblocking(False)
        self._poll = select.poll()
        self._poll.register(self._channel, select.POLLIN)

    def write(self, data: bytes | memoryview) -> int:
        try:
            return self._channel.send(data)
        except BlockingIOError:
            room = select.poll()
            room.register(self._channel, select.POLLOUT)
            return self._channel.send(data) if room.poll(TICK * 1000) else 0

    def read(self, timeout: float) -> bytes | None:
        return os.read(self._channel.fileno(), 1 << 16) if self._poll.poll(timeout * 1000) else None

    def overfills_disk(self) -> bool:
        links = self._forker.shelf.paths_in(self._folder.path)
        return is_overfull(self._folder.contents(), self._memory_mb, links)

    def kill(self) -> int | None:
        code = None
        with self._channel, contextlib.suppress(LaunchError):  # a server takes its workers along
            was_killed = _was_killed(self.pid)
            code = self._server.ask(Kill(self.pid))
            code = None if was_killed else code
        self._folder.empty()
        self._forker.free_folders.append(self._folder)
        return code

    def release(self) -> None:
        self.kill()


def _was_killed(pid: int) -> bool:
    """A worker can signal nobody, not even itself, so SIGKILL came from the system or a person."""
    try:
        exit_status = Path(f"/proc/{pid}/stat").read_bytes().split()[-1]
    except OSError:
        return False
    return int(exit_status) == signal.SIGKILL
