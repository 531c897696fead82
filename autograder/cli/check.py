"""`autograder check`: one submission, explained in the terminal."""

import sys
from decimal import Decimal
from pathlib import Path

import click

from autograder.cli import options


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--hidden", is_flag=True, help="Run the hidden checks too.")
@click.option("--assignment", metavar="NAME", help="By default, told from what the file defines.")
@options.course
@options.unconfined
def check(
    file: Path, hidden: bool, assignment: str | None, course: Path | None, unconfined: bool
) -> None:
    """Check one submission.

    FILE is a script, notebook, folder or zip. Exits with 1 if any check fails.
    """
    from autograder.sandbox.server_handle import head_start

    click.get_current_context().with_resource(head_start())

    from autograder.course import find_course
    from autograder.data.results import format_points
    from autograder.grading.staff import open_marker
    from autograder.lms import read_files
    from autograder.marking.wording import report

    files = read_files(file)
    found = find_course(course)
    chosen = found.assignment(assignment or found.recognise(files))
    with open_marker(chosen, hidden=hidden, unconfined=unconfined) as marker:
        result = marker.mark(files)
    print(report(result))
    if not hidden and result.questions:
        points = sum((check.points for check in chosen.hidden_checks), Decimal(0))
        print(f"Hidden checks, which were not run, are worth {format_points(points)} more.")
    if not result.questions or any(question.failures for question in result.questions):
        sys.exit(1)
