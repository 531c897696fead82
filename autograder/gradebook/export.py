"""The `export` command's work: the instructor's own grade sheet filled in, or Otter's file."""

import re
from pathlib import Path

from autograder.data.errors import UserError
from autograder.gradebook.book import Book, count
from autograder.gradebook.columns import Choices, pair_columns, participant_of
from autograder.gradebook.filling import Export, Filler
from autograder.gradebook.matching import Directory
from autograder.gradebook.tables import as_text, otter_table, to_csv
from autograder.lms.gradesheets import grade_columns
from autograder.lms.records import Person
from autograder.lms.roster import people_in, read_class_sheet
from autograder.lms.systems import GRADE_SHEETS

_DECIMAL_COMMA = re.compile(r"\d+,\d\d?")


def export_otter(book: Book, choices: Choices) -> Export:
    name, *others = book.assignments(choices.assignment)
    if others:
        raise UserError("Otter's file holds one assignment. Say which with --assignment.")
    rows = otter_table(book, name)
    skipped = [
        f"{entry.student}: {'awaits regrading' if entry.outdated else entry.status}"
        for entry in book.entries[name].values()
        if entry.attempt and (entry.raw is None or entry.outdated)
    ]
    done = [f"{name}: {count(len(rows) - 2, 'raw score')}"]
    return Export(to_csv(as_text(rows), bom=False), done, skipped=skipped)


def export_into(book: Book, system: str, path: Path, choices: Choices) -> Export:
    lms, sheet, export = GRADE_SHEETS[system], read_class_sheet(path), Export()
    people = people_in(sheet)
    columns = pair_columns(book, sheet, grade_columns(lms, sheet), people, choices, export.notices)
    rows = _find_rows(book, people, next(iter(columns)))
    separator = sheet.separator if lms.any_separator and sheet.separator == ";" else ","
    cells = (cell for row in sheet.rows.values() for cell in row)
    comma = lms.any_separator and any(map(_DECIMAL_COMMA.fullmatch, cells))
    for name, column in columns.items():
        filler = Filler(lms, sheet, column, choices, "," if comma else ".", export)
        filler.fill(name, list(book.entries[name].values()), rows)
    table = [sheet.header, *sheet.rows.values()]
    export.content = to_csv(table, separator, quote_all=lms.quote_all)
    return export


def _find_rows(book: Book, people: dict[int, Person], assignment: str) -> dict[str, int]:
    """Each student's row, where that is certain."""
    students = []
    for student in book.students:
        participant = participant_of(book.entries[assignment].get(student.id))
        ids = student.ids | ({"moodle": participant} if participant else {})
        students.append(Person(student.id, student.name, ids))
    rows, matches = list(people), Directory(list(people.values())).match(students)
    return {s.id: rows[match.candidates[0]] for s, match in zip(students, matches) if match.certain}
