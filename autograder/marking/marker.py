"""The one marker. `grade`, `check`, pytest, the notebook, Otter and Gradescope all use it."""

import functools
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from autograder.answers import Case
from autograder.answers.pasting import apart_from
from autograder.answers.showing import MAX_LENGTH, Abridged, is_cut, show, with_difference
from autograder.authoring.checks import parameters
from autograder.data.program import Answer, Program
from autograder.data.results import (
    RIGHT_VALUE,
    CheckResult,
    Evidence,
    Failure,
    QuestionResult,
    Result,
)
from autograder.marking import hints
from autograder.marking.best import BestRuns
from autograder.marking.code import Code
from autograder.marking.loader import Reader
from autograder.marking.plan import Outcome, Plan, Question, earned
from autograder.marking.run import Run
from autograder.marking.stand_ins import StandIns
from autograder.worker.process import Launcher, LaunchError

# A question's known mistakes: those that run out of time, or those that don't.
MistakeSource = Callable[[Question, bool], Iterable[hints.KnownMistake]]
# A PNG of a wrong answer to a public case, or nothing.
Painter = Callable[[Case, object], bytes]

MARKED = "Marked"  # begins each remark on how the work was run, which finds no fault with it
_RAN_OUT = "It used all its time for second runs, so it may be owed points for follow-through."
_WRONG_ANSWER = ("type", "shape", "value")
_PASSES_ALONE = "which passes its own checks, but goes wrong on what this question gives it"
_ONE_BUG = (
    "Start with the first check. The same bug may be failing the others, "
    "even if your code keeps the rules in their titles."
)
_MAX_NAMED = 5


class Marker:
    def __init__(
        self,
        plan: Plan,
        launcher: Launcher,
        mistakes: MistakeSource,
        stand_ins: StandIns | None = None,  # with none, there is no follow-through
        paint: Painter | None = None,
    ) -> None:
        self.plan, self.launcher, self.mistakes = plan, launcher, mistakes
        self.reader = Reader(plan.brief, launcher)
        self.stand_ins, self._paint = stand_ins, paint

    def close(self) -> None:
        self._end_workers()
        self.launcher.close()

    def _end_workers(self) -> None:
        self.reader.close()
        if self.stand_ins:
            self.stand_ins.close()

    def mark(self, files: dict[str, bytes]) -> Result:
        """Read a submission, and mark every question."""
        try:
            return self._mark(files)
        except LaunchError:  # a fork server or a worker was killed. New ones may fare better
            self._end_workers()
            return self._mark(files)

    def _mark(self, files: dict[str, bytes]) -> Result:
        program = self.reader.read(files)
        if program.status != "graded":
            return Result(program.status, program.message)
        runs = self.runs_of(program)
        runs.share_workers()
        return self.result_of(runs)

    def result_of(self, runs: BestRuns) -> Result:
        program = runs.ledger.program
        runs.settle(self.plan.questions)
        questions = tuple(self.mark_question(runs, each) for each in self.plan.questions)
        attention = (*program.attention, _RAN_OUT) if runs.ledger.ran_out else program.attention
        outcomes = [o for each in self.plan.questions for o in runs.best(each).outcomes.values()]
        attention += tuple(dict.fromkeys(each.attention for each in outcomes if each.attention))
        return Result("graded", "", program.file, questions, program.notes, attention)

    def runs_of(self, program: Program) -> BestRuns:
        """Nothing runs until a question is asked about."""
        return BestRuns(self.plan, self.launcher, self.stand_ins, program)

    def mark_question(self, runs: BestRuns, question: Question) -> QuestionResult:
        run, answer = runs.best(question), runs.ledger.answer(question)
        checks = tuple(self._check_results(run, answer))
        remarks = sorted(set().union(*(outcome.remarks for outcome in run.outcomes.values())))
        if any(outcome.kind in ("type", "shape") for outcome in run.outcomes.values()):
            remarks = []  # they say that the answer's form counts, but on other inputs it does not
        if run.code.reading.moment:
            remarks.append(f"{MARKED} {run.code.reading.moment}.")
        if run.stood_in:
            is_faulty = set(run.stood_in) & set(runs.failing_callees(question))
            why = "so that one bug costs only once" if is_faulty else _PASSES_ALONE
            names = " and ".join(run.stood_in)
            remarks.append(f"{MARKED} with a correct {names} in place of yours, {why}.")
        name = hint = digest = ""
        if answer.state == "written" and any(trace := hints.trace(run.outcomes)):
            candidates = self.mistakes(question, run.timed_out)
            if known := next((each for each in candidates if each.matches(trace)), None):
                name, hint = known.name, known.hint
            remarks += [_ONE_BUG] if _fails_from_the_start(checks) else []
            remarks += _suspects(run, runs.failing_callees(question))
            digest = hints.digest(trace)
        return QuestionResult(question.name, checks, name, hint, (*remarks,), run.stood_in, digest)

    def _check_results(self, run: Run, answer: Answer) -> Iterator[CheckResult]:
        """Each check fails on its smallest failing case. One picture is enough for a question."""
        outcomes, paint = run.outcomes, self._paint
        for check, cases in run.question.by_check():
            failure = None
            if failed := [case for case in cases if outcomes[case].kind]:
                case = min(failed, key=lambda c: _plainness(c, outcomes[c]))
                outcome, picture = outcomes[case], b""
                is_whole = not isinstance(outcome.value, Abridged)
                if paint and case.public and outcome.kind == "value" and is_whole:
                    picture = paint(case, outcome.value)
                    paint = None if picture else paint
                has_rule = check.unchanged or check.loop_free or bool(check.calls)
                failure = replace(
                    _failure(run, case, answer, picture),
                    earned=earned(cases, outcomes),
                    rule_unjudged=has_rule and outcome.kind not in (*RIGHT_VALUE, "not attempted"),
                )
            yield CheckResult(check.name, check.text, check.points, cases[0].public, failure)


