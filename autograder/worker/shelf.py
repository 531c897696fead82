"""An assignment's large data. It lies in one place, and each worker's folder has links to it.

Small files are copied to each worker instead, so that its code may change them.
"""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

_COPIED_BYTES = 4 << 20
_COPIED_FILES = 200


def to_shelve(provided: Mapping[str, bytes]) -> tuple[str, ...]:
    """The files that are too large to copy, and the top folders that hold too many."""
    sizes = {path: len(data) for path, data in provided.items() if not path.endswith(".py")}
    tops = Counter(path.partition("/")[0] for path in sizes)
    for module in provided.keys() - sizes.keys():  # code is never shelved
        del tops[module.partition("/")[0]]
    shelved, total = [top for top, count in tops.items() if count > _COPIED_FILES], 0
    others = [path for path in sizes if tops[path.partition("/")[0]] <= _COPIED_FILES]
    for count, path in enumerate(sorted(others, key=sizes.__getitem__)):
        total += sizes[path]
        if total > _COPIED_BYTES or count >= _COPIED_FILES:
            shelved.append(path)
    return tuple(sorted(shelved))


def unshelved(provided: Mapping[str, bytes], shelved: Collection[str]) -> dict[str, bytes]:
    names = set(shelved)
    return {
        path: data
        for path, data in provided.items()
        if names.isdisjoint([path, path.partition("/")[0]])
    }


class Shelf(NamedTuple):
    folder: Path = Path()
    names: tuple[str, ...] = ()  # of the files and folders in it

    def link_into(self, folder: str | Path, owner: int | None = None) -> None:
        """`owner` is the worker's user id, if that is not ours."""
        for name in self.names:
            source, link = self.folder / name, Path(folder, name)
            if source.is_dir() and link.is_dir() and not link.is_symlink():
                Shelf(source, tuple(os.listdir(source))).link_into(link, owner)
            if os.path.lexists(link) or not source.exists():
                continue
            link.parent.mkdir(parents=True, exist_ok=True)
            if sys.platform == "win32":  # where a link needs special rights
                (shutil.copytree if source.is_dir() else shutil.copyfile)(source, link)
                continue
            link.symlink_to(source)
            if owner is not None:
                for parent in Path(name).parents[:-1]:
                    os.chown(folder / parent, owner, owner)

    def paths_in(self, folder: str) -> set[str]:
        return {str(Path(folder, name)) for name in self.names}


NO_SHELF = Shelf()
