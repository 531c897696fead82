"""One run of `return`: the students' pages, in the zip that their LMS takes."""

import io
import zipfile
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from autograder.gradebook.book import ZERO, Book, Entry, Student
from autograder.gradebook.changes import ScoreChange, find_changes
from autograder.gradebook.derive import find_student
from autograder.gradebook.identity import NAMESAKE
from autograder.gradebook.matching import ids_differ, names_conflict
from autograder.gradebook.policy import Policy
from autograder.gradebook.records import Attempt
from autograder.gradebook.scoring import apply_policy
from autograder.lms.records import Person
from autograder.lms.returning import ReturnFormat
from autograder.lms.systems import RETURNS, canvas, moodle
from autograder.reports.export import find_rows
from autograder.reports.files import write_atomically
from autograder.reports.page_forms import best_form
from autograder.reports.pages import feedback_page
from autograder.workflow.term import open_book, publish

_FOLDERS = ("folder", "git")


@dataclass(frozen=True, kw_only=True)
class ReturnOptions:
    only: Sequence[str] = ()  # ids, emails or names
    missing_as_zero: bool = False
    despite_doubts: bool = False


@dataclass
class Returned:
    """What went into the zip, and what to tell the instructor about it."""

    assignment: str
    lms: ReturnFormat
    path: Path
    files: dict[str, bytes] = field(default_factory=dict)
    missing: int = 0
    held: list[str] = field(default_factory=list)
    unreachable: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    changes: list[ScoreChange] = field(default_factory=list)


def return_feedback(out: Path, course: Path | None, name: str, options: ReturnOptions) -> Returned:
    with open_book(out, course, publishing=True) as (book, store):
        (name,) = book.assignments(name)
        packer = _Packer(book, name, out, options)
        returned = packer.pack(store.worksheets().get(name, []))
        returned.changes = find_changes(book, store)
        returned.notices += [*publish(store, book, name), *book.notices]
        if returned.files:
            write_atomically(returned.path, _zipped(returned.files))
        else:  # an earlier zip must not be uploaded for this one
            returned.path.unlink(missing_ok=True)
    return returned


