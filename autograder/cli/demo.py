"""`autograder demo`."""

from pathlib import Path
from typing import Any

import click

from autograder.cli import options
from autograder.cli.grade import grade
from autograder.data.errors import UserError


@click.command()
@options.out("grades/demo")
@options.course
@options.jobs
@options.unconfined
def demo(**given: Any) -> None:
    """Invent a class of right, wrong and misbehaving students, and grade it."""
    from autograder.course import find_course
    from autograder.demo.classroom import STUDENTS, write_roster, write_submissions
    from autograder.gradebook.store import FILENAME

    out: Path = given["out"]
    invented = out / "invented"
    if (out / FILENAME).exists() and not invented.is_dir():
        raise UserError(f"{out} holds real grades. Give the demo a folder of its own with --out")
    found = find_course(given["course"])
    invented.mkdir(parents=True, exist_ok=True)
    write_roster(roster := invented / "roster.csv")
    print(f"Grading {len(STUDENTS)} invented students, whose work is in {invented}")
    for number, name in enumerate(found.names):
        print()
        write_submissions(invented / name, found.assignment(name), number, unruly=number == 0)
        click.get_current_context().invoke(
            grade, assignment=name, submissions=invented / name, roster=roster, **given
        )
    print(f"\nOpen {out / 'report.html'} in a browser. The grades are in {out / 'gradebook.csv'}")
