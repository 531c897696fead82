"""Enforce a course's rules on the libraries that submitted code imports and calls.

What is forbidden or absent is harmless until it is used, so only the questions that use it pay.
"""

import functools
from collections.abc import Callable, Collection, Sequence
from typing import Any, NoReturn

from autograder.data.settings import Rules
from autograder.worker import display, harmless, substitutes
from autograder.worker.faults import Forbidden


class Gate:
    def __init__(self, rules: Rules | None, optional: Collection[str]) -> None:
        """With no rules, all is allowed. Importing an absent `optional` package raises at once."""
        self._rules, self._optional = rules, optional
        self.breach: Forbidden | None = None  # it counts even if the code caught it
        self.shortcuts = {
            name: Unavailable(functools.partial(self._forbid, name))
            for name in (rules.forbidden if rules else ())
        }

    def import_module(self, name: str, fromlist: Sequence[str], may_defer: bool) -> Any:
        """`may_defer`: if the package is absent, raise only once it is used."""
        if self._rules is None:
            return _import(name, fromlist)
        root = name.partition(".")[0]
        for banned, shortcut in self.shortcuts.items():
            if f"{name}.".startswith(f"{banned}."):
                if "*" in fromlist:  # its names are unknown, so all undefined ones may be its
                    raise Forbidden(banned)
                if fromlist or banned == root:
                    return shortcut
                name = root  # which hands out the shortcut in its turn
        if not self._rules.admits(root):
            absence = functools.partial(ModuleNotFoundError, f"No module named {root!r}", name=root)
            if may_defer and root not in self._optional and "*" not in fromlist:
                return Unavailable(absence)
            raise absence()
        if root == "IPython":
            return display.IPYTHON
        if root == "tqdm":
            display.prepare_tqdm()
        # Asking for `__name__` instead spares the time to import a forbidden submodule.
        wanted = ["__name__" if f"{name}.{item}" in self.shortcuts else item for item in fromlist]
        module = _import(name, wanted)
        substitutes.cover_new_modules()
        return module

    def _forbid(self, name: str) -> Forbidden:
        self.breach = Forbidden(name)
        return self.breach


def _import(name: str, fromlist: Sequence[str]) -> Any:
    if (root := name.partition(".")[0]) == "multiprocessing":
        harmless.prepare_multiprocessing()
    elif root in ("shelve", "dbm"):
        harmless.prepare_shelve()
    module = __import__(name, fromlist=fromlist)
    harmless.adapt_loaded_libraries()
    return module


class Unavailable:
    """Takes the place of something that can't be had, and of everything inside it."""

    def __init__(self, error: Callable[[], BaseException]) -> None:
        self._error = error

    def __getattr__(self, attribute: str) -> "Unavailable":
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        return self

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise self._error()

    __mro_entries__ = __getitem__ = __setitem__ = __iter__ = __float__ = __index__ = __call__
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __lt__ = __gt__ = __call__
