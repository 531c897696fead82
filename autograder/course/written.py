"""An assignment's written questions: their prompts, model answers and rubrics."""

import itertools
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from autograder.data.errors import UserError
from autograder.data.settings import Brief
from autograder.data.text import decode_text
from autograder.data.written import CODE_PLACEHOLDER, PLACEHOLDER, Form, FormCell, FormQuestion
from autograder.reading.cells import ShownCell, read_cells

if TYPE_CHECKING:
    from autograder.course.assignment import Assignment

GENERATED = "<!-- Everything below is written by `autograder generate`. -->"
_GENERATED_HEADINGS = ("## Points", "## Rules", "## Check and hand in")
_LAST_GENERATED_LINE = re.compile(r"(?m)^Then upload `.*-submission\.zip`\.")
_FENCE_OR_HEADING = re.compile(r"(?ms)^(```|~~~).*?^\1|^#{1,6} ")
_RUBRIC = re.compile(r"(?im)^#+ *rubric\b.*$")
_ITEM = re.compile(r"[-*] +([+\-−]?\d{1,6}(?:\.\d{1,4})?):? +(\S.*)", re.DOTALL)


class Guide(NamedTuple):
    """What markers are given for one question."""

    model: str  # Markdown
    rubric: list[tuple[Decimal, str]]


def authors_part(handout: str) -> str:
    """All but the generated tail. What was added after that is the author's too."""
    above, _, tail = handout.partition(GENERATED)
    _, *below = _LAST_GENERATED_LINE.split(tail, maxsplit=1)
    return "\n\n".join(part.strip() for part in [above, *below]).strip()


def read_prose(folder: Path, analysis: bool) -> str:
    """The author's part of the handout, which holds the prompts."""
    own = authors_part(_text(folder / "handout.md"))
    return f"{own}\n\n{_text(folder / 'analysis/text.md')}" if analysis else own


def read_guide(assignment: "Assignment", question: str) -> Guide:
    """The model answer, and the items listed under its heading "Rubric". Both are optional."""
    path = assignment.root / "solutions" / assignment.name / "written" / f"{question}.md"
    text = _text(path)
    model, *rest = _RUBRIC.split(text, maxsplit=1)
    rubric = []
    for entry in filter(str.strip, re.split(r"(?m)^(?=[-*] )", "".join(rest))):
        if not (item := _ITEM.fullmatch(entry.strip())):
            line = text.count("\n", 0, text.rindex(entry.strip())) + 1
            raise UserError(
                f"{path}, line {line}: a rubric item is a dash, its points and its text, "
                "as in `- +1 Names the cause`"
            )
        rubric.append((Decimal(item[1].replace("−", "-")), " ".join(item[2].split())))
    return Guide(model.strip(), rubric)


def describe(assignment: "Assignment", brief: Brief) -> Form:
    """The written questions, and the skeleton around them."""
    written, starter = assignment.settings.written, assignment.starter
    if not written:
        return Form()
    if starter and starter.suffix == ".ipynb":
        cells = list(_starters_cells(assignment, read_cells(starter.content) or []))
    else:
        cells = list(_handouts_cells(assignment, brief))
    questions = {}
    for name, each in written.items():
        own = [cell for cell in cells if cell.question == name]
        has_place = any(cell.is_answer for cell in own)
        if not (has_place or name in brief.questions):  # the skeleton adds it at the end
            asked = FormCell(section_on(assignment, name) or f"### {name}", name)
            own = [asked, FormCell(placeholder(each.is_code), name, True)]
            cells += own
        prompts = (cell.text for cell in own if not cell.is_answer)
        prompt = "\n\n".join(prompts) or section_on(assignment, name)
        names = () if own else brief.names(name)
        questions[name] = FormQuestion(prompt, each.is_code, brief.aliases.get(name, ""), names)
    cells += map(FormCell, _GENERATED_HEADINGS)
    automatic = tuple(name for question in brief.questions for name in brief.names(question))
    return Form(questions, tuple(cells), automatic)


def read_prompt(assignment: "Assignment", question: str) -> str:
    """Unlike the assignment's brief, this runs none of its code."""
    prompt = describe(assignment, Brief(assignment.name, {})).questions[question].prompt
    return prompt.removeprefix(f"### {question}\n").removeprefix("---\n")


def placeholder(is_code: bool) -> str:
    return CODE_PLACEHOLDER if is_code else PLACEHOLDER


def section_on(assignment: "Assignment", question: str) -> str:
    """The handout's, under a heading that names the question. Empty if it has none."""
    name = re.compile(rf"### (.*\W)?{re.escape(question)}(?!\.?\w)")
    sections = _sections(assignment.prose)
    exact = (each for each in sections if each.partition("\n")[0].strip("#` ") == question)
    return next(itertools.chain(exact, filter(name.match, sections)), "")


def _handouts_cells(assignment: "Assignment", brief: Brief) -> Iterator[FormCell]:
    written = assignment.settings.written
    asks = {section_on(assignment, name): name for name in written if name not in brief.questions}
    yield FormCell(f"# {assignment.settings.title}")
    for section in _sections(assignment.prose):
        yield FormCell(section, name := asks.get(section, ""))
        if name:
            yield FormCell(placeholder(written[name].is_code), name, True)
    yield from (FormCell(f"### {name}") for name in brief.questions)


def _starters_cells(assignment: "Assignment", cells: list[ShownCell]) -> Iterator[FormCell]:
    """A prompt is the prose above an answer's cell, back to a heading or to other code."""
    found: list[FormCell] = []
    question, has_prompt = "", False
    for cell in reversed(cells):
        if name := cell.meta("numgrade", "written"):
            if name not in assignment.settings.written:
                raise UserError(
                    f"{assignment.name}'s starter.ipynb has a cell for the written question "
                    f"{name!r}. Add [written.{name}] to its settings.toml"
                )
            question, has_prompt = name, False
            found.append(FormCell(cell.text, name, True))
        elif cell.is_code:
            question = "" if has_prompt else question
            found.append(FormCell(cell.text))
        else:
            found.append(FormCell(cell.text, question))
            question, has_prompt = "" if re.search(r"(?m)^#+ ", cell.text) else question, True
    return reversed(found)


def _sections(text: str) -> list[str]:
    starts = [found.start() for found in _FENCE_OR_HEADING.finditer(text) if not found[1]]
    cuts = itertools.pairwise([0, *starts, len(text)])
    return [section for start, end in cuts if (section := text[start:end].strip())]


def _text(path: Path) -> str:
    return decode_text(path.read_bytes()).replace("\r\n", "\n") if path.is_file() else ""
