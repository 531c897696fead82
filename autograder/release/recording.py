"""Record what a handout needs of the solutions: answers to the public cases, and nothing else."""

from collections.abc import Iterator

from autograder.authoring.checks import parameters
from autograder.data import codec
from autograder.data.drawing import Drawing
from autograder.grading.grader import Grader
from autograder.marking import hints
from autograder.marking.plan import Case, Question
from autograder.student.record import Record, RecordedMistake, RecordedQuestion
from autograder.student.scorecard import points_by_question


def record(grader: Grader) -> Record:
    """The grader must have been opened without the hidden checks."""
    plan, hidden = grader.plan, points_by_question(grader.assignment.hidden_checks)
    questions = [
        RecordedQuestion(
            question.name,
            question.cases[0].parameters if question.cases else (),
            question.draws,
            hidden[question.name],
            {check.name: list(map(_encode, cases)) for check, cases in question.by_check()},
            list(_mistakes(grader, question)),
        )
        for question in plan.questions
    ]
    return Record(plan.name, questions, plan.limits, plan.rules, plan.provided, plan.others)


def _encode(case: Case) -> bytes:
    is_needed = "expected" in parameters(case.check.judge)
    return codec.encode((case.arguments, case.expected if is_needed else None))


def _mistakes(grader: Grader, question: Question) -> Iterator[RecordedMistake]:
    for loops in (False, True):
        for known in grader.known_mistakes(question, timed_out=loops):
            if _can_match(known.trace):
                yield RecordedMistake(known.hint, known.tolerance, loops, codec.encode(known.trace))


def _can_match(trace: hints.Trace) -> bool:
    return any(trace) and not any(step and isinstance(step[1], Drawing) for step in trace)
