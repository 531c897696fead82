"""`autograder generate`: bring the skeletons and the handouts' tails up to date."""

from typing import Annotated

import typer

from autograder.cli.options import CourseDir


def generate(
    assignment: Annotated[
        str | None, typer.Argument(metavar="[ASSIGNMENT]", help="By default, all of them.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit with 1 if any is stale.")
    ] = False,
    course: CourseDir = None,
) -> None:
    """Write the skeletons in student_template/, and each handout's points and rules."""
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
        raise typer.Exit(1)
