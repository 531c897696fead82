"""Checks as ordinary pytest items, for a handout and for staff alike."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest
from msgspec.structs import replace

from autograder.authoring.checks import Check
from autograder.data.results import CheckResult, QuestionResult
from autograder.marking.wording import explain
from autograder.student.scorecard import Scorecard


class Checks:
    """A pytest plugin. `files` says of each file whether its items are the public checks."""

    def __init__(self, card: Scorecard, files: dict[Path, bool]) -> None:
        self.card = card
        self.is_public = files
        self.ran: dict[str, tuple[QuestionResult, CheckResult]] = {}  # by node id

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
        others = yield
        if file_path.resolve() in self.is_public:
            return [_FileNode.from_parent(parent, path=file_path, plugin=self)]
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
        if results := self._results():
            terminalreporter.section("score")
            terminalreporter.line(self.card.summary(results))

    def _results(self) -> list[QuestionResult]:
        """Each question with only those of its checks that pytest ran."""
        results: dict[str, QuestionResult] = {}
        for question, check in self.ran.values():
            earlier = results[question.name].checks if question.name in results else ()
            results[question.name] = replace(question, checks=(*earlier, check))
        return list(results.values())

    def _worth_reading(self, reports: list[pytest.TestReport]) -> list[pytest.TestReport]:
        """One report for each example of a failure, and every report that is not a check's."""
        examples = {
            (question.name, checks[0])
            for question in self._results()
            for group in question.failure_groups()
            for failure, checks in group.examples()
            if failure.kind not in ("not attempted", "not run")
        }
        repeats = {
            node
            for node, (question, check) in self.ran.items()
            if check.failure and (question.name, check) not in examples
        }
        return [report for report in reports if report.nodeid not in repeats]


class _FileNode(pytest.File):
    def __init__(self, plugin: Checks, **options: Any) -> None:
        super().__init__(**options)
        self.plugin, self.public = plugin, plugin.is_public[self.path.resolve()]

    def collect(self) -> Iterator[pytest.Collector]:
        for name in self.plugin.card.questions:
            yield _QuestionNode.from_parent(self, name=name)


class _QuestionNode(pytest.Collector):
    parent: _FileNode

    def collect(self) -> Iterator[pytest.Item]:
        file = self.parent
        for check, cases in file.plugin.card.questions[self.name].by_check():
            if cases[0].public == file.public:
                yield _CheckNode.from_parent(self, name=check.name, file=file, check=check)


class _CheckNode(pytest.Item):
    def __init__(self, file: _FileNode, check: Check, **options: Any) -> None:
        super().__init__(**options)
        self.plugin, self.public, self.check = file.plugin, file.public, check

    def runtest(self) -> None:
        question = self.plugin.card.result(self.check.question)
        (result,) = (c for c in question.checks if (c.name, c.public) == (self.name, self.public))
        self.plugin.ran[self.nodeid] = question, result
        if result.failure:
            pytest.fail(explain(question, result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        line = self.check.function.__code__.co_firstlineno - 1
        return self.path, line, f"{self.check.question}: {self.check.text}"
