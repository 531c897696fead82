"""The reference in a worker, as if it had been handed in: for variables, and for tests."""

import contextlib
import dataclasses
from functools import cached_property
from typing import Any

from autograder.answers import Case
from autograder.answers.call import Arguments
from autograder.authoring.values import Wrong
from autograder.course.assignment import Assignment
from autograder.data import codec
from autograder.data.errors import UserError
from autograder.data.messages import Call
from autograder.data.program import Program, Reading
from autograder.marking.code import Code
from autograder.marking.loader import Loader
from autograder.marking.plan import Outcome, Question
from autograder.reading import read_program
from autograder.worker.client import Ended, Threw, Worker
from autograder.worker.process import Launcher
from autograder.worker.spawn import Spawner

_MOST_GUESSES = 10  # a whole number below this can be guessed


class ReferenceRun:
    def __init__(self, assignment: Assignment, launcher: Launcher | None = None) -> None:
        """With no launcher it starts a plain process, as the reference is trusted."""
        self._assignment, self._brief = assignment, assignment.brief
        self._launcher, self._is_own_launcher = launcher, launcher is None
        self._loaded: tuple[Worker, Code] | None = None
        self._asked: dict[str, dict[str, Case]] = {}  # the tests so far, by question and name

    @cached_property
    def program(self) -> Program:
        program = read_program(self._assignment.as_handed_in, self._brief)
        if program.status != "graded":
            raise UserError(f"{self._assignment.reference.path} answers nothing. {program.message}")
        return program

    def code(self, question: str, reading: Reading | None = None) -> Code:
        """By default under the reading that gives this question's answer."""
        answer = self.program.answers[question]
        if not answer.readings:
            raise UserError(f"{self._assignment.reference.path} does not answer {question}")
        whole = [each for each in answer.readings if each.mode == "whole"]
        names = self._brief.partners.get(question, [question])
        if question in self._brief.functions and self._assignment.home_of(names) != "reference":
            whole = []
        reading = reading or (whole or answer.readings)[0]
        return Code.of(self.program, self._brief, reading, answer.reaches)

    def with_snapshots(self) -> Code:
        """Under the reading that stops after each question."""
        name = next(each for each in self._brief.variables if self.program.answers[each].mending)
        return self.code(name, self.program.answers[name].mending)

    def is_pure(self, question: str) -> bool:
        """Whether this function always gives the same answer to the same arguments."""
        answer = self.program.answers.get(question)
        return bool(answer and answer.stands_alone)

    def must_answer(self, case: Case) -> bool:
        return case.kind.needs_worker or case.check.question in self._brief.variables

    def answer(self, case: Case, arguments: Arguments) -> tuple[Any, Case]:
        """Its answer, and the case with what was learnt. It raises `Wrong` if there is none."""
        question = case.check.question
        earlier = self._asked.setdefault(question, {})
        earlier.pop(case.check.name, None)
        try:
            return self._ask(*self._ready(question), case, arguments)
        except Wrong:
            has_preview = any(each.is_preview for each in earlier.values())
            keeps_state = self.program.answers[question].keeps_state
            is_tried_alone = case.check.is_test and question in self._brief.variables
            if not (is_tried_alone and (keeps_state or has_preview)):
                raise
            return self._ask_alone(case, list(filter(case.follows, earlier.values())))
        finally:
            earlier |= {case.check.name: case} if case.check.is_test else {}

    def _ask_alone(self, case: Case, earlier: list[Case]) -> tuple[Any, Case]:
        """A failed test's second try, as a student's gets one."""
        code = self.code(case.check.question)
        code.stop_after([code.reading.snapshot])
        worker = self._load(code)
        try:
            for each in earlier:
                with contextlib.suppress(Wrong):
                    self._ask(worker, code, each, {})
            return self._ask(worker, code, case, {})
        finally:
            worker.kill()

    def _ask(
        self, worker: Worker, code: Code, case: Case, arguments: Arguments
    ) -> tuple[Any, Case]:
        question = case.check.question
        case.begin(worker, code.reading.snapshot)
        worker.meter.start(self._brief.limits.call_seconds)
        try:
            answer = case.kind.decode(case.kind.fetch(worker, question, case, arguments))
        except Threw as threw:
            raise Wrong(self._explain(code, code.explain_exception(threw.fault))) from None
        except Ended as ended:
            outcome = code.explain_end(ended, self._brief.limits.call_seconds)
            raise Wrong(self._explain(code, outcome)) from None
        except Wrong as wrong:
            raise Wrong(" ".join([wrong.detail, *code.explain_failed_lines()])) from None
        paths = frozenset(worker.paths.data - worker.paths.objects)
        return answer, dataclasses.replace(case, data_paths=paths)

    def describe(self, question: Question) -> Question:
        """The question, with what the reference tells of it."""
        if question.name not in self._brief.variables:
            return question
        worker, code = self._ready(question.name)
        listed = list(self._brief.questions)
        later = map(self._brief.names, listed[listed.index(question.name) + 1 :])
        names = set(self._brief.names(question.name)).difference(*later)  # those are built up
        return dataclasses.replace(
            question,
            imports=tuple(code.packages),
            reaches=frozenset(code.reaches),
            is_guessable=any(self._is_guessable(worker, code, name) for name in names),
        )

    def close(self) -> None:
        if self._loaded:
            self._loaded[0].kill()
        if self._launcher and self._is_own_launcher:
            self._launcher.close()

    def _is_guessable(self, worker: Worker, code: Code, name: str) -> bool:
        worker.begin_case(0, Call("", snapshot=code.reading.snapshot), frozenset())
        worker.meter.start(self._brief.limits.call_seconds)
        try:
            return _is_choice(codec.decode(worker.fetch(Call(name, action="read")).value))
        except (Threw, Ended):
            return False

    def _ready(self, question: str) -> tuple[Worker, Code]:
        code = self.code(question)
        if (
            self._loaded
            and self._loaded[0].alive
            and self._loaded[1].reading.runs_like(code.reading)
        ):
            code.opened = self._loaded[1].opened
            return self._loaded[0], code
        if self._loaded:
            self._loaded[0].kill()
        self._loaded = self._load(code), code
        return self._loaded

    def _load(self, code: Code) -> Worker:
        limits = self._brief.limits
        self._launcher = self._launcher or Spawner(reuse=False, shelf=self._assignment.shelf)
        loader = Loader(self._launcher, limits, limits.statement_seconds)
        try:
            return loader.load(code, limits.file_seconds)
        except Ended as ended:
            why = self._explain(code, code.explain_end(ended, limits.file_seconds))
            raise UserError(f"{self._assignment.reference.path} can't be run: {why}") from None

    def _explain(self, code: Code, outcome: Outcome) -> str:
        words = [outcome.reason, outcome.detail, f"({outcome.place})" if outcome.place else ""]
        if outcome.kind in ("timeout", "too much"):
            words.append(f"See [limits] in assignments/{self._brief.name}/settings.toml.")
        elif outcome.value == "ModuleNotFoundError":
            words.append("List it as allowed, under [rules].")
        return " ".join(filter(None, words))


def _is_choice(value: Any) -> bool:
    if isinstance(value, (list, tuple, set, frozenset)):
        return len(value) < _MOST_GUESSES and all(map(_is_choice, value))
    return isinstance(value, str) or (isinstance(value, int) and abs(value) < _MOST_GUESSES)
