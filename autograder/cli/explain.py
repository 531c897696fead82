"""`autograder explain`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import CourseDir, OutDir


def explain(
    student: Annotated[str, typer.Argument(metavar="STUDENT", help="An id, email or name.")],
    assignment: Annotated[
        str | None, typer.Argument(metavar="[ASSIGNMENT]", help="By default, all of them.")
    ] = None,
    out: OutDir = Path("grades"),
    course: CourseDir = None,
) -> None:
    """Say why a student has the score they have, and what it was before."""
    from autograder.gradebook.explain import explanation, find_student
    from autograder.gradebook.history import read_history
    from autograder.gradebook.term import open_book
    from autograder.gradebook.terminal import say

    with open_book(out, course) as (book, store):
        names = book.assignments(assignment)
        lines = list(explanation(book, read_history(store), find_student(book, student), names))
    say(*lines)
