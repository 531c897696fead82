"""A term that the first release really graded, opened by today's code."""

import subprocess
import sys
import zipfile
from unittest.mock import ANY

import pytest

from autograder.reports.tables import write_tables
from autograder.workflow.term import open_book
from tests.gradebook.term import (
    PARTLY,
    POOR,
    RIGHT,
    WORKSHEET,
    brightspace,
    canvas,
    moodle,
    table,
)
from tests.support import ROOT

pytestmark = pytest.mark.slow

RELEASE = "71e3caf"
ROSTER = "id,name,email\n1,Alex Kim,ak1@example.edu\n2,Alex Kim,ak2@example.edu\n40117,Ada Quill,"


@pytest.mark.parametrize("roster", [ROSTER, None], ids=["a roster", "only worksheets"])
def test_it_has_the_same_gradebook(fresh, roster):
    archive = fresh.root / "release.zip"
    if subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=ROOT).returncode:
        pytest.skip("needs the repository's history")
    zipfile.ZipFile(archive).extractall(fresh.root / "release")

    def released(name, work, sheet=None):
        options = ["--roster", fresh.sheet(sheet)] if sheet else []
        command = [
            "grade",
            name,
            fresh.download(work),
            "--out",
            fresh.out,
            "--course",
            fresh.course,
        ]
        arguments = [sys.executable, "-m", "autograder", *command, *options]
        subprocess.run(arguments, cwd=fresh.root / "release", check=True)

    fresh.policy('timezone = "America/New_York"\npercent_per_day = 10\ndue.sums = 2026-02-03')
    fresh.adjust("Ada Quill,more_sums,1,bonus", columns="points")
    released("sums", {moodle("Alex Kim", 11): RIGHT, moodle("Alex Kim", 12): PARTLY}, WORKSHEET)
    released("more_sums", {canvas("quillada", 40117): POOR, "notes.txt": "a stray"}, roster)
    released("more_sums", {canvas("quillada", 40117, True, 100): PARTLY, canvas("new", 9): POOR})
    released("last_sums", {brightspace("Alex Kim", 5, "Feb 3, 2026 914 PM"): RIGHT})

    sheets = {path: table(path) for path in fresh.out.glob("*.csv")}
    with open_book(fresh.out) as (book, store):
        assert write_tables(store, book) == []
        assert [len(store.attempts(name)) for name in book.outlines] == [2, 3, 1]
        assert store.files(store.attempts()[0].work) == {"work.py": RIGHT.encode()}
        assert book.strays["more_sums"][0].startswith("notes.txt")
    # Either Alex Kim may have written the unplaced work, so their zeros are no longer final.
    for kim in ["1", "2"] if roster else ["ak1@example.edu", "ak2@example.edu"]:
        for name in ("more_sums", "last_sums"):
            sheets[fresh.out / f"{name}.csv"][kim]["notes"] = ANY
        blank = dict.fromkeys(["more_sums", "last_sums", "total", "percent"], "")
        sheets[fresh.out / "gradebook.csv"][kim] |= blank | {"notes": ANY}
    assert {path: table(path) for path in sheets} == sheets
    assert fresh.grade().changes == []
