"""Read an nbgrader source notebook, by that tool's rules but without needing it."""

import ast
import contextlib
import copy
import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, v4

from autograder.data.errors import UserError
from autograder.data.filenames import is_junk
from autograder.data.text import decode_text
from autograder.importing import snippets
from autograder.importing.original import (
    RETURN_VALUES,
    ManualQuestion,
    Original,
    OriginalTest,
    Phrasing,
    as_model_answer,
    check_cell,
)

# By their names in nbgrader_config.py.
_DEFAULTS = {
    "begin_solution_delimeter": "BEGIN SOLUTION",
    "end_solution_delimeter": "END SOLUTION",
    "begin_test_delimeter": "BEGIN HIDDEN TESTS",
    "end_test_delimeter": "END HIDDEN TESTS",
    "begin_mark_scheme_delimeter": "BEGIN MARK SCHEME",
    "end_mark_scheme_delimeter": "END MARK SCHEME",
    "code_stub": "# YOUR CODE HERE\nraise NotImplementedError()",
    "text_stub": "YOUR ANSWER HERE",
}
_RANDOM_ID = re.compile(r"cell-[0-9a-f]{8,}")
_AUTOTEST = re.compile(r"(?m)^( *)#.*?AUTOTEST(.*)")
_HASHED = re.compile(r"(?m)^ *#.*HASHED.*AUTOTEST.*\n?")
_IDLE_MAGIC = re.compile(r"(?m)^%(%time|%capture|matplotlib|load_ext|autoreload)\b.*\n?|^%time +")
_COMPARED = "AUTOTEST values are compared with the reference's. autotests.yml is not read"
_MAX_LISTED = 8


class _Settings:
    """From COURSE/nbgrader_config.py, for COURSE/source/NAME/NOTEBOOK. It is read, not run."""

    def __init__(self, original: Original) -> None:
        self.words = dict(_DEFAULTS)
        self._globs: dict[str, list[str]] = {"ignore": ["*.ipynb"], "include": []}
        folder = original.path.parent.resolve()
        files = [each / "nbgrader_config.py" for each in [folder, *folder.parents[:2]]]
        if file := next(filter(Path.is_file, files), None):
            try:
                statements = ast.parse(file.read_bytes()).body
            except SyntaxError as error:
                raise UserError(f"{file}, line {error.lineno}: {error.msg}") from None
            for node in statements:
                self._read(node, original, file)

    def hands_out(self, path: str) -> bool:
        parts = path.split("/")
        is_ignored = any(fnmatch(part, glob) for part in parts for glob in self._globs["ignore"])
        return not is_ignored and any(fnmatch(parts[-1], g) for g in self._globs["include"] or "*")

    def _read(self, node: ast.stmt, original: Original, file: Path) -> None:
        match node:
            case ast.Assign([ast.Attribute(attr="header" | "footer")]):
                original.note("the header and footer in nbgrader_config.py are not added")
            case ast.Assign([ast.Attribute(attr=key)], value) if key in _DEFAULTS:
                try:
                    text = ast.literal_eval(value)
                    self.words[key] = str(text["python"] if isinstance(text, dict) else text)
                except (ValueError, KeyError):
                    if key.endswith("delimeter"):  # without it, secrets would be handed out
                        raise UserError(f"{file}: write {key} as a plain string") from None
            case _ if found := re.match(r"c\.\w+\.(ignore|include)\b", ast.unparse(node)):
                values = [each.value for each in ast.walk(node) if isinstance(each, ast.Constant)]
                self._globs[found[1]] += map(str, values)


class _Regions:
    """Cuts a cell's text at the course's delimiters."""

    def __init__(self, original: Original, words: dict[str, str]) -> None:
        self._original, self.words = original, words

    def cut(self, text: str, kind: str, number: int, stub: str = "") -> tuple[str, str]:
        """The text with the stub for each region of this kind, and the text with no delimiters."""
        begin, end = (self.words[f"{side}_{kind}_delimeter"] for side in ("begin", "end"))
        outside, whole, is_inside = list[str](), list[str](), False
        for line in text.split("\n"):
            if begin in line:
                if is_inside:
                    raise self._original.refuse(number, f"{begin} comes twice with no {end}")
                is_inside, margin = True, line[: len(line) - len(line.lstrip())]
                outside += [margin + each for each in stub.splitlines()]
            elif end in line:
                if not is_inside:  # a slip in the opening line would hand the region out
                    raise self._original.refuse(number, f"{end} has no {begin}")
                is_inside = False
            else:
                whole.append(line)
                outside += [] if is_inside else [line]
        if is_inside:
            raise self._original.refuse(number, f"{begin} has no {end}")
        return "\n".join(outside), "\n".join(whole)


