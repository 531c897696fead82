"""A source as top-level statements, and the names that each of them mentions."""

import __future__

import ast
import dis
from collections import defaultdict
from collections.abc import Collection, Container, Iterator
from functools import cached_property
from types import CodeType

from autograder.data.program import FILENAME_PREFIX
from autograder.reading.backport import Python
from autograder.reading.syntax import FAILURES, Broken, diagnose, parse

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
AnyAssign = ast.Assign | ast.AnnAssign | ast.AugAssign
Import = ast.Import | ast.ImportFrom

_UNANNOTATED = __future__.annotations.compiler_flag
_MAIN_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")
_NAME_OPERATIONS = {
    dis.opmap[name]: name
    for name in ("LOAD_NAME", "LOAD_GLOBAL", "STORE_NAME", "STORE_GLOBAL", "EXTENDED_ARG")
}


class Parsed:
    """One top-level statement, with all that is written inside it."""

    def __init__(self, node: ast.stmt, source: int, is_guarded: bool) -> None:
        self.node = node
        self.source = source
        self.is_guarded = is_guarded  # it stands under `if __name__ == "__main__"`
        self.code = self.compile(_UNANNOTATED)
        self.reads: set[str] = set()  # global names
        self.binds: set[str] = set()  # global names that running it may set
        self.binds_later: set[str] = set()  # those that its functions declare global and set
        self.mentions: set[str] = set()  # global names and attributes alike
        self.strings: set[str] = set()
        self.chains: set[tuple[str, bool]] = set()  # such as `np.abs`, and whether it is called
        self.imports: list[tuple[str, str]] = []  # a name or "*", and the dotted name it stands for
        self.modules: set[str] = set()  # dotted names of what it imports
        self.tried: set[str] = set()  # packages that it imports under `try`
        self.catches = self.sets_attributes = self.has_annotations = False
        self._scan_code(self.code)
        self._scan_tree()

    def compile(self, flags: int = 0) -> CodeType:
        tree, flags = ast.Module([self.node], []), flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        return compile(tree, f"{FILENAME_PREFIX}{self.source}", "exec", flags, dont_inherit=True)

    @property
    def is_plain_function(self) -> bool:
        """Whether it defines a function that has no decorator and only constants as defaults."""
        if not isinstance(self.node, ast.FunctionDef) or self.node.decorator_list:
            return False
        defaults = filter(None, [*self.node.args.defaults, *self.node.args.kw_defaults])
        return all(map(is_constant, defaults))

    @cached_property
    def changes(self) -> set[str]:
        """The names that running it may change in place."""
        inner = [] if isinstance(self.node, Definition) else ast.walk(self.node)
        return {name for node in inner if isinstance(node, ast.stmt) for name in changed_by(node)}

    @cached_property
    def changes_later(self) -> set[str]:
        """The global names that its functions may change in place."""
        inner = ast.walk(self.node) if isinstance(self.node, Definition) else []
        statements = (node for node in inner if isinstance(node, ast.stmt))
        return {name for node in statements for name in changed_by(node)} & self.reads

    def keeps_state(self, modules: Container[str]) -> bool:
        """Whether one call of what it defines may leave something for the next."""
        return (
            bool(self.binds_later)
            or any(name not in modules for name in self.changes_later)
            or isinstance(self.node, Definition)
            and any(map(_holds_state, ast.walk(self.node)))
        )

    def _scan_code(self, code: CodeType) -> None:
        """The compiler knows which names are global. `dis` would tell, at ten times the cost."""
        self.mentions.update(code.co_names)
        raw, high = code.co_code, 0
        for operation, argument in zip(raw[::2], raw[1::2]):
            if name := _NAME_OPERATIONS.get(operation):
                argument |= high
                if name == "EXTENDED_ARG":
                    high = argument << 8
                    continue
                if name.startswith("LOAD"):
                    self.reads.add(code.co_names[argument >> (name == "LOAD_GLOBAL")])
                elif code is self.code:
                    self.binds.add(code.co_names[argument])
                elif name == "STORE_GLOBAL":
                    self.binds_later.add(code.co_names[argument])
            high = 0
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self._scan_code(constant)

    def _scan_tree(self) -> None:
        pending: list[ast.AST] = [self.node]
        while pending:
            match node := pending.pop():
                case ast.Name(name):
                    self.chains.add((name, False))
                    continue
                case ast.Constant(value):
                    if isinstance(value, str):
                        self.strings.add(value)
                    continue
                case ast.Call(callee) if chain := dotted(callee):
                    self.chains.add((chain, True))
                    pending += [*node.args, *node.keywords]
                    continue
                case ast.Attribute(owner, _, context):
                    if type(context) is not ast.Load and dotted(owner) != "self":
                        self.sets_attributes = True
                    if chain := dotted(node):
                        self.chains.add((chain, False))
                        continue
                case ast.Expr(ast.Constant()):  # a docstring
                    continue
                case ast.arg(annotation=ast.expr()) | ast.FunctionDef(returns=ast.expr()):
                    self.has_annotations = True
                case ast.AnnAssign():
                    self.has_annotations = True
                case ast.Import() | ast.ImportFrom():
                    self._note_import(node)
                case ast.Try():
                    self.catches = True
                    self.tried |= imported_packages(*node.body)
            pending += ast.iter_child_nodes(node)

    def _note_import(self, node: Import) -> None:
        for alias, module in zip(node.names, _imported(node)):
            self.modules.add(module)
            if isinstance(node, ast.Import) and not alias.asname:
                self.imports.append((root(module), root(module)))
            else:
                self.imports.append((alias.asname or alias.name, module))


