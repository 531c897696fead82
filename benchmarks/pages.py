"""What a page and a picture cost, and how soon the report of a large class opens.

Run: python -m benchmarks.pages
"""

import dataclasses
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from msgspec.structs import replace

from autograder.course import find_course
from autograder.course.planning import make_plan
from autograder.gradebook.book import Book
from autograder.grading.gallery import Gallery
from autograder.reports.pages import write_pages
from autograder.workflow.term import open_book
from benchmarks.measure import run
from benchmarks.students import write_class

GRADED, STUDENTS, ASSIGNMENTS, RUNS = 30, 3000, 6, 5


def cpu_seconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def time_pictures() -> None:
    """Each question's first case that can be drawn, with the reference's answer."""
    course, costs = find_course(), []
    for assignment in map(course.assignment, course.names):
        for question in make_plan(assignment, hidden=False).questions:
            gallery = Gallery(assignment.pictures)
            cases = (case for case in question.cases if case.kind.has_expected)
            for drawn in ((case, case.expected) for case in cases):
                if gallery.draw(*drawn):
                    fresh = (Gallery(assignment.pictures) for _ in range(RUNS))
                    costs.append(median(cpu_seconds(other.draw, *drawn) for other in fresh))
                    repeat = cpu_seconds(gallery.draw, *drawn)
                    break
    print(
        f"A picture: {1e3 * median(costs):.0f} ms of CPU, at most {1e3 * max(costs):.0f} ms "
        f"({len(costs)} kinds); an equal one again: {1e3 * repeat:.2f} ms"
    )


def enlarge(book: Book) -> Book:
    """Many students and assignments, which share the few results that were really graded."""
    ((name, outline),) = book.outlines.items()
    models = list(book.entries[name].values())
    outlines = {f"copy_{n}": replace(outline, name=f"copy_{n}") for n in range(ASSIGNMENTS)}
    students = [
        replace(models[0].student, id=f"s{n}", name=f"Invented No{n}", page=f"s{n}")
        for n in range(STUDENTS)
    ]
    entries = {
        copy: {
            student.id: replace(models[n % len(models)], student=student, assignment=copy)
            for n, student in enumerate(students, shift)
        }
        for shift, copy in enumerate(outlines)
    }
    totals = dict.fromkeys(entries["copy_0"], book.totals[models[0].student.id])
    strays = dict.fromkeys(outlines, book.strays[name])
    maxima = dict.fromkeys(outlines, book.maxima[name])
    return dataclasses.replace(
        book,
        outlines=outlines,
        maxima=maxima,
        students=students,
        entries=entries,
        totals=totals,
        strays=strays,
    )


def time_opening(report: Path) -> None:
    if not (chromium := shutil.which("chromium")):
        print("Opening the report is not timed: there is no chromium on PATH.")
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        opening = []
        for _ in range(RUNS):
            page.goto(report.as_uri())
            opening.append(page.evaluate("performance.getEntriesByType('navigation')[0].duration"))
    print(f"The report, of {report.stat().st_size / 1e6:.1f} MB, opens in {median(opening):.0f} ms")


def main() -> None:
    time_pictures()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        submissions = write_class(folder / "class", "perceptron", GRADED, seed=0)
        run("autograder", "grade", "perceptron", submissions, cwd=folder)
        with open_book(folder / "grades") as (book, _):
            job = write_pages, folder / "large", enlarge(book), "copy_0"
            first, again = cpu_seconds(*job), cpu_seconds(*job)
        each = 1e3 * first / STUDENTS / ASSIGNMENTS
        print(f"A student's two pages, read, rendered and written: {each:.2f} ms of CPU")
        print(
            f"{STUDENTS:,} students by {ASSIGNMENTS} assignments, unchanged: {again:.2f} s of CPU"
        )
        time_opening(folder / "large/report.html")


if __name__ == "__main__":
    main()
