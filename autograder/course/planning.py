"""Draw every check's cases, and have the reference answer them."""

import copy
import dataclasses
import hashlib
import inspect
from typing import Any

import numpy as np

from autograder.answers import Case, answer_kind
from autograder.authoring.checks import Check, Function, call_by_name, parameters
from autograder.authoring.judges import Wrong
from autograder.course.assignment import Assignment
from autograder.data import codec
from autograder.data.errors import UserError
from autograder.marking.plan import Plan, Question, Spies


def make_plan(assignment: Assignment, hidden: bool = True) -> Plan:
    """Any fault in a check is reported here, before a student is graded."""
    questions = [_make_question(assignment, name, hidden) for name in assignment.outline.points]
    assignment.mistakes, assignment.pictures  # noqa: B018 (loading them finds their faults)
    return Plan(assignment.brief, questions)


def _make_question(assignment: Assignment, name: str, hidden: bool) -> Question:
    reference, names = assignment.references[name], assignment.brief.questions[name]
    checks = [(check, True) for check in assignment.public_checks]
    checks += [(check, False) for check in assignment.hidden_checks if hidden]
    cases = []
    for check, public in checks:
        if check.question == name:
            # Handouts hold the public cases, so those must not tell anything of the seed.
            seed = "" if public else assignment.seed
            with assignment.blaming_author(check):
                for drawn in _draw(check, seed):
                    arguments = {key: _frozen(value) for key, value in drawn.items()}
                    case = Case(check, answer_kind(names, check), public, names, arguments)
                    cases.append(_answer(case, reference))
    return Question(name, cases)


def _draw(check: Check, seed: str) -> list[dict[str, Any]]:
    drawn: list[Any] = []
    for number in range(check.cases):
        entropy = hashlib.sha256(f"{seed}/{check.seed}/{number}".encode()).digest()
        rng = np.random.default_rng(int.from_bytes(entropy, "big"))
        np.random.seed(list(entropy))  # for a check that forgets to use `rng`
        made = check.function(rng) if parameters(check.function) else check.function()
        drawn += list(made) if isinstance(made, list) or inspect.isgenerator(made) else [made]
    if not drawn or not all(isinstance(arguments, dict) for arguments in drawn):
        raise UserError(f"{check.origin}: {check.name} must return a dict, or a list of dicts")
    return drawn


def _answer(case: Case, reference: Function) -> Case:
    """The case with the reference's answer, which its judge must accept."""
    check, arguments, spies = case.check, case.arguments, Spies(case)
    _refuse_unfit_judge(case)
    np.random.seed(0)
    fresh = {name: copy.deepcopy(value) for name, value in spies.arguments.items()}
    answer = case.kind.expect(reference, case, fresh)
    if not case.kind.has_expected:
        return case
    case = dataclasses.replace(case, expected=_frozen(answer))
    extras = {"got": _plain(answer), "expected": case.expected, "calls": spies.calls}
    try:
        with np.errstate(all="ignore"):
            verdict = call_by_name(check.judge, arguments, **extras)
    except Wrong as wrong:
        raise UserError(f"{check.origin}: {check.name} fails the reference: {wrong}") from None
    if isinstance(verdict, (bool, np.bool_)):
        raise TypeError("a judge must raise Wrong. Returning False would pass every answer")
    return case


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
    if callable(value):
        return value
    value = _plain(value)
    for part in value if isinstance(value, (tuple, list)) else [value]:
        if isinstance(part, codec.Opaque):
            raise TypeError(
                f"{part} is not plain data: use numbers, arrays, strings and containers. "
                "To grade an object, give the check a `run`"
            )
        if isinstance(part, np.ndarray):
            part.flags.writeable = False
    return value
