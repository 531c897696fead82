"""Spare forks: a submission's right answers share a worker.

The shared worker can only confirm that a question passes every check. Any other question starts
again in a fresh one, so no leftover state can cost a point. Nor can it earn one by accident, since
only code that looks unable to leave any runs there. It has seen hidden inputs, so it is gone before
any worker starts whose words reach the student.
"""

from msgspec.structs import replace

from autograder.data.settings import MIN_MEMORY_MB
from autograder.marking.attempt import Attempt
from autograder.marking.marker import Sheet
from autograder.marking.outcome import Outcomes
from autograder.marking.plan import Question
from autograder.worker.client import Worker

_BRIEF_SECONDS = 0.05  # a slower call is not worth making twice


def confirm_together(sheet: Sheet) -> dict[Question, Outcomes]:
    """The questions that pass everything in a shared worker."""
    plan, launcher = sheet.marker.plan, sheet.marker.launcher
    limits = replace(plan.limits, call_seconds=min(_BRIEF_SECONDS, plan.limits.call_seconds))
    tidy = [question for question in plan.questions if sheet.slice(question).tidy]
    packages = {name for question in tidy for name in sheet.packages(question)}
    confirmed = {}
    worker = None
    try:
        for question in tidy:
            if not (worker and worker.alive):
                worker = Worker(launcher.start(packages, MIN_MEMORY_MB))
            attempt = Attempt(launcher, question, sheet.subject(question), limits)
            if outcomes := attempt.pass_in(worker):
                confirmed[question] = outcomes
    finally:
        if worker:
            worker.kill()
    return confirmed
