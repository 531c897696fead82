"""The commands of docs/first-week.md run, and print what the page shows."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support import ROOT, read_rows

pytestmark = pytest.mark.slow

STEP = re.compile(r"(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?")
END_OF_STEP = "-- end of step --"


def test_the_walk_through(tmp_path):
    steps = STEP.findall((ROOT / "docs/first-week.md").read_text("utf-8"))
    script = "".join(f"{commands}echo {END_OF_STEP}\n" for commands, _ in steps)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=ROOT,
        env=os.environ | {"HOME": str(tmp_path), "PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for (_, shown), printed in zip(steps, done.stdout.split(END_OF_STEP)):
        assert set(shown.splitlines()) <= set(printed.splitlines()), printed

    course = tmp_path / "first-week/my-course"
    totals = [row["total"] for _, row in sorted(read_rows(course / "grades/hw1.csv").items())]
    assert totals == ["12", "8", "10.3", "12", "12", "0"]
    with zipfile.ZipFile(course / "dist/hw1-handout.zip") as handout:
        assert b"if the story had commas" in handout.read("hw1/hw1.ipynb")
    page = (course / "grades/feedback/hw1/40123.html").read_text("utf-8")
    assert "Counts capitals as lower case" in page
