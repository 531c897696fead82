"""Takes a roster and a download into the store, and records whose each attempt is."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from autograder.data.errors import UserError
from autograder.gradebook.attempts import latest
from autograder.gradebook.book import Book, count
from autograder.gradebook.identity import enrol, learned_ids, match_attempts
from autograder.gradebook.matching import names_conflict
from autograder.gradebook.records import Attempt, Member
from autograder.gradebook.store import Store
from autograder.gradebook.worksheets import new_timings, rows_of, still_valid, with_worksheets
from autograder.lms import Download, Refused
from autograder.lms.records import Person
from autograder.lms.roster import read_class_sheet, read_roster
from autograder.lms.worksheet import worksheet_columns

_NAMED = 8  # students in one notice


@dataclass(frozen=True)
class Roster:
    """A roster or a Moodle worksheet that has been read, but not yet stored."""

    path: Path | str  # or its address in Canvas
    people: list[Person]
    is_worksheet: bool
    notices: list[str]

    @classmethod
    def read(cls, path: Path) -> "Roster":
        sheet = read_class_sheet(path)
        people, notices = read_roster(sheet)
        return cls(path, people, worksheet_columns(sheet) is not None, notices)


@dataclass(frozen=True)
class Pulled:
    """What Canvas's API gave for one assignment, in place of a roster and a download."""

    url: str
    is_linked: bool  # that address has served for this assignment before
    roster: Roster
    download: Download  # only the attempts that are new
    deadlines: dict[str, datetime]  # by user
    excused: list[str]  # the users whom someone other than `push` has excused


@dataclass(frozen=True)
class Delivery:
    """A download that has been read, but not yet stored. Its files are staged."""

    place: str
    attempts: list[Attempt]
    new: list[Attempt]  # those that the store lacks
    serials: dict[int, int]  # by number, for stored attempts that a later Moodle zip still holds
    strays: list[str]
    notices: list[str]


def stage_download(
    store: Store, assignment: str, path: Path | str, download: Download, *, force: bool
) -> Delivery:
    place = store.relative(path) if isinstance(path, Path) else path
    now, attempts = datetime.now(UTC), []
    for submission in download.submissions:
        try:
            files = submission.read()
            work, refusal = store.stage_files(files), ""
        except Refused as error:
            files, work, refusal = {}, f"refused: {error}", str(error)
        attempts.append(
            Attempt(
                assignment=assignment,
                system=download.system,
                author=submission.author(download.system),
                work=work,
                download=place,
                origin=submission.origin,
                received_at=now,
                late=submission.late,
                refusal=refusal,
                attention=submission.attention,
                forced=force,
                serial=submission.serial,
                entries=submission.entries,
                paths=tuple(files),
            )
        )
    new, serials, notices = _sift(attempts, [] if force else store.attempts(assignment))
    return Delivery(place, attempts, new, serials, download.strays, notices)


def _sift(
    attempts: list[Attempt], stored: list[Attempt]
) -> tuple[list[Attempt], dict[int, int], list[str]]:
    """A delivery's `new` and `serials`, and a notice for each attempt that has been replaced."""
    held = defaultdict(list)
    for attempt in stored:
        held[attempt.sender].append(attempt)
    works = {(attempt.sender, attempt.work) for attempt in attempts}
    new, notices = [], {}
    serials: dict[int, int] = {}
    for attempt in attempts:
        earlier = held[attempt.sender]
        if not (repeated := [each for each in earlier if _is_repeat(attempt, each)]):
            new.append(attempt)
            continue
        last = latest(earlier)
        if (attempt.sender, last.work) not in works:
            if _goes_back(attempt, last, repeated):
                new.append(attempt)
                continue
            notices[attempt.sender] = (
                f"{attempt.author.id}: {attempt.told_from(last)} was seen before, and "
                f"{last.told_from(attempt)} has come since. Use --replace to go back to it."
            )
        if attempt.system == "moodle" and attempt.serial > max(each.serial for each in earlier):
            # A correction and its original keep one serial, which is what marks them as such.
            renewed = [each for each in repeated if each.number <= last.number][-1:]
            renewed += (each for each in earlier if 0 < each.serial == last.serial)
            serials |= {each.number: attempt.serial for each in renewed}
    return new, serials, list(notices.values())


def _goes_back(attempt: Attempt, last: Attempt, repeated: list[Attempt]) -> bool:
    """Work that is changed back to what it was is a new attempt. An old download is not.

    Nor is a new download of work that staff have corrected, with --replace or inside its zip.
    """
    if last.precedes(attempt):
        return not last.forced and all(each.serial < last.serial for each in repeated)
    is_old = attempt.precedes(last) or attempt.author.submitted_at
    return attempt.download == last.download and not is_old


def _is_repeat(attempt: Attempt, earlier: Attempt) -> bool:
    """Whether they differ only in how they reached us."""
    if attempt.serial and earlier.author.submitted_at and not attempt.author.submitted_at:
        # A download of what was pulled from Canvas, with its time.
        return (attempt.serial, attempt.work) == (earlier.serial, earlier.work)
    return (
        (attempt.work, attempt.late) == (earlier.work, earlier.late)
        and attempt.author == replace(earlier.author, ids=attempt.author.ids)
        # Moodle's serial is new in each download, whether or not the upload is.
        and (attempt.system == "moodle" or earlier.serial in (0, attempt.serial))
    )


