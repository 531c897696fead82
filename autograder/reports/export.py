"""Grades to upload: the instructor's own grade sheet filled in, or Otter's file."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal

from msgspec.structs import replace

from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.gradebook.book import Book, Entry, count
from autograder.gradebook.matching import PeopleIndex, ids_differ, names_agree
from autograder.gradebook.scoring import rounded
from autograder.gradebook.unclaimed import may_be_author_of
from autograder.gradebook.worksheets import CHANGED_SINCE, WorksheetIndex
from autograder.lms.gradesheets import (
    GradeColumn,
    GradeSheetFormat,
    decimal_mark,
    grade_columns,
    is_closed,
    read_maximum,
)
from autograder.lms.records import Person
from autograder.lms.roster import participants_in, people_in
from autograder.lms.sheets import Sheet, parse_number, squash
from autograder.lms.systems import GRADE_SHEETS
from autograder.lms.times import is_later
from autograder.lms.worksheet import worksheet_columns
from autograder.reports.comments import add_comments
from autograder.reports.tables import as_text, otter_table, to_csv

_SCALED_POINTS = (
    "The `points` in the adjustments sheet would be scaled up with the rest. If they are marks for "
    "further questions, declare those as written questions. If they are a bonus, give --out-of."
)


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    assignment: str | None = None
    column: str | None = None
    out_of: float | None = None
    unscaled: bool = False  # a column that states no maximum has the assignment's own
    missing_as_zero: bool = False
    despite_doubts: bool = False
    comments: bool = False


@dataclass
class Export:
    """The file to upload, and what to tell the instructor about it."""

    content: bytes = b""
    done: list[str] = field(default_factory=list)  # a line for each column
    changed: list[str] = field(default_factory=list)  # grades that the sheet already had
    skipped: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)  # about grades that were written
    notices: list[str] = field(default_factory=list)
    entries: dict[str, dict[int, Entry]] = field(default_factory=dict)  # by assignment, then row


def export_otter(book: Book, options: ExportOptions) -> Export:
    name, *others = book.assignments(options.assignment)
    if others:
        raise UserError("Otter's file holds one assignment. Say which with --assignment.")
    rows = otter_table(book, name)
    skipped = [
        f"{entry.student}: {'awaits regrading' if entry.outdated else entry.status}"
        for entry in book.entries[name].values()
        if entry.attempt and (entry.raw is None or entry.outdated)
    ]
    done = [f"{name}: {count(len(rows) - 2, 'raw score')}"]
    return Export(to_csv(as_text(rows), bom=False), done, skipped=skipped)


def fill_sheet(book: Book, system: str, sheet: Sheet, options: ExportOptions) -> Export:
    lms, export = GRADE_SHEETS[system], Export()
    people = people_in(sheet)
    available = grade_columns(lms, sheet)
    columns = _pair_columns(book, sheet, available, people, options, export.notices)
    if options.out_of and len(columns) > 1:
        _refuse_other_maxima(sheet, columns.values(), Decimal(str(options.out_of)))
    rows = find_rows(book, people, next(iter(columns)))
    separator = sheet.separator if lms.any_separator and sheet.separator == ";" else ","
    mark = decimal_mark(sheet, available) if lms.any_separator else "."
    for name, column in columns.items():
        filler = _ColumnFiller(lms, sheet, people, column, options, mark, export)
        filler.fill(name, list(book.entries[name].values()), rows)
        if options.comments:
            export.notices += add_comments(book, lms, sheet, column, export.entries[name])
    table = [sheet.header, *sheet.rows.values()]
    export.content = to_csv(table, separator, quote_all=lms.quote_all, bom=lms.byte_order_mark)
    return export


def _refuse_other_maxima(sheet: Sheet, columns: Iterable[GradeColumn], out_of: Decimal) -> None:
    """A scale that was meant for one column must not override what another states."""
    for column in columns:
        if (stated := read_maximum(sheet, column)) and stated != out_of:
            raise UserError(
                f"{sheet.path} says that {column.title!r} is out of {format_points(stated)}. "
                "Say with --assignment NAME which assignment --out-of is for."
            )


def find_rows(book: Book, people: dict[int, Person], assignment: str) -> dict[str, int]:
    """Each student's row, where that is certain. A name is not enough for one who is in doubt."""
    worksheet, students = WorksheetIndex(people.values()), []
    for student in book.students:
        participant = _participant(book.entries[assignment].get(student.id), worksheet)
        ids = {"moodle": participant} if participant else student.ids
        students.append(Person(student.id, student.name, ids))
    index = PeopleIndex(list(people.values()))
    rows, lookups = list(people), index.match(students, learned=["moodle"])
    return {
        student.id: rows[found.candidates[0]]
        for student, found in zip(book.students, lookups)
        if found.certain and (found.kind or not student.doubt)
    }


