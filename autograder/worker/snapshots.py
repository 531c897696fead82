"""What a module's names held at some moments of its run, so that a check can go back to one."""

import contextlib
import copy
from collections.abc import Iterable
from typing import Any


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
                taken[name] = copy.deepcopy(namespace[name], copies)

    def restore(self, label: str, namespace: dict[str, Any]) -> None:
        if label and label != self._current:
            self._current = label
            namespace.clear()
            namespace.update(self._taken[label])
