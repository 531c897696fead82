"""Check the work as the grader will load it, and write the file to upload."""

import argparse
import contextlib
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.data.errors import UserError
from autograder.student import layout
from autograder.student.archive import zipped

if TYPE_CHECKING:
    from autograder.student.practice import Practice

_WARNINGS = {
    "not attempted": "not answered",
    "syntax": "a syntax error",
    "forbidden": "a call that is not allowed",
}


def hand_in(practice: "Practice", files: dict[str, bytes], chosen: str | None) -> Path:
    """Print how the work does and write its zip, whether or not it passes."""
    needed, card = practice.select(files, chosen)
    if not needed:
        raise UserError("no function has been filled in yet. Did you save your work?")
    results = [card.result(question) for question in card.questions]
    print(card.summary(results), end="\n\n")
    for kind, warning in _WARNINGS.items():
        if names := [r.name for r in results if any(f.kind == kind for f in r.failures)]:
            print(f"WARNING: {warning}: {', '.join(names)}")
    path = layout.FOLDER / f"{practice.brief.name}-submission.zip"
    path.write_bytes(zipped(needed))
    print(f"Upload {path}\nIt holds {', '.join(needed)}. If you change your work, make it again.")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", help="by default, the one with the most answers")
    file = parser.parse_args().file
    chosen = file and Path(os.path.relpath(Path(file).resolve(), layout.FOLDER)).as_posix()
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        layout.require_packages()
        from autograder.student.practice import Practice
        from autograder.worker.spawn import Spawner

        with contextlib.closing(Practice.in_folder(layout.FOLDER, Spawner(reuse=True))) as practice:
            hand_in(practice, layout.own_files(layout.FOLDER), chosen)
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
