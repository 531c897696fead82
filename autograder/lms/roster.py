"""Reads the people in a roster: any LMS's own export, or a plain sheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from autograder.data.errors import UserError
from autograder.lms import worksheet
from autograder.lms.records import Person, kind_of_identifier
from autograder.lms.sheets import Sheet, read_sheet, squash
from autograder.lms.times import parse_spelled_time

# The titles of each kind of id. A row's stable id is the first kind that it has.
_IDS = {
    "canvas": ("canvasid", "canvasuserid"),
    "id": ("id", "userid"),
    "sid": ("sid", "sisuserid", "orgdefinedid", "idnumber", "studentid", "studentnumber"),
    "username": ("username", "sisloginid", "loginid", "login", "netid"),
    "email": ("email", "emailaddress", "mail", "studentemail"),
    "github": ("githubusername", "github", "githubhandle", "githublogin"),
}
_NAME = ("name", "fullname", "studentname")
_FIRST_NAME = ("firstname", "givenname", "forename", "first")
_LAST_NAME = ("lastname", "surname", "familyname", "last")
_CLASSROOM = ("identifier", "rosteridentifier")
_TITLES = {"student", *_CLASSROOM, *_NAME, *_FIRST_NAME, *_LAST_NAME}.union(*_IDS.values())
_WANTED = "a column such as ID, Student ID, Username, Email or Name, titled in English"
_FOOTER = re.compile(
    r"((class|course|grand) )?(totals?|average|mean|median|count)( students| enrolled)?($|:| \d)"
    r"|\d+ (students|rows)|\W+$|.*:$",
    re.IGNORECASE,
)
# Matched against a name or an id without its spaces and punctuation.
_TEST_ACCOUNT = re.compile(
    r"(zz)?(test|demo)((zz)?(student|user|account))?\d*|(zz)?student(zz)?(test|demo)|.*previewuser"
)
_CANVAS_SETTING = re.compile(r"\s*(points\W*possible|manual posting|muted$)", re.IGNORECASE)
_STAFF = {"instructor", "ta", "teacher", "reader", "teachingassistant", "grader", "observer"}


def read_class_sheet(path: Path) -> Sheet:
    sheet = read_sheet(path, _TITLES, _WANTED, worksheet.begins_worksheet)
    if _TITLES.isdisjoint(map(squash, sheet.header)) and not worksheet.worksheet_columns(sheet):
        raise UserError(f"{path}: found no header row. It needs {_WANTED}.")
    return sheet


def canvas_maxima(sheet: Sheet) -> list[str] | None:
    """The row near the top in which Canvas says what each assignment is out of."""
    top = islice(sheet.rows.values(), 3)
    return next((row for row in top if "pointspossible" in map(squash, row)), None)


def read_roster(sheet: Sheet) -> tuple[list[Person], list[str]]:
    """Each student once, and a notice for every other row. One id for two people is an error."""
    people, left_out = _people_and_others(sheet)
    if columns := worksheet.worksheet_columns(sheet):
        people = participants_in(sheet)
    rows: dict[str, tuple[int, Person]] = {}
    for row, person in people.items():
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id):
            raise sheet.error(row, f"a spreadsheet has rounded the id to {person.id}")
        key = person.ids.get("moodle", person.id)
        earlier, first = rows.setdefault(key, (row, person))
        if earlier == row:
            continue
        if _is_test_account(person):
            left_out[row] = "a test account"
        elif first.ids and (first.ids, squash(first.name)) == (person.ids, squash(person.name)):
            left_out[row] = f"repeats row {earlier}"
        else:
            raise sheet.error(row, f"{key!r} is also on row {earlier}. Give each student an id")
    if not rows:
        raise UserError(f"{sheet.path} lists no students.")
    students = [person for _, person in rows.values()]
    doubtful = {id(person) for person in doubtful_rows(students)} if not columns else set()
    notices = [
        f"{sheet.path}, row {row}: {person.id!r} does not look like a student, so is left out "
        "unless work is handed in under it."
        for row, person in rows.values()
        if id(person) in doubtful
    ]
    reasons = defaultdict(list)
    for row, why in sorted(left_out.items()):
        reasons[why].append(str(row))
    if reasons:
        listed = "; ".join(f"row {', '.join(rows)} ({why})" for why, rows in reasons.items())
        notices.append(f"{sheet.path}: left out {listed}.")
    return students, notices


def doubtful_rows(people: Sequence[Person]) -> list[Person]:
    """Test accounts, and rows like "Total: 300" that lack the usual id. One may be a student."""
    is_odd = [not p.ids or (" " in p.id and not p.name) for p in people]
    are_few = 2 * sum(is_odd) < len(people)
    return [
        person
        for person, odd in zip(people, is_odd)
        if (odd and are_few) or _is_footer(person) or _is_test_account(person)
    ]


def people_in(sheet: Sheet) -> dict[int, Person]:
    """By row, leaving out staff and the LMS's special rows."""
    return _people_and_others(sheet)[0]


