"""Limits on a worker's files and memory: the same in grading and in a student's own check."""

import os
import sys
from collections.abc import Iterable, Set
from pathlib import Path

_LEAST_FILE_MB = 16
_MEMORY_PER_FILE = 24  # a larger assignment saves larger models
_FILES_PER_FOLDER = 4  # of the largest size
_MAX_ENTRIES = 1000
_MAX_OPEN_FILES = 64


def address_space() -> int:
    """The bytes that this process has mapped. Only Linux tells."""
    return int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")


def _most_file_bytes(memory_mb: int) -> int:
    return max(_LEAST_FILE_MB, memory_mb // _MEMORY_PER_FILE) << 20


def limit_resources(loaded: int | None, memory_mb: int) -> None:
    """From inside the worker, and for good. Windows has no such limits.

    `loaded` is the address space that the libraries take, where that is known.
    """
    if sys.platform == "win32":
        return
    import resource

    for limit, value in (
        (resource.RLIMIT_AS, loaded and loaded + (memory_mb << 20)),
        (resource.RLIMIT_FSIZE, _most_file_bytes(memory_mb)),
        (resource.RLIMIT_NOFILE, _MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        if value is not None:
            hard = resource.getrlimit(limit)[1]
            value = value if hard == resource.RLIM_INFINITY else min(value, hard)
            resource.setrlimit(limit, (value, value))


def is_overfull(contents: Iterable[os.DirEntry[str]], memory_mb: int, given: Set[str]) -> bool:
    """From outside: whether a worker has written too much. The `given` paths don't count."""
    entries, total = [entry for entry in contents if entry.path not in given], 0
    most = _most_file_bytes(memory_mb)
    try:
        for count, entry in enumerate(entries):  # the list grows as folders are found
            total += (size := entry.stat(follow_symlinks=False).st_size)
            if size > most or total > _FILES_PER_FOLDER * most or count > _MAX_ENTRIES:
                return True
            if entry.is_dir(follow_symlinks=False):
                entries += (each for each in os.scandir(entry.path) if each.path not in given)
    except FileNotFoundError:
        return False  # it is tidying up; the next tick looks again
    except OSError:
        return True  # nested too deep, or made unreadable
    return False
