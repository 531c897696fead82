"""The system calls that a worker may make. The system's libseccomp compiles them to a filter."""

import ctypes
import errno
import fcntl
import os
import socket
import tempfile
import termios
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# From <seccomp.h>. An action is to allow a call, or to skip it and give this plus an error number.
ALLOW, SKIP = 0x7FFF0000, 0x00050000
_EQUAL, _EQUAL_UNDER_MASK = 4, 7
_OPTIMIZE, _AS_TREE = 8, 2
_CLONE_THREAD = 0x10000

_HARMLESS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate fsync
    fdatasync stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    mmap munmap mremap mprotect brk mbind futex membarrier set_robust_list rseq sched_yield
    sched_getaffinity getcpu rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait sigaltstack
    restart_syscall alarm setitimer getitimer pause nanosleep clock_nanosleep clock_gettime
    clock_getres gettimeofday time times getrusage getrlimit poll ppoll select pselect6 getpid
    gettid getppid getuid geteuid getgid getegid uname sysinfo getrandom exit exit_group
    umask getgroups statfs fstatfs epoll_create1 epoll_ctl epoll_wait epoll_pwait
    getsockname recvfrom msync
"""
# Calls that are harmless only with these values of one argument.
_RESTRICTED = {
    "fcntl": (1, [0, 1, 2, 3, 1030]),  # duplicate and read flags; F_SETOWN could signal others
    "ioctl": (1, [termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO]),
    "madvise": (2, [0, 1, 2, 3, 4, 8, 14, 15]),  # advice on one's own pages
    "prlimit64": (2, [0]),  # reading a limit
    # `asyncio` wakes itself through two joined sockets, which can reach no other.
    "socketpair": (1, [socket.SOCK_STREAM | socket.SOCK_CLOEXEC]),
    "sendto": (4, [0]),
}


class _Condition(ctypes.Structure):
    """A `scmp_arg_cmp`. Under a mask, the first operand is the mask and the second the value."""

    _fields_ = [
        ("position", ctypes.c_uint),
        ("comparison", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    ]


class Rule(NamedTuple):
    call: str
    action: int
    condition: _Condition | None = None


def worker_filter() -> bytes:
    return compile_filter(_worker_rules(), otherwise=SKIP + errno.EPERM)


def _worker_rules() -> Iterator[Rule]:
    for call in _HARMLESS.split():
        yield Rule(call, ALLOW)
    for call, (position, values) in _RESTRICTED.items():
        for value in values:
            yield Rule(call, ALLOW, _Condition(position, _EQUAL, value))
    # A worker shares its files with nobody, so locking one, as SQLite does, is only said to work.
    yield Rule("flock", SKIP)
    for command in (fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW):
        yield Rule("fcntl", SKIP, _Condition(1, _EQUAL, command))
    # Before its third version, Landlock lets a read-only open truncate a file.
    for call, position in (("open", 1), ("openat", 2)):
        yield Rule(call, ALLOW, _Condition(position, _EQUAL_UNDER_MASK, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            yield Rule(call, ALLOW, _Condition(position, _EQUAL_UNDER_MASK, os.O_ACCMODE, mode))
    # Threads, but no processes. The flags of clone3 can't be filtered, so libc is sent to clone.
    yield Rule("clone", ALLOW, _Condition(0, _EQUAL_UNDER_MASK, _CLONE_THREAD, _CLONE_THREAD))
    yield Rule("clone3", SKIP + errno.ENOSYS)


def load_library() -> ctypes.CDLL:
    """It raises OSError where libseccomp is missing, which an unconfined run does without."""
    return ctypes.CDLL("libseccomp.so.2")


def compile_filter(rules: Iterable[Rule], otherwise: int) -> bytes:
    """A BPF program. A call in another processor's convention kills the caller."""
    library = load_library()
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(otherwise))
    try:
        library.seccomp_attr_set(context, _OPTIMIZE, _AS_TREE)  # refused before 2.5, and optional
        for call, action, condition in rules:
            number = library.seccomp_syscall_resolve_name(call.encode())
            if number >= 0:  # it exists on this processor
                conditions = (1, ctypes.byref(condition)) if condition else (0, None)
                _check(library.seccomp_rule_add_array(context, action, number, *conditions))
        with tempfile.TemporaryFile() as file:
            _check(library.seccomp_export_bpf(context, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(context)


def _check(status: int) -> None:
    if status < 0:
        raise OSError(-status, f"libseccomp: {os.strerror(-status)}")
