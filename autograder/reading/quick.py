"""The quick reading: the imports, definitions and assignments that a question reaches by name.

It lets a right answer skip the scratch code, and forgives what scratch code does to it. It need not
be complete, because a question that fails here is tried again after the whole file has run.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from autograder.reading import definitions
from autograder.reading.library import Library, Module
from autograder.reading.statements import AnyAssign, Definition, Import, Parsed, root


class Selection:
    def __init__(self, library: Library, main: Module, question: str) -> None:
        self._library, self._main, self._question = library, main, question
        self._taken: dict[Module, set[Parsed]] = {}
        self._makers: dict[Module, set[str]] = {}  # names whose call may return a function
        self._holders: dict[Module, set[str]] = defaultdict(set)  # tables and objects made of those
        self._changers: dict[Module, dict[str, list[Parsed]]] = {}
        self._mentioned = {question}  # a helper module may be asked for any of these
        self._pending = [(main, question)]
        self.needs: set[tuple[Module, str]] = set()
        self.functions: dict[Module, set[str]] = defaultdict(set)  # the needs that are code
        # Code below the answer may experiment with what it reads.
        own = [each for each in main.binders.get(question, ()) if not _is_stub(each)]
        self._end = (own[-1].source, own[-1].node.lineno) if own else (len(library.sources), 0)
        self._enter(main)
        while self._pending:
            if (need := self._pending.pop()) not in self.needs:
                self.needs.add(need)
                for statement in self._providers(*need):
                    self._take(need[0], statement)

    @property
    def statements(self) -> dict[Module, list[Parsed]]:
        """In the file's order, but libraries' star imports come first, so as to replace nothing."""

        def turn(module: Module, statement: Parsed) -> int:
            is_star = isinstance(statement.node, Import) and not statement.binds
            if not is_star or any(self._library.imported_by(statement, module)):
                return 2
            return 0 if self._is_below(module, statement) else 1

        return {
            module: sorted((s for s in module.statements if s in taken), key=partial(turn, module))
            for module, taken in self._taken.items()
        }

    @property
    def reaches(self) -> set[str]:
        """The global names that the question uses, whether or not they are defined."""
        read = {name for taken in self._taken.values() for each in taken for name in each.reads}
        asked = {name for module, name in self.needs if name in module.binders}
        return read | asked

    def _enter(self, module: Module) -> None:
        if module in self._taken:
            return
        self._taken[module] = set()
        self._changers[module] = defaultdict(list)
        self._makers[module] = {
            name
            for name, binders in module.binders.items()
            if name not in self._library.brief.questions
            and any(self._is_own_code(module, statement) for statement in binders)
        }
        for statement in module.statements:
            if isinstance(statement.node, AnyAssign) and statement.reads & self._makers[module]:
                self._holders[module] |= statement.binds
            for name in _changed_by(statement.node):
                self._changers[module][name].append(statement)
        if module is not self._main:
            self._pending += [(module, name) for name in self._mentioned]
        self._pending.append((module, "*"))

    def _take(self, module: Module, statement: Parsed) -> None:
        if statement in self._taken[module]:
            return
        self._taken[module].add(statement)
        self._pending += [(module, name) for name in statement.reads]
        if statement.reads & definitions.REACHES_BY_TEXT:
            words = re.findall(r"\w+", " ".join(statement.strings))
            self._pending += [(module, word) for word in words]
        fresh = statement.mentions - self._mentioned
        self._mentioned |= fresh
        helpers = self._taken.keys() - {self._main}
        self._pending += [(helper, name) for helper in helpers for name in fresh]
        for helper in self._library.imported_by(statement, module):
            self._enter(helper)

    def _providers(self, module: Module, name: str) -> Iterator[Parsed]:
        binders = module.binders.get(name, [])
        if name == "*":
            yield from binders
            return
        values = [value for each in binders for value in definitions.bound_to(each.node, name)]
        is_defined = any(isinstance(value, Definition | ast.Lambda) for value in values)
        is_imported = any(name in dict(each.imports) for each in binders)
        if is_defined or name == self._question:
            self.functions[module].add(name)
            yield from self._code_providers(module, name)
        elif is_imported or hasattr(builtins, name):
            # `sum = 0` below a function that calls `sum` is scratch.
            code = [each for each in binders if self._binds_code(module, each, name)]
            yield from self._data_providers(module, name, code)
        else:
            yield from self._data_providers(module, name, binders)
        if not is_imported or name in self._makers[module]:  # a library is left as it is
            changers = self._changers[module].get(name, ())
            yield from (
                each
                for each in changers
                if self._is_set_up(module, each) or (is_defined and self._sets_code(module, each))
            )

    def _sets_code(self, module: Module, statement: Parsed) -> bool:
        value = statement.node.value if isinstance(statement.node, ast.Assign) else None
        return isinstance(value, ast.Lambda) or getattr(value, "id", "") in self._makers[module]

    def _code_providers(self, module: Module, name: str) -> list[Parsed]:
        """Every definition, wherever it stands, so that the last one that runs is in force."""
        chosen: list[Parsed] = []
        binders = module.binders.get(name, [])
        for statement in binders:
            is_code = not _is_stub(statement) and self._binds_code(module, statement, name)
            if is_code and (not chosen or self._replaces(module, statement, chosen[-1], name)):
                chosen.append(statement)
        return chosen or binders

    def _data_providers(self, module: Module, name: str, binders: list[Parsed]) -> list[Parsed]:
        """The first plain statement that binds it, and those that go on setting it up."""
        plain = [s for s in binders if isinstance(s.node, AnyAssign | Import) and not s.is_guarded]
        return plain[:1] + [each for each in plain[1:] if self._is_set_up(module, each)] or binders

    def _binds_code(self, module: Module, statement: Parsed, name: str) -> bool:
        makers = (self._makers[module] | self._holders[module]) - {name}
        values = definitions.bound_to(statement.node, name)
        is_imported = name in dict(statement.imports)
        return is_imported or any(definitions.may_be_code(value, makers) for value in values)

    def _replaces(self, module: Module, statement: Parsed, earlier: Parsed, name: str) -> bool:
        """A skeleton or a library replaces no definition, and nor does an experiment's namesake."""
        if origin := dict(statement.imports).get(name):
            helpers, rest = self._library.resolve(origin, module)
            return bool(helpers and definitions.find(self._library, helpers[-1], rest).home)
        if isinstance(statement.node, ast.For) and name != self._question:
            return False
        return not definitions.are_namesakes(earlier.node, statement.node)

    def _is_set_up(self, module: Module, statement: Parsed) -> bool:
        """Whether it runs none of the student's functions, and is no experiment."""
        own = self._makers[module] | self._library.brief.questions.keys()
        runs_own = any(is_called and root(chain) in own for chain, is_called in statement.chains)
        return not (runs_own or statement.is_guarded or self._is_below(module, statement))

    def _is_below(self, module: Module, statement: Parsed) -> bool:
        """Whether it is in a later cell, or converts a result, as `log = np.array(log)` does."""
        converts = isinstance(statement.node, ast.Assign) and statement.binds & statement.reads
        position = statement.source, statement.node.lineno if converts else 0
        return module is self._main and position > self._end

    def _is_own_code(self, module: Module, statement: Parsed) -> bool:
        if isinstance(statement.node, Import):
            return any(self._library.imported_by(statement, module))
        value = getattr(statement.node, "value", None)
        return isinstance(statement.node, Definition) or isinstance(value, ast.Lambda)


def _is_stub(statement: Parsed) -> bool:
    return isinstance(statement.node, Definition) and definitions.is_stub(statement.node)


def _changed_by(node: ast.stmt) -> Iterator[str]:
    """The names that a statement changes in place: `table` in `table[0].a = 1` or `table.f()`."""
    targets: list[ast.expr] = []
    if isinstance(node, AnyAssign):
        targets += node.targets if isinstance(node, ast.Assign) else [node.target]
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        targets.append(node.value.func)
    for target in targets:
        owner = target
        while isinstance(owner, ast.Attribute | ast.Subscript):
            owner = owner.value
        if owner is not target and isinstance(owner, ast.Name):
            yield owner.id
