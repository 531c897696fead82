"""Run a submission's statements as modules, in the way that its reading asks for."""

import builtins
import contextlib
import functools
import linecache
import marshal
import sys
from collections.abc import Iterable, Iterator, Sequence
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from autograder.data.messages import MAX_NAME, MAX_NAMES, Call, Fault, Open, Opened, Running
from autograder.data.program import FILENAME_PREFIX, Statement
from autograder.worker import chance, display, newer, older, rehearsal, steps, substitutes
from autograder.worker.faults import describe
from autograder.worker.gate import Gate
from autograder.worker.peer import Peer
from autograder.worker.snapshots import Snapshots
from autograder.worker.stand_in import StandIn


class Exhausted(BaseException):
    """A statement has filled the memory or the disk, so the others need a new worker."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Modules:
    def __init__(self, message: Open, judge: Peer) -> None:
        self._message, self._judge = message, judge
        self._main = next(iter(message.modules), "")
        self._roots = {name.partition(".")[0] for name in message.modules}
        self._stand_ins = {
            name: StandIn(judge, name, wanted, name in message.imitated)
            for name, wanted in message.stand_ins.items()
        }
        self._announces = message.announces
        self._loaded: dict[str, ModuleType] = {}
        self._snapshots = Snapshots()
        self._lost: dict[str, Fault] = {}
        self._failed_sources: set[int] = set()
        self.statement: Statement | None = None  # the innermost that is running
        self.gate = Gate(message.rules, message.optional)
        self.builtins = vars(builtins) | display.BUILTINS | older.BUILTINS
        self.builtins["__import__"] = self._import
        replaced = chance.SUBSTITUTES | {"importlib.import_module": self._import_module}
        if any(b"now" in each.code for listed in message.modules.values() for each in listed):
            replaced |= chance.NOW_SUBSTITUTES
        if rehearsal.is_on:
            replaced |= newer.hide(message.versions, self.builtins)
        if message.counts_steps:
            self.builtins |= steps.BUILTINS
            replaced |= steps.SUBSTITUTES
        substitutes.put_in_force(replaced | self.gate.shortcuts, self.builtins)

    def run(self) -> Opened:
        for number, text in enumerate(self._message.sources):
            _offer_source(f"{FILENAME_PREFIX}{number}", text)
        self._load(self._main)
        self._announces = False  # a module that is imported during a call runs on that call's time
        found = [item for module in self._loaded.values() for item in vars(module).items()]
        arrays = [name for name, value in found if isinstance(value, np.ndarray)]
        functions = [name for name, value in found if self.defines(value)]
        lost = {name: self._lost[name] for name in _reportable(self._lost)}
        return Opened(_reportable(functions), _reportable(arrays), lost, bool(self._failed_sources))

    def defines(self, value: object) -> bool:
        homes = map(_public_name, self._loaded)
        return isinstance(value, (FunctionType, type)) and value.__module__ in homes

    def return_to(self, snapshot: str) -> None:
        self._snapshots.restore(snapshot, vars(self._loaded[self._main]))

    def find(self, name: str) -> Any:
        """With no name, the main module. The skeleton's `...` is no value."""
        main = self._loaded[self._main]
        value = vars(main).get(name, ...) if name else main
        if value is ... or (value is None and name in self._lost):
            raise NameError(f"name {name!r} is not defined", name=name)
        return value

    @contextlib.contextmanager
    def noting_calls(self, name: str) -> Iterator[list[bool]]:
        """The list gets an item if that function is called, under whatever name."""
        calls: list[bool] = []
        namespaces = [vars(module) for module in self._loaded.values()]
        function = next((each[name] for each in namespaces if name in each), None)
        places = [(n, key) for n in namespaces for key in n if n[key] is function and function]

        def noted(*args: Any, **kwargs: Any) -> Any:
            calls[:] = [True]
            return function(*args, **kwargs)  # type: ignore[misc]

        for namespace, key in places:
            namespace[key] = noted
        try:
            yield calls
        finally:
            for namespace, key in places:
                namespace[key] = function

    def _load(self, name: str) -> ModuleType:
        if name in self._loaded:
            return self._loaded[name]
        package, _, child = name.rpartition(".")
        module = self._loaded[name] = ModuleType(_public_name(name))
        sys.modules[module.__name__] = module
        if package:
            setattr(self._load(package), child, module)
        namespace = vars(module)
        namespace.update(self._stand_ins, __builtins__=self.builtins, __file__=f"{child}.py")
        statements, too_early = self._message.modules.get(name, ()), []
        for first in statements[:1] if self._message.sources else ():
            _offer_source(f"{child}.py", self._message.sources[first.source])  # for its classes
        for statement in statements:
            if statement.snapshot:
                self._take_snapshot(statement, namespace)
                continue
            if self._message.mode == "strict" and statement.source in self._failed_sources:
                continue
            fault = self._run(statement, namespace)
            if fault and fault.builtin == "NameError" and self._message.mode == "quick":
                too_early.append(statement)
        for statement in too_early:  # the cells may have been run out of order
            if not namespace.keys() & statement.binds:
                self._run(statement, namespace)
        return module

    def _take_snapshot(self, statement: Statement, namespace: dict[str, Any]) -> None:
        if self._announces:
            self._judge.send(Running(statement.number))
        self._snapshots.take(statement.snapshot, namespace, statement.binds)
        for name in statement.binds if statement.snapshot in self._message.mended else ():
            with contextlib.suppress(Exception):  # the reference's is too large to cross, say
                namespace[name] = self._judge.use(Call(name, b"", "read", statement.snapshot))

    def _run(self, statement: Statement, namespace: dict[str, Any]) -> Fault | None:
        # Scratch code such as `mse = mse(y, p)` takes no answer away; in a quick reading, no code.
        guarded = statement.binds if self._message.mode == "quick" else self._message.questions
        before = {name: namespace.get(name, self.builtins.get(name)) for name in guarded}
        kept = {name: value for name, value in before.items() if _is_code(value)}
        fault = self._message.failed.get(statement.number) or self._execute(statement, namespace)
        if fault:
            self._failed_sources.add(statement.source)
            self._lost.update(dict.fromkeys(statement.binds, fault))
        namespace.update({name: kept[name] for name in kept if not _is_code(namespace.get(name))})
        if fault and self._message.mode == "quick" and not statement.is_import:
            for name in kept:  # it may fail only for want of the rest, so a whole reading decides
                namespace.pop(name, None)
        for name, stand_in in self._stand_ins.items():
            if (own := namespace.get(name)) is not stand_in:
                stand_in._take_place_of(own)
                namespace[name] = stand_in
        return fault

    def _execute(self, statement: Statement, namespace: dict[str, Any]) -> Fault | None:
        if self._announces and not statement.is_instant:
            self._judge.send(Running(statement.number))
        chance.clock.begin(is_top_level=True)
        outer = self.statement
        try:
            try:
                self.statement = statement
                _run_code(statement.code, namespace)
            except (NameError, AttributeError, TypeError):
                if not statement.unannotated:
                    raise
                _run_code(statement.unannotated, namespace)
            finally:
                self.statement = outer
        except Exhausted:
            raise
        except BaseException as error:
            if (fault := describe(error)).cause in ("memory", "disk"):
                raise Exhausted(fault) from None
            return fault
        return None

    def _import(
        self,
        name: str,
        globals: dict[str, Any] | None = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        root = name.partition(".")[0]
        if root not in self._roots:
            # An import that stands alone can fail alone. Any other would take its neighbours along.
            is_alone = globals is None or bool(self.statement and self.statement.is_import)
            return self.gate.import_module(name, fromlist or (), may_defer=not is_alone)
        module = self._load(name)
        for child in fromlist or ():
            if (path := f"{name}.{child}") in self._message.modules and child not in vars(module):
                self._load(path)
        return module if fromlist else self._load(root)

    def _import_module(self, name: str, package: object = None) -> Any:
        return self._import(name, fromlist=["__name__"])


def _public_name(name: str) -> str:
    """A student's `queue.py` is theirs alone. Libraries must still get the standard one."""
    is_standard = name.partition(".")[0] in sys.stdlib_module_names
    return f"submitted_{name}" if is_standard else name


def _offer_source(filename: str, text: str) -> None:
    """To `inspect.getsource`."""
    linecache.cache[filename] = len(text), None, [f"{s}\n" for s in text.split("\n")], filename


def _run_code(marshalled: bytes, namespace: dict[str, Any]) -> None:
    """A statement with `await` in it gives a coroutine, which runs to its end as in a notebook."""
    if coroutine := eval(marshal.loads(marshalled), namespace):
        task = _event_loop().create_task(coroutine)
        try:
            _event_loop().run_until_complete(task)
        finally:
            task.cancel()  # if it was interrupted, it must not go on during a later one


@functools.cache
def _event_loop() -> Any:
    import asyncio

    return asyncio.new_event_loop()


def _is_code(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _reportable(names: Iterable[str]) -> list[str]:
    """They only improve the wording of a failure, so those past the limits can be left out."""
    return [name for name in names if len(name) <= MAX_NAME][:MAX_NAMES]
