"""`autograder explain`."""

from pathlib import Path

import click

from autograder.cli import options


@click.command()
@click.argument("student")
@click.argument("assignment", required=False)
@options.out()
@options.course
def explain(student: str, assignment: str | None, out: Path, course: Path | None) -> None:
    """Say why a student has their score, and what it was before.

    STUDENT is an id, email or name.
    """
    from autograder.gradebook.explain import explanation, find_student
    from autograder.gradebook.history import read_history
    from autograder.gradebook.term import open_book
    from autograder.gradebook.terminal import say

    with open_book(out, course) as (book, store):
        names = book.assignments(assignment)
        lines = list(explanation(book, read_history(store), find_student(book, student), names))
    say(*lines)
