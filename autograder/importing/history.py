"""What a notebook has run before each test, and so where each name in the test comes from."""

import ast
import builtins
import importlib
import re
import sys
import unittest
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from nbformat import NotebookNode

from autograder.importing import snippets
from autograder.importing.original import CHECKED, Original
from autograder.reading.statements import Definition, Import, Parsed, read_statements, root

USES_FILES = re.compile(
    r"open|read_(?!only)\w+|load(txt|mat|_\w+)?|genfromtxt|fromfile|imread|Path|i?glob|listdir|"
    r"exists|isfile|isdir|getsize|save(z|txt|fig)?|to_(csv|excel|pickle|parquet)"
)
USES_CHANCE = {"random", "sample", "shuffle", "rand", "randn", "randint", "choice", "rvs"}
_PLAIN_PACKAGES = {"numpy", "pandas", "scipy", *sys.stdlib_module_names} - {"time", "os"}
_MAY_CHANGE = re.compile("(?!assert|print|display|len|type)")  # of functions: their arguments
_LIBRARY_CHANGES = re.compile("shuffle|fill|put|place|copyto|heap|insort")
_NOSE = {"ok_": "assertTrue", "eq_": "assertEqual", "assert_raises_regexp": "assertRaisesRegex"}


@dataclass(eq=False)
class Step:
    """A top-level statement."""

    parsed: Parsed
    text: str
    origin: Literal["given", "answer", "test"]
    is_hidden: bool = False
    question: str = ""  # whose test it is in

    @property
    def is_import(self) -> bool:
        return isinstance(self.parsed.node, Import)

    @cached_property
    def needs(self) -> list[str]:
        return snippets.names_in(self.text).needs

    @cached_property
    def touches(self) -> set[str]:
        """What it binds or may change, as in `model.fit(X)` or `shuffle(deck)`."""
        parsed, passed = self.parsed, set[str]()
        match parsed.node:
            case ast.Expr(ast.Call(args=arguments) as call):
                pattern = _MAY_CHANGE if isinstance(call.func, ast.Name) else _LIBRARY_CHANGES
                if pattern.match(snippets.called(call)):
                    passed = {each.id for each in arguments if isinstance(each, ast.Name)}
        return parsed.binds | parsed.binds_later | parsed.changes | passed


@dataclass
class Needs:
    """What a test takes from the notebook."""

    copied: list[Step] = field(default_factory=list)  # to run first, in this order
    asked: list[str] = field(default_factory=list)  # the student's own
    missing: list[str] = field(default_factory=list)


