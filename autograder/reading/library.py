"""A submission's files: which are code, and which module an import means."""

import re
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from os.path import commonprefix
from pathlib import PurePosixPath

from autograder.data.program import MAIN, Source
from autograder.data.results import Place
from autograder.reading.bindings import Binding, root
from autograder.reading.module import Module
from autograder.reading.redefinitions import History
from autograder.reading.sources import UnusableFile, is_document, is_notebook, read_sources
from autograder.reading.steps import Step, read_steps

_JUNK = re.compile(
    r"(?i)(^|/)(\.\w[^/]*|__MACOSX|__pycache__|venv|site-packages|node_modules"
    r"|Thumbs\.db|desktop\.ini)(/|$)|(\.pyc|~|:Zone\.Identifier)$"
)
# The marks of a virtual environment, and of the handout's copy of this package.
_FOREIGN_FOLDER = re.compile(r"(.*/)pyvenv\.cfg|((?:.*/)?autograder/)__init__\.py")
_CODE = re.compile(r"(?i)\.(py[w3]?|ipynb)\b[^/]*$")
_MAYBE_CODE = re.compile(r"(?i)(\.txt|\.json|(^|/)[^./]+)$")
# A student's file never stands in for one of these.
_RESERVED = {"numpy", "scipy", "matplotlib", "mpl_toolkits", "pylab", "otter", "pytest", "conftest"}
_RESERVED |= {"autograder", "sitecustomize", "usercustomize", MAIN, *sys.stdlib_module_names}


class Library:
    def __init__(
        self,
        files: Mapping[str, bytes],
        provided: Mapping[str, bytes],
        questions: Sequence[str],
        history: History,
    ) -> None:
        self.questions, self.provided, self._history = questions, provided, history
        copies = {PurePosixPath(path).name for path in provided} - {"__init__.py"}
        marks = filter(None, map(_FOREIGN_FOLDER.fullmatch, files))
        foreign = tuple(mark[1] or mark[2] for mark in marks)
        self.files = {
            path: files[path]
            for path in sorted(files)
            if not (_JUNK.search(path) or path.startswith(foreign))
            and path.rpartition("/")[2] not in copies
        }
        self.code: dict[str, list[Source]] = {}
        self.unusable: dict[str, UnusableFile] = {}
        self.sources: list[Source] = []  # of the modules made so far
        self._modules: dict[tuple[str, str], Module] = {}
        self._importable: dict[str, list[str]] = defaultdict(list)
        for path, data in [*self.files.items(), *provided.items()]:
            self._read(path, data)
        for path in self.code:
            self._register(path)

    def module(self, path: str, name: str = MAIN) -> Module:
        if (name, path) not in self._modules:
            module = self._modules[name, path] = Module(name, path, self.questions, self._history)
            package = name if path.endswith("/__init__.py") else name.rpartition(".")[0]
            for source in self.code.get(path, ()):
                self.sources.append(source)
                number = len(self.sources) - 1
                for step in read_steps(source, number, package):
                    if isinstance(step, Step):
                        self._expand_stars(step, module)
                        module.add(step)
                        self._link_writes(step, module)
                    else:
                        module.errors.append((number, step))
        return self._modules[name, path]

    def resolve(self, chain: str, importer: Module) -> tuple[list[Module], str]:
        """The helper modules along an absolute chain, outermost first, and the rest of it."""
        modules: list[Module] = []
        parts = chain.split(".")
        while len(modules) < len(parts):
            name = ".".join(parts[: len(modules) + 1])
            if name not in self._importable:
                break
            path = max(self._importable[name], key=lambda path: self._nearness(path, importer))
            modules.append(self.module(path, name))
        return modules, ".".join(parts[len(modules) :])

    def place(self, source: int, line: int) -> Place:
        return self.sources[source].place(line)

    def _nearness(self, path: str, importer: Module) -> tuple[int, ...]:
        shared = commonprefix([path.split("/")[:-1], importer.path.split("/")[:-1]])
        is_script = path in self.code and path.endswith(".py")
        return path in self.provided, is_script, len(shared), -path.count("/")

    def _read(self, path: str, data: bytes) -> None:
        if is_document(data):
            return
        if _CODE.search(path) or (_MAYBE_CODE.search(path) and self._holds_code(data)):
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
        return any(f"def {name}(".encode() in plain for name in self.questions)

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

    def _expand_stars(self, step: Step, importer: Module) -> None:
        """`from helper import *` binds the helper's public names."""
        for star in step.bindings("*"):
            modules, rest = self.resolve(star.origin, importer)
            if rest == "*" and modules[-1].path != importer.path:
                for name in modules[-1].binders:
                    if not name.startswith(("_", "*")):
                        step.facts.now.binds[name] = [
                            Binding("import", f"{modules[-1].name}.{name}")
                        ]

    def _link_writes(self, step: Step, importer: Module) -> None:
        """`helper.TABLE[0] = 1` and `helper.set_up()` write a helper's names from outside it."""
        now = step.facts.now
        for chain in now.reads:
            helpers, rest = self.resolve(importer.latest(root(chain)).follow(chain), importer)
            for helper in helpers[-1:]:
                if root(chain) in now.changes or ("." in rest and root(chain) in now.commands):
                    written = [root(rest)]
                else:
                    written = helper.graph.written_by(rest, avoid=self.questions)
                for name in written:
                    helper.outside_writers[name].append((importer, step))
