"""Finds the pairs whose common traces are too rare, in this class, to put down to chance.

A weight is roughly the logarithm of the odds against a coincidence, so weights add up. The
constants were tuned on invented classes: see docs/similar.md.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from autograder.similarity.traces import Trace, TraceKind, Traces

_NEIGHBOURS = 10  # each submission is weighed against this many of the most alike
_TWIN_SHARE, _TWIN_TOKENS = 0.75, 80  # a twin has this share of a submission of at least this size
_PER_TOKEN = 0.014  # so that length counts, even in a class too small for anything to be rare
_PER_STATEMENT = 0.1  # of each one's own rarity. Statements come together, so this is small
_PER_DIFFERENCE = 3.5  # taken off a passage for each statement that the other lacks
_PER_WORD = 0.45  # of a comment that nobody else has
_MARGIN, _PER_PAIRS = 4.5, 1.1  # a pair needs more where there are more pairs to be unlucky
_STRONG = 1.4  # times what it needs


@dataclass(frozen=True, eq=False)
class Party:
    """One side of a pair: a student, a team, or a solution that they should not have had."""

    label: str
    traces: Traces
    role: Literal["student", "earlier", "solution"] = "student"
    students: tuple[str, ...] = ()  # their ids in the book
    team: str = ""  # equal for teammates
    work: str = ""  # its digest in the store


class Clue(NamedTuple):
    kind: TraceKind
    name: str  # of the function or the question, if there is one
    traces: list[Trace]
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


def find_pairs(parties: Sequence[Party], least: float = 1) -> list[Pair]:
    """Those of at least this strength, the strongest first."""
    parties = [party for party in parties if party.traces.places]
    census = _Census(sorted(parties, key=lambda party: party.role != "student"))
    pairs = (census.weigh(one, other, least) for one, other in sorted(census.candidates))
    return sorted(filter(None, pairs), key=lambda pair: -pair.strength)


class _Census:
    """Who has each trace. A set of parties is an integer, with a bit for each."""

    def __init__(self, parties: list[Party]) -> None:
        self._parties = parties
        holders = defaultdict(list)
        for number, party in enumerate(parties):
            for trace in party.traces.places:
                holders[trace].append(number)
        shared = {trace: each for trace, each in holders.items() if len(each) > 1}
        self._holders = {trace: _as_set(each) for trace, each in shared.items()}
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

    def _overlaps(self, shared: dict[Trace, list[int]]) -> Iterator[np.ndarray]:
        """For each party, the share of its traces that each party has. Rare ones count for more."""
        size = len(self._parties)
        holders = {trace: np.array(each) for trace, each in shared.items()}
        for party in self._parties:
            overlap, total = np.zeros(size), 0.0
            for trace in party.traces.places:
                found = holders.get(trace, [])
                rarity = math.log(1 + size / max(len(found), 1))
                overlap[found] += rarity
                total += rarity
            yield overlap / total

    def _twins_of(self, one: int, overlap: np.ndarray) -> int:
        """Those who have nearly all of its work, and so can't vouch that any of it is common.

        Without this, five copies would hide each other. But the whole of a short assignment can be
        alike by chance, and what half of the class has was given to them.
        """
        passages = self._parties[one].traces.passages
        twins = np.flatnonzero(overlap >= _TWIN_SHARE).tolist()
        is_long = sum(_tokens(passage.statements) for passage in passages) >= _TWIN_TOKENS
        return _as_set(twins) if is_long and 2 * len(twins) < len(overlap) else 0

    def weigh(self, one: int, other: int, least: float) -> Pair | None:
        """The pair, if it has this strength from either side."""
        enough = least * self._needed
        clues = list(self._clues(one, other))
        if (weight := sum(clue.weight for clue in clues)) < enough:
            return None
        if (weight := min(weight, sum(clue.weight for clue in self._clues(other, one)))) < enough:
            return None
        clues.sort(key=lambda clue: -clue.weight)
        return Pair(self._parties[one], self._parties[other], clues, weight / self._needed)

    def _clues(self, one: int, other: int) -> Iterator[Clue]:
        own, theirs = self._parties[one].traces, self._parties[other].traces.places
        rest = self._submissions & ~_as_set([one, other])
        witnesses = rest & ~(self._twins[one] | self._twins[other])

        def count(traces: list[Trace]) -> tuple[int, int, float]:
            """The others who have them all, the witnesses among those, and how rare that is."""
            holders = rest
            for trace in traces:
                holders &= self._holders[trace]
            vouching = (holders & witnesses).bit_count()
            rarity = math.log((witnesses.bit_count() + 1) / (vouching + 1))
            return holders.bit_count(), vouching, rarity

        for passage in own.passages:
            if common := [trace for trace in passage.statements if trace in theirs]:
                others, vouching, weight = count(common)
                weight += _PER_STATEMENT * sum(count([trace])[2] for trace in common)
                weight += _PER_TOKEN * _tokens(common) / (vouching + 1)
                weight -= _PER_DIFFERENCE * (len(passage.statements) - len(common))
                if weight > 0:
                    yield Clue("code", passage.name, common, others, weight)

        common = [trace for trace in own.places if trace.kind != "code" and trace in theirs]
        for trace in (trace for trace in common if trace.kind == "comment"):
            others, vouching, _ = count([trace])
            weight = min(_PER_WORD * (_tokens([trace]) - 2), self._needed / 4) / (vouching + 1)
            yield Clue("comment", "", [trace], others, weight)
        # One bug can spoil several questions, and its code has been weighed already.
        if wrong := [trace for trace in common if trace.kind == "wrong outputs"]:
            others, _, rarity = count(wrong)
            questions = ", ".join(trace.form.rpartition(" ")[0] for trace in wrong)
            yield Clue("wrong outputs", questions, wrong, others, rarity / 3)
        # Random ids are never equal by chance, though several may have begun from one notebook.
        if ids := [trace for trace in common if trace.kind == "cell id"]:
            others, vouching, _ = count(ids)
            yield Clue("cell id", "", ids, others, self._needed / (vouching + 1) ** 2)


def _tokens(traces: list[Trace]) -> int:
    return sum(trace.form.count(" ") + 1 for trace in traces)


def _as_set(numbers: Sequence[int]) -> int:
    return sum(1 << number for number in numbers)
