"""Times the real commands on large invented classes: a regrade with nothing new, and an export.

Run: python -m benchmarks.gradebook
"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from autograder.course import find_course
from autograder.gradebook.changes import scores_of
from autograder.gradebook.records import Grading
from autograder.gradebook.store import open_store
from autograder.lms import read_class
from autograder.workflow.receive import receive, stage_download
from autograder.workflow.term import current_book

REGRADED, EXPORTED, ASSIGNMENTS, RUNS = 1000, 1100, 10, 3


def run(folder: Path, *arguments: str) -> tuple[float, float]:
    """Seconds on the clock and of CPU, from the start of Python."""
    start, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "autograder", *arguments]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def report(title: str, folder: Path, *arguments: str) -> None:
    clock, cpu = map(min, zip(*(run(folder, *arguments) for _ in range(RUNS))))
    print(f"{title}: {clock:.2f} s ({cpu:.2f} s of CPU), best of {RUNS}", flush=True)


def invent_term(folder: Path, size: int, assignments: int) -> None:
    """A course of copies of one assignment, a Canvas sheet, and a download of distinct files.

    One submission is really graded. The others are filed with its result, to save minutes.
    """
    root, names = find_course().root, [f"hw{n}" for n in range(assignments)]
    for side in ("assignments", "solutions"):
        for name in names:
            shutil.copytree(root / side / "perceptron", folder / side / name)
    shutil.copy(root / "solutions/seed.txt", folder / "solutions")
    shutil.copy(root / "course.toml", folder)
    lines = [
        f"Student,ID,SIS User ID,SIS Login ID,Section,{','.join(f'{n} (1)' for n in names)}",
        f"    Points Possible,,,,{',100.00' * assignments}",
        *(f'"Invented, No{n}",{n + 1000},{n:08},s{n},A{"," * assignments}' for n in range(size)),
    ]
    (folder / "roster.csv").write_text("\n".join(lines))
    source = (root / "solutions/perceptron/reference.py").read_text("utf-8")
    (folder / "class").mkdir()
    for n in range(size):
        file = folder / f"class/invented{n}x_{n + 1000}_{n + 5000}_work.py"
        file.write_text(f"{source}# {n}\n", "utf-8")
    run(folder, "grade", "hw0", "class/invented0x_1000_5000_work.py", "--roster", "roster.csv")

    course, download = find_course(folder), read_class(folder / "class")
    with open_store(folder / "grades") as store, store.transaction():
        result, graded = store.result(1), store.outlines()["hw0"]
        for name in names:
            store.save_outline(outline := replace(graded, name=name, title=name))
            delivery = stage_download(store, name, folder / "class", download, force=False)
            store.keep_files()
            receive(store, name, None, delivery)
            for attempt in delivery.new:
                store.add_result(Grading.of(result, outline, attempt.work), result)
        book = current_book(store, course)
        assert {e.score for each in book.entries.values() for e in each.values()} == {20}
        assert not any(e.outdated for each in book.entries.values() for e in each.values())
        store.save_published(scores_of(book))


def main() -> None:
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            invent_term(folder := Path(scratch, "regrade"), times * REGRADED, 1)
            run(folder, "grade", "hw0")  # writes the pages
            report(f"Regrade {times * REGRADED:,} unchanged", folder, "grade", "hw0", "class")
            invent_term(folder := Path(scratch, "export"), times * EXPORTED, ASSIGNMENTS)
            title = f"Export {times * EXPORTED:,} students by {ASSIGNMENTS} assignments"
            report(title, folder, "export", "canvas", "--into", "roster.csv")


if __name__ == "__main__":
    main()
