"""The kinds of answer. Each module knows how to get its kind, store it, show it and spoil it."""

import contextlib
import dis
import importlib

from autograder.answers.assertions import Assertions, Beside
from autograder.answers.call import AnswerKind, Arguments, Case
from autograder.answers.plot import Plot
from autograder.answers.raising import Raising
from autograder.answers.script import Script
from autograder.answers.variable import Variable
from autograder.authoring.checks import Check, parameters
from autograder.authoring.state import State, restorable
from autograder.data.settings import Brief

__all__ = ["AnswerKind", "Case", "answer_kind", "make_case"]


def answer_kind(brief: Brief, question: str, check: Check | None = None) -> AnswerKind:
    """The kind that this question gives, to this check or to a plain one."""
    if check and check.is_test:
        return Beside() if check.beside else Assertions()
    if check and check.run:
        return Script()
    if (names := brief.questions[question]) is None:
        return Variable()
    if check and check.raises:
        return Raising()
    return Plot() if names[:1] == ("ax",) else AnswerKind()


def _import_ahead(brief: Brief, check: Check) -> None:
    """Or the first student's time would pay for it."""
    code = getattr(check.run, "__code__", None) if not check.beside else None
    steps = dis.get_instructions(code) if code else ()
    names = [step.argval for step in steps if step.opname == "IMPORT_NAME"]
    for name in [*names, "autograder.authoring.tables"] if brief.uses_tables else names:
        with contextlib.suppress(ImportError):  # it may be one of the assignment's own
            importlib.import_module(name)


def make_case(
    brief: Brief,
    check: Check,
    public: bool,
    arguments: Arguments,
    large: dict[int, State] | None = None,
) -> Case:
    """It has no answer yet. `large` is as for `State`."""
    arguments = {name: restorable(value) for name, value in arguments.items()}
    question = check.question
    _import_ahead(brief, check)
    is_the_answer = brief.questions[question] is None and not arguments
    return Case(
        check,
        answer_kind(brief, question, check),
        public,
        brief.questions[question] or (),
        arguments,
        State(tuple(filter(callable, arguments.values())), large),
        others=tuple(name for name in check.asks_for if name in brief.questions),
        libraries=brief.libraries,
        seals=public and is_the_answer and "expected" in parameters(check.judge),
    )
