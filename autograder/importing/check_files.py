"""Lay imported tests out as public.py and hidden.py."""

import ast
import builtins
import contextlib
import itertools
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal

from autograder.data.results import format_points
from autograder.importing import snippets
from autograder.importing.drafts import Draft
from autograder.importing.history import Step
from autograder.importing.original import Original, OriginalTest
from autograder.reading.statements import dotted, root

_PLACES = Decimal("0.0001")
_OWN_NAMES = {"test", "close", "out_of", "abspath", "public", "hidden"}
_WIDTH = 100


def share_points(tests: Iterable[OriginalTest]) -> dict[OriginalTest, Decimal]:
    """Each question's running total is rounded, so three thirds make one."""
    shares: dict[OriginalTest, Decimal] = {}
    totals: dict[str, float] = {}
    for test in tests:
        before = totals.get(test.question, 0)
        after = totals[test.question] = before + test.points
        shares[test] = Decimal(after).quantize(_PLACES) - Decimal(before).quantize(_PLACES)
    return shares


class CheckFiles:
    def __init__(self, original: Original) -> None:
        self._original = original
        self.points = share_points(original.tests)
        self.names: dict[OriginalTest, str] = {}  # of their functions
        self._numbers: dict[OriginalTest, int] = {}
        counts = Counter[str]()
        for test in original.tests:
            stem = re.sub(r"\W", "_", test.question, flags=re.ASCII).removeprefix("test_")
            counts[stem] += 1
            self._numbers[test], self.names[test] = counts[stem], f"test_{stem}_{counts[stem]}"
        if len(set(self.names.values())) < len(self.names):  # as with q1 and q1_1
            self.names = {test: f"{name}_{i}" for i, (test, name) in enumerate(self.names.items())}

    def write(
        self, drafts: Mapping[OriginalTest, Draft], left_out: Mapping[OriginalTest, str]
    ) -> tuple[str, str]:
        """The text of public.py and of hidden.py."""
        public = _Top(_OWN_NAMES | set(self.names.values()), self._original)
        hidden = _Top(public.reserved, self._original, public)
        texts = []
        for top, what in ((public, "that students can run"), (hidden, "that students never see")):
            own = [test for test in drafts if test.is_hidden == (top is hidden)]
            functions = [self._function(test, drafts[test], top) for test in own]
            source = self._original.path.name.replace("\\", "").replace('"', "")
            heading = f'"""Tests {what}. They come from {source}."""'
            parts = [f"{heading}\n\n{top.opening()}".strip(), *top.helpers.values(), *functions]
            if top is hidden:
                parts += [self._commented(test, why) for test, why in left_out.items()]
            texts.append("\n\n\n".join(parts) + "\n")
        return texts[0], texts[1]

    def _function(self, test: OriginalTest, draft: Draft, top: "_Top") -> str:
        options = [snippets.quoted(test.question), f"points={format_points(self.points[test])}"]
        top.authoring.add("test")
        if judge := draft.phrasing.judge:
            options.append(f"judge={judge}")
            top.authoring.add(judge.partition("(")[0])
        options += [f"hint={snippets.quoted(test.hint)}"] if test.hint else []
        options += ["beside=True"] if draft.why_beside else []
        kind = "Hidden test" if test.is_hidden else "Test"
        title = test.title or f"{kind} {self._numbers[test]} of {test.question}."
        lines = ['"""{}"""'.format(title.replace("\\", "\\\\").replace('"', "'"))]
        lines += [f"global {', '.join(draft.shared)}"] if draft.shared else []
        inside = draft.copied if draft.why_beside else top.take(draft)
        setting_up = "\n".join(step.text for step in inside)
        code = "\n\n".join(filter(None, [setting_up, draft.code.strip("\n")]))
        lines += [top.with_paths(code, draft)] if code else []
        why = f"# Beside the student's code, because {draft.why_beside}.\n"
        return (
            f"{why if draft.why_beside else ''}{_call('@test', options)}\n"
            f"{_call(f'def {self.names[test]}', draft.parameters)}:\n"
            + snippets.indent("\n".join(lines))
        )

    def _commented(self, test: OriginalTest, why: str) -> str:
        points = format_points(self.points[test])
        heading = f"Left out: cell {test.cell}, {test.question}, points={points}. {why}"
        lines = [*textwrap.wrap(heading, _WIDTH - 2), "", *test.phrasings[-1].code.splitlines()]
        return "\n".join(f"# {line}".rstrip() for line in lines)


