"""What a module's names held at some moments of its run, so that a check can go back to one."""

import contextlib
import copy
import sys
from collections.abc import Iterable
from typing import Any

from autograder.data.codec import is_from_pandas


class Snapshots:
    def __init__(self) -> None:
        self._taken: dict[str, dict[str, Any]] = {}
        self._current = ""

    def take(self, label: str, namespace: dict[str, Any], names: Iterable[str]) -> None:
        """These names' values are copied, since later code may change them in place."""
        taken = self._taken[label] = dict(namespace)
        copies: dict[int, Any] = {}
        for name in names:
            with contextlib.suppress(Exception):  # it is undefined, or can't be copied
                taken[name] = _copy(namespace[name], copies)

    def restore(self, label: str, namespace: dict[str, Any]) -> None:
        if label and label != self._current:
            self._current = label
            namespace.clear()
            namespace.update(self._taken[label])


def _copy(value: Any, copies: dict[int, Any]) -> Any:
    if (
        is_from_pandas(value)
        and hasattr(value, "iloc")
        and sys.modules["pandas"].__version__ >= "3"
    ):
        return copies.setdefault(id(value), value.copy(deep=False))  # pandas copies it on a write
    return copy.deepcopy(value, copies)
