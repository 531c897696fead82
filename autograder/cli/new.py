"""`autograder new`: one more assignment."""

from pathlib import Path

import click

from autograder.cli import options
from autograder.cli.generate import generate


@click.command()
@click.argument("name")
@click.option(
    "--course",
    type=options.PATH,
    default=".",
    metavar="DIR",
    help="A course made by `autograder init`.",
)
def new(name: str, course: Path) -> None:
    """Add a small working assignment to your course, to edit."""
    from autograder.course.scaffold import new_assignment

    new_assignment(course.absolute(), name)
    click.get_current_context().invoke(generate, assignment=name, course=course)
    print(f"Edit solutions/{name} and assignments/{name}, then run `autograder audit {name}`.")
