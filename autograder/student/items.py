"""Checks as ordinary pytest items, for a handout and for staff alike."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from autograder.authoring.checks import Check
from autograder.data.results import CheckResult, QuestionResult
from autograder.marking.wording import explain
from autograder.student.scorecard import Scorecard


class Checks:
    """A pytest plugin. It has each of `files` hold the public or the hidden checks, as items."""

    def __init__(self, card: Scorecard, files: dict[Path, bool]) -> None:
        self.card = card
        self.is_public = files
        self.ran: dict[str, tuple[str, CheckResult]] = {}  # by node id, with the question

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
        others = yield
        if file_path.resolve() in self.is_public:
            return [_File.from_parent(parent, path=file_path, checks=self)]
        return others

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        """What is not attempted takes one row of the table, so that real failures stay in view."""
        stats = terminalreporter.stats
        if failed := stats.get("failed"):
            stats["failed"] = self._worth_reading(failed)
        yield
        if failed:
            stats["failed"] = failed
        rows: dict[str, list[CheckResult]] = {}
        for question, check in self.ran.values():
            rows.setdefault(question, []).append(check)
        if rows:
            terminalreporter.section("score")
            results = [QuestionResult(name, tuple(checks)) for name, checks in rows.items()]
            terminalreporter.line(self.card.summary(results))

    def _worth_reading(self, reports: list[pytest.TestReport]) -> list[pytest.TestReport]:
        first: dict[object, pytest.TestReport] = {}
        for report in reports:
            question, check = self.ran.get(report.nodeid, (report.nodeid, None))
            if not (check and check.failure and check.failure.kind in ("not attempted", "not run")):
                first.setdefault((question, report.longreprtext), report)
        return list(first.values())


class _File(pytest.File):
    def __init__(self, checks: Checks, **options: Any) -> None:
        super().__init__(**options)
        self.checks = checks

    def collect(self) -> Iterator[pytest.Collector]:
        public = self.checks.is_public[self.path.resolve()]
        for name, question in self.checks.card.questions.items():
            wanted = [check for check, cases in question.by_check() if cases[0].public == public]
            yield _Question.from_parent(self, name=name, checks=self.checks, wanted=wanted)


class _Question(pytest.Collector):
    def __init__(self, checks: Checks, wanted: list[Check], **options: Any) -> None:
        super().__init__(**options)
        self.checks, self.wanted = checks, wanted

    def collect(self) -> Iterator[pytest.Item]:
        for check in self.wanted:
            yield _Item.from_parent(self, name=check.name, checks=self.checks, check=check)


class _Item(pytest.Item):
    def __init__(self, checks: Checks, check: Check, **options: Any) -> None:
        super().__init__(**options)
        self.checks, self.check = checks, check

    def runtest(self) -> None:
        question = self.checks.card.result(self.check.question)
        public = self.checks.is_public[self.path.resolve()]
        (result,) = (c for c in question.checks if (c.name, c.public) == (self.name, public))
        self.checks.ran[self.nodeid] = question.name, result
        if result.failure:
            pytest.fail(explain(question, result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        line = self.check.function.__code__.co_firstlineno - 1
        return self.path, line, f"{self.check.question}: {self.check.text}"