def read(path: Path, notebook: NotebookNode) -> Original:
    original = Original(path, tests_share_names=True)
    settings = _Settings(original)
    regions, names = _Regions(original, settings.words), _question_names(original, notebook.cells)
    _refuse_handout(original, notebook.cells, regions)
    for number, cell in enumerate(notebook.cells, 1):
        marks, name = _marks(cell), names.get(number, "")
        if name and cell.cell_type == "code" and not (marks.get("solution") or marks.get("task")):
            original.tests += _tests_of(original, cell, name, number, regions)
            original.reference.append(check_cell(name))
            original.starter.append(check_cell(name))
            continue
        hides_tests = regions.words["begin_test_delimeter"] in cell.source
        if hides_tests and cell.cell_type == "code" and not name:
            raise original.refuse(number, "it has hidden tests, but is not marked as a test cell")
        given = _for_students(cell, number, regions)
        _, cell.source = regions.cut(cell.source, "solution", number)
        original.reference.append(cell)
        original.starter.append(given)
        if name:
            model = as_model_answer([cell])
            if not marks.get("solution"):  # a task, which has no cell for its answer
                original.starter.append(given := v4.new_markdown_cell(regions.words["text_stub"]))
                model = regions.cut(model, "mark_scheme", number)[1]
            given.metadata["numgrade"] = {"written": name}
            points = original.points(marks.get("points"), number)
            original.written[name] = ManualQuestion(points, given.cell_type == "code", model)
    _find_files(original, "\n".join(cell.source for cell in notebook.cells), settings)
    return original


def _marks(cell: NotebookNode) -> dict[str, Any]:
    marks = cell.metadata.get("nbgrader")
    return marks if isinstance(marks, dict) else {}


def is_graded(cell: NotebookNode) -> bool:
    return bool(_marks(cell).get("grade") or _marks(cell).get("task"))


def _question_names(original: Original, cells: list[NotebookNode]) -> dict[int, str]:
    """By cell. An id that nbgrader made up gives way to q1, q2, ..."""
    ids = {n: str(_marks(c).get("grade_id", "")) for n, c in enumerate(cells, 1) if is_graded(c)}
    names, seen = {}, set[str]()
    for count, (number, name) in enumerate(ids.items(), 1):
        if not re.fullmatch(r"[\w.-]+", name) or name in seen:
            raise original.refuse(number, "a graded cell needs an ID of its own, with no spaces")
        seen.add(name)
        if _RANDOM_ID.fullmatch(name) and f"q{count}" not in ids.values():
            name, original.aliases[f"q{count}"] = f"q{count}", name
        names[number] = name
    return names


def _refuse_handout(original: Original, cells: list[NotebookNode], regions: _Regions) -> None:
    """nbgrader stamps each cell of a handout with a checksum, and leaves no delimiter."""
    answers = [cell for cell in cells if _marks(cell).get("solution")]
    stubs = [regions.words[key].split("\n")[0] for key in ("code_stub", "text_stub")]
    has_solutions = any(regions.words["begin_solution_delimeter"] in c.source for c in answers)
    is_stamped = all("checksum" in _marks(cell) for cell in answers)
    if is_stamped and not has_solutions and any(s in c.source for c in answers for s in stubs):
        raise UserError(
            f"{original.path} is a student's copy: it has no solutions and no hidden tests. "
            "Give the instructor's notebook, from nbgrader's source folder"
        )


def _for_students(cell: NotebookNode, number: int, regions: _Regions) -> NotebookNode:
    given = copy.deepcopy(cell)
    stub = regions.words["code_stub" if cell.cell_type == "code" else "text_stub"]
    given.source, _ = regions.cut(cell.source, "solution", number, stub)
    if given.source == cell.source and _marks(cell).get("solution"):
        given.source = stub
    for kind in ("test", "mark_scheme"):
        given.source, _ = regions.cut(given.source, kind, number)
    return given


