"""The readings of one answer. It earns its points if it is right under any of them.

A script has one history: top to bottom. A notebook also has the order in which its cells were last
run, and each history stops once more at the question's own check. Every history gets a quick
reading and, unless that must come out the same, a whole and a strict one.

Variables get no quick reading. One reading serves them all, with a snapshot for each.
"""

import ast
import contextlib
import dataclasses
import itertools
import marshal
import re
from collections.abc import Iterator

from msgspec.structs import replace

from autograder.data.program import Answer, Mode, Reading, Statement
from autograder.reading import definitions, displays, tidiness
from autograder.reading.library import Library, Module
from autograder.reading.moments import Timeline
from autograder.reading.quick import Selection
from autograder.reading.sources import Cell
from autograder.reading.statements import Import, Parsed, checks, root
from autograder.reading.syntax import FAILURES

_MAX_CHECKS = 4  # of one question in one history
_OTTER_CALL = re.compile(r"grader\.(check|check_all|export|to_pdf|submit)")
_AS_RUN = "with the cells that you ran, in the order in which you ran them"

# By a question and a position in the file: how the feedback names that moment, if at all.
_Stops = dict[tuple[str, int], str]


class Readings:
    """Makes readings, and collects the compiled statements to which they refer."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._numbers: dict[Parsed, int] = {}
        self._indices: dict[tuple[Parsed, bool], int] = {}
        self._snapshots: dict[str, int] = {}
        self._only_shown: set[Parsed] = set()
        self.statements: list[Statement] = []

    def answers(self, homes: dict[str, Module]) -> dict[str, Answer]:
        """`homes` holds the file to run for each question."""
        brief = self._library.brief
        if brief.variables and not brief.has_tests_beside:
            for main in set(homes.values()):
                self._only_shown |= self._find_displays(main)
        found = {name: self._function(homes[name], name) for name in brief.functions}
        for main in dict.fromkeys(homes[name] for name in brief.variables):
            found |= self._variables(main, [n for n in brief.variables if homes[n] is main])
        return found

    def _find_displays(self, main: Module) -> set[Parsed]:
        library, brief = self._library, self._library.brief
        asked = {name for question in brief.questions for name in brief.names(question)}
        asked.update(*brief.partners.values())
        everything = [each for module in library.with_imports(main) for each in module.statements]
        return displays.only_shown(main.statements, asked, everything)

    def _variables(self, main: Module, questions: list[str]) -> dict[str, Answer]:
        timeline = Timeline(self._library, main)
        moments = {name: timeline.moments(name) for name in questions}
        proper = {(name, ends[0]): "" for name, ends in moments.items()}
        others = {
            (name, end): "as it stood at the end" if end == len(main.statements) else ""
            for name, ends in moments.items()
            for end in ends[1:]
        }
        tries: list[tuple[Mode, Timeline, _Stops]] = [
            ("whole", timeline, proper),
            ("whole", timeline, others),
        ]
        if (as_run := self._as_run(main.statements)) not in ([], main.statements):
            ran = Timeline(self._library, dataclasses.replace(main, statements=as_run))
            stops = {(name, end): _AS_RUN for name in questions for end in ran.moments(name)}
            tries.append(("whole", ran, stops))
        if any(map(timeline.is_set_twice, questions)):
            tries.append(("strict", timeline, proper))
        readings: dict[str, list[Reading]] = {name: [] for name in questions}
        for mode, history, stops in tries:
            for name, reading in self._with_snapshots(mode, main, history, stops):
                if mode == "whole" or timeline.is_set_twice(name):
                    readings[name].append(reading)
        finishes = dict.fromkeys(timeline.finishes.items(), "")
        mending = dict(self._with_snapshots("whole", main, timeline, finishes))
        answers = {}
        for name in questions:
            found, reaches = timeline.find(name), timeline.reaches(name, moments[name][0])
            answers[name] = Answer(
                found.state,
                found.place,
                found.problem,
                readings[name],
                tuple(sorted(reaches)),
                mending=mending[name] if found.state == "written" else None,
                work=timeline.work(name),
                keeps_state=timeline.keeps_state(reaches),
            )
        return answers

    def _with_snapshots(
        self, mode: Mode, main: Module, timeline: Timeline, stops: _Stops
    ) -> Iterator[tuple[str, Reading]]:
        """One run that takes a snapshot at each stop, as a reading for each of their questions."""
        if not stops:
            return
        broken = {source for source, _ in main.errors} if mode == "strict" else ()
        order = timeline.order[: max(end for _, end in stops)]
        runs = [self._is_work(each) and each.source not in broken for each in order]
        modules = {
            m: list(filter(self._is_work, m.statements)) for m in self._library.with_imports(main)
        }
        modules[main] = list(itertools.compress(order, runs))
        whole = self._reading(mode, modules, definitions.Found("written"))
        indices, labels = list(whole.modules[main.name]), dict[tuple[str, int], str]()
        for number, (name, end) in enumerate(sorted(stops, key=lambda stop: stop[1])):
            label = labels[name, end] = f"{name} {end}" if name in labels.values() else name
            indices.insert(sum(runs[:end]) + number, self._snapshot(label, name))
        shared = replace(whole, modules=whole.modules | {main.name: indices})
        for (name, end), words in stops.items():
            place = timeline.find(name, end).place
            yield name, replace(shared, place=place, moment=words, snapshot=labels[name, end])

    def _snapshot(self, label: str, question: str) -> int:
        if label not in self._snapshots:
            self._snapshots[label] = len(self.statements)
            names = self._library.brief.names(question)
            self.statements.append(Statement(b"", -1, binds=names, snapshot=label))
        return self._snapshots[label]

    def _function(self, main: Module, question: str) -> Answer:
        found = definitions.find(self._library, main, question)
        if found.state != "written":
            return Answer(found.state, found.place, found.problem)
        selection = Selection(self._library, main, question)
        reaches, readings = selection.reaches, []
        if is_alone := tidiness.stands_alone(selection, self._library.with_imports(main)):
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
        return Answer("written", found.place, "", readings, tuple(sorted(reaches)), is_alone)

    def _histories(self, main: Module, question: str) -> Iterator[tuple[str, Module]]:
        orders = {"": main.statements}
        if (as_run := self._as_run(main.statements)) not in ([], main.statements):
            orders[_AS_RUN] = as_run
        for moment, order in orders.items():
            yield moment, dataclasses.replace(main, statements=order)
            labels = self._library.brief.labels(question)
            ends = [i for i, each in enumerate(order) if checks(each) & labels or _checks_all(each)]
            for end in ends[:1] + ends[1:][1 - _MAX_CHECKS :]:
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
        """Not what only shows something, nor the handout's set-up and checks, which fail here."""
        if statement in self._only_shown:
            return False
        source = self._library.sources[statement.source]
        is_test = isinstance(source, Cell) and source.test_id
        if is_test and isinstance(statement.node, ast.Assert | ast.Expr):
            # The question's own test does the same. A starter keeps what later cells need.
            return self._library.is_given(statement) and not _is_otters(statement)
        is_handouts = isinstance(source, Cell) and source.is_handouts
        if is_handouts and (type(statement.node) is ast.Assert or "hand_in" in statement.mentions):
            return False
        is_simple = isinstance(statement.node, Import | ast.Assign | ast.Expr)
        return not (is_simple and _is_otters(statement))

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


def _checks_all(statement: Parsed) -> bool:
    return ("grader.check_all", True) in statement.chains


def _is_otters(statement: Parsed) -> bool:
    called = {chain for chain, is_called in statement.chains if is_called}
    return "otter" in statement.mentions or any(map(_OTTER_CALL.fullmatch, called))
