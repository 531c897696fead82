"""The reference or the starter as statements, whether it is a script or a notebook."""

import ast
import codecs
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from autograder.data.errors import UserError
from autograder.data.program import MAIN, Source
from autograder.data.settings import Brief
from autograder.reading.library import Library, Module
from autograder.reading.moments import Timeline
from autograder.reading.sources import UnusableFile, read_sources
from autograder.reading.statements import Definition, Import, Parsed, checks, read_statements
from autograder.reading.syntax import Broken


class Definitions(NamedTuple):
    """The functions and classes that need nothing but each other, imports and constants."""

    names: frozenset[str]
    script: bytes  # with each on its own line, and all else left out


@dataclass(frozen=True)
class AuthorFile:
    path: str
    content: bytes

    @property
    def suffix(self) -> str:
        return ".ipynb" if self.path.endswith(".ipynb") else ".py"

    @cached_property
    def statements(self) -> list[Parsed]:
        """Those that are Python. A starter's may not all be."""
        return self._module.statements

    @cached_property
    def script(self) -> bytes:
        """As a module that can be imported: with no magics, and none of Otter's checks."""
        if self.suffix == ".py" and b"grader.check" not in self.content:
            return self.content
        for source, error in self._module.errors:
            raise UserError(f"{self._sources[source].place(error.line)}: {error.message}")
        plain = [each for each in self.statements if not {"otter", "grader"} & each.mentions]
        return "\n".join(ast.unparse(each.node) for each in plain if not each.is_guarded).encode()

    @property
    def with_checks(self) -> bytes:
        """As a script that a student could hand in."""
        plain = "\n".join(ast.unparse(each.node) for each in self.statements).encode()
        return self.content if self.suffix == ".py" else plain

    @cached_property
    def definitions(self) -> Definitions:
        everything = AuthorFile("script.py", self.script).statements
        kept = [each for each in everything if _only_defines(each)]
        spoilt = {name for each in everything for name in each.changes | each.binds_later}
        spoilt -= {name for each in kept for name, _ in each.imports}  # as in `np.random.seed(0)`
        spoilt.update(*(each.binds for each in everything if each not in kept))
        while lost := [each for each in kept if (each.reads | each.binds) & spoilt]:
            kept = [each for each in kept if each not in lost]
            spoilt.update(*(each.binds for each in lost))
        names = {each.node.name for each in kept if isinstance(each.node, Definition)}
        read = names.union(*(each.mentions for each in kept if not each.imports))
        lines = self.script.removeprefix(codecs.BOM_UTF8).splitlines()
        written = [b""] * len(lines)
        for each in kept:
            if not each.binds or each.binds & read or "__future__" in str(each.modules):
                node, last = each.node, each.node.end_lineno or 0
                first = [*getattr(node, "decorator_list", []), node][0].lineno - 1
                written[first:last] = [
                    *lines[first : last - 1],
                    lines[last - 1][: node.end_col_offset],
                ]
        return Definitions(frozenset(names), b"\n".join(written))

    def defines(self, name: str) -> bool:
        """As a function or a class."""
        return name in self._defined

    @cached_property
    def _defined(self) -> set[str]:
        return {each.node.name for each in self.statements if isinstance(each.node, Definition)}

    def binds(self, name: str) -> bool:
        return any(name in each.binds for each in self.statements)

    def position(self, labels: Iterable[str], names: Iterable[str]) -> float:
        """That of its check, or else of the statement by which all these names are bound."""
        marks = [i for i, each in enumerate(self.statements) if checks(each) & set(labels)]
        firsts = [
            next((i for i, each in enumerate(self.statements) if name in each.binds), -1)
            for name in names
        ]
        return marks[-1] if marks else max(firsts, default=len(self.statements))

    def spans(self, brief: Brief) -> dict[str, range]:
        """The statements of each question that it has, from its first to its last."""
        library = Library({}, brief)
        library.sources = self._sources
        timeline = Timeline(library, self._module)
        spans, start = {}, 0
        for question, end in timeline.finishes.items():
            if own := [i for i in timeline.touching(brief.names(question), end) if i >= start]:
                spans[question], start = range(own[0], end), end
        return spans

    def cell_of(self, position: int) -> int:
        """The number of the cell that holds this statement."""
        return self._sources[self.statements[position].source].cell or 0

    @cached_property
    def _sources(self) -> list[Source]:
        try:
            return read_sources(self.path, self.content)[self.path]
        except UnusableFile as problem:
            raise UserError(problem.message) from None

    @cached_property
    def _module(self) -> Module:
        module = Module(MAIN, self.path)
        for number, source in enumerate(self._sources):
            for each in read_statements(source.text, number, ""):
                if isinstance(each, Broken):
                    module.errors.append((number, each))
                else:
                    module.statements.append(each)
        return module


def _only_defines(statement: Parsed) -> bool:
    node = statement.node
    if node.col_offset:  # it follows a semicolon, or the `__main__` guard
        return False
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
        is_literal = not any(
            isinstance(part, (ast.Name, ast.Call)) for part in ast.walk(node.value)
        )
        return is_literal and ast.unparse(node.value) not in ("[]", "{}")  # those are to be filled
    return isinstance(node, Definition | Import)
