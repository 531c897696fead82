"""Tells, from its first results, whether a download is for the assignment that was named."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from autograder.data.errors import UserError
from autograder.data.results import Result
from autograder.gradebook.book import count
from autograder.gradebook.records import Attempt, GradingHistory, Work

_NEARLY_ALL = 0.8
_ENOUGH = 10  # students whose work fits, if they are the most so far
_FITTING = ("graded", "not attempted", "grader fault")


class Screen:
    def __init__(self, assignment: str, attempts: list[Attempt], history: GradingHistory) -> None:
        self._assignment = assignment
        self._senders: dict[str, set[Hashable]] = defaultdict(set)
        self._fitting: set[Hashable] = set()
        self._misfits: set[Hashable] = set()  # with work for another assignment, and maybe more
        self._example = ""
        for attempt in attempts:
            self._senders[attempt.work].add(attempt.sender)
        known = {work for work in self._senders if (assignment, work) in history}
        for work in known:
            self._note(work, history[assignment, work][-1].status)
        last = {attempt.sender: attempt for attempt in attempts}
        self._students = len(last)
        self._latest = {a.work: a for a in last.values() if a.work not in known}
        self._earlier = {a.work: a for a in attempts if a.work not in known}
        self.size = len(self._latest)

    def works(self) -> Iterator[Work]:
        """Each student's latest, and then, while there is still doubt, their earlier ones."""
        yield from (Work(work, attempt.refusal) for work, attempt in self._latest.items())
        for work, attempt in self._earlier.items():
            if work not in self._latest and not self._is_clear():
                yield Work(work, attempt.refusal)

    def judge(
        self, results: Iterator[tuple[str, Result]], *, strict: bool
    ) -> list[tuple[str, Result]]:
        """Takes as many results as it needs, and returns them, or refuses the download.

        One student's slip is theirs, unless this is `strict`.
        """
        taken = []
        while not self._is_clear() and (each := next(results, None)):
            taken.append(each)
            self._note(each[0], each[1].status, each[1].message)
        wrong = len(self._misfits - self._fitting)
        judged = wrong + len(self._fitting)
        if not self._is_clear() and wrong >= max(_NEARLY_ALL * judged, 1 if strict else 2):
            raise UserError(
                f"The work of {wrong} of {count(self._students, 'student')} is not for "
                f"{self._assignment}, so nothing was saved. {self._example}Check the name and the "
                "download. To grade it anyway, add --replace."
            )
        return taken

    def _note(self, work: str, status: str, message: str = "") -> None:
        if status in _FITTING:
            self._fitting |= self._senders[work]
        elif status == "wrong assignment":
            self._misfits |= self._senders[work]
            self._example = self._example or (message and f"{message} ")

    def _is_clear(self) -> bool:
        fitting = len(self._fitting)
        is_most = fitting >= _ENOUGH and fitting > len(self._misfits)
        return is_most or fitting > round((1 - _NEARLY_ALL) * self._students, 6)
