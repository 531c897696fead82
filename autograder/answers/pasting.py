"""Python that repeats a case, to be pasted below the student's own code and run."""

import ast
import contextlib
import functools
import inspect
import re
import symtable
import sys
import textwrap
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np

from autograder.answers.excerpting import GLOBAL_RANDOM, body_of, definition, source_of
from autograder.answers.showing import LIBRARIES, literal, show
from autograder.authoring.checks import Authored, Check, parameters
from autograder.authoring.modules import is_authors_module
from autograder.data import codec
from autograder.data.results import SKETCH

_MOST_BYTES = 8000  # of inputs that are written out
_MOST_CHARACTERS = 50_000
_SKETCHED_ITEMS = 400
_INLINE_LENGTH = 16


@dataclass(frozen=True)
class Draw:
    """How a check came to make one set of inputs."""

    entropy: bytes  # seeds its generators
    place: int | None  # in the list that it returned, if it returned one


class Snippet:
    """Collects the lines that lead up to a call."""

    def __init__(self, reserved: Iterable[str]) -> None:
        """`reserved`: the student's names that the call uses."""
        self.lines: list[str] = []
        self._taken = {*reserved, *LIBRARIES}
        self._is_sketch = False

    def inputs(
        self, arguments: dict[str, Any], size: int, check: Check, draw: Draw | None
    ) -> dict[str, str]:
        """What to write for each. Those that can't be written out are made as the check made them.

        Without a `draw` they can only be sketched.
        """
        ways: list[Callable[[], dict[str, str]]] = []
        if size <= _MOST_BYTES:
            ways.append(lambda: {n: self._argument(n, value) for n, value in arguments.items()})
        if draw:
            ways.append(lambda: self._remade(arguments, check, draw))
        for way in ways:
            lines, taken = list(self.lines), set(self._taken)
            with contextlib.suppress(Exception):  # an author's code can hold anything
                written = way()
                if sum(map(len, self.lines)) <= _MOST_CHARACTERS:
                    return written
            self.lines, self._taken = lines, taken
        self._is_sketch = True
        return {  # a callback's repr could tell what it has been called with
            name: "..." if callable(value) else self._named(name, show(value, _SKETCHED_ITEMS))
            for name, value in arguments.items()
        }

    def function(self, function: Any, otherwise: str, is_check: bool = False) -> str:
        """Defines a function that is no input, and returns its name."""
        try:
            return self._function(function, otherwise, is_check=is_check)
        except Exception:
            self._is_sketch = True
            return otherwise

    def test(self, check: Check) -> str:
        """Its body, if that can stand alone below the student's code. Otherwise a call of it."""
        function, given = inspect.unwrap(check.function), ", ".join(check.asks_for)
        last = ""
        with contextlib.suppress(Exception):
            last = body_of(function, check.beside)
            if check.beside:  # its global names are the student's, so it needs nothing more
                return last or f"{source_of(function)}\n{check.name}({given})"
        last = last or f"{self.function(function, check.name, is_check=True)}({given})"
        return self.seeded(last)

    def seeded(self, last: str) -> str:
        """Makes the author's code draw what it drew for the grader, and gives the line back."""
        if GLOBAL_RANDOM.search(" ".join([*self.lines, last])):
            self.lines += ["import random", "random.seed(0)", "np.random.seed(0)"]
        return last

    def ending_in(self, last: str) -> str:
        lines = [line for text in (*self.lines, last) for line in text.split("\n")]
        text = "\n".join(lines)
        imports = [
            f"import {module}" + (f" as {name}" if name != module else "")
            for name, module in LIBRARIES.items()
            if re.search(rf"(?<![\w.'\"]){name}\.\w", text)
        ]
        imports = list(dict.fromkeys(imports + [x for x in lines if x.startswith("import ")]))
        rest = [line for line in lines if line not in imports]
        warning = [SKETCH] if self._is_sketch else []
        return "\n".join([*warning, *imports, *rest])

    def _argument(self, name: str, value: Any) -> str:
        if callable(value):  # under its own name, it could replace one of the student's functions
            return self._function(value, name, prefix="given_")
        return self._named(name, _exact(value))

    def _named(self, name: str, text: str) -> str:
        if len(text) <= _INLINE_LENGTH:
            return text
        name = self._free(name)
        self.lines.append(f"{name} = {text}")
        return name

    def _function(
        self, function: Any, otherwise: str, prefix: str = "", is_check: bool = False
    ) -> str:
        function = function.function if isinstance(function, Authored) else function
        if isinstance(function, FunctionType) and is_authors_module(function.__globals__):
            own = function.__code__.co_name
            name = self._free(prefix + (own if own.isidentifier() else otherwise))
            self.lines.append(definition(function, name, _exact, is_check))
            return name
        module, name = getattr(function, "__module__", "numpy"), function.__name__  # as a ufunc
        if getattr(sys.modules[module], name) is not function or is_authors_module(
            vars(sys.modules[module])
        ):
            raise TypeError(f"{name} can't be imported")
        if module == "builtins":
            return str(name)
        self.lines.append(f"import {module}")
        return f"{module}.{name}"

    def _remade(self, arguments: dict[str, Any], check: Check, draw: Draw) -> dict[str, str]:
        maker, inputs = self._function(check.function, "check", is_check=True), self._free("inputs")
        if GLOBAL_RANDOM.search(self.lines[-1]):
            self.lines.append(f"np.random.seed({list(draw.entropy)})")
        rng = f"np.random.default_rng({int.from_bytes(draw.entropy, 'big'):#x})"
        made = f"{maker}({rng if parameters(check.function) else ''})"
        self.lines.append(
            f"{inputs} = {made if draw.place is None else f'list({made})[{draw.place}]'}"
        )
        return {name: f"{inputs}[{name!r}]" for name in arguments}

    def _free(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name


def apart_from(call: str, work: str, reaches: Collection[str], given: Collection[str]) -> str:
    """The snippet, inside a function if it would rebind a name of the student's `work`.

    That could break their code, as `import random` does after `from numpy import random`. Or it
    could hide their bug, by supplying an import that they forgot or a global that they misuse.
    `reaches` are the global names that their answer uses, and `given` those that a test asks for.
    """
    bound = {} if call.startswith(SKETCH) else _bound_by(call)
    if any(
        _is_other_than(line, name, work, reaches) if line else name in (*reaches, *given)
        for name, line in bound.items()
    ):
        return _inside_function(call, tuple(name for name in given if name in bound))
    return call


@functools.lru_cache(maxsize=256)
def _bound_by(call: str) -> dict[str, str]:
    """Its global names, each with the line that imports it, if one does."""
    try:
        symbols, tree = symtable.symtable(call, "", "exec").get_symbols(), ast.parse(call)
    except SyntaxError:  # an author's code can hold anything
        return {}
    bound = {each.get_name(): "" for each in symbols if each.is_assigned() or each.is_imported()}
    for node in tree.body:
        for alias in node.names if isinstance(node, (ast.Import, ast.ImportFrom)) else ():
            bound[alias.asname or alias.name.partition(".")[0]] = ast.unparse(node)
    return bound


def _is_other_than(line: str, name: str, work: str, reaches: Collection[str]) -> bool:
    """Whether the student's code may mean something else by the name than this import does."""
    rest, is_imported = re.subn(rf"(?m)^{re.escape(line)}\s*(#.*)?$", "", work)
    is_bare = re.search(rf"{name}\b(?<![\w.]{name})(?!\.)", rest)
    return bool(is_bare) or "import *" in rest or (name in reaches and not is_imported)


@functools.lru_cache(maxsize=256)
def _inside_function(call: str, parameters: tuple[str, ...]) -> str:
    lines, last = call.split("\n"), ast.parse(call).body[-1]
    if isinstance(last, ast.Expr) and last.col_offset == 0:
        lines[last.lineno - 1] = f"return {lines[last.lineno - 1]}"
    body = "\n".join(lines)
    heading = f"run_this({', '.join(parameters)})"
    function = f"def {heading}:\n{textwrap.indent(body, '    ')}"
    tree = ast.parse(f"def {heading}: pass")
    vars(tree.body[0])["body"] = ast.parse(body).body
    if ast.dump(ast.parse(function)) != ast.dump(tree):  # a string of several lines was indented
        function = ast.unparse(tree)
    return f"{function}\n{heading}"


def _exact(value: Any) -> str:
    """A literal, once it is seen to give this very value back."""
    text = literal(value)
    libraries = {name: sys.modules.get(module) for name, module in LIBRARIES.items()}
    again = eval(text, libraries)
    is_equal = codec.encode(again) == codec.encode(value) or (again == value) is True  # as sets are
    if not is_equal or (type(again) is not type(value) and not isinstance(value, np.generic)):
        raise TypeError("no literal gives this value")
    return text
