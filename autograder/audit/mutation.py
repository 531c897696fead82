"""Every mutant of the reference must fail a check, or be recorded as equivalent."""

import dataclasses
import json
from collections.abc import Iterator

from msgspec.structs import replace

from autograder.answers import Case
from autograder.audit.mutants import Mutant, mutants_of
from autograder.audit.report import Trial
from autograder.course import Assignment
from autograder.course.settings import read_settings
from autograder.data.program import Program, Statement
from autograder.grading.staff import staff_code
from autograder.marking.loader import Loader
from autograder.marking.marker import Marker
from autograder.marking.plan import Question
from autograder.marking.run import Run

_BRIEF_SECONDS = 0.05


class Mutation:
    """One assignment's mutants, to be tried under one seed after another."""

    def __init__(self, assignment: Assignment) -> None:
        reference, self._is_run_whole = assignment.reference, bool(assignment.brief.variables)
        self._path = reference.path
        self._records = assignment.root / "solutions" / assignment.name / "equivalents.toml"
        source = reference.with_checks if self._is_run_whole else reference.script
        self._mutants = list(mutants_of(source, assignment.brief.starter))
        self._caught_by: dict[Mutant, Case | None] = {}  # under the previous seed

    def try_mutants(self, assignment: Assignment, marker: Marker) -> Iterator[Trial]:
        recorded = self._read_records()
        program = marker.reader.read(assignment.as_handed_in)
        for mutant in self._mutants:
            caught = self._caught_by.get(mutant)
            if not (caught and caught.public):  # no seed changes a public check
                if self._is_run_whole:
                    if not any(mutant.owner in each.reaches for each in program.answers.values()):
                        continue  # no answer rests on it
                    caught = _first_failure_as_handed_in(marker, mutant)
                else:
                    checks = self._likeliest_first(mutant, _checks_facing(marker, program, mutant))
                    caught = _first_failure(assignment, marker, mutant, checks)
                self._caught_by[mutant] = caught
            reason = recorded.pop((mutant.owner, mutant.after), "")
            subject = f"{self._path}, line {mutant.line}: `{mutant.before}` as `{mutant.after}`"
            yield Trial(subject, _problem(mutant, caught, reason), excused=bool(reason))
        for owner, after in recorded:
            yield Trial(f"{self._records}: `{after}`", f"{owner} has no such mutant. Remove it")

    def _likeliest_first(self, mutant: Mutant, checks: list[Question]) -> list[Question]:
        """The check that caught it under the previous seed will probably catch it again."""
        if mutant in self._caught_by:
            checks = [check for check in checks if not check.cases[0].public]
        if last := self._caught_by.get(mutant):
            checks.sort(key=lambda check: check.cases[0].check.name != last.check.name)
        return checks

    def _read_records(self) -> dict[tuple[str, str], str]:
        if not self._records.exists():
            return {}
        tables = read_settings(self._records, dict[str, dict[str, str]])
        return {
            (owner, after): reason.strip()
            for owner, table in tables.items()
            for after, reason in table.items()
        }


def _problem(mutant: Mutant, caught: Case | None, reason: str) -> str:
    if caught and reason:
        return f"is recorded as equivalent, but fails {caught.check.name}. One of the two is wrong"
    if caught or reason:
        return ""
    return (
        f"survives. Add a check or, if it is right too, say why under [{mutant.owner}] "
        f'in equivalents.toml:\n{json.dumps(mutant.after, ensure_ascii=False)} = ""'
    )


def _checks_facing(marker: Marker, program: Program, mutant: Mutant) -> list[Question]:
    """Each check of the questions that the mutant changes, as a question of its own."""
    plan = marker.plan
    questions = [each for each in plan.questions if each.name == mutant.owner] or [
        each for each in plan.questions if mutant.owner in program.answers[each.name].reaches
    ]
    return [
        dataclasses.replace(question, cases=cases)
        for question in questions
        for _, cases in question.by_check()
    ]


def _first_failure_as_handed_in(marker: Marker, mutant: Mutant) -> Case | None:
    result = marker.mark({"mutant.py": mutant.source.encode()})
    failed = {check.name for each in result.questions for check in each.checks if check.failure}
    cases = (case for each in marker.plan.questions for case in each.cases)
    return next((case for case in cases if case.check.name in failed or not result.questions), None)


def _first_failure(
    assignment: Assignment, marker: Marker, mutant: Mutant, waiting: list[Question]
) -> Case | None:
    """Checks get little time at first. Only if no other fails are the slow ones given it all."""
    right, full = staff_code(assignment, "reference"), assignment.settings.limits
    modules = right.opening.modules | {"reference": [Statement.of_module(mutant.source, "mutant")]}
    code = dataclasses.replace(right, opening=replace(right.opening, modules=modules))
    for limits in (replace(full, call_seconds=_BRIEF_SECONDS), full):
        slow: list[Question] = []
        for check in waiting:
            run = Run(check, code.for_question(check, check.name), limits)
            outcomes = run.finish(Loader(marker.launcher, full)).outcomes
            kinds = {outcome.kind for outcome in outcomes.values()} - {None, "not run"}
            if kinds == {"timeout"} and limits is not full:
                slow.append(check)
            elif kinds:
                return check.cases[0]
        waiting = slow
    return None
