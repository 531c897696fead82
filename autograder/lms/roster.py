"""Reads the people in a roster: any LMS's own export, or a plain sheet."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from autograder.data.errors import UserError
from autograder.lms.records import Person
from autograder.lms.sheets import Sheet, parse_time, read_sheet, squash

# The titles of each kind of id. A row's stable id is the first kind that it has.
_IDS = {
    "canvas": ("canvasid", "canvasuserid"),
    "id": ("id", "userid"),
    "sid": ("sid", "sisuserid", "orgdefinedid", "idnumber", "studentid", "studentnumber"),
    "username": ("username", "sisloginid", "loginid", "login", "netid"),
    "email": ("email", "emailaddress", "mail", "studentemail"),
    "github": ("githubusername", "github"),
}
_NAME = ("name", "fullname", "studentname", "rosteridentifier")
_FIRST_NAME = ("firstname", "givenname", "forename", "first")
_LAST_NAME = ("lastname", "surname", "familyname", "last")
_SUBMITTED = "lastmodifiedsubmission"
_TITLES = {"student", "identifier", *_NAME, *_FIRST_NAME, *_LAST_NAME}.union(*_IDS.values())
_FOOTER = re.compile(r"(totals?|average|count)($|:| \d)|\d+ students|\W+$|.*:$", re.IGNORECASE)
_STAFF = {"instructor", "ta", "teacher", "reader", "teachingassistant", "grader", "observer"}


def read_class_sheet(path: Path) -> Sheet:
    wanted = "a column such as ID, Student ID, Username, Email or Name, titled in English"
    return read_sheet(path, _TITLES, wanted)


def is_worksheet(sheet: Sheet) -> bool:
    """Moodle's grading worksheet, whose identifiers hold for one assignment only."""
    return sheet.column("identifier") is not None and sheet.column("grade") is not None


def canvas_maxima(sheet: Sheet) -> list[str] | None:
    """The row near the top in which Canvas says what each assignment is out of."""
    top = islice(sheet.rows.values(), 3)
    return next((row for row in top if "pointspossible" in map(squash, row)), None)


def read_roster(sheet: Sheet) -> list[Person]:
    """Each student once. A repeated row is fine, but not one id for two names."""
    rows: dict[str, tuple[int, Person]] = {}
    for row, person in people_in(sheet, with_times=True).items():
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id):
            raise sheet.error(row, f"a spreadsheet has rounded the id to {person.id}")
        key = person.ids.get("moodle", person.id)
        earlier, first = rows.setdefault(key, (row, person))
        if squash(first.name) != squash(person.name) or not first.ids and earlier != row:
            raise sheet.error(row, f"{key!r} is also on row {earlier}. Give each student an id")
    if not rows:
        raise UserError(f"{sheet.path} lists no students.")
    return [person for _, person in rows.values()]


def doubtful_rows(people: Sequence[Person]) -> list[Person]:
    """Rows such as "Total: 300", which lack the id that most have. One may yet be a student."""
    is_odd = [not p.ids or (" " in p.id and not p.name) for p in people]
    are_few = 2 * sum(is_odd) < len(people)
    return [p for p, odd in zip(people, is_odd) if (odd and are_few) or _FOOTER.match(p.id)]


def people_in(sheet: Sheet, *, with_times: bool = False) -> dict[int, Person]:
    """By row, leaving out staff and the LMS's special rows."""
    ids, name = _columns(sheet)
    first, last = sheet.column(*_FIRST_NAME), sheet.column(*_LAST_NAME)
    role, group = sheet.column("role"), sheet.column("group")
    worksheet = is_worksheet(sheet)
    submitted = sheet.column(_SUBMITTED) if worksheet and with_times else None
    participant = sheet.column("identifier") if worksheet else None
    people = {}
    for row in sheet.rows:
        cells = ((kind, _bare(sheet.text(row, column))) for kind, column in ids.items())
        known = {kind: value for kind, value in cells if value}
        called = (
            sheet.text(row, name) or f"{sheet.text(row, first)} {sheet.text(row, last)}".strip()
        )
        stable = next(iter(known.values()), "" if worksheet else called)
        if number := re.search(r"\d+$", sheet.text(row, participant)):
            known["moodle"] = number[0]
        if (stable or known) and not (
            _is_placeholder(called, known) or squash(sheet.text(row, role)) in _STAFF
        ):
            when = sheet.value(row, submitted, parse_time)
            people[row] = Person(stable, called, known, sheet.text(row, group), when)
    return people


def _is_placeholder(name: str, ids: dict[str, str]) -> bool:
    """Canvas's row of maxima, or its test student, who unlike a real one has no student number."""
    is_test = squash(name) in ("studenttest", "teststudent") and "canvas" in ids
    return squash(name) == "pointspossible" or (is_test and "sid" not in ids)


def _bare(id_: str) -> str:
    """Brightspace puts a # in front of an id, and a data frame puts .0 behind it."""
    return re.sub(r"^#|^(\d+)\.0$", r"\1", id_)


def _columns(sheet: Sheet) -> tuple[dict[str, int], int | None]:
    """Where each kind of id is, the stable one first, and where the full name is."""
    ids = {kind: sheet.column(*titles) for kind, titles in _IDS.items()}
    name, student = sheet.column(*_NAME), sheet.column("student")
    named = name is not None or (student is not None and sheet.column(*_LAST_NAME) is not None)
    if canvas_maxima(sheet) or sheet.column("sisuserid", "sisloginid") is not None:
        ids["canvas"], ids["id"] = sheet.column("id", *_IDS["canvas"]), None
    if sheet.column("lastaccess", "availability") is not None or any(
        "[total pts" in title.casefold() for title in sheet.header
    ):
        ids = {"username": ids["username"]} | ids  # Blackboard goes by the username
    # "Student" is a name beside a column of ids, and an id beside a column of names or alone.
    if not named and any(ids[kind] is not None for kind in ("canvas", "id", "sid")):
        name = student
    elif ids["id"] is None:
        ids["id"] = student
    return {kind: column for kind, column in ids.items() if column is not None}, name
