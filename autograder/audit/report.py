"""What an audit tried and what it found, and the same as text."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_ONE_SEED = ("skeleton", "judges", "repeats")
_TESTS = ("reference", "alternatives", "mistakes", "mutants", "constants", *_ONE_SEED)
_SEEDS_SHOWN = 5


@dataclass(frozen=True)
class Trial:
    """One test of the checks, such as one mistake or one mutant."""

    subject: str  # the same under every seed
    problem: str = ""  # empty if the checks did right
    excused: bool = False  # a mutant that is recorded as equivalent
    is_wording: bool = False  # the problem is in what a student is told, and changes no score
    hints: tuple[tuple[str, str], ...] = ()  # each that is not its own, with the mistake's name


@dataclass(frozen=True)
class Flaw:
    test: str
    subject: str
    problem: str
    seeds: tuple[int, ...]  # those under which it showed; 0 is the course's own

    def __str__(self) -> str:
        return f"{self.subject}: {self.problem}"


@dataclass(frozen=True)
class Report:
    assignment: str
    seeds: int
    trials: list[tuple[str, int, Trial]]  # each with its test and its seed
    notes: list[str]  # worth knowing, but no flaws

    @property
    def flaws(self) -> list[Flaw]:
        failed: dict[tuple[str, str], dict[int, str]] = {}
        for test, seed, trial in self.trials:
            if trial.problem:
                failed.setdefault((test, trial.subject), {})[seed] = trial.problem
        return [
            Flaw(test, subject, problems[min(problems)], tuple(problems))
            for (test, subject), problems in failed.items()
        ]

    @property
    def stops_release(self) -> bool:
        return any(trial.problem and not trial.is_wording for _, _, trial in self.trials)

    def tally(self, test: str) -> tuple[int, int, int]:
        """How many subjects this test had, how many had a flaw, and how many were excused."""
        trials = [trial for name, _, trial in self.trials if name == test]
        flawed = {trial.subject for trial in trials if trial.problem}
        excused = {trial.subject for trial in trials if trial.excused} - flawed
        return len({trial.subject for trial in trials}), len(flawed), len(excused)


def describe(reports: Sequence[Report]) -> str:
    details = [line for report in reports for line in _details(report)]
    rows = [["assignment", *_TESTS, "seeds", "flaws"]]
    for report in reports:
        cells = [_cell(*report.tally(test)) for test in _TESTS]
        rows.append([report.assignment, *cells, str(report.seeds), str(len(report.flaws))])
    widths = [max(map(len, column)) for column in zip(*rows)]
    table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(details + table)


def describe_hints(reports: Sequence[Report]) -> str:
    """Each hint with the known mistakes that get it, for an author to read."""
    lines = []
    for report in reports:
        given: dict[str, dict[str, None]] = {}
        for _, _, trial in report.trials:
            for hint, mistake in trial.hints:
                given.setdefault(hint, {})[mistake] = None
        for hint, mistakes in given.items():
            lines += [f"Hint {report.assignment}: {hint}", *(f"     {m}" for m in mistakes), ""]
    return "\n".join(lines)


def _details(report: Report) -> Iterator[str]:
    for flaw in report.flaws:
        seeds = ", ".join(map(str, flaw.seeds[:_SEEDS_SHOWN]))
        if len(flaw.seeds) > _SEEDS_SHOWN:
            seeds += f" and {len(flaw.seeds) - _SEEDS_SHOWN} more"
        is_general = len(flaw.seeds) == report.seeds or flaw.test in _ONE_SEED
        when = "" if is_general else f" (only under seed {seeds})"
        yield f"FLAW {report.assignment}, {flaw.test}{when}: {flaw.subject}"
        yield textwrap.indent(flaw.problem, " " * 5) + "\n"
    for note in report.notes:
        yield f"Note {report.assignment}: {note}\n"


def _cell(subjects: int, flawed: int, excused: int) -> str:
    if not subjects:
        return "-"
    return f"{subjects - flawed}/{subjects}" + (f" ({excused} equivalent)" if excused else "")
