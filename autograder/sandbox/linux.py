"""Confinement on Linux. A fork server prepares it once, and each worker enters it after the fork.

Files are kept out of reach by Landlock or, where there is none, by becoming an unused user.
Everything else (network, processes, signals, changing limits) is refused by seccomp.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import signal
import socket
import struct
import sys
import tempfile
import termios

import py_landlock as landlock

from autograder.sandbox.reach import Reach

_CLONE_THREAD = 0x10000
_SET_PDEATHSIG, _SET_SECCOMP, _SET_NO_NEW_PRIVS, _FILTER_MODE = 1, 22, 38, 2
_prctl = ctypes.CDLL(None, use_errno=True).prctl
_prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]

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


def why_no_landlock() -> str:
    """Nothing, if this process can use it."""
    try:
        landlock.get_abi_version()
    except landlock.LandlockNotAvailableError:
        return "this kernel has no Landlock"
    except landlock.LandlockDisabledError:
        return "Landlock is switched off in this kernel's lsm= boot option"
    except landlock.LandlockError:
        return "the container or service that this runs in forbids Landlock"
    return ""


class Confinement:
    def __init__(self, reach: Reach, user: int | None) -> None:
        """`user` is the uid to become, where there is no Landlock."""
        self._reach = reach
        self._user = user
        self._rulesets: dict[str, landlock.RulesetFd] = {}
        self._filter = ctypes.create_string_buffer(code := _build_filter())
        header = struct.pack("HP", len(code) // 8, ctypes.addressof(self._filter))
        self._program = ctypes.create_string_buffer(header)
        if user is not None:
            _open_side_doors(reach)

    def prepare(self, folder: str) -> None:
        """In the server, before a worker that will work in this folder is forked."""
        if self._user is None and folder not in self._rulesets:
            self._rulesets[folder] = _build_ruleset(self._reach, folder)

    def enter(self, folder: str) -> None:
        _call_prctl(_SET_NO_NEW_PRIVS, 1)
        if self._user is None:
            landlock.restrict_self(self._rulesets[folder], None)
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


def _build_filter() -> bytes:
    import pyseccomp as seccomp  # it needs libseccomp, which an unconfined run does without

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    with contextlib.suppress(OSError):  # before libseccomp 2.5 there is only the slower list
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

    def add(name: str, *conditions: seccomp.Arg, action: int = seccomp.ALLOW) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # it exists on this processor
            rules.add_rule(action, name, *conditions)

    for name in _HARMLESS.split():
        add(name)
    for name, (position, values) in _RESTRICTED.items():
        for value in values:
            add(name, seccomp.Arg(position, seccomp.EQ, value))
    # A worker shares its files with nobody, so locking one, as SQLite does, is only said to work.
    add("flock", action=seccomp.ERRNO(0))
    for command in (fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW):
        add("fcntl", seccomp.Arg(1, seccomp.EQ, command), action=seccomp.ERRNO(0))
    # Before its third version, Landlock lets a read-only open truncate a file.
    for name, position in (("open", 1), ("openat", 2)):
        for mask, value in (
            (os.O_TRUNC, 0),
            (os.O_ACCMODE, os.O_WRONLY),
            (os.O_ACCMODE, os.O_RDWR),
        ):
            add(name, seccomp.Arg(position, seccomp.MASKED_EQ, mask, value))
    # Threads, but no processes. The flags of clone3 can't be filtered, so libc is sent to clone.
    add("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    add("clone3", action=seccomp.ERRNO(errno.ENOSYS))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _build_ruleset(reach: Reach, folder: str) -> landlock.RulesetFd:
    access = landlock.AccessFs
    rights = {1: 13, 2: 14, 3: 15, 4: 15}.get(landlock.get_abi_version(), 16)
    everything = (1 << rights) - 1
    on_files = access.READ_FILE | access.WRITE_FILE | access.TRUNCATE
    read = access.READ_FILE | access.READ_DIR
    write = on_files | read | access.MAKE_REG | access.MAKE_DIR | access.REMOVE_FILE
    ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=everything))
    for paths, allowed in (
        ([*reach.readable, "/dev/urandom"], read),
        (reach.listable, access.READ_DIR),
        ([folder, os.devnull], write | access.REMOVE_DIR | access.REFER),
    ):
        for path in paths:
            mask = everything if os.path.isdir(path) else everything & on_files
            descriptor = os.open(path, os.O_PATH)
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed & mask, descriptor))
            os.close(descriptor)
    return ruleset


def _open_side_doors(reach: Reach) -> None:
    """Let another user import from a Python that lives under a private folder such as /root."""
    doors = {root: os.open(root, os.O_PATH) for root in reach.roots if os.path.isdir(root)}

    def through_door(path: str) -> str:
        real = os.path.realpath(path)
        root = max(
            (root for root in doors if f"{real}/".startswith(f"{root}/")), default="", key=len
        )
        return f"/proc/self/fd/{doors[root]}{real.removeprefix(root)}" if root else path

    searched = [vars(module).get("__path__") for module in list(sys.modules.values()) if module]
    for paths in (sys.path, *searched):
        if isinstance(paths, list):
            paths[:] = map(through_door, paths)
