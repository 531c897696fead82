"""Plants disguised copies in an invented class."""

import ast
import itertools
import random
import re
from dataclasses import replace
from pathlib import Path

from autograder.course import Assignment
from benchmarks.students import Homework, Writer

DISGUISES = ("as it is", "renamed", "reworked", "partial")


class Copier(Writer):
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


def _bare(text: str) -> str:
    return ast.unparse(ast.parse(re.sub(r'(?s)""".*?"""', "", text)))


def write_class(
    folder: Path, assignment: Assignment, size: int, seed: int
) -> tuple[dict[tuple[str, str], str], dict[str, str]]:
    """A tenth of the class copies, and at least two. Every fifth copy shares its source.

    Returns the disguise of each copy, by its source and its copier, and each student's source.
    """
    chance = random.Random(f"{assignment.name} {size} {seed}")
    students = [f"s{number:04}" for number in chance.sample(range(size), size)]
    copiers = students[: max(size // 10, 2)]
    works = {each: Writer(assignment, chance).homework() for each in students[len(copiers) :]}
    sources, copies, unused = {student: student for student in works}, {}, iter(list(works))
    disguises = itertools.islice(itertools.cycle(DISGUISES), 2 * seed, None)
    for number, (copier, disguise) in enumerate(zip(copiers, disguises)):
        source = sources[copier] = sources[copiers[number - 1]] if number % 5 == 4 else next(unused)
        works[copier] = Copier(assignment, chance).copy(works[source], disguise)
        copies[source, copier] = disguise
    folder.mkdir(parents=True)
    for student, work in works.items():
        work.write(folder / student)
    return copies, sources
