"""What was worked out for one student and may serve the next, within a fixed room."""

from typing import Any

_LEAST_BYTES = 2048


class Memory(dict[Any, Any]):
    def __init__(self, room: int) -> None:
        """`room` is in bytes."""
        self._room, self._used = room, 0

    def keep(self, key: object, value: object, size: int) -> None:
        """When it is full it starts again, and what is common soon comes back."""
        if (size := max(size, _LEAST_BYTES)) > self._room // 2:
            return
        if self._used + size > self._room:
            self.clear()
            self._used = 0
        self[key] = value
        self._used += size
