"""Whether the worst submission still fits Gradescope's default container."""

from autograder.course import Assignment
from autograder.course.planning import make_plan
from autograder.data.errors import UserError
from autograder.marking import reader
from autograder.marking.plan import Plan
from autograder.marking.stand_ins import side_memory_mb

SECONDS = 580  # of its 10 minutes; the rest is for Gradescope to collect the results
_CPUS = 0.5
_MEMORY_MB = 768

_OWN_SECONDS = 15  # to start, to answer the cases, and to run the known mistakes
_CASE_SECONDS = 0.2  # a try in a shared worker, and what falls between the meter's ticks
_OWN_MEMORY_MB = 250  # the judge and its fork servers


def require_fit(assignment: Assignment) -> None:
    plan, limits = make_plan(assignment), assignment.settings.limits
    advice = f"under [limits] in assignments/{assignment.name}/settings.toml"
    if (seconds := worst_cpu_seconds(plan) / _CPUS) > SECONDS:
        raise UserError(
            f"nothing was released, because a submission that used all its time would take "
            f"{seconds:.0f} s on Gradescope's half a CPU, where it has {SECONDS} s. "
            f"Lower question_seconds or follow_through_seconds {advice}"
        )
    if (memory := _OWN_MEMORY_MB + limits.memory_mb + side_memory_mb(limits)) > _MEMORY_MB:
        raise UserError(
            f"nothing was released, because a submission that used all its memory would take "
            f"{memory} MB on Gradescope, where it has {_MEMORY_MB} MB. Lower memory_mb {advice}"
        )


def worst_cpu_seconds(plan: Plan) -> float:
    limits, count = plan.brief.limits, len(plan.questions)
    # The last second run may start as the time runs out. Stand-ins have a question's time too.
    second_runs = limits.follow_through_seconds + min(count, 2) * limits.question_seconds
    cases = sum(len(question.cases) for question in plan.questions)
    fixed = _OWN_SECONDS + reader.SECONDS + cases * _CASE_SECONDS
    return fixed + count * limits.question_seconds + second_runs
