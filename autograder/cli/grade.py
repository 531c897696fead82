"""`autograder grade`."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from autograder.cli import options


@click.command()
@click.argument("assignment")
@click.argument("submissions", type=options.PATH, required=False)
@click.option(
    "--roster",
    type=options.PATH,
    metavar="FILE",
    help="The class, as any LMS exports it. Remembered.",
)
@options.out()
@options.course
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--preview", is_flag=True, help="Show what would move; save nothing.")
@click.option("--again", is_flag=True, help="Run even the work that has not changed.")
@click.option(
    "--replace", is_flag=True, help="Count these submissions even where newer ones are held."
)
@options.unconfined
def grade(**given: Any) -> None:
    """Grade a class, and write its gradebook, feedback and report.

    SUBMISSIONS is a folder or an LMS's download. Leave it out to update what was graded before.
    Only what has changed is run again. Exits with 1 if the grader itself failed on anyone.
    """
    from autograder.sandbox.server_handle import head_start

    click.get_current_context().with_resource(head_start(_is_one(given["submissions"])))

    from autograder.gradebook.grading import Request, grade_class
    from autograder.gradebook.summary import print_places, print_summary
    from autograder.reports import write_pages

    request = Request(**given)
    outcome = grade_class(request, write_pages)
    print_summary(outcome, request.out, preview=request.preview)
    if not request.preview:
        print_places(request.out, outcome.assignment)
    if outcome.faults:
        sys.exit(1)


def _is_one(submissions: Path | None) -> bool:
    """Whether this looks like a single student's work, told without reading it."""
    if submissions and submissions.is_dir():
        return len(os.listdir(submissions)) == 1
    return submissions is not None and submissions.suffix in (".py", ".ipynb")
