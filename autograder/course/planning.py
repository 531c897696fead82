"""Draw every check's cases, and have the reference answer them."""

import contextlib
import copy
import dataclasses
import hashlib
import inspect
from typing import Any

import numpy as np

from autograder.answers import Case, make_case
from autograder.answers.call import Arguments
from autograder.answers.pasting import Draw
from autograder.authoring import sealing
from autograder.authoring.checks import Check, call_by_name, parameters
from autograder.authoring.state import State
from autograder.authoring.values import Wrong
from autograder.course.assignment import Assignment
from autograder.course.reference_run import ReferenceRun
from autograder.data import codec
from autograder.data.errors import UserError
from autograder.marking.plan import Plan, Question
from autograder.marking.spies import Spies
from autograder.worker.process import Launcher


class ReferenceFails(UserError):
    def __init__(self, problems: dict[Check, str]) -> None:
        self.problems = problems
        lines = [f"{c.origin}: {c.name} fails the reference: {why}" for c, why in problems.items()]
        super().__init__("\n".join(lines))

    def __reduce__(self) -> tuple[Any, ...]:
        return UserError, (str(self),)  # a check can't be sent to another process


def needs_worker(assignment: Assignment) -> bool:
    """Whether the reference must run as a submission does, and not just be called."""
    return bool(assignment.brief.variables) or any(check.is_test for check in assignment.checks)


def make_plan(
    assignment: Assignment, hidden: bool = True, launcher: Launcher | None = None
) -> Plan:
    """Any fault in a check is reported here, before a student is graded."""
    problems: dict[Check, str] = {}
    with contextlib.closing(ReferenceRun(assignment, launcher)) as run:
        questions = [
            run.describe(Question(name, _make_cases(assignment, name, hidden, run, problems)))
            for name in assignment.outline.points
        ]
    if problems:
        raise ReferenceFails(problems)
    assignment.mistakes, assignment.pictures  # noqa: B018 (loading them finds their faults)
    return Plan(assignment.brief, questions)


def _make_cases(
    assignment: Assignment, name: str, hidden: bool, run: ReferenceRun, problems: dict[Check, str]
) -> list[Case]:
    checks = [(check, True) for check in assignment.public_checks]
    checks += [(check, False) for check in assignment.hidden_checks if hidden]
    cases = []
    for check, public in checks:
        if check.question == name:
            # Handouts hold the public cases, so those must not tell anything of the seed.
            seed = "" if public else assignment.seed
            with assignment.blaming_author(check):
                for case in draw_cases(assignment, check, seed, public, is_graded=True):
                    try:
                        cases.append(_answer(case, assignment, run))
                    except Wrong as wrong:
                        problems.setdefault(check, str(wrong))
                    case.state.restore()  # or a later, public check would start with hidden inputs
    return cases


def draw_cases(
    assignment: Assignment, check: Check, seed: str, public: bool, is_graded: bool = False
) -> list[Case]:
    """They have no answers yet."""
    is_variable = assignment.brief.questions[check.question] is None
    cases, large = [], dict[int, State]()
    for arguments, draw in [({}, None)] if check.is_test else _draw(check, seed, is_variable):
        frozen = {key: _frozen(value) for key, value in arguments.items()}
        case = make_case(assignment.brief, check, public, frozen, large)
        cases.append(dataclasses.replace(case, draw=draw) if is_graded else case)
    return cases


def _draw(check: Check, seed: str, is_variable: bool) -> list[tuple[Arguments, Draw | None]]:
    drawn: list[tuple[Any, Draw | None]] = []
    for number in range(check.cases):
        entropy = hashlib.sha256(f"{seed}/{check.seed}/{number}".encode()).digest()
        rng = np.random.default_rng(int.from_bytes(entropy, "big"))
        np.random.seed(list(entropy))  # for a check that forgets to use `rng`
        made = check.function(rng) if parameters(check.function) else check.function()
        made = {} if made is None and is_variable else made
        if isinstance(made, list) or inspect.isgenerator(made):
            drawn += ((each, Draw(entropy, place)) for place, each in enumerate(made))
        else:
            drawn.append((made, Draw(entropy, None)))
    if not drawn or not all(isinstance(arguments, dict) for arguments, _ in drawn):
        raise UserError(f"{check.origin}: {check.name} must return a dict, or a list of dicts")
    return drawn


def _answer(case: Case, assignment: Assignment, run: ReferenceRun) -> Case:
    """The case with the reference's answer. It raises `Wrong` unless its judge accepts that."""
    check, arguments, spies = case.check, case.arguments, Spies(case)
    _refuse_unfit_judge(case)
    if not case.kind.has_expected or not run.must_answer(case):
        np.random.seed(0)
        fresh = {name: copy.deepcopy(value) for name, value in spies.arguments.items()}
        answer = case.kind.expect(assignment.in_reference, case, fresh)
    else:
        answer, case = run.answer(case, spies.arguments)
    if not case.kind.has_expected:
        return case
    expected = _frozen(answer)
    with np.errstate(all="ignore"):
        extras = {"got": _plain(answer), "expected": expected, "calls": spies.calls}
        verdict = call_by_name(check.judge, arguments, **extras)
        if case.seals and expected is not None:
            expected = _plain(sealing.seal(check.judge, expected))
            sealing.verify(check.judge, extras["got"], expected)
    if isinstance(verdict, (bool, np.bool_)):
        raise TypeError("a judge must raise Wrong. Returning False would pass every answer")
    return dataclasses.replace(case, expected=expected)


def _refuse_unfit_judge(case: Case) -> None:
    asked = parameters(case.check.judge)
    if not asked.keys() & {"got", "calls"}:
        raise TypeError("a judge needs a parameter named got. For `close`, write `close()`")
    known = ["got", "expected", "calls", *case.arguments]
    for name, parameter in asked.items():
        is_optional = parameter.default is not parameter.empty
        if not (name in known or is_optional or parameter.kind is parameter.VAR_KEYWORD):
            raise TypeError(f"the judge asks for {name}, but can only have {', '.join(known)}")


def _plain(value: Any) -> Any:
    return codec.decode(codec.encode(value))


def _frozen(value: Any) -> Any:
    """The value as a worker would see it. All students share it, so no judge may change it."""
    if callable(value) and not isinstance(value, codec.Opaque):
        return value
    value = _plain(value)
    for part in value if isinstance(value, (tuple, list)) else [value]:
        if isinstance(part, codec.Opaque):
            raise TypeError(
                f"{part} is not plain data: use numbers, arrays, tables, strings and containers. "
                "To grade an object, write a @test or give the check a `run`"
            )
        if isinstance(part, np.ndarray):
            part.flags.writeable = False
    return value