def checks(statement: Parsed) -> set[str]:
    """The questions of an Otter `grader.check`."""
    return statement.strings if ("grader.check", True) in statement.chains else set()


def imported_chains(statements: Collection[Parsed]) -> Iterator[tuple[str, bool]]:
    """Each use of an imported name in full (`numpy.abs` for `np.abs`), and whether it is called."""
    origins = defaultdict(set)
    for statement in statements:
        for name, origin in statement.imports:
            origins[name].add(origin)
    for statement in statements:
        for chain, is_called in statement.chains:
            for origin in origins.get(root(chain), ()):
                yield origin + chain.removeprefix(root(chain)), is_called


def _holds_state(node: ast.AST) -> bool:
    match node:
        case ast.ClassDef(body=body):
            return any(isinstance(each, AnyAssign) and each.value for each in body)
        case ast.arguments(defaults=defaults):
            return any(isinstance(each, ast.List | ast.Dict | ast.Set) for each in defaults)
    return isinstance(node, ast.Nonlocal)


def changed_by(node: ast.stmt) -> Iterator[str]:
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


def root(chain: str) -> str:
    return chain.partition(".")[0]


def dotted(node: ast.AST) -> str:
    """`np.linalg.norm` as a string; empty if the expression is anything but a dotted name."""
    attributes = ""
    while isinstance(node, ast.Attribute):
        attributes, node = f".{node.attr}{attributes}", node.value
    return node.id + attributes if isinstance(node, ast.Name) else ""


def is_constant(node: ast.expr | None) -> bool:
    """Whether it is a number, a string, None or a bool."""
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def imported_packages(*trees: ast.AST) -> set[str]:
    imports = [node for tree in trees for node in ast.walk(tree) if isinstance(node, Import)]
    return {root(module) for node in imports for module in _imported(node)}


def _imported(node: Import) -> list[str]:
    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
    return [prefix + alias.name for alias in node.names]


def read_statements(
    text: str, source: int, package: str, python: Python = None
) -> list[Parsed | Broken]:
    """`package` is the one that relative imports start from."""
    found: list[Parsed | Broken] = []
    has_relative_imports = "from ." in text
    for statement in parse(text, python):
        if isinstance(statement, Broken):
            _append(found, statement)
            continue
        if has_relative_imports:
            statement = _AbsoluteImports(package).visit(statement)
        for node, is_guarded in _split(statement):
            _append(found, _compile(node, source, is_guarded))
    return found


def _append(found: list[Parsed | Broken], statement: Parsed | Broken) -> None:
    """A `return` that has slipped out of a function breaks that function."""
    if isinstance(statement, Broken) and statement.returns:
        for index in reversed(range(len(found))):
            if isinstance(above := found[index], Broken):
                break
            if isinstance(above.node, ast.FunctionDef):
                if not isinstance(above.node.body[-1], ast.Return):
                    del found[index:]
                    statement = statement._replace(names=(above.node.name,))
                break
    found.append(statement)


def _compile(node: ast.stmt, source: int, is_guarded: bool) -> Parsed | Broken:
    try:
        return Parsed(node, source, is_guarded)
    except FAILURES as error:
        line, message = diagnose(error)
        names = (node.name,) if isinstance(node, Definition) else ()
        return Broken(max(line, node.lineno), message, names, message.startswith("'return' out"))


def _split(node: ast.stmt, is_guarded: bool = False) -> Iterator[tuple[ast.stmt, bool]]:
    """The parts that can run, or fail, on their own."""
    match node:
        case ast.Import(names):
            for alias in names:
                yield ast.copy_location(ast.Import([alias]), node), is_guarded
        case ast.ImportFrom(module, names):
            for alias in names:
                yield ast.copy_location(ast.ImportFrom(module, [alias], 0), node), is_guarded
        case ast.If(ast.Compare() as test, body, []) if ast.unparse(test) in _MAIN_GUARDS:
            for part in body:
                yield from _split(part, is_guarded=True)
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic" | "run_line_magic"),
                [ast.Constant("time" | "capture"), *_, ast.Constant(str(python))],
            )
        ):  # how Jupyter exports `%%time` to a script
            for timed in parse(python):
                if not isinstance(timed, Broken):
                    for inner in ast.walk(timed):
                        ast.copy_location(inner, node)
                    yield from _split(timed, is_guarded)
        case ast.Pass() | ast.Expr(ast.Constant()):
            pass
        case _:
            yield node, is_guarded


class _AbsoluteImports(ast.NodeTransformer):
    """Outside a package, `from .helper import f` is taken to mean the file beside this one."""

    def __init__(self, package: str) -> None:
        self._parts = package.split(".") if package else []

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        if not node.level:
            return node
        base = self._parts[: max(len(self._parts) - node.level + 1, 0)]
        module = ".".join(filter(None, [*base, node.module]))
        absolute = ast.ImportFrom(module, node.names, 0) if module else ast.Import(node.names)
        return ast.copy_location(absolute, node)
