"""`autograder audit`: test the checks themselves."""

import os
import sys
from pathlib import Path

import click

from autograder.cli import options


@click.command()
@click.argument("assignment", required=False)
@click.option("--quick", is_flag=True, help="No mutants, and one seed.")
@click.option(
    "--seeds",
    type=options.COUNT,
    metavar="N",
    help="Seeds to try, the course's first. By default 3.",
)
@options.jobs
@options.course
@options.unconfined
def audit(
    assignment: str | None,
    quick: bool,
    seeds: int | None,
    jobs: int | None,
    course: Path | None,
    unconfined: bool,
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
        sys.exit(1)
