"""In a student's own check, refuse what the grader's sandbox would refuse.

This shows the rules before hand-in, on any system. It defends against nothing.
"""

import _multiprocessing
import errno
import os
import site
import sys
import traceback
import zoneinfo
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import autograder
from autograder.worker.faults import refuse

# Python's audit events.
_REFUSED = {
    *("subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.exec", "os.spawn"),
    *("os.posix_spawn", "os.startfile", "_winapi.CreateProcess", "os.kill", "os.killpg"),
    *("socket.getaddrinfo", "socket.gethostbyname", "resource.setrlimit"),
    *("os.chmod", "os.chown", "os.utime", "os.link", "os.symlink"),
}
_UNAUDITED = ("nice", "setpriority", "sched_setaffinity", "setsid", "mkfifo")  # of `os`
_LISTING = ("os.listdir", "os.scandir")
_CHANGING = {"os.mkdir": 1, "os.remove": 1, "os.rmdir": 1, "os.rename": 2}  # so many paths each
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_FONTS = (".ttf", ".ttc", ".otf", ".afm")
_SYSTEM = ("/usr/lib", "/etc/localtime", "/dev/urandom", *zoneinfo.TZPATH)

is_on = False


class _NotOnTheGrader(PermissionError, FileNotFoundError):
    """A file of this computer. The grader either lacks it or keeps it out of reach."""


def enter() -> None:
    """From here on, the working folder is this process's only one."""
    global is_on
    is_on = sys.dont_write_bytecode = True
    _clear_environment()
    # Making a lock between processes raises no audit event.
    _multiprocessing.SemLock = type("SemLock", (_multiprocessing.SemLock,), {"__new__": refuse})
    vars(os).update(dict.fromkeys(vars(os).keys() & _UNAUDITED, refuse))
    sys.addaudithook(_Rules().audit)


def _clear_environment() -> None:
    needed = ("SYSTEMROOT", "WINDIR", "PATH") if sys.platform == "win32" else ()  # to find DLLs
    for name in os.environ.keys() - needed:
        del os.environ[name]
    if sys.platform == "win32":
        os.environ["USERPROFILE"] = os.getcwd()


class _Rules:
    def __init__(self) -> None:
        libraries = [*sys.path, *site.getsitepackages(), *autograder.__path__, *_SYSTEM]
        self._writable = _resolved([os.getcwd(), os.devnull])
        self._readable = self._writable + _resolved(libraries)

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if (
            event in _REFUSED
            or (event == "socket.__new__" and not _is_making_socket_pair())
            or (event == "os.truncate" and not isinstance(arguments[0], int))
        ):
            refuse()
        elif event in _CHANGING:
            for path in arguments[: _CHANGING[event]]:
                if not (event == "os.mkdir" and os.path.exists(path)):  # that is its own error
                    self._require_writable(path, is_followed=False)
        elif event == "open" and arguments[2] & _WRITING:
            self._require_writable(arguments[0], is_followed=True)
        elif event == "open" or event in _LISTING:
            path = arguments[0] or os.curdir
            if os.path.exists(path) and not str(path).lower().endswith(_FONTS):
                _require(path, self._readable)

    def _require_writable(self, path: Any, is_followed: bool) -> None:
        """A link in the folder leads to the student's own copy of the course's large data."""
        if not isinstance(path, int):
            folder, name = (path, "") if is_followed else os.path.split(os.fsdecode(path))
            _require(os.path.join(os.path.realpath(os.fsdecode(folder)), name), self._writable)


def _resolved(paths: Iterable[str]) -> list[Path]:
    return [Path(os.path.realpath(path)) for path in paths]


def _require(path: Any, folders: list[Path]) -> None:
    if isinstance(path, int):  # it is open already
        return
    name = os.fsdecode(path)
    # Either will do, since an installed package may consist of links.
    forms = (Path(os.path.abspath(name)), Path(os.path.realpath(name)))
    if not any(form.is_relative_to(folder) for form in forms for folder in folders):
        raise _NotOnTheGrader(errno.EACCES, os.strerror(errno.EACCES), name)


def _is_making_socket_pair() -> bool:
    """`asyncio` needs one, and it reaches nobody else."""
    return any(
        frame.f_code.co_name.endswith("socketpair") for frame, _ in traceback.walk_stack(None)
    )
