"""Every mutant of the reference must fail a check, or be recorded as equivalent."""

import dataclasses
import json
from collections.abc import Iterator

from msgspec.structs import replace

from autograder.audit.findings import Trial
from autograder.audit.mutants import Mutant, mutants_of
from autograder.audit.submissions import reference_files
from autograder.course import Assignment
from autograder.course.settings import read_settings
from autograder.data.program import MAIN, Statement
from autograder.grading.grader import Grader
from autograder.marking.attempt import Attempt
from autograder.marking.marker import Sheet
from autograder.marking.plan import Case, Question

_BRIEF_SECONDS = 0.05


class Mutation:
    """One assignment's mutants, to be tried under one seed after another."""

    def __init__(self, assignment: Assignment) -> None:
        self._path, source = assignment.folder.sources["reference"]
        self._records = assignment.root / "solutions" / assignment.name / "equivalents.toml"
        self._mutants = list(mutants_of(source))
        self._caught_by: dict[Mutant, Case | None] = {}  # under the previous seed

    def try_mutants(self, grader: Grader) -> Iterator[Trial]:
        recorded = self._read_records()
        sheet = Sheet(grader, grader.reader.read(reference_files(grader.assignment)))
        for mutant in self._mutants:
            caught = self._caught_by[mutant] = self._catch(sheet, mutant)
            reason = recorded.pop((mutant.owner, mutant.after), "")
            subject = f"{self._path}, line {mutant.line}: `{mutant.before}` as `{mutant.after}`"
            yield Trial(subject, _problem(mutant, caught, reason), excused=bool(reason))
        for owner, after in recorded:
            yield Trial(f"{self._records}: `{after}`", f"{owner} has no such mutant. Remove it")

    def _catch(self, sheet: Sheet, mutant: Mutant) -> Case | None:
        """No seed changes a public check, and the check that caught it last time likely will."""
        checks, last = _checks_facing(sheet, mutant), self._caught_by.get(mutant)
        if last and last.public:
            return last
        if mutant in self._caught_by:
            checks = [check for check in checks if not check.cases[0].public]
        if last:
            checks.sort(key=lambda check: check.cases[0].check.name != last.check.name)
        return _first_failure(sheet, mutant, checks)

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


def _checks_facing(sheet: Sheet, mutant: Mutant) -> list[Question]:
    """Each check of the questions that the mutant changes, as a question of its own."""
    plan = sheet.marker.plan
    questions = [each for each in plan.questions if each.name == mutant.owner] or [
        each for each in plan.questions if mutant.owner in sheet.slice(each).reaches
    ]
    return [
        dataclasses.replace(question, cases=cases)
        for question in questions
        for _, cases in question.by_check()
    ]


def _first_failure(sheet: Sheet, mutant: Mutant, waiting: list[Question]) -> Case | None:
    """Checks get little time at first. Only if no other fails are the slow ones given it all."""
    plan = sheet.marker.plan
    statements = [Statement.of_module(mutant.source, "mutant.py")]
    for limits in (replace(plan.limits, call_seconds=_BRIEF_SECONDS), plan.limits):
        slow: list[Question] = []
        for check in waiting:
            subject = sheet.subject(check)
            modules = subject.opening.modules | {MAIN: statements}
            subject.opening = replace(subject.opening, modules=modules)
            outcomes = Attempt(sheet.marker.launcher, check, subject, limits).run()
            kinds = {outcome.kind for outcome in outcomes.values()} - {None, "not run"}
            if kinds == {"timeout"} and limits is not plan.limits:
                slow.append(check)
            elif kinds:
                return check.cases[0]
        waiting = slow
    return None
