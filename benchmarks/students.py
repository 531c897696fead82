"""Invents classes of independent solutions, as varied as a real one.

A file in stock/ has a section (`== name`) for each question, which holds comments (`## `) and ways
to write it (`--`), the commonest first. In those:

    <<a|b|!c>>   a choice, the commonest first; `!` marks a bug
    ~            a new line
    $name        a variable, which each student names in their own way
    NAME         the section of that name
    RESULT x     `return x`, at once or through a variable
    ^            this calls the helper that follows `^^`
"""

import functools
import json
import random
import re
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course import Assignment, find_course, skeleton

STOCK = Path(__file__).with_name("stock")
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

    def __init__(self, assignment: Assignment, chance: random.Random) -> None:
        stock, stubs = _material(assignment)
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


@functools.cache
def _material(assignment: Assignment) -> tuple[dict[str, str], dict[str, str]]:
    """The stock's sections, of which an assignment's replace the common ones, and the stubs."""
    text = "".join((STOCK / f"{name}.txt").read_text() for name in ("common", assignment.name))
    stock = dict(each.rstrip("\n").split("\n", 1) for each in re.split(r"(?m)^== ", text)[1:])
    return stock, skeleton.parts(assignment).questions


def write_class(
    folder: Path, name: str, size: int, seed: int, notebooks: bool | None = None
) -> Path:
    """By default two in five hand in a notebook."""
    assignment, chance = find_course().assignment(name), random.Random(seed)
    folder.mkdir()
    for number in range(size):
        work = Writer(assignment, chance).homework()
        if notebooks is not None:
            work = replace(work, cell_ids={} if notebooks else None)
        work.write(folder / f"s{number:04}")
    return folder
