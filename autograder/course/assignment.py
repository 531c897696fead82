"""One assignment's files, and what they define."""

import ast
import contextlib
import functools
import hashlib
import re
import tempfile
import traceback
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, cast

import msgspec

import autograder
from autograder.authoring.checks import Authored, Check, Function, Mistake, Picture
from autograder.authoring.modules import AuthorModules, Decorated
from autograder.course import questions, written
from autograder.course.author_file import AuthorFile
from autograder.course.folders import lay_out
from autograder.course.settings import AssignmentSettings
from autograder.data.errors import UserError
from autograder.data.results import Outline
from autograder.data.settings import Brief, Rules
from autograder.data.versions import installed
from autograder.worker.shelf import NO_SHELF, Shelf, to_shelve, unshelved

_DEFINITION = re.compile(rb"^(?:def|class) +([a-zA-Z]\w*) *[(:[]", re.MULTILINE)
_CHECKED = re.compile(rb"""^@(?:check|test)\(\s*["']([^"']+)""", re.MULTILINE)
_LIBRARY_IMPORT = re.compile(rb"\b(?:import|from) +(?:[\w. ]+, *)*(pandas|torch)\b")
_SECRET_IMPORT = re.compile(rb"^[ \t]*(?:from|import) +(reference|hidden|mistakes)\b", re.MULTILINE)
_NEWER_DEFAULTS = ", statement_seconds=10.0, file_seconds=60.0"
_DEFINITIONS = "reference_definitions"
_MANIFEST = "solutions/release.json"  # among the secrets, since it holds the seed


def question_names(files: Mapping[str, bytes]) -> list[str]:
    """As far as the text of the reference and the checks tells."""
    found = [
        (_DEFINITION if path.endswith("/reference.py") else _CHECKED).findall(data)
        for path, data in files.items()
    ]
    return list(dict.fromkeys(name.decode(errors="replace") for each in found for name in each))


