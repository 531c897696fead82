"""The forms that an imported test may take, best first: on our side of the wall, then beside.

The reference can pass a form that would judge a student differently, such as a mock that the
student's code never sees. So what needs the student's own process is told from the text.
"""

import ast
import builtins
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from autograder.importing import snippets
from autograder.importing.history import (
    USES_CHANCE,
    USES_FILES,
    History,
    Needs,
    SourceNotebook,
    Step,
)
from autograder.importing.original import Original, OriginalTest, Phrasing
from autograder.reading.statements import Definition, dotted, root

_SHARES_THE_PROCESS = {
    "it uses a mock": r"(unittest\.)?mock|builtins|pytest\.MonkeyPatch",
    "it reads the student's code": r"inspect|dis|linecache|eval|exec|globals|get_ipython|In|Out",
    "it captures input or output": r"sys\.std\w+|contextlib\.redirect_\w+|IPython|logging|input",
    "it looks at warnings": r"warnings\.catch_warnings|(pytest|numpy\.testing)\.\w*warn\w*",
    "it looks at a figure": r"matplotlib|pylab|plotchecker|seaborn",
    "it measures the student's code": r"time|timeit|tracemalloc|signal|cProfile|sys\.set\w+",
    "it asks which object a value is": r"id|vars|dir|sys\.modules|numpy\.(may_)?shares?_memory",
}
_PROXIED = re.compile(r"__(init|len|getitem|setitem|iter|next|bool|str|call|repr)__|(?!__).*")
_NAMESPACE = re.compile(r"\b(?:dir|vars|locals|globals)\(\)")
_IS_DEFINED = re.compile(rf"""["'](\w+)["'] in {_NAMESPACE.pattern}(?:\.keys\(\))?""")
_PLAIN_TYPE = re.compile(r"(np|numpy|pd|pandas)\..*")


@dataclass(frozen=True)
class Draft:
    """A test's function, before it is laid out in a file."""

    phrasing: Phrasing
    code: str
    copied: tuple[Step, ...]
    parameters: tuple[str, ...]
    why_beside: str = ""
    shared: tuple[str, ...] = ()  # the student's global names that it must see or set as they are
    paths: tuple[str, ...] = ()  # the assignment's files that it opens


def drafts_of(test: OriginalTest, original: Original, notebook: SourceNotebook) -> list[Draft]:
    """It raises SyntaxError if the test is not plain Python."""
    found: dict[object, Draft] = {}
    for phrasing in test.phrasings:
        history, code = notebook.before(test.question, test.is_hidden, phrasing.code)
        code = _spell_out_names(code.strip("\n"), history)
        placed = [_Placing(original, test, history, code, copies) for copies in (True, False)]
        ours = [each.on_our_side(phrasing) for each in placed if not each.why_beside()]
        for draft in ours + [each.beside(phrasing) for each in placed]:
            found.setdefault((draft.code, draft.parameters, bool(draft.why_beside)), draft)
    for draft in found.values():  # or one test that can't be a function would spoil the file
        body = "\n".join([*(step.text for step in draft.copied), draft.code, "pass"])
        compile(f"def test():\n{snippets.indent(body)}", "<test>", "exec", dont_inherit=True)
    return list(found.values())


def _spell_out_names(code: str, history: History) -> str:
    """Inside a function, `dir()` no longer lists the notebook's names."""
    are_answers = all(map(history.defines, _IS_DEFINED.findall(code)))
    if are_answers and not _NAMESPACE.search(_IS_DEFINED.sub("", code)):
        return _IS_DEFINED.sub(r"\1 is not ...", code)
    return _NAMESPACE.sub("globals()", code)


