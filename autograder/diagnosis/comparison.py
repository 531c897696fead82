"""Set a student's values beside those of right solutions, on the same cases."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from autograder.answers import Case
from autograder.diagnosis.flow import parts_of
from autograder.diagnosis.patient import Patient
from autograder.diagnosis.plots import faulty_calls
from autograder.diagnosis.sites import names_in
from autograder.diagnosis.tracing import Recording, Stream

_FIRST_TO_PART = 2  # expressions, around which edits are tried first
_SMALL_PART = 10  # nodes. Such a part of one is edited too, as a slip there may give a right value
_LEAST_FLAGS = 12  # fewer values of only two kinds could agree by chance
_ROUGHLY = 1e-3  # of the largest number in a value
_WIDTH = 4  # bytes of one number

Streams = dict[ast.expr, Stream]
_Agreements = Iterator[tuple[ast.expr, set[ast.expr]]]


class ValueComparison:
    """Of a student's values with right ones, on some cases of which the first fails."""

    proviso = ""  # what to add when the student is told that values agree

    def __init__(self, patient: Patient, cases: list[Case]) -> None:
        self.patient, self.cases, self.flow = patient, cases, patient.flow
        self.theirs = patient.right.streams(patient.bench, cases)
        self.mine = [patient.tracer.trace(patient.bench, case) for case in cases]

    @cached_property
    def counterparts(self) -> dict[ast.expr, set[ast.expr]]:
        """For each expression, those of right solutions that take the same values."""
        found: dict[ast.expr, set[ast.expr]] = {}
        for recording, theirs in zip(self.mine, self.theirs):
            for node, same in self._agreements(recording, theirs):
                found[node] = found.get(node, same) & same
        return found

    def _agreements(self, mine: Recording, theirs: Streams) -> _Agreements:
        starts = _by_first_number(theirs)
        for node, stream in mine.streams.items():
            near = starts[stream.numbers[:_WIDTH]]
            yield node, {each for each in near if _is_same(stream, theirs[each], mine)}

    @cached_property
    def right(self) -> set[ast.expr]:
        """The expressions whose values agree with a right solution's, and not just by chance."""
        found = set()
        for node in filter(self.counterparts.get, self.counterparts):
            numbers = self._numbers(node)
            if len(np.unique(numbers)) > (1 if len(numbers) >= _LEAST_FLAGS else 2):
                found.add(node)
        # What a loop goes through may be no data, but the items show whether it is right.
        for loop in (each for each in self.flow.statements if isinstance(each, ast.For)):
            names = names_in(loop.target)
            inside = (node for statement in loop.body for node in ast.walk(statement))
            reads = {node for node in inside if isinstance(node, ast.Name) and node.id in names}
            found |= {loop.iter} if reads and reads <= found else set()
        return found

    def _numbers(self, node: ast.expr) -> np.ndarray:
        data = b"".join(each.streams[node].once for each in self.mine if node in each.streams)
        return np.frombuffer(data, np.float32, len(data) // _WIDTH)

    @cached_property
    def drawing(self) -> list[ast.stmt]:
        """The calls that draw the wrong part of a plot, but for any that is given right data."""
        calls = faulty_calls(self.patient, self.cases[0])
        traced = self.mine[0].streams.keys()
        doubted = [
            call
            for call in calls
            if any(
                each in traced and each not in self.right
                for part in parts_of(call)
                for each in getattr(part, "args", ())
            )
        ]
        return doubted or calls

    @cached_property
    def ends(self) -> list[ast.stmt]:
        """The statements at which it shows that something is wrong."""
        brief, name = self.patient.brief, self.patient.question.name
        places = [
            recording.outcome.place for recording in self.mine if recording.outcome.kind == "raised"
        ]
        lines = {(place.file, place.cell, place.line) for place in places if place}
        raising = [
            each
            for each in (self.flow.statements if lines else ())
            for place in [self.flow.place(each)]
            for part in parts_of(each)
            if any((place.file, place.cell, line) in lines for line in _lines_of(part))
        ]
        has_answered = any(each.outcome.kind and each.outcome.answered for each in self.mine)
        results = self.drawing or self.flow.results(brief.names(name))
        return raising + results if has_answered else raising or results

    def suspects(self) -> list[set[ast.AST]]:
        """Where to try edits: at the first wrong values; in all that may lead to one; anywhere."""
        first: set[ast.AST] = set()
        for node in self.first_to_part[:_FIRST_TO_PART]:
            parts = [set(ast.walk(part)) for part in parts_of(node)]
            first |= {self.flow.statement_of(node), node, *parts_of(node)}
            first |= set().union(*(each for each in parts if len(each) <= _SMALL_PART))
            first |= _nodes_of(self.flow.setters(node)) if isinstance(node, ast.Name) else set()
        if self.mine[0].outcome.kind == "raised" or self.drawing:
            first |= _nodes_of(self.ends)
        leading = _nodes_of(filter(self._has_run, self.flow.sources(self.ends, self.right)))
        sites = (site for each in self.patient.tracer.editables for site in each.sites)
        return [first, first | leading, {site.node for site in sites}]

    def kind_of(self, node: ast.expr) -> str:
        """That of its value on the failing case, if it took one."""
        return stream.kind if (stream := self.mine[0].streams.get(node)) else ""

    def _has_run(self, statement: ast.stmt) -> bool:
        """As far as can be told: one that only sets a constant leaves no trace."""
        traced = _nodes_of([statement]) & self.patient.tracer.expressions
        return not traced or not traced.isdisjoint(self.mine[0].streams)

    @cached_property
    def first_to_part(self) -> list[ast.expr]:
        """The expressions in the order in which they take a value that no right solution does."""
        (recording, *_), (theirs, *_) = self.mine, self.theirs
        starts, moments = _by_first_number(theirs), {}
        for node, stream in recording.streams.items():
            if not self.counterparts[node]:
                near = (theirs[each].numbers for each in starts[stream.numbers[:_WIDTH]])
                same = max((_common_length(stream.numbers, each) for each in near), default=0)
                if step := stream.steps[same : same + _WIDTH]:
                    moments[node] = int(np.frombuffer(step.ljust(_WIDTH), np.int32)[0])
        return sorted(moments, key=moments.__getitem__)


class RoughComparison(ValueComparison):
    """For what comes from a solver: two of those agree only in their first few digits."""

    proviso = ", or nearly so"

    def _agreements(self, mine: Recording, theirs: Streams) -> _Agreements:
        by_size = defaultdict(list)
        for other, stream in theirs.items():
            by_size[len(stream.once)].append(other)
        for node, same in super()._agreements(mine, theirs):
            own = mine.streams[node].once
            yield node, same | {e for e in by_size[len(own)] if _is_near(own, theirs[e].once)}


def _is_near(first: bytes, second: bytes) -> bool:
    mine, theirs = (np.frombuffer(e, np.float32, len(e) // _WIDTH) for e in (first, second))
    with np.errstate(all="ignore"):
        return bool(theirs.size and abs(mine - theirs).max() < _ROUGHLY * abs(theirs).max())


def _by_first_number(streams: Streams) -> dict[bytes, list[ast.expr]]:
    found = defaultdict(list)
    for node, stream in streams.items():
        found[stream.numbers[:_WIDTH]].append(node)
    return found


def _is_same(mine: Stream, theirs: Stream, recording: Recording) -> bool:
    if mine.is_cut:
        return False
    if recording.outcome.kind == "raised" and mine.shape == theirs.shape:  # it got only so far
        return theirs.numbers.startswith(mine.numbers) or mine.once == theirs.once
    is_alike = not theirs.is_cut and mine.grouping == theirs.grouping
    return is_alike and (mine.numbers == theirs.numbers or mine.once == theirs.once)


def _common_length(first: bytes, second: bytes) -> int:
    """In bytes, of the whole numbers with which both begin."""
    count = min(len(first), len(second)) // _WIDTH
    differs = np.frombuffer(first, np.int32, count) != np.frombuffer(second, np.int32, count)
    return _WIDTH * int(differs.argmax() if differs.any() else count)


def _lines_of(node: ast.AST) -> range:
    return range(getattr(node, "lineno", 0), getattr(node, "end_lineno", 0) + 1)


def traceable(cases: list[Case]) -> list[Case]:
    """Random ones first, as the round numbers of fixed ones make values agree by chance."""
    plain = [case for case in cases if not case.check.loop_free]  # those make more calls
    return sorted(plain or cases, key=lambda case: (case.public, len(case.encoded)))


def _nodes_of(statements: Iterable[ast.stmt]) -> set[ast.AST]:
    listed = list(statements)
    return {*listed, *(n for each in listed for part in parts_of(each) for n in ast.walk(part))}
