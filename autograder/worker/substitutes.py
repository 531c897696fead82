"""Give submitted code something else in place of a library's function. Libraries keep the real one.

Rules, the clock and the count of steps all work in this way, and so hold under any alias.
"""

import sys
from collections import defaultdict
from collections.abc import Mapping
from types import FrameType, ModuleType
from typing import Any

ABSENT = object()  # as a substitute: the name is not there at all
_in_force: dict[str, object] = {}  # by dotted name
_submitted_builtins: dict[str, Any] = {}  # by which a frame is known to be the student's
_names: dict[str, set[str]] = defaultdict(set)  # all that were ever in force, by package
_examined: set[str] = set()  # modules


def put_in_force(substitutes: Mapping[str, object], submitted_builtins: dict[str, Any]) -> None:
    global _in_force, _submitted_builtins
    _in_force, _submitted_builtins = dict(substitutes), submitted_builtins
    for name in substitutes:
        if name not in (known := _names[name.partition(".")[0]]):
            known.add(name)
            _examined.clear()
    cover_new_modules()


def is_submitted(frame: FrameType) -> bool:
    return frame.f_builtins is _submitted_builtins


def cover_new_modules() -> None:
    """Each name is covered in every module of its package, since they re-export it."""
    for path in _take_new_modules():
        module, attributes = sys.modules[path], {}
        for name in _names.get(path.partition(".")[0].replace("pylab", "numpy"), ()):
            home, _, attribute = name.rpartition(".")
            if _in_force.get(name) is ABSENT:
                if path != home:  # another function may have that name here
                    continue
                _keep_from_star_imports(module, attribute)
            is_there = home and module and (path == home or attribute in vars(module))
            if is_there and not any(attribute in vars(kind) for kind in type(module).__mro__):
                attributes[attribute] = _Attribute(name)
        if attributes:
            module.__class__ = type("module", (type(module),), attributes)


def _take_new_modules() -> list[str]:
    """They are the last. Merely to look at the others would make a fork copy their pages."""
    new = []
    for path in reversed(sys.modules):
        if path not in _examined:
            _examined.add(path)
            new.append(path)
        elif len(_examined) == len(sys.modules):
            break
    return new


def _keep_from_star_imports(module: ModuleType, attribute: str) -> None:
    public = vars(module).get("__all__") or [name for name in vars(module) if name[0] != "_"]
    vars(module)["__all__"] = [name for name in public if name != attribute]


class _Attribute:
    """A module's attribute that depends on who looks it up."""

    def __init__(self, name: str) -> None:
        self._name, self._attribute = name, name.rpartition(".")[2]

    def __get__(self, module: ModuleType, _owner: type) -> Any:
        if self._name in _in_force and is_submitted(sys._getframe(1)):
            if _in_force[self._name] is ABSENT:
                raise AttributeError(self._attribute)
            return _in_force[self._name]
        if self._attribute not in vars(module):
            raise AttributeError(self._attribute)  # on to the module's own lazy `__getattr__`
        return vars(module)[self._attribute]

    def __set__(self, module: ModuleType, value: object) -> None:
        vars(module)[self._attribute] = value
