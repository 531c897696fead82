"""Works out the book from the store, the course's policy and the adjustments sheet."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from decimal import Decimal

from msgspec.structs import replace

from autograder.data.errors import UserError
from autograder.data.results import Outline
from autograder.gradebook.adjustments import read_adjustments
from autograder.gradebook.attempts import AttemptChooser, Verdict
from autograder.gradebook.book import ZERO, Adjustment, Book, Entry, Student
from autograder.gradebook.identity import flag_namesakes, identify
from autograder.gradebook.matching import PeopleIndex
from autograder.gradebook.policy import Policy
from autograder.gradebook.records import Attempt, GradingHistory, Timing
from autograder.gradebook.scoring import apply_policy, course_total
from autograder.gradebook.store import Store
from autograder.gradebook.worksheets import CHANGED_SINCE, CHANGED_TEAM, with_worksheets
from autograder.gradebook.written import WrittenPart
from autograder.lms.records import Person

_DRAFT = (
    "Moodle has this as a draft, which was never submitted. To accept it, give its time under "
    "`submitted` in the adjustments sheet."
)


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
        students, owned = identify(received, members, matches)
        strays = {name: store.strays(name) for name in outlines}
        written = {name: WrittenPart(store, each, policy) for name, each in outlines.items()}
        excusals = {name: store.canvas_excusals(name) for name in outlines}
    notices: list[str] = []
    rows = _adjustments_by_student(read_adjustments(store.folder, policy, names), students, notices)
    attempts = _attempts_by_entry(owned, students, rows, notices)
    flag_namesakes(attempts, students)
    makers = {
        name: _EntryMaker(each, policy, history, timings, written[name])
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


def _candidates(texts: set[str], students: dict[str, Student]) -> dict[str, list[Student]]:
    """Whom each text could mean: an id, even one from before the roster, an address or a name."""
    found: dict[str, list[Student]] = {}
    for student in students.values():
        for text in texts.intersection(student.aliases):
            found.setdefault(text, []).append(student)
    found |= {text: [students[text]] for text in texts & students.keys()}
    if texts - found.keys():
        people = [Person(s.id, s.name, s.ids | {"id": s.id}) for s in students.values()]
        index = PeopleIndex(people)
        for text in texts - found.keys():
            fits = [students[people[place].id] for place in index.find(text).candidates]
            found[text] = [student for student in fits if student.number] or fits
    return found


def find_student(book: Book, text: str) -> Student:
    """The one student whom the text means. Part of a name will do."""
    fits = _candidates({text}, {student.id: student for student in book.students})[text]
    fits = fits or [s for s in book.students if text.casefold() in str(s).casefold()]
    if not fits:
        raise UserError(f"No student has the id, email or name {text!r}.")
    if len(fits) > 1:
        raise UserError(f"{text!r} could be {' or '.join(map(str, fits[:8]))}. Give the id.")
    return fits[0]


def _adjustments_by_student(
    adjustments: list[Adjustment], students: dict[str, Student], notices: list[str]
) -> dict[str, list[Adjustment]]:
    """Those for the whole class come under the empty id."""
    found = _candidates({row.student for row in adjustments if row.student}, students)
    rows = defaultdict(list)
    for row in adjustments:
        if not row.student:
            rows[""].append(row)
        elif len(fits := found[row.student]) == 1:
            rows[fits[0].id].append(row)
        else:
            who = f"could be {' or '.join(s.id for s in fits)}" if fits else "is no known student"
            notices.append(f"Adjustments, row {row.row}, is not applied: {row.student!r} {who}.")
    return rows


def _attempts_by_entry(
    owned: list[tuple[str, Attempt]],
    students: dict[str, Student],
    rows: dict[str, list[Adjustment]],
    notices: list[str],
) -> dict[tuple[str, str], list[Attempt]]:
    """Attempts by student and assignment, with those that the instructor has placed by hand."""
    links = defaultdict(list)
    for id_, own in rows.items():
        for row in own:
            if label := row.submission or row.disowned:
                links[label].append((id_, row))
    unused = {row for claims in links.values() for _, row in claims}
    meant = _owners_meant(owned, students, links.keys())
    attempts = defaultdict(list)
    for owner, attempt in owned:
        claims = [
            (id_, row)
            for label in {owner, attempt.author.id}
            for id_, row in links.get(label, ())
            if row.assignment in ("", attempt.assignment)
            and (owner in meant[label, attempt.assignment] or (row.disowned and id_ == owner))
        ]
        unused -= {row for _, row in claims}
        owners = {
            id_: replace(attempt, evidence=f"row {row.row} of the adjustments sheet")
            for id_, row in claims
            if row.submission
        }
        disowning = [row for id_, row in claims if row.disowned and id_ == owner]
        if disowning and not owners:
            raise UserError(
                f"Row {disowning[0].row} of the adjustments sheet takes a submission from "
                f"{owner}. Add a row that says whose it is."
            )
        if not owners or (students[owner].enrolled and not disowning):
            owners.setdefault(owner, attempt)
        for id_, own_attempt in owners.items():
            attempts[id_, attempt.assignment].append(own_attempt)
    for row in sorted(unused, key=lambda row: row.row):
        label = row.submission or row.disowned
        notices.append(f"Adjustments, row {row.row}: no submission has the id {label!r}.")
    return attempts


def _owners_meant(
    owned: list[tuple[str, Attempt]], students: dict[str, Student], labels: Collection[str]
) -> dict[tuple[str, str], set[str]]:
    """By label and assignment: whose work a label under `submission` means.

    One student's id in the download can be another's on the roster. The download's comes first,
    and of two such, the one that has not been placed.
    """
    ranked: dict[tuple[str, str], dict[tuple[bool, bool], set[str]]] = defaultdict(dict)
    for owner, attempt in owned if labels else ():
        for label in (label for label in (owner, attempt.author.id) if label in labels):
            rank = label == attempt.author.id, not students[owner].enrolled
            ranked[label, attempt.assignment].setdefault(rank, set()).add(owner)
    return {key: owners[max(owners)] for key, owners in ranked.items()}


class _EntryMaker:
    """Makes one assignment's entries, as yet without lateness or a final score."""

    def __init__(
        self,
        outline: Outline,
        policy: Policy,
        history: GradingHistory,
        timings: list[Timing],
        written: WrittenPart,
    ) -> None:
        self._name, self.maximum = outline.name, policy.maximum(outline)
        self._rulings = policy.rulings(outline.name, outline.points)
        self._written = written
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
        adjustments = tuple(row for row in rows if row.effect)
        _refuse_conflicts(adjustments, student, self._name)
        return replace(entry, adjustments=adjustments)

    def _with_work(
        self, entry: Entry, verdict: Verdict, attempts: list[Attempt], untimed: str, accepted: bool
    ) -> Entry:
        attempt, grading = verdict.attempt, verdict.grading
        draft = _DRAFT if attempt.author.draft and not accepted else ""
        caveats = [entry.student.doubt, untimed, draft, *attempt.attention, *verdict.remarks]
        doubts = [draft, *{CHANGED_SINCE, CHANGED_TEAM}.intersection(attempt.attention)]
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
            return "This attempt has no time: the worksheet is older. Give a new one with --roster."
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
