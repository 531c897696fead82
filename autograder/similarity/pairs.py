"""Finds the pairs whose common fingerprints are too rare, in this class, to put down to chance."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from autograder.similarity.fingerprints import (
    Fingerprint,
    FingerprintKind,
    Passage,
    Profile,
    tokens,
)
from autograder.similarity.odds import Weight, Witnesses, combined

_NEIGHBOURS = 5  # each party is weighed against this many of the most alike, in each way
_TWIN_SHARE, _TWIN_TOKENS = 0.75, 80  # a twin has this share of code of at least this size
_STRONG = 5.0  # a strong pair weighs this much more than it needs
_CAPPED_FROM = 4  # functions. With fewer, one is much of the work, and may be enough alone
_UNUSUAL = 0.05  # of the others, at most, have a detail that is worth pointing out
_WRONG_OUTPUTS = 1 / 3  # of their rarity, since the code that gave them is weighed too


@dataclass(frozen=True, eq=False)
class Party:
    """One side of a pair: a student, a team, or a solution that they should not have had."""

    label: str
    profile: Profile
    role: Literal["student", "earlier", "solution"] = "student"
    students: tuple[str, ...] = ()  # their ids in the book
    team: str = ""  # equal for teammates
    work: str = ""  # its digest in the store


class Clue(NamedTuple):
    kind: Literal["code", "prose", "cell id", "wrong outputs"]
    function: str  # that holds the code, if one does
    fingerprints: list[Fingerprint]
    details: list[Fingerprint]  # of the code, that are equal too, and unusual
    others: int  # submissions, besides the pair's, that have all of the fingerprints
    weight: float


@dataclass(frozen=True)
class Pair:
    one: Party  # always a student
    other: Party
    clues: list[Clue]  # the weightiest first
    excess: float  # its weight, less what a pair needs to be listed

    @property
    def label(self) -> str:
        return f"{self.one.label} and {self.other.label}"

    @property
    def is_strong(self) -> bool:
        return self.excess >= _STRONG


def find_pairs(parties: Sequence[Party]) -> list[Pair]:
    """The strongest first."""
    parties = [party for party in parties if party.profile.places]
    census = _Census(sorted(parties, key=lambda party: party.role != "student"))
    pairs = (census.pair(one, other) for one, other in sorted(census.candidates()))
    return sorted(filter(None, pairs), key=lambda pair: -pair.excess)


class _Census:
    """Who has each fingerprint. Parties are known by their places in the list, students first."""

    def __init__(self, parties: list[Party]) -> None:
        self._parties = parties
        counts = Counter(each for party in parties for each in party.profile.places)
        holders = defaultdict(list)
        for number, party in enumerate(parties):
            for fingerprint in party.profile.places:
                if counts[fingerprint] > 1:
                    holders[fingerprint].append(number)
        self._holder_arrays = {each: np.array(numbers) for each, numbers in holders.items()}
        self._holders = {each: _as_set(numbers) for each, numbers in holders.items()}
        self._solutions = [n for n, party in enumerate(parties) if party.role == "solution"]
        self._submissions = _as_set(range(len(parties))) & ~_as_set(self._solutions)
        self._twins = [self._twins_of(number) for number in range(len(parties))]
        students = sum(party.role == "student" for party in parties)
        self._needed = _threshold(students * len(parties) / 2)

    def candidates(self) -> set[tuple[int, int]]:
        """Each party with the staff's solutions, and with those nearest to it in any one way."""
        found = set()
        for number, party in enumerate(self._parties):
            near = {*self._solutions}
            for kind in ("shape", "phrase", "cell id"):
                overlap = self._overlap(number, kind)
                nearest = np.argsort(-overlap, kind="stable")[: _NEIGHBOURS + 1]
                near.update(nearest[overlap[nearest] > 0].tolist())
            for each in near - {number}:
                one, other = sorted((number, each))
                are_teammates = party.team and party.team == self._parties[each].team
                if self._parties[one].role == "student" and not are_teammates:
                    found.add((one, other))
        return found

    def _overlap(self, one: int, kind: FingerprintKind) -> np.ndarray:
        """The share of its fingerprints that each party has. Rare ones count for more."""
        overlap, own = np.zeros(len(self._parties)), self._of_kind(one, kind)
        shared = [self._holder_arrays[each] for each in own if each in self._holder_arrays]
        for holders in shared:
            overlap[holders] += math.log(1 + len(overlap) / len(holders))
        overlap[one] += (len(own) - len(shared)) * math.log(1 + len(overlap))
        return overlap / (overlap[one] or 1)

    def _of_kind(self, one: int, kind: FingerprintKind) -> list[Fingerprint]:
        return [each for each in self._parties[one].profile.places if each.kind == kind]

    def _twins_of(self, one: int) -> int:
        """Those who have nearly all of its code, and so are no witnesses that any of it is common.

        Without this, five copies would hide each other. But the whole of a short assignment can be
        alike by chance, and what half of the class has was given to them.
        """
        twins = np.flatnonzero(self._overlap(one, "shape") >= _TWIN_SHARE).tolist()
        is_long = sum(map(tokens, self._of_kind(one, "shape"))) >= _TWIN_TOKENS
        return _as_set(twins) if is_long and 2 * len(twins) < len(self._parties) else 0

    def pair(self, one: int, other: int) -> Pair | None:
        """The pair, if it weighs enough on average from its two sides."""
        weight, clues = self._weigh(one, other)
        excess = (weight + self._weigh(other, one)[0]) / 2 - self._needed
        if excess < 0:
            return None
        clues = sorted((clue for clue in clues if clue.weight > 0), key=lambda clue: -clue.weight)
        return Pair(self._parties[one], self._parties[other], clues, excess)

    def _weigh(self, one: int, other: int) -> tuple[float, list[Clue]]:
        """Copied code counts no less because the prose is the student's own, nor the reverse."""
        clues = list(self._clues(one, other))
        weight = sum(clue.weight for clue in clues if clue.kind not in ("code", "prose"))
        for kind in ("code", "prose"):
            weight += max(combined([clue.weight for clue in clues if clue.kind == kind]), 0)
        return weight, clues

    def _clues(self, one: int, other: int) -> Iterator[Clue]:
        """One for every passage, since those that differ count against copying."""
        theirs = self._parties[other].profile.places
        members = self._submissions & ~_as_set([one, other])
        rest = Witnesses(members, self._holders)
        witnesses = Witnesses(members & ~(self._twins[one] | self._twins[other]), self._holders)
        passages = self._parties[one].profile.passages
        weights = [witnesses.weigh(passage, theirs) for passage in passages]
        for passage, weight in zip(passages, self._capped(passages, weights)):
            shared = [each for each in passage.parts if each in theirs]
            details = [
                each
                for each in passage.details_of(shared)
                if each in theirs and self._is_unusual(each)
            ]
            if passage.kind == "prose" and weight > 0:  # several may quote one slide or notice
                weight /= witnesses.having(shared) + 1
            yield Clue(passage.kind, passage.function, shared, details, rest.having(shared), weight)
        # One bug can spoil several questions, so they are one clue.
        if wrong := [each for each in self._of_kind(one, "wrong outputs") if each in theirs]:
            weight = _WRONG_OUTPUTS * math.log((len(witnesses) + 1) / (witnesses.having(wrong) + 1))
            yield Clue("wrong outputs", "", wrong, [], rest.having(wrong), weight)
        # Random ids are never equal by chance, though several may have begun from one notebook.
        their_cells = set(self._parties[other].profile.own_cells)
        if ids := [each for each in self._parties[one].profile.own_cells if each in their_cells]:
            fewest = min(rest.having([each]) for each in ids)
            ids = [each for each in ids if rest.having([each]) == fewest]
            weight = self._needed / (witnesses.having(ids[:1]) + 1) ** 2
            yield Clue("cell id", "", ids, [], fewest, weight)

    def _capped(self, passages: Sequence[Passage], weights: list[Weight]) -> Iterator[float]:
        """Each passage's weight, such that no one function's method is enough to list a pair.

        However long the function is, both may have followed one textbook. So its passages' methods
        are scaled down to what a pair needs, and `combined` then gives less than their sum.
        """
        by_function: dict[str, float] = defaultdict(float)
        for passage, weight in zip(passages, weights):
            if passage.function:
                by_function[passage.function] += max(weight.method, 0)
        is_capped = len(by_function) >= _CAPPED_FROM
        for passage, (method, wording) in zip(passages, weights):
            total = by_function.get(passage.function, 0)
            if is_capped and method > 0 and total > self._needed:
                method *= self._needed / total
            yield method + wording

    def _is_unusual(self, shared: Fingerprint) -> bool:
        return len(self._holder_arrays[shared]) - 2 <= _UNUSUAL * len(self._parties)


def _threshold(pairs: float) -> float:
    """The weight that a pair needs, which is more where there are more pairs to be unlucky.

    It rises faster from about 500 students on, where a coincidence can look much rarer.
    """
    log_pairs = math.log(max(pairs, 1))
    return max(4.7 + 0.8 * log_pairs, 1.2 * log_pairs)


def _as_set(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in numbers)
