"""What an audit tried, and what it found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Trial:
    """One test of the checks, such as one mistake or one mutant."""

    subject: str  # the same under every seed
    problem: str = ""  # empty if the checks did right
    excused: bool = False  # a mutant that is recorded as equivalent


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

    def tally(self, test: str) -> tuple[int, int, int]:
        """How many subjects this test had, how many had a flaw, and how many were excused."""
        trials = [trial for name, _, trial in self.trials if name == test]
        flawed = {trial.subject for trial in trials if trial.problem}
        excused = {trial.subject for trial in trials if trial.excused} - flawed
        return len({trial.subject for trial in trials}), len(flawed), len(excused)
