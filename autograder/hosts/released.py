"""An assignment as it was released, apart from its course."""

from pathlib import Path

import msgspec

from autograder.course import Assignment
from autograder.course.settings import AssignmentSettings
from autograder.data.settings import Rules

_MANIFEST = "solutions/release.json"  # among the secrets, since it holds the seed


class _Manifest(msgspec.Struct):
    name: str
    settings: AssignmentSettings
    rules: Rules
    seed: str
    paths: list[str]
    others: dict[str, list[str]]


def pack(assignment: Assignment) -> dict[str, bytes]:
    manifest = _Manifest(
        assignment.name,
        assignment.settings,
        assignment.rules,
        assignment.seed,
        list(assignment.files),
        assignment.others,
    )
    return assignment.files | {_MANIFEST: msgspec.json.format(msgspec.json.encode(manifest))}


def unpack(folder: Path) -> Assignment:
    fields = msgspec.structs.asdict(
        msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=_Manifest)
    )
    files = {path: (folder / path).read_bytes() for path in fields.pop("paths")}
    return Assignment(root=folder, files=files, **fields)
