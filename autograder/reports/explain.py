"""Answers "why did I get 7?": from each failed check to the final score, and what came before."""

from collections.abc import Iterator

from autograder.data.results import Result, format_points
from autograder.gradebook.book import Book, Entry, Student, count, format_time
from autograder.gradebook.changes import why_regraded
from autograder.gradebook.records import GradingHistory


def explanation(
    book: Book, history: GradingHistory, student: Student, names: list[str]
) -> Iterator[str]:
    yield str(student)
    total = book.totals[student.id]
    for entry in (book.entries[name].get(student.id) for name in names):
        if entry:
            score = "no score" if entry.score is None else format_points(entry.score)
            dropped = ", dropped" if entry.assignment in total.dropped else ""
            yield ""
            maximum = format_points(entry.maximum)
            yield f"{entry.assignment}: {score} of {maximum} ({entry.state}{dropped})"
            result = book.result(entry)
            parts = _checks(result) if result else (), _arithmetic(entry), _history(entry, history)
            yield from (f"  {line}" for part in parts for line in part)
    if total.score is not None:
        score, maximum = format_points(total.score), format_points(total.maximum)
        yield ""
        yield f"Course total: {score} of {maximum} ({total.percent}%)"


def _checks(result: Result) -> Iterator[str]:
    yield from map(str, result.notes)
    for question in result.questions:
        yield f"{question.name}: {format_points(question.score)}/{format_points(question.maximum)}"
        for check in question.checks:
            if failure := check.failure:
                hidden = "" if check.public else " (hidden)"
                yield f"  -{format_points(check.lost)} {check.label}{hidden}"
                yield f"     {failure.reason}{f' ({failure.place})' if failure.place else ''}"
        if question.hint:
            yield f"  Hint: {question.hint}"
        if question.stood_in:
            yield f"  The reference stood in for {', '.join(question.stood_in)}."


def _arithmetic(entry: Entry) -> Iterator[str]:
    late = entry.lateness
    for question, ruling in entry.rulings.items() if entry.questions else ():
        yield f"{question} is {ruling}, and counts {format_points(entry.questions[question])}"
    if entry.raw is not None:
        yield f"Raw score: {format_points(entry.raw)}"
    for question, marked in entry.written.items():
        score = "unmarked" if marked.score is None else format_points(marked.score)
        notes = filter(None, [marked.ruling, marked.marker and f"marked by {marked.marker}"])
        yield ", ".join([f"{question}, by hand: {score}/{format_points(marked.maximum)}", *notes])
        yield from (f"  {points.normalize():+f} {text}" for points, text in marked.items)
        yield from (f"  Comment: {line}" for line in marked.comment.splitlines())
    facts = [
        f"handed in {format_time(late.submitted_at)}" if late.submitted_at else "",
        f"due {format_time(late.due)}" if late.due else "",
        str(late),
        f"penalty {count(entry.penalty, 'point')}" if entry.penalty else "",
    ]
    if any(facts):
        yield f"Time: {'; '.join(filter(None, facts))}"
    yield from (f"{row.title}: {row}" for row in entry.adjustments)
    yield from (f"Note: {remark}" for remark in entry.attention)


def _history(entry: Entry, history: GradingHistory) -> Iterator[str]:
    events = []
    for attempt in entry.attempts:
        counts = ""
        if len(entry.attempts) > 1 and attempt == entry.attempt:
            counts = " (the one that counts)"
        matched = f", matched by {attempt.evidence}" if attempt.evidence else ""
        events.append((attempt.received_at, f"received {attempt.origin}{counts}{matched}"))
    graded = filter(None, [entry.attempt, *reversed(entry.attempts)])
    for work, first in {attempt.work: attempt for attempt in graded}.items():
        gradings = history.get((entry.assignment, work), [])
        for old, new in zip([None, *gradings], gradings):
            score = new.status if new.score is None else f"raw score {format_points(new.score)}"
            why = f" ({why_regraded(old, new)})" if old else ""
            # Equal work from another student may have been graded before this came.
            events.append((max(new.graded_at, first.received_at), f"{first.origin}: {score}{why}"))
    if events:
        yield "History:"
    for moment, event in sorted(events, key=lambda event: event[0]):
        yield f"  {format_time(moment.astimezone())}  {event}"
