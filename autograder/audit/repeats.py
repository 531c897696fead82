"""A check must draw the same cases every time, or a regrade could change a score."""

from collections.abc import Iterator

from autograder.audit.findings import Trial
from autograder.course import Assignment
from autograder.course.planning import make_plan
from autograder.marking.marker import Marker


def try_repeats(assignment: Assignment, marker: Marker) -> Iterator[Trial]:
    for question, again in zip(marker.plan.questions, make_plan(assignment).questions):
        for (check, cases), (_, others) in zip(question.by_check(), again.by_check()):
            varies = [case.encoded for case in cases] != [case.encoded for case in others]
            problem = "draws other inputs each time. Take all its random numbers from `rng`"
            yield Trial(f"{check.origin}: {check.name}", problem if varies else "")
