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
        return _is_library(value.__name__)
    if isinstance(value, type):
        return _is_library(value.__module__)
    if not isinstance(value, FunctionType):
        return False
    # `functools.wraps` can give an author's function the `__module__` of a library's.
    if _is_library(value.__globals__.get("__name__")):
        return not value.__closure__
    if vars(value):
        return False
    steps = list(_steps(value.__code__))
    is_outer = value.__code__.co_freevars.__contains__
    for step in steps:
        if step.opname in ("STORE_GLOBAL", "IMPORT_NAME") or (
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


def _is_library(module: object) -> bool:
    """What `eval` makes may belong to no module."""
    return isinstance(module, str) and not module.startswith(PREFIX)


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _steps(inner)
