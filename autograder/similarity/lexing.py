"""Code as statements that read the same after renaming and reformatting, and its comments.

Nothing is parsed. One pass of a regular expression takes linear time, and reads broken code too.
"""

import builtins
import keyword
import re
import sys
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

_TOKEN = re.compile(
    r"""
    (?P<text> [rRbBfFuU]{0,2}
        (?: \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")? | '''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?
          | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'? ) )
    | (?P<comment> \#[^\n]* )
    | (?P<restart> \n(?=def\ |class\ ) | \Z )  # even if a bracket was never closed
    | \\\n | \n | \w++ | [-+*/=!<>]= | \*\* | \S
    """,
    re.VERBOSE | re.DOTALL,
)
_FIXED_NAMES = {*keyword.kwlist, *dir(builtins)} - {"_"}
_NOT_WORK = {"import", "from", "%", "!", "@", "pass", "else", "try"}
_STRING = '""'


class LogicalLine(NamedTuple):
    """A statement or a comment, which may take several lines of its source."""

    kind: Literal["definition", "statement", "comment"]
    form: str  # its tokens or its words, with a space between them; a definition's name
    first: int
    last: int
    is_indented: bool = False


def read_lines(text: str) -> Iterator[LogicalLine]:
    tokens: list[str] = []
    number = first = 1
    depth, is_indented, string = 0, False, ""
    for match in _TOKEN.finditer(text):
        token, kind = match[0], match.lastgroup
        if kind == "comment":
            yield LogicalLine("comment", words_of(token), number, number)
        elif kind == "restart" or (token in ("\n", ";") and depth <= 0):
            if tokens == [_STRING]:  # a docstring
                for row, part in enumerate(string.split("\n"), first):
                    yield LogicalLine("comment", words_of(part), row, row)
            elif len(tokens) > 1 and tokens[0] in ("def", "class"):
                yield LogicalLine("definition", tokens[1], first, number, is_indented)
            elif tokens and tokens[0] not in _NOT_WORK:
                yield LogicalLine("statement", _form(tokens), first, number, is_indented)
            tokens, depth = [], 0
        elif token not in ("\n", "\\\n"):
            if not tokens:
                first, is_indented = number, text.endswith((" ", "\t"), 0, match.start())
            if kind == "text":
                string = token
            elif token == "=" and depth > 0:
                tokens[-1] += "="  # an argument's keyword is not the student's to rename
                continue
            depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
            tokens.append(_STRING if kind == "text" else token)
        number += token.count("\n")


def words_of(text: str) -> str:
    return " ".join(re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold()))


def _form(tokens: list[str]) -> str:
    """Names are numbered as they appear, and what a formatter adds or removes is left out.

    A value reads the same whether it is returned at once or first given a name.
    """
    if len(tokens) > 2 and tokens[1] in ("+=", "-=", "*=", "/="):
        tokens = [tokens[0], "=", tokens[0], tokens[1][0], *tokens[2:]]
    if tokens[0] == "return" or tokens[1:2] == ["="]:
        tokens = tokens[1 if tokens[0] == "return" else 2 :]
    names: dict[str, str] = {}
    kept = []
    for before, token in zip(["", *tokens], tokens):
        if token.isidentifier() and before != "." and token not in _FIXED_NAMES:
            kept.append(names.setdefault(token, f"${len(names)}"))
        elif token not in ("(", ")", ",", "."):
            kept.append(token)
    return sys.intern(" ".join(kept).replace("range 0 ", "range "))
