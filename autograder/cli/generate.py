"""`autograder generate`: bring the skeletons and the handouts' tails up to date."""

import sys
from pathlib import Path

import click

from autograder.cli import options


@click.command()
@click.argument("assignment", required=False)
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if any is stale.")
@options.course
def generate(assignment: str | None, check: bool, course: Path | None) -> None:
    """Bring the skeletons and handouts up to date.

    Writes the skeletons in student_template/, and each handout's points and rules.
    """
    from autograder.course import find_course
    from autograder.gradebook.files import write_atomically
    from autograder.release.generated import stale

    found = find_course(course)
    names = [assignment] if assignment else found.names
    files = {path: text for name in names for path, text in stale(found.assignment(name)).items()}
    for path, text in files.items():
        if not check:
            write_atomically(path, text.encode())
        print("Stale:" if check else "Wrote", path.relative_to(found.root))
    if not files:
        print("Everything is up to date.")
    elif check:
        print("Run `autograder generate`.")
        sys.exit(1)