class _Placing:
    def __init__(
        self, original: Original, test: OriginalTest, history: History, code: str, copies: bool
    ) -> None:
        self._original, self._history = original, history
        self._needs: Needs = history.needs_of(code, copies)
        absent = [f"{name} = None" for name in self._needs.missing if name in test.optional]
        self._code = "\n".join([*absent, code])
        self._whole = "\n".join([*(step.text for step in self._needs.copied), self._code])
        self._reached = history.reached(self._needs.asked)
        self._imports = dict(pair for step in self._needs.copied for pair in step.parsed.imports)
        self._names = snippets.names_in(self._whole)
        self._own_nodes = set(ast.walk(tree := ast.parse(self._whole)))
        self._nodes = list(ast.walk(tree))
        for step in list(self._helpers()):
            self._imports = dict(step.parsed.imports) | self._imports
            self._nodes += ast.walk(step.parsed.node)

    def on_our_side(self, phrasing: Phrasing) -> Draft:
        paths = [path for node in self._nodes if (path := self._file_opened(node))]
        copied, asked = tuple(self._needs.copied), tuple(self._needs.asked)
        return Draft(phrasing, self._code, copied, asked, paths=tuple(dict.fromkeys(paths)))

    def beside(self, phrasing: Phrasing) -> Draft:
        shared, opening = self._replaced(), []
        for each in self._reached:  # the student's code may bind it anew
            shared |= (each.binds_later | each.changes_later) & set(self._needs.asked)
        named = {node.value for node in self._nodes if isinstance(node, ast.Constant)}
        looked_up = named if "globals()" in self._code else ()
        shared |= {n for n in looked_up if isinstance(n, str) and self._is_students(n)}
        if self._uses("matplotlib|pylab"):  # as Jupyter does after each cell
            opening.append('__import__("matplotlib.pyplot").pyplot.close("all")')
        if "random" in self._original.before_each_cell and self._draws():
            opening.append(self._original.before_each_cell.replace("; ", "\n"))
        return Draft(
            phrasing,
            "\n".join([*opening, self._code]),
            tuple(dict.fromkeys(s for each in self._needs.copied for s in self._brought(each))),
            tuple(name for name in self._needs.asked if name not in shared),
            self.why_beside() or "it needs the student's own objects, not copies",
            tuple(sorted(shared)),
        )

    def why_beside(self) -> str:
        if replaced := self._replaced():
            return f"it replaces {min(replaced)}, which the student's code may use"
        for why, pattern in _SHARES_THE_PROCESS.items():
            if self._uses(pattern):
                return why
        if self._draws() and "random" in self._original.before_each_cell:
            return "it relies on the seed of each cell"
        if any(snippets.called(node) == "seed" for node in self._nodes) and (
            self._student_draws() or not self._draws_itself()
        ):
            return "it seeds the student's random numbers"
        return next(filter(None, map(self._why_not_ours, self._nodes)), "")

    def _why_not_ours(self, node: ast.AST) -> str:
        match node:
            case ast.Attribute(owner, _, ast.Store() | ast.Del()) | ast.Call(
                ast.Name("setattr" | "delattr"), [owner, *_]
            ) if root(dotted(owner)) in self._imports:
                return "it patches a module"
            case ast.Attribute(attr=name) | ast.Call(
                ast.Name("hasattr" | "getattr"), [_, ast.Constant(str(name)), *_]
            ) if name.startswith("_") or name in ("base", "flags"):
                if not dotted(getattr(node, "value", node)).startswith("self"):
                    return f"it looks at {name}"
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]) if not (
                isinstance(right, ast.Constant) or snippets.called(left) == "type"
            ):
                return "it asks which object a value is"
            case ast.Compare(ast.Call(ast.Name("type")), _, [right]) if not _is_plain_type(right):
                return "it compares the type of an object"
            case ast.Call() if self._opens_unknown_file(node):
                return "it uses files in the student's folder"
            case ast.Not() | ast.NotEq() | ast.NotIn() | ast.Try() if self._has_operators():
                return "it may rely on the operators of the student's class"
        return ""

    def _brought(self, step: Step) -> list[Step]:
        """A worker has a helper module only if the notebook imports it, so the code goes along."""
        match step.parsed.node:
            case ast.ImportFrom(str(module), [ast.alias(name, None)]) if step.origin == "test":
                if module in self._history.modules:
                    return _closure(self._history.modules[module], {name}) or [step]
        return [step]

    def _helpers(self) -> Iterator[Step]:
        """What it uses of the modules that come with the notebook."""
        used = {node.attr for node in self._nodes if isinstance(node, ast.Attribute)}
        for full in list(self._imports.values()):
            steps = self._history.modules.get(root(full), [])
            yield from _closure(steps, used | {full.rpartition(".")[2]})

    def _uses(self, pattern: str) -> bool:
        return any(re.fullmatch(rf"({pattern})(\..*)?", name) for name in self._library_names)

    @cached_property
    def _library_names(self) -> set[str]:
        """What it uses of modules and of the built-ins, by their full names."""
        known = {*self._imports, *self._names.needs} - {*self._needs.asked}
        parts = (dotted(node).partition(".") for node in self._nodes)
        return {
            self._imports.get(head, head) + dot + rest for head, dot, rest in parts if head in known
        }

    def _is_students(self, name: str) -> bool:
        step = self._history.defines(name)
        return bool(step and (step.origin == "answer" or not step.is_import))

    def _replaced(self) -> set[str]:
        """In nbgrader a test's names are the notebook's, so it can change what a function sees."""
        if not (self._original.tests_share_names and self._reached):
            return set()
        left = [step.text for step in self._needs.copied if step.question and not step.is_import]
        own = {name for code in [*left, self._code] for name in snippets.names_in(code).binds}
        read = {name for each in self._reached for name in each.reads}
        deleted = {n.id for n in self._nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Del}
        return {
            name
            for name in own
            if (step := self._history.defines(name)) or hasattr(builtins, name) or name in read
            if name in read
            or (step and (name in deleted or isinstance(step.parsed.node, Definition)))
            or (not step and re.search(rf"\bdef {name}\b|\b{name} = (None|lambda)", self._code))
        }

    def _draws_itself(self) -> bool:
        calls = [node for node in self._nodes if isinstance(node, ast.Call)]
        return any(
            snippets.called(call) != "seed" and USES_CHANCE & set(dotted(call.func).split("."))
            for call in calls
        )

    def _student_draws(self) -> bool:
        return any(each.mentions & USES_CHANCE for each in self._reached)

    def _draws(self) -> bool:
        return self._draws_itself() or self._student_draws()

    def _has_operators(self) -> bool:
        classes = [each.node for each in self._reached if isinstance(each.node, ast.ClassDef)]
        members = [member for each in classes for member in each.body]
        return any(not _PROXIED.fullmatch(getattr(member, "name", "")) for member in members)

    def _is_library_call(self, call: ast.Call) -> bool:
        first = root(dotted(call.func))
        return first not in self._needs.asked and (first in self._imports or first == "open")

    def _file_opened(self, node: ast.AST) -> str:
        """One of the assignment's, if this call reads it by name."""
        match node:
            case ast.Call(args=[ast.Constant(str(path)), *rest]) if self._is_library_call(node):
                files = self._original.all_files
                modes = [each.value for each in rest if isinstance(each, ast.Constant)]
                is_written = {"w", "wb", "a"} & {*modes} or "save" in snippets.called(node)
                is_in_test = node in self._own_nodes  # and not in a helper module
                if posixpath.normpath(path) in files and is_in_test and not is_written:
                    return path
        return ""

    def _opens_unknown_file(self, call: ast.Call) -> bool:
        name = snippets.called(call)
        is_own = name in self._needs.asked or name.startswith("load_") or not call.args
        if is_own or not USES_FILES.fullmatch(name) or self._file_opened(call):
            return False
        # As in `json.load(file)`, whose file was opened by another call.
        items = [node for node in self._nodes if isinstance(node, ast.withitem)]
        opened = {dotted(each.optional_vars) for each in items if each.optional_vars}
        return not (dotted(call.args[0]) in opened or self._file_opened(call.args[0]))


def _closure(steps: list[Step], names: set[str]) -> list[Step]:
    """Those of a module's statements on which these names rest."""
    while True:
        found = [step for step in steps if step.parsed.binds & names]
        if (reached := names.union(*(step.parsed.reads for step in found))) == names:
            return found
        names = reached


def _is_plain_type(node: ast.expr) -> bool:
    names = list(map(ast.unparse, getattr(node, "elts", [node])))
    return all(hasattr(builtins, name) or _PLAIN_TYPE.fullmatch(name) for name in names)
