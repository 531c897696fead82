"""Marking in a handout's folder, from a record of the public cases: no reference, and no seed."""

import contextlib
import dataclasses
from collections.abc import Container, Iterator, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from autograder.answers import Case, make_case
from autograder.authoring import sealing
from autograder.authoring.checks import Check, parameters
from autograder.authoring.modules import AuthorModules
from autograder.data import codec
from autograder.data.errors import UserError
from autograder.data.program import Program
from autograder.data.results import Note
from autograder.data.settings import Brief
from autograder.data.versions import PYTHON, installed, series
from autograder.marking import hints
from autograder.marking.marker import Marker
from autograder.marking.plan import Plan, Question
from autograder.reading import read_program
from autograder.reading.written import files_with_answers
from autograder.student import layout
from autograder.student.scorecard import Scorecard
from autograder.worker.process import Launcher
from autograder.worker.shelf import Shelf


class Record(Struct):
    """Values are in the codec's form."""

    brief: Brief
    hidden_points: dict[str, Decimal]  # by question
    cases: dict[str, list[bytes]]  # by check: arguments, the answer if needed, and data paths
    mistakes: dict[tuple[str, bool], list[bytes]]  # by question and `loops`; without code or names
    guessable: set[str]  # as in `Question`
    unconfirmed: list[str]  # the questions of which some value is checked by its form alone

    @classmethod
    def of(
        cls, marker: Marker, hidden_points: dict[str, Decimal], confirmed: Container[str]
    ) -> "Record":
        """The marker must have been opened without the hidden checks."""
        guessable = {each.name for each in marker.plan.questions if each.is_guessable}
        record = cls(marker.plan.brief, hidden_points, {}, {}, guessable, [])
        for question in marker.plan.questions:
            seals = [case.expected for case in question.cases if case.is_sealed]
            if question.name not in confirmed and any(map(sealing.is_withheld, seals)):
                record.unconfirmed.append(question.name)
            for check, cases in question.by_check():
                record.cases[check.name] = [
                    _recorded(case, question.name in confirmed) for case in cases
                ]
            for loops in (False, True):
                # A wrong value and its hint would all but give a variable's right one.
                is_function = question.name in record.brief.functions
                mistakes = marker.mistakes(question, loops) if is_function else []
                known = [each for each in mistakes if each.can_match]
                listed = [(each.hint, each.tolerance, each.trace) for each in known]
                record.mistakes[question.name, loops] = list(map(codec.encode, listed))
        return record

    def plan(self, checks: dict[str, Check]) -> Plan:
        questions = {
            name: Question(name, [], is_guessable=name in self.guessable)
            for name in self.brief.questions
        }
        for name, recorded in self.cases.items():
            check = checks[name]
            for number, (arguments, expected, paths) in enumerate(map(codec.decode, recorded)):
                case = make_case(self.brief, check, True, _with_callbacks(arguments, check, number))
                case = dataclasses.replace(case, expected=expected, data_paths=frozenset(paths))
                questions[check.question].cases.append(case)
        return Plan(self.brief, list(questions.values()))

    def known_mistakes(self, question: Question, timed_out: bool) -> list[hints.KnownMistake]:
        recorded = self.mistakes[question.name, timed_out]
        return [hints.KnownMistake("", *codec.decode(each)) for each in recorded]


def _recorded(case: Case, is_confirmed: bool) -> bytes:
    expected = case.expected if "expected" in parameters(case.check.judge) else None
    if case.is_sealed and not is_confirmed:
        expected = sealing.for_handout(case.expected)
    return codec.encode((case.arguments, expected, sorted(case.data_paths)))


def _with_callbacks(arguments: dict[str, Any], check: Check, number: int) -> dict[str, Any]:
    """A function cannot be recorded, so the check is asked for it again."""
    missing = [name for name, value in arguments.items() if isinstance(value, codec.Opaque)]
    if not missing:
        return arguments
    made = check(np.random.default_rng(0)) if parameters(check.function) else check()
    fresh = [made] if isinstance(made, dict) else list(made)
    return arguments | {name: fresh[number % len(fresh)][name] for name in missing}


def version_notes(brief: Brief) -> Iterator[Note]:
    """Another series of a library may accept what the grader's refuses."""
    own = installed(brief.rules.allowed)
    if differing := [
        f"{package} {own[package]}, but the grader has {version}"
        for package, version in brief.versions.items()
        if package != PYTHON and series(own.get(package, version)) != series(version)
    ]:
        yield Note(
            f"This computer has {'; '.join(differing)}. So a result may differ. "
            "Python 3.13 with requirements.txt is closest, as is Colab."
        )


class Practice:
    def __init__(self, handout: Mapping[str, bytes], launcher: Launcher, folder: Path) -> None:
        """`handout` holds at least the record and the modules beside it, and `folder` the data."""
        record = self._record = msgspec.msgpack.decode(handout[layout.RECORD], type=Record)
        self.brief = record.brief
        modules = {
            Path(path).stem: (path, data)
            for path, data in {**self.brief.provided, **handout}.items()
            if path.endswith(".py")
        }
        with contextlib.chdir(folder):
            checks = {each.name: each for each in AuthorModules(modules).collect("public", Check)}
        if record.cases.keys() - checks.keys():
            raise UserError(f"{layout.PUBLIC} has been changed. Take it from the handout again")
        self.marker = Marker(record.plan(checks), launcher, record.known_mistakes)

    @classmethod
    def in_folder(cls, folder: Path, launcher: Launcher) -> "Practice":
        paths = [folder / layout.RECORD, *(folder / layout.PUBLIC).parent.glob("*.py")]
        handout = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        practice = cls(handout, launcher, folder)
        launcher.shelf = Shelf(folder.resolve(), practice.brief.shelved)
        return practice

    def close(self) -> None:
        self.marker.close()

    def scorecard(self, program: Program) -> Scorecard:
        return Scorecard(self.marker, program, self._record.hidden_points)

    def select(
        self, files: dict[str, bytes], chosen: str | None = None
    ) -> tuple[dict[str, bytes], Scorecard]:
        """The files to hand in, and their marks. The grader's rule chooses, unless told."""
        if chosen and chosen not in files:
            raise UserError(f"there is no script or notebook {chosen} in the handout's folder")
        program = read_program(files, self.brief, chosen)
        if program.status != "graded":
            return {}, self.scorecard(program)
        written = files_with_answers(files, self.brief.form, program.file)
        needed = {name: files[name] for name in (*program.used, *written)}
        final = read_program(needed, self.brief)  # these alone are what the grader will see
        notes = (*final.notes, *map(Note, program.attention), *version_notes(self.brief))
        return needed, self.scorecard(msgspec.structs.replace(final, notes=notes))
