"""Whether calling an author's function can leave a trace, such as a count in a list."""

import dis
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from autograder.authoring.modules import PREFIX

_EMPTY = CellType()


def is_stateless(value: Any, seen: frozenset[int] = frozenset()) -> bool:
    """It accepts only what reaches nothing but constants, libraries and its like."""
    if id(value) in seen or isinstance(value, int | float | str | bytes | None):
        return True
    seen |= {id(value)}
    if isinstance(value, tuple | frozenset):
        return all(is_stateless(each, seen) for each in value)
    if isinstance(value, ModuleType):
        return not value.__name__.startswith(PREFIX)
    if not isinstance(value, FunctionType | type):
        return False
    if not value.__module__.startswith(PREFIX):
        return not getattr(value, "__closure__", None)
    if isinstance(value, type) or vars(value):
        return False
    steps = list(_steps(value.__code__))
    is_outer = value.__code__.co_freevars.__contains__
    for step in steps:
        if step.opname == "STORE_GLOBAL" or (
            step.opname == "STORE_DEREF" and is_outer(step.argval)
        ):
            return False
    reached = (
        *(value.__globals__.get(step.argval) for step in steps if step.opname == "LOAD_GLOBAL"),
        *(cell.cell_contents for cell in value.__closure__ or () if cell != _EMPTY),
        *(value.__kwdefaults__ or {}).values(),
        value.__defaults__,
    )
    return is_stateless(reached, seen)


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _steps(inner)