def _pair_columns(
    book: Book,
    sheet: Sheet,
    columns: list[GradeColumn],
    people: dict[int, Person],
    options: ExportOptions,
    notices: list[str],
) -> dict[str, GradeColumn]:
    """Each assignment to export, with its column."""
    names = book.assignments(options.assignment)
    if worksheet_columns(sheet):
        name = names[0] if options.assignment else _worksheet_assignment(book, sheet, people)
        return {name: columns[0]}
    if options.column and len(names) > 1:
        raise UserError("--column needs --assignment, to say which grades go there.")

    pairs: dict[str, GradeColumn] = {}
    flags = "Use --assignment NAME --column TITLE."
    for name in names:
        titles = [options.column] if options.column else [name, book.outlines[name].title]
        fits = [column for column in columns if any(map(column.is_called, titles))]
        fits = [column for column in fits if column.header == options.column] or fits
        if len(fits) > 1:
            both = " and ".join(repr(column.header) for column in fits)
            raise UserError(f"{sheet.path}: {both} could each be {name}. {flags}")
        if rival := next((other for other in pairs if pairs[other] in fits), None):
            raise UserError(f"{sheet.path}: {fits[0].header!r} could be {rival} or {name}. {flags}")
        if fits:
            pairs[name] = fits[0]
        else:
            notices.append(f"{name} is not exported: no column has that name. {flags}")
    if not pairs:
        raise UserError(
            f"{sheet.path} has no grade column named {options.column or ' or '.join(names)}. "
            f"{flags} It has: {', '.join(repr(column.title) for column in columns) or 'none'}."
        )
    return pairs


def _worksheet_assignment(book: Book, sheet: Sheet, people: dict[int, Person]) -> str:
    """A worksheet has no title, but its participants belong to one assignment."""
    worksheet = WorksheetIndex(people.values())
    entries = {name: each.values() for name, each in book.entries.items()}
    fits = [name for name in entries if any(_participant(e, worksheet) for e in entries[name])]
    if len(fits) != 1:
        # One whose work came from Moodle, under other numbers, has another worksheet.
        possible = fits or [name for name in entries if not any(map(_moodle_author, entries[name]))]
        fits = [n for n in possible if len(entries) == 1 or squash(n) in squash(sheet.path.stem)]
    if len(fits) != 1:
        raise UserError(
            f"Can't tell which assignment {sheet.path} is for. Use --assignment NAME. "
            "For work in teams, first give this worksheet to `autograder grade` with --roster."
        )
    return fits[0]


def _participant(entry: Entry | None, worksheet: WorksheetIndex) -> str:
    """Their number on this worksheet, if their work came under it."""
    author = _moodle_author(entry)
    return author.id if author and worksheet.participant(author) else ""


def _moodle_author(entry: Entry | None) -> Person | None:
    """Themselves, as their last attempt from Moodle names them: it may be a partner's upload."""
    if not entry:
        return None
    authors = (a.author for a in reversed(entry.attempts) if a.system == "moodle")
    student = entry.student
    own = (a for a in authors if a.id in student.aliases or names_agree(a.name, student.name))
    return next(own, None)


