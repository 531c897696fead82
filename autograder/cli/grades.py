"""The commands that work on a term's grades: grade, demo, explain, export and forget."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from autograder.cli import options
from autograder.data.errors import UserError


@click.command()
@click.argument("assignment")
@click.argument("submissions", type=options.PATH, required=False)
@click.option(
    "--roster",
    type=options.PATH,
    metavar="FILE",
    help="The class, as any LMS exports it. Remembered.",
)
@options.out()
@options.course
@options.jobs
@options.scheduler
@click.option("--preview", is_flag=True, help="Show what would move; save nothing.")
@click.option("--again", is_flag=True, help="Run even the work that has not changed.")
@click.option(
    "--replace",
    is_flag=True,
    help="Count these submissions, even if they look older or meant for another assignment.",
)
@options.diagnose
@options.unconfined
def grade(diagnose: bool, **given: Any) -> None:
    """Grade a class, and write its gradebook, feedback and report.

    SUBMISSIONS is a folder or an LMS's download. Leave it out to update what was graded before.
    Only what has changed is run again. Exits with 1 if the grader itself failed on anyone.
    """
    from autograder.sandbox.server_handle import head_start

    click.get_current_context().with_resource(head_start(_is_one(given["submissions"])))

    from autograder.reports.terminal import print_places, print_summary
    from autograder.workflow.diagnose import diagnose_class
    from autograder.workflow.grade import GradeRequest, grade_class

    request = GradeRequest(**given)
    summary = grade_class(request)
    print_summary(summary, request.out, preview=request.preview)
    if not request.preview:
        if diagnose:
            diagnose_class(request, summary.book)
        print_places(request.out, summary.assignment)
    if summary.faults:
        sys.exit(1)


def _is_one(submissions: Path | None) -> bool:
    """Whether this looks like a single student's work, told without reading it."""
    if submissions and submissions.is_dir():
        return len(os.listdir(submissions)) == 1
    return submissions is not None and submissions.suffix in (".py", ".ipynb")


@click.command()
@options.out("grades/demo")
@options.course
@options.jobs
@options.unconfined
def demo(**given: Any) -> None:
    """Invent a class and grade it.

    Some of its work is right, some is wrong and some misbehaves.
    """
    from autograder.course import find_course
    from autograder.demo import STUDENTS, write_roster, write_submissions
    from autograder.gradebook.store import FILENAME
    from autograder.reports.terminal import print_places, print_summary
    from autograder.workflow.diagnose import diagnose_class
    from autograder.workflow.grade import GradeRequest, grade_class

    out: Path = given["out"]
    invented = out / "invented"
    if (out / FILENAME).exists() and not invented.is_dir():
        raise UserError(f"{out} holds real grades. Give the demo a folder of its own with --out")
    found = find_course(given["course"])
    if not found.names:
        raise UserError("this course has no assignment yet. Add one with `autograder new NAME`")
    invented.mkdir(parents=True, exist_ok=True)
    write_roster(roster := invented / "roster.csv")
    print(f"Grading {len(STUDENTS)} invented students, whose work is in {invented}")
    faults = []
    for number, name in enumerate(found.names):
        print()
        write_submissions(invented / name, found.assignment(name), number, unruly=number == 0)
        request = GradeRequest(assignment=name, submissions=invented / name, roster=roster, **given)
        summary = grade_class(request)
        print_summary(summary, out)
        diagnose_class(request, summary.book)
        faults += summary.faults
    print_places(out)
    print(f"\nStart by opening {out / 'report.html'} in a browser.")
    if faults:
        sys.exit(1)
    marking = _demo_of_marking(roster, **given | {"out": out / "marking"})
    print(f"To try marking written answers by hand, run: {marking}")


def _demo_of_marking(roster: Path, out: Path, course: Path | None, **given: Any) -> str:
    """A term of its own, with one built-in assignment and its analysis. Returns the command."""
    from autograder.course import find_course
    from autograder.demo import mark_the_best, write_submissions
    from autograder.workflow.grade import GradeRequest, grade_class
    from autograder.workflow.written import open_marking

    name, invented = "knn", out / "invented"
    invented.mkdir(parents=True, exist_ok=True)
    (invented / "course.toml").write_text("analysis = true\n")
    write_submissions(invented / name, find_course(invented).assignment(name), 0, unruly=False)
    given |= {"assignment": name, "submissions": invented / name, "roster": roster}
    grade_class(GradeRequest(out=out, course=invented, **given))
    with open_marking(out, None, name, publishing=True) as marking:
        mark_the_best(marking)
        marking.publish()
    return shlex.join(["autograder", "mark", name, "--out", str(out)])


@click.command()
@click.argument("student")
@click.argument("assignment", required=False)
@options.out()
@options.course
def explain(student: str, assignment: str | None, out: Path, course: Path | None) -> None:
    """Say why a student has their score, and what it was before.

    STUDENT is an id, email or name.
    """
    from autograder.gradebook.derive import find_student
    from autograder.reports.explain import explanation
    from autograder.reports.terminal import say
    from autograder.workflow.term import open_book

    with open_book(out, course) as (book, store):
        names = book.assignments(assignment)
        lines = list(explanation(book, store.history(), find_student(book, student), names))
    say(*lines)


@click.command()
@click.argument(
    "lms",
    type=click.Choice(
        ["canvas", "moodle", "blackboard", "brightspace", "otter"], case_sensitive=False
    ),
)
@click.option(
    "--into", type=options.PATH, metavar="FILE", help="The grade sheet, freshly downloaded."
)
@click.option("--assignment", metavar="NAME", help="Only this one.")
@click.option("--column", metavar="TITLE", help="Its column, if that has another name.")
@options.out_of
@click.option(
    "--unscaled", is_flag=True, help="A column that states no maximum has the assignment's own."
)
@options.missing_as_zero
@options.despite_doubts
@click.option("--comments", is_flag=True, help="Add short feedback, for Moodle or Blackboard.")
@options.out()
@options.course
def export(lms: str, into: Path | None, out: Path, course: Path | None, **given: Any) -> None:
    """Fill in your LMS's own grade sheet, ready to upload."""
    from autograder.reports.export import ExportOptions
    from autograder.reports.terminal import print_export
    from autograder.workflow.term import export_grades

    if lms == "otter" and into:
        raise UserError("`export otter` fills in no sheet, so leave out --into.")
    if lms != "otter" and not into:
        raise UserError(f"Download the grade sheet from {lms.title()}, and give it with --into.")
    if given["out_of"] and given["unscaled"]:
        raise UserError("Give --out-of or --unscaled, not both.")
    path, exported, changes = export_grades(out, course, lms, into, ExportOptions(**given))
    print_export(exported, changes, path)


@click.command()
@click.argument("assignment")
@options.out()
@options.course
def forget(assignment: str, out: Path, course: Path | None) -> None:
    """Take an assignment out of the term.

    What was stored is kept, and grading it again brings it back.
    """
    from autograder.reports.terminal import print_forgotten
    from autograder.workflow.term import forget_assignment

    print_forgotten(assignment, forget_assignment(out, course, assignment))
