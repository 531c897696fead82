"""`autograder export`."""

from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import CourseDir, OutDir
from autograder.data.errors import UserError


class Target(StrEnum):
    canvas = "canvas"
    moodle = "moodle"
    blackboard = "blackboard"
    brightspace = "brightspace"
    otter = "otter"


Lms = Annotated[
    Target, typer.Argument(metavar="LMS", case_sensitive=False, help=f"{', '.join(Target)}.")
]
Into = Annotated[
    Path | None,
    typer.Option("--into", metavar="FILE", help="The grade sheet, freshly downloaded."),
]
Only = Annotated[str | None, typer.Option("--assignment", metavar="NAME", help="Only this one.")]
Title = Annotated[
    str | None,
    typer.Option("--column", metavar="TITLE", help="Its column, if that has another name."),
]
OutOf = Annotated[
    float | None,
    typer.Option("--out-of", min=0.01, max=1e6, metavar="N", help="Scale to this maximum."),
]
MissingAsZero = Annotated[
    bool, typer.Option("--missing-as-zero", help="Give 0 to those who handed in nothing.")
]


def export(
    lms: Lms,
    into: Into = None,
    assignment: Only = None,
    column: Title = None,
    out_of: OutOf = None,
    missing_as_zero: MissingAsZero = False,
    out: OutDir = Path("grades"),
    course: CourseDir = None,
) -> None:
    """Fill in your LMS's own grade sheet, ready to upload."""
    from autograder.gradebook.changes import find_changes, standings_of
    from autograder.gradebook.columns import Choices
    from autograder.gradebook.export import export_into, export_otter
    from autograder.gradebook.tables import save, write_tables
    from autograder.gradebook.term import open_book
    from autograder.gradebook.terminal import say, say_list

    target = out / ("final_grades.csv" if lms is Target.otter else f"{lms}.csv")
    if (into is None) != (lms is Target.otter):
        raise UserError("An LMS needs --into with the sheet downloaded from it; otter takes none.")
    choices = Choices(
        assignment=assignment,
        column=column,
        out_of=Decimal(str(out_of)) if out_of else None,
        missing_as_zero=missing_as_zero,
    )
    with open_book(out, course) as (book, store):
        filled = export_into(book, lms, into, choices) if into else export_otter(book, choices)
        notices = save(store, target, filled.content)
        last, now = store.standings(), standings_of(book)
        moved = []
        if now != last:  # the sheets and pages must agree with what is uploaded
            from autograder.reports import write_pages

            moved = find_changes(book, last, store.gradings())
            notices += write_tables(store, book)
            write_pages(out, book, book.assignments(assignment)[-1])
            store.save_standings(now)
    say(*filled.done)
    moves = (f"{move.entry.student}, {move.entry.assignment}: {move}" for move in moved)
    say_list("Scores that moved", moves, most=None)
    say_list("Grades that this changes", filled.changed, most=None)
    say_list("Not exported", filled.skipped, most=None)
    say_list("Also", [*notices, *book.notices, *filled.notices], most=None)
    say("", f"Wrote {target}")
