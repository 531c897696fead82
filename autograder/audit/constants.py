"""No answer that takes no work may earn most of a question."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from autograder.audit.findings import Trial
from autograder.audit.junk import filled
from autograder.data.drawing import Drawing
from autograder.data.results import format_points
from autograder.grading.grader import Grader
from autograder.marking.evidence import show
from autograder.marking.outcome import Spies, judge
from autograder.marking.plan import Case, Question

Answering = Callable[[Case], Any]


def try_constants(grader: Grader) -> Iterator[Trial]:
    for question in grader.plan.questions:
        if any(case.arguments for case in question.cases):
            maximum = grader.assignment.outline.points[question.name]
            scores = {name: _score(question, way) for name, way in _lazy_ways(question).items()}
            best = max(scores, key=scores.__getitem__)
            share = f"{format_points(scores[best])} of {format_points(maximum)} points"
            yield Trial(question.name, f"{best} earns {share}" * (2 * scores[best] > maximum))


def _lazy_ways(question: Question) -> dict[str, Answering]:
    def always(value: Any) -> Answering:
        return lambda case: value

    def echoing(name: str) -> Answering:
        return lambda case: None if name in case.callbacks else case.arguments.get(name)

    def filling(number: int) -> Answering:
        return lambda case: filled(case.expected, number)

    if question.draws:
        return {"drawing nothing": always(Drawing())}
    constants: list[Any] = [None, 0, 1, [], *(case.expected for case in question.cases)]
    return (
        {f"always returning {show(value, 8)}": always(value) for value in constants}
        | {f"returning {name} as it came": echoing(name) for name in question.cases[0].parameters}
        | {f"the right shape, filled with {number},": filling(number) for number in (0, 1, -1)}
    )


def _score(question: Question, answering: Answering) -> Decimal:
    earned = (
        check.points
        for check, cases in question.by_check()
        if not any(judge(case, answering(case), Spies(case).calls).kind for case in cases)
    )
    return sum(earned, Decimal(0))
