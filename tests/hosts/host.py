"""An autograder zip, run as Gradescope and as Otter run it."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

from autograder.course import find_course
from autograder.release import autograder_zip
from autograder.student.archive import zipped
from tests.student.desk import lay_out

BIN = Path(sys.executable).parent

# It starts in well under a second. Its hidden input is easy to search for.
TINY = {
    "course.toml": '[rules]\nforbidden = ["math.fsum"]',
    "solutions/seed.txt": "some secret words",
    "assignments/tiny/settings.toml": 'title = "Tiny"',
    "assignments/tiny/public.py": """
from autograder.authoring import check

@check("double", points=1)
def small():
    "Doubles 2 and 3."
    return [dict(x=2), dict(x=3)]

@check("quadruple", points=1)
def also_small():
    "Quadruples 3 and 4."
    return [dict(x=3), dict(x=4)]
""",
    "solutions/tiny/hidden.py": """
from autograder.authoring import check

@check("double", points=2.5)
def large():
    "Doubles a large number."
    print("A forgotten print.")
    return [dict(x=777001), dict(x=777002)]
""",
    "solutions/tiny/reference.py": """
def double(x):
    "Twice x."
    return 2 * x

def quadruple(x):
    "Four times x."
    return double(double(x))
""",
}
RIGHT = TINY["solutions/tiny/reference.py"]


def tiny(folder, changes=()):
    return find_course(lay_out(folder / "course", TINY | dict(changes))).assignment("tiny")


def release(assignment, folder):
    path = folder / "autograder.zip"
    path.write_bytes(zipped(autograder_zip.build(assignment)))
    return path


def upload(folder, archive, files):
    """Lay out a container's /autograder."""
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder / "source")
    Path(shutil.copy(folder / "source/run_autograder", folder)).chmod(0o755)
    (folder / "submission").mkdir()
    lay_out(folder / "submission", files)
    return folder


def run_gradescope(folder, *prefix):
    """Its results.json, if there is one, and what it printed."""
    done = _run([*prefix, folder / "run_autograder"], folder.parent)
    return _read(folder / "results/results.json"), done


def run_otter(folder, archive, file):
    """Its results.json, if there is one, and what it printed."""
    done = _run([BIN / "otter", "run", "-a", archive, file], folder)
    return _read(folder / "results.json"), done


def _read(results):
    return json.loads(results.read_bytes()) if results.exists() else None


def _run(command, folder):
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "NUMGRADE_PREFIX": str(folder / "no setup")}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def scores(results):
    """By question, from either host."""
    total = Counter()
    for test in results["tests"]:
        if "score" in test:
            total[test["name"].split()[0]] += test["score"]
    return dict(total)


def visible(results):
    """What a student reads before the grades are published."""
    shown = [test["output"] for test in results["tests"] if test["visibility"] == "visible"]
    return "\n".join([results["output"], *shown])
