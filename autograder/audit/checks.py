"""Try the checks alone: they must refuse junk and lazy answers, and draw the same cases twice."""

import copy
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from autograder.answers import Case, junk
from autograder.audit.report import Trial
from autograder.authoring import Wrong, compare
from autograder.authoring.checks import parameters
from autograder.course import Assignment
from autograder.course.planning import make_plan
from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.marking.marker import Marker
from autograder.marking.plan import Outcome, Question, judge, score
from autograder.marking.spies import Spies

_ADVICE = "Read `got` with as_array, as_number or as_parts, and write tests that NaN fails"


def try_judges(assignment: Assignment, marker: Marker) -> Iterator[Trial]:
    for question in marker.plan.questions:
        tried, refused = dict[str, None](), set[str]()
        for check, cases in question.by_check():
            subject = f"{check.origin}: {check.name}"
            try:
                verdicts = [pair for case in cases for pair in _feed(assignment, question, case)]
            except UserError as error:
                yield Trial(subject, f"{error}. {_ADVICE}")
                refused |= tried.keys()
                continue
            names = dict.fromkeys(name for name, _ in verdicts)
            stopped = {name for name, accepted in verdicts if not accepted}
            tried, refused = tried | names, refused | stopped
            reads = "got" in parameters(check.judge)  # some look only at the calls
            let_in = [n for n in junk.NEVER_RIGHT if reads and n in names.keys() - stopped]
            if let_in:
                refused |= tried.keys()  # one complaint is enough
            yield Trial(subject, f"its judge accepts {let_in[0]}. {_ADVICE}" if let_in else "")
        if unnoticed := [name for name in tried if name not in refused]:
            yield Trial(question.name, f"every check accepts {unnoticed[0]}")


def _feed(assignment: Assignment, question: Question, case: Case) -> Iterator[tuple[str, bool]]:
    """Each kind of junk that differs from the right answer, and whether it was accepted."""
    calls = _calls_of_reference(assignment, case)
    # A sealed case does not know the right answer, but a hidden one beside it may.
    known = [each.expected for each in question.cases if not (each.is_sealed or each.arguments)]
    right = known[0] if case.is_sealed and known else case.expected
    for name, answer in case.kind.junk(case):
        try:
            with assignment.blaming_author(case.check):
                accepted = not judge(case, answer, calls).kind
        except UserError as error:
            raise UserError(f"its judge breaks on {name}: {error}") from None
        if not (accepted and _is_same(answer, right)):
            yield name, accepted


def _calls_of_reference(assignment: Assignment, case: Case) -> dict[str, list[dict[str, Any]]]:
    """With the right calls on record, a judge goes on to look at the answer."""
    spies = Spies(case)
    if case.callbacks:
        case.kind.expect(assignment.in_reference, case, copy.deepcopy(spies.arguments))
    return spies.calls


def _is_same(answer: Any, expected: Any) -> bool:
    try:
        compare(answer, expected)
    except Wrong:
        return False
    return True


def try_constants(assignment: Assignment, marker: Marker) -> Iterator[Trial]:
    for question in marker.plan.questions:
        cases = question.cases
        if len(cases) > 1 and any(case.arguments for case in cases):  # one case has one answer
            scores = {name: _score(question, a) for name, a in cases[0].kind.lazy_answers(cases)}
            best = max(scores, key=scores.__getitem__)
            maximum = assignment.outline.points[question.name]
            share = f"{format_points(scores[best])} of {format_points(maximum)} points"
            yield Trial(
                question.name, f"{best} earns {share}" if 2 * scores[best] > maximum else ""
            )


def _score(question: Question, answers: list[Any]) -> Decimal:
    outcomes = {
        case: Outcome("value")
        if case.kind.takes_any_value(case)
        else judge(case, got, Spies(case).calls)
        for case, got in zip(question.cases, answers)
    }
    return score(question, outcomes)


def try_repeats(assignment: Assignment, marker: Marker) -> Iterator[Trial]:
    second = make_plan(assignment, launcher=marker.launcher)
    for question, again in zip(marker.plan.questions, second.questions):
        for (check, cases), (_, others) in zip(question.by_check(), again.by_check()):
            varies = [case.encoded for case in cases] != [case.encoded for case in others]
            problem = "draws other inputs each time. Take all its random numbers from `rng`"
            yield Trial(f"{check.origin}: {check.name}", problem if varies else "")
