"""Whom the instructor means: the students that adjustments name, and the work that they place."""

from collections import defaultdict
from collections.abc import Collection

from msgspec.structs import replace

from autograder.data.errors import UserError
from autograder.gradebook.book import Adjustment, Student
from autograder.gradebook.matching import PeopleIndex
from autograder.gradebook.records import Attempt
from autograder.gradebook.unclaimed import BY_HAND


def students_meant(texts: set[str], students: dict[str, Student]) -> dict[str, list[Student]]:
    """Whom each text could mean: an id, even one from before the roster, an address or a name."""
    found: dict[str, list[Student]] = {}
    for student in students.values():
        for text in texts.intersection(student.aliases):
            found.setdefault(text, []).append(student)
    found |= {text: [students[text]] for text in texts & students.keys()}
    if texts - found.keys():
        people = [student.person for student in students.values()]
        index = PeopleIndex(people)
        for text in texts - found.keys():
            fits = [students[people[place].id] for place in index.find(text).candidates]
            found[text] = [student for student in fits if student.number] or fits
    return found


def adjustments_by_student(
    adjustments: list[Adjustment], students: dict[str, Student], notices: list[str]
) -> dict[str, list[Adjustment]]:
    """Those for the whole class come under the empty id."""
    found = students_meant({row.student for row in adjustments if row.student}, students)
    rows = defaultdict(list)
    for row in adjustments:
        if not row.student:
            rows[""].append(row)
        elif len(fits := found[row.student]) == 1:
            rows[fits[0].id].append(row)
        else:
            who = f"could be {' or '.join(s.id for s in fits)}" if fits else "is no known student"
            notices.append(f"Adjustments, row {row.row}, is not applied: {row.student!r} {who}.")
    return rows


def attempts_by_entry(
    owned: list[tuple[str, Attempt]],
    students: dict[str, Student],
    rows: dict[str, list[Adjustment]],
    notices: list[str],
) -> dict[tuple[str, str], list[Attempt]]:
    """Attempts by student and assignment, with those that the instructor has placed by hand."""
    links = defaultdict(list)
    for id_, own in rows.items():
        for row in own:
            if label := row.submission or row.disowned:
                links[label].append((id_, row))
    unused = {row for claims in links.values() for _, row in claims}
    meant = _owners_meant(owned, students, links.keys())
    attempts = defaultdict(list)
    for owner, attempt in owned:
        claims = [
            (id_, row)
            for label in {owner, attempt.author.id}
            for id_, row in links.get(label, ())
            if row.assignment in ("", attempt.assignment)
            and (owner in meant[label, attempt.assignment] or (row.disowned and id_ == owner))
        ]
        unused -= {row for _, row in claims}
        owners = {
            id_: replace(attempt, evidence=f"row {row.row} {BY_HAND}")
            for id_, row in claims
            if row.submission
        }
        disowning = [row for id_, row in claims if row.disowned and id_ == owner]
        if disowning and not owners:
            raise UserError(
                f"Row {disowning[0].row} of the adjustments sheet takes a submission from "
                f"{owner}. Add a row that says whose it is."
            )
        if not owners or (students[owner].enrolled and not disowning):
            owners.setdefault(owner, attempt)
        for id_, own_attempt in owners.items():
            attempts[id_, attempt.assignment].append(own_attempt)
    for row in sorted(unused, key=lambda row: row.row):
        label = row.submission or row.disowned
        notices.append(f"Adjustments, row {row.row}: no submission has the id {label!r}.")
    return attempts


def _owners_meant(
    owned: list[tuple[str, Attempt]], students: dict[str, Student], labels: Collection[str]
) -> dict[tuple[str, str], set[str]]:
    """By label and assignment: whose work a label under `submission` means.

    One student's id in the download can be another's on the roster. The download's comes first,
    and of two such, the one that has not been placed.
    """
    ranked: dict[tuple[str, str], dict[tuple[bool, bool], set[str]]] = defaultdict(dict)
    for owner, attempt in owned if labels else ():
        for label in (label for label in (owner, attempt.author.id) if label in labels):
            rank = label == attempt.author.id, not students[owner].enrolled
            ranked[label, attempt.assignment].setdefault(rank, set()).add(owner)
    return {key: owners[max(owners)] for key, owners in ranked.items()}
