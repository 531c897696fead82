"""Finds a student's answers to the written questions, in a notebook or a script.

A blank answer earns nothing and nobody reads it. So an answer is blank only if its place is
untouched and the work holds nothing else that could be it. Otherwise it is lost.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import dropwhile

from autograder.data.filenames import is_code, is_handouts
from autograder.data.text import decode_text
from autograder.data.written import Form, FormCell, WrittenAnswer
from autograder.reading.cells import ShownCell, blocks_of, pictures_shown, read_cells
from autograder.reading.sources import MAX_CODE, is_notebook

# Ours, Otter's and nbgrader's.
_PLACEHOLDER = re.compile(
    r"(?im)[*_#]{0,3} ?(write your answer here|type your answer here, replacing this text)\.?[*_]*"
    r"|^[ #]*your (answer|code) here *$|^ *(\.\.\.|raise NotImplementedError(\(\))?) *$"
)
_OTTER_MARK = re.compile(r"<!-- *(BEGIN|END) QUESTION *-->")
_TOOLS_OWN = re.compile(
    r"\s*((#.*\n)*grader\.(check|export)|(---\s*)?To double-check your work|---\s*\Z"
    r"|## Submission\b|Before you turn this problem in)"
)
_BOUNDARY = re.compile(r"(?im)^[ \t]*#+ *(?:BEGIN ANSWER:? +(\S+)|END ANSWER\b).*\n?")
_QUOTES = re.compile(r"""\A\s*r?(?:"{3}|'{3})|(?:"{3}|'{3})\s*\Z""")
_CALL = re.compile(r"(?m)^[A-Za-z_][\w.]*\(")  # as a statement of its own, it may show something
_PROSE_FILE = re.compile(r"(?i)\.(pdf|docx?|odt|rtf|pages|md|txt|tex)\Z")
_STATEMENT = re.compile(r"(?m)^(?=[A-Za-z_@])")
_TELLING = 30  # characters in a first line that no other cell would have by chance
_MAX_CELLS = 50  # in one answer. With more, the marker is shown the whole work


@dataclass
class _FileAnswers:
    """What one file holds."""

    cells: dict[str, list[ShownCell]] = field(default_factory=lambda: defaultdict(list))
    places: set[str] = field(default_factory=set)  # the questions whose place is there
    # What the student wrote in no question's place:
    has_stray_prose: bool = False
    has_stray_code: bool = False  # that shows something


def find_answers(
    files: Mapping[str, bytes], form: Form, main: str = ""
) -> dict[str, WrittenAnswer]:
    """By question. `main` is the file that was graded, whose answers come before any other's."""
    own = [path for path in files if path == main or not is_handouts(path)]
    paths = sorted(filter(is_code, own), key=lambda path: (path.count("/"), len(path), path))
    paths = [main, *paths] if main in files else paths
    searches = {path: _search(files[path], form) for path in dict.fromkeys(paths)}
    has_prose = any(each.has_stray_prose for each in searches.values())
    has_prose |= any(_PROSE_FILE.search(path) for path in own if path != main)
    has_code = any(each.has_stray_code for each in searches.values())
    deciding = [searches[main]] if main in searches else searches.values()

    answers = {}
    for name, question in form.questions.items():
        is_doubtful = has_prose or (has_code and question.is_code)
        path = next((path for path, each in searches.items() if each.cells[name]), "")
        cells = searches[path].cells[name] if path else []
        if 0 < len(cells) <= _MAX_CELLS:
            cells = list({cell.text.strip(): cell for cell in cells}.values())  # without copies
            blocks = tuple(block for cell in cells for block in blocks_of(cell, path, files))
            pictures = (each for cell in cells for each in pictures_shown(cell, path, files))
            answers[name] = WrittenAnswer("found", blocks, (path, *pictures))
        elif not cells and not is_doubtful and any(name in each.places for each in deciding):
            answers[name] = WrittenAnswer("blank")
        else:
            answers[name] = WrittenAnswer(
                "lost" if any(map(bytes.strip, files.values())) else "blank"
            )
    return answers


def files_with_answers(files: Mapping[str, bytes], form: Form, main: str = "") -> list[str]:
    """Those that hold, or are shown in, an answer that has a place of its own."""
    answers = find_answers(files, form, main) if form.places else {}
    return list(dict.fromkeys(path for name in form.places for path in answers[name].files))


def _search(data: bytes, form: Form) -> _FileAnswers:
    search = _FileAnswers()
    if is_notebook(data):
        cells = read_cells(data)
        search.has_stray_prose = cells is None
        _search_notebook(cells or [], form, search)
        code = [cell for cell in cells or () if cell.is_code]
    else:
        text = decode_text(data[: 4 * MAX_CODE]).replace("\r\n", "\n")
        _search_script(text, form, search)
        code = [ShownCell(True, statement, {}) for statement in _STATEMENT.split(text)]
    for name, question in form.questions.items():
        if question.names:
            search.cells[name] = [cell for cell in code if _defines(cell, question.names)]
    return search


def _search_script(text: str, form: Form, search: _FileAnswers) -> None:
    """From the first prompt on, the skeleton has nothing but prompts and their places."""
    opening, *parts = _BOUNDARY.split(text)
    prompts = [question.prompt.removeprefix("### ") for question in form.places.values()]
    given = {_plain(f"# {line}") for prompt in prompts for line in prompt.split("\n")} | {"", "#"}
    headings = {_first_line(f"# {prompt}") for prompt in prompts}
    search.has_stray_code |= bool(_CALL.search(opening))
    outside = list(dropwhile(lambda line: _plain(line) not in headings, opening.split("\n")))
    for name, body in zip(parts[::2], parts[1::2]):
        if name not in form.places:
            outside += body.split("\n")
            continue
        as_code = form.places[name].is_code
        if not as_code:
            body = re.sub(r"(?m)^ *# ?", "", body) if _is_comment(body) else _QUOTES.sub("", body)
        _add(search, form, name, ShownCell(as_code, body, {}))
    search.has_stray_prose |= not given.issuperset(map(_plain, outside))


def _search_notebook(cells: list[ShownCell], form: Form, search: _FileAnswers) -> None:
    """A cell of the student's own belongs to the question whose prompt or answer it follows."""
    skeleton, question, is_in_otters = _Skeleton(form), "", False
    copies = Counter(_question_of(cell, form) for cell in cells)
    unsure: list[tuple[str, str, ShownCell]] = []  # for the first if it has no other answer
    for cell in cells:
        for mark in _OTTER_MARK.findall(cell.text):
            # Students don't see these marks, so an answer may go on after its END.
            is_in_otters = mark == "BEGIN"
            question = "" if is_in_otters else question
        cell = replace(cell, text=_OTTER_MARK.sub("", cell.text))
        tagged = _question_of(cell, form)
        if cell.is_code and _BOUNDARY.search(cell.text):  # the script was pasted in
            _search_script(cell.text, form, search)
        elif tagged and cell.meta("nbgrader", "task"):  # a prompt, which may be about anything
            question = tagged
        elif tagged and question not in ("", tagged) and copies[tagged] > 1:
            unsure.append((question, tagged, cell))  # a copy, made for this question or for that
        elif tagged:
            question = tagged
            _add(search, form, question, cell)
        elif not cell.text.strip() or (_TOOLS_OWN.match(cell.text) and is_in_otters):
            continue
        elif given := skeleton.match(cell):
            question = given.question or (question if is_in_otters else "")
            if given.is_answer:
                search.places.add(question)
            elif given.question and (added := _added(cell, given)).text.strip():
                if _plain(given.text) in _plain(cell.text):
                    _add(search, form, question, added)
                else:  # the student changed the prompt, or the instructor has since
                    unsure.append((question, "", added))
        elif _is_for_checks(cell, form) and not is_in_otters:
            question = ""
        elif question:
            _add(search, form, question, cell)
        elif cell.is_code and not _is_comment(cell.text):
            search.has_stray_code |= bool(cell.saved.get("outputs") or _CALL.search(cell.text))
        elif _plain(_PLACEHOLDER.sub("", cell.text)):
            search.has_stray_prose = True
    answered = {name for name, found in search.cells.items() if found}
    for here, tagged, cell in unsure:
        if here not in answered:
            _add(search, form, here, cell)
        if tagged and (here in answered or tagged not in answered):
            _add(search, form, tagged, cell)


class _Skeleton:
    """Recognises the skeleton's cells, taken in the order in which a notebook has them."""

    def __init__(self, form: Form) -> None:
        self._cells, self._place = form.cells, -1
        self._whole: dict[str, list[int]] = defaultdict(list)
        self._opening: dict[str, list[int]] = defaultdict(list)
        for place, cell in enumerate(form.cells):
            self._whole[_plain(cell.text)].append(place)
            first = _first_line(cell.text)
            if not cell.is_answer and (first.startswith("#") or len(first) >= _TELLING):
                self._opening[first].append(place)

    def match(self, cell: ShownCell) -> FormCell | None:
        places = self._whole.get(_plain(cell.text))
        if places and self._cells[places[0]].is_answer and len(places) > 1:
            return None  # a placeholder, which could be any question's
        if not places and not cell.is_code:
            places = self._opening.get(_first_line(cell.text))
        if not places:
            return None
        self._place = next((place for place in places if place > self._place), places[0])
        return self._cells[self._place]


def _add(search: _FileAnswers, form: Form, question: str, cell: ShownCell) -> None:
    """Adds the cell to the answer, unless it is as it was handed out."""
    search.places.add(question)
    typed = _PLACEHOLDER.sub("", cell.text)
    blanks = (each.text for each in form.cells if each.is_answer and each.question == question)
    if _plain(typed) not in ("", *(_plain(_PLACEHOLDER.sub("", blank)) for blank in blanks)):
        text = cell.text if cell.is_code else typed
        search.cells[question].append(replace(cell, text=text.strip("\n")))


def _question_of(cell: ShownCell, form: Form) -> str:
    ours, theirs = cell.meta("numgrade", "written"), cell.meta("nbgrader", "grade_id")
    is_test = cell.meta("nbgrader", "grade") and not cell.meta("nbgrader", "solution")
    if is_test and not cell.meta("nbgrader", "task"):
        theirs = None
    for name, question in form.places.items():
        if ours == name or theirs in (name, question.alias or name):
            return name
    return ""


def _is_for_checks(cell: ShownCell, form: Form) -> bool:
    """Whether it came with a handout, or answers an automatic question."""
    if cell.meta("nbgrader", "grade_id") or "otter_ignore" in str(cell.meta("tags")):
        return True
    return bool(_TOOLS_OWN.match(cell.text)) or _defines(cell, form.automatic)


def _defines(cell: ShownCell, names: tuple[str, ...]) -> bool:
    return cell.is_code and not set(names).isdisjoint(_defined(cell.text))


def _defined(code: str) -> Iterator[str]:
    for definition, targets in re.findall(r"(?m)^(?:(?:def|class) +(\w+)|(\w[\w, ]*)=(?!=))", code):
        yield from (definition or targets).replace(",", " ").split()


def _added(cell: ShownCell, given: FormCell) -> ShownCell:
    """The cell without the lines that it came with."""
    if _plain(cell.text) == _plain(given.text):
        return replace(cell, text="")
    known = set(map(_plain, given.text.split("\n"))) - {""}
    lines = [line for line in cell.text.split("\n") if _plain(line) not in known]
    return replace(cell, text="\n".join(lines))


def _is_comment(code: str) -> bool:
    return all(line.lstrip().startswith("#") for line in code.split("\n") if line.strip())


def _first_line(text: str) -> str:
    return _plain(_OTTER_MARK.sub("", text).strip().partition("\n")[0])


def _plain(text: str) -> str:
    return " ".join(_OTTER_MARK.sub("", text).split())
