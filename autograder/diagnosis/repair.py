"""Search for one small edit of the student's own code that makes every check pass."""

import ast
import contextlib
import itertools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.answers import Case
from autograder.data.results import Place
from autograder.diagnosis import edits
from autograder.diagnosis.bench import OutOfTime
from autograder.diagnosis.comparison import ValueComparison, traceable
from autograder.diagnosis.editable import Editable, with_edited
from autograder.diagnosis.findings import Finding, in_words
from autograder.diagnosis.patient import Patient
from autograder.diagnosis.screening import promising
from autograder.diagnosis.sites import Edit, Site, Slot, only_speaks
from autograder.marking.code import Code
from autograder.marking.plan import Outcome

_MOST_EDITS = 3000
_MOST_EDITS_IF_HINTED = 80  # the student has been told their mistake, and only lacks its line
_EDITS_AFTER_REPAIR = 40  # in search of another line that would do as well
_TIMEOUT_COST = 40  # edits
_MOST_LINES = 3  # that are named
_FEW_CASES = 3  # with fewer, an added step might fit them by chance


@dataclass(frozen=True)
class Repair:
    about: str
    places: tuple[Place, ...]
    unused: tuple[Place, ...]  # lines whose values it does without
    avoided: tuple[Place, ...]  # lines that the failing cases no longer reach
    difference: str  # for staff
    code: Code


def find_repairs(patient: Patient, is_hinted: bool) -> list[Repair]:
    """The first that is found, and any as simple on other lines that follow soon after."""
    repairs: list[Repair] = []
    with contextlib.suppress(OutOfTime), warnings.catch_warnings(action="ignore"):
        search = _EditSearch(patient, _MOST_EDITS_IF_HINTED if is_hinted else _MOST_EDITS)
        for editable, edit in search.likeliest_first():
            places = tuple(map(editable.place, edit.spans))
            is_new = not any(place in each.places for each in repairs for place in places)
            if is_new and (code := search.attempt(editable, edit)):
                unused = tuple(map(patient.flow.place, patient.flow.left_unread(edit)))
                unused = tuple(dict.fromkeys(each for each in unused if each not in places))
                avoided = tuple(map(patient.flow.place, search.avoided(editable, edit)))
                difference = editable.difference(edit)
                repairs.append(Repair(edit.about, places, unused, avoided, difference, code))
    return repairs[:_MOST_LINES]


def describe(repairs: list[Repair]) -> Finding:
    (first, *others) = repairs
    goal = "makes every check of this question pass"
    if others:
        ways = ", or ".join(f"{in_words(each.places)} ({each.about})" for each in repairs)
        text = f"A small change to any one of these {goal}: {ways}."
    else:
        text = f"A small change to {in_words(first.places)} {goal}. Look at {first.about}."
    places = tuple(dict.fromkeys(place for each in repairs for place in each.places))
    change = "The first" if others else "That change"
    if unused := tuple(each for each in first.unused if each not in places):
        text += f" {change} does without what is worked out in {in_words(unused)}."
        places += unused
    if avoided := tuple(each for each in first.avoided if each not in places):
        text += f" {change} keeps the failing inputs from {in_words(avoided)}, so look there too."
        places += avoided
    return Finding("repair", text, places, edits=tuple(each.difference for each in repairs))


