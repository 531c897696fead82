"""Where in a file a variable is read: at its own check, or else where its part of the file ends.

A position counts the statements that have run by then.
"""

import ast
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from autograder.reading.definitions import Found, is_stub
from autograder.reading.library import Library, Module
from autograder.reading.statements import AnyAssign, Definition, Parsed, checks

_MAX_STEPS = 6  # of a value that several questions build up in turn


class Timeline:
    """One order in which a module's statements run."""

    def __init__(self, library: Library, module: Module) -> None:
        self._library, self._brief, self._module = library, library.brief, module
        self.order = module.statements
        self._own: dict[Parsed, bool] = {}
        self._touches: dict[str, list[int]] = defaultdict(list)  # that bind or change each name
        for position, statement in enumerate(self.order):
            for name in statement.binds | statement.changes | statement.binds_later:
                self._touches[name].append(position)

    def find(self, question: str, end: int | None = None) -> Found:
        """The last of the student's own statements on which the answer rests."""
        names, sources = self._brief.names(question), self._library.sources
        direct = self.touching(names, end)
        for positions in (direct, self.touching(self.reaches(question, end), end)):
            own = [self.order[i] for i in positions if self._is_own(self.order[i])]
            if own and not any(self._is_blank(name, end) for name in self._new(question)):
                node, source = own[-1].node, sources[own[-1].source]
                lines = range(node.lineno + 1, (node.end_lineno or 0) + 1)
                return Found("written", source.place(node.lineno, lines), home=self._module)
        for number, error in reversed(self._module.errors):
            if set(error.names) & set(names):
                return Found("broken", self._library.place(number, error.line), error.message)
        own = [self.order[i] for i in direct if self._is_own(self.order[i])]
        if own := [each for each in own if (each.binds | each.changes) & self._new(question)]:
            place = self._library.place(own[-1].source, own[-1].node.lineno)
            return Found("written", place, home=self._module)
        return Found("stub" if direct else "missing")

    def reaches(self, question: str, end: int | None = None) -> set[str]:
        """The names on which its value may depend."""
        return self._rests_on(self._brief.names(question), end)

    def keeps_state(self, names: Collection[str]) -> bool:
        """Whether the code of these names holds state that no snapshot would copy."""
        modules = {name for each in self.order for name, _ in each.imports}
        return any(self.order[i].keeps_state(modules) for i in self.touching(names, None))

    def work(self, question: str) -> dict[str, tuple[str, ...]]:
        """Its names that rest on the student's own code.

        Each comes with the earlier questions that read it too, and since which it has not changed.
        """
        listed, end, found = list(self._brief.questions), self.finishes[question], {}
        for name in self._brief.names(question):
            steps = self.touching(self._rests_on([name], end), end)
            if any(self._is_own(self.order[i]) for i in steps):
                last = max(self.touching([name], end))
                found[name] = tuple(
                    each
                    for each in listed[: listed.index(question)]
                    if name in self._brief.names(each) and self.finishes[each] > last
                )
        return found

    def _rests_on(self, names: Collection[str], end: int | None) -> set[str]:
        reached = list(names)
        seen, taken = set(reached), set[int]()
        for name in reached:
            for position in self.touching([name], end):
                if position not in taken:
                    taken.add(position)
                    reached += self.order[position].reads - seen
                    seen |= self.order[position].reads
        return seen

    def moments(self, question: str) -> list[int]:
        """The proper one first. Another is listed only if the answer may differ there."""
        marks = self._checks(question)
        found = [marks[-1], marks[0]] if marks else self._without_a_check(question)
        touching = self.touching(self.reaches(question), None)
        by_effect: dict[int, int] = {}
        for end in [*found, len(self.order)]:
            by_effect.setdefault(sum(position < end for position in touching), end)
        ends = list(by_effect.values())
        return [end for end in ends if self.find(question, end).state == "written"] or ends[:1]

    def is_set_twice(self, question: str) -> bool:
        """Only then can it matter whether a failure ends its cell."""
        return any(len(self._written(name)) > 1 for name in self.reaches(question))

    @cached_property
    def finishes(self) -> dict[str, int]:
        """By question and in their order: where its answer is complete, and not yet used."""
        found, last = {}, 0
        for question in self._brief.questions:
            touching = self.touching(self._brief.names(question), self.moments(question)[0])
            last = found[question] = max(last, touching[-1] + 1 if touching else 0)
        return found

    def _checks(self, question: str) -> list[int]:
        labels = self._brief.labels(question)
        return [i for i, each in enumerate(self.order) if checks(each) & labels]

    def _without_a_check(self, question: str) -> list[int]:
        """Where a later question begins; where a name is used afresh; and after each step."""
        listed, names = list(self._brief.questions), self._brief.names(question)
        later = listed[listed.index(question) + 1 :]
        start = max((each[0] for each in map(self._written, names) if each), default=-1)
        beginnings = self.touching({name for each in later for name in self._new(each)}, None)
        found = [next((i for i in beginnings if i > start), len(self.order))]
        steps = [i for i in self.touching(names, None) if i >= start]
        for before, position in zip(steps, steps[1:]):
            statement = self.order[position]
            is_afresh = any(name in statement.binds for name in names)
            is_afresh &= not (isinstance(statement.node, AnyAssign) and statement.reads & {*names})
            if is_afresh and position > before + 1:
                found.append(position)
                break
        if any(set(names) & set(self._brief.names(each)) for each in later):
            found += [position + 1 for position in steps[:_MAX_STEPS]]
        return found

    def _new(self, question: str) -> set[str]:
        """Its names that no earlier question reads."""
        listed = list(self._brief.questions)
        earlier = listed[: listed.index(question)]
        return set(self._brief.names(question)).difference(*map(self._brief.names, earlier))

    def touching(self, names: Collection[str], end: int | None) -> list[int]:
        positions = {i for name in names for i in self._touches.get(name, ())}
        return sorted(i for i in positions if end is None or i < end)

    def _written(self, name: str) -> list[int]:
        return [i for i in self._touches.get(name, ()) if not is_placeholder(self.order[i].node)]

    def _is_blank(self, name: str, end: int | None) -> bool:
        return not any(end is None or position < end for position in self._written(name))

    def _is_own(self, statement: Parsed) -> bool:
        if statement not in self._own:
            is_given = is_placeholder(statement.node) or self._library.is_given(statement)
            self._own[statement] = not is_given
        return self._own[statement]


def is_placeholder(node: ast.stmt) -> bool:
    """`x = ...`, `x = None`, or a function with no body."""
    match node:
        case ast.Assign(value=ast.Constant(value)) | ast.AnnAssign(value=ast.Constant(value)):
            return value is ... or value is None
    return isinstance(node, Definition) and is_stub(node)
