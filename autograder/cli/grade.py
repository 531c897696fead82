"""`autograder grade`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import AssignmentName, CourseDir, Jobs, OutDir, Unconfined

Submissions = Annotated[
    Path | None,
    typer.Argument(
        metavar="[SUBMISSIONS]",
        help="A folder, or an LMS's download. Leave it out to update what was graded before.",
    ),
]
Roster = Annotated[
    Path | None,
    typer.Option("--roster", metavar="FILE", help="The class, as any LMS exports it. Remembered."),
]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
]
Preview = Annotated[bool, typer.Option("--preview", help="Show what would move; save nothing.")]
Again = Annotated[bool, typer.Option("--again", help="Run even the work that has not changed.")]
Replace = Annotated[
    bool, typer.Option("--replace", help="Count these submissions even where newer ones are held.")
]


def grade(
    assignment: AssignmentName,
    submissions: Submissions = None,
    roster: Roster = None,
    out: OutDir = Path("grades"),
    course: CourseDir = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    preview: Preview = False,
    again: Again = False,
    replace: Replace = False,
    unconfined: Unconfined = False,
) -> None:
    """Grade a class, and write its gradebook, feedback and report.

    Only what has changed is run again. Exits with 1 if the grader itself failed on anyone.
    """
    from autograder.gradebook.grading import Request, grade_class
    from autograder.gradebook.summary import print_summary
    from autograder.reports import write_pages

    request = Request(
        assignment=assignment,
        submissions=submissions,
        roster=roster,
        out=out,
        course=course,
        jobs=jobs,
        scheduler=scheduler,
        preview=preview,
        again=again,
        replace=replace,
        unconfined=unconfined,
    )
    outcome = grade_class(request, write_pages)
    print_summary(outcome, out, preview=preview)
    if outcome.faults:
        raise typer.Exit(1)
