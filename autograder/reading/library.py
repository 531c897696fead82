"""A submission's files: which are code, which module an import means, and which are data."""

import ast
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os.path import commonprefix

from autograder.data.filenames import NOT_READ, is_junk, is_text
from autograder.data.program import MAIN, Source
from autograder.data.results import Place
from autograder.data.settings import ALWAYS_ALLOWED, Brief
from autograder.data.versions import PYTHON, series
from autograder.reading.sources import Cell, UnusableFile, holds_document, is_notebook, read_sources
from autograder.reading.statements import Definition, Parsed, imported_chains, read_statements, root
from autograder.reading.syntax import RUN_MAGIC, Broken

MAX_DATA = 10_000_000  # bytes of a student's own data files, in all

# The marks of a virtual environment, and of the handout's copy of this package.
_FOREIGN_FOLDER = re.compile(r"(.*/)pyvenv\.cfg|((?:.*/)?autograder/)__init__\.py")
_CODE = re.compile(r"(?i)\.(py[w3]?|ipynb)\b[^/]*$")
# A student's file never stands in for one of these.
_RESERVED = {*ALWAYS_ALLOWED, MAIN, "otter", "pytest", "conftest", "autograder"}
_RESERVED |= {"sitecustomize", "usercustomize"}
_RESERVED |= {"__future__", "builtins", "sys", "os", "time", "math", "itertools"}  # nor in Python


@dataclass(eq=False)
class Module:
    name: str
    path: str
    statements: list[Parsed] = field(default_factory=list)  # in the order in which they run
    errors: list[tuple[int, Broken]] = field(default_factory=list)  # each with its source

    @cached_property
    def binders(self) -> dict[str, list[Parsed]]:
        """The statements that bind each name. Star imports are under "*"."""
        found = defaultdict(list)
        for statement in self.statements:
            for name in statement.binds | {name for name, _ in statement.imports if name == "*"}:
                found[name].append(statement)
        return dict(found)

    @cached_property
    def takes(self) -> set[str]:
        """The dotted names that it imports, or uses of what it imports."""
        used = {chain for chain, _ in imported_chains(self.statements)}
        return used.union(*(statement.modules for statement in self.statements))


