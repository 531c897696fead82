"""Draw every check's cases, and have the reference answer them."""

import copy
import hashlib
import inspect
from typing import Any

import numpy as np

from autograder.authoring.checks import Check, Function, parameters
from autograder.course.assignment import Assignment
from autograder.data import codec
from autograder.data.errors import UserError
from autograder.marking.outcome import Spies, judge
from autograder.marking.plan import Case, Plan, Question


def make_plan(assignment: Assignment, hidden: bool = True) -> Plan:
    """Any fault in a check is reported here, before a student is graded."""
    questions = [_make_question(assignment, name, hidden) for name in assignment.outline.points]
    assignment.mistakes, assignment.pictures  # noqa: B018 (loading them finds their faults)
    limits = assignment.settings.limits
    return Plan(
        assignment.name, questions, limits, assignment.rules, assignment.provided, assignment.others
    )


def _make_question(assignment: Assignment, name: str, hidden: bool) -> Question:
    reference = assignment.references[name]
    names = tuple(parameters(reference))
    draws = names[:1] == ("ax",)
    checks = [(check, True) for check in assignment.public_checks]
    checks += [(check, False) for check in assignment.hidden_checks if hidden]
    cases = []
    for check, public in checks:
        if check.question == name:
            # Handouts hold the public cases, so those must not tell anything of the seed.
            seed = "" if public else assignment.seed
            with assignment.blaming_author(check):
                cases += [
                    _answer(Case(check, public, names[draws:], arguments, None), reference, draws)
                    for arguments in _draw(check, seed)
                ]
    arrays = tuple(
        "ndarray" in str(each.annotation).lower() for each in parameters(reference).values()
    )
    return Question(name, cases, draws, arrays)


def _draw(check: Check, seed: str) -> list[dict[str, Any]]:
    drawn: list[Any] = []
    for number in range(check.cases):
        entropy = hashlib.sha256(f"{seed}/{check.seed}/{number}".encode()).digest()
        rng = np.random.default_rng(int.from_bytes(entropy, "big"))
        made = check.function(rng) if parameters(check.function) else check.function()
        drawn += list(made) if isinstance(made, list) or inspect.isgenerator(made) else [made]
    if not drawn or not all(isinstance(arguments, dict) for arguments in drawn):
        raise UserError(f"{check.origin}: {check.name} must return a dict, or a list of dicts")
    return drawn


def _answer(case: Case, reference: Function, draws: bool) -> Case:
    check = case.check
    arguments = {name: _frozen(value) for name, value in case.arguments.items()}
    case = Case(check, case.public, case.parameters, arguments, None)
    if not check.run:
        inspect.signature(reference).bind(*[None] * draws, **arguments)
    if draws:  # a plot is judged against its inputs; the audit runs the reference's
        return case
    spies = Spies(case)
    fresh = {name: copy.deepcopy(value) for name, value in spies.arguments.items()}
    np.random.seed(0)
    answer = check.run(reference, **fresh) if check.run else reference(**fresh)
    case = Case(check, case.public, case.parameters, arguments, _frozen(answer))
    if (outcome := judge(case, _plain(answer), spies.calls)).kind:
        raise UserError(f"{check.origin}: {check.name} fails the reference: {outcome.detail}")
    return case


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
                f"{part} is not plain data: use numbers, arrays, strings and containers"
            )
        if isinstance(part, np.ndarray):
            part.flags.writeable = False
    return value
