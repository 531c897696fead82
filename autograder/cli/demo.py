"""`autograder demo`."""

import sys
from pathlib import Path
from typing import Any

import click

from autograder.cli import options
from autograder.data.errors import UserError


@click.command()
@options.out("grades/demo")
@options.course
@options.jobs
@options.unconfined
def demo(**given: Any) -> None:
    """Invent a class and grade it.

    Some of its work is right, some is wrong and some misbehaves.
    """
    from autograder.course import find_course
    from autograder.demo.classroom import STUDENTS, write_roster, write_submissions
    from autograder.gradebook.grading import Request, grade_class
    from autograder.gradebook.store import FILENAME
    from autograder.gradebook.summary import print_places, print_summary
    from autograder.reports import write_pages

    out: Path = given["out"]
    invented = out / "invented"
    if (out / FILENAME).exists() and not invented.is_dir():
        raise UserError(f"{out} holds real grades. Give the demo a folder of its own with --out")
    found = find_course(given["course"])
    if not found.names:
        raise UserError("this course has no assignment yet. Add one with `autograder new NAME`")
    invented.mkdir(parents=True, exist_ok=True)
    write_roster(roster := invented / "roster.csv")
    print(f"Grading {len(STUDENTS)} invented students, whose work is in {invented}")
    faults = []
    for number, name in enumerate(found.names):
        print()
        write_submissions(invented / name, found.assignment(name), number, unruly=number == 0)
        request = Request(assignment=name, submissions=invented / name, roster=roster, **given)
        outcome = grade_class(request, write_pages)
        print_summary(outcome, out)
        faults += outcome.faults
    print_places(out)
    print(f"\nStart by opening {out / 'report.html'} in a browser.")
    if faults:
        sys.exit(1)
