"""Works out the book from the store, the course's policy and the adjustments sheet."""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal

from msgspec.structs import replace

from autograder.data.errors import UserError
from autograder.data.results import Outline
from autograder.gradebook.adjustments import read_adjustments
from autograder.gradebook.attempts import AttemptChooser, Verdict
from autograder.gradebook.book import ZERO, Adjustment, Book, Entry, Student
from autograder.gradebook.identity import NAMESAKE, flag_namesakes, identify
from autograder.gradebook.placing import adjustments_by_student, attempts_by_entry, students_meant
from autograder.gradebook.policy import Policy
from autograder.gradebook.records import Attempt, GradingHistory, Timing
from autograder.gradebook.scoring import apply_policy, course_total
from autograder.gradebook.store import Store
from autograder.gradebook.unclaimed import UnclaimedWork
from autograder.gradebook.worksheets import CHANGED_SINCE, CHANGED_TEAM, with_worksheets
from autograder.gradebook.written import WrittenPart
from autograder.lms.times import is_credible

_DRAFT = (
    "Moodle has this as a draft, which was never submitted. To accept it, give its time under "
    "`submitted` in the adjustments sheet."
)
_DOUBTS = CHANGED_SINCE, CHANGED_TEAM, NAMESAKE  # how the remarks start that hold a score back


def derive_book(
    store: Store, title: str, names: list[str], outlines: dict[str, Outline], policy: Policy
) -> Book:
    """`names` are all the course's assignments, and `outlines` those that have been graded."""
    with store.transaction(writes=False):
        timings, history, members = store.timings(), store.history(), store.members()
        received = [attempt for attempt in store.attempts() if attempt.assignment in outlines]
        matches = store.matches()
        received = with_worksheets(received, store.worksheets(), matches, timings)
        received = _with_deadlines(received, store.canvas_deadlines())
        students, owned = identify([*map(_with_credible_times, received)], members, matches)
        strays = {name: store.strays(name) for name in outlines}
        written = {name: WrittenPart(store, each, policy) for name, each in outlines.items()}
        excusals = {name: store.canvas_excusals(name) for name in outlines}
    notices: list[str] = []
    rows = adjustments_by_student(read_adjustments(store.folder, policy, names), students, notices)
    attempts = attempts_by_entry(owned, students, rows, notices)
    unclaimed = UnclaimedWork(attempts, students, flag_namesakes(attempts, students), rows)
    makers = {
        name: _EntryMaker(each, policy, history, timings, written[name], unclaimed)
        for name, each in outlines.items()
    }

    entries: dict[str, dict[str, Entry]] = {name: {} for name in outlines}
    totals = {}
    for id_, student in students.items():
        active = any(attempts[id_, name] for name in outlines)
        in_class = student.enrolled or (active and not members and not student.doubt)
        own = sorted([*rows[""], *rows[id_]], key=lambda row: row.row)
        own += _excused_in_canvas(student, excusals, rows[id_])
        unscored = [
            maker.entry(student, attempts[id_, name], own)
            for name, maker in makers.items()
            if in_class or attempts[id_, name]
        ]
        if scored := apply_policy(unscored, policy):
            totals[id_] = course_total(scored, policy)
        for entry in scored:
            entries[entry.assignment][id_] = entry
    return Book(
        title=title,
        outlines=outlines,
        maxima={name: maker.maximum for name, maker in makers.items()},
        students=[students[id_] for id_ in totals],
        entries=entries,
        totals=totals,
        strays=strays,
        notices=notices,
        timings=[timing for maker in makers.values() for timing in maker.timings],
        load_result=store.result,
        diagnosed=store.diagnosed(),
        load_diagnosis=store.diagnosis,
        load_blocks=store.blocks,
        load_files=store.files,
    )


def _excused_in_canvas(
    student: Student, excusals: dict[str, list[str]], own: list[Adjustment]
) -> Iterator[Adjustment]:
    """A row of their own that sets the score comes first."""
    for name, users in excusals.items():
        if student.ids.get("canvas") in users and not any(
            row.assignment in ("", name) and (row.excused or row.override is not None)
            for row in own
        ):
            yield Adjustment(0, student.id, name, "in Canvas", excused=True)


def _with_deadlines(
    attempts: list[Attempt], deadlines: dict[tuple[str, str], datetime]
) -> list[Attempt]:
    """Canvas's attempts learn their author's own due date, which may have moved since they came."""
    found = []
    for attempt in attempts:
        author = attempt.author
        if attempt.system == "canvas" and (due := deadlines.get((attempt.assignment, author.id))):
            attempt = replace(attempt, author=replace(author, extension=due))
        found.append(attempt)
    return found


def _with_credible_times(attempt: Attempt) -> Attempt:
    """A time such as the year 1 is a system's way of giving none."""
    author = attempt.author
    if author.extension and not is_credible(author.extension):
        author = replace(author, extension=None)
    if author.submitted_at and not is_credible(author.submitted_at):
        remark = f"The time of submission, in the year {author.submitted_at.year}, can't be right."
        attempt = replace(attempt, attention=(*attempt.attention, remark))
        author = replace(author, submitted_at=None)
    return attempt if author is attempt.author else replace(attempt, author=author)


def find_student(book: Book, text: str) -> Student:
    """The one student whom the text means. Part of a name will do."""
    fits = students_meant({text}, {student.id: student for student in book.students})[text]
    fits = fits or [s for s in book.students if text.casefold() in str(s).casefold()]
    if not fits:
        raise UserError(f"No student has the id, email or name {text!r}.")
    if len(fits) > 1:
        raise UserError(f"{text!r} could be {' or '.join(map(str, fits[:8]))}. Give the id.")
    return fits[0]


