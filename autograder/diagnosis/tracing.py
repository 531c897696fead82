"""The values that each expression takes on one case: in a student's code, and in right solutions.

Right solutions run in a process of their own. Only their values ever reach a student's.
"""

import ast
import contextlib
import dataclasses
import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from autograder.answers import Case
from autograder.data.program import Program, Statement
from autograder.data.settings import Brief
from autograder.diagnosis import probe
from autograder.diagnosis.bench import Bench, OutOfTime
from autograder.diagnosis.editable import Editable, editables, up_to_its_snapshot, with_edited
from autograder.diagnosis.sites import Edit, Site, Slot, placed
from autograder.marking.code import Code
from autograder.marking.plan import Outcome, Question

_PROBE = "_probe"
_IMPORT_PROBE = ast.parse(f"from {_PROBE} import note_value as _note, play_value as _play").body[0]
# It is our code, so the course's rules and the count of steps are not for it.
_PROBE_TEXTS = "__builtins__ = vars(len.__self__)", inspect.getsource(probe)
_PROBE_STATEMENTS = [Statement.of_module(text, _PROBE) for text in _PROBE_TEXTS]
_FORMULAS = (ast.Compare, ast.BoolOp, ast.UnaryOp, ast.IfExp, ast.DictComp, ast.SetComp)
_DISPLAYS = (ast.List, ast.Tuple, ast.Dict)


