"""Draw every check's cases, and have the reference answer them."""

import copy
import hashlib
import inspect
from typing import Any

import numpy as np

from autograder.authoring.checks import Check, Function, call_by_name, parameters
from autograder.authoring.values import Wrong
from autograder.course.assignment import Assignment
from autograder.data import codec
from autograder.data.errors import UserError
from autograder.marking.outcome import Spies
from autograder.marking.plan import Case, Plan, Question


def make_plan(assignment: Assignment, hidden: bool = True) -> Plan:
    """Any fault in a check is reported here, before a student is graded."""
    questions = [_make_question(assignment, name, hidden) for name in assignment.outline.points]
    assignment.mistakes, assignment.pictures  # noqa: B018 (loading them finds their faults)
    limits = assignment.settings.limits
    return Plan(
        assignment.name, questions, limits, assignment.rules, assignment.provided, assignment.others
    )


def takes_axes(reference: Function) -> bool:
    return next(iter(parameters(reference)), "") == "ax"


def _make_question(assignment: Assignment, name: str, hidden: bool) -> Question:
    reference = assignment.references[name]
    names = tuple(parameters(reference))
    draws = takes_axes(reference)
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
    # The outermost type counts: a list of arrays may be ragged, and is no array itself.
    types = [str(each.annotation).partition("[")[0] for each in parameters(reference).values()]
    arrays = tuple("ndarray" in each.lower() for each in types)
    return Question(name, cases, draws, arrays)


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


def _answer(case: Case, reference: Function, draws: bool) -> Case:
    check = case.check
    arguments = {name: _frozen(value) for name, value in case.arguments.items()}
    case = Case(check, case.public, case.parameters, arguments, None)
    _refuse_unfit_judge(case)
    if not check.run:
        signature = inspect.signature(reference)
        signature.bind_partial(**arguments)  # a misspelt name says more than the one it lacks
        signature.bind(*[None] * draws, **arguments)
    if draws:  # a plot is judged against its inputs; the audit runs the reference's
        return case
    spies = Spies(case)
    fresh = {name: copy.deepcopy(value) for name, value in spies.arguments.items()}
    np.random.seed(0)
    answer = check.run(reference, **fresh) if check.run else reference(**fresh)
    case = Case(check, case.public, case.parameters, arguments, _frozen(answer))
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
