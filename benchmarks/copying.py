"""Invents classes of independent solutions, and plants disguised copies in them.

A file in stock/ has a section (`== name`) for each question, which holds comments (`## `) and ways
to write it (`--`), the commonest first. In those:

    <<a|b|!c>>   a choice, the commonest first; `!` marks a bug
    ~            a new line
    $name        a variable, which each student names in their own way
    NAME         the section of that name
    RESULT x     `return x`, at once or through a variable
    ^            this calls the helper that follows `^^`
"""

import ast
import itertools
import json
import random
import re
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course import Assignment, skeleton

STOCK = Path(__file__).with_name("stock")
DISGUISES = ("as it is", "renamed", "reworked", "partial")
_BUG_WEIGHT = 0.12
_HABIT = 0.7  # the chance of making a choice as one made it before


@dataclass(frozen=True)
class Homework:
    parts: dict[str, str]  # a function with its helper, or scratch code
    cell_ids: dict[str, str] | None  # by part; None for a script

    def write(self, stem: Path) -> None:
        parts = {"imports": "import numpy as np"} | self.parts
        if self.cell_ids is None:
            stem.with_suffix(".py").write_text("\n\n\n".join(parts.values()) + "\n", "utf-8")
            return
        blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
        cells = [
            blank | {"id": self.cell_ids.get(name, f"cell-{number}"), "source": text}
            for number, (name, text) in enumerate(parts.items())
        ]
        notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells}
        stem.with_suffix(".ipynb").write_text(json.dumps(notebook), "utf-8")


class Writer:
    """One invented student, with habits of their own."""

    def __init__(self, stock: dict[str, str], stubs: dict[str, str], chance: random.Random) -> None:
        self._stock, self._stubs, self._chance = stock, stubs, chance
        self._habits: dict[tuple[str, ...], str] = {}
        pools = (line.split(": ") for line in stock["names"].splitlines())
        self._names = {name: self._choose(pool.split()) for name, pool in pools}
        self._talkative = chance.choice([0, 0, 0.3, 0.8])
        self._names_results = chance.choice([0, 0, 0.2, 0.8])
        self._keeps_docstrings = chance.random() < 0.75

    def homework(self) -> Homework:
        chance = self._chance
        parts = {name: self._function(name) for name in self._stubs}
        if chance.random() < 0.1:  # unfinished
            name = list(parts)[-1]
            parts[name] = self._stubs[name]
        if chance.random() < 0.4:
            parts["scratch"] = self._finish(self._expand(self._way("scratch")))
        own_cells = {"scratch": f"{chance.getrandbits(32):08x}"}
        return Homework(parts, own_cells if chance.random() < 0.4 else None)

    def copy(self, original: Homework, disguise: str) -> Homework:
        """Each disguise adds to the one before it."""
        if disguise == "as it is":
            return original
        chance, own = self._chance, self.homework()
        parts = {name: self._renamed(text) for name, text in original.parts.items()}
        if disguise == "renamed":
            return replace(original, parts=parts)
        parts.pop("scratch", None)
        names = chance.sample(list(parts), len(parts))
        parts = {name: self._commented(name, self._reworked(parts[name])) for name in names}
        if disguise == "partial":  # the longer half, which is where one gets stuck
            names.sort(key=lambda name: -len(_bare(original.parts[name])))
            parts = own.parts | {name: parts[name] for name in names[: (len(names) + 1) // 2]}
        return Homework(parts, {} if original.cell_ids is None else None)

    def _function(self, name: str) -> str:
        body, _, helper = self._expand(self._way(name)).partition("\n^^\n")
        stub = self._stubs[name].splitlines()
        head = "\n".join(stub[:-1] if self._keeps_docstrings else stub[:1])
        text = f"{head}\n{textwrap.indent(body.replace('^', ''), '    ')}"
        return self._commented(name, self._finish(f"{helper}\n\n\n{text}" if "^" in body else text))

    def _way(self, section: str) -> str:
        return self._choose(f"\n{self._stock[section]}".split("\n--\n")[1:])

    def _choose(self, options: list[str]) -> str:
        """The option in nth place is chosen 1/n**1.3 times as often as the first."""
        key = tuple(options)
        if key not in self._habits or self._chance.random() > _HABIT:
            weights = [
                _BUG_WEIGHT if option.startswith("!") else rank**-1.3
                for rank, option in enumerate(options, 1)
            ]
            self._habits[key] = self._chance.choices(options, weights)[0].removeprefix("!")
        return self._habits[key]

    def _expand(self, text: str) -> str:
        """Makes the first choice, and so on. New lines are indented like the one that holds it."""
        sections = "|".join(filter(str.isupper, self._stock))
        while found := re.search(rf"<<|{sections}", text):
            if found[0] == "<<":
                options, end = _options(text, found.end())
                chosen = self._choose(options)
            else:
                chosen, end = self._way(found[0]), found.end()
            line = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
            indent = " " * (len(line) - len(line.lstrip()))
            text = text[: found.start()] + chosen.replace("\n", f"\n{indent}") + text[end:]
        return text

    def _finish(self, text: str) -> str:
        is_named = self._chance.random() < self._names_results
        ending = r"\1$result = \2\n\1return $result" if is_named else r"\1return \2"
        text = re.sub(r"( *)RESULT (.*)", ending, text)
        return re.sub(r"\$(\w+)", lambda name: self._names[name[1]], text)

    def _commented(self, name: str, text: str) -> str:
        comments = re.findall(r"(?m)^## (.*)", self._stock[name])
        comments = [each for each in comments if self._chance.random() < self._talkative]
        if self._chance.random() < self._talkative / 8:
            comments.append(self._way("remark"))
        lines = text.splitlines()
        for comment in comments:
            place = self._chance.randrange(max(len(lines) - 3, 1), len(lines))
            if '"""' not in "".join(lines[place:]):
                lines.insert(place, f"    # {self._expand(comment)}")
        return "\n".join(lines)

    def _renamed(self, text: str) -> str:
        nodes = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)]
        for name in sorted({node.id for node in nodes if isinstance(node.ctx, ast.Store)}):
            if not re.search(rf"(?m)^def .*\b{name}\b", text):
                new = f"{self._chance.choice(['my', 'cur', 'the', 'val'])}_{name[::-1]}"
                code = rf"""(#.*|"[^"]*")|(?<![.\w]){name}\b(?!=)"""
                text = re.sub(code, lambda found, new=new: found[1] or new, text)
        return text

    def _reworked(self, text: str) -> str:
        """Reformatted, without its comments, and with some statements written another way."""
        lines = []
        for line in _bare(text).splitlines():
            for pattern, other in _REWRITES:
                if self._chance.random() < 0.3:
                    line = re.sub(pattern, other, line)
            lines.append(line)
        return "\n".join(lines)


