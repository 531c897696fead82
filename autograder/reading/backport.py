"""Read the syntax of Colab's Python on an older one.

That is f-strings that hold any expression (3.12), type parameters and `type` statements (3.12),
and `except A, B:` (3.14). Each is rewritten on its own line, so every line keeps its number.
"""

import ast
import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple

# The minor version of the grader's Python, if known. A student's newer one reads no more than that.
Python = int | None

_TOKEN = re.compile(
    r"""
    (?<!\w) (?P<prefix>[fF][rR]?|[rR][fF]) (?P<quote>\"\"\"|'''|"|')
    | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")? | '''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?
    | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'?
    | (?<!\w) (?P<keyword>def|class|type)\ +(?P<name>\w++)\ *+(?=[\[=])
    | (?<!\w) except\*?\ +(?=(?P<exceptions>[\w. ]++,[\w., ]++):)
    | \#[^\n]* | \\\n | [][(){}\n:] | !(?!=)
    """,
    re.VERBOSE | re.DOTALL,
)
_IN_STRING = re.compile(r"""\\N(?=\{)|\\[^{}]|[{}"'\n]""")
_CONVERSION = re.compile(r"(!\w)?\s*")
_BRACKETED = re.compile(r"\([^][()]*\)|\[[^][()]*\]|#.*")
_TYPE_PARAMETER = re.compile(r"(?:^|,)\s*(\*{0,2})(\w+)")
_TYPING = {"": "TypeVar", "*": "TypeVarTuple", "**": "ParamSpec"}
_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_LONGEST = 10_000  # characters of one f-string, so that unclosed ones are soon given up
_DEEPEST = 4  # f-strings inside each other


class _Field(NamedTuple):
    """What follows a `{` in an f-string, up to its format or its `}`."""

    start: int
    end: int
    expression: str
    conversion: str


class Token(NamedTuple):
    """A string, a comment, a bracket, a line's end, or the start of some newer syntax."""

    match: re.Match[str]
    end: int
    depth: int  # in brackets, after it
    fields: list[_Field]


def tokens(text: str, start: int, limit: int, nesting: int = 0) -> Iterator[Token]:
    depth = 0
    while match := _TOKEN.search(text, start, limit):
        start, fields = match.end(), list[_Field]()
        if match["quote"]:
            try:
                start, fields = _scan_f_string(match, min(limit, start + _LONGEST), nesting)
            except SyntaxError:
                if nesting:
                    raise
                start = match.start("quote")  # take it for a plain string
        depth += _DEPTH.get(match[0], 0)
        yield Token(match, start, depth, fields)


def _scan_f_string(opening: re.Match[str], limit: int, nesting: int) -> tuple[int, list[_Field]]:
    """Its end, and its fields, with those inside their formats."""
    text, quote, position = opening.string, opening["quote"], opening.end()
    fields: list[_Field] = []
    unclosed = 0
    while nesting < _DEEPEST and (mark := _IN_STRING.search(text, position, limit)):
        position = mark.end()
        if text.startswith(quote, mark.start()):
            return mark.start() + len(quote), fields
        if mark[0] == "\n" and len(quote) == 1:
            break
        is_named_character = mark[0] == "\\N" and "r" not in opening["prefix"].lower()
        if is_named_character or (text.startswith("{{", mark.start()) and not unclosed):
            position += 1
        elif mark[0] == "{":
            fields.append(_scan_field(text, position, limit, nesting))
            position, unclosed = fields[-1].end, unclosed + 1
        elif mark[0] == "}" and unclosed:
            unclosed -= 1
    raise SyntaxError


def _scan_field(text: str, start: int, limit: int, nesting: int) -> _Field:
    for match, _, depth, _ in tokens(text, start, limit, nesting + 1):
        if depth < 0 or (depth == 0 and match[0] in (":", "!")):
            expression, after = text[start : match.start()], _CONVERSION.match(text, match.start())
            if expression.strip() and after:
                return _Field(start, after.end(), expression, after[1] or "")
            break
    raise SyntaxError


def parse_newer(code: str, python: Python = None) -> ast.Module:
    """As `ast.parse`, but with the newer syntax too."""
    try:
        return ast.parse(code, feature_version=python)
    except SyntaxError:
        rewriter = _Rewriter(code)
        if rewriter.rewritten == code:
            raise
    return rewriter.visit(ast.parse(rewriter.rewritten, feature_version=python))


