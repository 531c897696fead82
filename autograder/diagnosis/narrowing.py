"""Find the few lines in which code goes wrong, where no small edit mends it.

A value that a right solution also has, on every case, is taken to be right, and so is all that
leads to it. If a right value, put in at some point, mends the answer, then all that follows is
right too. The fault is in the statements between.
"""

import ast
import contextlib
import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from autograder.answers import Case
from autograder.data.results import Place
from autograder.diagnosis.bench import OutOfTime
from autograder.diagnosis.comparison import RoughComparison, ValueComparison, traceable
from autograder.diagnosis.findings import Finding, in_words
from autograder.diagnosis.flow import works_out
from autograder.diagnosis.inputs import atoms
from autograder.diagnosis.patient import Patient, is_wrong
from autograder.diagnosis.plots import work_behind
from autograder.diagnosis.tracing import Stream
from autograder.reading.statements import Definition

_WRONG_CASES, _PASSING_CASES = 4, 2  # on which values are compared
_MOST_TRIALS, _MOST_TRIALS_IF_HINTED = 200, 40  # of plain cost
_MOST_EXPRESSIONS = 200  # for which they are tried, the first to be evaluated
_MOST_LINES = 4  # that are named
_MOST_WITH_SOURCES = 3  # lines, up to which those that they take values from are named too
_MOST_BEHIND_A_PLOT = 6  # statements that work out what is drawn
_LONGEST_QUOTE = 70  # characters of an expression
_MOST_DEPTH = 2  # of the loops over which a right array is dealt out


def wrong_values(patient: Patient, is_hinted: bool) -> Finding | None:
    passing = [case for case, outcome in patient.outcomes.items() if not outcome.kind]
    if not (cases := _some(patient, patient.wrong, _WRONG_CASES)):
        return None
    cases += _some(patient, passing, _PASSING_CASES)
    if patient.question.is_costly:  # two that fail, and one that passes
        cases = list(dict.fromkeys([*cases[:2], cases[-1]]))
    search = _Narrowing(ValueComparison(patient, cases), is_hinted)
    with contextlib.closing(patient.bench):  # its worker has held right values
        found = search.by_mending() or search.by_drawing()
        if found or is_hinted:  # agreement alone confirms nothing, so it yields to a hint
            return found
        rough = _Narrowing(RoughComparison(patient, cases), is_hinted)
        return search.by_agreement() or rough.by_agreement()


def _some(patient: Patient, cases: list[Case], count: int) -> list[Case]:
    """Small ones, with a fresh one among them if there is any."""
    small = traceable(cases)
    fresh = [case for case in small if case in patient.inputs.fresh]
    return list(dict.fromkeys([*small[:1], *fresh[:1], *small]))[:count]


