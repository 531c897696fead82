"""What an assignment asks of a submission, and what it allows."""

import sys
from typing import Annotated

from msgspec import Meta, Struct

MIN_MEMORY_MB = 128
Seconds = Annotated[float, Meta(gt=0, le=86_400)]

LIBRARIES = ("numpy", "scipy", "matplotlib", "pandas")
# With what belongs to Matplotlib, and what only displays.
ALWAYS_ALLOWED = (*LIBRARIES, "mpl_toolkits", "pylab", "cycler", "tqdm", "IPython")


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    call_seconds: Seconds = 2.0  # of CPU time
    question_seconds: Seconds = 6.0  # for all the calls of one question
    follow_through_seconds: Seconds = 50.0  # once a submission has used this, no second run starts
    memory_mb: Annotated[int, Meta(ge=MIN_MEMORY_MB)] = 384  # beyond what the loaded libraries take


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    forbidden: tuple[str, ...] = ()  # dotted names, such as "numpy.polyfit"
    allowed: tuple[str, ...] = ()  # packages besides those that are always allowed

    def __post_init__(self) -> None:
        for name in self.allowed:
            if not name.isidentifier():
                raise ValueError(
                    f"`allowed` takes whole packages, as `import` names them, not {name!r}. "
                    'For a part of one, allow the package ("sklearn") and forbid the other parts'
                )

    def admits(self, package: str) -> bool:
        """Any other counts as absent, so that no grade depends on what happens to be installed."""
        return package in sys.stdlib_module_names or package in (*ALWAYS_ALLOWED, *self.allowed)


class Brief(Struct, frozen=True):
    """All that marking knows of an assignment, apart from its cases. None of it is secret."""

    name: str
    questions: dict[str, tuple[str, ...]]  # each with the parameters that it takes by position
    limits: Limits = Limits()
    rules: Rules = Rules()
    provided: dict[str, bytes] = {}  # helper code and data for students
    others: dict[str, list[str]] = {}  # the questions of the course's other assignments
    versions: dict[str, str] = {}  # the grader's, of Python and the packages that students may use