class _Rewriter(ast.NodeTransformer):
    """Takes the newer syntax out of the text, and then puts its meaning back into the tree."""

    def __init__(self, code: str) -> None:
        self._code = code
        self._expressions: dict[str, str] = {}  # by the name that stands in for each
        self._type_parameters: dict[int, list[tuple[str, str]]] = {}  # by line: stars and name
        self.rewritten, position = "", 0
        for token in tokens(code, 0, len(code)):
            if token.match.start() >= position and (edit := self._rewrite(token)):
                text, end = edit
                self.rewritten += code[position : token.match.start()] + text
                position = end
        self.rewritten += code[position:]

    def _rewrite(self, token: Token) -> tuple[str, int] | None:
        """What takes the place of the code from this token on, and where that code ends."""
        match = token.match
        if token.fields:
            return self._rewrite_f_string(token), token.end
        if match["exceptions"]:
            return f"{match[0]}({match['exceptions']})", match.end("exceptions")
        if match["keyword"] and not keyword.iskeyword(match["name"]):
            return self._rewrite_header(match)
        return None

    def _rewrite_f_string(self, token: Token) -> str:
        code, text, position, newlines = self._code, "", token.match.start(), 0
        for start, end, expression, conversion in token.fields:
            text += code[position:start]
            if expression.rstrip().endswith("="):  # f"{x=}" shows the expression too
                text += self._stand_in(repr(expression)) + "}{"
                expression = expression.rstrip()[:-1]
                conversion = conversion or ("" if code[end] == ":" else "!r")
            text += self._stand_in(expression) + conversion
            position, newlines = end, newlines + code.count("\n", start, end)
        return text + code[position : token.end] + '\\\n""' * newlines

    def _stand_in(self, expression: str) -> str:
        name = f"_field_{len(self._expressions)}_"
        self._expressions[name] = expression
        return name

    def _rewrite_header(self, match: re.Match[str]) -> tuple[str, int]:
        code, end = self._code, match.end()
        if code[end] == "[":
            end = next((each.end for each in tokens(code, end, len(code)) if not each.depth), end)
        parameters = code[match.end() + 1 : end - 1]
        newlines = "\\\n" * parameters.count("\n")
        if match["keyword"] == "type" and code[end:].lstrip(" ").startswith("="):
            # An alias is never evaluated, and like `tuple` it can be subscripted and joined by `|`.
            return f"{match['name']}{newlines} = tuple if True else", code.index("=", end) + 1
        while _BRACKETED.search(parameters):
            parameters = _BRACKETED.sub("", parameters)
        line = code.count("\n", 0, match.start()) + 1
        self._type_parameters[line] = _TYPE_PARAMETER.findall(parameters)
        return match[0] + newlines, end

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.JoinedStr:
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                if expression := self._expressions.get(ast.unparse(part.value)):
                    part.value = _expression(expression, node)
                if part.format_spec:
                    self.visit(ast.copy_location(part.format_spec, node))
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.ClassDef) -> ast.AST:
        self.generic_visit(node)
        if parameters := self._type_parameters.get(node.lineno):
            _TypeParameters(parameters, node).visit(node)
            if isinstance(node, ast.ClassDef):
                subscript = _expression("classmethod(lambda cls, _: cls)", node)
                name = ast.copy_location(ast.Name("__class_getitem__", ast.Store()), node)
                node.body.append(ast.copy_location(ast.Assign([name], subscript), node.body[-1]))
        return node

    visit_ClassDef = visit_AsyncFunctionDef = visit_FunctionDef  # type: ignore[assignment]


class _TypeParameters(ast.NodeTransformer):
    """Spells out each use of a definition's type parameters, unless a variable has that name."""

    def __init__(self, parameters: list[tuple[str, str]], definition: ast.AST) -> None:
        self._kinds = {name: _TYPING[stars] for stars, name in parameters}
        for node in ast.walk(definition):
            match node:
                case ast.Name(name, ast.Store()) | ast.arg(name):
                    self._kinds.pop(name, None)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if kind := self._kinds.get(node.id):
            return _expression(f"__import__('typing').{kind}({node.id!r})", node)
        return node


def _expression(code: str, place: ast.expr | ast.stmt) -> ast.expr:
    try:
        statement = parse_newer(f"({code}\n)").body[0]
    except SyntaxError as error:
        raise SyntaxError(f"f-string: {error.msg}", ("", place.lineno, 0, "")) from None
    assert isinstance(statement, ast.Expr)
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement.value
