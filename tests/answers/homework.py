"""A course of one assignment, `hw`, written from a few strings."""

import contextlib
import textwrap

from autograder.course import find_course
from autograder.grading.staff import open_marker
from autograder.reading.sources import write_notebook

IMPORTS = "import numpy as np\nfrom autograder.authoring import *\n"


def write_course(folder, reference, public="", hidden="", settings="", **more):
    """`more` holds other files: by path from the course, with `__` for `/` and `_` for the dot."""
    files = {
        "course.toml": 'title = "A course"\n[rules]\nallowed = ["sklearn"]',
        "solutions/seed.txt": "a secret",
        "assignments/hw/settings.toml": f'title = "Homework"\n{settings}',
        "assignments/hw/public.py": IMPORTS + textwrap.dedent(public),
        "solutions/hw/hidden.py": IMPORTS + textwrap.dedent(hidden),
        f"solutions/hw/reference.{'ipynb' if isinstance(reference, bytes) else 'py'}": reference,
    }
    files |= {".".join(k.replace("__", "/").rsplit("_", 1)): v for k, v in more.items()}
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            content if isinstance(content, bytes) else textwrap.dedent(content).encode()
        )
    return find_course(folder).assignment("hw")


@contextlib.contextmanager
def grader(assignment):
    """A function that grades a script's text, or a notebook's cells."""

    def grade(work):
        if isinstance(work, str):
            return marker.mark({"hw.py": textwrap.dedent(work).encode()})
        return marker.mark({"hw.ipynb": work if isinstance(work, bytes) else write_notebook(work)})

    with open_marker(assignment) as marker:
        yield grade


def question(result, name):
    return next(each for each in result.questions if each.name == name)
