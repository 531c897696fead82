"""`autograder init`: an editable copy of the course."""

from pathlib import Path
from typing import Annotated

import typer


def init(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="Where the course will live.")],
    empty: Annotated[
        bool, typer.Option("--empty", help="Leave out the built-in assignments.")
    ] = False,
) -> None:
    """Make a course of your own, with a new secret seed. Nothing is overwritten."""
    from autograder.course.scaffold import init_course

    init_course(directory, empty)
    print(f"Your course is in {directory}. Keep its solutions folder from students.")
    print("In that folder, `autograder new NAME` adds an assignment; `autograder audit` tests all.")
