"""What an assignment asks of a submission, and what it allows."""

import sys
from typing import Annotated

from msgspec import Meta, Struct

from autograder.data.written import Form

MIN_MEMORY_MB = 128
Seconds = Annotated[float, Meta(gt=0, le=86_400)]

LIBRARIES = ("numpy", "scipy", "matplotlib", "pandas")
# With what belongs to Matplotlib, and what only displays.
ALWAYS_ALLOWED = (*LIBRARIES, "mpl_toolkits", "pylab", "cycler", "tqdm", "IPython")


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    call_seconds: Seconds = 2.0  # of CPU time
    question_seconds: Seconds = 6.0  # for all the calls of one question
    statement_seconds: Seconds = 10.0  # where variables are graded: for one top-level statement,
    file_seconds: Seconds = 60.0  # and for one run of them all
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
    questions: dict[str, tuple[str, ...] | None]  # a function's with its positional parameters
    limits: Limits = Limits()
    rules: Rules = Rules()
    provided: dict[str, bytes] = {}  # helper code and data for students; empty if it is shelved
    others: dict[str, list[str]] = {}  # the questions of the course's other assignments
    versions: dict[str, str] = {}  # the grader's, of Python and the packages that students may use
    # Questions that are read from what running the file leaves, each with the names that it reads.
    variables: dict[str, tuple[str, ...]] = {}
    partners: dict[str, tuple[str, ...]] = {}  # other functions that a function's checks use
    aliases: dict[str, str] = {}  # what another tool's handout calls a question's check
    before_each_cell: str = ""
    starter: frozenset[str] = frozenset()  # statements that students are given, unparsed
    libraries: tuple[str, ...] = ()  # of pandas and torch, those that the author's code imports
    has_tests_beside: bool = False  # which can see all that the student's code has done
    shelved: tuple[str, ...] = ()  # provided files and folders that are linked to, and not copied
    form: Form = Form()  # the written questions

    @property
    def uses_tables(self) -> bool:
        """Otherwise a Series, DataFrame or tensor counts as its values."""
        return bool(self.libraries)

    @property
    def functions(self) -> list[str]:
        return [name for name in self.questions if name not in self.variables]

    def labels(self, question: str) -> set[str]:
        """What a `grader.check` may call it."""
        return {question, self.aliases.get(question, question)}

    def names(self, question: str) -> tuple[str, ...]:
        """What a student defines to answer it."""
        return self.variables.get(question, (question,))
