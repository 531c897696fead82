"""The command for marking written answers by hand."""

import getpass
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options
from autograder.data.errors import UserError

if TYPE_CHECKING:
    from autograder.workflow.written import Marking


@click.command()
@click.argument("assignment")
@click.option("--as", "marker", metavar="NAME", help="Your name. By default your login.")
@click.option("--invite", multiple=True, metavar="NAME", help="Print this marker's own link.")
@click.option("--revoke", multiple=True, metavar="NAME", help="End this marker's link, and exit.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="By default the last one.")
@click.option("--public-url", default="", metavar="URL", help="Where your TLS proxy serves it.")
@click.option("--write-sheet", type=options.PATH, metavar="FILE", help="Write the answers as CSV.")
@click.option("--read-sheet", type=options.PATH, metavar="FILE", help="Take the marks from it.")
@options.out()
@options.course
def mark(
    assignment: str,
    marker: str | None,
    invite: tuple[str, ...],
    revoke: tuple[str, ...],
    port: int | None,
    public_url: str,
    write_sheet: Path | None,
    read_sheet: Path | None,
    out: Path,
    course: Path | None,
) -> None:
    """Mark written answers, on a web page or in a spreadsheet.

    Serves the page until Ctrl-C, and prints its address.
    """
    from autograder.reports.terminal import say

    markers = [" ".join(name.split()) for name in (marker or getpass.getuser(), *invite)]
    if not all(markers):
        raise UserError("A marker's name can't be empty.")
    if sum(map(bool, (write_sheet, read_sheet, revoke, invite))) > 1:
        raise UserError("Give only one of --write-sheet, --read-sheet, --invite and --revoke.")
    if public_url and not re.fullmatch(r"https://[^/\s@]+/?", public_url):
        raise UserError("--public-url takes an address like https://marking.example.edu.")

    from autograder.workflow.written import open_marking

    if write_sheet:
        from autograder.workflow.mark_sheet import write_marks

        with open_marking(out, course, assignment) as marking:
            rows, notices = write_marks(marking, write_sheet)
        say(*notices, f"Wrote {rows} answers to {write_sheet}. Fill in the points and comments,")
        say(f"then run: autograder mark {assignment} --read-sheet {write_sheet}")
    elif read_sheet:
        from autograder.workflow.mark_sheet import read_marks

        with open_marking(out, course, assignment, publishing=True) as marking:
            saved, skipped = read_marks(marking, read_sheet, markers[0])
            say(f"Marks saved: {saved}.", *(f"Not saved: {each}" for each in skipped))
            _say_progress(marking.publish())
    elif revoke:
        from autograder.web.server import revoke_link

        with open_marking(out, course, assignment) as marking:
            for name in revoke:
                revoke_link(marking.store, name)
                say(f"{name}'s link no longer works. Their marks stay.")
    else:
        from autograder.web.server import ServeRequest, serve

        request = ServeRequest(assignment, out, course, markers, port, public_url)
        if served := serve(request, _say_links):
            _say_progress(served)


def _say_links(links: dict[str, str], was_running: bool) -> None:
    from autograder.reports.terminal import say

    say(*(f"{name}: {address}" for name, address in links.items()))
    say("A link is one marker's own, and a secret. For another, add --invite NAME.")
    say("The page is being served already." if was_running else "Press Ctrl-C to stop.")
    sys.stdout.flush()


def _say_progress(marking: "Marking") -> None:
    from autograder.gradebook.book import count
    from autograder.reports.terminal import say

    waiting = sum(len(entry.unmarked) for entry in marking.entries)
    left = f"Still to mark: {count(waiting, 'answer')}." if waiting else "Every answer is marked."
    say(
        *marking.book.notices,
        f"{left} The sheets and pages in {marking.store.folder} are up to date.",
    )
