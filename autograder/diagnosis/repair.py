"""Search for one small edit of the student's own code that makes every check pass."""

import __future__

import ast
import builtins
import contextlib
import dataclasses
import difflib
import marshal
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.data.program import FILENAME_PREFIX, Statement
from autograder.data.results import Place
from autograder.diagnosis import edits
from autograder.diagnosis.bench import OutOfTime
from autograder.diagnosis.findings import Finding
from autograder.diagnosis.patient import Patient
from autograder.diagnosis.sites import Edit, sites_of
from autograder.marking.code import Code
from autograder.marking.plan import Outcome
from autograder.reading.statements import Import, Parsed, read_statements
from autograder.reading.syntax import FAILURES

_MOST_EDITS = 2500
_MOST_EDITS_IF_HINTED = 500  # the student has been told their mistake, and only lacks its line
_PLOT_COST = 8  # edits of another kind of answer
_STEPS_PER_EDIT = 2000  # code that runs this many lines more costs one more
_EDITS_AFTER_REPAIR = 200  # in search of another line that would do as well
_MOST_TIMEOUTS = 24
_MOST_NODES = 3000  # in a statement that is edited
_MOST_LINES = 3  # that are named
_LEAST_SECONDS = 0.04  # that one call of edited code gets
_FEW_CASES = 3  # with fewer, an added step might fit them by chance
_UNANNOTATED = __future__.annotations.compiler_flag
_IMPORT = ast.parse(f"import numpy as {edits.NUMPY}").body


@dataclass(frozen=True)
class Repair:
    about: str
    places: tuple[Place, ...]
    difference: str  # for staff
    code: Code


class _Editable:
    """One top-level statement of the student's."""

    def __init__(self, statement: Statement, parsed: Parsed, variables: list[str]) -> None:
        self.statement, self.sets = statement, parsed.binds | parsed.changes
        self.tree = ast.Module([parsed.node], [])
        self.sites = sites_of(self.tree, variables)

    def compiled(self, edit: Edit) -> Statement | None:
        """None if the edit is not Python."""
        with contextlib.suppress(*FAILURES), edit.made():
            tree = ast.Module([*_IMPORT, *self.tree.body], [])
            name = f"{FILENAME_PREFIX}{self.statement.source}"
            code = compile(tree, name, "exec", _UNANNOTATED, dont_inherit=True)
            return replace(self.statement, code=marshal.dumps(code), unannotated=b"")
        return None

    def difference(self, edit: Edit) -> str:
        before = ast.unparse(self.tree).splitlines()
        with edit.made():
            after = ast.unparse(self.tree).replace(f"{edits.NUMPY}.", "np.").splitlines()
        lines = list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]
        return "\n".join(line for line in lines if not line.startswith("@@"))


def find_repairs(patient: Patient, is_hinted: bool) -> list[Repair]:
    """Those of the first round that has any, one for each line."""
    repairs: list[Repair] = []
    with contextlib.suppress(OutOfTime), warnings.catch_warnings(action="ignore"):
        search = _Search(patient, _MOST_EDITS_IF_HINTED if is_hinted else _MOST_EDITS)
        editables = list(_editables(patient))
        for round_ in range(edits.ROUNDS - (len(patient.outcomes) < _FEW_CASES)):
            for editable in editables:
                source = patient.code.program.sources[editable.statement.source]
                mended: set[int] = set()
                for edit in edits.edits_of(editable.sites, round_):
                    if mended.isdisjoint(edit.lines) and (code := search.attempt(editable, edit)):
                        mended.update(edit.lines)
                        places = tuple(map(source.place, edit.lines))
                        repairs.append(Repair(edit.about, places, editable.difference(edit), code))
            if repairs:
                break
    return repairs[:_MOST_LINES]


def describe(repairs: list[Repair]) -> Finding:
    (first, *others) = repairs
    goal = "makes every check of this question pass"
    if others:
        ways = ", or ".join(f"{_lines(each)} ({each.about})" for each in repairs)
        text = f"A small change to any one of these {goal}: {ways}."
    else:
        text = f"A small change to {_lines(first)} {goal}. Look at {first.about}."
    places = tuple(dict.fromkeys(place for each in repairs for place in each.places))
    return Finding("repair", text, places, edits=tuple(each.difference for each in repairs))


