"""Weighs what two submissions share, given how many of the others have it too.

A weight is the logarithm of how much likelier the likeness is after copying than by chance, so the
weights of separate things add up. The constants were set on the classes in docs/benchmarks.md.
"""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from autograder.similarity.fingerprints import (
    DetailKind,
    Fingerprint,
    FingerprintKind,
    Passage,
    tokens,
)


class _Rates(NamedTuple):
    kept: float  # the chance that one is unchanged in a copy
    expected: float  # the chance that two agree on one, where the class gives nothing to go by
    per_token: float = 0  # how fast that falls with its length


_RATES: dict[FingerprintKind, _Rates] = {
    "shape": _Rates(0.93, 0.8, 0.05),
    "order": _Rates(0.85, 0.85),
    "operands": _Rates(0.9, 0.8),
    "name": _Rates(0.8, 0.6),
    "string": _Rates(0.8, 0.6),
    "phrase": _Rates(0.5, 0.35),
}
# The chance that a copier leaves a passage's details of each kind alone.
_LEFT_ALONE: dict[DetailKind, float] = {"order": 0.7, "operands": 0.8, "name": 0.1, "string": 0.6}
_WORDING = ("name", "string")
_SHARES_COPIED = (0.2, 0.6, 0.9)  # of a submission's passages, each taken to be as likely
_LONGEST = 40  # tokens that count in a statement. More are usually pasted data
_DOUBT = 4  # a share among few witnesses is blended with this many imagined ones


class Weight(NamedTuple):
    """Either part may be negative."""

    method: float  # what two who follow one textbook would share
    wording: float


class Witnesses:
    """The submissions that show what is common. A set of them is an integer, a bit for each."""

    def __init__(self, members: int, holders: Mapping[Fingerprint, int]) -> None:
        self._members, self._holders = members, holders

    def __len__(self) -> int:
        return self._members.bit_count()

    def having(self, fingerprints: Iterable[Fingerprint]) -> int:
        """How many have them all."""
        members = self._members
        for each in fingerprints:
            members &= self._holders[each]
        return members.bit_count()

    def weigh(self, passage: Passage, theirs: Mapping[Fingerprint, object]) -> Weight:
        """For the whole of one passage, against the other's fingerprints."""
        sequence = _Sequence(self._members, self._holders, theirs)
        method, wording = sequence.weigh(passage.parts), 0.0
        details = passage.details_of(part for part in passage.parts if part in theirs)
        for kind, chance in _LEFT_ALONE.items():
            if of_kind := [each for each in details if each.kind == kind]:
                weight = _perhaps(chance, sequence.weigh(of_kind))
                if kind in _WORDING:
                    wording += weight
                else:
                    method += weight
        return Weight(method, wording)


class _Sequence:
    """Takes fingerprints in turn, and credits each only for what those before it don't foretell.

    So the five statements of a textbook's loop count as one choice.
    """

    def __init__(
        self, members: int, holders: Mapping[Fingerprint, int], theirs: Mapping[Fingerprint, object]
    ) -> None:
        self._members, self._holders, self._theirs = members, holders, theirs
        self._with_all = members  # the witnesses who have all that was taken so far
        self._with_each = [members]  # those who have each one of them

    def weigh(self, fingerprints: Iterable[Fingerprint]) -> float:
        weight, shared = 0.0, {}
        for each in fingerprints:
            if each in self._theirs:
                shared[each] = self._holders[each] & self._members
            else:
                weight += math.log(1 - _RATES[each.kind].kept)
        for each in sorted(shared, key=lambda each: -shared[each].bit_count()):
            weight += _perhaps(_RATES[each.kind].kept, -math.log(self._take(each, shared[each])))
        return weight

    def _take(self, fingerprint: Fingerprint, holders: int) -> float:
        """The chance that someone who has those before it has this one too.

        Few witnesses may have all of those, so it leans on the one that foretells it best.
        """
        rates = _RATES[fingerprint.kind]
        expected = rates.expected * math.exp(-rates.per_token * min(tokens(fingerprint), _LONGEST))
        after_one = max(
            ((holders & each).bit_count() + expected) / (each.bit_count() + 1)
            for each in self._with_each
        )
        before = self._with_all.bit_count()
        self._with_all &= holders
        self._with_each.append(holders)
        after_all = (self._with_all.bit_count() + _DOUBT * after_one) / (before + _DOUBT)
        return max(after_one, after_all)


def combined(weights: list[float]) -> float:
    """Of all of a submission's passages, of which any share may have been copied."""
    totals = [sum(_perhaps(share, weight) for weight in weights) for share in _SHARES_COPIED]
    best = max(totals)
    return best + math.log(sum(math.exp(total - best) for total in totals) / len(totals))


def _perhaps(chance: float, weight: float) -> float:
    """The weight of something that has this chance of weighing so much, and else weighs nothing."""
    return math.log(chance * math.exp(weight) + 1 - chance)