class History:
    def __init__(self, steps: list[Step], modules: dict[str, list[Step]]) -> None:
        self.steps, self.modules = steps, modules  # those that come with the notebook
        self._fixed: dict[tuple[str, int], bool] = {}

    def needs_of(self, code: str, copies_given: bool) -> Needs:
        """Imports and what earlier tests left are copied. So may given helpers and constants be."""
        found, taken, end = Needs(), set[int](), len(self.steps)
        subjects = self._subjects(code)

        def resolve(name: str, before: int) -> None:
            if not (positions := self._making(name, before)):
                if not hasattr(builtins, name):
                    found.missing.append(name)
                return
            steps = [self.steps[i] for i in positions]
            is_left = steps[0].origin == "test" or steps[0].is_import
            is_left &= all(step.origin != "answer" for step in steps)
            if is_left or (copies_given and name not in subjects and self._is_fixed(name, before)):
                for position in set(positions) - taken:
                    taken.add(position)
                    for other in (step := self.steps[position]).needs:
                        resolve(
                            other, end if isinstance(step.parsed.node, Definition) else position
                        )
            elif name not in found.asked:
                found.asked.append(name)

        for name in snippets.names_in(code).needs:
            resolve(name, end)
        if copies_given and not found.asked:  # then it is about the given names themselves
            return self.needs_of(code, False)
        found.copied = [self.steps[i] for i in sorted(taken | self._seeds(taken))]
        return found

    def defines(self, name: str) -> Step | None:
        """The last statement outside the tests that binds it."""
        own = (step for step in reversed(self.steps) if step.origin != "test")
        return next((step for step in own if name in step.parsed.binds), None)

    def reached(self, names: Iterable[str]) -> list[Parsed]:
        """The notebook's functions and classes on which these names rest."""
        listed, found = list(names), []
        for name in listed:
            if (step := self.defines(name)) and not step.is_import:
                is_code = isinstance(step.parsed.node, Definition) or "lambda" in step.text
                found += [step.parsed] if is_code else []
                listed += step.parsed.reads - set(listed)
        return found

    def keeps_state(self, names: Iterable[str]) -> bool:
        modules = {name for step in self.steps for name, _ in step.parsed.imports}
        return any(each.keeps_state(modules) for each in self.reached(names))

    def _making(self, name: str, end: int) -> list[int]:
        """The statement that last bound it, and those that have changed it since."""
        binders = [i for i in range(end) if name in self.steps[i].parsed.binds]
        if binders and self.steps[binders[-1]].is_import:
            given = [i for i in binders if self.steps[i].is_import]
            given = [i for i in given if self.steps[i].origin != "answer"] or binders[-1:]
            # `import a.b` and `import a.c` each add to `a`.
            parts = {
                self.steps[i].text: i for i in given if f"import {name}." in self.steps[i].text
            }
            return sorted({*parts.values(), given[-1]})
        start = binders[-1] if binders else end
        if binders and isinstance(self.steps[start].parsed.node, Definition):
            return [start]
        return [i for i in range(start, end) if name in self.steps[i].touches]

    def _is_fixed(self, name: str, end: int) -> bool:
        """Whether every student has the same value, which is cheap to make again."""
        if (name, end) not in self._fixed:
            self._fixed[name, end] = True  # for a function that calls itself
            self._fixed[name, end] = all(map(self._is_fixed_step, self._making(name, end)))
        return self._fixed[name, end]

    def _is_fixed_step(self, position: int) -> bool:
        step = self.steps[position]
        parsed, is_function = step.parsed, isinstance(step.parsed.node, ast.FunctionDef)
        if step.origin == "answer" or isinstance(parsed.node, ast.ClassDef) or parsed.binds_later:
            return False
        if step.is_import:
            return True
        if parsed.mentions & USES_CHANCE or any(map(USES_FILES.fullmatch, parsed.mentions)):
            return False
        end = len(self.steps) if is_function else position
        imports = [self.steps[i] for name in step.needs for i in self._making(name, end)]
        packages = {
            root(name) for each in imports if each.is_import for name in each.parsed.modules
        }
        is_cheap = is_function or packages <= _PLAIN_PACKAGES
        return is_cheap and all(self._is_fixed(name, end) for name in step.needs)

    def _subjects(self, code: str) -> set[str]:
        """Given values that an assertion looks at alone, to see that they have not been changed."""
        found, end, own = set[str](), len(self.steps), snippets.names_in(code).binds
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.Assert) or snippets.called(node).startswith("assert"):
                names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
                if not names & own and all(self._is_fixed(name, end) for name in names):
                    found |= names
        return found

    def _seeds(self, taken: set[int]) -> set[int]:
        """Those of earlier tests, where what is copied from them draws random numbers."""
        drawing = [i for i in taken if self.steps[i].parsed.mentions & USES_CHANCE]
        questions = {self.steps[i].question for i in drawing if not self.steps[i].is_import} - {""}
        return {
            i
            for i, step in enumerate(self.steps[: max(drawing, default=0)])
            if step.question in questions and "seed" in step.parsed.mentions
            if isinstance(step.parsed.node, ast.Expr)
        }