def _lines(repair: Repair) -> str:
    cell = repair.places[0].cell
    lines = " and ".join(f"line {place.line}" for place in repair.places)
    return lines if cell is None else f"{lines} of cell {cell}"


def _editables(patient: Patient) -> Iterator[_Editable]:
    """The statements on which the answer rests, apart from other questions'. The last is first."""
    code, brief, name = patient.code, patient.brief, patient.question.name
    own = {*brief.names(name), *brief.partners.get(name, ())}
    others = {each for question in brief.questions for each in brief.names(question)}
    wanted = own | (set(code.reaches) - others)
    statements = [each for listed in code.opening.modules.values() for each in listed]
    parsed = {
        (source, each.node.lineno, tuple(sorted(each.binds))): each
        for source in {each.source for each in statements} - {-1}
        if code.program.sources[source].file not in brief.provided
        for each in read_statements(code.program.sources[source].text, source, "")
        if isinstance(each, Parsed) and not isinstance(each.node, Import)
    }
    assigned = [
        n for each in parsed.values() if isinstance(each.node, ast.Assign) for n in each.binds
    ]
    variables = sorted(set(assigned) & (wanted | others if name in brief.variables else wanted))
    defined = {*dir(builtins), *others}.union(*(each.binds for each in statements))
    variables += sorted(set(code.reaches) - defined)  # perhaps for a slip in an assignment
    for statement in reversed(statements):
        found = parsed.get((statement.source, statement.line, statement.binds))
        is_wanted = found and wanted & (found.binds | found.changes)
        if found and is_wanted and len(list(ast.walk(found.node))) <= _MOST_NODES:
            yield _Editable(statement, found, variables)


class _Search:
    def __init__(self, patient: Patient, most_edits: int) -> None:
        self._patient = patient
        self._edits_left = most_edits
        self._timeouts_left = _MOST_TIMEOUTS
        # Most edits fail the first case that they meet, so it should be small, and fail quickly.
        outcomes = patient.outcomes
        self._cases = sorted(
            dict.fromkeys([*patient.question.cases, *outcomes]),
            key=lambda case: (
                _is_slow(outcomes.get(case)),
                case not in patient.failing,
                len(case.encoded),
            ),
        )
        steps = patient.bench.steps(patient.code, self._cases[0])
        self._cost = (_PLOT_COST if self._cases[0].kind.is_costly else 1) + steps // _STEPS_PER_EDIT
        needed = 0 if patient.run.timed_out else patient.run.spent // _LEAST_SECONDS
        self._seconds = min(_LEAST_SECONDS * (1 + needed), patient.brief.limits.call_seconds)

    def attempt(self, editable: _Editable, edit: Edit) -> Code | None:
        """The edited code, if it passes. It raises `OutOfTime` once the search must end."""
        if self._edits_left <= 0 or self._timeouts_left <= 0:
            raise OutOfTime
        self._edits_left -= self._cost
        if not (edited := editable.compiled(edit)):
            return None
        patient, code = self._patient, _with(self._patient.code, edited)
        outcomes = patient.bench.put(
            code, self._cases, until_failure=True, call_seconds=self._seconds
        )
        _, last = outcomes.popitem()
        if last.kind:
            if _is_slow(last):
                self._timeouts_left -= 1
            else:
                self._cases.insert(0, self._cases.pop(len(outcomes)))
            return None
        # As it would be graded. Nor may a change to a helper break another question.
        others = patient.passing_runs(editable.sets)
        trials = [(code, patient.question.cases)]
        trials += [(_with(run.code, edited), run.question.cases) for run in others]
        is_sound = all(patient.bench.passes(*trial, afresh=True) for trial in trials)
        patient.bench.close()
        if not is_sound:
            return None
        self._edits_left = min(self._edits_left, _EDITS_AFTER_REPAIR)
        return code


def _is_slow(outcome: Outcome | None) -> bool:
    """A case with no outcome was not put, because an earlier one had taken all the time."""
    return not outcome or outcome.kind == "timeout"


def _with(code: Code, edited: Statement) -> Code:
    modules = {
        name: [edited if each.number == edited.number else each for each in statements]
        for name, statements in code.opening.modules.items()
    }
    return dataclasses.replace(code, opening=replace(code.opening, modules=modules))
