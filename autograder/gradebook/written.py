"""The written part of each student's entry: which answers count, and what they have earned."""

from decimal import Decimal

from msgspec.structs import replace

from autograder.data.filenames import is_document
from autograder.data.results import Outline
from autograder.gradebook.book import ZERO, Entry, Student
from autograder.gradebook.marks import Marked, StoredAnswer, own_key
from autograder.gradebook.policy import Policy
from autograder.gradebook.records import Attempt
from autograder.gradebook.store import Store


class WrittenPart:
    def __init__(self, store: Store, outline: Outline, policy: Policy) -> None:
        name, self._points = outline.name, outline.written
        self._rulings = policy.rulings(name, outline.written)
        self._marks = store.mark_book(name)
        self._answers = {(each.work, each.question): each for each in store.answers(name)}

    def add_to(self, entry: Entry, eligible: list[Attempt]) -> Entry:
        """`eligible` are the attempts that could count, from first to last.

        An answer from a later attempt than the one that counts brings that attempt's time.
        """
        counted = entry.attempt
        if not (counted and self._points):
            return entry
        place = [attempt.number for attempt in eligible].index(counted.number)
        written, remarks, latest = {}, [], place
        for question, points in self._points.items():
            answer = self._answers.get((counted.work, question))
            if other := self._elsewhere(answer, counted, eligible, place):
                order, answer = other
                remarks.append(f"The answer to {question} is from {eligible[order].origin}.")
                latest = max(latest, order)
            written[question] = self._marked(entry.student, question, points, answer)
        attention, caveats = (*entry.attention, *remarks), (*entry.caveats, *remarks)
        timed = replace(counted, author=eligible[latest].author, late=eligible[latest].late)
        return replace(entry, written=written, attempt=timed, attention=attention, caveats=caveats)

    def _elsewhere(
        self, own: StoredAnswer | None, counted: Attempt, eligible: list[Attempt], place: int
    ) -> tuple[int, StoredAnswer] | None:
        """A newer answer. For want of any: one in a document, or in a file not handed in again."""
        if not own:
            return None
        for order in reversed(range(len(eligible))):
            other = self._answers.get((eligible[order].work, own.question))
            if order == place and own.state == "found":
                break
            if not other or order == place:
                continue
            if other.state == "found" and (order > place or other.file not in counted.paths):
                return None if other.digest == own.digest else (order, other)
            documents = set(filter(is_document, eligible[order].paths))
            is_new = documents and (order > place or not documents <= set(counted.paths))
            if other.state == "lost" and own.state != "found" and is_new:
                return order, other
        return None

    def _marked(
        self, student: Student, question: str, points: Decimal, answer: StoredAnswer | None
    ) -> Marked:
        ruling, marks = self._rulings.get(question), self._marks.marks[question]
        key, score = "", None
        if answer:
            own = (own_key(answer.digest, id_) for id_ in (student.id, *student.aliases))
            key = next((key for key in own if key in marks), answer.digest)
            score = self._marks.points(question, key, points)
        marked = Marked(points, score, answer, key)
        if mark := marks.get(key):
            items = tuple((item.points, item.text) for item in self._marks.applied(mark))
            marked = replace(marked, items=items, comment=mark.comment, marker=mark.marker)
        if not ruling:
            return marked
        needs_marker = ruling.kind not in ("drop", "free")
        score = None if score is None and needs_marker else ruling.score(score or ZERO)
        return replace(
            marked,
            maximum=ruling.maximum,
            score=score,
            ruling=str(ruling),
            needs_marker=needs_marker,
        )
