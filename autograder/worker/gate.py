"""Enforce a course's rules on what submitted code imports and calls.

A forbidden name is harmless until it is called, so that only the questions that reach it pay.
Libraries keep the real thing: only a lookup made by submitted code gets the `Shortcut`.
"""

import importlib
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any, NoReturn

from autograder.data.settings import ALWAYS_ALLOWED, Rules


class Forbidden(BaseException):
    def __init__(self, name: str) -> None:
        self.name = name


class Gate:
    current: "Gate"

    def __init__(self, rules: Rules | None, submitted_builtins: dict[str, Any]) -> None:
        self.rules = rules
        self.builtins = submitted_builtins
        self.breach: Forbidden | None = None
        Gate.current = self
        if rules:
            guard_loaded_modules(rules)

    def import_module(self, name: str, fromlist: Sequence[str]) -> Any:
        if self.rules is None:
            return __import__(name, fromlist=fromlist)
        root = name.partition(".")[0]
        for banned in self.rules.forbidden:
            if f"{name}.".startswith(f"{banned}."):
                if "*" in fromlist:  # its names are unknown, so all undefined ones may be its
                    raise Forbidden(banned)
                if fromlist or banned == root:
                    return Shortcut(banned)
                name = root  # whose guard hands out the Shortcut
        allowed = (*ALWAYS_ALLOWED, *self.rules.allowed)
        if root not in sys.stdlib_module_names and root not in allowed:
            raise ModuleNotFoundError(f"No module named {root!r}", name=root)
        # Asking for `__name__` instead spares the time to import a forbidden submodule.
        forbidden = self.rules.forbidden
        wanted = ["__name__" if f"{name}.{item}" in forbidden else item for item in fromlist]
        module = __import__(name, fromlist=wanted)
        guard_loaded_modules(self.rules)
        return module


class Shortcut:
    """Takes the place of something forbidden, and of everything inside it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> "Shortcut":
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        return self

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        Gate.current.breach = Forbidden(self._name)
        raise Gate.current.breach

    __mro_entries__ = __call__


class _Guard:
    """A module attribute that submitted code sees differently."""

    def __init__(self, attribute: str, substitute: object) -> None:
        self.attribute = attribute
        self.substitute = substitute

    def __get__(self, module: ModuleType, _owner: type) -> Any:
        if Gate.current.rules and sys._getframe(1).f_builtins is Gate.current.builtins:
            return self.substitute
        if self.attribute not in vars(module):
            raise AttributeError(self.attribute)  # on to the module's own lazy `__getattr__`
        return vars(module)[self.attribute]

    def __set__(self, module: ModuleType, value: object) -> None:
        vars(module)[self.attribute] = value


def _import_module(name: str, package: object = None) -> Any:
    return Gate.current.builtins["__import__"](name, fromlist=["__name__"])


_examined: set[str] = set()


def guard_loaded_modules(rules: Rules) -> None:
    """Guard each forbidden name in every module of its package, since they re-export it."""
    if len(_examined) == len(sys.modules):
        return
    for name in sys.modules.keys() - _examined:
        _examined.add(name)
        module = sys.modules[name]
        root = name.partition(".")[0].replace("pylab", "numpy")
        guards = {}
        if module is importlib:
            guards["import_module"] = _Guard("import_module", _import_module)
        for banned in rules.forbidden:
            home, _, attribute = banned.rpartition(".")
            exports = home.partition(".")[0] == root and attribute in vars(module)
            if name == home or exports:
                guards[attribute] = _Guard(attribute, Shortcut(banned))
        if guards:
            module.__class__ = type("module", (type(module),), guards)
