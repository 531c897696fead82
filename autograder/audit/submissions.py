"""Hand in the reference, the skeleton, the alternatives and the mistakes, as a student would."""

from collections.abc import Iterator

from autograder.audit.report import Trial
from autograder.authoring.checks import Mistake
from autograder.course import Assignment, skeleton
from autograder.data.results import RIGHT_VALUE, Result
from autograder.grading.staff import run_mistake
from autograder.marking import hints
from autograder.marking.marker import Marker
from autograder.marking.plan import Question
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
    folder = assignment.root / "solutions" / assignment.name / "alternatives"
    for path in sorted([*folder.glob("*.py"), *folder.glob("*.ipynb")]):
        result = marker.mark({path.name: path.read_bytes()})
        yield Trial(f"alternatives/{path.name}", _shortfall(result))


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
    if kinds <= set(RIGHT_VALUE) or any(mistake.text in each.hint for each in failures):
        return ""
    return (
        "gets no hint, since its outputs are a plot or vary from run to run. "
        "Have the judge raise Wrong with this mistake's docstring as its hint"
    )
