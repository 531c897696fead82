"""Decides who the students are, and whose each attempt is.

A match is made once, and stored. After that only a shared id moves the work: a name never does.
"""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from msgspec.structs import replace

from autograder.gradebook.book import Student
from autograder.gradebook.matching import Lookup, PeopleIndex, ids_differ, names_agree
from autograder.gradebook.records import Attempt, Match, Matches, Member
from autograder.gradebook.unclaimed import REMEDY
from autograder.lms.records import Person
from autograder.lms.roster import doubtful_rows

LearnedIds = dict[int, dict[str, str]]  # by member: the ids that their work came under

_FOLDERS = ("folder", "git")  # whose names are chosen by hand
_BY_NAME = "the name"
NAMESAKE = "Matched by name, and could also be"
_KINDS = {"sid": "student number", "github": "GitHub login", "moodle": "participant number"}
_PLAIN = re.compile(r"[\w@+(][\w@+(),.' -]*(?<![. ])")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_NAME_BYTES = 120


def enrol(
    members: list[Member],
    people: list[Person],
    learned: LearnedIds | None = None,
    *,
    provisional: bool = False,
) -> list[Member]:
    """The members once a new roster has come. Those who are not on it stay, but not enrolled.

    A `provisional` one is a Moodle worksheet. It only adds people, and only until a roster comes.
    """
    if provisional:
        if not all(member.provisional for member in members):
            return members
        people = [_without(person, "moodle") for person in people if person.id]
        names = Counter(person.id for person in people)
        people = [person for person in people if names[person.id] == 1]
    found = _recognise(members, people, provisional)
    # Two rosters with no id in common may each share one with the work that was handed in.
    index, taken = _index(members, learned or {}), set(found)
    for row, person in enumerate(people):
        if found[row] is None and (by_work := index.by_id(person)).certain:
            found[row] = None if (place := by_work.candidates[0]) in taken else place
            taken.add(place)
    given = {(kind, value) for person in people for kind, value in person.ids.items()}
    updated = [replace(member, enrolled=member.enrolled and provisional) for member in members]
    for person, known in zip(people, found):
        if known is None:
            number = len(updated) + 1
            updated.append(Member(number, person.id, person.name, person.ids, True, provisional))
            continue
        old = members[known]
        id_ = old.id if provisional else person.id
        ids = {kind: value for kind, value in old.ids.items() if (kind, value) not in given}
        former = tuple(each for each in dict.fromkeys([*old.former_ids, old.id]) if each != id_)
        name = person.name or old.name
        updated[known] = Member(old.number, id_, name, ids | person.ids, True, provisional, former)
    return updated


def _recognise(members: list[Member], people: list[Person], provisional: bool) -> list[int | None]:
    """Each person's place among the members, if they are one."""
    index = _index(members, {})
    places: list[int | None] = []
    for person, found in zip(people, index.match(people)):
        fits = [place for place in found.candidates if members[place].enrolled]
        place = found.candidates[0] if found.certain else None
        if found.kind and len(found.candidates) > 1 and len(fits) == 1:
            place = fits[0] if names_agree(members[fits[0]].name, person.name) else None
        elif place is not None and not found.kind:
            # A name will do only where one of the two lists has nothing better.
            old = members[place]
            place = None if person.ids and old.ids and old.provisional == provisional else place
        places.append(place)
    claims = Counter(places)
    return [place if claims[place] == 1 else None for place in places]


def match_attempts(
    attempts: Sequence[Attempt], members: list[Member], held: Matches, *, again: bool = False
) -> list[Match]:
    """The matches to store: those of new attempts, and `again`, any that a new roster changes."""
    matches, roster = dict(held), _index(members, {})
    batches = defaultdict(list)  # within each, different authors are different people
    unsettled = set()
    for attempt in attempts if members else ():
        download = attempt.download if attempt.system == "folder" else ""
        batch, key = (attempt.assignment, attempt.system, download), _key(attempt)
        batches[batch].append(attempt)
        if again or key not in held:
            found, before = roster.by_id(attempt.author), held.get(key)
            if found.certain and (members[found.candidates[0]].enrolled or not before):
                matches[key] = _match(attempt, found, members)
            elif not before or not _stands(before, attempt, roster):
                matches.pop(key, None)
                unsettled.add(batch)
    for batch in (batch for batch in batches if batch in unsettled):
        learned = learned_ids(attempts, matches, batch[0])
        for match in _by_likeness(batches[batch], members, roster, matches, learned):
            matches[match.attempt, match.author] = match
    return [match for key, match in matches.items() if match != held.get(key)]


