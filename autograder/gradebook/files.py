"""Writing into the results folder without ever leaving half a file."""

import hashlib
import os
import re
from pathlib import Path

_PLAIN = re.compile(r"[\w@+(][\w@+(),.' -]*(?<![. ])")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_NAME_BYTES = 120


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the new, whatever stops us. The caller holds the store."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content)
        os.replace(draft, path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error


def safe_name(student: str, *, distinct: bool = False) -> str:
    """A file name, less its extension, that any system accepts: the id itself where it can be.

    Any other, and a `distinct` one, ends in a digest of the id, so that no two ids share it.
    """
    encoded = student.encode()
    plain = _PLAIN.fullmatch(student) and not _DEVICE.fullmatch(student)
    if plain and len(encoded) <= _NAME_BYTES and not distinct:
        return student
    readable = re.sub(r"\W+", "_", student)[:30]
    return f"{readable}~{hashlib.sha256(encoded).hexdigest()[:12]}"