def receive(
    store: Store,
    assignment: str,
    roster: Roster | None,
    delivery: Delivery | None,
    *,
    force: bool = False,
) -> list[str]:
    """Stores them, and returns notices. Call this inside a transaction."""
    notices = []
    if delivery:
        store.save_strays(assignment, delivery.place, delivery.strays)
        store.add_attempts(delivery.new)
        store.save_serials(delivery.serials)
        notices += delivery.notices
    if not roster and not (delivery and (delivery.new or assignment in store.worksheets())):
        return notices

    attempts, members = store.attempts(), store.members()
    if roster:
        if roster.is_worksheet:
            _receive_worksheet(store, assignment, roster, attempts, force)
        before, learned = members, learned_ids(attempts, store.matches())
        members = enrol(before, roster.people, learned, provisional=roster.is_worksheet)
        store.save_members(members)
        notices += [*roster.notices, *_roster_changes(before, members)]
    worksheets, timings = store.worksheets(), store.timings()
    timings = still_valid(timings, delivery.new if delivery else [], worksheets)
    downloaded = {attempt.work for attempt in delivery.attempts} if delivery else set()
    store.save_timings([*timings, *new_timings(attempts, worksheets, timings, downloaded)])
    matches = store.matches()
    attempts = with_worksheets(attempts, worksheets, matches)
    store.save_matches(match_attempts(attempts, members, matches, again=bool(roster)))
    return notices


def _receive_worksheet(
    store: Store, assignment: str, worksheet: Roster, attempts: list[Attempt], force: bool
) -> None:
    own = [a for a in attempts if a.assignment == assignment and a.system == "moodle"]
    stored = store.worksheets()
    # Teams keep their names from one assignment to the next, but participants' numbers change.
    numbers = {row.id: row.ids["moodle"] for row in worksheet.people if len(row.ids) > 1}
    known = [row for row in stored.get(assignment, ()) if row.id in numbers]
    if known and all(row.ids["moodle"] != numbers[row.id] for row in known):
        if not force:
            raise UserError(
                f"{worksheet.path} numbers the participants unlike the last worksheet of "
                f"{assignment}, so nothing was changed. Is it another assignment's worksheet? If "
                "the last one was, add --replace."
            )
        stored = {}
    if own and not any(rows for _, rows in rows_of(own, {assignment: worksheet.people}, {})):
        raise UserError(
            f"{worksheet.path} fits none of those who handed in {assignment}, so nothing was "
            "changed. Is it another assignment's worksheet?"
        )
    # Whoever has left the course since keeps their row, which says whose their work is.
    earlier = (row for _, rows in rows_of(own, stored, store.matches()) for row in rows)
    rows = {row.ids["moodle"]: row for row in [*earlier, *worksheet.people]}
    store.save_worksheet(assignment, rows.values())


def _roster_changes(before: list[Member], after: list[Member]) -> list[str]:
    was = {member.number: member for member in before if member.enrolled}
    changes: dict[str, list[str]] = defaultdict(list)
    for member in after if was else ():
        if not (old := was.get(member.number)):
            changes["New on the roster"] += [str(member)] if member.enrolled else []
        elif not member.enrolled:
            changes["No longer on the roster"].append(str(member))
        elif old.name and old.id == member.id and old.name != member.name:
            changes["Renamed"].append(f"{old} is now {member.name}")
    return [
        f"{what}: {', '.join(who[:_NAMED])}"
        + (f" and {len(who) - _NAMED} more." if len(who) > _NAMED else ".")
        for what, who in changes.items()
        if who
    ]


def refuse_strangers(store: Store, roster: Roster, before: list[Member], book: Book) -> None:
    """A roster that shares nobody with the last one, or with the work, is another class's."""
    names = {member.number: member.name for member in store.members() if member.enrolled}
    kept = [member for member in before if member.enrolled and member.number in names]
    if roster.is_worksheet or any(not names_conflict(m.name, names[m.number]) for m in kept):
        return
    if len(kept) > 1:  # two classes may both be numbered from 1
        raise UserError(
            f"{roster.path} gives every known id to someone else, such as {kept[0]} to "
            f"{names[kept[0].number]}, so nothing was changed. Is it this class's? If so, "
            "leave out its names."
        )
    roster_ids = {student.id for student in book.students if student.enrolled}
    entries = [entry for each in book.entries.values() for entry in each.values() if entry.attempt]
    if any(e.student.enrolled or roster_ids.intersection(e.student.candidates) for e in entries):
        return
    # Teams and anonymous ids could match no roster, and one stranger proves nothing.
    named = {str(e.student) for e in entries if e.attempt and not _is_nameless(e.attempt)}
    if len(named) > 1 or before:
        example = f", such as {min(named)}" if named else ""
        raise UserError(
            f"{roster.path} matches none of the {count(len(named or before), 'student')} known "
            f"here{example}, so nothing was changed. Is it this class's? If so, add a column with "
            "their ids in the download or on the last roster, or place their work with "
            "`submission` in the adjustments sheet. Moodle's teams need its worksheet first."
        )


def _is_nameless(attempt: Attempt) -> bool:
    author = attempt.author
    return bool(author.group) or (attempt.system in ("canvas", "moodle") and not author.name)
