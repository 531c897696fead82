"""Write an invented class's roster and submissions to disk."""

import csv
import itertools
from pathlib import Path

from autograder.course import Assignment, skeleton
from autograder.demo.work import MISBEHAVIOUR, Inventor, as_notebook

_GIVEN = ("Ada", "Bo", "Chidi", "Dana", "Emre", "Zoë")
_FAMILY = ("Sample", "Madeup", "Notreal", "Example", "Invented")
STUDENTS = {
    f"{given[0]}{family}".lower(): f"{given} {family}"
    for given, family in itertools.product(_GIVEN, _FAMILY)
}


def write_roster(path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("student", "name"), *STUDENTS.items()])


def write_submissions(folder: Path, assignment: Assignment, seed: int, unruly: bool) -> None:
    """All but one student hand something in. In an unruly class, several misbehave."""
    inventor = Inventor(assignment, seed)
    misdeeds = list(MISBEHAVIOUR.values()) if unruly else [MISBEHAVIOUR["exits"]]
    odd = [skeleton.script(assignment), *map(inventor.with_body, misdeeds)]
    students = list(STUDENTS)
    del students[(7 * seed + 3) % len(students)]
    folder.mkdir(parents=True, exist_ok=True)
    for number, student in enumerate(students):
        source = odd.pop() if odd and number % 4 == seed % 4 else inventor.ordinary()
        suffix, text = (".ipynb", as_notebook(source)) if number % 3 == 0 else (".py", source)
        (folder / student).with_suffix(suffix).write_text(text, encoding="utf-8")