def _worksheet_news(entry: Entry, row: Person) -> str:
    """What the worksheet that is being filled in says, if the score does not reflect it."""
    if entry.overridden or entry.status == "excused":
        return ""
    if not entry.attempt:
        return CHANGED_SINCE if row.submitted_at else ""
    known, late = entry.attempts[-1].author, entry.lateness
    if entry.attempts[-1].system != "moodle":  # the instructor has put other work in its place
        return ""
    if is_later(row.submitted_at, known.submitted_at):
        return CHANGED_SINCE
    is_late = False
    if late.due and row.submitted_at and not late.submitted_at:
        is_late = row.submitted_at.replace(tzinfo=late.due.tzinfo) > late.due
    if row.draft and not known.draft:
        news = "that this is a draft"
    elif late.costs and is_late:
        news = "that this is late"
    elif late.costs and late.days and row.extension != known.extension:
        news = "another deadline"
    else:
        return ""
    return f"This worksheet shows {news}. Give it to `autograder grade` with --roster."


def _in_doubt_of_scale(entries: list[Entry], column_maximum: Decimal) -> list[Entry]:
    """A larger column may be no other scale, but have room for points that were added by hand.

    If most students have points of their own, those look like marks, and every score is in doubt.
    If few do, theirs are. Points for the whole class are a bonus if the column is double or more.
    """
    scored = [entry for entry in entries if entry.score and not entry.overridden]
    raised = [entry for entry in scored if entry.manual > 0]
    if not any(e.maximum < min(e.score or 0, column_maximum) for e in raised):
        return []
    own = [entry for entry in raised if any(r.student and r.points for r in entry.adjustments)]
    if 2 * len(own) > len(scored):
        return scored
    return raised if column_maximum < 2 * scored[0].maximum else own


def scaled(entry: Entry, maximum: Decimal) -> Decimal:
    return rounded((entry.score or 0) * maximum / entry.maximum, 2)