class _Narrowing:
    def __init__(self, comparison: ValueComparison, is_hinted: bool) -> None:
        self._comparison, self._patient, self._is_hinted = comparison, comparison.patient, is_hinted
        self._flow, self._right = comparison.flow, comparison.right
        self._leading = self._flow.sources(comparison.ends, self._right)
        steps = (each for each in self._flow.statements if not isinstance(each, Definition))
        self._all_lines = set(map(self._flow.place, steps))
        self._doubtful_work = {s for s in self._flow.statements if works_out(s, self._right)}
        most_trials = _MOST_TRIALS_IF_HINTED if is_hinted else _MOST_TRIALS
        self._trials_left = most_trials // self._patient.trial_cost(comparison.cases[0])

    def by_mending(self) -> Finding | None:
        """From right values that go in, up to the first point at which a right one mends it."""
        # To dictate when a loop ends can hide a fault anywhere in it, or after it.
        leading = {each for each in self._leading if not isinstance(each, ast.While)}
        doubted = [
            node
            for node in self._comparison.mine[0].streams
            if node not in self._right and self._flow.statement_of(node) in leading
        ]
        blamed = {node: self._blamed(node) for node in doubted[:_MOST_EXPRESSIONS]}
        few = [node for node in blamed if len(blamed[node]) <= _MOST_LINES]
        few.sort(key=lambda node: (len(blamed[node]), len(list(ast.walk(node)))))
        with contextlib.suppress(OutOfTime):
            for is_close, node in itertools.product((True, False), few):
                if found := self._mended_at(node, blamed[node], is_close):
                    return found
        return None

    def _mended_at(self, node: ast.expr, blamed: set[ast.stmt], is_close: bool) -> Finding | None:
        quote = self._quote(node) if len(self._places(blamed)) == 1 else ""
        # To name every line says nothing, but to name a part of the only line does.
        for is_telling in self._mendings(node, is_close) if quote or self._is_few(blamed) else ():
            if is_telling:
                places = self._places(self._with_chance_agreements(node, blamed))
                where = f"in place of `{quote}`" if quote else "put in there"
                text = (
                    f"Look at what is worked out in {in_words(places)}. With a right solution's "
                    f"value {where}, your code gives the right answer on the inputs tried."
                )
                return Finding("values", text, places)
            # A yes or no is easily put right by a value that only makes up for the fault.
            if _is_yes_or_no(self._comparison.mine[0].outcome.value):
                behind = self._behind(self._comparison.ends)
                return None if self._is_hinted else self._parting(blamed | behind)
            if found := self._parting(blamed):
                return found
        return None

    def _with_chance_agreements(self, node: ast.expr, blamed: set[ast.stmt]) -> set[ast.stmt]:
        """These, and what works out a value that right solutions have for another purpose.

        That shows when another right value, in place of the variable, also mends the answer.
        """
        found = blamed | self._made_up_for(node) | self._comparisons_of(node)
        with contextlib.suppress(OutOfTime):
            for read in (each for each in ast.walk(node) if isinstance(each, ast.Name)):
                more = found | self._flow.last_work(self._flow.setters(read))
                is_new = read in self._comparison.mine[0].streams and more != found
                if is_new and len(more) <= _MOST_LINES and [*self._mendings(read, True)]:
                    found = more
        return found

    def _made_up_for(self, node: ast.expr) -> set[ast.stmt]:
        """If a right solution has its values, another there only makes up for a fault elsewhere.

        That may be where the values first part, or in a helper to which it is handed.
        """
        if not self._comparison.counterparts[node]:
            return set()
        calls = (e for e in ast.walk(self._flow.statement_of(node)) if isinstance(e, ast.Call))
        helpers = [e.func for e in calls if node in e.args and isinstance(e.func, ast.Name)]
        first = self._comparison.first_to_part[:1]
        return set(map(self._flow.statement_of, first)) | self._behind(helpers)

    def _comparisons_of(self, node: ast.expr) -> set[ast.stmt]:
        """Those in doubt that set its variable against a bound, which another value may suit."""
        own, traced = self._flow.statement_of(node), self._comparison.mine[0].streams
        return {
            self._flow.statement_of(each)
            for each in traced
            if isinstance(each, ast.Compare) and each not in self._right
            for side in (each.left, *each.comparators)
            if isinstance(side, ast.Name) and own in self._flow.setters(side)
        } & self._leading

    def _quote(self, node: ast.expr) -> str:
        """Empty if a right solution has its values: another there only makes up for the fault."""
        text = ast.unparse(node)
        is_readable = len(text) <= _LONGEST_QUOTE and not ("`" in text or text.isidentifier())
        return text if is_readable and not self._comparison.counterparts[node] else ""

    def by_drawing(self) -> Finding | None:
        """The calls that draw the wrong part of a plot, and all the work behind them.

        Such a call is seldom at fault itself, so to name it with only some of that would mislead.
        """
        calls = set(self._comparison.drawing)
        sources = work_behind(self._flow, self._comparison.drawing)
        if not self._is_few(calls) or len(sources) > _MOST_BEHIND_A_PLOT:
            return None
        text = (
            f"Look at what is drawn in {in_words(self._places(calls))}. With a right solution's "
            "points or lines in place of yours, a check that the plot failed passes."
        )
        return self._finding(text, calls, sources)

    def by_agreement(self) -> Finding | None:
        """From right values that go in, up to the answer."""
        ends = self._comparison.ends
        # If every value agrees and the answer is still wrong, the last ones agree by chance.
        last = self._flow.last_work(ends)
        blamed = self._behind(ends) or (last if len(last) < _MOST_WITH_SOURCES else set())
        # What a function changes or prints may be wrong for want of a statement, anywhere.
        has_result = ends and not any(isinstance(each, ast.Expr) for each in ends)
        return self._parting(blamed) if has_result else None

    def _parting(self, blamed: set[ast.stmt]) -> Finding | None:
        """All that can be said if these lines turn right values into a wrong answer."""
        if not blamed:
            return None
        blamed = blamed | self._wrong_verdicts()
        if not self._is_few(blamed):
            return None
        text = (
            f"On the inputs tried, the values that go into {in_words(self._places(blamed))} also "
            f"occur in a right solution{self._comparison.proviso}, but the answer is wrong. So "
            "look there first, or for a step that is missing before or after."
        )
        # A right step gives a wrong answer too, if it is taken at the wrong time.
        guards = {g for g in map(self._flow.guard_of, blamed) if g in self._doubtful_work} - blamed
        if guards and self._is_few(blamed | guards):
            text += f" Look also at the test in {in_words(self._places(guards))}."
            return self._finding(text, blamed | guards, set())
        # Nothing has shown that the values which they are given are the ones that they need.
        nearest = self._flow.last_work(s for each in blamed for s in self._flow.feeding(each))
        ranked = sorted(nearest - blamed, key=lambda s: (s not in self._doubtful_work, -s.lineno))
        sources = set(ranked[: max(_MOST_WITH_SOURCES - len(blamed), 0)])
        return self._finding(text, blamed, sources if self._is_few(blamed | sources) else set())

    def _wrong_verdicts(self) -> set[ast.stmt]:
        """Each `return True`, or `return False`, that may have given the wrong answer."""
        answer = self._comparison.mine[0].outcome.value
        verdict = f"return {answer}" if _is_yes_or_no(answer) else None
        return {each for each in self._comparison.ends if ast.unparse(each) == verdict}

    def _finding(self, text: str, blamed: set[ast.stmt], sources: set[ast.stmt]) -> Finding:
        places = self._places(blamed)
        if more := tuple(each for each in self._places(sources) if each not in places):
            text += f" Then look at what comes from {in_words(more)}."
        return Finding("values", text, places + more)

    def _places(self, statements: set[ast.stmt]) -> tuple[Place, ...]:
        places = set(map(self._flow.place, statements))
        return tuple(sorted(places, key=lambda place: (place.cell or 0, place.line)))

    def _blamed(self, node: ast.expr) -> set[ast.stmt]:
        """The statements that work out its value from right ones, or that may misuse it."""
        own = self._flow.statement_of(node)
        earlier = self._behind([node]) - {own}
        if works_out(own, right=()):
            return earlier | {own}
        # It only hands values on. If it returns some that seem right, they agree by chance.
        return earlier or (isinstance(own, ast.Return) and self._flow.last_work([own])) or {own}

    def _behind(self, nodes: Sequence[ast.AST]) -> set[ast.stmt]:
        """The statements that may make these wrong."""
        blamed = self._working(nodes)
        for read in (each for node in nodes for each in ast.walk(node)):
            # A variable can be wrong though it is only ever given right values.
            if isinstance(read, ast.Name) and self._comparison.counterparts.get(read) == set():
                setters = [*self._flow.setters(read), *self._flow.callers(read)]
                blamed |= set() if self._working(setters) else set(setters)
        return blamed

    def _working(self, nodes: Sequence[ast.AST]) -> set[ast.stmt]:
        return self._flow.sources(nodes, self._right) & self._doubtful_work

    def _is_few(self, blamed: set[ast.stmt]) -> bool:
        """Whether there are some, but few, and not every line."""
        return 0 < len(blamed) <= _MOST_LINES and not self._all_lines <= set(self._places(blamed))

    def _mendings(self, node: ast.expr, is_close: bool) -> Iterator[bool]:
        """For each right expression that mends every case in its place: whether that tells.

        It does not if its values are the answer itself, or if the answer could be right by chance.
        """
        playing = None
        for streams, depth in self._substitutes(node, is_close):
            if (left := self._trials_left) <= 0:
                raise OutOfTime
            playing, self._trials_left = playing or self._patient.tracer.playing(node), left - 1
            is_telling = False
            for case, stream in zip(self._comparison.cases, streams):
                outcome = self._patient.bench.put(
                    playing(stream, depth), [case], call_seconds=self._patient.trial_seconds
                )[case]
                if is_wrong(outcome):
                    break
                is_telling |= not (
                    _is_yes_or_no(outcome.value) or _holds_only(outcome.value, stream)
                )
            else:
                yield is_telling

    def _substitutes(self, node: ast.expr, is_close: bool) -> Iterator[tuple[list[Stream], int]]:
        """Right expressions' values on each case, with the depth at which they fit this one's.

        `is_close`: those that have as many numbers on every case. Otherwise, the rest.
        """
        own = [each.streams.get(node) for each in self._comparison.mine]
        first = self._comparison.mine[0].streams[node]
        tried = {tuple(each.numbers if each else b"" for each in own)} if is_close else set()
        # A search that is started at its goal ends there, whatever is wrong with its steps.
        is_blank = self._flow.is_starting_value(node) and _is_uniform(first)
        for other in self._comparison.theirs[0]:
            found = [theirs.get(other) for theirs in self._comparison.theirs]
            streams = [each for each in found if each and each.values]
            depth = len(found[0].shape) - len(first.shape) if found[0] else -1
            if len(streams) < len(own) or not 0 <= depth <= _MOST_DEPTH:
                continue
            if is_blank and not all(map(_is_uniform, streams)):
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


def _is_uniform(stream: Stream) -> bool:
    return len(np.unique(stream.floats)) <= 1


def _is_yes_or_no(answer: object) -> bool:
    return isinstance(answer, bool | np.bool_)


def _holds_only(answer: object, stream: Stream) -> bool:
    """Whether the answer is just those values, handed on."""
    numbers = [each for each in atoms(answer) if not isinstance(each, str | bytes)]
    given = stream.floats
    with contextlib.suppress(OverflowError, ValueError):
        floats = np.array(numbers, float)
        return floats.shape == given.shape and np.allclose(floats, given, atol=1e-6)
    return False