class SourceNotebook:
    """The reference's statements, with those of its tests where they share its names."""

    def __init__(self, original: Original) -> None:
        self._original = original
        self.modules = {
            path.removesuffix(".py"): self._read(data.decode(errors="replace"), "given", False)
            for path, data in original.all_files.items()
            if path.endswith(".py")
        }
        given = {ast.dump(each.node) for cell in original.starter for each in statements_of(cell)}
        whole_cells = {cell.source for cell in original.starter}
        self.steps: list[Step] = []
        self.ends: dict[str, int] = {}  # by question: how many steps come before its tests
        self._changers: dict[str, set[str]] = {}  # the notebook's names that its tests change
        self._kept: set[str] = set()  # questions whose tests leave state inside the student's code
        for cell in original.reference:
            if CHECKED in cell.metadata:
                self._add_tests(cell.metadata[CHECKED])
                continue
            for step in self._read(cell.source, "given") if cell.cell_type == "code" else []:
                # Students may edit a value that lies in the same cell as their answer.
                is_editable = cell.source not in whole_cells and not _only_defines(step)
                if not step.is_import or "*" not in cell.source:
                    is_editable |= ast.dump(step.parsed.node) not in given
                if is_editable and step.origin == "given":
                    step.origin = "answer"
                self.steps.append(step)

    def before(self, question: str, is_hidden: bool, code: str) -> tuple[History, str]:
        """The history of a test, and its code without the imports that have joined that."""
        steps = [s for s in self.steps[: self.ends[question]] if is_hidden or not s.is_hidden]
        imports = [node for node in ast.parse(code).body if isinstance(node, Import)]
        if len(imports) == len(ast.parse(code).body):  # then that they work is what it tests
            return History(steps, self.modules), code
        steps += self._read("\n".join(map(ast.unparse, imports)), "test")
        for node in reversed(imports):
            code = snippets.replace_statement(code, node, "")
        return History(steps, self.modules), code

    def is_built_on(self, question: str) -> bool:
        """Whether later cells need what this question's visible test leaves behind."""
        if question in self._kept:
            return True
        later = self.steps[self.ends[question] :]
        own = [step for step in later if step.question == question and not step.is_hidden]
        left = {name for step in own for name in step.parsed.binds}
        for step in self.steps[: self.ends[question]]:
            left -= step.parsed.binds if step.is_import and not step.question else set()
        changed = self._changers.get(question, set())
        for step in later:
            if step.question != question:
                if set(step.needs) & (changed if step.question else changed | left):
                    return True
                left, changed = left - step.parsed.binds, changed - step.parsed.binds
        return False

    def _add_tests(self, question: str) -> None:
        self.ends[question] = len(self.steps)
        if not self._original.tests_share_names:
            return
        history, visible = History(self.steps[:], self.modules), set[str]()
        for test in (each for each in self._original.tests if each.question == question):
            code = test.as_cell
            try:
                needs = snippets.names_in(code).needs
            except SyntaxError:
                continue
            # What a test does to the student's own values happens in the student's notebook.
            asked = history.needs_of(code, False).asked
            students = set(asked) & set(needs)
            if not test.is_hidden and history.keeps_state(asked):
                self._kept.add(question)
            for step in self._read(code, "test"):
                step.question, step.is_hidden = question, test.is_hidden
                if question in self._kept and not (test.is_hidden or _only_defines(step)):
                    step.origin = "answer"  # a copy would run it a second time
                if changed := (step.parsed.binds | step.parsed.changes) & students:
                    self._changers.setdefault(question, set()).update(changed)
                elif not (test.is_hidden and step.text in visible):
                    self.steps.append(step)
                    visible |= set() if test.is_hidden else {step.text}

    def _read(self, code: str, origin: Literal["given", "test"], expand: bool = True) -> list[Step]:
        steps: list[Step] = []
        for parsed in read_statements(code, 0, ""):
            match parsed:
                case Parsed(node=ast.ImportFrom(str(module), [alias])) if expand:
                    steps += self._imports(parsed, module, alias, origin)
                case Parsed(node=ast.Import()):
                    steps.append(Step(parsed, ast.unparse(parsed.node), origin))
                case Parsed():
                    steps.append(Step(parsed, snippets.text_of(parsed.node, code), origin))
        return steps

    def _imports(
        self, parsed: Parsed, module: str, alias: ast.alias, origin: Literal["given", "test"]
    ) -> Iterator[Step]:
        """A star import as one for each name. nose, which today's Python can't run, as unittest."""
        if alias.name == "*":
            for name in self._exported(module):
                yield from self._read(f"from {module} import {name}", origin)
        elif module == "nose.tools" and (method := _unittest_method(alias.name)):
            line = f"{alias.asname or alias.name} = unittest.TestCase().{method}"
            yield from self._read(f"import unittest\n{line}", "test")
        else:
            yield Step(parsed, ast.unparse(parsed.node), origin)

    def _exported(self, module: str) -> list[str]:
        """Those of its names that the notebook uses."""
        if module in self.modules:
            names = {name for step in self.modules[module] for name in step.parsed.binds}
        elif module == "nose.tools":
            names = set(filter(_unittest_method, self._words))
        else:
            try:
                loaded = importlib.import_module(module)
            except Exception:  # the trial will say so, if it matters
                return []
            names = set(getattr(loaded, "__all__", None) or dir(loaded))
        return sorted(name for name in names & self._words if not name.startswith("_"))

    @cached_property
    def _words(self) -> set[str]:
        texts = [cell.source for cell in self._original.reference if cell.cell_type == "code"]
        texts += [each.code for test in self._original.tests for each in test.phrasings]
        return set(re.findall(r"\w+", "\n".join(texts)))


def _only_defines(step: Step) -> bool:
    return isinstance(step.parsed.node, Import | Definition)


def statements_of(cell: NotebookNode) -> list[Parsed]:
    found = read_statements(cell.source, 0, "") if cell.cell_type == "code" else []
    return [each for each in found if isinstance(each, Parsed)]


def _unittest_method(name: str) -> str:
    first, *rest = name.removesuffix("s" if name.endswith("equals") else "").split("_")
    method = _NOSE.get(name) or first + "".join(map(str.title, rest))
    return method if method.startswith("assert") and hasattr(unittest.TestCase, method) else ""
