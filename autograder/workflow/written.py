"""Takes written answers and rubrics into the store, and opens an assignment for marking."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.course import Assignment, Course
from autograder.course.written import read_guide
from autograder.data.errors import UserError
from autograder.data.written import BLANK, WrittenAnswer
from autograder.gradebook.book import Book, Entry
from autograder.gradebook.marks import MarkBook, Marked, StoredAnswer, digest_in, rubric_changes
from autograder.gradebook.store import Store
from autograder.reading.written import find_answers
from autograder.workflow.term import course_of, current_book, open_book, publish


@dataclass(frozen=True)
class Marking:
    """One assignment of a term, with its written questions."""

    store: Store
    course: Course
    assignment: Assignment
    book: Book

    @property
    def entries(self) -> list[Entry]:
        return list(self.book.entries[self.assignment.name].values())

    def answers(self, question: str) -> Iterator[tuple[Entry, Marked]]:
        """Those that bear on a score."""
        for entry in self.entries:
            marked = entry.written.get(question)
            is_settled = entry.overridden or entry.status == "excused"
            if marked and marked.answer and marked.needs_marker and not is_settled:
                yield entry, marked

    def publish(self) -> "Marking":
        """Brings the sheets and pages up to date. It must have been opened for `publishing`."""
        book = current_book(self.store, self.course)
        book.notices.extend(publish(self.store, book, self.assignment.name))
        return Marking(self.store, self.course, self.assignment, book)


@contextmanager
def open_marking(
    out: Path, course: Path | None, name: str, *, publishing: bool = False
) -> Iterator[Marking]:
    with open_book(out, course, publishing=publishing) as (book, store):
        found, _ = course_of(store, course)
        assignment = found.assignment(book.assignments(name)[0])
        if not assignment.settings.written:
            raise UserError(
                f"{assignment.name} has no written question. Declare one in its settings.toml or, "
                "for the built-in assignments, put `analysis = true` at the top of course.toml."
            )
        if store.outlines()[assignment.name].written.keys() != assignment.settings.written.keys():
            raise UserError(f"Its written questions have changed. Run: autograder grade {name}")
        take_in_rubrics(store, assignment)
        yield Marking(store, found, assignment, book)


def take_in_rubrics(store: Store, assignment: Assignment) -> None:
    name = assignment.name
    for question in assignment.settings.written:
        listed = read_guide(assignment, question).rubric
        with store.transaction():
            marks = MarkBook(store.marks(name, question=question)).marks[question].values()
            given = {item for mark in marks for item in mark.items}
            history = store.rubric_items(name)
            store.add_rubric_items(rubric_changes(name, question, listed, history, given))


def collect_answers(store: Store, assignment: Assignment, book: Book) -> bool:
    """Looks in each work that is new, and in all of them if the skeleton has changed.

    An answer that has been marked stays as it was found. A blank has been read by nobody.
    Returns whether it stored anything.
    """
    name, form = assignment.name, assignment.brief.form
    rules = msgspec.json.encode([form, assignment.digests["engine"]])
    form_digest = hashlib.sha256(rules).hexdigest()[:16]
    marked = {(mark.question, digest_in(mark.answer)) for mark in store.marks(name)}
    marked -= {(question, BLANK) for question in form.questions}
    settled = {
        (each.work, each.question)
        for each in store.answers(name)
        if each.form == form_digest or (each.question, each.digest) in marked
    }
    attempts = (a for e in book.entries[name].values() for a in (*e.attempts, e.attempt) if a)
    unread = {
        a.work: a for a in attempts if any((a.work, q) not in settled for q in form.questions)
    }
    history = store.history(name) if unread else {}
    for work, attempt in unread.items():
        due = [question for question in form.questions if (work, question) not in settled]
        grading = history.get((name, work), [None])[-1]
        files = {} if attempt.refusal else store.files(work)
        own = {path: data for path, data in files.items() if path not in assignment.provided}
        answers = find_answers(own, form, grading.file if grading else "")
        found = []
        for question in due:
            answer = answers[question]
            if grading and grading.status == "wrong assignment":  # it may share a question's name
                answer = WrittenAnswer("lost")
            elif grading and form.questions[question].names and question not in grading.answered:
                answer = WrittenAnswer("lost" if grading.score is None else "blank")
            digest = {"lost": work, "blank": BLANK}.get(answer.state) or answer.digest
            file = answer.files[0] if answer.files else ""
            stored = StoredAnswer(name, work, question, answer.state, digest, file, form_digest)
            found.append((stored, answer.blocks))
        store.save_answers(found)
    return bool(unread)
