"""Read an Otter Assign notebook. Otter's own code splits it, and shares out the points."""

import ast
import contextlib
import copy
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from otter.assign import blocks, solutions
from otter.assign.assignment import Assignment as OtterSettings
from otter.assign.cell_factory import CellFactory
from otter.assign.notebook_transformer import NotebookTransformer
from otter.assign.tests_manager import AssignmentTestsManager
from otter.assign.utils import has_tag
from otter.test_files import TestFile

from autograder.data.errors import UserError
from autograder.data.text import decode_text
from autograder.importing import doctests, snippets
from autograder.importing.original import (
    ManualQuestion,
    Original,
    OriginalTest,
    Phrasing,
    as_model_answer,
    check_cell,
)
from autograder.reading.statements import Parsed, read_statements

_PLACE = "numgrade_place"  # in a cell's metadata while Otter has it: its number and its question
_SAME_NAME = "an earlier test function has the same name. Otter skips that one, and here both count"
_UNUSED_SETTINGS = {
    "plugins": "plugins are not run",
    "environment": "the conda environment is not read",
    "solutions_pdf": "no PDF is made",
    "template_pdf": "no PDF is made",
    "student_files": "`student_files` are not copied, so a test that needs one is left out",
}
_UNUSED_GRADING = {
    "points_possible": "`points_possible` is not applied. Use [policy.weights] in course.toml",
    "score_threshold": "`score_threshold` is not applied",
    "plugins": "plugins are not run",
    "pdf": "no PDF is made",
    "grade_from_log": "Otter's log is never read. The notebook is run instead",
}


class _Tests(AssignmentTestsManager):
    """It also keeps the cell of each test."""

    def __init__(self, settings: OtterSettings) -> None:
        super().__init__(settings)
        self.cells: dict[Any, list[NotebookNode]] = {}
        self.reading = 0  # the number of the cell, until it has been read

    def read_test(self, cell: NotebookNode, question: Any) -> None:
        if cell.source.strip():
            self.reading = _place(cell)[0]
            super().read_test(cell, question)
            self.cells.setdefault(question.name, []).append(cell)
            self.reading = 0

    def code_of(self, cell: NotebookNode) -> str:
        """Without its settings, or the comment that hides it."""
        lines = cell.source.split("\n")
        _, end = self._parse_test_config(lines)
        is_marked = bool(re.match(r"(?i)\s*#.*\bhidden\b", lines[0]))
        return "\n".join(lines[is_marked if end is None else end + 1 :]).strip("\n")


def read(path: Path, notebook: NotebookNode) -> Original:
    original, settings = Original(path), OtterSettings()
    settings.master, settings.lang = path.absolute(), "python"
    tests = _Tests(settings)
    try:
        notebook.cells = list(_placed(original, notebook.cells))
        with contextlib.chdir(path.absolute().parent):  # for `config_file`
            split = NotebookTransformer(settings, tests).transform_notebook(notebook)
        reference = split.transformed_nb.cells
        for cell, following in zip(reference, reference[1:]):
            if has_tag(cell, solutions.ANSWER_CELL_TAG):  # if Otter made it, it has no place
                cell.metadata.setdefault(_PLACE, _place(following))
        starter = split._get_sanitized_nb().cells
        for name, question in tests._questions.items():
            original.tests += _tests_of(original, tests, name) if name in tests.cells else []
            _read_written(original, question, reference, starter)
        _read_settings(original, settings)
    except (UserError, OSError):
        raise
    except Exception as error:  # Otter raises many kinds
        where = f", cell {tests.reading}" if tests.reading else ""
        raise UserError(f"{path}{where}: Otter Assign can't read this: {error}") from None
    original.reference = list(_with_checks(original, reference))
    original.starter = [
        _without_solutions(original, cell) for cell in _with_checks(original, starter)
    ]
    return original


def _without_solutions(original: Original, cell: NotebookNode) -> NotebookNode:
    """Otter only removes those that lie in a SOLUTION block, and hands out the others."""
    if cell.cell_type != "code" or not re.search("# ?(BEGIN )?SOLUTION", cell.source):
        return cell
    number, given = _place(cell)[0], copy.deepcopy(cell)
    try:
        given.source = "\n".join(solutions.replace_solutions(cell.source.split("\n"), "python"))
    except AssertionError:
        raise original.refuse(number, "its BEGIN SOLUTION and END SOLUTION don't pair up") from None
    original.note("a solution outside a SOLUTION block is removed. Otter hands it out", number)
    return given


