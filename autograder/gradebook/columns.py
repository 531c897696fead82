"""Decides which assignment goes into which column of a grade sheet."""

from dataclasses import dataclass
from decimal import Decimal

from autograder.data.errors import UserError
from autograder.gradebook.book import Book, Entry
from autograder.lms.gradesheets import GradeColumn
from autograder.lms.records import Person
from autograder.lms.roster import is_worksheet
from autograder.lms.sheets import Sheet, squash


@dataclass(frozen=True, kw_only=True)
class Choices:
    assignment: str | None = None
    column: str | None = None
    out_of: Decimal | None = None
    missing_as_zero: bool = False


def pair_columns(
    book: Book,
    sheet: Sheet,
    columns: list[GradeColumn],
    people: dict[int, Person],
    choices: Choices,
    notices: list[str],
) -> dict[str, GradeColumn]:
    """Each assignment to export, with its column."""
    names = book.assignments(choices.assignment)
    if is_worksheet(sheet):
        name = names[0] if choices.assignment else _worksheet_assignment(book, sheet, people)
        return {name: columns[0]}
    if choices.column and len(names) > 1:
        raise UserError("--column needs --assignment, to say which grades go there.")

    pairs: dict[str, GradeColumn] = {}
    flags = "Use --assignment NAME --column TITLE."
    for name in names:
        titles = [choices.column] if choices.column else [name, book.outlines[name].title]
        fits = [column for column in columns if any(map(column.is_called, titles))]
        fits = [column for column in fits if column.header == choices.column] or fits
        if len(fits) > 1:
            both = " and ".join(repr(column.header) for column in fits)
            raise UserError(f"{sheet.path}: {both} could each be {name}. {flags}")
        if fits:
            pairs[name] = fits[0]
        else:
            notices.append(f"{name} is not exported: no column has that name. {flags}")
    if not pairs:
        raise UserError(
            f"{sheet.path} has no grade column named {choices.column or ' or '.join(names)}. "
            f"{flags} It has: {', '.join(repr(column.title) for column in columns) or 'none'}."
        )
    return pairs


def _worksheet_assignment(book: Book, sheet: Sheet, people: dict[int, Person]) -> str:
    """A worksheet has no title, but its participants belong to one assignment."""
    listed = {person.ids.get("moodle") for person in people.values()}
    known = {
        name: {id_ for entry in entries.values() if (id_ := participant_of(entry))}
        for name, entries in book.entries.items()
    }
    fits = [name for name in known if known[name] & listed]
    if len(fits) != 1:
        possible = fits or [name for name in known if not known[name]]
        fits = [n for n in possible if len(known) == 1 or squash(n) in squash(sheet.path.stem)]
    if len(fits) != 1:
        raise UserError(f"Can't tell which assignment {sheet.path} is for. Use --assignment NAME.")
    return fits[0]


def participant_of(entry: Entry | None) -> str | None:
    return entry.attempt.author.ids.get("moodle") if entry and entry.attempt else None
