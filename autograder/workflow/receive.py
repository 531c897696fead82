"""Takes a roster and a download into the store."""

from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from autograder.gradebook.records import Attempt
from autograder.gradebook.store import Store
from autograder.lms import Download, Refused
from autograder.lms.roster import doubtful_rows, is_worksheet, read_class_sheet, read_roster


def receive_roster(store: Store, assignment: str, path: Path) -> list[str]:
    """Returns a notice for each row that may not be a student."""
    sheet = read_class_sheet(path)
    if is_worksheet(sheet):
        store.setup.worksheets[assignment] = read_roster(sheet)
        return []
    store.setup.roster = read_roster(sheet)
    return [
        f"{path}: {person.id!r} does not look like a student's id, so that row is left out "
        "unless work is handed in under it."
        for person in doubtful_rows(store.setup.roster)
    ]


def receive_download(
    store: Store, assignment: str, path: Path, download: Download, *, force: bool
) -> list[str]:
    """Adds the attempts that are new. Returns a notice for each that a later one has replaced."""
    place = store.relative(path)
    store.setup.strays.setdefault(assignment, {})[place] = download.strays
    system = "folder" if download.system == "git" else download.system  # a folder of clones
    held = defaultdict(list)
    for attempt in store.attempts():
        held[attempt.sender].append(attempt)

    notices = []
    for submission in download.submissions:
        try:
            work, refusal = store.add_files(submission.read()), ""
        except Refused as error:
            work, refusal = f"refused: {error}", str(error)
        attempt = Attempt(
            assignment=assignment,
            system=system,
            author=submission.author(system),
            work=work,
            download=place,
            origin=submission.origin,
            received_at=datetime.now(UTC),
            late=submission.late,
            refusal=refusal,
            attention=submission.attention,
            forced=force,
            serial=submission.serial,
        )
        earlier = held[attempt.sender]
        if force or not earlier:
            store.add_attempt(attempt)
        elif not _is_repeat(attempt, earlier[-1]):
            # A file edited back to what it was is a new attempt; an old download is not.
            if place == earlier[-1].download or not any(_is_repeat(attempt, e) for e in earlier):
                store.add_attempt(attempt)
            elif work != earlier[-1].work:
                notices.append(
                    f"{submission.student}: {submission.origin} was seen before, and "
                    f"{earlier[-1].origin} has come since. Use --replace to go back to it."
                )
    return notices


def _is_repeat(attempt: Attempt, earlier: Attempt) -> bool:
    """Whether they differ only in how they reached us."""
    return earlier == replace(
        attempt,
        download=earlier.download,
        origin=earlier.origin,
        received_at=earlier.received_at,
        forced=earlier.forced,
        serial=earlier.serial and attempt.serial,
    )
