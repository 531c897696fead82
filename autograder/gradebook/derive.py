"""Works out the book from the store, the course's policy and the adjustments sheet."""

from collections import defaultdict
from datetime import tzinfo
from decimal import Decimal

from autograder.data.errors import UserError
from autograder.data.results import Outline
from autograder.gradebook.adjustments import read_adjustments
from autograder.gradebook.attempts import choose_attempt, remarks_on_other_attempts
from autograder.gradebook.book import Adjustment, Book, Entry, Student
from autograder.gradebook.identity import identify
from autograder.gradebook.matching import PeopleIndex
from autograder.gradebook.policy import Policy
from autograder.gradebook.records import Attempt
from autograder.gradebook.scoring import apply_policy, course_total
from autograder.gradebook.store import GradingHistory, Store
from autograder.lms.records import Person


def derive_book(store: Store, title: str, names: list[str], policy: Policy) -> Book:
    """`names` are all the term's assignments, graded or not, in order."""
    outlines = {name: store.setup.outlines[name] for name in names if name in store.setup.outlines}
    students, owned = identify(store.attempts(), store.setup)
    notices: list[str] = []
    rows = _adjustments_by_student(read_adjustments(store.folder, policy, names), students, notices)
    attempts = _attempts_by_entry(owned, students, rows, notices)
    history = store.history()
    has_roster = any(student.enrolled for student in students.values())

    entries: dict[str, dict[str, Entry]] = {name: {} for name in outlines}
    totals = {}
    for id_, student in students.items():
        active = any(attempts[id_, name] for name in outlines)
        in_class = student.enrolled or (active and not has_roster and not student.doubt)
        unscored = [
            _unscored_entry(
                student, outline, attempts[id_, name], rows[id_], history, policy.zone(name)
            )
            for name, outline in outlines.items()
            if in_class or attempts[id_, name]
        ]
        if scored := apply_policy(unscored, policy):
            totals[id_] = course_total(scored, policy)
        for entry in scored:
            entries[entry.assignment][id_] = entry
    strays = {
        name: [stray for found in store.setup.strays.get(name, {}).values() for stray in found]
        for name in outlines
    }
    listed = [students[id_] for id_ in totals]
    return Book(title, outlines, listed, entries, totals, strays, notices, store.result)


def _candidates(texts: set[str], students: dict[str, Student]) -> dict[str, list[Student]]:
    """Whom each text could mean: an id, even one from before the roster, an address or a name."""
    found: dict[str, list[Student]] = {}
    for student in students.values():
        for text in texts.intersection(student.submitted_as):
            found.setdefault(text, []).append(student)
    found |= {text: [students[text]] for text in texts & students.keys()}
    if texts - found.keys():
        people = [Person(s.id, s.name, s.ids | {"id": s.id}) for s in students.values()]
        index = PeopleIndex(people)
        for text in texts - found.keys():
            fits = [students[people[place].id] for place in index.find(text).candidates]
            found[text] = [student for student in fits if student.enrolled] or fits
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
    found = _candidates({row.student for row in adjustments}, students)
    rows = defaultdict(list)
    for row in adjustments:
        if len(fits := found[row.student]) == 1:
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
            if row.submission:
                links[row.submission].append((id_, row))
    unused = {row for claims in links.values() for _, row in claims}
    attempts = defaultdict(list)
    for owner, attempt in owned:
        claims = [
            (id_, row)
            for label in {owner, attempt.author.id}
            for id_, row in links.get(label, ())
            if row.assignment in ("", attempt.assignment)
        ]
        unused -= {row for _, row in claims}
        owners = {id_ for id_, _ in claims}
        if students[owner].enrolled or not owners:
            owners.add(owner)
        for id_ in owners:
            attempts[id_, attempt.assignment].append(attempt)
    for row in sorted(unused, key=lambda row: row.row):
        notices.append(f"Adjustments, row {row.row}: no submission has the id {row.submission!r}.")
    return attempts


def _unscored_entry(
    student: Student,
    outline: Outline,
    attempts: list[Attempt],
    rows: list[Adjustment],
    history: GradingHistory,
    zone: tzinfo | None,
) -> Entry:
    adjustments = tuple(row for row in rows if row.assignment in ("", outline.name))
    _refuse_conflicts(adjustments, student, outline.name)
    attempt = choose_attempt(attempts, history, zone)
    gradings = history.get((outline.name, attempt.work), []) if attempt else []
    number, grading = gradings[-1] if gradings else (None, None)
    outdated = grading is not None and grading.digests != outline.digests
    attention = ["Missing."]
    if attempt:
        attention = [
            student.doubt,
            *attempt.attention,
            *remarks_on_other_attempts(attempt, attempts, history),
        ]
        attention += grading.attention if grading else ()
        if outdated or not grading:
            attention.append(f"Awaits grading. Run: autograder grade {outline.name}")
    return Entry(
        student=student,
        assignment=outline.name,
        status=grading.status if grading else "pending" if attempt else "missing",
        maximum=outline.maximum,
        raw=grading.score if grading else None,
        score=None,
        adjustments=adjustments,
        attention=tuple(filter(None, attention)),
        attempt=attempt,
        attempts=tuple(attempts),
        grading=grading,
        grading_number=number,
        outdated=outdated,
    )


def _refuse_conflicts(rows: tuple[Adjustment, ...], student: Student, assignment: str) -> None:
    settings: dict[str, tuple[int, object]] = {}
    for row in rows:
        deadline = None if isinstance(row.extension, Decimal) else row.extension
        score = "excused" if row.excused else row.override
        for what, value in {"score": score, "deadline": deadline, "time": row.submitted}.items():
            if value is not None and settings.setdefault(what, (row.row, value))[1] != value:
                raise UserError(
                    f"Rows {settings[what][0]} and {row.row} of the adjustments sheet both set "
                    f"the {what} of {student.id}'s {assignment}. Keep one."
                )
