"""Search a handout for anything from solutions/, however it is spaced, commented or wrapped."""

import ast
import html
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.course import Assignment, skeleton

_RUN = 8  # tokens in a row; a shorter function is no secret
_SHARE = 0.7  # of a function's runs in one file make a leak
_TOKEN = re.compile(r"\w+|[^\s\"'#>]")  # without what quoting, or a comment's sign, would add

Runs = set[tuple[str, ...]]


def scan(files: Mapping[str, bytes], assignment: Assignment) -> list[str]:
    """Each leak, in words."""
    # A call that passes all its arguments on repeats a signature, which is no secret.
    ((name, blank),) = skeleton.as_handed_in(assignment).items()
    public = _runs(" ".join(re.findall(r"(?m)^ *def .*", _readable(name, blank))))
    if starter := assignment.starter:  # nor is what the author chose to hand out
        given = "\n".join(ast.unparse(each.node) for each in starter.statements)
        public |= _runs(_readable(starter.path, starter.content)) | _runs(given)
    secrets = {what: runs - public for what, runs in _secrets(assignment)}
    seed = bytes.fromhex(assignment.seed)
    spellings = re.compile(rb"(?<!\w)(%b|%b)(?!\w)" % (re.escape(seed), assignment.seed.encode()))
    found = []
    for name, data in files.items():
        text = _readable(name, data)
        if seed and spellings.search(data + b"\n" + text.encode()):
            found.append(f"{name} holds the text of solutions/seed.txt")
        runs = _runs(text)
        found += [
            f"{name} holds the code of {what}"
            for what, secret in secrets.items()
            if secret and len(secret & runs) >= _SHARE * len(secret)
        ][:1]
    return found


def _secrets(assignment: Assignment) -> Iterator[tuple[str, Runs]]:
    """The functions of the solutions, less their docstrings, which students are shown."""
    folder = assignment.root / "solutions" / assignment.name
    reference = assignment.reference
    sources = {Path(reference.path): reference.script}
    for path in (folder / "mistakes.py", *folder.glob("alternatives/*.py"), folder / "hidden.py"):
        if path.is_file():
            sources[path] = path.read_bytes()
    # A hidden test is often a public one with other numbers, and with the same helpers.
    tests = {check.name for check in assignment.hidden_checks if check.is_test}
    public = assignment.files.get(f"assignments/{assignment.name}/public.py", b"")
    for path, source in sources.items():
        has_tests = bool(tests) and path == folder / "hidden.py"
        shared = _runs(public.decode(errors="replace")) if has_tests else set()
        for name, body in _bodies(source):
            if not (has_tests and name in tests):
                where = path.relative_to(assignment.root).as_posix()
                yield f"{name} in {where}", _runs(body) - shared


def _bodies(source: bytes) -> Iterator[tuple[str, str]]:
    """Each function's name, and its code with no docstring or comment."""
    lines = source.splitlines()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef):
            body = node.body[1:] if ast.get_docstring(node) else node.body
            code = b"\n".join(_segment(lines, statement) for statement in body)
            yield node.name, re.sub(r"(?m)(^|\s)#.*", "", code.decode(errors="replace"))


def _segment(lines: list[bytes], node: ast.stmt) -> bytes:
    return b"\n".join(lines[node.lineno - 1 : node.end_lineno])[node.col_offset :]


def _readable(name: str, data: bytes) -> str:
    text = data.decode(errors="replace")
    if name.endswith(".ipynb"):
        return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    return html.unescape(text) if name.endswith(".html") else text


def _runs(text: str) -> Runs:
    tokens = _TOKEN.findall(text)
    return set(zip(*(tokens[start:] for start in range(_RUN))))
