"""Check the work as the grader will load it, and write the file to upload."""

import argparse
import contextlib
import itertools
import os
import sys
import zipfile
import zlib
from pathlib import Path

from autograder.data.errors import UserError
from autograder.data.results import QuestionResult
from autograder.data.text import printable
from autograder.marking.wording import out_of
from autograder.reading.written import find_answers
from autograder.student import last_checks, layout
from autograder.student.archive import zipped
from autograder.student.practice import Practice
from autograder.worker.spawn import Spawner

_WARNINGS = {
    "not attempted": "not answered",
    "syntax": "a syntax error",
    "forbidden": "a call that is not allowed",
}


def hand_in(practice: Practice, files: dict[str, bytes], chosen: str | None) -> Path:
    """Print how the work does and write its zip, whether or not it passes."""
    needed, card = practice.select(files, chosen)
    if not needed:
        raise UserError("no question has been answered yet. Did you save your work?")
    results = [card.result(question) for question in card.questions]
    print(card.summary(results), end="\n\n")
    for kind, warning in _WARNINGS.items():
        if names := [r.name for r in results if any(f.kind == kind for f in r.failures)]:
            print(f"WARNING: {warning}: {', '.join(names)}")
    form = practice.brief.form
    answers = find_answers(needed, form, card.program.file) if form.places else {}
    if names := [name for name in form.places if answers[name].state != "found"]:
        print(f"WARNING: no written answer is in the place for: {', '.join(names)}")
    for name in card.questions:
        if callees := " and ".join(card.faulty_callees(name)):
            print(
                f"Note: {name} may earn more when graded, since it is tried with a right {callees}."
            )
    if card.program.file.endswith(".ipynb"):
        for difference in last_checks.differences(card):
            print(printable(difference))
    path = layout.FOLDER / f"{practice.brief.name}-submission.zip"
    _keep_better_zips(practice, path, results)
    path.write_bytes(zipped(needed))
    print(f"Upload {path}\nIt holds {', '.join(needed)}. If you change your work, make it again.")
    return path


def _keep_better_zips(practice: Practice, path: Path, results: list[QuestionResult]) -> None:
    """Move the last zip aside if it does better at any question, and warn of each such zip."""
    name = practice.brief.name
    for earlier in [*sorted(path.parent.glob(f"{name}-earlier-*.zip")), path]:
        if better := _does_better(practice, earlier, results):
            if earlier == path:
                spares = (path.with_name(f"{name}-earlier-{n}.zip") for n in itertools.count(1))
                earlier = path.rename(next(each for each in spares if not each.exists()))
            print(
                f"WARNING: an earlier zip does better at {', '.join(better)}.\n"
                f"  It is kept as {earlier.name}. Mend your work and hand in again, or upload "
                "that one."
            )


def _does_better(practice: Practice, path: Path, results: list[QuestionResult]) -> list[str]:
    """The questions at which this zip earns more, each with both scores."""
    try:
        with zipfile.ZipFile(path) as archive:
            _, card = practice.select({name: archive.read(name) for name in archive.namelist()})
    except (FileNotFoundError, zipfile.BadZipFile, zlib.error, UserError):  # it holds no work
        return []
    return [
        f"{now.name} ({out_of([then])}, and now {out_of([now])})"
        for now in results
        if now.failures and (then := card.result(now.name)).score > now.score
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", help="by default, the one with the most answers")
    file = parser.parse_args().file
    chosen = file and Path(os.path.relpath(Path(file).resolve(), layout.FOLDER)).as_posix()
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        with contextlib.closing(Practice.in_folder(layout.FOLDER, Spawner(reuse=True))) as practice:
            hand_in(practice, layout.own_files(layout.FOLDER), chosen)
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