class _ColumnFiller:
    """Writes one assignment's grades into one column, and leaves every other cell as it is."""

    def __init__(
        self,
        lms: GradeSheetFormat,
        sheet: Sheet,
        people: dict[int, Person],
        column: GradeColumn,
        options: ExportOptions,
        decimal_mark: str,
        export: Export,
    ) -> None:
        self.lms, self.sheet, self.column, self.export = lms, sheet, column, export
        self.people = people
        self.decimal_mark, self.missing_as_zero = decimal_mark, options.missing_as_zero
        out_of = options.out_of
        self.maximum = Decimal(str(out_of)) if out_of else read_maximum(sheet, column)
        if not (self.maximum or options.unscaled):
            raise UserError(
                f"{sheet.path} does not say what {column.title!r} is out of, so grades can't be "
                f"scaled to it. Look that up in {lms.name}, and give --assignment NAME --out-of N. "
                "If each such column is out of its assignment's own points, give --unscaled."
            )
        self.is_capped = worksheet_columns(sheet) is not None
        self.is_scale_given = bool(out_of)
        self.scale_doubted: set[str] = set()  # students' ids
        self.lock = sheet.column("gradecanbechanged")
        self.despite_doubts = options.despite_doubts
        self.participants: dict[int, Person] = {}
        with suppress(UserError):  # a worksheet takes grades even if its dates can't be read
            self.participants = participants_in(sheet)

    def fill(self, name: str, entries: list[Entry], rows: dict[str, int]) -> None:
        if self.maximum and not self.is_scale_given:
            self.scale_doubted = {e.student.id for e in _in_doubt_of_scale(entries, self.maximum)}
        if not self.maximum:
            self._refuse_larger_scale(entries)
        claims: dict[int | None, list[Entry]] = defaultdict(list)
        missing = 0
        for entry in entries:
            if entry.attempt or entry.overridden or entry.manual or entry.status == "excused":
                claims[rows.get(entry.student.id)].append(entry)
            else:
                missing += 1
        if self.missing_as_zero:
            self._claim_zeros(entries, rows, claims)

        written = self.export.entries[name] = {}
        in_doubt = 0
        for row, rivals in claims.items():
            for entry in rivals:
                who = f"{entry.student}, {name}"
                if row is None:
                    self.export.skipped.append(f"{who}: no one row of the sheet is theirs")
                elif obstacle := self._obstacle(entry, row, rivals):
                    self.export.skipped.append(f"{who}: {obstacle}")
                elif (doubts := self._doubts(entry, row)) and not self.despite_doubts:
                    self.export.skipped.append(f"{who}: {' '.join(doubts)}")
                    in_doubt += 1
                else:
                    self._write(entry, row, who)
                    written[row] = entry
        scale = f"out of {format_points(self.maximum)}" if self.maximum else "unscaled"
        left = f"; {missing} missing left alone" if missing and not self.missing_as_zero else ""
        left += f"; {in_doubt} held back (see --despite-doubts)" if in_doubt else ""
        self.export.done.append(
            f"{name}: {count(len(written), 'grade')} in {self.column.title!r}, {scale}{left}"
        )

    def _refuse_larger_scale(self, entries: list[Entry]) -> None:
        """A column that states no maximum may show it by the grades that it already has."""
        highest = max((max(entry.maximum, entry.score or 0) for entry in entries), default=0)
        for row in self.people:
            with suppress(ValueError):  # it holds no grade
                if (grade := parse_number(self.sheet.text(row, self.column.place))) > highest > 0:
                    raise self.sheet.error(
                        row,
                        f"{self.column.title!r} has a grade of {grade}, so it seems to be out of "
                        "more than this assignment is. Give its maximum with --out-of",
                    )

    def _claim_zeros(
        self, entries: list[Entry], rows: dict[str, int], claims: dict[int | None, list[Entry]]
    ) -> None:
        """Adds the missing. Work that found no row may be theirs, unless its ids say otherwise."""
        strangers = [
            entry.student
            for entry in claims.get(None, ())
            if entry.attempt and entry.status != "excused"
            if not entry.student.number and not entry.student.candidates
        ]
        for entry in entries:
            if (row := rows.get(entry.student.id)) and row not in claims:
                known = Person(entry.student.id, ids=self.people[row].ids | entry.student.ids)
                stranger = next((s for s in strangers if not ids_differ(s.person, known)), None)
                if stranger and not entry.unclaimed:
                    entry = replace(entry, unclaimed=may_be_author_of(stranger.id))
                claims[row].append(entry)

    def _obstacle(self, entry: Entry, row: int, rivals: list[Entry]) -> str:
        """Why this grade can't be written. Empty if it can."""
        if len(rivals) > 1:
            return f"row {row} fits {' and '.join(rival.student.id for rival in rivals)} alike"
        if entry.status == "excused":
            return "" if self.lms.excused else f"excused, which you must set in {self.lms.name}"
        if entry.score is None:
            return entry.state
        if entry.unclaimed:
            return entry.unclaimed
        if entry.outdated:
            return f"awaits regrading. Run: autograder grade {entry.assignment}"
        if is_closed(self.sheet, row, self.column, self.lock):
            return f"excused, not assigned or locked in {self.lms.name}"
        return ""

    def _doubts(self, entry: Entry, row: int) -> list[str]:
        """Why this score may yet change."""
        news = _worksheet_news(entry, self.participants[row]) if row in self.participants else ""
        is_scaled = entry.student.id in self.scale_doubted
        return [*(entry.doubts or filter(None, [news])), *([_SCALED_POINTS] if is_scaled else [])]

    def _write(self, entry: Entry, row: int, who: str) -> None:
        new = self.lms.excused
        caveats = list(dict.fromkeys([*entry.caveats, *self._doubts(entry, row)]))
        if entry.score is not None:
            maximum = self.maximum or entry.maximum
            grade = scaled(entry, maximum)
            if grade > maximum:
                caveats.append(f"{format_points(grade)} is above the maximum.")
                if self.is_capped:
                    caveats.append("It is capped, as Moodle would skip it.")
                    grade = maximum
            new = format_points(grade)
        is_zero = entry.status not in ("excused", "graded") and not entry.by_hand
        if entry.attempt and not entry.overridden and is_zero:
            caveats.append(f"Nothing could be graded: {entry.status}.")
        if caveats:
            self.export.caveats.append(f"{who}: {' '.join(caveats)}")
        if old := self.sheet.text(row, self.column.place):
            with suppress(ValueError):  # it holds no grade
                if format_points(parse_number(old)) != new:
                    self.export.changed.append(f"{who}: {parse_number(old)} -> {new}")
        self.sheet.rows[row][self.column.place] = new.replace(".", self.decimal_mark)
