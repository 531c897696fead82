"""Which statements a value comes from, as far back as values that are known to be right."""

import ast
import functools
import itertools
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from autograder.data.results import Place
from autograder.diagnosis.editable import Editable
from autograder.diagnosis.sites import Edit, Span, names_in, only_speaks
from autograder.reading.statements import Definition, changed_by, dotted

_LOOPS = (ast.For, ast.While)
_JUMPS = (ast.Break, ast.Continue, ast.Return)
# These hand values on, and work nothing out.
_CARRIERS = {"range", "len", "zip", "enumerate", "list", "tuple", "array", "asarray", "append"}


class Flow:
    def __init__(self, editables: list[Editable]) -> None:
        self._editables = editables
        self._parents: dict[ast.AST, ast.AST] = {}
        self._homes: dict[ast.stmt, Editable] = {}
        self._setters: dict[str, list[ast.stmt]] = defaultdict(list)
        self._needs = functools.cache(lambda node: list(self._rests_on(node)))
        for editable in editables:
            for node in ast.walk(editable.node):
                self._parents |= dict.fromkeys(ast.iter_child_nodes(node), node)
                if isinstance(node, ast.stmt) and not only_speaks(node):
                    self._homes[node] = editable
                    for name in set_by(node):
                        self._setters[name].append(node)
                if isinstance(node, ast.ClassDef):  # methods read its variables through `self`
                    self._setters["self"] += (e for e in node.body if isinstance(e, ast.Assign))
        # To change an item that a loop hands out, or a value under a second name, changes both.
        for alias, original in {pair for each in self._homes for pair in _aliases(each)}:
            changing = [each for each in self._homes if alias in changed_by(each)]
            self._setters[original] += changing

    @property
    def statements(self) -> list[ast.stmt]:
        return list(self._homes)

    def place(self, statement: ast.stmt) -> Place:
        return self._homes[statement].place(Span.of(statement))

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(each for each in (node, *self._around(node)) if isinstance(each, ast.stmt))

    def guard_of(self, statement: ast.stmt) -> ast.stmt:
        """The innermost `if` that decides whether it runs. With none, the statement itself."""
        return next((e for e in self._around(statement) if isinstance(e, ast.If)), statement)

    def results(self, names: Iterable[str]) -> list[ast.stmt]:
        """The statements that give these top-level names their values, or their calls theirs."""
        setters = [each for name in names for each in self._setters.get(name, ())]
        return [found for s in setters if not self._function_of(s) for found in self._giving(s)]

    def sources(self, nodes: Iterable[ast.AST], right: Container[ast.AST]) -> set[ast.stmt]:
        """The statements that these rest on, theirs included. What is `right` rests on none."""
        waiting, seen = list(nodes), set[ast.AST]()
        found = {self.statement_of(node) for node in waiting}
        while waiting:
            if (node := waiting.pop()) not in seen:
                seen.add(node)
                waiting += (each for each in self._needs(node) if each not in right)
        return self._homes.keys() & (found | seen)

    def last_work(self, statements: Iterable[ast.stmt]) -> set[ast.stmt]:
        """Those of them that work something out. For the rest, the same of their setters."""
        waiting, found = list(statements), set()
        for statement in waiting:  # the list grows
            if works_out(statement, right=()):
                found.add(statement)
                continue
            waiting += (each for each in self.feeding(statement) if each not in waiting)
        return found

    def feeding(self, statement: ast.stmt) -> list[ast.stmt]:
        """Those that set the variables which it reads."""
        nodes = (node for part in parts_of(statement) for node in ast.walk(part))
        reads = (node for node in nodes if isinstance(node, ast.Name))
        return list(dict.fromkeys(each for read in reads for each in self.setters(read)))

    def is_starting_value(self, node: ast.expr) -> bool:
        """Whether it is given to a variable that other statements change."""
        own = self._parents[node]
        names = set_by(own) if isinstance(own, ast.Assign) else ()
        return any(len(self._setters[name]) > 1 for name in names)

    def left_unread(self, edit: Edit) -> list[ast.stmt]:
        """The functions' assignments whose values are no longer read once this edit is made."""

        def reads() -> set[str]:
            nodes = (node for each in self._editables for node in ast.walk(each.node))
            return {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Load}

        with edit.made():
            still_read = reads()
        setters = (each for name in sorted(reads() - still_read) for each in self._setters[name])
        return [
            each for each in setters if isinstance(each, ast.Assign) and self._function_of(each)
        ]

    def setters(self, read: ast.Name) -> Iterator[ast.stmt]:
        """The statements whose value it may get."""
        around = [read, *self._around(read)]
        if any(read.id in _own_variables(each) for each in around):
            return
        function, loops = self._function_of(read), [e for e in around if isinstance(e, _LOOPS)]
        for setter in self._setters.get(read.id, ()):
            home = self._function_of(setter)
            if home is not function:
                is_reached = not home or home in around or read.id == "self"
                # An inner function can change a value of the one around it.
                is_inner = any(each is function for each in self._around(setter))
                is_reached |= is_inner and read.id in changed_by(setter)
            elif self._homes[setter] is not self._homes.get(self.statement_of(read)):
                is_reached = True
            else:
                is_reached = setter.lineno < self.statement_of(read).lineno
                is_reached |= any(each in loops for each in self._around(setter))
            if is_reached:
                yield from self._giving(setter)

    def callers(self, read: ast.Name) -> set[ast.stmt]:
        """For a parameter of a helper, the statements that call the helper."""
        return set(map(self.statement_of, self._passed_to(read))) & self._homes.keys()

    def _rests_on(self, node: ast.AST) -> Iterator[ast.AST]:
        if isinstance(node, ast.Name):
            if type(node.ctx) is ast.Load or isinstance(self._parents[node], ast.AugAssign):
                yield from (*self.setters(node), *self._passed_to(node))
            return
        yield from parts_of(node)
        if isinstance(node, ast.stmt):
            block = self._parents.get(node)
            yield from [block] if block and not isinstance(block, Definition) else ()
        if isinstance(node, _LOOPS):
            yield from (each for each in ast.walk(node) if isinstance(each, _JUMPS))

    def _passed_to(self, read: ast.Name) -> Iterator[ast.AST]:
        """For a variable of a comprehension, or a parameter: what may be passed as its value."""
        for scope in self._around(read):
            if read.id in _own_variables(scope):
                yield from getattr(scope, "generators", parts_of(self.statement_of(read)))
            elif isinstance(scope, ast.FunctionDef) and read.id in _parameters(scope):
                for node in self._parents:
                    if isinstance(node, ast.Call) and dotted(node.func).endswith(scope.name):
                        yield from (*node.args, *node.keywords)

    def _giving(self, setter: ast.stmt) -> list[ast.stmt]:
        """For a function, the statements that return; for one that has none, all of them."""
        if not isinstance(setter, Definition):
            return [setter]
        inside = [each for each in self._homes if setter in self._around(each)]
        own = [e for e in inside if isinstance(e, ast.Return) and self._function_of(e) is setter]
        return [each for each in own if each.value] or inside

    def _around(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            yield (node := self._parents[node])

    def _function_of(self, node: ast.AST) -> ast.AST | None:
        return next((each for each in self._around(node) if isinstance(each, Definition)), None)


def parts_of(node: ast.AST) -> list[ast.AST]:
    """What it is made of. For a statement with a block, that is its first line."""
    children = [] if isinstance(node, Definition) else ast.iter_child_nodes(node)
    return [
        each for each in children if isinstance(each, ast.expr | ast.keyword | ast.comprehension)
    ]


def works_out(node: ast.AST, right: Container[ast.AST]) -> bool:
    """Whether it makes a value that is not known to be right, and does not just hand one on."""
    if node in right:
        return False
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in _CARRIERS:
            return any(works_out(each, right) for each in node.args)
        case ast.Constant(value):
            return not (value is None or isinstance(value, bool))
        case ast.AugAssign() | ast.Delete() | ast.Break() | ast.Continue():
            return True
        case ast.stmt() | ast.Name() | ast.Tuple() | ast.List() | ast.Dict():
            return any(works_out(each, right) for each in parts_of(node))
    return True


def set_by(statement: ast.stmt) -> set[str]:
    """The names that it binds, or whose values it may change in place."""
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Expr(ast.Call(_, [ast.Name(first), *_]) as call) if not _is_method(call):
            return {first}  # as in `random.shuffle(rows)`
    inside = [node for part in parts_of(statement) if _is_set(part) for node in ast.walk(part)]
    return {_owner(node) for node in inside if _is_set(node)}.union(changed_by(statement))


def _aliases(statement: ast.stmt) -> Iterator[tuple[str, str]]:
    """Each name that it binds, with the names whose values or items that may then stand for."""
    match statement:
        case ast.For(target, source) | ast.Assign([target], ast.Name() as source):
            new, old = names_in(target), names_in(source)
            yield from () if isinstance(target, ast.Subscript) else itertools.product(new, old)


def _owner(target: ast.AST) -> str:
    """`table` for `table[0].a`."""
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    return dotted(target)


def _is_method(call: ast.Call) -> bool:
    """Whether it is one that changes its owner, and not its argument."""
    name = getattr(call.func, "attr", "")
    return any(hasattr(kind, name) for kind in (list, dict, set))


def _is_set(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _parameters(function: ast.Lambda | ast.FunctionDef) -> set[str]:
    return {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}


def _own_variables(node: ast.AST) -> set[str]:
    """Those of a lambda or a comprehension."""
    if isinstance(node, ast.Lambda):
        return _parameters(node)
    targets = [each.target for each in getattr(node, "generators", ())]
    return set().union(*map(names_in, targets))
