"""`autograder new`: one more assignment."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.generate import generate


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Students will hand in NAME.py.")],
    course: Annotated[
        Path, typer.Option(metavar="DIR", help="A course made by `autograder init`.")
    ] = Path(),
) -> None:
    """Add a small working assignment to your course, for you to edit."""
    from autograder.course.scaffold import new_assignment

    new_assignment(course.absolute(), name)
    generate(name, course=course)
    print(f"Edit solutions/{name} and assignments/{name}, then run `autograder audit {name}`.")
