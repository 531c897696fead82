"""The command that looks for copying."""

from pathlib import Path

import click

from autograder.cli import options
from autograder.data.errors import UserError


@click.command()
@click.argument("assignment")
@click.option(
    "--earlier",
    type=options.PATH,
    multiple=True,
    metavar="PATH",
    help="Also compare with an earlier term: its results folder or its download. Repeatable.",
)
@click.option(
    "--write-folders",
    type=options.PATH,
    metavar="DIR",
    help="Compare nothing, and write the submissions out for MOSS, JPlag or Dolos.",
)
@options.out()
@options.course
def similar(
    assignment: str,
    earlier: tuple[Path, ...],
    write_folders: Path | None,
    out: Path,
    course: Path | None,
) -> None:
    """List the pairs whose work shares what is rare in this class.

    It is evidence for staff to read. No score changes, and no student is told.
    """
    from autograder.reports.terminal import say
    from autograder.workflow.similar import compare_class, export_folders

    if write_folders and earlier:
        raise UserError("--write-folders writes one term. Give an earlier one as --out instead.")
    if write_folders:
        say(*export_folders(assignment, out, course, write_folders))
    else:
        say(*compare_class(assignment, out, course, earlier))