class _EditSearch:
    def __init__(self, patient: Patient, most_edits: int) -> None:
        self._patient, self._edits_left = patient, most_edits
        self._tried: set[int] = set()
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
        self._cost = patient.trial_cost(self._cases[0])
        self._round = 0  # of the edit that is being tried
        self._rounds = edits.ROUNDS if len(outcomes) >= _FEW_CASES else edits.PLAIN_ROUNDS

    def likeliest_first(self) -> Iterator[tuple[Editable, Edit]]:
        """An edit is likely if it is of an early round, and near the first wrong value."""
        comparison = ValueComparison(self._patient, traceable(self._patient.failing)[:1])
        suspects = comparison.suspects()
        if self._patient.is_long(self._cases[0]):
            for editable in self._patient.tracer.editables:
                sites = [site for site in editable.sites if site.node in suspects[1]]
                plain = (edit for i in edits.SCREENED_ROUNDS for edit in edits.edits_of(sites, i))
                best = promising(self._patient, self._cases[0], editable, plain)
                yield from ((editable, edit) for edit in best)
        stages = itertools.product(range(self._rounds), range(len(suspects)))
        # `attempt` lowers `_rounds` once an edit passes, so that only simple ones are still tried.
        for self._round, rank in sorted(stages, key=sum):
            for editable in self._patient.tracer.editables if self._round < self._rounds else ():
                sites = [site for site in editable.sites if site.node in suspects[rank]]
                sites = [site._replace(kind=comparison.kind_of(site.node)) for site in sites]
                yield from ((editable, edit) for edit in edits.edits_of(sites, self._round))

    def attempt(self, editable: Editable, edit: Edit) -> Code | None:
        """The edited code, if it passes. It raises `OutOfTime` once the search must end."""
        if self._edits_left <= 0:
            raise OutOfTime
        if not (edited := editable.compiled(edit)) or hash(edited.code) in self._tried:
            return None
        self._tried.add(hash(edited.code))
        self._edits_left -= self._cost
        patient, code = self._patient, with_edited(self._patient.code, [edited])
        outcomes = patient.bench.put(
            code, self._cases, until_failure=True, call_seconds=patient.trial_seconds
        )
        _, last = outcomes.popitem()
        if last.kind:
            if _is_slow(last):
                self._edits_left -= _TIMEOUT_COST
            else:
                self._cases.insert(0, self._cases.pop(len(outcomes)))
            return None
        if self._switches_off(editable, edit):
            return None
        # Earlier trials may have left state. Nor may a helper's change break other questions.
        trials = [] if code.reading.is_tidy else [(code, patient.question.cases)]
        others = patient.passing_runs(editable.sets - {patient.question.name})
        trials += [(with_edited(run.code, [edited]), run.question.cases) for run in others]
        is_sound = all(patient.bench.passes(*trial, afresh=True) for trial in trials)
        if trials:
            patient.bench.close()
        if not is_sound:
            return None
        self._edits_left = min(self._edits_left, _EDITS_AFTER_REPAIR)
        self._rounds = self._round + 1
        return code

    def avoided(self, editable: Editable, edit: Edit) -> list[ast.stmt]:
        """The branch that no failing case takes once its condition or its inputs are edited."""
        flow, failing = self._patient.flow, self._patient.failing
        for site in editable.sites:
            is_if = isinstance(node := site.node, ast.If)
            if is_if and any(map(edit.is_within, [node, *flow.feeding(node)])):
                before, after = self._pinned(editable, edit, site.field("test"), failing)
                if before - after:
                    branch = node.orelse if 1 in after else node.body
                    return [each for each in branch if not only_speaks(each)][:_MOST_LINES]
        return []

    def _switches_off(self, editable: Editable, edit: Edit) -> bool:
        """Whether a variable or a condition that used to vary is now always 0, or always 1.

        A scale of 1 or an empty mask hides a fault in the steps that use it, and mends none.
        """
        flow = self._patient.flow
        for site in editable.sites if len(self._cases) >= _FEW_CASES else ():
            if self._is_switch(site) and edit.is_partly_within(flow.statement_of(site.node)):
                before, _ = self._pinned(editable, edit, site.slot, self._cases)
                if len(before) > 1:
                    return True
        return False

    def _is_switch(self, site: Site) -> bool:
        match site.parent:
            case ast.Assign(value=value):
                return site.node is value and not self._patient.flow.is_starting_value(value)
            case ast.If(test):
                return site.node is test
            case ast.comprehension(ifs=conditions):
                return site.node in conditions
        return False

    def _pinned(
        self, editable: Editable, edit: Edit, slot: Slot, cases: list[Case]
    ) -> tuple[set[float], set[float]]:
        """The numbers here before the edit and after it, if that leaves only 0 or only 1."""
        tracer, bench = self._patient.tracer, self._patient.bench
        with contextlib.suppress(OutOfTime):  # a repair that was found late still stands
            with edit.made():
                after = tracer.numbers_at(bench, cases, editable, slot)
            if after in ({0}, {1}):
                return tracer.numbers_at(bench, cases, editable, slot), after
        return set(), set()


def _is_slow(outcome: Outcome | None) -> bool:
    """A case with no outcome was not put, because an earlier one had taken all the time."""
    return not outcome or outcome.kind == "timeout"
