"""Opens what the instructor points at."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from autograder.data.errors import UserError
from autograder.intake.records import Download, Submission


def read_class(path: Path, ignore: Sequence[Path] = ()) -> Download:
    if not path.is_dir():
        raise UserError(f"{path} is not a folder.")
    submissions = [
        Submission(
            student=entry.name if entry.is_dir() else entry.stem,
            origin=entry.name,
            read=partial(read_files, entry),
        )
        for entry in sorted(path.iterdir())
        if not entry.name.startswith(".") and entry not in ignore
    ]
    return Download("folder", submissions, [])


def read_files(path: Path) -> dict[str, bytes]:
    if path.is_file():
        return {path.name: path.read_bytes()}
    files = (file for file in sorted(path.rglob("*")) if file.is_file() and not file.is_symlink())
    return {file.relative_to(path).as_posix(): file.read_bytes() for file in files}