_REWRITES = [
    (r"^( +)return (.*\(.*)", r"\1final = \2\n\1return final"),
    (r"^( +)(\w+) \+= (.*)", r"\1\2 = \2 + (\3)"),
    (r"if (\w+) <= (\w+):", r"if \2 >= \1:"),
    (r"len\((X|A|B)\)", r"\1.shape[0]"),
    (r"range\((\w+)\)", r"range(0, \1)"),
    (r"np\.newaxis", "None"),
    (r"= np\.(\w+)\(", r"= np.\1(\n            "),
]


def _options(text: str, start: int) -> tuple[list[str], int]:
    """Those of the choice whose `<<` ends at `start`, and where it ends."""
    options, depth = [""], 0
    for piece in re.compile(r"<<|>>|.", re.DOTALL).finditer(text, start):
        depth += (piece[0] == "<<") - (piece[0] == ">>")
        if depth < 0:
            break
        if piece[0] == "|" and depth == 0:
            options.append("")
        else:
            options[-1] += "\n" if piece[0] == "~" and depth == 0 else piece[0]
    return options, piece.end()


def _bare(text: str) -> str:
    return ast.unparse(ast.parse(re.sub(r'(?s)""".*?"""', "", text)))


def write_class(
    folder: Path, assignment: Assignment, size: int, seed: int
) -> tuple[dict[tuple[str, str], str], dict[str, str]]:
    """A tenth of the class copies, and at least two. Every fifth copy shares its source.

    Returns the disguise of each copy, by its source and its copier, and each student's source.
    """
    chance = random.Random(f"{assignment.name} {size} {seed}")
    text = "".join((STOCK / f"{name}.txt").read_text() for name in ("common", assignment.name))
    stock = dict(each.rstrip("\n").split("\n", 1) for each in re.split(r"(?m)^== ", text)[1:])
    stubs = skeleton.parts(assignment).questions
    students = [f"s{number:04}" for number in chance.sample(range(size), size)]
    copiers = students[: max(size // 10, 2)]
    works = {each: Writer(stock, stubs, chance).homework() for each in students[len(copiers) :]}
    sources, copies, unused = {student: student for student in works}, {}, iter(list(works))
    disguises = itertools.islice(itertools.cycle(DISGUISES), 2 * seed, None)
    for number, (copier, disguise) in enumerate(zip(copiers, disguises)):
        source = sources[copier] = sources[copiers[number - 1]] if number % 5 == 4 else next(unused)
        works[copier] = Writer(stock, stubs, chance).copy(works[source], disguise)
        copies[source, copier] = disguise
    folder.mkdir(parents=True)
    for student, work in works.items():
        work.write(folder / student)
    return copies, sources
