"""A submission once it has been read: compiled statements, and the ways to run them."""

import marshal
from typing import Literal

from msgspec import Struct

from autograder.data.results import Note, Place, Status

MAIN = "__main__"
FILENAME_PREFIX = "<submitted>"  # code is compiled as this plus the index of its source
_EXCERPT_WIDTH, _EXCERPT_LINES = 200, 30

# quick: only what one question needs. A statement that fails spares the rest.
# whole: everything, and a statement that fails spares the rest.
# strict: everything, and as in Python a statement that fails ends its cell or script.
Mode = Literal["quick", "whole", "strict"]


class Source(Struct, frozen=True):
    """A script, or one cell of a notebook, as the student wrote it."""

    file: str
    text: str
    cell: int | None = None

    def place(self, line: int, following: range | None = None) -> Place:
        """A line, shown with its neighbours or with these later lines."""
        lines = self.text.split("\n")
        around = [line, *following[:_EXCERPT_LINES]] if following else range(line - 2, line + 2)
        around = [number for number in around if 1 <= number <= len(lines)]
        excerpt = tuple((number, _cut(lines[number - 1])) for number in around)
        if following and (rest := following[_EXCERPT_LINES:]):
            excerpt += ((rest[0], f"... and so on, to line {rest[-1]}"),)
        return Place(self.file, line, self.cell, excerpt)


def _cut(line: str) -> str:
    return line if len(line) <= _EXCERPT_WIDTH else f"{line[: _EXCERPT_WIDTH - 4]} ..."


class Statement(Struct, frozen=True, omit_defaults=True):
    """One top-level statement, compiled."""

    code: bytes  # marshalled
    number: int = 0  # the same in every reading
    source: int = -1
    line: int = 0
    binds: tuple[str, ...] = ()
    is_import: bool = False
    is_instant: bool = False  # it only defines a function, so it need not be timed
    unannotated: bytes = b""  # the same without its annotations, in case those fail
    snapshot: str = ""  # if given, it has no code: the names in `binds` are kept under this label

    @classmethod
    def of_module(cls, text: str | bytes, path: str) -> "Statement":
        """All of a trusted file, as one statement."""
        return cls(marshal.dumps(compile(text, path, "exec", dont_inherit=True)))


class Reading(Struct, frozen=True):
    """One way to run a submission before a question is put to it."""

    mode: Mode
    modules: dict[str, list[int]]  # indices into the program's statements; the main module first
    packages: tuple[str, ...] = ()  # those that the statements import
    optional: tuple[str, ...] = ()  # absent packages whose import must raise, to be caught
    is_tidy: bool = False  # it uses no file, and can leave no state outside its own module
    place: Place | None = None  # the question's definition
    moment: str = ""  # which state of a notebook this is, if not the last from top to bottom
    snapshot: str = ""  # the label of the moment at which a variable is read

    def runs_like(self, other: "Reading") -> bool:
        return (self.mode, self.modules, self.optional) == (
            other.mode,
            other.modules,
            other.optional,
        )


class Answer(Struct, frozen=True):
    """What a submission holds for one question."""

    state: Literal["written", "stub", "missing", "broken"]
    place: Place | None = None  # its definition or, if broken, the syntax error
    problem: str = ""  # the syntax error's message
    readings: list[Reading] = []  # the best of them counts
    reaches: tuple[str, ...] = ()  # global names that it uses at any depth, defined or not
    stands_alone: bool = False  # a function whose answer rests on its arguments alone
    mending: Reading | None = None  # for a variable's follow-through: it stops after each question
    # Its names that rest on the student's own code, with the earlier questions that see the same.
    work: dict[str, tuple[str, ...]] = {}
    keeps_state: bool = False  # as a class with a counter does


class Program(Struct, frozen=True):
    status: Status  # "graded" if there is something to grade
    message: str = ""
    file: str = ""
    sources: list[Source] = []
    statements: list[Statement] = []
    answers: dict[str, Answer] = {}  # by question
    broken: dict[str, Note] = {}  # names lost to a syntax error
    data: dict[str, bytes] = {}  # files to lay in the working folder
    used: tuple[str, ...] = ()  # the student's files that the code imports or names, and itself
    notes: tuple[Note, ...] = ()
    attention: tuple[str, ...] = ()
    named_data: dict[str, str] = {}  # the paths of the provided files that the code names, by name
