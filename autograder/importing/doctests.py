"""Put an Otter test cell, whose saved output is its expected output, as assertions."""

import ast
import builtins
import re

from nbformat import NotebookNode

from autograder.importing import snippets
from autograder.importing.original import Phrasing

_NUMPY_SCALAR = re.compile(
    r"np\.(?:(True|False)_|(?:u?int|float|str_)\d*\(('[^']*'|\"[^\"]*\"|[^()]*)\))"
)
_PREDICATE = re.compile(r"is[a-z]+|all|any|allclose|\w*equals?|callable|hasattr|(starts|ends)with")
_NO_OUTPUT = "it has no saved output, so its value is compared with the reference's"
_STALE_OUTPUT = "its saved output is not what Python prints now, so the value is compared instead"


def phrase(code: str, cell: NotebookNode) -> list[Phrasing]:
    """Values are compared where the output is a literal, so `np.True_` and `2.0` do no harm."""
    outputs = cell.get("outputs", [])
    printed = "".join(each.get("text", "") for each in outputs if each.get("name") == "stdout")
    shown = "".join(each.get("data", {}).get("text/plain", "") for each in outputs)
    last = [ast.Pass(), *ast.parse(code).body][-1]
    if not isinstance(last, ast.Expr):
        return [Phrasing(_capturing(code, printed))]
    value, text = last.value, snippets.text_of(last.value, code)

    def ending(line: str) -> str:
        return snippets.replace_statement(code, last, line)

    match value:
        case ast.Call(ast.Name("print"), [argument], []) if printed and code.count("print(") == 1:
            if isinstance(argument, ast.Constant):
                return [Phrasing(code)]
            line = f"assert str({snippets.text_of(argument, code)}) == {_literal(printed[:-1])}"
            return [Phrasing(ending(line)), Phrasing(_capturing(code, printed))]
    if not shown:
        if printed or re.match("assert|print", snippets.called(value)):
            return [Phrasing(_capturing(code, printed))]
        if _is_predicate(value):
            return [Phrasing(ending(f"assert {text}"))]
        compared = Phrasing(ending(f"return {text}"), note=_NO_OUTPUT)
        is_none = Phrasing(ending(f"assert {_operand(value, text)} is None"))
        return [Phrasing(code)] if isinstance(value, ast.Constant) else [is_none, compared]
    plain = _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], shown)
    if plain in ("True", "False") and _is_predicate(value):
        line = f"assert {text}" if plain == "True" else f"assert not {_operand(value, text)}"
        return [Phrasing(_capturing(ending(line), printed))]
    as_text = Phrasing(_capturing(ending(f"assert repr({text}) == {_literal(shown)}"), printed))
    if not _is_literal(plain):
        return [as_text, Phrasing(ending(f"return {text}"), note=_STALE_OUTPUT)]
    equal = ending(f"assert {_operand(value, text)} {'is' if plain == 'None' else '=='} {plain}")
    return [Phrasing(_capturing(equal, printed)), as_text]


def _capturing(code: str, printed: str) -> str:
    """Where nothing is expected, a student's stray `print` costs nothing."""
    if not printed:
        return code
    return (
        "import contextlib\nimport io\n\n"
        f"with contextlib.redirect_stdout(io.StringIO()) as printed:\n{snippets.indent(code)}\n"
        f"assert printed.getvalue().rstrip() == {_literal(printed.rstrip())}"
    )


def _is_predicate(node: ast.expr) -> bool:
    """Whether it gives a truth value whatever the student's answer is."""
    match node:
        case ast.BoolOp(_, values):
            return all(map(_is_predicate, values))
        case ast.Compare() | ast.UnaryOp(ast.Not()):
            return True
        case ast.Call(ast.Name(name)) if not hasattr(builtins, name):
            return False  # the student's own `is_prime` may return anything
    return bool(_PREDICATE.fullmatch(snippets.called(node)))


def _operand(node: ast.expr, text: str) -> str:
    is_loose = isinstance(node, ast.BoolOp | ast.Compare | ast.IfExp | ast.Lambda | ast.UnaryOp)
    return f"({text})" if is_loose or isinstance(node, ast.Tuple | ast.NamedExpr) else text


def _is_literal(text: str) -> bool:
    try:
        ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return False
    return "..." not in text or text[0] in "'\""


def _literal(text: str) -> str:
    """One line of the text to a line of code."""
    lines = [snippets.quoted(line) for line in text.splitlines(keepends=True)] or ['""']
    return lines[0] if len(lines) == 1 else "\n    ".join(["(", *lines]) + "\n)"
