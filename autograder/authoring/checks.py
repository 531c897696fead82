"""The decorators with which checks, mistakes and pictures are written."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from autograder.authoring.judges import close

Function = Callable[..., Any]


@dataclass(frozen=True)
class Authored:
    """A decorated function. It can still be called, to share inputs or build on a mistake."""

    function: Function
    question: str

    def __post_init__(self) -> None:
        if isinstance(self.function, Authored):
            raise TypeError("a function takes one decorator. Write a second that calls this one")

    @property
    def name(self) -> str:
        return self.function.__name__

    @functools.cached_property
    def text(self) -> str:
        """The docstring, as one line."""
        return " ".join((self.function.__doc__ or "").split())

    @property
    def origin(self) -> str:
        function = inspect.unwrap(self.function)
        code = getattr(function, "__code__", None)  # a class has none, and is slower to find
        line = code.co_firstlineno if code else inspect.getsourcelines(function)[1]
        return f"{inspect.getfile(function)}, line {line}"

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)


@dataclass(frozen=True)
class Check(Authored):
    points: Decimal
    cases: int
    judge: Function
    run: Function | None
    unchanged: bool
    loop_free: bool
    seed: str
    raises: type[Exception] | None = None
    calls: str = ""
    is_test: bool = False  # the function is its own `run`, and makes no inputs
    beside: bool = False
    hint: str = ""

    @property
    def asks_for(self) -> list[str]:
        """The names that its script may take from the student's work, besides the question's."""
        return positional(self.run)[0 if self.is_test else 1 :] if self.run else []


@dataclass(frozen=True)
class Mistake(Authored):
    tolerance: float
    loops: bool
    also: tuple[str, ...] = ()


class Picture(Authored):
    pass


def check(
    question: str,
    *,
    points: float,
    cases: int = 1,
    judge: Function | None = None,
    run: Function | None = None,
    unchanged: bool = False,
    loop_free: bool = False,
    seed: str = "",
    raises: type[Exception] | None = None,
    calls: str = "",
) -> Callable[[Function], Check]:
    """Make a check of a function that makes inputs. Its docstring is the check's title.

    The function takes `rng` or nothing. It returns the question's arguments as a dict, or a list
    of such dicts, and is called `cases` times. For a variable, a docstring is all that it needs.

    judge: raises `Wrong` at a wrong answer; by default `close()`. It asks by parameter name for
        `got`, `expected`, `calls` and any of the arguments.
    run: `run(function, **arguments)` uses the student's function or class in place of one plain
        call, and returns what is judged. It may ask by name for other questions too.
    unchanged: the arguments must also be left as they were.
    loop_free: the code must also run no Python loop over the data.
    seed: checks that give the same word here draw the same random numbers.
    raises: the call must raise this exception.
    calls: the code must also call the student's answer to this other question.
    """
    _require_name(question)
    if isinstance(points, bool) or not isinstance(points, (int, float)) or not 0 <= points < 1e6:
        raise ValueError("points must be a number, 0 or more")
    if raises and (run or not (isinstance(raises, type) and issubclass(raises, Exception))):
        raise ValueError("raises takes an exception's class, as in raises=ValueError, and no run")
    if not isinstance(cases, int) or cases < 1:
        raise ValueError("cases must be a whole number, 1 or more")
    return lambda function: Check(
        function,
        question,
        Decimal(str(points)),
        cases,
        judge or close(),
        run,
        unchanged,
        loop_free,
        seed or getattr(function, "__name__", ""),
        raises,
        calls,
    )


def test(
    question: str,
    *,
    points: float,
    judge: Function | None = None,
    hint: str = "",
    beside: bool = False,
) -> Callable[[Function], Check]:
    """Make a check of a function that asserts things. Its docstring is the check's title.

    Its parameters name what it needs of the student's work: variables, functions and classes.
    If it returns something, the judge compares that with what it returns for the reference.

    hint: is shown if it fails, also for a hidden test.
    beside: it runs in the student's own module, as if it stood there. That code could cheat it.
    """
    make = check(question, points=points, judge=judge)
    return lambda f: dataclasses.replace(make(f), run=f, is_test=True, beside=beside, hint=hint)


test.__test__ = False  # type: ignore[attr-defined]  # or pytest would collect it


def mistake(
    question: str, *, tolerance: float = 1e-5, loops: bool = False, also: Sequence[str] = ()
) -> Callable[[Function], Mistake]:
    """A known wrong answer. A student whose outputs match it gets its docstring as a hint.

    tolerance: how near, relatively, the outputs must be.
    loops: it never ends on some check, so it is given little time.
    also: the names of other mistakes whose docstrings are true of it, so a judge may give them.
    """
    _require_name(question)
    names = (also,) if isinstance(also, str) else tuple(also)
    return lambda function: Mistake(function, question, tolerance, loops, names)


def picture(question: str) -> Callable[[Function], Picture]:
    """Draws a failed public case. It asks by name for `ax`, `got`, `expected` and arguments."""
    _require_name(question)
    return lambda function: Picture(function, question)


def _require_name(question: object) -> None:
    if not isinstance(question, str):
        raise TypeError("the decorator needs the name of a question, in quotes")


@functools.cache
def parameters(function: Function) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function).parameters


def positional(function: Function) -> list[str]:
    """The names of the parameters that can be passed by position."""
    listed = inspect.signature(function).parameters.values()
    return [each.name for each in listed if each.kind <= each.POSITIONAL_OR_KEYWORD]


def call_by_name(function: Function, arguments: Mapping[str, Any], **extras: Any) -> Any:
    """Pass what the function names. Its `**rest` gets the other arguments, but no extras."""
    named = parameters(function)
    takes_rest = any(parameter.kind is parameter.VAR_KEYWORD for parameter in named.values())
    chosen = {name: value for name, value in arguments.items() if takes_rest or name in named}
    return function(**chosen | {name: value for name, value in extras.items() if name in named})
