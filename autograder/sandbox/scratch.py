"""The one folder in which a worker may write. It is emptied after every worker."""

import os
import subprocess
from collections.abc import Iterable

MAX_BYTES = 64 << 20
MAX_ENTRIES = 1000
# Without Landlock, a worker can also write wherever everybody can.
_SHARED = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")


class Scratch:
    def __init__(self, path: str, user: int | None) -> None:
        self.path = path
        self._user = user
        os.mkdir(path, 0o700)
        if user is not None:
            os.chown(path, user, user)

    def _litter(self) -> list[os.DirEntry[str]]:
        entries = list(os.scandir(self.path))
        for folder in filter(os.path.isdir, _SHARED) if self._user is not None else ():
            entries += [entry for entry in os.scandir(folder) if _owner(entry) == self._user]
        return entries

    def is_overfull(self) -> bool:
        entries, size = self._litter(), 0
        try:
            for count, entry in enumerate(entries):  # the list grows as folders are found
                size += entry.stat(follow_symlinks=False).st_size
                if size > MAX_BYTES or count > MAX_ENTRIES:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    entries += os.scandir(entry.path)
        except FileNotFoundError:
            return False  # it is tidying up; the next tick looks again
        except OSError:
            return True  # nested too deep, or made unreadable
        return False

    def empty(self) -> None:
        remove((entry.path for entry in self._litter()), check=True)


def remove(paths: Iterable[str], check: bool = False) -> None:
    """Unlike `shutil.rmtree`, this copes with any depth and any mode."""
    if names := b"\0".join(map(os.fsencode, paths)):
        for command in ("chmod -Rf u+rwx", "rm -rf"):
            arguments = ["xargs", "-0", *command.split(), "--"]
            subprocess.run(arguments, input=names, check=check, start_new_session=True)


def _owner(entry: os.DirEntry[str]) -> int | None:
    try:
        return entry.stat(follow_symlinks=False).st_uid
    except FileNotFoundError:
        return None
