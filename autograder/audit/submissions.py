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
    subject = f"reference{assignment.reference.suffix}"
    if assignment.checks:
        yield _of_right_work(subject, marker.mark(assignment.as_handed_in))
    else:  # all its questions are written ones
        yield Trial(subject)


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
        yield _of_right_work(f"alternatives/{path.name}", result, excused=COLUMN_REMARK)


def _of_right_work(subject: str, result: Result, excused: str = "") -> Trial:
    if problem := _shortfall(result):
        return Trial(subject, problem)
    if result.notes:
        return Trial(subject, f"is right, but is told: {result.notes[0]}", is_wording=True)
    for question in result.questions:
        for remark in question.remarks:
            if remark != excused and not remark.startswith(MARKED):
                said = f"is right, but its {question.name} is told: {remark}"
                return Trial(subject, said, is_wording=True)
    return Trial(subject)


def _shortfall(result: Result) -> str:
    """Why this is not full marks, earned by the submission's own code."""
    if result.status != "graded":
        return f"was not graded ({result.status}). {result.message}"
    failed = [check for question in result.questions for check in question.checks if check.failure]
    if failed and (failure := failed[0].failure):
        return f"fails {', '.join(check.name for check in failed)}.\n{explain_failure(failure)}"
    for question in result.questions:
        if question.stood_in:
            helped = " and ".join(question.stood_in)
            return f"passes {question.name} only with the reference's {helped} in place of its own"
    return ""


def try_mistakes(assignment: Assignment, marker: Marker) -> Iterator[Trial]:
    for question in marker.plan.questions:
        for mistake in assignment.mistakes:
            if mistake.question == question.name:
                outcomes = run_mistake(assignment, marker.launcher, question, mistake).outcomes
                problem = _problem(marker, question, mistake, outcomes)
                yield Trial(
                    f"{mistake.origin}: {mistake.name}",
                    problem or _stray_hint(assignment, mistake, outcomes),
                    is_wording=not problem,
                    hints=tuple(
                        (outcome.hint, f"{question.name}: {mistake.name}")
                        for outcome in outcomes.values()
                        if outcome.hint and not _describes(outcome.hint, mistake)
                    ),
                )


def _problem(marker: Marker, question: Question, mistake: Mistake, outcomes: Outcomes) -> str:
    failures = [outcome for outcome in outcomes.values() if outcome.kind]
    kinds = {outcome.kind for outcome in failures}
    if not failures:
        return f"earns full marks. Give {question.name} a check that catches it"
    if kinds == {"raised"} and len(failures) == len(outcomes):
        return f"raises on every case, as any broken answer might: {failures[0].detail}"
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
    """Only an author can tell whether one mistake's words are true of another."""
    for other, (case, outcome) in itertools.product(assignment.mistakes, outcomes.items()):
        is_foreign = other.question == mistake.question and other.name not in mistake.also
        if is_foreign and _describes(outcome.hint, other) and not _describes(outcome.hint, mistake):
            return (
                f"is given the hint of {other.name} by the judge of {case.check.name}: "
                f'"{outcome.hint}" Make the judge\'s test for it narrower or, if it is true of '
                f'this mistake too, give it also=["{other.name}"]'
            )
    return ""


def _describes(hint: str, mistake: Mistake) -> bool:
    """A judge may say a sentence more than the docstring does, or one less."""
    return bool(hint and mistake.text) and (mistake.text in hint or hint in mistake.text)