class Library:
    def __init__(self, files: Mapping[str, bytes], brief: Brief) -> None:
        self.brief = brief
        self._python = series(brief.versions[PYTHON])[1] if PYTHON in brief.versions else None
        self.files = _own_files(files, brief.provided)
        self.code: dict[str, list[Source]] = {}
        self.unusable: dict[str, UnusableFile] = {}
        self.sources: list[Source] = []  # of the modules made so far
        self._modules: dict[tuple[str, str], Module] = {}
        self._importable: dict[str, list[str]] = defaultdict(list)
        for path, data in [*self.files.items(), *brief.provided.items()]:
            self._read(path, data)
        for path in self.code:
            self._register(path)
        texts = [source.text for sources in self.code.values() for source in sources]
        self._run_by_magic = {name for text in texts for name in re.findall(RUN_MAGIC, text)}

    def module(self, path: str, name: str = MAIN) -> Module:
        if (name, path) not in self._modules:
            module = self._modules[name, path] = Module(name, path)
            package = name if path.endswith("/__init__.py") else name.rpartition(".")[0]
            is_script = name == MAIN or name in self._run_by_magic
            self._fill(module, [path], package, is_script)
        return self._modules[name, path]

    def _fill(self, module: Module, paths: list[str], package: str, is_script: bool) -> None:
        """Add the last of these files. The others are those that run its text as their own."""
        first = len(self.sources)
        self.sources += self.code.get(paths[-1], ())
        for number, source in enumerate(self.sources[first:], first):
            texts = filter(None, self._around(source))
            read = (read_statements(text, number, package, self._python) for text in texts)
            for statement in (each for statements in read for each in statements):
                if isinstance(statement, Broken):
                    module.errors.append((number, statement))
                elif (included := self._included(statement)) and included not in paths:
                    self._fill(module, [*paths, included], package, is_script)
                elif is_script or not statement.is_guarded:
                    module.statements.append(statement)

    def _around(self, source: Source) -> list[str]:
        """Its text, with what is run around it. Other tools mark a check in a cell's metadata."""
        if not isinstance(source, Cell):
            return [source.text]
        before = f"grader.check({source.test_id!r})" if source.test_id else ""
        after = [f"grader.check({name!r})" for name in source.checked_after]
        return [before, self.brief.before_each_cell, source.text, *after]

    def _included(self, statement: Parsed) -> str:
        """The file in `exec(open("file.py").read())`, which is also how `%run -i` is read."""
        is_exec = "exec" in statement.reads and isinstance(statement.node, ast.Expr)
        names = set(map(posixpath.basename, statement.strings)) if is_exec else ()
        return next((path for path in self.code if names and posixpath.basename(path) in names), "")

    def is_given(self, statement: Parsed) -> bool:
        """Whether it is the starter's, as it was handed out."""
        return bool(self.brief.starter) and ast.unparse(statement.node) in self.brief.starter

    def is_untouched(self, module: Module) -> bool:
        """Whether it is the starter, and defines nothing more than a handout does."""
        cells = [(each, self.sources[each.source]) for each in module.statements]
        own = [s for s, c in cells if not (isinstance(c, Cell) and (c.is_handouts or c.test_id))]
        added = [each for each in own if each.binds and "otter" not in each.mentions]
        return any(map(self.is_given, own)) and all(map(self.is_given, added))

    def has_module(self, name: str) -> bool:
        return name in self._importable

    def resolve(self, chain: str, importer: Module) -> tuple[list[Module], str]:
        """The submission's modules along a dotted name, outermost first, and the rest of it."""
        modules: list[Module] = []
        parts = chain.split(".")
        if parts[0] in sys.stdlib_module_names and not self._hides_standard(parts[0], importer):
            return [], chain
        while len(modules) < len(parts):
            name = ".".join(parts[: len(modules) + 1])
            if name not in self._importable:
                break
            modules.append(self._nearest(name, importer))
        return modules, ".".join(parts[len(modules) :])

    def _nearest(self, name: str, importer: Module) -> Module:
        path = max(self._importable[name], key=lambda path: self._nearness(path, importer))
        return self.module(path, name)

    def _hides_standard(self, name: str, importer: Module) -> bool:
        """Whether a file with a standard module's name is the one meant, and no stray namesake."""
        if name not in self._importable:
            return False
        own = self._nearest(name, importer)
        if name in map(root, own.takes):  # it relies on the standard one itself
            return False
        wanted = {chain.split(".")[1] for chain in importer.takes if chain.startswith(f"{name}.")}
        defined = {each.node.name for each in own.statements if isinstance(each.node, Definition)}
        if "*" in wanted:
            return any(defined & each.reads for each in importer.statements)
        defined |= {each for each in wanted if f"{name}.{each}" in self._importable}
        return bool(wanted & defined) and wanted <= defined | own.binders.keys()

    def imported_by(self, statement: Parsed, importer: Module) -> Iterator[Module]:
        chains = statement.modules
        if statement.mentions & {"import_module", "__import__"}:
            chains = chains | statement.strings
        for chain in sorted(chains):
            yield from self.resolve(chain, importer)[0]

    def with_imports(self, main: Module) -> list[Module]:
        """A module, and all those of the submission that running it may import."""
        modules = [main]
        for module in modules:
            for statement in module.statements:
                for helper in self.imported_by(statement, module):
                    if helper not in modules:
                        modules.append(helper)
        return modules

    def place(self, source: int, line: int) -> Place:
        return self.sources[source].place(line)

    def data_files(self, strings: Iterable[str], graded: str) -> tuple[dict[str, bytes], set[str]]:
        """The working folder's files, and the paths of those that the code's strings name.

        A file that is named lies wherever the code looks for it, and is the last to lack room.
        """
        spellings = defaultdict(set)
        for text in strings:
            path = posixpath.normpath(text.replace("\\", "/"))
            spellings[posixpath.basename(path)].add(path)
        named = {path for path in self.files if posixpath.basename(path) in spellings}
        folder = graded[: graded.rfind("/") + 1]

        def priority(path: str) -> tuple[int, ...]:
            return path not in named, not path.startswith(folder), path.count("/")

        laid: dict[str, bytes] = {}
        room = MAX_DATA
        for path in sorted(self.files, key=priority):
            data = self.files[path]
            if path in named or not (path in self.code or holds_document(data)):
                places = {path.removeprefix(folder), *spellings[posixpath.basename(path)]}
                for place in sorted(places - laid.keys()):
                    if _stays_inside(place) and len(data) <= room and data != NOT_READ:
                        laid[place] = data
                        room -= len(data)
        return laid, named

    def _nearness(self, path: str, importer: Module) -> tuple[int, ...]:
        shared = commonprefix([path.split("/")[:-1], importer.path.split("/")[:-1]])
        is_script = path in self.code and path.endswith(".py")
        return path in self.brief.provided, is_script, len(shared), -path.count("/")

    def _read(self, path: str, data: bytes) -> None:
        if holds_document(data):
            return
        if _CODE.search(path) or (is_text(posixpath.basename(path)) and self._holds_code(data)):
            try:
                for name, sources in read_sources(path, data).items():
                    if name == path or name not in self.code:
                        self.code[name] = sources
            except UnusableFile as problem:
                self.unusable[path] = problem

    def _holds_code(self, data: bytes) -> bool:
        plain = data.replace(b"\0", b"")  # enough to find ASCII in UTF-16
        if is_notebook(plain):
            return b'"cell_type"' in plain
        names = [name for each in self.brief.questions for name in self.brief.names(each)]
        return any(cue.encode() in plain for n in names for cue in (f"def {n}(", f"\n{n} = "))

    def _register(self, path: str) -> None:
        """Make a file importable from each folder above it, as `sys.path` might have."""
        parts = path.removesuffix(".py").removesuffix(".ipynb").split("/")
        for start in range(len(parts)):
            if parts[start] in _RESERVED or not parts[start].isidentifier():
                continue
            for end in range(start + 1, len(parts)):  # a folder is a package, with or without one
                self._importable[".".join(parts[start:end])].append(
                    "/".join([*parts[:end], "__init__.py"])
                )
            if parts[-1] != "__init__":
                self._importable[".".join(parts[start:])].append(path)


def _own_files(files: Mapping[str, bytes], provided: Mapping[str, bytes]) -> dict[str, bytes]:
    """Without junk, installed packages, and copies of what the assignment provides."""
    copies = set(map(posixpath.basename, provided)) - {"__init__.py"}
    marks = filter(None, map(_FOREIGN_FOLDER.fullmatch, files))
    foreign = tuple(mark[1] or mark[2] for mark in marks)
    return {
        path: files[path]
        for path in sorted(files)
        if not (any(map(is_junk, path.split("/"))) or path.startswith(foreign))
        and posixpath.basename(path) not in copies
    }


def _stays_inside(path: str) -> bool:
    return not ({"", ".."} & set(path.split("/")) or ":" in path or "\0" in path)
