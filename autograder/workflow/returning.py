"""One run of `return`: the students' pages, in the zip that their LMS takes."""

import io
import zipfile
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from autograder.gradebook.book import ZERO, Book, Entry, Student
from autograder.gradebook.changes import ScoreChange, find_changes
from autograder.gradebook.derive import find_student
from autograder.gradebook.identity import NAMESAKE
from autograder.gradebook.matching import ids_differ, names_agree, names_conflict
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
_TEAM = "Your team's work"


@dataclass(frozen=True, kw_only=True)
class ReturnOptions:
    only: Sequence[str] = ()  # ids, emails or names
    missing_as_zero: bool = False
    despite_doubts: bool = False


@dataclass
class ReturnZip:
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


def return_feedback(out: Path, course: Path | None, name: str, options: ReturnOptions) -> ReturnZip:
    with open_book(out, course, publishing=True) as (book, store):
        (name,) = book.assignments(name)
        changes = find_changes(book, store)
        notices = publish(store, book, name)  # first, since the pages that it writes are packed
        returned = _Packer(book, name, out, options).pack(store.worksheets().get(name, []))
        returned.changes = changes
        returned.notices += [*notices, *book.notices]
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


class _Address(NamedTuple):
    """Where a student's page goes."""

    key: Hashable  # equal for all whom one file reaches
    paths: list[str]  # in the zip. Any one of them will do
    attempt: Attempt | None = None  # the upload that it answers


class _Packer:
    def __init__(self, book: Book, name: str, out: Path, options: ReturnOptions) -> None:
        self.book, self.name, self.options = book, name, options
        self.entries = list(book.entries[name].values())
        self.pages = out / "feedback" / name
        self.wanted = {find_student(book, text).id for text in options.only}
        # A late file that was saved by hand does not make an LMS's class a folder.
        used = Counter(attempt.system for entry in self.entries for attempt in entry.attempts)
        self.system = max(used, key=lambda s: (s not in _FOLDERS, used[s]), default="folder")
        self.returned = ReturnZip(name, RETURNS[self.system], out / f"{name}-return.zip")

    def pack(self, worksheet: list[Person]) -> ReturnZip:
        on_worksheet = self._paths_on(worksheet)
        sharing: dict[Hashable, list[Entry]] = defaultdict(list)
        addresses = {}
        for entry in self.entries:
            address = self._address(entry, on_worksheet)
            sharing[address.key].append(entry)
            addresses[address.key] = address
        for key, entries in sharing.items():
            if not self.wanted or any(entry.student.id in self.wanted for entry in entries):
                self._add(entries, addresses[key])
        return self.returned

    def _paths_on(self, worksheet: list[Person]) -> dict[str, list[str]]:
        """By student. Where there are teams, Moodle would take their number for a team's."""
        if self.system != "moodle" or any(row.group for row in worksheet):
            return {}
        rows = find_rows(self.book, dict(enumerate(worksheet)), self.name)
        people = {id_: worksheet[row] for id_, row in rows.items()}
        return {id_: [moodle.page_path(p.name, p.ids["moodle"])] for id_, p in people.items()}

    def _address(self, entry: Entry, on_worksheet: dict[str, list[str]]) -> _Address:
        """It answers the last attempt, even if an earlier one counts: Canvas knows no other."""
        student, lms = entry.student, self.returned.lms
        if not lms.places:
            return _Address(student.id, [f"{student.page}.html"])
        attempts = [attempt for attempt in entry.attempts if RETURNS[attempt.system] is lms]
        if not attempts:
            return _Address(student.id, on_worksheet.get(student.id, []))
        last = max(attempts, key=lambda attempt: (attempt.serial, attempt.number))
        paths = lms.places(last)
        # In Canvas, each member of a team has a submission, with the same files.
        if last.system == "canvas" and last.serial:
            return _Address((last.serial, last.work), paths, last)
        return _Address(tuple(paths) or student.id, paths, last)

    def _add(self, entries: list[Entry], address: _Address) -> None:
        """Adds the one file that these students get, or says why there is none."""
        returned, first, attempt = self.returned, entries[0], address.attempt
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
        heading = _shared_heading(entries, attempt) if attempt else ""
        shown = _work_alone(counted, heading) if heading else first
        if shown.score is None:
            returned.held.append(f"{who}: the team's work is not fully marked")
        elif why := _why_not_theirs(entries, attempt):
            self._cannot_reach(entries, why)
        elif not address.paths:
            self._cannot_reach(entries, f"{returned.lms.name} has no file of theirs to answer")
        elif not (found := best_form(address.paths, self._page(shown, is_shared=bool(heading)))):
            self._cannot_reach(entries, "feedback can't take the form of any file they handed in")
        else:
            path, content = found
            returned.files[path] = content
            if attempt and self.system not in _FOLDERS and _are_joined_by_hand(entries):
                returned.notices.append(
                    f"{who} share one page, sent to {attempt.author.name or attempt.author.id}. "
                    f"It reaches the others only if they are a group in {returned.lms.name}."
                )
            elif heading != _TEAM and shown.score != first.score:
                returned.notices.append(
                    f"{who}: the page leaves out their late penalty or adjustment, as the upload "
                    "may be a team's. Canvas's gradebook, given to `grade` with --roster, tells."
                )

    def _page(self, entry: Entry, *, is_shared: bool) -> bytes:
        return feedback_page(self.book, entry) if is_shared else self._file(entry).read_bytes()

    def _file(self, entry: Entry) -> Path:
        return self.pages / f"{entry.student.page}.html"

    def _why_held(self, entry: Entry) -> str:
        if doubt := doubt_about_owner(entry):
            return doubt
        if entry.unclaimed:
            return entry.unclaimed
        if entry.score is None:
            return entry.state
        if entry.outdated:
            return f"awaits regrading. Run: autograder grade {self.name}"
        return "" if self.options.despite_doubts else " ".join(entry.doubts)

    def _cannot_reach(self, entries: list[Entry], why: str) -> None:
        self.returned.unreachable += (
            f"{entry.student}: {why}. Send {self._file(entry)}" for entry in entries
        )


def doubt_about_owner(entry: Entry) -> str:
    """A wrong grade can be put right, but a page that the wrong student has read cannot."""
    remarks = (remark for attempt in entry.attempts for remark in attempt.attention)
    return entry.student.doubt or next((r for r in remarks if r.startswith(NAMESAKE)), "")


def _shared_heading(entries: list[Entry], attempt: Attempt) -> str:
    """The heading of a page that a team will or may read. Empty if it is for one student alone.

    Canvas's download has a team's name beside one member's id, and names no others. So only a
    name that agrees with the roster's shows that an upload is one student's.
    """
    author, student = attempt.author, entries[0].student
    if len(entries) > 1 or author.group or canvas.GROUP_WORK in attempt.attention:
        return _TEAM
    if attempt.system != "canvas" or (student.enrolled and names_agree(author.name, student.name)):
        return ""
    if names_conflict(author.name, student.name):
        return _TEAM
    return f"{author.id} ({author.name})" if author.name else author.id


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


def _work_alone(members: list[Entry], heading: str) -> Entry:
    """One member's id, extension, penalty or adjustment is not for the others."""
    work = replace(members[0], adjustments=(), overridden=False, penalty=ZERO, score=None)
    (work,) = apply_policy([work], Policy())
    if any(member.score != work.score for member in members):
        heading += ", before any late penalty or adjustment"
    return replace(work, student=Student(heading, "", "", {}, True))
