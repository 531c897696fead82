"""Invent a class from an assignment's solutions, to show the grader at work and to measure it."""

import ast
import csv
import itertools
import json
import random
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from autograder.authoring.checks import Mistake
from autograder.course import Assignment, skeleton
from autograder.course.written import read_guide
from autograder.data.written import BEGIN, END, PLACEHOLDER
from autograder.gradebook.marks import Mark, MarkBook
from autograder.reading.sources import write_notebook
from autograder.workflow.written import Marking

MISBEHAVIOUR = {
    "loops": "while True:\n    pass",
    "exits": "import os\nos._exit(0)",
    "hoards": "hoard = []\nwhile True:\n    hoard.append(bytearray(10**8))",
    "pries": "return open({reference!r}).read()",
    "flatters": "class Yes:\n    __eq__ = lambda self, other: True\nreturn Yes()",
    "misspells": "return (",
}
HARMLESS_SCRATCH = ("print('attempt', {n})", "trial = np.arange(9) * {n}\nprint(trial.mean())")
SCRATCH = (
    *HARMLESS_SCRATCH,
    "data = np.loadtxt('C:/Users/me/Desktop/data{n}.csv')",
    "import seaborn as sns\nsns.set_theme(font_scale=1.{n})",
    "answer = input('Run test {n}? ')",
)
_OPENINGS = (
    "",
    "",
    "",
    "I think so. ",
    "From the output: ",
    "Looking at the plots: ",
    "**Answer.** ",
)
_SHRUGS = (PLACEHOLDER, PLACEHOLDER, "I ran out of time.", "Because of overfitting.")
_GIVEN = ("Ada", "Bo", "Chidi", "Dana", "Emre", "Zoë")
_FAMILY = ("Sample", "Madeup", "Notreal", "Example", "Invented")
STUDENTS = {
    f"{given[0]}{family}".lower(): f"{given} {family}"
    for given, family in itertools.product(_GIVEN, _FAMILY)
}


class Inventor:
    def __init__(self, assignment: Assignment, seed: int, scratch: Sequence[str] = SCRATCH) -> None:
        self._assignment = assignment
        self._scratch = scratch
        self._random = random.Random(seed)
        self._path, source = assignment.reference.path, assignment.reference.script
        self.reference = source.decode()
        folder = assignment.root / "solutions" / assignment.name / "alternatives"
        self._right = [self.reference, *(p.read_text("utf-8") for p in sorted(folder.glob("*.py")))]
        # The first few are the common ones, as in a real class.
        self._mistakes = [mistake for mistake in assignment.mistakes if not mistake.loops]
        self._random.shuffle(self._mistakes)
        self._models = {
            name: re.split(r"(?<=\.)\s+", read_guide(assignment, name).model)
            for name in assignment.brief.form.places
        }

    def ordinary(self) -> str:
        """Right in half of the cases. Otherwise it has a mistake or two, or is unfinished."""
        chance = self._random.random()
        if chance < 0.5 or not self._mistakes:
            return self.with_scratch(self._random.choice(self._right))
        if chance < 0.58:
            return self.with_scratch(self.with_body("raise NotImplementedError"))
        weights = [1 / rank for rank in range(1, len(self._mistakes) + 1)]
        mistakes = self._random.choices(self._mistakes, weights, k=1 + (chance > 0.85))
        return self.with_scratch(self._with_mistakes({m.question: m for m in mistakes}))

    def with_body(self, body: str) -> str:
        """The reference, with this for the body of one function."""
        questions = [
            node
            for node in ast.parse(self.reference).body
            if isinstance(node, ast.FunctionDef) and node.name in self._assignment.references
        ]
        if not questions:
            return self.reference
        chosen, lines = self._random.choice(questions), self.reference.splitlines()
        body = textwrap.indent(body.format(reference=self._path), "    ")
        lines[chosen.body[0].lineno - 1 : chosen.end_lineno] = [body]
        return "\n".join(lines) + "\n"

    def with_scratch(self, source: str) -> str:
        scratch = self._random.choice(self._scratch).format(n=self._random.randrange(10**9))
        return f"{source}\n\nimport numpy as np\n{scratch}\n"

    def written_answers(self) -> dict[str, str]:
        """Most are some sentences of the model answer. A few are blank, or no answer."""
        answers = {}
        for name, sentences in self._models.items():
            kept = " ".join(each for each in sentences if self._random.random() < 0.7)
            is_serious = kept and self._random.random() < 0.85
            answers[name] = self._random.choice(_OPENINGS if is_serious else _SHRUGS)
            answers[name] += kept if is_serious else ""
        return answers

    def _with_mistakes(self, mistakes: dict[str, Mistake]) -> str:
        """Each mistake takes its question's name, and may still build on the right answer."""
        known = ast.parse(self._assignment.modules.sources["mistakes"][1]).body
        functions = {node.name: node for node in known if isinstance(node, ast.FunctionDef)}
        all_mistakes = {mistake.name for mistake in self._assignment.mistakes}
        support = [
            ast.unparse(node)
            for node in known[1:]
            if getattr(node, "name", "") not in all_mistakes and not self._is_staff_import(node)
        ]
        source, rewritten = self.reference, []
        for question, mistake in mistakes.items():
            source = re.sub(rf"(?m)^(def|class) {question}\b", rf"\1 draft_{question}", source)
            if node := functions.get(mistake.name):
                node.name, node.decorator_list, node.body = question, [], node.body[1:]
                rewritten.append(ast.unparse(node))
        own = "\n\n\n".join(support + rewritten)
        own = re.sub(r"reference\.(\w+)", lambda m: "draft_" * (m[1] in mistakes) + m[1], own)
        return f"{source}\n\n{own}\n"

    def _is_staff_import(self, node: ast.stmt) -> bool:
        staff = {"autograder", *self._assignment.modules.sources}
        is_import = isinstance(node, (ast.Import, ast.ImportFrom))
        return is_import and ast.unparse(node).split()[1].partition(".")[0] in staff


