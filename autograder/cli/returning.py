"""The commands that carry work and feedback to and fro: return, pull and push."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autograder.cli import options

if TYPE_CHECKING:
    from autograder.workflow.push import PushPlan

_url = click.option("--url", metavar="ADDRESS", help="The assignment's page in Canvas. Remembered.")


@click.command("return")
@click.argument("assignment")
@click.option("--only", metavar="STUDENT", multiple=True, help="Just this one. May be repeated.")
@options.missing_as_zero
@options.despite_doubts
@options.out()
@options.course
def return_(assignment: str, out: Path, course: Path | None, **given: Any) -> None:
    """Pack the students' feedback for your LMS, ready to upload."""
    from autograder.gradebook.book import count
    from autograder.reports.terminal import say, say_changes, say_list
    from autograder.workflow.returning import ReturnOptions, return_feedback

    done = return_feedback(out, course, assignment, ReturnOptions(**given))
    missing = f"; {done.missing} handed in nothing" if done.missing else ""
    say(f"{done.assignment}: {count(len(done.files), 'page')} for {done.lms.name}{missing}.")
    say_changes("Scores that moved", done.changes)
    say_list("Held back", done.held)
    say_list("Cannot be reached this way", done.unreachable)
    say_list("Also", done.notices)
    if done.files:
        steps = (step.format(assignment=done.assignment) for step in done.lms.steps)
        say("", f"Wrote {done.path}", *(f"  {n}. {step}" for n, step in enumerate(steps, 1)))
    else:
        say("", "There is nothing to upload, so no zip was written.")


@click.command()
@click.argument("assignment")
@_url
@options.out()
@options.course
@options.jobs
@options.scheduler
@click.option(
    "--replace", is_flag=True, help="Fetch all again, and count it even if it looks wrong."
)
@options.diagnose
def pull(url: str | None, diagnose: bool, **given: Any) -> None:
    """Fetch the roster and new work from Canvas, and grade it.

    The token is read from CANVAS_TOKEN. Exits with 1 if any work could not be fetched or graded.
    """
    from autograder.reports.terminal import print_places, print_summary, say_list
    from autograder.workflow.diagnose import diagnose_class
    from autograder.workflow.grade import GradeRequest
    from autograder.workflow.pull import pull_class

    request = GradeRequest(**given)
    summary, failures = pull_class(request, url)
    print_summary(summary, request.out)
    say_list("Not fetched, so the next pull tries again", failures)
    if diagnose:
        diagnose_class(request, summary.book)
    print_places(request.out, summary.assignment)
    if summary.faults or failures:
        sys.exit(1)


@click.command()
@click.argument("assignment")
@_url
@click.option("--yes", is_flag=True, help="Don't ask first.")
@options.out_of
@options.missing_as_zero
@options.despite_doubts
@options.out()
@options.course
def push(url: str | None, yes: bool, out: Path, course: Path | None, **given: Any) -> None:
    """Send scores and feedback to Canvas, after asking.

    The token is read from CANVAS_TOKEN. Exits with 1 if anything did not arrive: run it again.
    """
    from autograder.reports.export import ExportOptions
    from autograder.reports.terminal import say, say_list
    from autograder.workflow.push import push_grades

    def confirm(plan: "PushPlan") -> bool:
        _print_plan(plan)
        return bool(plan.updates or plan.overwritten) and (yes or click.confirm("Send?"))

    pushed = push_grades(out, course, url, ExportOptions(**given), confirm)
    if pushed is None:
        say("Nothing was sent.")
        return
    say_list("Also", pushed.notices)
    if pushed.failures:
        say_list("Did not arrive", pushed.failures)
        say("", "The rest is in Canvas. Run this again to finish.")
        sys.exit(1)
    say("Done.")


def _print_plan(plan: "PushPlan") -> None:
    from autograder.gradebook.book import count
    from autograder.reports.terminal import say, say_changes, say_list

    updates = plan.updates.values()
    say_changes("Scores that moved", plan.changes)
    say_list("To send", list(map(str, updates)))
    say_list("Typed in Canvas during the last push, and to be put back", plan.overwritten)
    say_list("Not sent", plan.skipped)
    say_list("Look before you send", plan.caveats if updates else [])
    say_list("Also", plan.notices)
    grades, pages = sum(u.is_grade_due for u in updates), sum(bool(u.page) for u in updates)
    say(
        "",
        f"{plan.title}: {count(grades, 'grade')} and {count(pages, 'page')} to send; "
        f"{plan.unchanged} up to date.",
    )
    if updates:
        say(f"Students see them {'once you post the grades' if plan.is_hidden else 'at once'}.")
