"""What `grade` and `export` print."""

import itertools
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import TypeVar

import click

from autograder.data.text import printable
from autograder.gradebook.book import Book, Entry, count
from autograder.gradebook.changes import ScoreChange
from autograder.gradebook.scoring import rounded
from autograder.reports.concerns import attention_of
from autograder.reports.export import Export

_LISTED = 15  # lines in one list
_NAMED = 8  # students on one line
_WIDTH = 300  # characters in one remark

T = TypeVar("T")


@dataclass(frozen=True)
class GradeSummary:
    """What one run of `grade` did."""

    book: Book
    assignment: str
    graded: int  # submissions that were run
    changes: list[ScoreChange]
    notices: list[str]

    @property
    def faults(self) -> list[Entry]:
        entries = self.book.entries[self.assignment].values()
        return [entry for entry in entries if entry.status == "grader fault"]


def print_summary(summary: GradeSummary, out: Path, *, preview: bool = False) -> None:
    book, name = summary.book, summary.assignment
    entries = list(book.entries[name].values())
    statuses = Counter(entry.status for entry in entries).most_common()
    say(
        f"{name}: {count(len(entries), 'student')} "
        f"({', '.join(f'{number} {status}' for status, number in statuses)}). "
        f"Ran {count(summary.graded, 'new or changed submission')}."
    )
    if scores := [e.score for e in entries if e.status == "graded" and e.score is not None]:
        maximum = book.maxima[name]
        say(f"Mean of those graded: {rounded(mean(scores), 1)} of {count(maximum, 'point')}.")
    if waiting := sum(len(entry.unmarked) for entry in entries):
        say(f"To be marked: {count(waiting, 'written answer')}. Run: autograder mark {name}")

    say_changes("Scores that would move" if preview else "Scores that moved", summary.changes)
    rest = "." if preview else f": see {out / 'report.html'}"
    say_list("Needs your attention", _attention(entries), rest)
    say_list("Files that belong to nobody", book.strays[name], rest)
    say_list("Also", [*summary.notices, *book.notices, *_untimed(entries)])
    if summary.faults:
        say("", f"The grader failed on {count(len(summary.faults), 'submission')}.")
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


def print_export(export: Export, changes: list[ScoreChange], path: Path) -> None:
    say(*export.done)
    say_changes("Scores that moved", changes)
    say_list("Grades that this changes", export.changed)
    say_list("Not exported", export.skipped)
    say_list("Exported, but look before you upload", export.caveats)
    say_list("Also", export.notices)
    say("", f"Wrote {path}")


def print_forgotten(name: str, notices: list[str]) -> None:
    say(f"{name} is out of the term. `autograder grade {name}` brings it back.")
    say_list("Also", notices)


def print_waiting(store: Path) -> None:
    print(f"Waiting for another run to finish with {store} ...", file=sys.stderr)


def print_diagnosing(number: int) -> None:
    say(
        "",
        f"The grades are written. Diagnosing {count(number, 'submission')}, for the feedback ...",
    )
    sys.stdout.flush()


def progress_bar(
    items: Iterable[T], total: int, label: str = "Grading"
) -> AbstractContextManager[Iterable[T]]:
    hidden = not sys.stderr.isatty()
    return click.progressbar(
        items, total, label=label, hidden=hidden, show_pos=True, file=sys.stderr
    )


def say(*lines: str) -> None:
    """Prints lines that may hold names and paths from users, whatever characters are in them."""
    encoding = sys.stdout.encoding or "utf-8"
    for line in lines:
        print(printable(line, one_line=True).encode(encoding, "backslashreplace").decode(encoding))


def say_list(heading: str, items: list[str], rest: str | None = None) -> None:
    """Prints nothing for no items. Given `rest`, a long list is cut short and ends with that."""
    shown = items if rest is None else items[:_LISTED]
    if items:
        say("", f"{heading} ({len(items)}):", *(f"  {item}" for item in shown))
    if len(shown) < len(items):
        say(f"  ... and {len(items) - len(shown)} more{rest}")


def say_changes(heading: str, changes: list[ScoreChange]) -> None:
    say_list(heading, [f"{c.entry.student}, {c.entry.assignment}: {c}" for c in changes])


def _attention(entries: list[Entry]) -> list[str]:
    """A line for each concern, with everyone of whom it holds."""
    lines = []
    for concern, concerned in itertools.chain(*attention_of(entries, slips={}).values()):
        labels = [str(entry.student) for entry in concerned[:_NAMED]]
        more = f" and {len(concerned) - _NAMED} more" if len(concerned) > _NAMED else ""
        lines.append(f"{', '.join(labels)}{more}: {textwrap.shorten(concern.text, _WIDTH)}")
    return lines


def _untimed(entries: list[Entry]) -> Iterator[str]:
    """A notice if work with a deadline has neither a time nor a late flag."""
    timeless = [e for e in entries if e.lateness.due and not e.lateness.submitted_at]
    if number := sum(e.attempt is not None and e.attempt.late is None for e in timeless):
        yield (
            f"Taken as on time, for want of a time: {count(number, 'submission')}. Times come from "
            "Moodle's worksheet as --roster, Classroom's grades file beside the clones, or "
            "`submitted` in the adjustments sheet."
        )
