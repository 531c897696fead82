"""Every known mistake must lose points, and a student who makes it must be told so."""

from collections.abc import Iterator

from autograder.audit.findings import Trial
from autograder.authoring.checks import Mistake
from autograder.course import Assignment
from autograder.grading.staff import run_mistake
from autograder.marking import hints
from autograder.marking.marker import Marker
from autograder.marking.plan import Question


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
    timed_out, trace = "timeout" in kinds, hints.trace(outcomes)
    if timed_out != mistake.loops:
        return f"{'runs' if timed_out else 'never runs'} out of time: give it loops={timed_out}"
    for known in marker.mistakes(question, timed_out):
        if known.matches(trace):
            if known.hint == mistake.text:
                return ""
            return f"gets the hint of {known.name}. Add a case on which their outputs differ"
    if kinds <= {"changed arguments", "loop"} or any(
        mistake.text in each.hint for each in failures
    ):
        return ""
    return (
        "gets no hint, since its outputs are a plot or vary from run to run. "
        "Have the judge raise Wrong with this mistake's docstring as its hint"
    )