@dataclass(frozen=True, eq=False)
class Assignment:
    """It holds its files' contents, so it can be sent to a machine that lacks them."""

    name: str
    root: Path
    settings: AssignmentSettings
    rules: Rules
    seed: str
    files: dict[str, bytes]  # by path from the root
    others: dict[str, list[str]]
    prose: str = ""  # the handout's, if it holds prompts for written questions

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def secrets(self) -> list[Path]:
        return [self.root / "solutions", self.root / ".git"]

    @property
    def alternatives(self) -> list[Path]:
        """Other right answers. No result depends on them, so they are not among its files."""
        folder = self.root / "solutions" / self.name / "alternatives"
        return sorted([*folder.glob("*.py"), *folder.glob("*.ipynb")])

    @property
    def has_analysis(self) -> bool:
        return any(each.is_analysis for each in self.settings.written.values())

    @property
    def written_points(self) -> dict[str, Decimal]:
        return {name: Decimal(str(each.points)) for name, each in self.settings.written.items()}

    @cached_property
    def provided(self) -> dict[str, bytes]:
        """The helper code and data that students are given."""
        prefix = f"assignments/{self.name}/files/"
        return {p.removeprefix(prefix): d for p, d in self.files.items() if p.startswith(prefix)}

    @cached_property
    def shelf(self) -> Shelf:
        """A copy, which workers may be let into although the course's own folder is secret."""
        names = to_shelve(self.provided)
        return Shelf(Path(self._shelf_folder.name).resolve(), names) if names else NO_SHELF

    @cached_property
    def _shelf_folder(self) -> tempfile.TemporaryDirectory[str]:
        folder = lay_out(self.provided)
        for path in (Path(folder.name), *Path(folder.name).rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o444)
        return folder

    @cached_property
    def _data_folder(self) -> tempfile.TemporaryDirectory[str] | None:
        """What the assignment's own code may open by a plain name."""
        prefix = f"solutions/{self.name}/"
        data = {
            path.removeprefix(prefix): content
            for path, content in self.files.items()
            if path.startswith(prefix) and not path.endswith((".py", "/reference.ipynb"))
        }
        if not (data or self.provided):
            return None
        folder = lay_out(data | unshelved(self.provided, self.shelf.names))
        self.shelf.link_into(folder.name)
        return folder

    def moved(self, stack: contextlib.ExitStack) -> "Assignment":
        """For a machine that lacks its files: they lie in a folder until the stack ends."""
        return replace(self, root=Path(stack.enter_context(lay_out(self.files))))

    @cached_property
    def reference(self) -> AuthorFile:
        stem = f"solutions/{self.name}/reference"
        found = self._author_file(stem)
        if not (found or self.settings.written):
            raise UserError(f"{self.root}/{stem}.py is missing")
        return found or AuthorFile(f"{self.root}/{stem}.py", b"")

    @cached_property
    def starter(self) -> AuthorFile | None:
        return self._author_file(f"assignments/{self.name}/starter")

    def _author_file(self, stem: str) -> AuthorFile | None:
        paths = [path for path in (f"{stem}.py", f"{stem}.ipynb") if path in self.files]
        if len(paths) > 1:
            raise UserError(f"keep only one of {self.root / paths[0]} and {self.root / paths[1]}")
        return AuthorFile(str(self.root / paths[0]), self.files[paths[0]]) if paths else None

    @property
    def as_handed_in(self) -> dict[str, bytes]:
        """The reference, as a student's files."""
        return {self.name + self.reference.suffix: self.reference.content}

    @cached_property
    def modules(self) -> AuthorModules:
        modules = {
            PurePosixPath(path).stem: (str(self.root / path), data)
            for path, data in self.files.items()
            if path.endswith(".py")
        }
        reference = self.reference
        modules["reference"] = reference.path, reference.script
        modules[_DEFINITIONS] = reference.path, reference.definitions.script
        return AuthorModules(modules)

    def home_of(self, names: Collection[str]) -> str:
        """The module to take these names of the reference from.

        Where variables are graded, the reference may train for minutes. Its functions seldom
        need that.
        """
        has_variables = any(not self.reference.defines(each.question) for each in self.checks)
        stand_alone = self.reference.definitions.names.issuperset(names)
        return _DEFINITIONS if has_variables and stand_alone else "reference"

    def in_reference(self, name: str) -> Any:
        """A name's value once the reference has run, in this process."""
        with self.blaming_author():
            return getattr(self.modules.module(self.home_of([name])), name)

    @cached_property
    def checks(self) -> list[Check]:
        return self.public_checks + self.hidden_checks

    @cached_property
    def references(self) -> dict[str, Function]:
        """The questions that are functions or classes."""
        return {name: self.in_reference(name) for name in questions.functions(self)}

    @cached_property
    def brief(self) -> Brief:
        code = [
            source for name, (_, source) in self.modules.sources.items() if name != "experiment"
        ]
        plain = Brief(
            self.name,
            {},
            self.settings.limits,
            self.rules,
            dict.fromkeys(self.provided, b"") | unshelved(self.provided, self.shelf.names),
            self.others,
            installed(self.rules.allowed),
            aliases=self.settings.aliases,
            libraries=tuple(
                sorted({n.decode() for n in _LIBRARY_IMPORT.findall(b"\n".join(code))})
            ),
            shelved=self.shelf.names,
            before_each_cell=self.settings.before_each_cell,
        )
        brief = questions.describe(self, plain)
        return msgspec.structs.replace(brief, form=written.describe(self, brief))

    @cached_property
    def public_checks(self) -> list[Check]:
        path, source = self.modules.sources.get("public", ("", b""))
        if found := _SECRET_IMPORT.search(source):
            line = source.count(b"\n", 0, found.start()) + 1
            raise UserError(
                f"{path}, line {line}: students get this file, but not {found[1].decode()}.py"
            )
        return self._collect("public", Check)

    @cached_property
    def hidden_checks(self) -> list[Check]:
        return self._collect("hidden", Check)

    @cached_property
    def mistakes(self) -> list[Mistake]:
        return self._of_questions(self._collect("mistakes", Mistake))

    @cached_property
    def pictures(self) -> list[Picture]:
        return self._of_questions(self._collect("pictures", Picture))

    @cached_property
    def outline(self) -> Outline:
        points = dict.fromkeys(self.brief.questions, Decimal(0))
        for check in self.checks:
            points[check.question] += check.points
        return Outline(self.name, self.settings.title, points, self.digests, self.written_points)

    @cached_property
    def digests(self) -> dict[str, str]:
        """Of all that a result depends on. Finding them runs none of the assignment's code."""
        reference, aliases = self.reference.content, self.settings.aliases
        # A setting that a stored result never knew must not put it out of date.
        settings = repr((self.settings.limits, self.rules)).replace(_NEWER_DEFAULTS, "")
        settings += "".join(sorted(self.settings.written))  # their answers alone are work too
        rest = [data for data in self.files.values() if data is not reference]
        return {
            "checks": _digest(self.seed.encode(), *rest),
            "reference": _digest(reference),
            "settings": _digest(
                f"{settings}{aliases or ''}{self.settings.before_each_cell}".encode()
            ),
            "engine": _engine_digest(),
            "installed versions": _digest(repr(installed(self.rules.allowed)).encode()),
        }

    @contextlib.contextmanager
    def blaming_author(self, doing: Authored | None = None) -> Iterator[None]:
        """Run the assignment's own code, and report an exception with its file and line.

        The provided files and the secret data lie in the working folder meanwhile.
        """
        try:
            with contextlib.ExitStack() as stack:
                if self._data_folder:
                    stack.enter_context(contextlib.chdir(self._data_folder.name))
                yield
        except UserError:
            raise
        except Exception as error:
            paths = {path for path, _ in self.modules.sources.values()}
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in paths]
            where = doing.origin if doing else self.name
            if isinstance(error, SyntaxError):
                where = f"{error.filename}, line {error.lineno}"
            elif frames:
                where = f"{frames[-1].filename}, line {frames[-1].lineno}"
            context = f" (in the check {doing.name})" if doing else ""
            raise UserError(f"{where}: {type(error).__name__}: {error}{context}") from None

    def _collect(self, module: str, kind: type[Decorated]) -> list[Decorated]:
        with self.blaming_author():
            found = self.modules.collect(module, Authored)
        if found:
            _refuse_repeated_names(*self.modules.sources[module])
        for item in found:
            if not isinstance(item, kind):
                stray = type(item).__name__.lower()
                raise UserError(f"{item.origin}: a @{stray} has no effect in {module}.py")
            if not item.text and kind is not Picture:
                raise UserError(
                    f"{item.origin}: {item.name} needs a docstring for students to read"
                )
        return cast(list[Decorated], found)

    def _of_questions(self, items: list[Decorated]) -> list[Decorated]:
        for item in items:
            if item.question not in self.brief.questions:
                raise UserError(f"{item.origin}: the reference has no question {item.question!r}")
        return items


