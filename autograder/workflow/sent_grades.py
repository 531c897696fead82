"""Which grades in Canvas are ours, and which of a person's were overwritten by one of ours."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta

from autograder.gradebook.store import Store
from autograder.workflow.canvas_api import EXCUSED, Canvas, CanvasSubmission, Declined

# More than can pass between our last look at a grade and its change, even when throttled.
_WINDOW = timedelta(minutes=5)


class SentGrades:
    """For each user: the grade that was last settled, and any that have been sent since.

    A grade is recorded before it is sent, so Canvas may hold any of these. It is settled once it
    is seen there, and is known to have overwritten nobody's.
    """

    def __init__(self, canvas: Canvas, store: Store, *, grades_missing_work: bool) -> None:
        self._canvas, self._store = canvas, store
        self._grades_missing_work = grades_missing_work
        self._sent = store.sent_grades(canvas.url)

    def is_by_person(self, submission: CanvasSubmission) -> bool:
        """Whether its grade is neither ours, nor the one that Canvas gives to missing work."""
        sent = self._of(submission.user_id)
        is_automatic = (
            self._grades_missing_work and not submission.grader_id and submission.grade != EXCUSED
        )
        return submission.grade not in sent and not (is_automatic and "" in sent)

    def record(self, grades: dict[int, str]) -> None:
        self._save({user: [*self._of(user), grade] for user, grade in grades.items()})

    def settle(self, submissions: Iterable[CanvasSubmission], notices: list[str]) -> dict[int, str]:
        """Settles what has arrived. Returns, by user, each person's grade that ours overwrote."""
        arrived = {each.user_id: each.grade for each in submissions if self._has_arrived(each)}
        if not arrived:
            return {}
        versions = defaultdict(list)
        try:
            for version in self._canvas.grade_history():
                versions[version.user_id].append(version)
        except Declined as error:
            notices.append(f"{error} A grade typed at the same moment as ours may be overwritten.")
        lost = {u: grade for u in arrived if (grade := self._overwritten(arrived[u], versions[u]))}
        self._save({user: [grade] for user, grade in arrived.items() if user not in lost})
        return lost

    def _has_arrived(self, submission: CanvasSubmission) -> bool:
        _, *since = self._of(submission.user_id)
        return since[-1:] == [submission.grade]

    def _overwritten(self, ours: str, versions: list[CanvasSubmission]) -> str:
        """The grade before ours, if a person gave it just before. The versions are newest first."""
        if not versions or versions[0].grade != ours or not (sent_at := versions[0].graded_at):
            return ""
        # A resubmission makes a version too, with the grade as it was.
        before = next((v for v in versions if (v.grade, v.graded_at) != (ours, sent_at)), None)
        if before and before.graded_at and sent_at - before.graded_at < _WINDOW:
            return before.grade if self.is_by_person(before) else ""
        return ""

    def _of(self, user: int) -> list[str]:
        return self._sent.get(user, [""])

    def _save(self, grades: dict[int, list[str]]) -> None:
        self._sent |= grades
        self._store.save_sent_grades(self._canvas.url, grades)
