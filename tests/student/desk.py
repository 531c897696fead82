"""A student's desk: an unzipped handout, and the commands that its README names.

They run in this Python, or in STUDENT_PYTHON: the Makefile names one environment after
another there, each new and made from the handout's requirements.
"""

import ast
import functools
import os
import subprocess
import sys

import nbformat
import pytest

from autograder.course import find_course
from autograder.release import handout
from tests.support import ROOT

COURSE = find_course(ROOT)
PYTHON = os.environ.get("STUDENT_PYTHON", sys.executable)
slow = pytest.mark.slow
# A handout takes seconds to build, so the quick tests make do with the first.
each_assignment = pytest.mark.parametrize(
    "name", [COURSE.names[0], *(pytest.param(name, marks=slow) for name in COURSE.names[1:])]
)
_build = functools.cache(lambda name: handout.build(COURSE.assignment(name)))


def handout_files(name="perceptron"):
    return _build(name)


def lay_out(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


def unzip(parent, name="perceptron", **work):
    """Keywords name the student's own scripts."""
    scripts = {f"{stem}.py": text for stem, text in work.items()}
    return lay_out(parent / "Zoë's work" / name, handout_files(name) | scripts)


def run(folder, *arguments, python=PYTHON):
    """The exit code and the output."""
    environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    done = subprocess.run(
        [python, *map(str, arguments)],
        cwd=folder,
        env=environment | {"PYTHONUTF8": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
    )
    return done.returncode, done.stdout


def run_pytest(folder, *arguments, python=PYTHON):
    """As the `pytest` command, which does not put the current folder on the path."""
    return run(folder, "-P", "-m", "pytest", *arguments, python=python)


def fill_in(path, source):
    """Put each function of the source in its stub's cell, and the rest with the imports."""
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    imports = next(cell for cell in code if cell.source.startswith("import numpy"))
    for node in ast.parse(source).body:
        start = f"def {getattr(node, 'name', '')}("
        if stub := next((cell for cell in code if cell.source.startswith(start)), None):
            stub.source = ast.unparse(node)
        else:
            imports.source += "\n" + ast.unparse(node)
    nbformat.write(notebook, path)
    return notebook


def execute(folder, notebook):
    """Run it from top to bottom in a real kernel, without saving it in the folder."""
    path = folder.parent / "open.json"
    nbformat.write(notebook, path)
    script = (
        "import sys, nbclient, nbformat; notebook = nbformat.read(sys.argv[1], 4);"
        "nbformat.write(nbclient.execute(notebook), sys.argv[1])"
    )
    code, output = run(folder, "-c", script, path)
    assert code == 0, output
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def shown(cell, kind="text/plain"):
    return "".join(each.get("text") or each.get("data", {}).get(kind, "") for each in cell.outputs)
