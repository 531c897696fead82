"""How a class did on one assignment: its scores, its pass rates and its mistakes."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal
from statistics import fmean, median

from autograder.data.results import CheckResult, QuestionResult
from autograder.gradebook.book import Book, Entry
from autograder.reports.gist import Gist, Slip, is_unexplained

_BINS = 20
_SUSPECT_RATE = 0.2  # a check that no more pass may itself be wrong
_SUSPECT_AMONG = 5  # fewer students than this prove nothing
_EXAMPLES = 12

Slips = list[tuple[Entry, Slip]]


@dataclass(frozen=True)
class Scores:
    mean: float
    median: float
    full: int
    bins: list[int]  # by twentieths of the maximum; the last includes it


@dataclass(frozen=True)
class Rate:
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
class QuestionRates:
    name: str
    full: Rate  # among all who were graded
    skipped: int
    checks: list[tuple[CheckResult, Rate]]  # among those who attempted it


@dataclass(frozen=True)
class Mistake:
    question: str
    name: str  # empty if a judge named it, and no known mistake
    sentence: str
    entries: list[Entry]


@dataclass(frozen=True)
class Mystery:
    """Students whose wrong outputs are equal, with one of them as the example."""

    question: str
    example: CheckResult
    entries: list[Entry]


@dataclass(frozen=True)
class Statistics:
    graded: int
    scores: Scores
    questions: list[QuestionRates]
    mistakes: list[Mistake]
    mysteries: list[Mystery]
    other_mysteries: list[Entry]  # those in groups too many to show

    @property
    def suspects(self) -> list[tuple[str, CheckResult, Rate]]:
        pairs = ((question.name, *pair) for question in self.questions for pair in question.checks)
        return [(name, check, rate) for name, check, rate in pairs if rate.is_suspect]


def statistics_of(book: Book, name: str, gists: dict[str, Gist]) -> Statistics | None:
    """Over those who were graded by the present checks, if any were."""
    graded = [e for e in book.entries[name].values() if e.status == "graded" and not e.outdated]
    if not graded:
        return None
    slips = [(entry, slip) for entry in graded for slip in gists[entry.student.id]]
    rates = [_rates(question, slips, len(graded)) for question in _questions(book, graded[0])]
    return Statistics(
        len(graded), _scores(graded), rates, _mistakes(slips), *_mysteries(book, slips)
    )


def _questions(book: Book, entry: Entry) -> tuple[QuestionResult, ...]:
    result = book.result(entry)
    return result.questions if result else ()


def _scores(graded: list[Entry]) -> Scores:
    scores, maximum = [entry.score or Decimal(0) for entry in graded], graded[0].maximum
    bins = Counter(min(math.floor(_BINS * score / (maximum or 1)), _BINS - 1) for score in scores)
    full = sum(score >= maximum for score in scores)
    return Scores(fmean(scores), float(median(scores)), full, [bins[n] for n in range(_BINS)])


def _rates(question: QuestionResult, slips: Slips, graded: int) -> QuestionRates:
    own = [slip for _, slip in slips if slip.question == question.name]
    skipped = sum(not slip.attempted for slip in own)
    failed, tried = Counter(check for slip in own for check in slip.failed), graded - skipped
    checks = [(check, Rate(tried - failed[check.name], tried)) for check in question.checks]
    return QuestionRates(question.name, Rate(graded - len(own), graded), skipped, checks)


def _mistakes(slips: Slips) -> list[Mistake]:
    made, names = defaultdict(list), defaultdict[tuple[str, str], str](str)
    for entry, slip in slips:
        for sentence in slip.causes:
            made[slip.question, sentence].append(entry)
            if slip.mistake:
                names[slip.question, sentence] = slip.mistake
    mistakes = [Mistake(key[0], names[key], key[1], entries) for key, entries in made.items()]
    return sorted(mistakes, key=lambda mistake: -len(mistake.entries))


def _mysteries(book: Book, slips: Slips) -> tuple[list[Mystery], list[Entry]]:
    alike = defaultdict(list)
    for entry, slip in slips:
        if slip.unexplained:
            alike[slip.question, slip.unexplained].append(entry)
    ranked = sorted(alike.items(), key=lambda group: -len(group[1]))
    shown = [
        Mystery(question, _example(book, entries[0], question), entries)
        for (question, _), entries in ranked[:_EXAMPLES]
    ]
    rest = {entry.student.id: entry for _, entries in ranked[_EXAMPLES:] for entry in entries}
    return shown, list(rest.values())


def _example(book: Book, entry: Entry, name: str) -> CheckResult:
    checks = next(question for question in _questions(book, entry) if question.name == name).checks
    return next(c for c in checks if c.failure and is_unexplained(c.failure.kind, c.failure.hint))