def participants_in(sheet: Sheet) -> dict[int, Person]:
    """By row of a Moodle worksheet, with their times, extensions and drafts. Empty for others."""
    if not (columns := worksheet.worksheet_columns(sheet)):
        return {}
    people = people_in(sheet)
    extensions = worksheet.extensions(sheet, people, columns)
    return {
        row: replace(
            person,
            submitted_at=sheet.value(row, columns.submitted, parse_spelled_time),
            extension=extensions.get(row),
            draft=worksheet.is_draft(sheet, row, columns),
        )
        for row, person in people.items()
    }


def _people_and_others(sheet: Sheet) -> tuple[dict[int, Person], dict[int, str]]:
    """By row: the people, and why any other row is not one."""
    moodle = worksheet.worksheet_columns(sheet)
    ids, name = _columns(sheet)
    if moodle and moodle.identity:
        found = {kind: place for kind, place in moodle.identity.items() if place is not None}
        ids, name = found, found.pop("name", None)
    first, last = sheet.column(*_FIRST_NAME), sheet.column(*_LAST_NAME)
    role = sheet.column("role")
    classroom = sheet.column(*_CLASSROOM) if not moodle and ids.keys() <= {"github"} else None
    people, others = {}, {}
    for row in sheet.rows:
        cells = ((kind, sheet.identifier(row, column)) for kind, column in ids.items())
        known = {kind: value for kind, value in cells if value}
        called = (
            sheet.text(row, name) or f"{sheet.text(row, first)} {sheet.text(row, last)}".strip()
        )
        if identifier := sheet.identifier(row, classroom):
            kind = kind_of_identifier(identifier)
            called = identifier if kind == "name" and (" " in identifier or not called) else called
            known = {"id" if kind == "name" else kind: identifier} | known
        stable = identifier or next(iter(known.values()), "" if moodle and not ids else called)
        if moodle and (participant := worksheet.participant_of(sheet, row, moodle)):
            known["moodle"] = participant
        group = sheet.text(row, moodle.group if moodle else None)
        person = Person(stable, called, known, group)
        if not known and _is_canvas_setting(sheet.rows[row]):
            continue
        if not ("moodle" in known if moodle else stable):
            others[row] = "no id or name"
        elif squash(sheet.text(row, role)) in _STAFF:
            others[row] = "staff"
        elif _is_test_account(person) and "canvas" in known and "sid" not in known:
            others[row] = "a test account"
        else:
            people[row] = person
    return _without_shared_emails(people), others


def _without_shared_emails(people: dict[int, Person]) -> dict[int, Person]:
    """An address that two people use, as a family may, is the id of neither."""
    users = {
        (p.ids.get("email", "").casefold(), p.id, p.ids.get("moodle")) for p in people.values()
    }
    times = Counter(email for email, *_ in users if email)
    for row, person in people.items():
        if times[(email := person.ids.get("email", "")).casefold()] > 1:
            ids = {kind: value for kind, value in person.ids.items() if kind != "email"}
            people[row] = replace(
                person, id=person.name if person.id == email else person.id, ids=ids
            )
    return people


def _is_footer(person: Person) -> bool:
    return bool(_FOOTER.match(person.id) or (squash(person.name) and _FOOTER.match(person.name)))


def _is_test_account(person: Person) -> bool:
    labels = person.name, person.id, person.ids.get("username", "")
    return any(_TEST_ACCOUNT.fullmatch(squash(label)) for label in labels)


def _is_canvas_setting(row: list[str]) -> bool:
    """Its row of maxima, or the one that says which grades are posted by hand."""
    return any(_CANVAS_SETTING.match(cell) for cell in row)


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
