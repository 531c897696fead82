"""`autograder export`."""

from decimal import Decimal
from pathlib import Path

import click

from autograder.cli import options
from autograder.data.errors import UserError


@click.command()
@click.argument(
    "lms",
    type=click.Choice(
        ["canvas", "moodle", "blackboard", "brightspace", "otter"], case_sensitive=False
    ),
)
@click.option(
    "--into", type=options.PATH, metavar="FILE", help="The grade sheet, freshly downloaded."
)
@click.option("--assignment", metavar="NAME", help="Only this one.")
@click.option("--column", metavar="TITLE", help="Its column, if that has another name.")
@click.option(
    "--out-of", type=click.FloatRange(0.01, 1e6), metavar="N", help="Scale to this maximum."
)
@click.option("--missing-as-zero", is_flag=True, help="Give 0 to those who handed in nothing.")
@options.out()
@options.course
def export(
    lms: str,
    into: Path | None,
    assignment: str | None,
    column: str | None,
    out_of: float | None,
    missing_as_zero: bool,
    out: Path,
    course: Path | None,
) -> None:
    """Fill in your LMS's own grade sheet, ready to upload."""
    from autograder.gradebook.changes import find_changes, standings_of
    from autograder.gradebook.columns import Choices
    from autograder.gradebook.export import export_into, export_otter
    from autograder.gradebook.tables import save, write_tables
    from autograder.gradebook.term import open_book
    from autograder.gradebook.terminal import say, say_list

    target = out / ("final_grades.csv" if lms == "otter" else f"{lms}.csv")
    if (into is None) != (lms == "otter"):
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