def _tests_of(
    original: Original, cell: NotebookNode, name: str, number: int, regions: _Regions
) -> list[OriginalTest]:
    """A cell earns its points as a whole. If a part is hidden, the rest is a test worth none."""
    code, _ = regions.cut(_IDLE_MAGIC.sub("", cell.source), "mark_scheme", number)
    visible, whole = regions.cut(code, "test", number)
    if regions.words["begin_solution_delimeter"] in visible:
        raise original.refuse(number, "a test cell holds a solution, which students would see")
    visible, points = _HASHED.sub("", visible), original.points(_marks(cell).get("points"), number)
    title, phrasings = _phrase(whole, points)
    if visible == whole:
        return [OriginalTest(name, number, points, False, phrasings, title)]
    hidden = OriginalTest(name, number, points, True, phrasings)
    title, phrasings = _phrase(visible, 0)
    with contextlib.suppress(SyntaxError):  # the hidden part may be the body of a loop
        if ast.parse(phrasings[0].code).body:
            return [OriginalTest(name, number, 0, False, phrasings, title), hidden]
    return [hidden]


def _phrase(code: str, points: float) -> tuple[str, list[Phrasing]]:
    """Its title, and its phrasings."""
    code, autotests = _AUTOTEST.subn(_record_values, code.strip("\n"))
    try:
        title, code = snippets.split_docstring(code)
    except SyntaxError:
        return "", [Phrasing(code)]
    if autotests:  # nbgrader's own templates round to two decimals
        code = f"values = []\n{code.strip()}{RETURN_VALUES}"
        return title, [Phrasing(code, "close(atol=0.01)", _COMPARED)]
    match ast.parse(code).body[-1:]:
        case [ast.Expr(value) as last] if points and not code.rstrip().endswith(";"):
            is_idle = isinstance(value, ast.Compare | ast.JoinedStr)
            if not (is_idle or re.match("assert|print", snippets.called(value))):
                scored = snippets.replace_statement(code, last, f"return {ast.unparse(value)}")
                return title, [Phrasing(scored, f"out_of({points:g})"), Phrasing(code)]
    return title, [Phrasing(code)]


def _record_values(directive: re.Match[str]) -> str:
    expressions = filter(None, map(str.strip, directive[2].split(";")))
    return "\n".join(f"{directive[1]}values.append({each})" for each in expressions)


def _find_files(original: Original, text: str, settings: _Settings) -> None:
    """nbgrader hands out the notebook's whole folder. Here a file must be named to go with it."""
    folder = original.path.parent
    left = [p for p in sorted(folder.iterdir()) if not (is_junk(p.name) or p.suffix == ".ipynb")]
    while named := [path for path in left if _is_named(path, text)]:
        left = [path for path in left if path not in named]
        for path in named:
            for name, data in original.read_files(path, path.name).items():
                side = original.files if settings.hands_out(name) else original.secret_files
                side[name] = data
        files = original.all_files
        text = "\n".join(decode_text(data) for name, data in files.items() if name.endswith(".py"))
    if original.secret_files:
        listed = _in_short(list(original.secret_files))
        original.note(f"nbgrader doesn't hand these out, so they are in solutions/: {listed}")
    if left:
        listed = _in_short([path.name for path in left])
        original.note(f"the notebook doesn't name these, so they are not in files/: {listed}")


def _in_short(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(names[:_MAX_LISTED]) + more


def _is_named(path: Path, text: str) -> bool:
    name, stem = re.escape(path.name), re.escape(path.name.removesuffix(".py"))
    if (path.is_dir() or path.suffix == ".py") and re.search(
        rf"(?m)^\s*(from +{stem}\b|import +([\w. ]+, *)*{stem}\b)", text
    ):
        return True
    is_plain_word = path.is_dir() or not path.suffix
    before, after = (r"""["'(](\./)?""", r"""["'/]""") if is_plain_word else (r"(?<![\w.-])", r"\b")
    return bool(re.search(before + name + after, text))
