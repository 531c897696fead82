"""A submission as the loader leaves it: compiled statements, and those each question needs."""

import marshal
from typing import Literal

from msgspec import Struct

from autograder.data.results import Note, Place, Status

MAIN = "submission"  # the `__name__` of the graded file
FILENAME_PREFIX = "<submitted>"  # code is compiled as this plus the index of its source
_EXCERPT_WIDTH, _EXCERPT_LINES = 200, 30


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
        excerpt = tuple((number, lines[number - 1][:_EXCERPT_WIDTH]) for number in around)
        return Place(self.file, line, self.cell, excerpt)


class Statement(Struct, frozen=True):
    """One top-level statement. It may fail without stopping those after it."""

    code: bytes  # a marshalled code object
    source: int
    line: int
    binds: tuple[str, ...] = ()

    @classmethod
    def of_module(cls, text: str | bytes, name: str) -> "Statement":
        """All of a trusted file, as one statement that binds `name`."""
        return cls(marshal.dumps(compile(text, name, "exec", dont_inherit=True)), 0, 1, (name,))


class Slice(Struct, frozen=True):
    """What one question needs of the submission."""

    state: Literal["written", "stub", "missing", "broken"]
    place: Place | None = None  # its definition or, if broken, the syntax error
    problem: str = ""  # the syntax error's message
    modules: dict[str, list[int]] = {}  # the statements to run, for MAIN and each helper module
    reaches: tuple[str, ...] = ()  # global names that it uses at any depth, defined or not
    imports: tuple[str, ...] = ()  # top-level packages that those statements import anywhere
    loop: Place | None = None  # the first Python loop in the functions that it reaches
    tidy: bool = False  # nothing in its statements looks able to leave state in the process


class Program(Struct, frozen=True):
    status: Status  # "graded" if there is something to grade
    message: str = ""
    file: str = ""
    sources: list[Source] = []
    statements: list[Statement] = []
    slices: dict[str, Slice] = {}  # one for every question
    broken: dict[str, Note] = {}  # names lost to a syntax error
    data: dict[str, bytes] = {}  # files to lay in the working folder
    notes: tuple[Note, ...] = ()
    attention: tuple[str, ...] = ()
    literal: "Program | None" = None  # a notebook read top to bottom, where this reading guesses
