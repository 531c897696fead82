"""The ways in which a name gets a value, as far as the syntax tells."""

import ast
from typing import Literal, NamedTuple

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

IMPORTS = {"import", "submodule"}  # kinds of binding
CODE = {"function", "factory", "class", "stub", *IMPORTS}

_WRAPPERS = {"partial", "vectorize", "frompyfunc", "lru_cache", "cache", "wraps", "jit", "njit"}
_NUMBERS = {"inf", "Inf", "infty", "nan", "pi", "e", "maxsize"}


class Binding(NamedTuple):
    kind: Literal[
        "function",
        "factory",  # a function or class that makes callables
        "class",
        "stub",
        "import",  # of `origin`
        "submodule",  # `import a.b`, which binds `a`
        "alias",  # of `origin`
        "call",  # the result of calling `origin`
        "part",  # an item of `origin`
        "loop",  # a loop's variable, over `origin`
        "placeholder",  # None
        "literal",
        "value",
    ]
    origin: str = ""

    def follow(self, chain: str) -> str:
        """`np.ones` as `numpy.ones`, if this binding of its root is an import."""
        if self.kind == "import":
            return self.origin + chain[len(root(chain)) :]
        return chain if self.kind == "submodule" else ""


def root(chain: str) -> str:
    return chain.partition(".")[0]


def leaf(chain: str) -> str:
    return chain.rpartition(".")[2]


def dotted(node: ast.expr) -> str:
    """`np.linalg.norm` as a string; empty if the expression is anything but a dotted name."""
    attributes = ""
    while isinstance(node, ast.Attribute):
        attributes, node = f".{node.attr}{attributes}", node.value
    return node.id + attributes if isinstance(node, ast.Name) else ""


def owner(node: ast.expr) -> str:
    """The name whose object `table[i].rows` or `enumerate(table.values())` leads into."""
    while True:
        match node:
            case ast.Name(name):
                return name
            case ast.Call(ast.Name("enumerate" | "zip" | "reversed"), [first, *_]):
                node = first
            case ast.Attribute(inner) | ast.Subscript(inner) | ast.Call(inner):
                node = inner
            case _:
                return ""


def target(node: ast.expr) -> str:
    """The name whose object an assignment to `table[i].rows` changes."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return dotted(node)


def imported(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> tuple[str, Binding]:
    """The name that an import binds, and how."""
    if "." in alias.name and not alias.asname:
        return root(alias.name), Binding("submodule", alias.name)
    package = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
    return alias.asname or alias.name, Binding("import", package + alias.name)


def assigned(value: ast.expr) -> Binding:
    match value:
        case ast.Constant(constant):
            return Binding("placeholder" if constant in (None, ...) else "literal")
        case ast.Lambda():
            return Binding("function")
        case ast.IfExp(body=first):
            return assigned(first)
        case ast.Call() if _is_wrapper(value):
            return Binding("function")
        case ast.Call(callee):
            return Binding("call", dotted(callee) or owner(callee))
        case ast.Subscript():
            return Binding("part", owner(value))
    chain = dotted(value)
    return Binding("alias", chain) if chain and leaf(chain) not in _NUMBERS else Binding("value")


def defined(node: Definition) -> Binding:
    if _is_stub(node):
        return Binding("stub")
    inner = {part.name for part in node.body if isinstance(part, Definition)}
    if isinstance(node, ast.ClassDef):
        return Binding("factory" if "__call__" in inner else "class")
    if isinstance(last := node.body[-1], ast.Return) and last.value:
        result = assigned(last.value)
        if result.kind == "function" or (result.kind == "alias" and result.origin in inner):
            return Binding("factory")
    return Binding("function")


def _is_wrapper(call: ast.Call) -> bool:
    callee = call.func
    return (
        _is_wrapper(callee) if isinstance(callee, ast.Call) else leaf(dotted(callee)) in _WRAPPERS
    )


def _is_stub(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return all(_is_stub(part) and not isinstance(part, ast.ClassDef) for part in node.body)
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(ast.expr() as error):
            return owner(error) in ("NotImplementedError", "NotImplemented")
    return False