def _refuse_repeated_names(path: str, source: bytes) -> None:
    """The later of two functions with one name would silently remove the earlier one's points."""
    if len(names := _DEFINITION.findall(source)) == len(set(names)):
        return
    seen: Counter[str] = Counter()
    for node in ast.parse(source).body:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            seen[node.name] += 1
            if seen[node.name] > 1:
                raise UserError(f"{path}, line {node.lineno}: {node.name} is defined twice")


def _digest(*parts: bytes) -> str:
    digest = hashlib.sha256(parts[0])
    for part in parts[1:]:  # some are too large to be joined
        digest.update(b"\0")
        digest.update(part)
    return digest.hexdigest()[:16]


@functools.cache
def _engine_digest() -> str:
    package = Path(autograder.__file__).parent
    files = sorted(f for layer in autograder.ENGINE_LAYERS for f in package.glob(f"{layer}/*.py"))
    return _digest(*(file.read_bytes() for file in files))


def pack_release(assignment: Assignment) -> dict[str, bytes]:
    """Its files, and a manifest with all else that it holds."""
    bare = replace(assignment, root=Path(), files=dict.fromkeys(assignment.files, b""))
    return assignment.files | {_MANIFEST: msgspec.json.encode(bare, enc_hook=str)}


def unpack_release(folder: Path) -> Assignment:
    manifest = (folder / _MANIFEST).read_bytes()
    bare = msgspec.json.decode(manifest, type=Assignment, dec_hook=lambda _, root: folder / root)
    files = {path: (folder / path).read_bytes() for path in bare.files}
    return replace(bare, files=files)
