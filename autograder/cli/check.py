"""`autograder check`: one submission, explained in the terminal."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import CourseDir, Unconfined


def check(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A script, notebook, folder or zip.")
    ],
    hidden: Annotated[bool, typer.Option("--hidden", help="Run the hidden checks too.")] = False,
    assignment: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="By default, told from what the file defines."),
    ] = None,
    course: CourseDir = None,
    unconfined: Unconfined = False,
) -> None:
    """Check one submission. Exits with 1 if any check fails."""
    from autograder.course import find_course
    from autograder.data.results import format_points
    from autograder.engine.grader import open_grader
    from autograder.intake import read_files
    from autograder.marking.text import report

    files = read_files(file)
    found = find_course(course)
    chosen = found.assignment(assignment or found.recognise(files))
    with open_grader(chosen, hidden=hidden, unconfined=unconfined) as grader:
        result = grader.mark(files)
    print(report(result))
    if not hidden and result.questions:
        points = sum((check.points for check in chosen.hidden_checks), Decimal(0))
        print(f"Hidden checks, which were not run, are worth {format_points(points)} more.")
    if not result.questions or any(question.failures for question in result.questions):
        raise typer.Exit(1)
