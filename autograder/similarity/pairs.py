"""Finds the pairs whose common fingerprints are too rare, in this class, to put down to chance.

A weight is roughly the logarithm of the odds against a coincidence, so weights add up. The
constants were tuned on invented classes: see docs/similar.md.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from autograder.similarity.fingerprints import Fingerprint, FingerprintKind, Fingerprints

_NEIGHBOURS = 10  # each submission is weighed against this many of the most alike
_TWIN_SHARE, _TWIN_TOKENS = 0.75, 80  # a twin has this share of a submission of at least this size
_PER_TOKEN = 0.014  # so that length counts, even in a class too small for anything to be rare
_PER_STATEMENT = 0.1  # of each one's own rarity. Statements come together, so this is small
_PER_DIFFERENCE = 3.5  # taken off a passage for each statement that the other lacks
_PER_WORD = 0.45  # of a comment that nobody else has
_MARGIN, _PER_PAIRS = 4.5, 1.6  # a pair needs more where there are more pairs to be unlucky
_STRONG = 1.2  # times what it needs


@dataclass(frozen=True, eq=False)
class Party:
    """One side of a pair: a student, a team, or a solution that they should not have had."""

    label: str
    fingerprints: Fingerprints
    role: Literal["student", "earlier", "solution"] = "student"
    students: tuple[str, ...] = ()  # their ids in the book
    team: str = ""  # equal for teammates
    work: str = ""  # its digest in the store


class Clue(NamedTuple):
    kind: FingerprintKind
    name: str  # of the function or the question, if there is one
    fingerprints: list[Fingerprint]
    others: int  # submissions, besides the pair's, that have all of these
    weight: float


@dataclass(frozen=True)
class Pair:
    one: Party  # always a student
    other: Party
    clues: list[Clue]  # the weightiest first
    strength: float  # its weight, over what a pair needs to be listed

    @property
    def is_strong(self) -> bool:
        return self.strength >= _STRONG


def find_pairs(parties: Sequence[Party]) -> list[Pair]:
    """The strongest first."""
    parties = [party for party in parties if party.fingerprints.places]
    census = _Census(sorted(parties, key=lambda party: party.role != "student"))
    pairs = (census.weigh(one, other) for one, other in sorted(census.candidates))
    return sorted(filter(None, pairs), key=lambda pair: -pair.strength)


class _Census:
    """Who has each fingerprint. A set of parties is an integer, with a bit for each."""

    def __init__(self, parties: list[Party]) -> None:
        self._parties = parties
        holders = defaultdict(list)
        for number, party in enumerate(parties):
            for fingerprint in party.fingerprints.places:
                holders[fingerprint].append(number)
        shared = {fingerprint: each for fingerprint, each in holders.items() if len(each) > 1}
        self._holders = {fingerprint: _as_set(each) for fingerprint, each in shared.items()}
        solutions = [n for n, party in enumerate(parties) if party.role == "solution"]
        self._submissions = _as_set(range(len(parties))) & ~_as_set(solutions)
        students = sum(party.role == "student" for party in parties)
        self._needed = _MARGIN + _PER_PAIRS * math.log(max(students * len(parties) / 2, 1))

        self.candidates: set[tuple[int, int]] = set()
        self._twins = []
        for one, overlap in enumerate(self._overlaps(shared)):
            self._twins.append(self._twins_of(one, overlap))
            for other in [*np.argsort(-overlap, kind="stable")[: _NEIGHBOURS + 1], *solutions]:
                first, second = sorted((one, int(other)))
                are_teammates = parties[one].team and parties[one].team == parties[other].team
                if first != second and parties[first].role == "student" and not are_teammates:
                    self.candidates.add((first, second))

    def _overlaps(self, shared: dict[Fingerprint, list[int]]) -> Iterator[np.ndarray]:
        """For each party, the share of its fingerprints that each has. Rare ones count for more."""
        size = len(self._parties)
        holders = {fingerprint: np.array(each) for fingerprint, each in shared.items()}
        for number, party in enumerate(self._parties):
            own, overlap, total = np.array([number]), np.zeros(size), 0.0
            for fingerprint in party.fingerprints.places:
                found = holders.get(fingerprint, own)
                rarity = math.log(1 + size / len(found))
                overlap[found] += rarity
                total += rarity
            yield overlap / total

    def _twins_of(self, one: int, overlap: np.ndarray) -> int:
        """Those who have nearly all of its work, and so can't vouch that any of it is common.

        Without this, five copies would hide each other. But the whole of a short assignment can be
        alike by chance, and what half of the class has was given to them.
        """
        passages = self._parties[one].fingerprints.passages
        twins = np.flatnonzero(overlap >= _TWIN_SHARE).tolist()
        is_long = sum(_tokens(passage.statements) for passage in passages) >= _TWIN_TOKENS
        return _as_set(twins) if is_long and 2 * len(twins) < len(overlap) else 0

    def weigh(self, one: int, other: int) -> Pair | None:
        """The pair, if it weighs enough from both sides."""
        clues = sorted(self._clues(one, other), key=lambda clue: -clue.weight)
        weight = sum(clue.weight for clue in clues)
        if weight >= self._needed:
            weight = min(weight, sum(clue.weight for clue in self._clues(other, one)))
        if weight < self._needed:
            return None
        return Pair(self._parties[one], self._parties[other], clues, weight / self._needed)

    def _clues(self, one: int, other: int) -> Iterator[Clue]:
        own, theirs = self._parties[one].fingerprints, self._parties[other].fingerprints.places
        rest = self._submissions & ~_as_set([one, other])
        witnesses = rest & ~(self._twins[one] | self._twins[other])

        def count(fingerprints: list[Fingerprint]) -> tuple[int, int, float]:
            """The others who have them all, the witnesses among those, and how rare that is."""
            holders = rest
            for each in fingerprints:
                holders &= self._holders[each]
            vouching = (holders & witnesses).bit_count()
            rarity = math.log((witnesses.bit_count() + 1) / (vouching + 1))
            return holders.bit_count(), vouching, rarity

        def common(kind: FingerprintKind) -> list[Fingerprint]:
            return [each for each in own.places if each.kind == kind and each in theirs]

        for passage in own.passages:
            if statements := [each for each in passage.statements if each in theirs]:
                others, vouching, weight = count(statements)
                weight += _PER_STATEMENT * sum(count([each])[2] for each in statements)
                weight += _PER_TOKEN * _tokens(statements) / (vouching + 1)
                weight -= _PER_DIFFERENCE * (len(passage.statements) - len(statements))
                if weight > 0:
                    yield Clue("code", passage.name, statements, others, weight)
        for comment in common("comment"):
            others, vouching, _ = count([comment])
            weight = min(_PER_WORD * (_tokens([comment]) - 2), self._needed / 4)
            yield Clue("comment", "", [comment], others, weight / (vouching + 1))
        # One bug can spoil several questions, and its code has been weighed already.
        if wrong := common("wrong outputs"):
            others, _, rarity = count(wrong)
            questions = ", ".join(each.form.rpartition(" ")[0] for each in wrong)
            yield Clue("wrong outputs", questions, wrong, others, rarity / 3)
        # Random ids are never equal by chance, though several may have begun from one notebook.
        if ids := common("cell id"):
            others, vouching, _ = count(ids)
            yield Clue("cell id", "", ids, others, self._needed / (vouching + 1) ** 2)


def _tokens(fingerprints: list[Fingerprint]) -> int:
    return sum(each.form.count(" ") + 1 for each in fingerprints)


def _as_set(numbers: Sequence[int]) -> int:
    return sum(1 << number for number in numbers)