class Stream(msgspec.Struct, frozen=True):
    """The values of one expression, in the order in which it took them."""

    numbers: bytes  # all that they hold, rounded, in four bytes each
    once: bytes  # the same without repeats
    steps: bytes  # when each of `numbers` came
    grouping: int  # 0 if all are of one size. Otherwise it is equal where their sizes are
    count: int
    shape: list[int]  # of the first value
    kind: str  # of the first value: number, text, items (a list or its like), array or iterator
    is_cut: bool  # there were more, or one was not data
    values: bytes  # a right solution's, for `probe.load_values`. The judge never opens them

    @property
    def floats(self) -> np.ndarray:
        return np.frombuffer(self.numbers, np.float32, len(self.numbers) // 4)


_decode = msgspec.msgpack.Decoder(tuple[int, dict[int, Stream]]).decode


class Recording(NamedTuple):
    outcome: Outcome
    steps: int  # how many expressions were evaluated. Unlike time, it is the same on every run
    streams: dict[ast.expr, Stream]


class Tracer:
    """One solution to one question."""

    def __init__(
        self,
        code: Code,
        brief: Brief,
        question: str,
        *,
        is_right: bool = False,
        may_hang: bool = False,
    ) -> None:
        self.code, self._settings = code, f"keeps_values, may_hang = {is_right}, {may_hang}"
        self.editables = list(editables(code, brief, question, only_own=not is_right))
        self._sites = {
            site.node: (editable, site)
            for editable in self.editables
            for site in filter(_is_traced, editable.sites)
        }
        self.expressions = set(self._sites)
        self._traces: dict[Case, Recording] = {}

    def has_traced(self, case: Case) -> bool:
        return case in self._traces

    def outcome(self, case: Case) -> Outcome | None:
        return self._traces[case].outcome if self.has_traced(case) else None

    def trace(self, bench: Bench, case: Case) -> Recording:
        """It has no streams if the worker died."""
        if case not in self._traces:
            outcome, nodes = bench.outcome(self._noting, case), dict(enumerate(self._sites))
            steps, noted = _noted_values(bench)
            streams = {nodes[i]: stream for i, stream in noted.items() if i in nodes}
            self._traces[case] = Recording(outcome, max(steps, 0), streams)
        return self._traces[case]

    def numbers_at(
        self, bench: Bench, cases: list[Case], editable: Editable, slot: Slot
    ) -> set[float]:
        """What the expression now in this place holds, until it has varied. Empty if unknown."""
        edited = editable.compiled(_noted(slot, 0), _IMPORT_PROBE)
        code, numbers = _with_probe(with_edited(self.code, [edited]), self._settings), set[float]()
        for case in cases:  # one at a time, as only so many values are noted in a trial
            bench.put(code, [case])
            if stream := _noted_values(bench)[1].get(0):
                numbers.update(stream.floats.tolist())
                if len(numbers) > 1:
                    break
                if stream.is_cut:
                    return set()
        return numbers

    def playing(self, node: ast.expr) -> Callable[[Stream, int], Code]:
        """Makes the code in which this expression takes a right solution's values."""
        editable, site = self._sites[node]
        edit = site.edit("", ast.Call(ast.Name("_play", ast.Load()), [], []))
        code = with_edited(self.code, [editable.compiled(edit, _IMPORT_PROBE)])
        return lambda stream, depth: _with_probe(code, f"load_values({stream.values!r}, {depth})")

    @cached_property
    def _noting(self) -> Code:
        changes: dict[Editable, list[Edit]] = {each: [] for each in self.editables}
        for number, (editable, site) in enumerate(self._sites.values()):
            changes[editable].append(_noted(site.slot, number))
        edited = (e.compiled(Edit.joined(edits), _IMPORT_PROBE) for e, edits in changes.items())
        return _with_probe(with_edited(self.code, edited), self._settings)


def _noted(slot: Slot, number: int) -> Edit:
    call = ast.Call(ast.Name("_note", ast.Load()), [ast.Constant(number), slot.content], [])
    return Edit("", (), ((slot, placed(call, slot.content)),))


def _noted_values(bench: Bench) -> tuple[int, dict[int, Stream]]:
    """The steps and the streams of the last trial."""
    with contextlib.suppress(msgspec.MsgspecError, TypeError):
        return _decode(bench.ask(_PROBE))
    return 0, {}


def _is_traced(site: Site) -> bool:
    node = site.node
    if any(isinstance(each, ast.Slice) for each in getattr(node, "elts", ())):
        return False
    is_display = isinstance(node, _DISPLAYS) and not isinstance(getattr(node, "ctx", 0), ast.Store)
    is_pattern = isinstance(site.parent, ast.pattern | ast.Delete)
    return (site.is_value or is_display or isinstance(node, _FORMULAS)) and not is_pattern


def _with_probe(code: Code, setting: str) -> Code:
    statements = [*_PROBE_STATEMENTS, Statement.of_module(setting, _PROBE)]
    modules = code.opening.modules | {_PROBE: [replace(each, number=-1) for each in statements]}
    return dataclasses.replace(code, opening=replace(code.opening, modules=modules))


class RightSolutions:
    """One question's: the reference's and the alternatives'. They serve every student."""

    def __init__(
        self, question: Question, brief: Brief, programs: Callable[[], list[Program]]
    ) -> None:
        self._question, self._brief, self._programs = question, brief, programs

    @cached_property
    def codes(self) -> list[Code]:
        name = self._question.name
        return [
            Code.of(program, self._brief, answer.readings[0], answer.reaches).for_question(
                self._question, name
            )
            for program in self._programs()
            if (answer := program.answers.get(name)) and answer.readings
        ]

    def streams(self, bench: Bench, cases: list[Case]) -> list[dict[ast.expr, Stream]]:
        """For each case, those of all the solutions that pass it."""
        found: list[dict[ast.expr, Stream]] = [{} for _ in cases]
        is_new = not all(each.has_traced(case) for each in self._tracers for case in cases)
        with bench.aside() if is_new else contextlib.nullcontext(bench) as own:
            for tracer in self._tracers:
                with contextlib.suppress(OutOfTime):
                    for streams, case in zip(found, cases):
                        trace = tracer.trace(own, case)
                        streams |= {} if trace.outcome.kind else trace.streams
        return found

    def answers(self, case: Case) -> list[Any]:
        """Those that passed this case when `streams` was asked for it."""
        outcomes = (each.outcome(case) for each in self._tracers)
        return [each.value for each in outcomes if each and not each.kind]

    @cached_property
    def _tracers(self) -> list[Tracer]:
        brief, name = self._brief, self._question.name
        return [Tracer(up_to_its_snapshot(c), brief, name, is_right=True) for c in self.codes]
