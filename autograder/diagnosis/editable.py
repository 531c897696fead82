"""The statements on which an answer rests, as trees that can be edited and compiled again."""

import __future__

import ast
import builtins
import contextlib
import dataclasses
import difflib
import functools
import marshal
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from autograder.data.program import FILENAME_PREFIX, Source, Statement
from autograder.data.results import Place
from autograder.data.settings import Brief
from autograder.diagnosis.sites import Edit, Span, sites_of
from autograder.marking.code import Code
from autograder.reading.statements import Import, Parsed, read_statements
from autograder.reading.syntax import FAILURES

NUMPY = "_np"  # what an edit calls NumPy, whatever the student does
_MOST_NODES = 3000  # in all the statements of one question that are edited
_KEPT_SOURCES = 16
_UNANNOTATED = __future__.annotations.compiler_flag
_IMPORT_NUMPY = ast.parse(f"import numpy as {NUMPY}").body[0]


class Editable:
    """One top-level statement."""

    def __init__(
        self, statement: Statement, parsed: Parsed, source: Source, variables: list[str]
    ) -> None:
        self.statement, self.source, self.node = statement, source, parsed.node
        self.sets = parsed.binds | parsed.changes
        self.tree = ast.Module([parsed.node], [])
        self.sites = sites_of(self.tree, variables)

    def place(self, span: Span) -> Place:
        if span.first == span.last:
            return self.source.place(span.first)
        following = range(span.first + 1, span.last + 1)
        return replace(self.source.place(span.first, following), last_line=span.last)

    def compiled(self, edit: Edit, needs: ast.stmt = _IMPORT_NUMPY) -> Statement | None:
        """None if the edit is not Python. `needs` is the import that it relies on."""
        with contextlib.suppress(*FAILURES), edit.made():
            tree = ast.Module([needs, *self.tree.body], [])
            name = f"{FILENAME_PREFIX}{self.statement.source}"
            code = compile(tree, name, "exec", _UNANNOTATED, dont_inherit=True)
            # Unlike later formats, this one gives equal code equal bytes.
            return replace(self.statement, code=marshal.dumps(code, 2), unannotated=b"")
        return None

    def difference(self, edit: Edit) -> str:
        before = ast.unparse(self.tree).splitlines()
        with edit.made():
            after = ast.unparse(self.tree).replace(f"{NUMPY}.", "np.").splitlines()
        around = int(sorted(before) == sorted(after))  # or a move would show no change
        lines = list(difflib.unified_diff(before, after, n=around, lineterm=""))[2:]
        return "\n".join(line for line in lines if not line.startswith("@@"))


def editables(code: Code, brief: Brief, name: str, *, only_own: bool) -> Iterator[Editable]:
    """Those of this question, the last first. `only_own`: none that answers another question."""
    own = {*brief.names(name), *brief.partners.get(name, ())}
    others = {each for question in brief.questions for each in brief.names(question)}
    wanted = own | (set(code.reaches) - others if only_own else set(code.reaches))
    statements = [each for listed in code.opening.modules.values() for each in listed]
    sources = code.program.sources
    parsed = {
        (source, each.node.lineno, tuple(sorted(each.binds))): each
        for source in {each.source for each in statements} - {-1}
        if sources[source].file not in brief.provided
        for each in _parsed(sources[source].text, source)
    }
    assigned = [
        n for each in parsed.values() if isinstance(each.node, ast.Assign) for n in each.binds
    ]
    variables = sorted(set(assigned) & (wanted | others if name in brief.variables else wanted))
    defined = {*dir(builtins), *others}.union(*(each.binds for each in statements))
    variables += sorted(set(code.reaches) - defined)  # perhaps for a slip in an assignment
    nodes_left = _MOST_NODES
    for statement in reversed(statements):
        found = parsed.get((statement.source, statement.line, statement.binds))
        is_wanted = found and wanted & (found.binds | found.changes)
        if found and is_wanted and (size := len(list(ast.walk(found.node)))) <= nodes_left:
            nodes_left -= size
            yield Editable(statement, found, sources[statement.source], variables)


@functools.lru_cache(_KEPT_SOURCES)
def _parsed(text: str, source: int) -> list[Parsed]:
    """Questions can share the trees, since every edit is undone."""
    statements = read_statements(text, source, "")
    return [s for s in statements if isinstance(s, Parsed) and not isinstance(s.node, Import)]


def with_edited(code: Code, edited: Iterable[Statement | None]) -> Code:
    by_number = {each.number: each for each in edited if each}
    modules = {
        name: [by_number.get(each.number, each) for each in statements]
        for name, statements in code.opening.modules.items()
    }
    # With no versions, no time goes to explaining exceptions that nobody will read.
    return dataclasses.replace(code, opening=replace(code.opening, modules=modules, versions={}))


def up_to_its_snapshot(code: Code) -> Code:
    """What follows a variable's check need not run."""
    main, statements = next(iter(code.opening.modules.items()))
    labels = [each.snapshot for each in statements]
    if not code.reading.snapshot:
        return code
    modules = code.opening.modules | {main: statements[: labels.index(code.reading.snapshot) + 1]}
    return dataclasses.replace(code, opening=replace(code.opening, modules=modules))
