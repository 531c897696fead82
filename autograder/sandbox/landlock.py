"""The kernel's three Landlock calls, as <linux/landlock.h> declares them."""

import ctypes
import enum
import errno
import os
import struct
from collections.abc import Mapping

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # on every processor but Alpha and MIPS
_ASK_VERSION = _PATH_BENEATH = 1
_syscall = ctypes.CDLL(None, use_errno=True).syscall
_syscall.restype = ctypes.c_long


class Right(enum.IntFlag):
    EXECUTE = 1 << 0
    WRITE_FILE = 1 << 1
    READ_FILE = 1 << 2
    READ_DIR = 1 << 3
    REMOVE_DIR = 1 << 4
    REMOVE_FILE = 1 << 5
    MAKE_DIR = 1 << 7
    MAKE_REG = 1 << 8
    REFER = 1 << 13  # to move a file to another folder
    TRUNCATE = 1 << 14


_ON_FILES = Right.EXECUTE | Right.WRITE_FILE | Right.READ_FILE | Right.TRUNCATE
# How many rights each version of Landlock knows, named above or not. Later versions count as the
# last: a right that we don't know could refuse what right code needs.
_RIGHTS_KNOWN = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16}
_WHY_NOT = {
    errno.ENOSYS: "this kernel has no Landlock",
    errno.EOPNOTSUPP: "Landlock is switched off in this kernel's lsm= boot option",
}


def version() -> int:
    return _call(_CREATE_RULESET, 0, 0, _ASK_VERSION)


def why_unavailable() -> str:
    """Nothing, if this process can use Landlock."""
    try:
        version()
    except OSError as error:
        otherwise = "the container or service that this runs in forbids Landlock"
        return _WHY_NOT.get(error.errno or 0, otherwise)
    return ""


def make_ruleset(grants: Mapping[str, Right]) -> int:
    """The descriptor of rules that give these rights beneath these paths, and refuse all else."""
    known = (1 << _RIGHTS_KNOWN[min(version(), max(_RIGHTS_KNOWN))]) - 1
    handled = struct.pack("=Q", known)
    ruleset = _call(_CREATE_RULESET, handled, len(handled), 0)
    for path, rights in grants.items():
        possible = known if os.path.isdir(path) else known & _ON_FILES
        beneath = os.open(path, os.O_PATH)
        try:
            rule = struct.pack("=Qi", rights & possible, beneath)
            _call(_ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
        finally:
            os.close(beneath)
    return ruleset


def restrict_self(ruleset: int) -> None:
    """For good. It binds the calling thread, and those that it goes on to start."""
    _call(_RESTRICT_SELF, ruleset, 0)


def _call(*arguments: int | bytes) -> int:
    result = _syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"Landlock: {os.strerror(code)}")
    return result