def _fails_from_the_start(checks: tuple[CheckResult, ...]) -> bool:
    """A title such as "Gives 0, not NaN" reads as an accusation, though any bug fails its check."""
    failures = [check.failure for check in checks if check.public]
    wrong = [f for f in failures if f and f.kind in _WRONG_ANSWER and not f.rule_unjudged]
    return len(wrong) > 1 and wrong[0] is failures[0]


def _plainness(case: Case, outcome: Outcome) -> tuple[object, ...]:
    return outcome.kind == "not run", outcome.credit, len(case.encoded)


def _failure(run: Run, case: Case, answer: Answer, picture: bytes) -> Failure:
    outcome = run.outcomes[case]
    assert outcome.kind
    if answer.state != "written" or outcome.kind == "not run":
        return Failure(outcome.kind, outcome.reason, place=outcome.place)
    return Failure(
        outcome.kind,
        outcome.reason,
        outcome.hint,
        outcome.place or run.code.reading.place,
        evidence_of(case, outcome, run.code, picture),
    )


def evidence_of(case: Case, outcome: Outcome, code: Code, picture: bytes = b"") -> Evidence:
    call, expected = _show_case(case)
    work = "\n".join(source.text for source in code.program.sources)
    has_value = outcome.answered and not (outcome.value is None and case.kind.takes_any_value(case))
    got = show(outcome.value) if has_value else ""
    if got and expected and outcome.kind not in RIGHT_VALUE and is_cut(got, expected):
        got, expected = with_difference(outcome.value, case.expected, case.check.judge)
    return Evidence(
        call=apart_from(call, work, code.reaches, case.check.asks_for),
        detail=outcome.detail[:MAX_LENGTH],
        got=got,
        expected=expected,
        printed=outcome.printed[:MAX_LENGTH],
        picture=picture,
    )


@functools.lru_cache(maxsize=4096)
def _show_case(case: Case) -> tuple[str, str]:
    """The call, and the expected answer unless many are right."""
    has_answer = case.kind.has_expected and "expected" in parameters(case.check.judge)
    has_answer &= not (case.is_sealed or case.kind.takes_any_value(case))
    return case.kind.show_call(case), show(case.expected) if has_answer else ""


def _suspects(run: Run, failing_callees: list[str]) -> Iterator[str]:
    """The student's other code in which the fault may lie."""
    for name in failing_callees:
        if name not in run.stood_in:
            yield f"It uses your {name}, which fails checks of its own. Mend that first."
    reaches, opened = set(run.code.reaches), run.code.opened
    if run.code.reading.snapshot:
        yield from run.code.explain_failed_lines()
        return
    if variables := sorted(reaches & set(opened.arrays)):
        yield (
            f"It reads {' and '.join(variables[:_MAX_NAMED])} from outside the function. "
            "Did you mean one of its arguments?"
        )
