"""`autograder init`: an editable copy of the course."""

from pathlib import Path

import click

from autograder.cli import options


@click.command()
@click.argument("directory", type=options.PATH, metavar="DIR")
@click.option("--empty", is_flag=True, help="Leave out the built-in assignments.")
def init(directory: Path, empty: bool) -> None:
    """Make a course of your own, with a new secret seed. Nothing is overwritten."""
    from autograder.course.scaffold import init_course

    init_course(directory, empty)
    print(f"Your course is in {directory}. Keep its solutions folder from students.")
    print("In that folder, `autograder new NAME` adds an assignment; `autograder audit` tests all.")