class _EntryMaker:
    """Makes one assignment's entries, as yet without lateness or a final score."""

    def __init__(
        self,
        outline: Outline,
        policy: Policy,
        history: GradingHistory,
        timings: list[Timing],
        written: WrittenPart,
        unclaimed: UnclaimedWork,
    ) -> None:
        self._name, self.maximum = outline.name, policy.maximum(outline)
        self._rulings = policy.rulings(outline.name, outline.points)
        self._written, self._unclaimed = written, unclaimed
        self._penalises = policy.penalises(outline.name)
        self._chooser = AttemptChooser(outline, history, policy.zone(outline.name))
        own = [timing for timing in timings if timing.assignment == outline.name]
        self._timed = {(timing.work, timing.time) for timing in own if not timing.participant}
        self._on_worksheet = {timing.participant for timing in own if timing.participant}
        self.timings: list[Timing] = []  # of the adjustments that it has come across

    def entry(self, student: Student, attempts: list[Attempt], rows: list[Adjustment]) -> Entry:
        rows = [row for row in rows if row.assignment in ("", self._name)]
        entry = Entry(
            student=student,
            assignment=self._name,
            status="missing",
            maximum=self.maximum,
            raw=None,
            score=None,
            rulings=self._rulings,
            attention=("Missing.",),
        )
        if attempts:
            verdict = self._chooser.choose(attempts)
            expired = list(self._for_earlier_work(rows, verdict.attempt, attempts))
            rows = [replace(row, submitted=None) if row in expired else row for row in rows]
            untimed = self._untimed(verdict, rows, expired)
            is_accepted = any(row.submitted for row in rows)
            entry = self._with_work(entry, verdict, attempts, untimed, is_accepted)
            entry = self._written.add_to(entry, verdict.eligible)
        else:  # points or a score for the whole class are for those who handed something in
            rows = [r if r.student else replace(r, points=None, override=None) for r in rows]
            if unclaimed := self._unclaimed.bearing_on(student, self._name):
                entry = replace(entry, unclaimed=unclaimed, attention=(*entry.attention, unclaimed))
        adjustments = tuple(row for row in rows if row.effect)
        _refuse_conflicts(adjustments, student, self._name)
        return replace(entry, adjustments=adjustments)

    def _with_work(
        self, entry: Entry, verdict: Verdict, attempts: list[Attempt], untimed: str, accepted: bool
    ) -> Entry:
        attempt, grading = verdict.attempt, verdict.grading
        draft = _DRAFT if attempt.author.draft and not accepted else ""
        caveats = [entry.student.doubt, untimed, draft, *attempt.attention, *verdict.remarks]
        doubts = [draft, *(each for each in attempt.attention if each.startswith(_DOUBTS))]
        if self._penalises and attempt.late is not False:
            doubts.append(untimed)
        attention = [*caveats, *(grading.attention if grading else ())]
        if verdict.outdated or not grading:
            attention.append(f"Awaits grading. Run: autograder grade {self._name}")
        raw, questions = (grading.score, grading.questions) if grading else (None, {})
        if self._rulings and questions:
            questions = {
                name: self._rulings[name].score(score) if name in self._rulings else score
                for name, score in questions.items()
            }
            raw = sum(questions.values(), ZERO)
        return replace(
            entry,
            status=grading.status if grading else "pending",
            raw=raw,
            questions=questions,
            attention=tuple(filter(None, attention)),
            caveats=tuple(filter(None, caveats)),
            doubts=tuple(filter(None, doubts)),
            attempt=attempt,
            attempts=tuple(attempts),
            grading=grading,
            works=verdict.works,
            outdated=verdict.outdated,
        )

    def _for_earlier_work(
        self, rows: list[Adjustment], counted: Attempt, attempts: list[Attempt]
    ) -> Iterator[Adjustment]:
        """The rows whose time is not that of the work that counts.

        A time is for the work that counted when it was first read.
        """
        works = [counted.work, *(attempt.work for attempt in attempts)]
        for row in rows:
            if row.submitted:
                time = row.submitted.replace(tzinfo=None)  # so that it outlasts a change of zone
                work = next((work for work in works if (work, time) in self._timed), counted.work)
                self.timings.append(Timing(self._name, "", work, time))
                if work != counted.work:
                    yield row

    def _untimed(self, verdict: Verdict, rows: list[Adjustment], expired: list[Adjustment]) -> str:
        """A remark if this attempt has no time, although an earlier one was given one."""
        author = verdict.attempt.author
        if author.submitted_at or any(row.submitted for row in rows):
            return ""
        if expired:
            return (
                f"This attempt has no time: the one on row {expired[-1].row} of the adjustments "
                "sheet is an earlier attempt's."
            )
        if author.ids.get("moodle") in self._on_worksheet:
            return (
                "This attempt has no time: the worksheet is older. Give a new one with --roster "
                "or, for a file that you corrected, a `submitted` time in the adjustments sheet."
            )
        return ""


def _refuse_conflicts(rows: tuple[Adjustment, ...], student: Student, assignment: str) -> None:
    settings: dict[tuple[str, bool], tuple[int, object]] = {}
    for row in rows:
        deadline = None if isinstance(row.extension, Decimal) else row.extension
        score = "excused" if row.excused else row.override
        for what, value in {"score": score, "deadline": deadline, "time": row.submitted}.items():
            key = what, bool(row.student)  # a student's own row may differ from the class's
            if value is not None and settings.setdefault(key, (row.row, value))[1] != value:
                raise UserError(
                    f"Rows {settings[key][0]} and {row.row} of the adjustments sheet both set "
                    f"the {what} of {student.id}'s {assignment}. Keep one."
                )
