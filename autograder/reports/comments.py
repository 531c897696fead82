"""A few lines of feedback, for the comment column of an LMS's grade sheet."""

import html
import re
import textwrap

from autograder.data.results import format_points
from autograder.gradebook.book import ZERO, Book, Entry
from autograder.lms.gradesheets import GradeColumn, GradeSheetFormat, comment_columns
from autograder.lms.sheets import Sheet

# Between these is our comment. What a person has written before or after it stays.
_OPENING, _CLOSING = "Autograder: ", " [numgrade]"
_OURS = re.compile(r"Autograder:\s.*\[numgrade\]", re.DOTALL)
_LENGTH = 1000
_REASON = 160


def add_comments(
    book: Book, lms: GradeSheetFormat, sheet: Sheet, column: GradeColumn, entries: dict[int, Entry]
) -> list[str]:
    """Puts one beside each of these rows' grades. Returns a notice for each that has a person's."""
    place, format_place = comment_columns(lms, sheet, column)
    notices = []
    for row, entry in entries.items():
        old = sheet.text(row, place)
        words = re.sub("<[^>]*>", "", old).strip()
        if ours := _OURS.search(old):
            before, after = old[: ours.start()], old[ours.end() :]
        elif not words or words.startswith(_OPENING):
            before = after = ""
        else:
            notices.append(f"{entry.student}, {entry.assignment}: keeps the comment that is there.")
            continue
        sheet.rows[row][place] = before + _comment(book, entry) + after
        if format_place is not None:
            sheet.rows[row][format_place] = "HTML"
    return notices


def _comment(book: Book, entry: Entry) -> str:
    """The score, and why each question lost points. It is HTML, as both LMSs read it."""
    parts = [f"{format_points(entry.score or ZERO)} of {format_points(entry.maximum)}."]
    if entry.overridden:
        parts.append("Your instructor set this score.")
    elif entry.penalty:
        parts.append(f"Late penalty: {format_points(entry.penalty)}.")
    if entry.written:
        parts.append(f"Marked by hand: {format_points(entry.by_hand)}.")
    if result := book.result(entry):
        result = result.for_student()
        if result.status != "graded":
            parts.append(f"Nothing could be graded: {result.status}. {result.message}")
        for question in (question for question in result.questions if question.failures):
            maximum = entry.rulings.get(question.name, question).maximum
            earned = f"{format_points(entry.questions[question.name])} of {format_points(maximum)}"
            reason = textwrap.shorten(question.failure_groups()[0].reason, _REASON)
            parts.append(f"{question.name}, {earned}: {reason.rstrip('.')}.")
    elif not entry.attempt:
        parts.append("No submission was found.")
    text = textwrap.shorten(" ".join(parts), _LENGTH - len(_OPENING + _CLOSING))
    return _OPENING + html.escape(text, quote=False) + _CLOSING
