"""Import an assignment's files, which may import each other by their plain names."""

import ast
import builtins
import itertools
import linecache
import sys
from collections.abc import Mapping
from types import ModuleType
from typing import Any, TypeVar

from autograder.authoring import assertions
from autograder.authoring.checks import Authored

Decorated = TypeVar("Decorated", bound=Authored)
PREFIX = "assignment_"  # of the names that these modules have in `sys.modules`
_serial = itertools.count()


def is_authors_module(namespace: Mapping[str, Any]) -> bool:
    """Whether these are the globals of one of an assignment's files."""
    return str(namespace.get("__name__")).startswith(PREFIX)


class AuthorModules:
    """Every assignment has its own `reference`, so these modules stay off the import path."""

    def __init__(self, sources: Mapping[str, tuple[str, bytes]]) -> None:
        self.sources = sources  # the path and content of each module
        self._prefix = f"{PREFIX}{next(_serial)}_"
        self._modules: dict[str, ModuleType] = {}

    def module(self, name: str) -> ModuleType:
        if name not in self._modules:
            path, content = self.sources[name]
            has_scripts = b"@test(" in content or b"run=" in content
            source = assertions.rewrite(ast.parse(content, path)) if has_scripts else content
            code = compile(source, path, "exec", dont_inherit=True)
            # For `inspect.getsource`, also where the files have come over a network.
            lines = content.decode("utf-8-sig", "replace").splitlines(keepends=True)
            linecache.cache[path] = (len(content), None, lines, path)
            module = self._modules[name] = ModuleType(self._prefix + name)
            sys.modules[module.__name__] = module
            own = assertions.BUILTINS | {"__import__": self._import}
            vars(module).update(__file__=path, __builtins__=vars(builtins) | own)
            exec(code, vars(module))
        return self._modules[name]

    def collect(self, name: str, kind: type[Decorated]) -> list[Decorated]:
        """What the module itself decorates in this way, in order. A missing module has none."""
        if name not in self.sources:
            return []
        module = self.module(name)
        return [
            value
            for value in vars(module).values()
            if isinstance(value, kind) and value.function.__module__ == module.__name__
        ]

    def _import(self, name: str, *args: Any, **kwargs: Any) -> ModuleType:
        return self.module(name) if name in self.sources else __import__(name, *args, **kwargs)
