"""Find the few lines in which code goes wrong, where no small edit mends it.

A value that a right solution also has, on every case, is taken to be right, and so is all that
leads to it. If a right value, put in at some point, mends the answer, then all that follows is
right too. The fault is in the statements between.
"""

import ast
import contextlib
import math
from collections.abc import Iterator, Sequence

import numpy as np

from autograder.answers import Case
from autograder.diagnosis.bench import OutOfTime
from autograder.diagnosis.comparison import Comparison, traceable
from autograder.diagnosis.findings import Finding, in_words
from autograder.diagnosis.flow import works_out
from autograder.diagnosis.inputs import atoms
from autograder.diagnosis.patient import Patient, is_wrong
from autograder.diagnosis.tracing import Stream

_WRONG_CASES, _PASSING_CASES = 4, 2  # on which values are compared
_MOST_TRIALS, _MOST_TRIALS_IF_HINTED = 200, 40  # of plain cost
_MOST_EXPRESSIONS = 200  # for which they are tried, the first to be evaluated
_MOST_LINES = 4  # that are named
_MOST_DEPTH = 2  # of the loops over which a right array is dealt out


def wrong_values(patient: Patient, is_hinted: bool) -> Finding | None:
    passing = [case for case, outcome in patient.outcomes.items() if not outcome.kind]
    cases = _some(patient, patient.wrong, _WRONG_CASES)
    if not cases or cases[0].kind.is_costly:  # a plot affords too few trials to find any
        return None
    comparison = Comparison(patient, cases + _some(patient, passing, _PASSING_CASES))
    search = _Narrowing(comparison, _MOST_TRIALS_IF_HINTED if is_hinted else _MOST_TRIALS)
    with contextlib.closing(patient.bench):  # its worker has held right values
        return search.by_mending() or search.by_agreement()


def _some(patient: Patient, cases: list[Case], count: int) -> list[Case]:
    """Small ones, with a fresh one among them if there is any."""
    small = traceable(cases)
    fresh = [case for case in small if case in patient.inputs.fresh]
    return list(dict.fromkeys([*small[:1], *fresh[:1], *small]))[:count]


