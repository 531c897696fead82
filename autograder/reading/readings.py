"""The readings of one answer. It earns its points if it is right under any of them.

A script has one history: top to bottom. A notebook also has the order in which its cells were last
run, and each history stops once more at the question's own check. Every history gets a quick
reading and, unless that must come out the same, a whole and a strict one.
"""

import ast
import contextlib
import dataclasses
import marshal
from collections.abc import Iterator

from msgspec.structs import replace

from autograder.data.program import Answer, Mode, Reading, Statement
from autograder.reading import definitions, tidiness
from autograder.reading.library import Library, Module
from autograder.reading.quick import Selection
from autograder.reading.sources import Cell
from autograder.reading.statements import Import, Parsed, root
from autograder.reading.syntax import FAILURES

_MAX_CHECKS = 4  # of one question in one history


class Readings:
    """Makes readings, and collects the compiled statements to which they refer."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._numbers: dict[Parsed, int] = {}
        self._indices: dict[tuple[Parsed, bool], int] = {}
        self.statements: list[Statement] = []

    def answer(self, main: Module, question: str) -> Answer:
        found = definitions.find(self._library, main, question)
        if found.state != "written":
            return Answer(found.state, found.place, found.problem)
        selection = Selection(self._library, main, question)
        reaches, readings = selection.reaches, []
        if tidiness.stands_alone(selection, self._library.with_imports(main)):
            readings.append(self._reading("quick", selection.statements, found))
        else:
            for moment, history in self._histories(main, question):
                for reading, names in self._readings(history, question, moment):
                    reaches |= names
                    # A package that is absent here may have been there for the student.
                    present = replace(reading, optional=()) if reading.mode != "strict" else reading
                    for each in (reading, present):
                        if not any(map(each.runs_like, readings)):
                            readings.append(each)
        readings.sort(key=lambda reading: reading.mode != "quick")
        return Answer("written", found.place, readings=readings, reaches=tuple(sorted(reaches)))

    def _histories(self, main: Module, question: str) -> Iterator[tuple[str, Module]]:
        orders = {"": main.statements}
        if (as_run := self._as_run(main.statements)) not in ([], main.statements):
            orders["with the cells that you ran, in the order in which you ran them"] = as_run
        for moment, order in orders.items():
            yield moment, dataclasses.replace(main, statements=order)
            checks = [i for i, statement in enumerate(order) if _checks(statement, question)]
            for end in checks[:1] + checks[1:][1 - _MAX_CHECKS :]:
                yield "as it stood at its check", dataclasses.replace(main, statements=order[:end])

    def _as_run(self, statements: list[Parsed]) -> list[Parsed]:
        sources = self._library.sources
        counts = {each.source: getattr(sources[each.source], "count", 0) for each in statements}
        run = [each for each in statements if counts[each.source]]
        known = list(filter(None, counts.values()))
        # A count that repeats shows a restart, across which counts say nothing about order.
        return sorted(run, key=lambda s: counts[s.source]) if len(set(known)) == len(known) else run

    def _readings(
        self, history: Module, question: str, moment: str
    ) -> Iterator[tuple[Reading, set[str]]]:
        """Each with the names that the question reaches."""
        found = definitions.find(self._library, history, question)
        if found.state != "written":
            return
        selection = Selection(self._library, history, question)
        reaches, modules = selection.reaches, self._library.with_imports(history)
        if not any(definitions.is_bound_unseen(*pair) for pair in selection.functions.items()):
            yield self._reading("quick", selection.statements, found, moment), reaches
        if not tidiness.stands_alone(selection, modules):
            whole = {each: list(filter(self._is_work, each.statements)) for each in modules}
            yield self._reading("whole", whole, found, moment), reaches
            # Jupyter runs none of a cell that has a syntax error.
            broken = {source for source, _ in history.errors}
            strict = whole | {history: [s for s in whole[history] if s.source not in broken]}
            if strict[history]:
                yield self._reading("strict", strict, found, moment), reaches

    def _is_absent(self, package: str) -> bool:
        return not (self._library.brief.rules.admits(package) or self._library.has_module(package))

    def _is_work(self, statement: Parsed) -> bool:
        """The handout's own set-up and checks succeed for the student, and would fail here."""
        source = self._library.sources[statement.source]
        is_handouts = isinstance(source, Cell) and source.is_handouts
        if is_handouts and (type(statement.node) is ast.Assert or "hand_in" in statement.mentions):
            return False
        is_simple = isinstance(statement.node, Import | ast.Assign | ast.Expr)
        return not (is_simple and ("otter" in statement.mentions or _checks(statement)))

    def _reading(
        self,
        mode: Mode,
        modules: dict[Module, list[Parsed]],
        found: definitions.Found,
        moment: str = "",
    ) -> Reading:
        statements = [each for chosen in modules.values() for each in chosen]
        is_quick = mode == "quick"
        tried = {name for each in statements for name in each.tried}
        return Reading(
            mode,
            {
                module.name: [self._index(each, annotated=not is_quick) for each in chosen]
                for module, chosen in modules.items()
            },
            tuple(sorted({root(name) for each in statements for name in each.modules})),
            tuple(sorted(filter(self._is_absent, tried))),
            is_quick and tidiness.is_tidy(statements),
            found.place,
            moment,
        )

    def _index(self, parsed: Parsed, annotated: bool) -> int:
        """The quick reading evaluates no annotation, so that `ax: plt.Axes` needs no import."""
        key = parsed, annotated and parsed.has_annotations
        if key not in self._indices:
            code, unannotated = marshal.dumps(parsed.code), b""
            if key[1]:
                with contextlib.suppress(*FAILURES):
                    code, unannotated = marshal.dumps(parsed.compile()), code
            self._indices[key] = len(self.statements)
            self.statements.append(
                Statement(
                    code,
                    self._numbers.setdefault(parsed, len(self._numbers)),
                    parsed.source,
                    parsed.node.lineno,
                    tuple(sorted(parsed.binds)) or tuple(name for name, _ in parsed.imports),
                    isinstance(parsed.node, Import),
                    parsed.is_plain_function and not unannotated,
                    unannotated,
                )
            )
        return self._indices[key]


def _checks(statement: Parsed, question: str = "") -> bool:
    """Whether it is Otter's `grader.check`, for this question if one is given."""
    called = {chain for chain, is_called in statement.chains if is_called}
    is_named = not question or question in statement.strings
    return "grader.check_all" in called or ("grader.check" in called and is_named)
