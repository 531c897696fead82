"""Without Landlock, root confines a judge's workers by making them a user that nobody else is."""

import contextlib
import grp
import os
import pwd
import socket
from pathlib import Path

import psutil

# Such a user can also write wherever everybody can.
_SHARED = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")
_HIGHEST_ID = 1 << 30
_CANDIDATES = 2000


class UnusedUser:
    """Its `id`, for user and group alike, is kept from other judges until `close`."""

    def __init__(self) -> None:
        taken = {entry.pw_uid for entry in pwd.getpwall()} | {
            each.gr_gid for each in grp.getgrall()
        }
        taken |= {_owner(entry) for entry in _shared_entries()}
        processes = psutil.process_iter(["uids"])
        taken |= {uid for process in processes for uid in process.info["uids"] or ()}
        self._claim = socket.socket(socket.AF_UNIX)
        for self.id in sorted(_mapped("uid") & _mapped("gid") - taken, reverse=True):
            with contextlib.suppress(OSError):
                self._claim.bind(f"\0numgrade-user-{self.id}")  # a name that ends with its holder
                return
        self._claim.close()
        raise LookupError("no user id is free")

    def litter(self) -> list[os.DirEntry[str]]:
        return [entry for entry in _shared_entries() if _owner(entry) == self.id]

    def close(self) -> None:
        self._claim.close()


def _mapped(kind: str) -> set[int]:
    """The highest ids that exist here. A rootless container has some 65,000, or only root."""
    path = Path(f"/proc/self/{kind}_map")
    ids: set[int] = set()
    for line in path.read_text().splitlines() if path.exists() else [f"0 0 {_HIGHEST_ID}"]:
        first, _, count = map(int, line.split())
        ids.update(range(max(first, 1), min(first + count, _HIGHEST_ID))[-_CANDIDATES:])
    return ids


def _shared_entries() -> list[os.DirEntry[str]]:
    return [entry for folder in filter(os.path.isdir, _SHARED) for entry in os.scandir(folder)]


def _owner(entry: os.DirEntry[str]) -> int:
    try:
        return entry.stat(follow_symlinks=False).st_uid
    except FileNotFoundError:
        return 0
