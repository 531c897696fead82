"""Decides who the students are and whose each attempt is. Every run works this out again."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from msgspec.structs import replace

from autograder.gradebook.book import Student
from autograder.gradebook.matching import Match, PeopleIndex
from autograder.gradebook.records import Attempt, Setup
from autograder.lms.records import Person
from autograder.lms.roster import doubtful_rows

_PLAIN = re.compile(r"[\w@+(][\w@+(),.' -]*(?<![. ])")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_NAME_BYTES = 120


def identify(
    attempts: list[Attempt], setup: Setup
) -> tuple[dict[str, Student], list[tuple[str, Attempt]]]:
    """The students by id, and each attempt with its student's id, in the order received."""
    roster = PeopleIndex(setup.roster or _worksheet_roster(setup))
    students = {p.id: Student(p.id, p.name, "", dict(p.ids), True) for p in roster.people}
    attempts = list(_with_worksheets(attempts, setup))
    authors = {attempt.sender: attempt for attempt in attempts}
    matches = _match(authors.values(), roster)
    keys = _outsider_keys([a for sender, a in authors.items() if not matches[sender].certain])

    outsiders: dict[Hashable, str] = {}
    owners = {}
    for sender, attempt in authors.items():
        match, author = matches[sender], attempt.author
        if match.certain:
            owner = roster.people[match.candidates[0]].id
        elif not (owner := outsiders.get(keys[sender], "")):
            owner = outsiders[keys[sender]] = _unused(author.id, students)
            doubt = _doubt(attempt, match, roster, keys[sender] == sender)
            students[owner] = Student(owner, author.name, "", {}, False, doubt)
        owners[sender] = owner
        for kind, value in author.ids.items():
            if kind != "moodle":
                students[owner].ids.setdefault(kind, value)
        student = students[owner]
        aliases = tuple(dict.fromkeys([*student.submitted_as, author.id]))
        students[owner] = replace(student, name=student.name or author.name, submitted_as=aliases)
    for person in doubtful_rows(roster.people):
        if not students[person.id].submitted_as:
            del students[person.id]
    return _with_pages(students), [(owners[attempt.sender], attempt) for attempt in attempts]


def _worksheet_roster(setup: Setup) -> list[Person]:
    """Everyone on any worksheet, under the id that they first had."""
    people: dict[str, Person] = {}
    for worksheet in setup.worksheets.values():
        for person in worksheet:
            ids = {kind: value for kind, value in person.ids.items() if kind != "moodle"}
            if person.id:
                people.setdefault(ids.get("email", person.id), Person(person.id, person.name, ids))
    return list(people.values())


def _with_worksheets(attempts: list[Attempt], setup: Setup) -> Iterable[Attempt]:
    """Moodle attempts learn their author's ids and time, and a team's goes to each member."""
    rows = defaultdict(list)
    for assignment, worksheet in setup.worksheets.items():
        for person in worksheet:
            rows[assignment, "participant", person.ids.get("moodle")].append(person)
            rows[assignment, "team", person.group].append(person)
    for attempt in attempts:
        author = attempt.author
        key = ("team", author.group) if author.group else ("participant", author.ids.get("moodle"))
        members = rows.get((attempt.assignment, *key)) if attempt.system == "moodle" else None
        if not members:
            yield attempt
        for member in members or ():
            name = member.name or author.name
            yield replace(
                attempt, author=replace(member, id=member.ids["moodle"], name=name, group="")
            )


def _match(authors: Iterable[Attempt], roster: PeopleIndex) -> dict[Hashable, Match]:
    batches = defaultdict(list)  # within each, different authors are different people
    for attempt in authors:
        download = attempt.download if attempt.system == "folder" else ""
        batches[attempt.assignment, attempt.system, download].append(attempt)
    return {
        attempt.sender: match
        for batch in batches.values()
        for attempt, match in zip(batch, roster.match([attempt.author for attempt in batch]))
    }


def _outsider_keys(authors: list[Attempt]) -> dict[Hashable, Hashable]:
    """For those on no roster: a key that is equal where two are known to be one student."""
    moodle_names = Counter((a.assignment, a.author.name) for a in authors if a.system == "moodle")
    shared_names = {name for (_, name), times in moodle_names.items() if times > 1} | {""}
    keys: dict[Hashable, Hashable] = {}
    by_id = defaultdict(set)
    for attempt in (attempt for attempt in authors if attempt.system != "folder"):
        author = attempt.author
        key: Hashable = attempt.system, author.ids.get("email", author.id).casefold()
        if attempt.system == "moodle":
            key = attempt.sender if author.name in shared_names else ("name", author.name)
        keys[attempt.sender] = key
        by_id[attempt.assignment if attempt.system == "moodle" else "", author.id].add(key)
    # A file saved by hand under someone's id in the LMS is theirs.
    for attempt in (attempt for attempt in authors if attempt.system == "folder"):
        id_ = attempt.author.id
        same = by_id[attempt.assignment, id_] | by_id["", id_]
        keys[attempt.sender] = same.pop() if len(same) == 1 else ("folder", id_)
    return keys


def _doubt(attempt: Attempt, match: Match, roster: PeopleIndex, namesake: bool) -> str:
    remedy = "Say whose it is under `submission` in the adjustments sheet."
    if match.candidates:
        people = (roster.people[place] for place in match.candidates[:5])
        return f"Ambiguous: could be {' or '.join(f'{p.id} ({p.name})' for p in people)}. {remedy}"
    if roster.people:
        return f"Matches nobody on the roster. {remedy}"
    if namesake and attempt.author.name:
        return "Shares a name with another student. Give Moodle's worksheet with --roster."
    return ""


def _unused(id_: str, students: dict[str, Student]) -> str:
    candidate, number = id_, 1
    while candidate in students:
        number += 1
        candidate = f"{id_} ({number})"
    return candidate


def _with_pages(students: dict[str, Student]) -> dict[str, Student]:
    # Some file systems ignore case and the way an accent is composed.
    folded = {id_: unicodedata.normalize("NFC", id_).casefold() for id_ in students}
    times = Counter(folded.values())
    return {
        id_: replace(students[id_], page=safe_name(id_, distinct=times[folded[id_]] > 1))
        for id_ in sorted(students)
    }


def safe_name(student: str, *, distinct: bool = False) -> str:
    """A file name, without its extension, that any system accepts: the id itself where it can be.

    Any other, and a `distinct` one, ends in a digest of the id, so that no two ids share it.
    """
    encoded = student.encode()
    plain = _PLAIN.fullmatch(student) and not _DEVICE.fullmatch(student)
    if plain and len(encoded) <= _NAME_BYTES and not distinct:
        return student
    readable = re.sub(r"\W+", "_", student)[:30]
    return f"{readable}~{hashlib.sha256(encoded).hexdigest()[:12]}"
