"""Which of a student's attempts counts, and what there is to say about the others."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, tzinfo
from typing import NamedTuple

from msgspec.structs import replace

from autograder.data.filenames import is_document
from autograder.data.results import Outline, format_points
from autograder.gradebook.records import Attempt, Grading, GradingHistory, Work

_WHY_PASSED_OVER = {
    "graded": "earns nothing",
    "wrong assignment": "has no answers, or is for another assignment",
    "not attempted": "is the untouched skeleton",
    "empty": "is empty",
    "no code": "holds no code",
    "unreadable": "can't be read",
    "refused": "was refused",
}


class Verdict(NamedTuple):
    attempt: Attempt  # the one that counts, which may be made of several
    grading: Grading | None  # None until all of `works` have been graded
    works: tuple[Work, ...]  # all whose results decided this
    outdated: bool
    remarks: list[str]
    eligible: list[Attempt]  # all that could have counted, from first to last


class AttemptChooser:
    """Chooses among the attempts at one assignment, from the results that are in."""

    def __init__(self, outline: Outline, history: GradingHistory, zone: tzinfo | None) -> None:
        self._outline, self._history, self._zone = outline, history, zone or UTC

    def choose(self, attempts: list[Attempt]) -> Verdict:
        """The latest that holds work for the assignment, with any files that the others add.

        The attempts come in the order received. As results come in, more may be asked for.
        """
        eligible = self._in_order(_since_replacement(attempts))
        works: list[Work] = []
        chosen = self._latest_with_work(eligible, works)
        counted = chosen
        if len(eligible) > 1 and self._status(chosen) == "graded":
            counted = self._with_additions(chosen, eligible, works)
        results = [self._grading(work.digest) for work in works]
        outdated = any(each and each.digests != self._outline.digests for each in results)
        grading = self._grading(counted.work) if all(results) else None
        remarks = list(self._remarks(counted, chosen, eligible, attempts)) if grading else []
        return Verdict(counted, grading, tuple(works), outdated, remarks, eligible)

    def _latest_with_work(self, eligible: list[Attempt], works: list[Work]) -> Attempt:
        """Adds each work that it looks at to `works`.

        A file that earns nothing holds work only if it takes the place of the one that earned
        points. Under another name it is just one more file, such as a script that imports that one.
        """
        zeros: list[tuple[Attempt, str]] = []
        for attempt in reversed(eligible):
            works.append(Work(attempt.work, attempt.refusal))
            if not (grading := self._grading(attempt.work)) or grading.score is None:
                return attempt
            if grading.score:
                return next((zero for zero, file in zeros if file == grading.file), attempt)
            if grading.status == "graded":
                zeros.append((attempt, grading.file))
        return zeros[0][0] if zeros else eligible[-1]

    def _with_additions(
        self, chosen: Attempt, eligible: list[Attempt], works: list[Work]
    ) -> Attempt:
        """The chosen attempt with the files of the others, if they earn more together.

        Otherwise a stray upload would change nothing but the time. What this needs to have graded
        is added to `works`.
        """
        own, place = self._grading(chosen.work), eligible.index(chosen)
        if not own or own.score == self._outline.maximum:
            return chosen
        # An earlier attempt can add what is absent. A later one can also bring a newer helper.
        adding = [
            attempt
            for order, attempt in enumerate(eligible)
            if order != place
            and _usable(attempt) - (set(chosen.paths) if order < place else {own.file})
        ]
        works += (Work(attempt.work) for attempt in adding)
        parts: list[tuple[Attempt, tuple[str, ...]]] = []  # the latest first
        answered, main_files = own.answered, {own.file}
        for attempt in reversed(eligible):
            if attempt is chosen:
                parts.append((attempt, ()))
            elif attempt in adding and (other := self._grading(attempt.work)):
                left_out = {own.file}
                if other.answered & answered:  # another go at the same questions adds nothing
                    left_out.add(other.file)
                else:
                    answered, main_files = answered | other.answered, main_files | {other.file}
                if other.score is not None and _usable(attempt) - left_out:
                    parts.append((attempt, tuple(sorted(left_out))))
        if len(parts) == 1 or not all(self._grading(work.digest) for work in works):
            return chosen

        recipe = tuple((attempt.work, left_out) for attempt, left_out in reversed(parts))
        works.append(Work(hashlib.sha256(repr(recipe).encode()).hexdigest()[:32], parts=recipe))
        both = self._grading(works[-1].digest)
        if both and (
            both.score is None or (both.score > (own.score or 0) and both.file in main_files)
        ):
            origin = " + ".join(attempt.origin for attempt, _ in reversed(parts))
            return replace(parts[0][0], work=both.work, origin=origin)
        return chosen

    def _remarks(
        self, counted: Attempt, chosen: Attempt, eligible: list[Attempt], attempts: list[Attempt]
    ) -> Iterator[str]:
        """Whatever could make the instructor prefer another attempt, or an earlier result."""
        if counted is not chosen:
            yield f"Graded together: {counted.origin}."
        for other in eligible:
            if other.work == chosen.work or counted is not chosen:
                continue
            if other.download == chosen.download and other.sender != chosen.sender:
                yield f"Also handed in {other.origin}; {chosen.origin} counts."
            elif eligible.index(other) > eligible.index(chosen):
                why = _WHY_PASSED_OVER[self._status(other)]
                yield f"Passed over {other.origin}, which {why}; {chosen.origin} counts."
            elif other.number > chosen.number:
                older, newer = other.told_from(chosen), chosen.told_from(other)
                yield f"Passed over {older}, which is older; {newer} counts."
        if self._status(counted) != "graded":
            history = (self._history.get((self._outline.name, a.work), ()) for a in attempts)
            earlier = [(g.number, g.score) for gradings in history for g in gradings if g.score]
            if earlier:
                yield f"Had {format_points(max(earlier)[1])} before; `autograder explain` shows it."

    def _grading(self, work: str) -> Grading | None:
        gradings = self._history.get((self._outline.name, work))
        return gradings[-1] if gradings else None

    def _status(self, attempt: Attempt) -> str:
        return grading.status if (grading := self._grading(attempt.work)) else "pending"

    def _in_order(self, attempts: list[Attempt]) -> list[Attempt]:
        """As they were received, except where one is known to be older."""
        ordered: list[Attempt] = []
        for attempt in attempts:
            newer = (place for place, other in enumerate(ordered) if self._is_older(attempt, other))
            ordered.insert(next(newer, len(ordered)), attempt)
        return ordered

    def _is_older(self, attempt: Attempt, other: Attempt) -> bool:
        one, two, zone = attempt.author.submitted_at, other.author.submitted_at, self._zone
        if one and two:
            return one.replace(tzinfo=one.tzinfo or zone) < two.replace(tzinfo=two.tzinfo or zone)
        if attempt.precedes(other) or other.precedes(attempt):
            return attempt.precedes(other)
        return attempt.work != other.work and attempt.late is False and other.late is True


def latest(attempts: list[Attempt]) -> Attempt:
    """The last of one student's to be received, but for any whose serial shows that it is older."""
    kept = _since_replacement(attempts)
    return next(attempt for attempt in reversed(kept) if not any(map(attempt.precedes, kept)))


def _since_replacement(attempts: list[Attempt]) -> list[Attempt]:
    """Without those that came before the last download that was given with --replace."""
    last = next((attempt for attempt in reversed(attempts) if attempt.forced), None)
    if not last:
        return attempts
    return attempts[[attempt.received_at for attempt in attempts].index(last.received_at) :]


def _usable(attempt: Attempt) -> set[str]:
    """The files that code could use."""
    return {path for path in attempt.paths if not is_document(path)}
