"""The data files that needed code names, to be laid in the working folder."""

import posixpath
from collections.abc import Iterable, Mapping

MAX_DATA = 10_000_000  # bytes of a student's own data files, in all


def named_files(files: Mapping[str, bytes], strings: Iterable[str], graded: str) -> dict[str, str]:
    """Where the code will look for a file, and which of the student's files that is."""
    written: dict[str, set[str]] = {}
    for text in strings:
        path = posixpath.normpath(text.replace("\\", "/"))
        written.setdefault(posixpath.basename(path), set()).add(path)

    folder = graded[: graded.rfind("/") + 1]
    found: dict[str, str] = {}
    room = MAX_DATA
    for path in sorted(files, key=lambda path: (not path.startswith(folder), path.count("/"))):
        if spellings := written.get(posixpath.basename(path)):
            for place in sorted({path.removeprefix(folder), *spellings} - found.keys()):
                if _stays_inside(place) and len(files[path]) <= room:
                    found[place] = path
                    room -= len(files[path])
    return found


def _stays_inside(path: str) -> bool:
    return not ({"", ".."} & set(path.split("/")) or ":" in path or "\0" in path)
