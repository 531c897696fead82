"""`autograder release`: the zips that an assignment goes out in."""

import sys
from pathlib import Path

import click

from autograder.cli import options


@click.command()
@click.argument("assignment")
@options.out("dist", help="Where the zips go.")
@options.course
@options.unconfined
def release(assignment: str, out: Path, course: Path | None, unconfined: bool) -> None:
    """Write the handout, and the zip for Otter or Gradescope.

    Exits with 1, and writes neither, if the quick audit fails.
    """
    from autograder.audit import audit
    from autograder.audit.table import describe
    from autograder.course import find_course
    from autograder.gradebook.files import write_atomically
    from autograder.release import autograder_zip, handout
    from autograder.student.archive import zipped

    found = find_course(course)
    chosen = found.assignment(assignment)
    report = audit(chosen, quick=True, unconfined=unconfined)
    if report.flaws:
        print(describe([report]), "Nothing was released, because the audit failed.", sep="\n")
        sys.exit(1)

    # Everything is built before anything is written.
    files = handout.build(chosen, unconfined)
    zips = {
        "handout": {f"{assignment}/{name}": data for name, data in files.items()},
        "autograder": autograder_zip.build(chosen),
    }
    for kind, contents in zips.items():
        path = out / f"{assignment}-{kind}.zip"
        write_atomically(path, zipped(contents))
        print(f"Wrote {path}")