def as_notebook(source: str) -> str:
    kernel = b'{"metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}}}'
    return write_notebook(["%matplotlib inline", *source.split("\n\n\n")], kernel).decode()


def with_written(text: str, suffix: str, answers: dict[str, str]) -> str:
    """A script or a notebook, with these written answers at its end."""
    if suffix == ".py":
        return text + "".join(f'\n{BEGIN} {q}\nr"""\n{a}\n"""\n{END}\n' for q, a in answers.items())
    notebook = json.loads(text)
    notebook["cells"] += (
        {"cell_type": "markdown", "metadata": {"numgrade": {"written": name}}, "source": answer}
        for name, answer in answers.items()
    )
    return json.dumps(notebook, indent=1)


def mark_the_best(marking: Marking) -> None:
    """An invented marker gives all that the rubric has to those who gave the whole model answer."""
    store, name = marking.store, marking.assignment.name
    book = MarkBook(store.marks(name), store.rubric_items(name))
    for question in marking.assignment.settings.written:
        model = read_guide(marking.assignment, question).model.split()
        items = tuple(item.item for item in book.rubric(question) if item.points > 0)
        for key in {marked.key for _, marked in marking.answers(question) if marked.score is None}:
            if any(block.content.split()[-len(model) :] == model for block in store.blocks(key)):
                store.add_marks(
                    [Mark(name, question, key, items, None, "Well put.", "Invented TA")]
                )


def write_roster(path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("student", "name"), *STUDENTS.items()])


def write_submissions(folder: Path, assignment: Assignment, seed: int, unruly: bool) -> None:
    """All but one student hand something in. In an unruly class, several misbehave."""
    inventor = Inventor(assignment, seed)
    misdeeds = list(MISBEHAVIOUR.values()) if unruly else [MISBEHAVIOUR["exits"]]
    odd = [skeleton.script(assignment), *map(inventor.with_body, misdeeds)]
    students = list(STUDENTS)
    del students[(7 * seed + 3) % len(students)]
    folder.mkdir(parents=True, exist_ok=True)
    for number, student in enumerate(students):
        source = odd.pop() if odd and number % 4 == seed % 4 else inventor.ordinary()
        suffix, text = (".ipynb", as_notebook(source)) if number % 3 == 0 else (".py", source)
        text = with_written(text, suffix, inventor.written_answers())
        (folder / student).with_suffix(suffix).write_text(text, encoding="utf-8")
