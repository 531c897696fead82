"""Parsing that survives notebook syntax, and loses only the statement that an error is in."""

import ast
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from autograder.reading import backport
from autograder.reading.backport import Python

_DEFINITION = r"(?:(?:async +)?def|class) +(\w+)"
_LANDMARK = re.compile(rf"(?m)^(?:{_DEFINITION} *[(:]|import \w|from \S+ import )")
_START = re.compile(r"(?m)^(?![\s#)\]}]|(?:else|elif|except|finally)\b|\Z)")
_DECORATOR = r"@.*+\n(?:[ \t)#].*+\n|\n){0,20}+"
_HEADER = re.compile(rf"(?:{_DECORATOR}){{0,20}}+[ \t]*+{_DEFINITION}")
_ASSIGNMENT = re.compile(r"\s*+(\w++(?: *+, *+\w++)*+) *+=(?!=)")
RUN_MAGIC = r"""%run\ +(?:-\w\ +)*["']?(?:\S*/)?(?P<script>\w+)"""
_MAGIC = re.compile(
    rf"""([ \t]*+)(?:
        (?P<target>[\w, ]+=\ *)? %time\ +(?P<timed>[^-\s].*)
        | {RUN_MAGIC}.*
        | %(?:set_)?env\ +(?P<variable>\w+)[= ]\ *(?P<setting>.*)
        | %(?P<pylab>pylab)\b.*
        | (?:[\w, ]+=\ *)? [%!?](?:.*\\\n)*.*
        | [\w.]+\?+[ \t]*$ | (?:pip3?|conda)\ install\ .*
    )""",
    re.VERBOSE | re.MULTILINE,
)
FAILURES = (SyntaxError, ValueError, RecursionError, MemoryError)


class Broken(NamedTuple):
    """A top-level statement that is not Python."""

    line: int
    message: str
    names: tuple[str, ...] = ()  # what it was meant to define
    returns: bool = False  # it holds a `return` that has slipped out of its function


def diagnose(error: Exception) -> tuple[int, str]:
    """The line and message of a failure to parse or compile."""
    if isinstance(error, SyntaxError):
        return error.lineno or 1, re.sub(r" \(detected at .*| on line \d+", "", error.msg)
    return 1, "this statement is too long or too deeply nested"


def parse(text: str, python: Python = None) -> list[ast.stmt | Broken]:
    try:
        return list(ast.parse(text, feature_version=python).body)
    except FAILURES:
        return list(_parse_piecemeal(_unindent(text) + "\n", python))


def _unindent(text: str) -> str:
    """Like IPython, forgive a cell that is indented, or pasted with its prompts."""
    if text.lstrip().startswith(">>> "):
        return re.sub(r"(?m)^ *(>>>|\.\.\.) ?", "", text)
    first = re.search(r"(?m)^([ \t]*+)[^\s#%!]", text)
    return re.sub(f"(?m)^{first[1]}", "", text) if first and first[1] else text


def _parse_piecemeal(text: str, python: Python) -> Iterator[ast.stmt | Broken]:
    start, offset = 0, 0
    # An unclosed bracket has a scan run on to the end. After this many wasted characters, a scan
    # stops at the next unindented line, or a file full of them would take quadratic time.
    waste_left = 10 * len(text)
    while start < len(text):
        limit = len(text) if waste_left > 0 else _next_start(text, start)
        code, end, closed = _scan_statement(text, start, limit)
        parsed = _parse_statement(code, offset, python)
        if isinstance(parsed[0], Broken) and (not closed or _LANDMARK.search(code, _body(code))):
            # An unclosed bracket or quote has swallowed what follows it.
            waste_left -= end - start
            end = _next_start(text, start)
            if parsed[0].line > offset + text.count("\n", start, end):
                quote = max(start, text.rfind('"""', start, end), text.rfind("'''", start, end))
                line = offset + text.count("\n", start, quote) + 1
                parsed = [parsed[0]._replace(line=line, message="a quote is never closed")]
        yield from parsed
        start, offset = end, offset + text.count("\n", start, end)


def _body(text: str, start: int = 0) -> int:
    """A position past the statement's beginning, and past its decorators."""
    header = _HEADER.match(text, start)
    return header.end() if header else start + 1


def _next_start(text: str, start: int) -> int:
    found = _START.search(text, _body(text, start))
    return found.start() if found else len(text)


def _scan_statement(text: str, start: int, limit: int) -> tuple[str, int, bool]:
    """The statement at `start` as plain Python, its end, and whether its brackets close."""
    lines: list[str] = []
    position, closed, decorated = start, True, False
    while closed and position < limit:
        if _START.match(text, position):
            if lines and not decorated:
                break
            decorated = text[position] == "@"
        if magic := _MAGIC.match(text, position):
            line, end = _python_in(magic), magic.end() + 1
        else:
            end, closed = _scan_line(text, position, limit)
            line = text[position:end]
        lines.append(line)
        position = end
    return "".join(lines), position, closed


def _scan_line(text: str, start: int, limit: int) -> tuple[int, bool]:
    for match, end, depth, _ in backport.tokens(text, start, limit):
        if match[0] == "\n" and (depth <= 0 or _LANDMARK.match(text, end)):
            return end, depth <= 0
    return limit, False


def _python_in(magic: re.Match[str]) -> str:
    if magic["timed"]:
        python = (magic["target"] or "") + magic["timed"]
    elif magic["script"] and " -i " in magic[0]:
        python = f"exec(open('{magic['script']}.py').read())"
    elif magic["variable"]:
        python = f"__import__('os').environ[{magic['variable']!r}] = {magic['setting']!r}"
    else:
        module = magic["script"] or magic["pylab"]
        python = f"from {module} import *" if module else "pass"
    return magic[1] + python + "\n" * (magic[0].count("\n") + 1)


def _parse_statement(
    code: str, offset: int, python: Python, *, split: bool = True
) -> list[ast.stmt | Broken]:
    try:
        tree = ast.increment_lineno(backport.parse_newer(code, python), offset)
    except FAILURES as error:
        line, message = diagnose(error)
        if split and (parts := _split_at(code, line, isinstance(error, IndentationError))):
            before = _parse_statement(parts[0], offset, python, split=False)
            if not isinstance(before[0], Broken):
                return before + _parse_statement(parts[1], offset + line - 1, python, split=False)
        header, assignment = _HEADER.match(code), _ASSIGNMENT.match(code)
        names = tuple(re.findall(r"\w+", match[1])) if (match := header or assignment) else ()
        returns = not split and not header and bool(re.search(r"(?m)^[ \t]++return\b", code))
        return [Broken(offset + line, message, names, returns)]
    return list(tree.body) or [ast.Pass(lineno=offset + 1, col_offset=0)]


def _split_at(code: str, line: int, misindented: bool) -> tuple[str, str] | None:
    """Separate the lines from `line` on, if they are no part of the statement above them."""
    *lines, stray = code.split("\n", line - 1)
    above = "\n".join(lines)
    if not lines or _LANDMARK.search(above, _body(above)):
        return None
    if misindented and _HEADER.match(stray):
        return above, textwrap.dedent(stray)
    if stray[:1].strip() or (misindented and not _HEADER.match(above)):
        return above, stray
    return None
