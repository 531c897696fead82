"""No answer that takes no work may earn most of a question."""

from collections.abc import Iterator

from autograder.audit.findings import Trial
from autograder.course import Assignment
from autograder.data.results import format_points
from autograder.marking.marker import Marker
from autograder.marking.outcome import Spies, judge, score


def try_constants(assignment: Assignment, marker: Marker) -> Iterator[Trial]:
    for question in marker.plan.questions:
        cases = question.cases
        if any(case.arguments for case in cases):
            scores = {
                name: score(question, {c: judge(c, answering(c), Spies(c).calls) for c in cases})
                for name, answering in cases[0].kind.lazy_ways(cases).items()
            }
            best, maximum = (
                max(scores, key=scores.__getitem__),
                assignment.outline.points[question.name],
            )
            problem = (
                f"{best} earns {format_points(scores[best])} of {format_points(maximum)} points"
            )
            yield Trial(question.name, problem if 2 * scores[best] > maximum else "")
