"""What Moodle's worksheet adds to an attempt: who is behind it, and when they handed it in."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from autograder.gradebook.attempts import latest
from autograder.gradebook.matching import names_agree, names_conflict
from autograder.gradebook.records import Attempt, Matches, Timing
from autograder.lms.records import Person
from autograder.lms.times import is_later

Worksheets = dict[str, list[Person]]  # by assignment
CHANGED_SINCE = "Moodle's worksheet shows a later upload. Download the work again, and grade it."
CHANGED_TEAM = (
    "Keeps the work of a team that Moodle no longer lists them in. To follow the worksheet's "
    "teams, grade the download with --replace."
)


class WorksheetIndex:
    """A download names a team as it does a participant, and their numbers can be equal."""

    def __init__(self, rows: Iterable[Person]) -> None:
        self._participants: dict[str, Person] = {}
        self._teams: dict[str, list[Person]] = defaultdict(list)
        for row in rows:
            self._participants[row.ids.get("moodle", "")] = row
            if row.group:
                self._teams[_as_file_name(row.group)].append(row)

    def team(self, author: Person) -> list[Person]:
        return self._teams.get(_as_file_name(author.group or author.name), [])

    def numbered(self, numbers: Iterable[str]) -> list[Person]:
        return [self._participants[number] for number in numbers if number in self._participants]

    def participant(self, author: Person) -> Person | None:
        if not (row := self._participants.get(author.id)) or self.team(author):
            return None
        if not row.name or not author.name:
            return None if author.group or (self._teams and author.name) else row
        if self._teams or author.group:
            return row if names_agree(row.name, author.name) else None
        return None if names_conflict(row.name, author.name) else row


def rows_of(
    attempts: Sequence[Attempt], worksheets: Worksheets, matches: Matches
) -> Iterator[tuple[Attempt, list[Person]]]:
    """Each attempt with its rows of the worksheet: its author's, or those of a team's members.

    A team's work stays with those it was matched to. Only one who has no work can join them.
    """
    indexes = {name: WorksheetIndex(rows) for name, rows in worksheets.items()}
    teams = _matched_teams(attempts, matches) if indexes else {}
    numbers = defaultdict(set)
    has_work: dict[str, set[str]] = defaultdict(set)
    for attempt in attempts if indexes else ():
        numbers[attempt.assignment, _as_file_name(attempt.author.name)].add(attempt.author.id)
        has_work[attempt.assignment].update(teams.get(attempt.number, ()))
    for attempt in attempts:
        author, rows = attempt.author, []
        if attempt.system == "moodle" and (index := indexes.get(attempt.assignment)):
            if row := index.participant(author):
                rows = [row]
            elif len(numbers[attempt.assignment, _as_file_name(author.name)]) == 1:
                rows = index.team(author)  # two teams of one name can't be told apart
            if team := index.numbered(teams.get(attempt.number, ())):
                taken = has_work[attempt.assignment]
                rows = team + [row for row in rows if row.ids["moodle"] not in taken]
        yield attempt, rows


def _matched_teams(attempts: Sequence[Attempt], matches: Matches) -> dict[int, list[str]]:
    """By attempt of a team: the participants that it was matched to."""
    numbers = {a.number: a.author.id for a in attempts if a.system == "moodle"}
    teams = defaultdict(list)
    for (attempt, author), match in matches.items():
        # Under the team's own number there is no member, unless a participant has it too.
        if attempt in numbers and (author != numbers[attempt] or match.member):
            teams[attempt].append(author)
    return {attempt: team for attempt, team in teams.items() if team != [numbers[attempt]]}


def with_worksheets(
    attempts: Sequence[Attempt],
    worksheets: Worksheets,
    matches: Matches,
    timings: Iterable[Timing] = (),
) -> list[Attempt]:
    """Moodle attempts learn their author's ids and time, and a team's goes to each member."""
    times = {(t.assignment, t.participant, t.work): t.time for t in timings}
    placed = {(*key[:2], time) for key, time in times.items()}
    listed = {(name, row.ids.get("moodle", "")) for name in worksheets for row in worksheets[name]}
    found = []
    for attempt, rows in rows_of(attempts, worksheets, matches):
        if not rows and (attempt.assignment, attempt.author.ids.get("moodle")) in listed:
            # The worksheet shows that it is not that participant's, so the number is a team's.
            found.append(replace(attempt, author=replace(attempt.author, ids={})))
        elif not rows:
            found.append(attempt)
        for row in rows:
            participant = row.ids["moodle"]
            time = times.get((attempt.assignment, participant, attempt.work))
            name = row.name or ("" if row.group else attempt.author.name)
            author = replace(row, id=participant, name=name, group="", submitted_at=time)
            is_placed = (attempt.assignment, participant, row.submitted_at) in placed
            is_behind = is_later(row.submitted_at, time) and not is_placed
            # The download's own remarks were all about who this is.
            attention = (CHANGED_SINCE,) if is_behind else ()
            team = _as_file_name(attempt.author.group or attempt.author.name)
            if participant != attempt.author.id or len(rows) > 1:
                attention = attention if _as_file_name(row.group) == team else (CHANGED_TEAM,)
            found.append(replace(attempt, author=author, attention=attention))
    return found


def still_valid(
    timings: Iterable[Timing], new: Sequence[Attempt], worksheets: Worksheets
) -> list[Timing]:
    """Work that is handed in again loses the time of its first upload."""
    again = {
        (attempt.assignment, row.ids["moodle"], attempt.work)
        for attempt, rows in rows_of(new, worksheets, {})
        for row in rows
        if not attempt.forced
    }
    return [t for t in timings if (t.assignment, t.participant, t.work) not in again]


def new_timings(
    attempts: Sequence[Attempt],
    worksheets: Worksheets,
    timings: Iterable[Timing],
    downloaded: Collection[str],
) -> Iterator[Timing]:
    """Gives the time in each row to the participant's last work, unless it is an earlier work's.

    Work that has a time takes a later one only if it is among those just `downloaded`. Otherwise
    that time may belong to an upload that we have not seen.
    """
    own: dict[tuple[str, str], list[Attempt]] = defaultdict(list)
    row_times = {}
    for attempt, rows in rows_of(attempts, worksheets, {}):
        for row in rows:
            key = attempt.assignment, row.ids["moodle"]
            own[key].append(attempt)
            row_times[key] = row.submitted_at
    held: dict[tuple[str, str], dict[str, list[datetime]]] = defaultdict(lambda: defaultdict(list))
    for timing in timings:
        held[timing.assignment, timing.participant][timing.work].append(timing.time)
    for key, time in row_times.items():
        # An old download may have come with its own worksheet, whose time is not the newer work's.
        work = own[key][-1].work if own[key][-1].work in downloaded else latest(own[key]).work
        # A work's second time came from a worksheet that was ahead of the download.
        is_taken = any(times[0] == time for other, times in held[key].items() if other != work)
        last = held[key][work][-1] if work in held[key] else None
        if not time or is_taken or time == last:
            continue
        if not last or is_later(last, time) or work in downloaded:
            yield Timing(*key, work, time)


def _as_file_name(name: str) -> str:
    """As Moodle writes it in a download."""
    return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", name.replace("_", " ")).split())