def _placed(original: Original, cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    question, start, seen = "", 0, set()
    for number, whole in enumerate(cells, 1):
        for cell in blocks.extract_all_fenced_otter_cells([whole]):
            if blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION):
                question, start = _question_in(original, cell, number), number
                if question in seen:
                    raise original.refuse(number, f"an earlier question is also named {question}")
                seen.add(question)
            cell.metadata[_PLACE] = [number, question]
            yield cell
            if blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION, end=True):
                question = ""
    if question:
        raise original.refuse(start, f"{question} has no `# END QUESTION`")


def _question_in(original: Original, cell: NotebookNode, number: int) -> str:
    with contextlib.suppress(Exception):
        if re.fullmatch(r"\w[\w .-]*", name := str(blocks.get_cell_config(cell)["name"])):
            return name
    raise original.refuse(number, "a question needs valid YAML, with a `name` that a file can have")


def _place(cell: NotebookNode) -> list[Any]:
    return cell.metadata.get(_PLACE, [0, ""])


def _with_checks(original: Original, cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    """Without Otter's own set-up, check and export cells."""
    kept = [cell for cell in cells if _PLACE in cell.metadata or cell.source.startswith("<!--")]
    tested = {test.question for test in original.tests}
    lasts = {_place(cell)[1]: cell for cell in kept}
    for cell in kept:
        number, question = _place(cell)
        if _only_uses_otter(cell):
            original.note("it only calls Otter, and is left out", number)
        else:
            yield cell
        if question in tested and cell is lasts[question]:
            yield check_cell(question)


def _only_uses_otter(cell: NotebookNode) -> bool:
    found = read_statements(cell.source, 0, "") if cell.cell_type == "code" else []
    return bool(found) and all(
        isinstance(each, Parsed) and {"otter", "grader"} & each.mentions for each in found
    )


def _tests_of(original: Original, tests: _Tests, name: Any) -> list[OriginalTest]:
    info, found = tests._create_test_file_info(name), []
    cases = TestFile.resolve_test_file_points(info["points"], info["test_cases"])
    shows_hidden = getattr(tests.assignment.generate, "show_hidden", False)
    functions = set[str]()
    for case, cell in zip(cases, tests.cells[name]):
        code, number = tests.code_of(cell), _place(cell)[0]
        points = original.points(case.points, number)
        test = OriginalTest(str(name), number, points, bool(case.hidden), [])
        if tests.assignment.tests.ok_format:
            test.phrasings = doctests.phrase(code, cell)
        else:
            if (function := _read_function(test, code)) in functions:
                original.note(_SAME_NAME, number)
            functions.add(function)
        if test.is_hidden and case.failure_message and not shows_hidden:
            comment = f"# On failure: {' '.join(str(case.failure_message).split())}\n"
            test.phrasings = [each._replace(code=comment + each.code) for each in test.phrasings]
            original.note("a hidden test's failure message became a comment, not a hint", number)
        else:
            test.hint = str(case.failure_message or "")
        if case.success_message:
            original.note("a success message is not shown", number)
        found.append(test)
    return _all_or_nothing(found) if info["all_or_nothing"] and len(found) > 1 else found


def _read_function(test: OriginalTest, code: str) -> str:
    """Returns the function's name."""
    function = ast.parse(code).body[0]
    assert isinstance(function, ast.FunctionDef)
    title, body = snippets.split_docstring(snippets.body_of(function, code))
    test.title = "" if test.is_hidden else title
    test.optional = tuple(each.arg for each in function.args.args)

    def unwrap(node: ast.AST) -> str | None:
        """`env` holds all of the student's names."""
        match node:
            case ast.Subscript(ast.Name("env"), ast.Constant(str(name)), ast.Load()):
                return name if name.isidentifier() and name not in bound else None
            case ast.Name("env"):
                return "globals()"
        return None

    bound = snippets.names_in(body).binds
    test.phrasings = [Phrasing(snippets.replace(body, unwrap) if "env" in test.optional else body)]
    return function.name


def _all_or_nothing(tests: list[OriginalTest]) -> list[OriginalTest]:
    """One test has all the points. The public ones stay, to tell students what is wrong."""
    choices = max(len(test.phrasings) for test in tests)
    whole = OriginalTest(
        tests[0].question,
        tests[0].cell,
        sum(test.points for test in tests),
        any(test.is_hidden for test in tests),
        [_joined([test.phrasings[: i + 1][-1] for test in tests]) for i in range(choices)],
        "Passes every test of the question.",
        optional=tuple(name for test in tests for name in test.optional),
    )
    for test in tests:
        test.points = 0
    return [*(test for test in tests if not test.is_hidden), whole]


def _joined(parts: list[Phrasing]) -> Phrasing:
    """In Otter no part sees the names that another binds."""
    names = [snippets.names_in(part.code) for part in parts]
    note = next((part.note for part in parts if part.note), "")
    is_mixed = {name for each in names for name in each.needs} & {n for e in names for n in e.binds}
    if not (is_mixed or any("return" in part.code for part in parts)):
        return Phrasing("\n\n".join(part.code for part in parts), note=note)
    functions, calls = [], []
    for number, (part, own) in enumerate(zip(parts, names), 1):
        passed = ", ".join(name for name in own.needs if name in own.binds)
        functions.append(f"def part_{number}({passed}):\n{snippets.indent(part.code)}")
        calls.append(f"part_{number}({passed})")
    ending = f"return [{', '.join(calls)}]" if note else "\n".join(calls)
    return Phrasing("\n\n".join([*functions, ending]), note=note)


def _read_written(
    original: Original, question: Any, reference: list[NotebookNode], starter: list[NotebookNode]
) -> None:
    name = str(question.name)
    tests = [test for test in original.tests if test.question == name]
    own = [cell for cell in starter if _place(cell)[1] == name]
    number = _place(own[0])[0] if own else 0
    if not question.manual:
        if not tests:
            original.note("a question with no tests that is not manual earns nothing", number)
        return
    answers = [cell for cell in own if has_tag(cell, solutions.ANSWER_CELL_TAG)]
    if not answers:
        answers = [CellFactory.create_markdown_response_cell()]
        answers[0].metadata[_PLACE] = [number, name]
        starter.insert(next((i + 1 for i, c in enumerate(starter) if c in own[-1:]), 0), answers[0])
    model = [
        cell
        for cell in reference
        if _place(cell)[1] == name and has_tag(cell, solutions.SOLUTION_CELL_TAG)
    ]
    is_per_test = tests and isinstance(question.points, list | dict)
    whole = 0 if is_per_test else original.points(question.points, number)
    points = max(round(whole - sum(test.points for test in tests), 4), 0)
    if not points:
        why = "its tests have all its points" if tests else "it was given none"
        original.note(f"a manual question has 0 points in settings.toml, as {why}", number)
    for cell in answers:
        cell.metadata["numgrade"] = {"written": name}
    is_code = all(cell.cell_type == "code" for cell in answers)
    original.written[name] = ManualQuestion(points, is_code, as_model_answer(model))


def _read_settings(original: Original, settings: OtterSettings) -> None:
    grading = settings.generate.get_user_config() if settings.generate else {}
    unused = [why for key, why in _UNUSED_SETTINGS.items() if settings[key]]
    unused += [why for key, why in _UNUSED_GRADING.items() if grading.get(key)]
    if settings.export_cell and settings.export_cell.instructions:
        unused.append("the export cell's instructions are left out. The handout has its own")
    for why in unused:
        original.note(why)

    variable = settings.seed.variable or grading.get("seed_variable")
    seed = settings.seed.autograder_value if settings.seed.variable else grading.get("seed")
    if seed is not None and not (isinstance(seed, int) and str(variable or "_").isidentifier()):
        raise UserError(f"{original.path}: a seed must be a whole number, and its variable a name")
    if seed is not None and variable:
        original.before_each_cell = f"{variable} = {seed}"
    elif seed is not None:
        calls = ('__import__("numpy").random.seed', '__import__("random").seed')
        original.before_each_cell = "; ".join(f"{call}({seed})" for call in calls)

    original.files = _listed_files(original, settings, "files")
    original.secret_files = _listed_files(original, settings, "autograder_files")
    listed: Any = settings.requirements or []
    if isinstance(listed, str) and (file := original.path.parent / listed).is_file():
        listed = decode_text(file.read_bytes()).splitlines()
    elif isinstance(listed, str):
        original.note(f"the requirements, {listed}, were not found")
        listed = []
    elif not isinstance(listed, list):
        raise UserError(f"{original.path}: `requirements` must be a list, or the name of a file")
    original.requirements = [
        found[0] for line in listed if (found := re.match(r"\w[\w.-]*", str(line).strip()))
    ]


def _listed_files(original: Original, settings: OtterSettings, key: str) -> dict[str, bytes]:
    """As in Otter, a folder may be anywhere and keeps only its last name. A file keeps its path."""
    if not isinstance(names := settings[key] or [], list):
        raise UserError(f"{original.path}: `{key}` must be a list, such as [data.csv]")
    files: dict[str, bytes] = {}
    folder = original.path.parent.resolve()
    for name in map(str, names):
        path = Path(os.path.normpath(folder / name))
        if not (path.is_dir() or (path.is_file() and path.is_relative_to(folder))):
            raise UserError(f"{original.path} lists the file {name}, which is not in its folder")
        kept = path.name if path.is_dir() else path.relative_to(folder).as_posix()
        files |= original.read_files(path, kept)
    return files