def _stands(match: Match, attempt: Attempt, roster: PeopleIndex) -> bool:
    """A match by name falls if ids have come to light that say otherwise."""
    if match.member is None:
        return False
    owner = roster.people[match.member - 1]
    return not (match.evidence.startswith(_BY_NAME) and ids_differ(owner, attempt.author))


def _by_likeness(
    batch: list[Attempt],
    members: list[Member],
    roster: PeopleIndex,
    matches: Matches,
    learned: LearnedIds,
) -> Iterator[Match]:
    """Matches what the roster's ids did not: by ids that earlier work came under, else by name.

    Those who have left are candidates too, so that a newcomer never inherits a namesake's work.
    """
    authors = {attempt.sender: attempt.author for attempt in batch}
    on_roster = {roster.by_id(author).kind for author in authors.values()}
    kinds = {kind for ids in learned.values() for kind in ids} - on_roster
    index = _index(members, learned)
    lookups = dict(zip(authors, index.match([*authors.values()], learned=kinds)))
    for attempt in batch:
        if _key(attempt) not in matches:
            yield _match(attempt, lookups[attempt.sender], members)


def _index(members: list[Member], learned: LearnedIds) -> PeopleIndex:
    return PeopleIndex([Person(m.id, m.name, learned.get(m.number, {}) | m.ids) for m in members])


def learned_ids(attempts: Sequence[Attempt], matches: Matches, assignment: str = "") -> LearnedIds:
    """Moodle's hold for one assignment only, so are left out unless it is this one."""
    learned: LearnedIds = defaultdict(dict)
    for attempt in attempts:
        kinds = ["canvas", "brightspace", "github", "username"]
        kinds += ["moodle"] if attempt.assignment == assignment else []
        if (match := matches.get(_key(attempt))) and match.member is not None:
            learned[match.member] |= {k: v for k, v in attempt.author.ids.items() if k in kinds}
    return learned


def _match(attempt: Attempt, found: Lookup, members: list[Member]) -> Match:
    numbers = tuple(members[place].number for place in found.candidates)
    if not found.certain:
        return Match(*_key(attempt), None, candidates=numbers)
    author, kind = attempt.author, found.kind
    evidence = f"{_BY_NAME} {author.name or author.id}"
    if kind:
        default = kind if kind in ("id", "email", "username") else f"{kind.title()} id"
        evidence = f"the {_KINDS.get(kind, default)} {author.ids[kind]}"
    return Match(*_key(attempt), numbers[0], evidence)


def _key(attempt: Attempt) -> tuple[int, str]:
    return attempt.number, attempt.author.id


def _without(person: Person, kind: str) -> Person:
    return Person(person.id, person.name, {k: v for k, v in person.ids.items() if k != kind})


def identify(
    attempts: list[Attempt], members: list[Member], matches: Matches
) -> tuple[dict[str, Student], list[tuple[str, Attempt]]]:
    """The students by id, and each attempt with its student's id, in the order received."""
    students: dict[str, Student] = {}
    ids: dict[int | None, str] = {}
    for member in sorted(members, key=lambda member: not member.enrolled):
        id_ = ids[member.number] = _unused(member.id, students)
        doubt = "" if member.enrolled else "No longer on the roster."
        students[id_] = Student(
            id_, member.name, "", dict(member.ids), member.enrolled, doubt, number=member.number
        )
    found = [matches.get(_key(attempt)) or Match(*_key(attempt), None) for attempt in attempts]
    strangers = {a.sender: a for a, match in zip(attempts, found) if match.member not in ids}
    keys = _outsider_keys(list(strangers.values()))

    outsiders: dict[Hashable, str] = {}
    aliases: dict[str, dict[str, None]] = defaultdict(dict)
    owned = []
    for attempt, match in zip(attempts, found):
        author = attempt.author
        if not (owner := ids.get(match.member) or outsiders.get(keys[attempt.sender], "")):
            owner = outsiders[keys[attempt.sender]] = _unused(author.id, students)
            candidates = [students[ids[number]] for number in match.candidates if number in ids]
            is_namesake = keys[attempt.sender] == attempt.sender and bool(author.name)
            doubt = _doubt(candidates[:5], bool(members), is_namesake)
            could_be = tuple(student.id for student in candidates)
            students[owner] = Student(owner, author.name, "", {}, False, doubt, candidates=could_be)
        if author.name and not students[owner].name:
            students[owner] = replace(students[owner], name=author.name)
        for kind, value in author.ids.items():
            if kind != "moodle":
                students[owner].ids.setdefault(kind, value)
        aliases[owner][author.id] = None
        owned.append((owner, replace(attempt, evidence=match.evidence)))

    enrolled = [Person(ids[m.number], m.name, m.ids) for m in members if m.enrolled]
    for person in doubtful_rows(enrolled):
        if person.id not in aliases:
            del students[person.id]
    for member in members:
        aliases[ids[member.number]] |= dict.fromkeys(member.former_ids)
    pages = _pages(list(students))
    for id_, student in students.items():
        students[id_] = replace(student, page=pages[id_], aliases=tuple(aliases[id_]))
    return dict(sorted(students.items())), owned