def _zipped(files: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for path, content in files.items():
            zipped.writestr(path, content)
    return file.getvalue()


class _Packer:
    def __init__(self, book: Book, name: str, out: Path, options: ReturnOptions) -> None:
        self.book, self.name, self.options = book, name, options
        self.entries = list(book.entries[name].values())
        self.pages = out / "feedback" / name
        self.wanted = {find_student(book, text).id for text in options.only}
        # Who may be the author of work that has not been placed.
        self.contested = {id_ for entry in self.entries for id_ in entry.student.candidates}
        # A late file that was saved by hand does not make an LMS's class a folder.
        used = Counter(attempt.system for entry in self.entries for attempt in entry.attempts)
        self.system = max(used, key=lambda s: (s not in _FOLDERS, used[s]), default="folder")
        self.returned = Returned(name, RETURNS[self.system], out / f"{name}-return.zip")

    def pack(self, worksheet: list[Person]) -> Returned:
        on_worksheet = self._paths_on(worksheet)
        sharing: dict[Hashable, list[Entry]] = defaultdict(list)
        addresses = {}
        for entry in self.entries:
            key, paths, attempt = self._address(entry, on_worksheet)
            sharing[key].append(entry)
            addresses[key] = paths, attempt
        for key, entries in sharing.items():
            if not self.wanted or any(entry.student.id in self.wanted for entry in entries):
                self._add(entries, *addresses[key])
        return self.returned

    def _paths_on(self, worksheet: list[Person]) -> dict[str, list[str]]:
        """By student. Where there are teams, Moodle would take their number for a team's."""
        if self.system != "moodle" or any(row.group for row in worksheet):
            return {}
        rows = find_rows(self.book, dict(enumerate(worksheet)), self.name)
        people = {id_: worksheet[row] for id_, row in rows.items()}
        return {id_: [moodle.page_path(p.name, p.ids["moodle"])] for id_, p in people.items()}

    def _address(
        self, entry: Entry, on_worksheet: dict[str, list[str]]
    ) -> tuple[Hashable, list[str], Attempt | None]:
        """A key that is equal for those whom one file reaches, its paths, and their source.

        That is the last attempt, even if an earlier one counts: Canvas knows no other.
        """
        student, find_paths = entry.student, self.returned.lms.paths
        if not find_paths:
            return student.id, [f"{student.page}.html"], None
        attempts = [a for a in entry.attempts if RETURNS[a.system] is self.returned.lms]
        if not attempts:
            return student.id, on_worksheet.get(student.id, []), None
        last = max(attempts, key=lambda attempt: (attempt.serial, attempt.number))
        paths = find_paths(last)
        # In Canvas, each member of a team has a submission, but all have the same files.
        key = (last.serial, last.work) if last.serial else tuple(paths) or student.id
        return key, paths, last

    def _add(self, entries: list[Entry], paths: list[str], attempt: Attempt | None) -> None:
        """Adds the one file that these students get, or says why there is none."""
        returned, first = self.returned, entries[0]
        who = ", ".join(str(entry.student) for entry in entries)
        if first.status == "missing" and not (
            first.overridden or first.manual or self.options.missing_as_zero
        ):
            returned.missing += 1
            return
        counted = [entry for entry in entries if entry.status != "excused"] or entries
        if why := next(filter(None, map(self._why_held, counted)), ""):
            returned.held.append(f"{who}: {why}")
            return
        is_team = attempt and (len(entries) > 1 or _is_team_work(attempt, first.student))
        shown = _for_team(counted) if is_team else first
        if shown.score is None:
            returned.held.append(f"{who}: the team's work is not fully marked")
        elif why := _why_not_theirs(entries, attempt):
            self._cannot_reach(entries, why)
        elif found := best_form(paths, feedback_page(self.book, shown)):
            returned.files[found[0]] = found[1]
            if attempt and self.system not in _FOLDERS and _are_joined_by_hand(entries):
                returned.notices.append(
                    f"{who} share one page, sent to {attempt.author.name or attempt.author.id}. "
                    f"It reaches the others only if they are a group in {returned.lms.name}."
                )
        elif paths:
            self._cannot_reach(entries, "feedback can't take the form of any file they handed in")
        else:
            self._cannot_reach(entries, f"{returned.lms.name} has no file of theirs to answer")

    def _why_held(self, entry: Entry) -> str:
        if doubt := doubt_about_owner(entry):
            return doubt
        if not entry.attempt and entry.student.id in self.contested:
            return "may be the author of work that has not been placed"
        if entry.score is None:
            return entry.state
        if entry.outdated:
            return f"awaits regrading. Run: autograder grade {self.name}"
        return "" if self.options.despite_doubts else " ".join(entry.doubts)

    def _cannot_reach(self, entries: list[Entry], why: str) -> None:
        self.returned.unreachable += (
            f"{entry.student}: {why}. Send {self.pages / entry.student.page}.html"
            for entry in entries
        )


def doubt_about_owner(entry: Entry) -> str:
    """A wrong grade can be put right, but a page that the wrong student has read cannot."""
    remarks = (remark for attempt in entry.attempts for remark in attempt.attention)
    return entry.student.doubt or next((r for r in remarks if r.startswith(NAMESAKE)), "")


def _is_team_work(attempt: Attempt, student: Student) -> bool:
    """Canvas's download has a team's name beside one member's id, and names no others."""
    if attempt.author.group or canvas.GROUP_WORK in attempt.attention:
        return True
    return attempt.system == "canvas" and names_conflict(attempt.author.name, student.name)


def _are_joined_by_hand(entries: list[Entry]) -> bool:
    return len(entries) > 1 and any(row.submission for e in entries for row in e.adjustments)


def _why_not_theirs(entries: list[Entry], attempt: Attempt | None) -> str:
    """Why a file sent in answer to this attempt would show someone the work of another."""
    if len({entry.attempt and entry.attempt.work for entry in entries}) > 1:
        return "their team would get one page, but other work counts for some of them"
    students = (Person(entry.student.id, ids=entry.student.ids) for entry in entries)
    if attempt and all(ids_differ(student, attempt.author) for student in students):
        return f"their work was handed in by {attempt.author.id}"
    return ""


def _for_team(members: list[Entry]) -> Entry:
    """The work alone. One member's id, extension, penalty or adjustment is not for the others."""
    work = replace(members[0], adjustments=(), overridden=False, penalty=ZERO, score=None)
    (work,) = apply_policy([work], Policy())
    label = "Your team's work"
    if any(member.score != work.score for member in members):
        label += ", before any late penalty or adjustment"
    return replace(work, student=Student(label, "", "", {}, True))
