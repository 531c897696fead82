"""How a class did on one assignment: its scores, its pass rates and its mistakes."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal
from statistics import median

from autograder.data.results import CheckResult, QuestionResult
from autograder.gradebook.book import Book, Entry
from autograder.gradebook.policy import Ruling
from autograder.gradebook.scoring import rounded
from autograder.reports.losses import Loss, is_unexplained

_BINS = 20
_SUSPECT_RATE = 0.2  # a check with a pass rate this low may itself be wrong
_SUSPECT_AMONG = 5  # fewer students than this prove nothing
_EXAMPLES = 12


_ClassLosses = list[tuple[Entry, Loss]]


@dataclass(frozen=True)
class Distribution:
    mean: Decimal
    median: Decimal
    full: int
    bins: list[int]  # by twentieths of the maximum; the last includes it


@dataclass(frozen=True)
class PassRate:
    passed: int
    among: int

    @property
    def percent(self) -> int:
        """Rounded, but 0 and 100 mean nobody and everybody."""
        if self.passed in (0, self.among):
            return 100 if self.passed else 0
        return min(max(round(100 * self.passed / self.among), 1), 99)

    @property
    def is_suspect(self) -> bool:
        return self.among >= _SUSPECT_AMONG and self.passed <= _SUSPECT_RATE * self.among


@dataclass(frozen=True)
class CheckRate:
    question: str
    check: CheckResult
    rate: PassRate  # among those who attempted the question
    failed: list[Entry]


@dataclass(frozen=True)
class QuestionRates:
    name: str
    full: PassRate  # among all who were graded
    skipped: int
    checks: list[CheckRate]
    ruling: Ruling | None

    @property
    def costs_points(self) -> bool:
        """Whether anyone lost some on it."""
        return self.full.percent < 100 and not (self.ruling and self.ruling.ignores_checks)

    @property
    def suspects(self) -> list[CheckRate]:
        """A question that has been dropped, or given to everyone, is settled."""
        return [check for check in self.checks if check.rate.is_suspect and self.costs_points]


@dataclass(frozen=True)
class CommonMistake:
    question: str
    name: str  # empty if a judge named it, and no known mistake
    sentence: str
    entries: list[Entry]


@dataclass(frozen=True)
class UnexplainedGroup:
    """Students whose wrong outputs and messages are equal, with one of them as the example."""

    question: str
    digest: str
    example: CheckResult
    entries: list[Entry]


@dataclass(frozen=True)
class Statistics:
    graded: int
    scores: Distribution
    questions: list[QuestionRates]
    mistakes: list[CommonMistake]
    unexplained: list[UnexplainedGroup]
    other_unexplained: list[Entry]  # students in the groups that are not shown

    @property
    def suspects(self) -> list[CheckRate]:
        return [check for question in self.questions for check in question.suspects]


def statistics_of(book: Book, name: str, by_student: dict[str, list[Loss]]) -> Statistics | None:
    """Over those who were graded by the present checks, if any were."""
    graded = [e for e in book.entries[name].values() if e.status == "graded" and not e.outdated]
    if not graded:
        return None
    losses = [(entry, loss) for entry in graded for loss in by_student[entry.student.id]]
    rates = [_rates(question, losses, graded) for question in _questions(book, graded[0])]
    mistakes, groups = _mistakes(losses), _unexplained(book, losses)
    return Statistics(len(graded), _scores(graded), rates, mistakes, *groups)


def _questions(book: Book, entry: Entry) -> tuple[QuestionResult, ...]:
    result = book.result(entry)
    return result.questions if result else ()


def _scores(graded: list[Entry]) -> Distribution:
    """A score that awaits marking counts as what it has earned so far."""
    scores = [(e.raw or 0) + e.by_hand if e.unmarked else e.score or Decimal(0) for e in graded]
    maximum = graded[0].maximum
    bins = Counter(min(math.floor(_BINS * score / (maximum or 1)), _BINS - 1) for score in scores)
    full = sum(score >= maximum for score in scores)
    mean = rounded(sum(scores, Decimal(0)) / len(scores), 1)
    return Distribution(mean, rounded(median(scores), 2), full, [bins[n] for n in range(_BINS)])


def _rates(question: QuestionResult, losses: _ClassLosses, graded: list[Entry]) -> QuestionRates:
    name = question.name
    own = [(entry, loss) for entry, loss in losses if loss.question == name]
    skipped = sum(not loss.attempted for _, loss in own)
    failed, tried = defaultdict(list), len(graded) - skipped
    for entry, loss in own:
        for check_name in loss.failed:
            failed[check_name].append(entry)
    checks = [
        CheckRate(name, check, PassRate(tried - len(failed[check.name]), tried), failed[check.name])
        for check in question.checks
    ]
    full = PassRate(len(graded) - len(own), len(graded))
    return QuestionRates(name, full, skipped, checks, graded[0].rulings.get(name))


def _mistakes(losses: _ClassLosses) -> list[CommonMistake]:
    made, names = defaultdict(list), defaultdict[tuple[str, str], str](str)
    for entry, loss in losses:
        for sentence in loss.causes:
            made[loss.question, sentence].append(entry)
            if loss.mistake:
                names[loss.question, sentence] = loss.mistake
    mistakes = [CommonMistake(key[0], names[key], key[1], entries) for key, entries in made.items()]
    return sorted(mistakes, key=lambda mistake: -len(mistake.entries))


def _unexplained(book: Book, losses: _ClassLosses) -> tuple[list[UnexplainedGroup], list[Entry]]:
    alike = defaultdict(list)
    for entry, loss in losses:
        if loss.unexplained:
            alike[loss.question, loss.unexplained].append(entry)
    ranked = sorted(alike.items(), key=lambda group: -len(group[1]))
    shown = [
        UnexplainedGroup(question, digest, _example(book, entries[0], question), entries)
        for (question, digest), entries in ranked[:_EXAMPLES]
    ]
    rest = {entry.student.id: entry for _, entries in ranked[_EXAMPLES:] for entry in entries}
    return shown, list(rest.values())


def _example(book: Book, entry: Entry, name: str) -> CheckResult:
    checks = next(question for question in _questions(book, entry) if question.name == name).checks
    return next(c for c in checks if c.failure and is_unexplained(c.failure))