def flag_namesakes(
    attempts: dict[tuple[str, str], list[Attempt]], students: dict[str, Student]
) -> dict[tuple[str, str], str]:
    """Adds a remark to work that was matched by a name which a newcomer shares.

    They may have handed it in before they were on the roster, unless they have work of their own.
    `attempts` are by student and assignment. Returns, by newcomer and assignment, who has the work.
    """
    enrolled = [student for student in students.values() if student.enrolled]
    index = PeopleIndex([Person(student.id, student.name, student.ids) for student in enrolled])
    holders: dict[tuple[str, str], str] = {}
    for (owner, assignment), own in attempts.items():
        for place, attempt in enumerate(own):
            if attempt.evidence.startswith(_BY_NAME) and students[owner].enrolled:
                fits = (enrolled[each] for each in index.by_name(attempt.author))
                if rivals := [s for s in fits if (s.id, assignment) not in attempts]:
                    remark = f"{NAMESAKE} {' or '.join(map(str, rivals))}. {REMEDY}"
                    own[place] = replace(attempt, attention=(*attempt.attention, remark))
                    holders |= {(rival.id, assignment): owner for rival in rivals}
    return holders


def _outsider_keys(authors: list[Attempt]) -> dict[Hashable, Hashable]:
    """For those on no roster: a key that is equal where two are known to be one student."""
    moodle_names = Counter((a.assignment, a.author.name) for a in authors if a.system == "moodle")
    shared_names = {name for (_, name), times in moodle_names.items() if times > 1} | {""}
    keys: dict[Hashable, Hashable] = {}
    by_id = defaultdict(set)
    for attempt in (attempt for attempt in authors if attempt.system not in _FOLDERS):
        author = attempt.author
        key: Hashable = attempt.system, author.ids.get("email", author.id).casefold()
        if attempt.system == "moodle":
            key = attempt.sender if author.name in shared_names else ("name", author.name)
        keys[attempt.sender] = key
        by_id[attempt.assignment if attempt.system == "moodle" else "", author.id].add(key)
    # A file saved by hand under someone's id in the LMS is theirs.
    for attempt in (attempt for attempt in authors if attempt.system in _FOLDERS):
        id_ = attempt.author.id
        same = by_id[attempt.assignment, id_] | by_id["", id_]
        keys[attempt.sender] = same.pop() if len(same) == 1 else ("folder", id_)
    return keys


def _doubt(candidates: list[Student], has_roster: bool, is_namesake: bool) -> str:
    if candidates:
        return f"Ambiguous: could be {' or '.join(map(str, candidates))}. {REMEDY}"
    if has_roster:
        return f"Matches nobody on the roster. {REMEDY}"
    if is_namesake:
        return "Shares a name with another student. Give Moodle's worksheet with --roster."
    return ""


def _unused(id_: str, students: dict[str, Student]) -> str:
    candidate, number = id_, 1
    while candidate in students:
        number += 1
        candidate = f"{id_} ({number})"
    return candidate


def _pages(ids: list[str]) -> dict[str, str]:
    # Some file systems ignore case and the way an accent is composed.
    folded = {id_: unicodedata.normalize("NFC", id_).casefold() for id_ in ids}
    times = Counter(folded.values())
    return {id_: safe_name(id_, distinct=times[folded[id_]] > 1) for id_ in ids}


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
