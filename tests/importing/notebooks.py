"""Small source notebooks in both tools' formats, and a course to import them into."""

import contextlib
import textwrap

import nbformat
from nbformat import v4

from autograder.course import find_course
from autograder.course.scaffold import init_course
from autograder.grading.staff import open_marker
from autograder.importing.command import read_original
from autograder.importing.conversion import Conversion

KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}


def code(text, shown=None, printed=None, **metadata):
    cell = v4.new_code_cell(textwrap.dedent(text).strip("\n"), metadata=metadata)
    if printed:
        cell.outputs.append(v4.new_output("stream", name="stdout", text=printed))
    if shown:
        cell.outputs.append(v4.new_output("execute_result", {"text/plain": shown}))
    return cell


def block(kind, *cells, settings=""):
    begin = f"# BEGIN {kind}\n{textwrap.dedent(settings)}".strip()
    return [v4.new_raw_cell(begin), *cells, v4.new_raw_cell(f"# END {kind}")]


def otter_question(name, solution, *tests, settings=""):
    answer = code(solution) if isinstance(solution, str) else solution
    inner = [v4.new_markdown_cell(f"Answer {name}."), *block("SOLUTION", answer)]
    inner += block("TESTS", *tests) if tests else []
    return block("QUESTION", *inner, settings=f"name: {name}\n{settings}")


def otter_settings(text):
    return v4.new_raw_cell(f"# ASSIGNMENT CONFIG\n{textwrap.dedent(text)}")


def configured(settings, text):
    return f'""" # BEGIN TEST CONFIG\n{settings}\n""" # END TEST CONFIG\n{textwrap.dedent(text)}'


def marks(name, **flags):
    plain = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    return {"nbgrader": plain | {"grade_id": name, "schema_version": 3} | flags}


def answer_cell(name, text):
    return code(text, **marks(name, solution=True))


def graded_cell(name, points, text):
    return code(text, **marks(name, grade=True, locked=True, points=points))


def save(path, *cells):
    flat = [cell for each in cells for cell in (each if isinstance(each, list) else [each])]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(v4.new_notebook(cells=flat, metadata=KERNEL), path)
    return path


def new_course(folder):
    init_course(folder / "course", empty=True)
    return folder / "course"


def converted(folder, *cells):
    """As it is before any test has been tried."""
    original = read_original(save(folder / "source" / "hw.ipynb", *cells))
    return Conversion(original, "hw", find_course(new_course(folder)))


def text_of(conversion, name):
    return next(data.decode() for path, data in conversion.files().items() if path.endswith(name))


@contextlib.contextmanager
def grader(course):
    """A function that grades a notebook's file."""
    with open_marker(find_course(course).assignment("hw")) as marker:
        yield lambda path: marker.mark({path.name: path.read_bytes()})


def filled_in(handout, path, *answers):
    """The handout, with each of these in place of the next cell that awaits an answer."""
    notebook, waiting = nbformat.read(handout, 4), list(answers)
    for cell in notebook.cells:
        is_otters = "otter_answer_cell" in cell.metadata.get("tags", [])
        if cell.cell_type == "code" and (is_otters or "YOUR CODE HERE" in cell.source):
            cell.source = textwrap.dedent(waiting.pop(0)).strip("\n")
    assert not waiting
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path
