"""Code that stands later in a file, and yet was never meant to replace a function."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.reading.bindings import dotted
from autograder.reading.steps import Step


@dataclass
class History:
    """Whether to guess what a notebook's cells were meant for, or to read them as a script."""

    may_guess: bool
    guessed: bool = False

    def guess(self) -> bool:
        self.guessed = self.may_guess
        return self.may_guess


def without_drafts(binders: Sequence[Step], history: History) -> list[Step]:
    """Leave out a definition if the student ran one in a higher cell more recently."""
    kept, latest = [], 0
    for step in binders:
        run = step.cell.run if step.cell and step.is_definition else 0
        if not (0 < run < latest and history.guess()):
            kept.append(step)
        latest = max(latest, run)
    return kept


def namesakes(binders: Sequence[Step], reader: Step | None, steps: Sequence[Step]) -> set[Step]:
    """Other functions that took the name, as an animation's `update(frame)` does."""
    functions = {step: step.node for step in binders if isinstance(step.node, ast.FunctionDef)}
    if len(functions) < 2:
        return set()
    first = next(iter(functions.values()))
    if reader is None:  # the grader calls, and its arguments are unknown here
        uses = (step.facts.now for step in steps)
        is_callback = any(first.name in use.reads and first.name not in use.calls for use in uses)
        return {step for step, node in functions.items() if is_callback and _is_unlike(node, first)}
    calls = [
        node
        for node in ast.walk(reader.node)
        if isinstance(node, ast.Call) and dotted(node.func) == first.name
    ]
    misfits = {step for step, node in functions.items() if not all(_fits(node, c) for c in calls)}
    return misfits if len(misfits) < len(functions) else set()


def overwrites_attribute(step: Step) -> bool:
    """Whether the step puts plain data in an attribute, such as `np.random.seed = 0`."""
    match step.node:
        case ast.Assign([ast.Attribute() as place], ast.Constant() | ast.Tuple() | ast.List()):
            return bool(dotted(place))
    return False


def _parameters(function: ast.FunctionDef) -> set[str]:
    signature = function.args
    return {each.arg for each in [*signature.posonlyargs, *signature.args, *signature.kwonlyargs]}


def _is_unlike(function: ast.FunctionDef, first: ast.FunctionDef) -> bool:
    """Whether it cannot take the arguments that `first` requires, and names none of them."""
    names, firsts = _parameters(function), _parameters(first)
    required = len(firsts) - len(first.args.defaults)
    return len(names) < required and names.isdisjoint(firsts) and not function.args.vararg


def _fits(function: ast.FunctionDef, call: ast.Call) -> bool:
    """False only if the number of arguments is sure to be wrong."""
    signature = function.args
    is_unpacked = any(isinstance(argument, ast.Starred) for argument in call.args)
    is_open = signature.vararg or signature.kwarg or signature.kwonlyargs or function.decorator_list
    if is_unpacked or is_open or not all(keyword.arg for keyword in call.keywords):
        return True
    left_out = len(_parameters(function)) - len(call.args) - len(call.keywords)
    return 0 <= left_out <= len(signature.defaults)
