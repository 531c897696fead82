"""An assignment as it was released, apart from its course."""

import dataclasses
from pathlib import Path

import msgspec

from autograder.course import Assignment

_MANIFEST = "solutions/release.json"  # among the secrets, since it holds the seed


def pack(assignment: Assignment) -> dict[str, bytes]:
    """Its files, and a manifest with all else that it holds."""
    bare = dataclasses.replace(assignment, root=Path(), files=dict.fromkeys(assignment.files, b""))
    return assignment.files | {
        _MANIFEST: msgspec.json.format(msgspec.json.encode(bare, enc_hook=str))
    }


def unpack(folder: Path) -> Assignment:
    manifest = (folder / _MANIFEST).read_bytes()
    bare = msgspec.json.decode(manifest, type=Assignment, dec_hook=lambda _, root: folder / root)
    files = {path: (folder / path).read_bytes() for path in bare.files}
    return dataclasses.replace(bare, files=files)