class _Narrowing:
    def __init__(self, comparison: Comparison, most_trials: int) -> None:
        self._comparison, self._patient = comparison, comparison.patient
        self._flow, self._right = comparison.flow, comparison.right
        self._leading = self._flow.sources(comparison.ends, self._right)
        working = (each for each in self._flow.statements if works_out(each, right=()))
        self._all_work = set(map(self._flow.place, working))
        self._trials_left = most_trials // self._patient.trial_cost(comparison.cases[0])

    def by_mending(self) -> Finding | None:
        """From right values that go in, up to the first point at which a right one mends it."""
        doubted = [
            node
            for node in self._comparison.mine[0].streams
            if node not in self._right and self._flow.statement_of(node) in self._leading
        ]
        blamed = {node: self._blamed(node) for node in doubted[:_MOST_EXPRESSIONS]}
        few = [node for node in blamed if self._is_narrow(blamed[node])]
        few.sort(key=lambda node: (len(blamed[node]), len(list(ast.walk(node)))))
        with contextlib.suppress(OutOfTime):
            for is_close in (True, False):
                for node in few:
                    if self._mends(node, is_close, self._has_right_work(blamed[node])):
                        return self._finding(
                            blamed[node],
                            "With the right value put in there, the rest of your code gives the "
                            "right answer on the inputs tried.",
                        )
        return None

    def by_agreement(self) -> Finding | None:
        """From right values that go in, up to the answer."""
        ends = self._comparison.ends
        # If every value agrees and the answer is still wrong, the last ones agree by chance.
        blamed = self._behind(ends) or self._flow.last_work(ends)
        # What a function changes or prints may be wrong for want of a statement, anywhere.
        has_result = ends and not any(isinstance(each, ast.Expr) for each in ends)
        if not (has_result and blamed and self._is_narrow(blamed) and self._has_right_work(blamed)):
            return None
        return self._finding(
            blamed,
            "On the inputs tried, the values that go in there are a right solution's, but the "
            "answer is not. The method may be wrong, or a step may be missing.",
        )

    def _finding(self, blamed: set[ast.stmt], evidence: str) -> Finding:
        places = sorted(set(map(self._flow.place, blamed)), key=lambda p: (p.cell or 0, p.line))
        text = f"Look at what is worked out in {in_words(places)}. {evidence}"
        return Finding("values", text, tuple(places))

    def _blamed(self, node: ast.expr) -> set[ast.stmt]:
        """The statements that work out its value from right ones."""
        own = self._flow.statement_of(node)
        earlier = self._behind([node]) - {own}
        is_only_read = earlier and isinstance(node, ast.Name)
        return earlier if is_only_read else earlier | {own}

    def _behind(self, nodes: Sequence[ast.AST]) -> set[ast.stmt]:
        """The statements that may make these wrong."""
        blamed = self._working(nodes)
        for read in (each for node in nodes for each in ast.walk(node)):
            # A variable can be wrong though it is only ever given right values.
            if isinstance(read, ast.Name) and self._comparison.counterparts.get(read) == set():
                setters = list(self._flow.setters(read))
                blamed |= set() if self._working(setters) else set(setters)
        return blamed

    def _working(self, nodes: Sequence[ast.AST]) -> set[ast.stmt]:
        sources = self._flow.sources(nodes, self._right)
        return {each for each in sources if works_out(each, self._right)}

    def _is_narrow(self, blamed: set[ast.stmt]) -> bool:
        """Whether they are few, and not all the lines that work anything out."""
        return len(blamed) <= _MOST_LINES and not self._all_work <= set(
            map(self._flow.place, blamed)
        )

    def _has_right_work(self, blamed: set[ast.stmt]) -> bool:
        """Whether some other line works out a right value that is more than a size."""
        lines = set(map(self._flow.place, blamed))
        return any(
            isinstance(node, ast.Call | ast.BinOp | ast.Subscript | ast.Compare | ast.ListComp)
            and self._comparison.is_more_than_a_size(node)
            and self._flow.place(self._flow.statement_of(node)) not in lines
            for node in self._right
        )

    def _mends(self, node: ast.expr, is_close: bool, may_be_answer: bool) -> bool:
        """Whether some right expression's values, in place of its own, mend every case.

        `may_be_answer`: otherwise the answer itself is no such value, as it would prove nothing.
        """
        playing = None
        for streams, depth in self._substitutes(node, is_close):
            if (left := self._trials_left) <= 0:
                raise OutOfTime
            playing, self._trials_left = playing or self._patient.tracer.playing(node), left - 1
            is_answer = True
            for case, stream in zip(self._comparison.cases, streams):
                outcome = self._patient.bench.put(
                    playing(stream, depth), [case], call_seconds=self._patient.trial_seconds
                )[case]
                if is_wrong(outcome):
                    break
                is_answer &= _holds_only(outcome.value, stream)
            else:
                if may_be_answer or not is_answer:
                    return True
        return False

    def _substitutes(self, node: ast.expr, is_close: bool) -> Iterator[tuple[list[Stream], int]]:
        """Right expressions' values on each case, with the depth at which they fit this one's.

        `is_close`: those that have as many numbers on every case. Otherwise, the rest.
        """
        own = [each.streams.get(node) for each in self._comparison.mine]
        first = self._comparison.mine[0].streams[node]
        tried = {tuple(each.numbers if each else b"" for each in own)} if is_close else set()
        for other in self._comparison.theirs[0]:
            found = [theirs.get(other) for theirs in self._comparison.theirs]
            streams = [each for each in found if each and each.values]
            depth = len(found[0].shape) - len(first.shape) if found[0] else -1
            if len(streams) < len(own) or not 0 <= depth <= _MOST_DEPTH:
                continue
            pairs = [(mine, theirs) for mine, theirs in zip(own, streams) if mine]
            is_as_large = all(len(a.numbers) == len(b.numbers) for a, b in pairs)
            is_as_long = first.count == streams[0].count * math.prod(streams[0].shape[:depth])
            fits = is_as_large and first.shape == streams[0].shape[depth:]
            is_near = is_as_long or first.shape == streams[0].shape != []
            key = tuple(each.numbers for each in streams)
            if (fits if is_close else is_near and not fits) and key not in tried:
                tried.add(key)
                yield streams, depth


def _holds_only(answer: object, stream: Stream) -> bool:
    """Whether the answer is just those values, handed on."""
    numbers = [each for each in atoms(answer) if not isinstance(each, str | bytes)]
    given = np.frombuffer(stream.numbers, np.float32)
    with contextlib.suppress(OverflowError, ValueError):
        floats = np.array(numbers, float)
        return floats.shape == given.shape and np.allclose(floats, given, atol=1e-6)
    return False
