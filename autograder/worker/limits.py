"""Limits on a worker's files and memory: the same in grading and in a student's own check."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

_MAX_FILE_BYTES = 16 << 20
_MAX_FOLDER_BYTES = 64 << 20
_MAX_ENTRIES = 1000
_MAX_OPEN_FILES = 64


def address_space() -> int:
    """The bytes that this process has mapped. Only Linux tells."""
    return int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")


def limit_resources(most_address_space: int | None) -> None:
    """From inside the worker, and for good. Windows has no such limits."""
    if sys.platform == "win32":
        return
    import resource

    for limit, value in (
        (resource.RLIMIT_AS, most_address_space),
        (resource.RLIMIT_FSIZE, _MAX_FILE_BYTES),
        (resource.RLIMIT_NOFILE, _MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        if value is not None:
            hard = resource.getrlimit(limit)[1]
            value = value if hard == resource.RLIM_INFINITY else min(value, hard)
            resource.setrlimit(limit, (value, value))


def is_overfull(contents: Iterable[os.DirEntry[str]]) -> bool:
    """From outside: whether a worker has written too much."""
    entries, total = list(contents), 0
    try:
        for count, entry in enumerate(entries):  # the list grows as folders are found
            total += (size := entry.stat(follow_symlinks=False).st_size)
            if size > _MAX_FILE_BYTES or total > _MAX_FOLDER_BYTES or count > _MAX_ENTRIES:
                return True
            if entry.is_dir(follow_symlinks=False):
                entries += os.scandir(entry.path)
    except FileNotFoundError:
        return False  # it is tidying up; the next tick looks again
    except OSError:
        return True  # nested too deep, or made unreadable
    return False
