"""Hand in the reference, the skeleton and the alternatives, just as a student would."""

from collections.abc import Iterator

from autograder.audit.findings import Trial
from autograder.course import Assignment, skeleton
from autograder.data.results import Result
from autograder.marking.marker import Marker
from autograder.marking.wording import explain_failure


def reference_files(assignment: Assignment) -> dict[str, bytes]:
    return {f"{assignment.name}.py": assignment.modules.sources["reference"][1]}


def try_reference(assignment: Assignment, marker: Marker) -> Iterator[Trial]:
    yield Trial("reference.py", _shortfall(marker.mark(reference_files(assignment))))


def try_skeleton(assignment: Assignment, marker: Marker) -> Iterator[Trial]:
    result = marker.mark({f"{assignment.name}.py": skeleton.script(assignment).encode()})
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
