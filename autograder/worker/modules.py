"""Run a submission's statements as modules."""

import builtins
import marshal
import sys
from collections.abc import Iterable, Sequence
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from autograder.data.messages import MAX_NAME, MAX_NAMES, Fault, Open, Opened
from autograder.data.program import MAIN, Statement
from autograder.worker import surroundings
from autograder.worker.faults import describe
from autograder.worker.gate import Gate


class Modules:
    def __init__(self, message: Open, stand_ins: dict[str, Any]) -> None:
        self._message = message
        self._stand_ins = stand_ins
        self._loaded: dict[str, ModuleType] = {}
        self._lost: dict[str, Fault] = {}
        self._roots = {name.partition(".")[0] for name in message.modules}
        self._builtins = vars(builtins) | surroundings.BUILTINS | {"__import__": self._import}
        self.gate = Gate(message.rules, self._builtins)

    def run(self) -> Opened:
        self._load(MAIN)
        found = [item for module in self._loaded.values() for item in vars(module).items()]
        arrays = [name for name, value in found if isinstance(value, np.ndarray)]
        functions = [
            name
            for name, value in found
            if isinstance(value, (FunctionType, type)) and self.defines(value)
        ]
        lost = {name: self._lost[name] for name in _reportable(self._lost)}
        return Opened(_reportable(functions), _reportable(arrays), lost)

    def defines(self, definition: type | FunctionType) -> bool:
        return definition.__module__ in self._loaded

    def find(self, name: str) -> Any:
        try:
            return vars(self._loaded[MAIN])[name]
        except KeyError:
            raise NameError(f"name {name!r} is not defined", name=name) from None

    def _load(self, name: str) -> ModuleType:
        if name in self._loaded:
            return self._loaded[name]
        package, _, child = name.rpartition(".")
        module = self._loaded[name] = sys.modules[name] = ModuleType(name)
        if package:
            setattr(self._load(package), child, module)
        namespace = vars(module)
        namespace.update(self._stand_ins, __builtins__=self._builtins, __file__=f"{child}.py")
        for statement in self._message.modules.get(name, ()):
            self._execute(statement, namespace)
        return module

    def _execute(self, statement: Statement, namespace: dict[str, Any]) -> None:
        answers = {name: namespace[name] for name in self._message.questions if name in namespace}
        try:
            exec(marshal.loads(statement.code), namespace)
        except BaseException as error:
            self._lost.update(dict.fromkeys(statement.binds, describe(error)))
        # Scratch code such as `mse = 0.3` must not take a function away.
        for name, answer in answers.items():
            if callable(answer) and not callable(namespace.get(name)):
                namespace[name] = answer
        namespace.update(self._stand_ins)

    def _import(
        self,
        name: str,
        globals: dict[str, Any] | None = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        if level:
            importer = (globals or {}).get("__name__", "")
            is_package = any(other.startswith(f"{importer}.") for other in self._message.modules)
            parts = importer.split(".") + [""] * is_package
            name = ".".join(filter(None, [*parts[:-level], name]))
        root = name.partition(".")[0]
        if name and root not in self._roots:
            return self.gate.import_module(name, fromlist or ())
        module = self._load(name)
        for child in fromlist or ():
            if (path := f"{name}.{child}".lstrip(".")) in self._message.modules:
                setattr(module, child, self._load(path))
        return module if fromlist else self._load(root)


def _reportable(names: Iterable[str]) -> list[str]:
    """They only improve the wording of a failure, so those past the limits can be left out."""
    return [name for name in names if len(name) <= MAX_NAME][:MAX_NAMES]
