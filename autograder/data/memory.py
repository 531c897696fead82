"""What was worked out for one student and may serve the next, within a fixed room.

It counts the time that it first took, so that no limit depends on who was graded first.
"""

from collections.abc import Callable
from typing import Any

_LEAST_BYTES = 2048


class Memory:
    def __init__(self, room: int) -> None:
        """`room` is in bytes."""
        self._room, self._used = room, 0
        self._kept: dict[object, tuple[Any, float]] = {}

    def recall(self, key: object, charge: Callable[[float], bool]) -> Any:
        """None if it is unknown, or if `charge` refuses its seconds."""
        known = self._kept.get(key)
        return known[0] if known and charge(known[1]) else None

    def keep(self, key: object, value: object, size: int, seconds: float) -> None:
        """When it is full it starts again, and what is common soon comes back."""
        if (size := max(size, _LEAST_BYTES)) > self._room // 2:
            return
        if self._used + size > self._room:
            self._kept.clear()
            self._used = 0
        self._kept[key] = value, seconds
        self._used += size
