"""What `grade` says when it has finished."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from autograder.gradebook.book import ZERO, Book, Entry, count
from autograder.gradebook.changes import Change
from autograder.gradebook.terminal import say, say_list

_NAMED = 8  # students on one line
_WIDTH = 300


@dataclass(frozen=True)
class Outcome:
    book: Book
    assignment: str
    graded: int  # submissions that were run
    changes: list[Change]
    notices: list[str]

    @property
    def faults(self) -> list[Entry]:
        entries = self.book.entries[self.assignment].values()
        return [entry for entry in entries if entry.status == "grader fault"]


def print_summary(outcome: Outcome, out: Path, *, preview: bool = False) -> None:
    book, name = outcome.book, outcome.assignment
    entries = list(book.entries[name].values())
    statuses = Counter(entry.status for entry in entries).most_common()
    say(
        f"{name}: {count(len(entries), 'student')} "
        f"({', '.join(f'{number} {status}' for status, number in statuses)}). "
        f"Ran {count(outcome.graded, 'new or changed submission')}."
    )
    if scores := [e.score for e in entries if e.status == "graded" and e.score is not None]:
        maximum = sum(book.outlines[name].points.values(), ZERO)
        say(f"Mean of those graded: {mean(scores):.1f} of {count(maximum, 'point')}.")

    changes = (f"{c.entry.student}, {c.entry.assignment}: {c}" for c in outcome.changes)
    say_list(f"Scores that {'would move' if preview else 'moved'}", changes, most=None)
    rest = "." if preview else f": see {out / 'report.html'}"
    say_list("Needs your attention", _attention(entries), rest)
    say_list("Files that belong to nobody", book.strays[name], rest)
    say_list("Also", [*outcome.notices, *book.notices, *_untimed(entries)], most=None)
    if outcome.faults:
        say("", f"The grader failed on {count(len(outcome.faults), 'submission')}.")
        say("They have no score, and the next run tries them again.")
    if preview:
        say("", "This was a preview: nothing was saved.")


def print_places(out: Path, name: str | None = None) -> None:
    """Where the results are: one assignment's, or all of them."""
    sheet = f"{out / name}.csv" if name else "a sheet for each assignment"
    places = {
        "Grades": f"{out / 'gradebook.csv'} and {sheet}",
        "Report": out / "report.html",
        "Feedback": out / "feedback" / (name or ""),
        "Adjust": f"{out / 'adjustments.csv'} takes extensions, excusals and overrides",
    }
    say("", *(f"{title:9}{place}" for title, place in places.items()))


def _attention(entries: list[Entry]) -> list[str]:
    """A line for each thing to say, with everyone it concerns. The gravest come first."""
    concerned = defaultdict(list)
    for entry in sorted(entries, key=_gravity):
        for remark in entry.attention:
            concerned[remark].append(str(entry.student))
    lines = []
    for remark, labels in concerned.items():
        more = f" and {len(labels) - _NAMED} more" if len(labels) > _NAMED else ""
        lines.append(f"{', '.join(labels[:_NAMED])}{more}: {textwrap.shorten(remark, _WIDTH)}")
    return lines


def _untimed(entries: list[Entry]) -> Iterator[str]:
    """Where a download says nothing of time, a deadline would otherwise lapse unnoticed."""
    timeless = [e for e in entries if e.lateness.due and not e.lateness.submitted_at]
    if number := sum(e.attempt is not None and e.attempt.late is None for e in timeless):
        yield (
            f"Taken as on time, for want of a time: {count(number, 'submission')}. Times come from "
            "Moodle's worksheet as --roster, Classroom's grades file beside the clones, or "
            "`submitted` in the adjustments sheet."
        )


def _gravity(entry: Entry) -> tuple[bool, ...]:
    status = entry.status
    return (
        status != "grader fault",
        not entry.student.doubt,
        status != "missing",
        status == "graded",
    )
