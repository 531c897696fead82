"""One student's failing question, as every experiment sees it."""

from collections.abc import Collection
from functools import cached_property

from autograder.answers import Case
from autograder.data.results import RIGHT_VALUE
from autograder.diagnosis.bench import Bench
from autograder.diagnosis.editable import up_to_its_snapshot
from autograder.diagnosis.flow import Flow
from autograder.diagnosis.inputs import Inputs
from autograder.diagnosis.tracing import RightSolutions, Tracer
from autograder.marking.best import BestRuns
from autograder.marking.plan import Outcome, Outcomes
from autograder.marking.run import Run

_STEPS_PER_TRIAL = 5000  # code that evaluates this many expressions more costs one more
_MOST_COST = 16  # as for a plot
_LEAST_SECONDS = 0.04  # that one call of changed code gets


class Patient:
    def __init__(
        self,
        runs: BestRuns,
        sound: Collection[str],
        inputs: Inputs,
        right: RightSolutions,
        bench: Bench,
    ) -> None:
        """`sound` are the questions that passed without help."""
        self.question, self.brief = inputs.question, runs.ledger.plan.brief
        self.inputs, self.right, self.bench = inputs, right, bench
        self.run = runs.best(self.question)  # the one that was graded
        self.code = up_to_its_snapshot(self.run.code)
        self._runs, self._sound = runs, sound

    @cached_property
    def outcomes(self) -> Outcomes:
        """Of the graded cases and the fresh ones. Code that hangs or dies gets no fresh ones."""
        outcomes = dict(self.run.outcomes)
        is_quick = all(each.answered or each.kind == "raised" for each in outcomes.values())
        if is_quick and self.inputs.fresh:
            outcomes |= self.bench.put(self.code, self.inputs.fresh)
        return {case: each for case, each in outcomes.items() if each.kind != "not run"}

    @cached_property
    def failing(self) -> list[Case]:
        """The smallest first."""
        failed = [case for case, outcome in self.outcomes.items() if outcome.kind]
        return sorted(failed, key=lambda case: len(case.encoded))

    @cached_property
    def wrong(self) -> list[Case]:
        """Those that fail for their answer, and not just for the way to it."""
        return [case for case in self.failing if is_wrong(self.outcomes[case])]

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self.code, self.brief, self.question.name, may_hang=self.run.timed_out)

    @cached_property
    def flow(self) -> Flow:
        return Flow(self.tracer.editables)

    @cached_property
    def trial_seconds(self) -> float:
        """For one call of the code once it is changed, which may well never end."""
        needed = 0 if self.run.timed_out else self.run.spent // _LEAST_SECONDS
        return min(_LEAST_SECONDS * (1 + needed), self.brief.limits.call_seconds)

    def trial_cost(self, case: Case) -> int:
        """How many plain trials one on this case counts as. Counting, unlike timing, repeats."""
        if self.question.is_costly:
            return _MOST_COST
        return min(1 + self.tracer.trace(self.bench, case).steps // _STEPS_PER_TRIAL, _MOST_COST)

    def is_long(self, case: Case) -> bool:
        """Whether the code ends on this case, but only after very many steps."""
        is_dear = not self.question.is_costly and self.trial_cost(case) == _MOST_COST
        return is_dear and not self.run.timed_out

    def passing_runs(self, names: Collection[str]) -> list[Run]:
        """Of the other questions that use any of these names, those that pass."""
        ledger = self._runs.ledger
        others = [each for each in ledger.plan.questions if each.name in self._sound]
        users = [each for each in others if set(names) & set(ledger.answer(each).reaches)]
        return [run for run in map(self._runs.best, users) if not (run.fails or run.stood_in)]


def is_wrong(outcome: Outcome) -> bool:
    return outcome.kind not in (None, *RIGHT_VALUE)
