"""Every known mistake must lose points, and a student who makes it must be told so."""

import ast
from collections.abc import Iterator

from autograder.audit.findings import Trial
from autograder.authoring.checks import Mistake
from autograder.grading.grader import Grader
from autograder.marking import hints
from autograder.marking.plan import Question


def try_mistakes(grader: Grader) -> Iterator[Trial]:
    for question in grader.plan.questions:
        for mistake in grader.assignment.mistakes:
            if mistake.question == question.name:
                problem = _problem(grader, question, mistake)
                yield Trial(f"{mistake.origin}: {mistake.name}", problem)


def _problem(grader: Grader, question: Question, mistake: Mistake) -> str:
    outcomes = grader.run_mistake(question, mistake)
    failures = [outcome for outcome in outcomes.values() if outcome.kind]
    kinds = {outcome.kind for outcome in failures}
    if not failures:
        if _breaks_loop_rule(grader, question, mistake):
            return ""
        return f"earns full marks. Give {question.name} a check that catches it"
    if kinds == {"raised"} and len(failures) == len(outcomes):
        return f"raises on every case, as any broken answer might: {failures[0].detail}"
    timed_out, trace = "timeout" in kinds, hints.trace(outcomes)
    if timed_out != mistake.loops:
        return f"{'runs' if timed_out else 'never runs'} out of time: give it loops={timed_out}"
    for known in grader.known_mistakes(question, timed_out):
        if known.matches(trace):
            if known.hint == mistake.text:
                return ""
            return f"gets the hint of {known.name}. Add a case on which their outputs differ"
    if kinds == {"changed arguments"} or any(mistake.text in each.hint for each in failures):
        return ""
    return (
        "gets no hint, since its outputs are a plot or vary from run to run. "
        "Have the judge raise Wrong with this mistake's docstring as its hint"
    )


def _breaks_loop_rule(grader: Grader, question: Question, mistake: Mistake) -> bool:
    """Loops are found by reading, so the mistake is read as a submission's answer."""
    if not any(case.check.loop_free for case in question.cases):
        return False
    tree = ast.parse(grader.assignment.folder.sources["mistakes"][1])
    for node in tree.body:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            node.decorator_list = []
            node.name = question.name if node.name == mistake.name else node.name
    program = grader.reader.read({"mistakes.py": ast.unparse(tree).encode()})
    return question.name in program.slices and bool(program.slices[question.name].loop)
