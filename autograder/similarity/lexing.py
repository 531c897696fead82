"""Code as statements that read the same after renaming and reformatting, and its comments.

Nothing is parsed. One pass of a regular expression takes linear time, and reads broken code too.
"""

import builtins
import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
    (?P<string> [rRbBfFuU]{0,2}
        (?: \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")? | '''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?
          | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'? ) )
    | (?P<comment> \#[^\n]* )
    | (?P<restart> \n(?=def\ |class\ ) | \Z )  # even if a bracket was never closed
    | \\\n | \n | \w++ | [-+*/=!<>]= | \*\* | \S
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTES = re.compile(r"""\A\w*["']+|["']{1,3}\Z""")
_BUILTINS = set(dir(builtins)) - {"_"}
_OPENERS = {"def", "class", "if", "elif", "else", "for", "while", "try", "except", "with"}
_NOT_WORK = {"import", "from", "%", "!", "@", "pass", "else", "try"}  # as a line's first token
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_STRING = '""'  # stands for any string, among tokens


class Heading(NamedTuple):
    """The `def` or `class` line."""

    name: str
    parameters: list[str]
    column: int


class CodeLine(NamedTuple):
    """A statement, or the head of a loop or a branch. It may take several lines of its source."""

    shape: str  # its tokens, without its names and strings
    names: list[str]  # those that it reads, in the order of their numbers in the shape
    target: str  # the name that it assigns to, if any
    strings: list[str]
    first: int
    last: int
    column: int


class TextLine(NamedTuple):
    """A comment, or one line of a docstring or of Markdown."""

    text: str
    number: int


def read_code(text: str) -> Iterator[Heading | CodeLine | TextLine]:
    tokens: list[str] = []
    strings: list[str] = []
    number = first = 1
    depth = column = 0
    for match in _TOKEN.finditer(text):
        token, kind = match[0], match.lastgroup
        ends_line = token in ("\n", ";") or (token == ":" and tokens and tokens[0] in _OPENERS)
        if kind == "comment":
            yield TextLine(token, number)
        elif kind == "restart" or (ends_line and depth <= 0):
            if tokens == [_STRING]:  # a docstring
                yield from (TextLine(row, n) for n, row in enumerate(strings[0].split("\n"), first))
            elif len(tokens) > 1 and tokens[0] in ("def", "class"):
                yield Heading(tokens[1], _parameters(tokens), column)
            elif tokens and tokens[0] not in _NOT_WORK:
                target, value = _split_assignment(tokens)
                yield CodeLine(*_shape(_turned(value)), target, strings, first, number, column)
            tokens, strings, depth = [], [], 0
        elif token == "=" and depth > 0:
            tokens[-1] += "="  # an argument's keyword is not the student's to rename
        elif token not in ("\n", "\\\n"):
            if not tokens:
                first, column = number, match.start() - text.rfind("\n", 0, match.start())
            if kind == "string":
                strings.append(_QUOTES.sub("", token))
            depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
            tokens.append(_STRING if kind == "string" else token)
        number += token.count("\n")


def _parameters(tokens: list[str]) -> list[str]:
    return [token.rstrip("=") for before, token in zip(tokens, tokens[1:]) if before in ("(", ",")]


def _split_assignment(tokens: list[str]) -> tuple[str, list[str]]:
    """A value reads the same whether it is returned at once or first given a name."""
    match tokens:
        case [name, "+=" | "-=" | "*=" | "/=" as operator, *value]:
            return name, [name, operator[0], *value]
        case [name, "=", *value]:
            return name, value
        case [name, ":", *annotated] if "=" in annotated:
            return name, annotated[annotated.index("=") + 1 :]
        case ["return", *value]:
            return "", value
    return "", tokens


def _turned(tokens: list[str]) -> list[str]:
    """A condition that is one comparison reads the same from either end: `a < b` and `b > a`."""
    match tokens:
        case ["if" | "elif" | "while" as opening, *condition]:
            places = [place for place, token in enumerate(condition) if token in _MIRRORED]
            if len(places) == 1 and {"and", "or", "not"}.isdisjoint(condition):
                left, (sign, *right) = condition[: places[0]], condition[places[0] :]
                ways = [*left, sign, *right], [*right, _MIRRORED[sign], *left]
                return [opening, *min(ways, key=lambda way: _shape(way)[0])]
    return tokens


def _shape(tokens: list[str]) -> tuple[str, list[str]]:
    """Names are numbered as they appear, and what a formatter adds or removes is left out."""
    names: dict[str, str] = {}
    kept = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""]):
        # Students call their own variables `sum` and `list`.
        is_builtin = token in _BUILTINS and (after == "(" or before in ("dtype=", "key="))
        if token.isidentifier() and not (before == "." or keyword.iskeyword(token) or is_builtin):
            kept.append(names.setdefault(token, f"${len(names)}"))
        elif token not in ("(", ")", ",", "."):
            kept.append(token)
    return " ".join(kept).replace("range 0 ", "range "), list(names)
