"""In a student's own check, hide what this machine has and the grader's lacks.

It is hidden from submitted code alone, since this machine's libraries may rely on it.
"""

import functools
import gc
import inspect
import operator
import pkgutil
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Any

from autograder.data.versions import PYTHON, Versions, names_lacking, series
from autograder.worker.substitutes import ABSENT, is_submitted


def hide(graders: Versions, submitted_builtins: dict[str, Any]) -> dict[str, object]:
    """Built-in names and methods go at once. What is returned substitutes for the rest."""
    names = names_lacking(graders).keys() - names_lacking({PYTHON: sys.version}).keys()
    lacking: dict[str, set[str]] = defaultdict(set)  # keywords, or "" for the whole function
    for name, _, keyword in (each.partition(":") for each in names):
        lacking[name].add(keyword)
    if PYTHON in graders and series(graders[PYTHON]) < (3, 12) <= sys.version_info:
        submitted_builtins["sum"] = _sum_in_order
    substitutes = {}
    for name, keywords in lacking.items():
        home, _, attribute = name.rpartition(".")
        if _is_class(home):
            _hide_method(pkgutil.resolve_name(home), attribute, keywords)
        elif home == "builtins" and "" in keywords:
            submitted_builtins.pop(attribute, None)
        elif home == "builtins":
            submitted_builtins[attribute] = _Older(submitted_builtins[attribute], keywords)
        elif "" in keywords:
            substitutes[name] = ABSENT
        elif function := getattr(pkgutil.resolve_name(home), attribute, None):
            substitutes[name] = _Older(function, keywords)
    return substitutes


def _is_class(name: str) -> bool:
    """Only the standard library's classes are listed, and the other libraries are slow to load."""
    is_standard = name.partition(".")[0] in sys.stdlib_module_names
    return is_standard and isinstance(pkgutil.resolve_name(name), type)


def _hide_method(owner: type, name: str, keywords: Collection[str]) -> None:
    method = inspect.getattr_static(owner, name, None)
    if method and not isinstance(vars(owner).get(name), _Method):
        set_on_class(owner, name, _Method(name, method, keywords))


def set_on_class(owner: type, name: str, value: object) -> None:
    """A built-in type refuses `setattr`, so this goes to the table behind it."""
    gc.get_referents(vars(owner))[0][name] = value
    sys._clear_type_cache()


def _sum_in_order(iterable: Iterable[Any], /, start: Any = 0) -> Any:
    """Before Python 3.12, `sum` does not make up for rounding."""
    return functools.reduce(operator.add, iterable, sum((), start))


class _Method:
    """A class's attribute that depends on who looks it up."""

    def __init__(self, name: str, method: Any, keywords: Collection[str]) -> None:
        self._name, self._method, self._keywords = name, method, keywords

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        bound = self._method.__get__(instance, owner)
        if not is_submitted(sys._getframe(1)):
            return bound
        if "" in self._keywords:
            raise AttributeError(f"{self._name} is not there", name=self._name, obj=owner)
        return _Older(bound, self._keywords)


class _Older:
    """A function, or a class such as `map`, as it was before it took these keywords."""

    def __init__(self, function: Callable[..., Any], keywords: Collection[str]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function, self._keywords = function, keywords

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self._function)  # type: ignore[arg-type]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if new := next((keyword for keyword in kwargs if keyword in self._keywords), None):
            name = self._function.__qualname__
            raise TypeError(f"{name}() got an unexpected keyword argument {new!r}")
        return self._function(*args, **kwargs)
