"""`autograder audit`: test the checks themselves."""

import os
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import CourseDir, Jobs, Unconfined


def audit(
    assignment: Annotated[
        str | None, typer.Argument(metavar="[ASSIGNMENT]", help="By default, all of them.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="No mutants, and one seed.")] = False,
    seeds: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Seeds to try, the course's first. By default 3."),
    ] = None,
    jobs: Jobs = None,
    course: CourseDir = None,
    unconfined: Unconfined = False,
) -> None:
    """Test the checks themselves. Exits with 1 if they have a flaw."""
    from autograder.audit import audit_all
    from autograder.audit.table import describe
    from autograder.course import find_course

    found = find_course(course)
    chosen = [found.assignment(name) for name in ([assignment] if assignment else found.names)]
    reports = audit_all(chosen, quick, seeds, unconfined, jobs)
    print(describe(reports).replace(f" {Path.cwd()}{os.sep}", " "))
    if any(report.flaws for report in reports):
        raise typer.Exit(1)
