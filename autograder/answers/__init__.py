"""The kinds of answer. Each module knows how to get its kind, store it, show it and spoil it."""

from collections.abc import Sequence

from autograder.answers.call import AnswerKind, Case
from autograder.answers.plot import Plot
from autograder.answers.script import Script
from autograder.authoring.checks import Check

__all__ = ["AnswerKind", "Case", "answer_kind"]

_CALL, _PLOT, _SCRIPT = AnswerKind(), Plot(), Script()


def answer_kind(parameters: Sequence[str], check: Check | None = None) -> AnswerKind:
    """The kind that a question with these parameters gives, to this check or to a plain one."""
    if check and check.run:
        return _SCRIPT
    return _PLOT if tuple(parameters[:1]) == ("ax",) else _CALL
