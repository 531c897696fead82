"""On a Python older than Colab's, supply what students are likeliest to use of the difference.

What is not supplied here is listed in `data/versions.py`, and hidden by `newer.py`.
"""

import enum
import itertools
import math
import operator
import random
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from types import FrameType
from typing import Any

from autograder.worker.newer import set_on_class

_QUOTIENT_LAYOUT = re.compile(r"(.?[<>^])?([-+ ])?(#)?([1-9]\d*)?([,_])?")
_INLINED = ("<listcomp>", "<setcomp>", "<dictcomp>")  # since 3.12, they are part of their function


def prepare() -> None:
    """Once per process."""
    if sys.version_info < (3, 12):
        vars(itertools)["batched"] = batched
        vars(math)["sumprod"] = sumprod
        random.Random.expovariate.__defaults__ = (1.0,)
        set_on_class(int, "is_integer", lambda self: True)
        set_on_class(Fraction, "is_integer", lambda self: self.denominator == 1)
        set_on_class(enum.EnumType, "__contains__", _has_member)
    if sys.version_info < (3, 13):
        Fraction.__format__ = _format_fraction  # type: ignore[assignment, method-assign]


def batched(iterable: Iterable[Any], n: int) -> Iterator[tuple[Any, ...]]:
    if n < 1:
        raise ValueError("n must be at least one")
    items = iter(iterable)
    return iter(lambda: tuple(itertools.islice(items, n)), ())


def sumprod(p: Iterable[Any], q: Iterable[Any], /) -> Any:
    products = list(itertools.starmap(operator.mul, zip(p, q, strict=True)))
    total = sum(products)
    return math.fsum(products) if type(total) is float and math.isfinite(total) else total


def _has_member(kind: enum.EnumType, value: object) -> bool:
    """`value in kind`, which takes a member's value too."""
    members: Iterable[enum.Enum] = kind.__members__.values()
    return isinstance(value, kind) or any(each.value == value for each in members)


def _format_fraction(fraction: Fraction, layout: str) -> str:
    if not layout.endswith(tuple("eEfFgG%")):
        if not (parts := _QUOTIENT_LAYOUT.fullmatch(layout)):
            raise ValueError(f"Invalid format specifier {layout!r} for object of type 'Fraction'")
        padding, sign, slash, width, comma = parts.groups("")
        text = format(fraction.numerator, sign + comma)
        text += f"/{fraction.denominator:{comma}}" if slash or fraction.denominator > 1 else ""
        return format(text, (padding or ">") + width)
    if "." in layout and layout[-1] in "fF%":  # a float would round 1/200 up, and not to even
        return format(Decimal(fraction.numerator) / fraction.denominator, layout)
    return format(float(fraction), layout)


def _taking_keywords(run: Callable[..., Any]) -> Callable[..., Any]:
    """`eval` or `exec`, which would otherwise see this function's names, and not its caller's."""

    def with_keywords(source: Any, /, globals: Any = None, locals: Any = None, **more: Any) -> Any:
        caller = sys._getframe(1)
        if globals is None:
            globals, locals = caller.f_globals, _locals_of(caller) if locals is None else locals
        if isinstance(globals, dict):
            globals.setdefault("__builtins__", caller.f_builtins)
        return run(source, globals, locals, **more)

    return with_keywords


def _locals_of(frame: FrameType) -> Any:
    if frame.f_code.co_name in _INLINED and frame.f_back:
        return {**_locals_of(frame.f_back), **frame.f_locals}
    return frame.f_locals


BUILTINS = {
    run.__name__: _taking_keywords(run) for run in (eval, exec) if sys.version_info < (3, 13)
}
