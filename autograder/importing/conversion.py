"""Make an assignment's files, trying each test on the reference until a form of it passes."""

import re
import textwrap
from decimal import Decimal
from pathlib import Path

import msgspec
from nbformat import NotebookNode, v4

from autograder.course.assignment import Assignment
from autograder.course.folders import lay_out
from autograder.course.layout import SETTINGS, Course
from autograder.course.planning import ReferenceFails, make_plan
from autograder.course.scaffold import title_from
from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.data.settings import Limits
from autograder.importing import packages, snippets
from autograder.importing.check_files import CheckFiles
from autograder.importing.drafts import Draft, drafts_of
from autograder.importing.history import SourceNotebook
from autograder.importing.original import CHECKED, Original, OriginalTest, write_notebook
from autograder.reading.statements import read_statements, root
from autograder.reading.syntax import Broken

_HEADROOM = 4  # a student's code may take this many times as long as the reference
_LIMIT_STEPS = (1, 5, 25)  # times the default limits
_OVER_A_LIMIT = re.compile(r"\[limits\]|ran out of time")


class Conversion:
    """An assignment in the making."""

    def __init__(self, original: Original, name: str, course: Course) -> None:
        self.original, self._name, self._course = original, name, course
        self._notebook = SourceNotebook(original)
        packages.refuse_forbidden(original, self._notebook, course)
        self._required = packages.required(original)
        self._drafts: dict[OriginalTest, list[Draft]] = {}  # the first is the one in use
        self.left_out: dict[OriginalTest, str] = {}
        self._first_failures: dict[OriginalTest, str] = {}
        self._limit_step = 0
        for test in original.tests:
            try:
                self._drafts[test] = self._drafts_of(test)
            except SyntaxError as error:
                self.left_out[test] = f"It is not plain Python: {error.msg} (line {error.lineno})."
        self.check_files = CheckFiles(original)

    @property
    def drafts(self) -> dict[OriginalTest, Draft]:
        return {test: drafts[0] for test, drafts in self._drafts.items()}

    def settle(self) -> None:
        while self._drafts and (failures := self._try()):
            if any(map(_OVER_A_LIMIT.search, failures.values())) and self._raise_limits():
                continue
            for test, why in failures.items():
                self._first_failures.setdefault(test, why)
                del self._drafts[test][0]
                if not self._drafts[test]:
                    del self._drafts[test]
                    self._leave_out(test, why)
                    if _OVER_A_LIMIT.search(why):  # they may have been raised for it alone
                        self._limit_step = 0
        if absent := self._packages().absent:
            self.original.note(f"not installed, and no test needs it: {', '.join(sorted(absent))}")

    def files(self, is_trial: bool = False) -> dict[str, bytes]:
        """By path from the course."""
        original, name = self.original, self._name
        public, hidden = self.check_files.write(self.drafts, self.left_out)
        given = {f"files/{path}": data for path, data in original.files.items()} | {
            "settings.toml": self._settings(is_trial).encode(errors="replace"),
            "starter.ipynb": write_notebook(self._cells(original.starter)),
            "handout.md": f"# {self._title}\n\nThe questions are in `{name}.ipynb`.\n".encode(),
            "public.py": public.encode(errors="replace"),
        }
        secret = {
            "reference.ipynb": write_notebook(map(_runnable, self._cells(original.reference))),
            "hidden.py": hidden.encode(errors="replace"),
        }
        for question, manual in original.written.items():
            secret[f"written/{question}.md"] = f"{manual.model_answer}\n".encode(errors="replace")
        for path in original.secret_files.keys() & {*secret, "reference.py", "mistakes.py"}:
            raise UserError(f"rename {path}: the assignment has its own use for that name")
        secret |= {p: data for p, data in original.secret_files.items() if p not in original.files}
        sides = {"assignments": given, "solutions": secret}
        return {f"{side}/{name}/{p}": data for side in sides for p, data in sides[side].items()}

    def staged(self, folder: str) -> Assignment:
        return Course(Path(folder), Path(folder, SETTINGS)).assignment(self._name)

    def as_course(self, is_trial: bool = False) -> dict[str, bytes]:
        """A course that has this assignment alone."""
        rest = {SETTINGS: self._course.settings_file.read_bytes(), "solutions/seed.txt": b"trial"}
        return self.files(is_trial) | rest

    def _drafts_of(self, test: OriginalTest) -> list[Draft]:
        drafts = drafts_of(test, self.original, self._notebook)
        used = {f"{root(m)}.py" for step in drafts[0].copied for m in step.parsed.modules}
        secrets = self.original.secret_files.keys() - self.original.files.keys()
        if not test.is_hidden and secrets & {*used, *drafts[0].paths}:
            test.is_hidden, test.title = True, ""
            self.original.note("it is now hidden, as it needs a file that students lack", test.cell)
        return drafts

    def _try(self) -> dict[OriginalTest, str]:
        with lay_out(self.as_course(is_trial=True)) as folder:
            try:
                make_plan(self.staged(folder))
            except ReferenceFails as fails:
                tests = {name: test for test, name in self.check_files.names.items()}
                return {tests[check.name]: why for check, why in fails.problems.items()}
            except UserError as error:
                if _OVER_A_LIMIT.search(str(error)) and self._raise_limits():
                    return self._try()
                why = str(error).replace(f"{Path(folder).resolve()}/", "")
                if broken := next(filter(_is_broken, self.original.reference), None):
                    start = textwrap.shorten(broken.source[:60], 60)
                    why += f"\nThe cell that begins `{start}` has a syntax error, and was not run."
                raise UserError(f"{self.original.path} can't be imported: {why}") from None
        return {}

    def _raise_limits(self) -> bool:
        has_room = self._limit_step + 1 < len(_LIMIT_STEPS)
        self._limit_step += has_room
        return has_room

    def _leave_out(self, test: OriginalTest, why: str) -> None:
        modules = [m for step in self._notebook.steps for m in step.parsed.modules]
        modules += packages.imported_by(test.phrasings[0].code)
        absent = packages.beyond_the_rules(self.original, modules, self._course).absent
        if lacking := sorted(name for name in absent if re.search(rf"\b{name}\b", why)):
            raise UserError(
                f"{self.original.path}, cell {test.cell}: this test needs {lacking[0]}. "
                f"Install {', '.join(sorted(absent))}, and import it again"
            )
        first = self._first_failures[test]  # on our side, where more can be seen
        why = first if why.startswith("an assertion failed") else why
        self.left_out[test] = f"The solution fails it: {textwrap.shorten(why, 200)}"

    def _packages(self) -> packages.Packages:
        """Those that a worker needs."""
        steps = [step for step in self._notebook.steps if not step.question]
        for path, module in self._notebook.modules.items():
            steps += module if f"{path}.py" in self.original.files else []
        modules = [name for step in steps for name in step.parsed.modules] + self._required
        for draft in self.drafts.values():
            if draft.why_beside:
                modules += [name for step in draft.copied for name in step.parsed.modules]
                modules += packages.imported_by(draft.code)
        return packages.beyond_the_rules(self.original, modules, self._course)

    def _cells(self, cells: list[NotebookNode]) -> list[NotebookNode]:
        """With no check for a question that is gone, and with the tests that later cells need."""
        found, questions = [], {test.question for test in self._drafts}
        for cell in cells:
            question = cell.metadata.get(CHECKED, "")
            if not question or question in questions:
                found.append(cell)
            if question and self._notebook.is_built_on(question):
                first = next(test for test in self.original.tests if test.question == question)
                if not first.is_hidden:
                    found.append(v4.new_code_cell(first.as_cell))
        return found

    @property
    def _title(self) -> str:
        texts = [cell.source for cell in self.original.starter if cell.cell_type == "markdown"]
        heading = re.search(r"(?m)^# +(.*\w.*)", "\n".join(texts[:3]))
        title = re.sub(r"<.*?>|[*`#]", "", heading[1]).strip() if heading else ""
        return title or title_from(self._name)

    def _settings(self, is_trial: bool) -> str:
        original, quoted = self.original, snippets.quoted
        top = {"title": quoted(self._title), "number": str(self._course.next_number)}
        if original.before_each_cell:
            top["before_each_cell"] = quoted(original.before_each_cell)
        tables = {"": top, "limits": self._limits(is_trial)}
        if allowed := sorted(self._packages().installed):
            tables["rules"] = {"allowed": f"[{', '.join(map(quoted, allowed))}]"}
        questions = {*original.written, *(test.question for test in self._drafts)}
        aliases = original.aliases.items()
        tables["aliases"] = {_key(name): quoted(old) for name, old in aliases if name in questions}
        for name, manual in original.written.items():
            table = {"points": format_points(Decimal(str(manual.points)))}
            tables[f"written.{_key(name)}"] = table | ({"code": "true"} if manual.is_code else {})
        blocks = [
            (f"[{name}]\n" if name else "") + "".join(f"{k} = {v}\n" for k, v in table.items())
            for name, table in tables.items()
            if table
        ]
        return "\n".join(blocks)

    def _limits(self, is_trial: bool) -> dict[str, str]:
        if not (is_trial or self._limit_step):
            return {}
        limits = msgspec.structs.asdict(Limits())
        memory = limits.pop("memory_mb") * 3**self._limit_step
        factor = _LIMIT_STEPS[self._limit_step] / (_HEADROOM if is_trial else 1)
        return {k: f"{v * factor:g}" for k, v in limits.items()} | {"memory_mb": str(memory)}


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else snippets.quoted(name)


def _runnable(cell: NotebookNode) -> NotebookNode:
    """A reference may hold no syntax error, so a cell that shows students one becomes text."""
    return v4.new_raw_cell(cell.source) if _is_broken(cell) else cell


def _is_broken(cell: NotebookNode) -> bool:
    is_python = cell.cell_type == "code" and not cell.source.startswith("%%")
    found = read_statements(cell.source, 0, "") if is_python else []
    return any(isinstance(each, Broken) for each in found)
