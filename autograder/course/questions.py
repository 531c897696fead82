"""Which questions an assignment has, in which order, and what each reads of a student's work."""

import ast
import dis
from collections.abc import Iterator
from types import CodeType
from typing import TYPE_CHECKING

from msgspec.structs import replace

from autograder.authoring.checks import Check, positional
from autograder.data.errors import UserError
from autograder.data.settings import Brief
from autograder.reading.statements import Definition

if TYPE_CHECKING:
    from autograder.course.assignment import Assignment


def functions(assignment: "Assignment") -> list[str]:
    """The reference's functions and classes that are questions.

    In a script of functions, one that has no check is a slip. Elsewhere it is a helper.
    """
    if assignment.reference.suffix == ".ipynb" and all(each.is_test for each in assignment.checks):
        return []  # it is only ever run as a student's notebook is, so its cells may fail
    checked = {check.question for check in assignment.checks}
    defined, starter = _definitions(assignment), assignment.starter
    for name, node in defined.items():
        is_helper = name.startswith("_") or (starter and starter.binds(name))
        if not (name in checked or is_helper) and checked <= defined.keys():
            raise UserError(
                f"{assignment.reference.path}, line {node.lineno}: {name} has no check. "
                "If it is a helper, start its name with an underscore"
            )
    return [name for name in defined if name in checked and not name.startswith("_")]


def describe(assignment: "Assignment", brief: Brief) -> Brief:
    """The brief, with its questions."""
    reference, defined = assignment.reference, _definitions(assignment)
    checked = {check.question for check in assignment.checks}
    reads: dict[str, list[str]] = {}
    for check in assignment.checks:
        names = reads.setdefault(check.question, [])
        names += [name for name in _reads(assignment, check, checked) if name not in names]
    parameters = {name: tuple(positional(each)) for name, each in assignment.references.items()}
    if not (reads or assignment.settings.written):
        raise UserError(f"{assignment.name} has no checks")

    def position(question: str) -> tuple[float, int]:
        labels = question, brief.aliases.get(question, question)
        names = [question] if reference.binds(question) else reads[question]
        return reference.position(labels, names), list(reads).index(question)

    order = sorted(reads, key=position)
    plain = [name for name in parameters if set(reads[name]) <= defined.keys()]
    # A starter's function that is already right is not left to the student, and so is no stub.
    finished = {ast.unparse(defined[name]) for name in plain}
    given = [each.node for each in assignment.starter.statements] if assignment.starter else []
    with assignment.blaming_author():
        given += ast.parse(brief.before_each_cell, "before_each_cell in settings.toml").body
    return replace(
        brief,
        questions={name: parameters.get(name) for name in order},
        variables={name: tuple(reads[name]) for name in order if name not in plain},
        partners={name: tuple(reads[name]) for name in plain if set(reads[name]) - {name}},
        starter=frozenset(map(ast.unparse, given)) - finished,
        has_tests_beside=any(check.beside for check in assignment.checks),
    )


def _definitions(assignment: "Assignment") -> dict[str, ast.stmt]:
    with assignment.blaming_author():
        body = ast.parse(assignment.reference.script, assignment.reference.path).body
    return {node.name: node for node in body if isinstance(node, Definition)}


def _reads(assignment: "Assignment", check: Check, checked: set[str]) -> list[str]:
    reference, question = assignment.reference, check.question
    if check.calls and check.calls not in assignment.references:
        raise UserError(f"{check.origin}: the reference has no question {check.calls!r} to call")
    own = [question] if reference.binds(question) and not question.startswith("_") else []
    if check.is_test:
        return own + check.asks_for + _globals_used(assignment, check)
    if not own:
        raise UserError(f"{check.origin}: the reference has no question {question!r}")
    return own + [name for name in check.asks_for if name in checked]


def _globals_used(assignment: "Assignment", check: Check) -> list[str]:
    """A test that runs beside the student's code can also use their names as they are."""
    statements = assignment.reference.statements if check.beside else []
    own = {name for each in statements if not each.imports for name in each.binds}
    return [name for name in _global_names(check.function.__code__) if name in own]


def _global_names(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            yield from _global_names(step.argval)
        elif step.opname.endswith("_GLOBAL") or step.opname == "LOAD_NAME":
            yield step.argval
        elif step.opname == "LOAD_CONST" and "globals" in code.co_names:
            yield from [step.argval] if isinstance(step.argval, str) else []
