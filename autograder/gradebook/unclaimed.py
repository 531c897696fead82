"""Work whose authors are not all known, so that a student who seems missing may be one of them."""

from collections import defaultdict

from autograder.gradebook.book import Adjustment, Student
from autograder.gradebook.matching import ids_differ, names_agree, names_conflict
from autograder.gradebook.records import Attempt, with_name
from autograder.lms.systems.canvas import GROUP_WORK

BY_HAND = "of the adjustments sheet"  # ends the evidence for work that the instructor has placed
REMEDY = "Say whose it is under `submission` in the adjustments sheet."


class UnclaimedWork:
    def __init__(
        self,
        attempts: dict[tuple[str, str], list[Attempt]],
        students: dict[str, Student],
        namesakes: dict[tuple[str, str], str],
        adjustments: dict[str, list[Adjustment]],
    ) -> None:
        """`attempts` and `namesakes` are by student and assignment. See `flag_namesakes`."""
        self._holders = dict(namesakes)  # who has the work that could be this student's
        self._teams: dict[str, str] = {}  # by assignment: one team whose members are unknown
        self._strangers: dict[str, list[Student]] = defaultdict(list)  # by assignment
        for id_, assignment in attempts:
            owner, rows = students[id_], adjustments.get(id_, ())
            is_excused = any(row.excused and row.assignment in ("", assignment) for row in rows)
            if not (owner.number or owner.candidates or is_excused):
                self._strangers[assignment].append(owner)
        owned = [(students[id_], each) for (id_, _), own in attempts.items() for each in own]
        placed = {attempt.sender for _, attempt in owned if attempt.evidence.endswith(BY_HAND)}
        named = defaultdict(set)
        for _, attempt in owned:
            named[attempt.received_at, attempt.author.name].add(attempt.author.id)
        for owner, attempt in owned:
            for candidate in owner.candidates:
                self._holders[candidate, attempt.assignment] = owner.id
            author = attempt.author
            if attempt.system == "canvas":
                # A pull sets `group`, and gives every member the work. A download may do so too.
                is_alone = not author.group and len(named[attempt.received_at, author.name]) == 1
                has_partners = is_alone and has_a_teams_name(attempt, owner)
            else:
                has_partners = bool(author.group)
            if has_partners and attempt.sender not in placed:
                self._teams.setdefault(attempt.assignment, with_name(author.id, author.name))

    def bearing_on(self, student: Student, assignment: str) -> str:
        """Why a zero for handing in nothing could be wrong. Empty if it could not."""
        if holder := self._holders.get((student.id, assignment)):
            return may_be_author_of(holder)
        for stranger in self._strangers[assignment] if student.enrolled else ():
            if not ids_differ(stranger.person, student.person):
                return may_be_author_of(stranger.id)
        if team := self._teams.get(assignment):
            return (
                f"May be in the group of {team}. List its members under `submission` in the "
                "adjustments sheet."
            )
        return ""


def may_be_author_of(holder: str) -> str:
    return f"May be the author of the work listed under {holder}. {REMEDY}"


def has_a_teams_name(attempt: Attempt, owner: Student) -> bool:
    """Canvas's download has a team's name beside one member's id, and names no others."""
    if owner.enrolled and names_agree(attempt.author.name, owner.name):
        return False
    return GROUP_WORK in attempt.attention or names_conflict(attempt.author.name, owner.name)
