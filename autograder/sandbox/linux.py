"""Confinement on Linux. A fork server prepares it once, and each worker enters it after the fork.

Files are kept out of reach by Landlock or, where there is none, by becoming an unused user.
Everything else (network, processes, signals, changing limits) is refused by seccomp.
"""

import ctypes
import os
import signal
import struct
import sys

from autograder.sandbox import landlock, seccomp
from autograder.sandbox.landlock import Right
from autograder.sandbox.reach import Reach

_SET_PDEATHSIG, _SET_SECCOMP, _SET_NO_NEW_PRIVS, _FILTER_MODE = 1, 22, 38, 2
_prctl = ctypes.CDLL(None, use_errno=True).prctl
_prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]

_READ = Right.READ_FILE | Right.READ_DIR
_WRITE = Right.WRITE_FILE | Right.TRUNCATE | Right.MAKE_REG | Right.MAKE_DIR
_REMOVE = Right.REMOVE_FILE | Right.REMOVE_DIR | Right.REFER


class Confinement:
    def __init__(self, reach: Reach, user: int | None) -> None:
        """`user` is the uid to become, where there is no Landlock."""
        self._reach = reach
        self._user = user
        self._rulesets: dict[str, int] = {}
        self._filter = ctypes.create_string_buffer(code := seccomp.worker_filter())
        header = struct.pack("HP", len(code) // 8, ctypes.addressof(self._filter))
        self._program = ctypes.create_string_buffer(header)
        if user is not None:
            _import_through_descriptors(reach)

    def prepare(self, folder: str) -> None:
        """In the server, before a worker that will work in this folder is forked."""
        if self._user is None and folder not in self._rulesets:
            self._rulesets[folder] = landlock.make_ruleset(_grants(self._reach, folder))

    def enter(self, folder: str) -> None:
        _call_prctl(_SET_NO_NEW_PRIVS, 1)
        if self._user is None:
            landlock.restrict_self(self._rulesets[folder])
        else:
            os.umask(0o077)
            os.setgroups([])
            os.setgid(self._user)
            os.setuid(self._user)
            die_with_parent()  # a change of user undid it
        for ruleset in self._rulesets.values():
            os.close(ruleset)
        _call_prctl(_SET_SECCOMP, _FILTER_MODE, ctypes.addressof(self._program))


def die_with_parent() -> None:
    _call_prctl(_SET_PDEATHSIG, signal.SIGKILL)


def _call_prctl(option: int, first: int, second: int = 0) -> None:
    if _prctl(option, first, second, 0, 0):
        raise OSError(ctypes.get_errno(), f"prctl({option}) failed")


def _grants(reach: Reach, folder: str) -> dict[str, Right]:
    return (
        dict.fromkeys(reach.listable, Right.READ_DIR)
        | dict.fromkeys([*reach.readable, "/dev/urandom"], _READ)
        | dict.fromkeys([folder, os.devnull], _READ | _WRITE | _REMOVE)
    )


def _import_through_descriptors(reach: Reach) -> None:
    """Let another user import from a Python that lives under a private folder such as /root."""
    opened = {root: os.open(root, os.O_PATH) for root in reach.roots if os.path.isdir(root)}

    def reachable(path: str) -> str:
        real = os.path.realpath(path)
        above = [root for root in opened if f"{real}/".startswith(f"{root}/")]
        root = max(above, default="", key=len)
        return f"/proc/self/fd/{opened[root]}{real.removeprefix(root)}" if root else path

    searched = [vars(module).get("__path__") for module in list(sys.modules.values()) if module]
    for paths in (sys.path, *searched):
        if isinstance(paths, list):
            paths[:] = map(reachable, paths)
