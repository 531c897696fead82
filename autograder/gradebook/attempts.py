"""Which of a student's attempts counts, and what there is to say about the others."""

from collections.abc import Iterator
from datetime import UTC, tzinfo

from autograder.data.results import format_points
from autograder.gradebook.records import Attempt
from autograder.gradebook.store import GradingHistory


def choose_attempt(
    attempts: list[Attempt], history: GradingHistory, zone: tzinfo | None
) -> Attempt | None:
    """The last received, unless it is known to be older. Work for another assignment counts
    only if there is nothing else, so grading the wrong download does no lasting harm."""
    if len(attempts) > 1:
        meant = [a for a in attempts if a.forced or _status(a, history) != "wrong assignment"]
        attempts = meant or attempts
    chosen = None
    for attempt in attempts:
        if not chosen or attempt.forced or not _is_older(attempt, chosen, zone or UTC):
            chosen = attempt
    return chosen


def remarks_on_other_attempts(
    chosen: Attempt, attempts: list[Attempt], history: GradingHistory
) -> Iterator[str]:
    """Whatever could make the instructor prefer another attempt, or an earlier result."""
    place = attempts.index(chosen)
    for order, other in enumerate(attempts):
        if other.work == chosen.work:
            continue
        if other.download == chosen.download and other.sender != chosen.sender:
            yield f"Also handed in {other.origin}; {chosen.origin} counts."
        elif order > place:
            misplaced = _status(other, history) == "wrong assignment"
            why = "for another assignment" if misplaced else "older"
            yield f"Passed over {other.origin}, which is {why}; {chosen.origin} counts."
    if _status(chosen, history) not in (None, "graded"):
        earlier = [
            (number, grading.score)
            for attempt in attempts
            for number, grading in history.get((attempt.assignment, attempt.work), ())
            if grading.score
        ]
        if earlier:
            yield f"Had {format_points(max(earlier)[1])} before; `autograder explain` shows it."


def _status(attempt: Attempt, history: GradingHistory) -> str | None:
    gradings = history.get((attempt.assignment, attempt.work))
    return gradings[-1][1].status if gradings else None


def _is_older(attempt: Attempt, other: Attempt, zone: tzinfo) -> bool:
    one, two = attempt.author.submitted_at, other.author.submitted_at
    if one and two:
        return one.replace(tzinfo=one.tzinfo or zone) < two.replace(tzinfo=two.tzinfo or zone)
    if attempt.serial and other.serial and attempt.serial != other.serial:
        return attempt.serial < other.serial
    return attempt.work != other.work and attempt.late is False and other.late is True
