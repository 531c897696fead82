"""How a system takes feedback back in one upload. Each one's rules are in `systems`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from autograder.lms.records import Person

PAGE = "feedback.html"


class HandIn(Protocol):
    """What is remembered of a submission's place in its download."""

    @property
    def author(self) -> Person: ...
    @property
    def origin(self) -> str: ...
    @property
    def entries(self) -> tuple[str, ...]: ...
    @property
    def paths(self) -> tuple[str, ...]: ...


@dataclass(frozen=True)
class ReturnFormat:
    """`places` gives the paths in the zip from which a file reaches whoever handed that in.

    Any one of them will do, and the file must be of the kind that its extension names. A system
    that takes no zip has no `places`.
    """

    name: str
    steps: tuple[str, ...]  # what the instructor is to do, in order
    places: Callable[[HandIn], list[str]] | None = None