def _call(head: str, arguments: Iterable[str]) -> str:
    if len(line := f"{head}({', '.join(arguments)})") < _WIDTH:
        return line
    return "\n    ".join([f"{head}(", *(f"{each}," for each in arguments)]) + "\n)"


class _Top:
    """The top of a file: the imports and helpers that its tests share."""

    def __init__(self, reserved: set[str], original: Original, public: "_Top | None" = None):
        self.reserved, self._original, self._public = reserved, original, public
        self.authoring: set[str] = set()
        self.helpers: dict[str, str] = {}
        self._imports: set[str] = set()
        self._paths: dict[str, str] = {}
        self._meanings: dict[str, str] = public._meanings if public else {}

    def take(self, draft: Draft) -> list[Step]:
        """Returns the steps that stay in the test. Values do, so that no two runs share one."""
        bound = Counter(name for step in draft.copied for name in self._claims(step))
        local = {*snippets.names_in(draft.code).binds, *draft.parameters}
        local |= {name for name, count in bound.items() if count > 1}
        inside = [step for step in draft.copied if not self._may_share(step)]
        while True:
            local.update(*(step.parsed.binds for step in inside))
            rest = [step for step in draft.copied if step not in inside]
            if not (more := [step for step in rest if local & {*step.needs, *step.parsed.binds}]):
                break
            inside += more
        for step in rest:
            self._share(step, draft)
        return [step for step in draft.copied if step in inside]

    def with_paths(self, code: str, draft: Draft) -> str:
        """The assignment's files are at hand only while this file is loaded."""

        def change(node: ast.AST) -> str | None:
            match node:
                case ast.Call(args=[ast.Constant(str(path)) as first, *_]) if path in draft.paths:
                    if root(dotted(node.func)) in draft.parameters:
                        return None  # the student's code has its own copy
                    name = re.sub(r"\W", "_", path, flags=re.ASCII).strip("_").upper()
                    name = self._paths.setdefault(path, re.sub(r"^(?=\d)", "FILE_", name))
                    written = ast.get_source_segment(code, node) or ""
                    return written.replace(ast.get_source_segment(code, first) or "", name, 1)
            return None

        return snippets.replace(code, change) if draft.paths else code

    def opening(self) -> str:
        lines = self._imports | ({"from os.path import abspath"} if self._paths else set())
        lines |= {f"from autograder.authoring import {name}" for name in self.authoring}
        groups = itertools.groupby(sorted(lines, key=self._rank), lambda line: self._rank(line)[0])
        blocks = ["\n".join(_merged(group)) for _, group in groups]
        paths = [f"{name} = abspath({snippets.quoted(path)})" for path, name in self._paths.items()]
        return "\n\n".join(filter(None, [*blocks, "\n".join(paths)]))

    def _rank(self, line: str) -> tuple[int, bool, str]:
        package = root(line.split()[1])
        group = 2 if package == "autograder" else package not in sys.stdlib_module_names
        return group, line.startswith("from"), line

    @staticmethod
    def _claims(step: Step) -> set[str]:
        """`import a.b` leaves `a` as any other import of it does."""
        return set() if re.fullmatch(r"import [\w.]+", step.text) else step.parsed.binds

    def _may_share(self, step: Step) -> bool:
        is_plain = step.is_import or isinstance(step.parsed.node, ast.FunctionDef)
        return (
            is_plain
            and not any(
                name in self.reserved or hasattr(builtins, name) for name in step.parsed.binds
            )
            and all(self._meanings.get(name, step.text) == step.text for name in self._claims(step))
            and (not step.is_import or self._can_import(step))
        )

    def _can_import(self, step: Step) -> bool:
        """One that fails at the top would take every test with it."""
        files = self._original.all_files
        if all(f"{root(module)}.py" in files for module in step.parsed.modules):
            return True
        with contextlib.suppress(Exception):
            exec(step.text, {})
            return True
        return False

    def _share(self, step: Step, draft: Draft) -> None:
        self._meanings.update(dict.fromkeys(step.parsed.binds, step.text))
        if step.is_import:
            self._imports.add(step.text)
        elif self._public and (name := min(step.parsed.binds)) in self._public.helpers:
            self._imports.add(f"from public import {name}")
        else:
            self.helpers[min(step.parsed.binds)] = self.with_paths(step.text, draft)


def _merged(lines: Iterable[str]) -> Iterable[str]:
    for head, group in itertools.groupby(lines, lambda line: line.partition(" import ")[0]):
        names = [line.partition(" import ")[2] for line in group]
        yield f"{head} import {', '.join(names)}" if head.startswith("from") else head
