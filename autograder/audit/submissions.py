"""Hand in the reference, the skeleton, the alternatives and the mistakes, as a student would."""

import itertools
from collections.abc import Iterator

from autograder.audit.report import Trial
from autograder.authoring.checks import Mistake
from autograder.authoring.values import COLUMN_REMARK
from autograder.course import Assignment, skeleton
from autograder.data.results import RIGHT_VALUE, Result
from autograder.grading.staff import run_mistake
from autograder.marking import hints
from autograder.marking.marker import MARKED, Marker
from autograder.marking.plan import Outcomes, Question
from autograder.marking.wording import explain_failure


def try_reference(assignment: Assignment, marker: Marker) -> Iterator[Trial]:
    problem = _shortfall(marker.mark(assignment.as_handed_in)) if assignment.checks else ""
    yield Trial(f"reference{assignment.reference.suffix}", problem)


def try_skeleton(assignment: Assignment, marker: Marker) -> Iterator[Trial]:
    result = marker.mark(skeleton.as_handed_in(assignment))
    problem = ""
    if result.status != "not attempted" or result.notes:
        said = " ".join([result.message, *map(str, result.notes)]).strip()
        problem = f'should read as not attempted, but is "{result.status}". {said}'.strip()
    yield Trial("the skeleton", problem)


def try_alternatives(assignment: Assignment, marker: Marker) -> Iterator[Trial]:
    for path in assignment.alternatives:
        # An alternative may return a column on purpose, to see that it counts.
        result = marker.mark({path.name: path.read_bytes()})
        yield Trial(f"alternatives/{path.name}", _shortfall(result, excused=COLUMN_REMARK))


def _shortfall(result: Result, excused: str = "") -> str:
    """Why this is not full marks, earned by the submission's own code and with no remark."""
    if result.status != "graded":
        return f"was not graded ({result.status}). {result.message}"
    failed = [check for question in result.questions for check in question.checks if check.failure]
    if failed and (failure := failed[0].failure):
        return f"fails {', '.join(check.name for check in failed)}.\n{explain_failure(failure)}"
    for question in result.questions:
        if question.stood_in:
            helped = " and ".join(question.stood_in)
            return f"passes {question.name} only with the reference's {helped} in place of its own"
        remarks = [each for each in question.remarks if not each.startswith(MARKED)]
        if remarks := [each for each in remarks if each != excused]:
            return f"is right, but its {question.name} is told: {remarks[0]}"
    return ""


def try_mistakes(assignment: Assignment, marker: Marker) -> Iterator[Trial]:
    for question in marker.plan.questions:
        for mistake in assignment.mistakes:
            if mistake.question == question.name:
                problem = _problem(assignment, marker, question, mistake)
                yield Trial(f"{mistake.origin}: {mistake.name}", problem)


def _problem(assignment: Assignment, marker: Marker, question: Question, mistake: Mistake) -> str:
    outcomes = run_mistake(assignment, marker.launcher, question, mistake).outcomes
    failures = [outcome for outcome in outcomes.values() if outcome.kind]
    kinds = {outcome.kind for outcome in failures}
    if not failures:
        return f"earns full marks. Give {question.name} a check that catches it"
    if kinds == {"raised"} and len(failures) == len(outcomes):
        return f"raises on every case, as any broken answer might: {failures[0].detail}"
    if problem := _stray_hint(assignment, mistake, outcomes):
        return problem
    timed_out, trace = "timeout" in kinds, hints.trace(outcomes)
    if timed_out != mistake.loops:
        return f"{'runs' if timed_out else 'never runs'} out of time: give it loops={timed_out}"
    for known in marker.mistakes(question, timed_out):
        if known.matches(trace):
            if known.hint == mistake.text:
                return ""
            return f"gets the hint of {known.name}. Add a case on which their outputs differ"
    if kinds <= set(RIGHT_VALUE) or any(mistake.text in each.hint for each in failures):
        return ""
    return (
        "gets no hint, since its outputs are a plot or vary from run to run. "
        "Have the judge raise Wrong with this mistake's docstring as its hint"
    )


def _stray_hint(assignment: Assignment, mistake: Mistake, outcomes: Outcomes) -> str:
    """If a judge has no hint for some failing inputs, its hint for the others fits by chance."""
    failed = [case for case in outcomes if outcomes[case].kind == "value"]
    for other, case in itertools.product(assignment.mistakes, failed):
        is_anothers = other.question == mistake.question and other.text != mistake.text
        if is_anothers and other.text in outcomes[case].hint:
            alike = [each for each in failed if each.check.judge is case.check.judge]
            if not all(outcomes[each].hint for each in alike):
                return (
                    f"is given the hint of {other.name} by the judge of {case.check.name}, though "
                    "that holds only for some inputs. Make the judge's test for it narrower"
                )
    return ""
