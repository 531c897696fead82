"""The reference or the starter as statements, whether it is a script or a notebook."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from autograder.data.errors import UserError
from autograder.reading.sources import UnusableFile, read_sources
from autograder.reading.statements import Parsed, checks, read_statements
from autograder.reading.syntax import Broken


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
        return [each for _, each in self._read if isinstance(each, Parsed)]

    @cached_property
    def script(self) -> bytes:
        """As a module that can be imported: with no magics, and none of Otter's checks."""
        if self.suffix == ".py" and b"grader.check" not in self.content:
            return self.content
        for where, each in self._read:
            if isinstance(each, Broken):
                raise UserError(f"{self.path}, {where}line {each.line}: {each.message}")
        plain = [each for each in self.statements if not {"otter", "grader"} & each.mentions]
        return "\n".join(ast.unparse(each.node) for each in plain if not each.is_guarded).encode()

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

    @cached_property
    def _read(self) -> list[tuple[str, Parsed | Broken]]:
        try:
            sources = read_sources(self.path, self.content)[self.path]
        except UnusableFile as problem:
            raise UserError(problem.message) from None
        return [
            (f"cell {source.cell}, " if source.cell else "", each)
            for source in sources
            for each in read_statements(source.text, 0, "")
        ]
