"""Who is compared: the class, the staff's solutions, and earlier terms."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from autograder.course import Assignment, skeleton
from autograder.course.written import read_guide
from autograder.data.errors import UserError
from autograder.gradebook.book import Book, Entry
from autograder.gradebook.store import FILENAME, Store, open_store
from autograder.lms import read_class
from autograder.lms.records import Refused
from autograder.similarity.fingerprints import Profiler
from autograder.similarity.pairs import Party


def profiler_for(assignment: Assignment) -> Profiler:
    """One that leaves out the skeleton, the handout, the public checks and the provided files."""
    root, name = assignment.root, assignment.name
    paths = [*root.glob(f"assignments/{name}/**/*"), *root.glob(f"student_template/{name}.*")]
    paths += root.glob("student_template/*.md")
    given = [
        (path.name, path.read_bytes())
        for path in paths
        if path.suffix in (".py", ".ipynb", ".md") and path.is_file()
    ]
    return Profiler(assignment.brief, [*given, *skeleton.as_handed_in(assignment).items()])


class CountedWork(NamedTuple):
    """Work that counts, with the student or the team that it counts for."""

    team: str  # equal for teammates, even where each has handed in a file
    work: str
    entries: list[Entry]


def counted_work(store: Store, book: Book, name: str) -> list[CountedWork]:
    groups = {row.ids.get("moodle"): row.group for row in store.worksheets().get(name, ())}
    found = defaultdict(list)
    for entry in book.entries[name].values():
        if (attempt := entry.attempt) and not attempt.refusal:
            group = attempt.author.group or groups.get(attempt.author.ids.get("moodle", ""))
            found[group or f"{attempt.download}/{attempt.origin}", attempt.work].append(entry)
    return [CountedWork(team, work, entries) for (team, work), entries in found.items()]


def this_term(store: Store, book: Book, name: str, profiler: Profiler) -> Iterator[Party]:
    for team, work, entries in counted_work(store, book, name):
        result = book.result(entries[0])
        # Two who hand in another assignment's skeleton share much that is rare, and nothing else.
        files = {} if result and result.status == "wrong assignment" else store.files(work)
        yield Party(
            ", ".join(str(entry.student) for entry in entries),
            profiler.read(files, result),
            students=tuple(entry.student.id for entry in entries),
            team=team,
            work=work,
        )


def solutions(assignment: Assignment, profiler: Profiler) -> Iterator[Party]:
    models = {
        f"{question}.md": read_guide(assignment, question).model.encode()
        for question in assignment.settings.written
    }
    yield Party("the reference", profiler.read({**assignment.as_handed_in, **models}), "solution")
    for path in sorted(assignment.root.glob(f"solutions/{assignment.name}/alternatives/*.*")):
        profile = profiler.read({path.name: path.read_bytes()})
        yield Party(f"the alternative {path.name}", profile, "solution")


def earlier_term(path: Path, name: str, profiler: Profiler, notices: list[str]) -> Iterator[Party]:
    """From a results folder, or anything that `grade` takes. Each student's last attempt counts."""
    if not (path / FILENAME).is_file():
        last = {each.student: each for each in read_class(path).submissions}
        for student, submission in last.items():
            try:
                yield Party(f"{student} in {path}", profiler.read(submission.read()), "earlier")
            except Refused as refusal:
                notices.append(f"{student} in {path} was not compared. {refusal}")
        return
    with open_store(path, keep=False) as store:  # a copy, so that an old format is left as it is
        latest = {each.author.id: each for each in store.attempts(name) if not each.refusal}
        if not latest:
            raise UserError(f"{path} holds no {name}. If it had another name, give its download.")
        for student, attempt in latest.items():
            yield Party(f"{student} in {path}", profiler.read(store.files(attempt.work)), "earlier")
