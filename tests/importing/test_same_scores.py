"""Work done in each tool's own handout earns what that tool gives it."""

import importlib.metadata
import json
import os
import sqlite3
import subprocess
import sys
import zipfile

import pytest
from nbformat import v4

from tests.importing.notebooks import (
    answer_cell,
    code,
    configured,
    filled_in,
    graded_cell,
    grader,
    marks,
    new_course,
    otter_question,
    otter_settings,
    save,
)
from tests.support import autograder, read_rows, scores

pytestmark = pytest.mark.slow


def run(module, *arguments, cwd):
    home = {name: str(cwd / "home") for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR")}
    # nbgrader calls the command `alembic`, and the environment may not have been activated.
    alembic = next(each for each in importlib.metadata.files("alembic") if each.stem == "alembic")
    folders = os.path.dirname(sys.executable), str(alembic.locate().parent), os.environ["PATH"]
    done = subprocess.run(
        [sys.executable, "-m", module, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | home | {"PATH": os.pathsep.join(folders)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def imported(source, folder):
    course = new_course(folder)
    done = autograder("import", source, "--name", "hw", cwd=course)
    assert done.returncode == 0 and "The quick audit passes" in done.stdout, done
    assert "Left out" not in done.stdout
    return course


SETTINGS = """
    files: [trees.csv]
    autograder_files: [unseen.csv]
    seed: {variable: rng_seed, autograder_value: 42, student_value: 7}
    export_cell: false
"""
OPENING = [
    code("import numpy as np\nimport pandas as pd\n\nrng_seed = 42\nLIMIT = 10"),
    code("trees = pd.read_csv('trees.csv')"),
]
RIGHT = [
    "def half(x):\n    return x / 2",
    "tall = trees[trees.height > LIMIT]",
    "draw = np.random.default_rng(rng_seed).integers(1000)",
    "def greet(name):\n    print('Hello,', name)",
    "tall = len(trees)",
]
WRONG = [
    "def half(x):\n    return x // 2",
    "tall = trees[trees.height >= LIMIT]",
    "draw = np.random.default_rng(1).integers(1000)",
    "def greet(name):\n    print('Hi,', name)",
    "tall = 2",
]
# Each is a setting, a doctest with its output, and the body of a function with its parameters.
TESTS = {
    "q1": [
        ("", "half(4) == 2", "True", "half", "assert half(4) == 2"),
        ("", "half(0) == 0", "True", "half", "assert half(0) == 0"),
        ("hidden: true", "half(3)", "1.5", "env", "assert env['half'](3) == 1.5"),
    ],
    "q2": [
        ("", "list(tall)", "['kind', 'height']", "tall, nothing", "assert len(tall.T) == 2"),
        ("hidden: true", "len(tall)", "1", "tall, pd", "assert len(tall) == 1"),
    ],
    "q3": [("hidden: true\npoints: 2", "int(draw)", "89", "draw", "assert draw == 89")],
    "q4": [("points: 1.5", "greet('Ada')", None, "greet", "assert greet('Ada') is None")],
    "q5": [
        (
            "hidden: true",
            "tall == len(pd.read_csv('unseen.csv'))",
            "True",
            "tall, pd",
            "assert tall == len(pd.read_csv('unseen.csv'))",
        )
    ],
}


def otter_cell(is_doctest, number, settings, example, shown, parameters, body):
    text = example if is_doctest else f"def test_{number}({parameters}):\n    {body}"
    printed = None if shown else "Hello, Ada\n"
    return code(configured(settings, text) if settings else text, shown, printed)


@pytest.mark.parametrize("is_doctest", [True, False])
def test_otter(tmp_path, is_doctest):
    questions = [
        otter_question(
            name,
            f"# BEGIN SOLUTION\n{solution}\n# END SOLUTION",
            *(otter_cell(is_doctest, i, *test) for i, test in enumerate(TESTS[name])),
            settings="all_or_nothing: true\npoints: 3" if name == "q2" else "",
        )
        for name, solution in zip(TESTS, RIGHT)
    ]
    settings = otter_settings(f"{SETTINGS}    tests: {{ok_format: {is_doctest}}}")
    source = save(tmp_path / "hw.ipynb", settings, OPENING, *questions)
    (tmp_path / "trees.csv").write_text("kind,height\noak,20\nyew,10\nbox,3\n")
    (tmp_path / "unseen.csv").write_text("kind\nash\nelm\nfir\n")
    run("otter", "assign", source, "dist", "--no-run-tests", cwd=tmp_path)
    (otters_zip,) = tmp_path.glob("dist/autograder/*.zip")
    course, totals = imported(source, tmp_path), []

    with grader(course) as grade:
        for name, answers in {"right": RIGHT, "wrong": WRONG}.items():
            work = filled_in(
                tmp_path / "dist/student/hw.ipynb", tmp_path / name / "hw.ipynb", *answers
            )
            run("otter", "run", "-a", otters_zip, "-o", work.parent, work, cwd=tmp_path)
            results = json.loads((work.parent / "results.json").read_text())["tests"]
            theirs = {each["name"]: each["score"] for each in results if "score" in each}
            ours = {question: float(score) for question, score in scores(grade(work)).items()}
            assert ours == pytest.approx(theirs, abs=1e-4)
            totals.append(sum(ours.values()))
    assert totals == pytest.approx([8.5, 0.6667 if is_doctest else 2.1667])


CELLS = [
    code("import numpy as np\n\nRATE = 2\nWANTED = [2, 4]", **marks("given", locked=True)),
    answer_cell(
        "a",
        """
        def scale(xs):
            ### BEGIN SOLUTION
            return [RATE * x for x in xs]
            ### END SOLUTION
        """,
    ),
    graded_cell(
        "scaling",
        2,
        '''
        """Scales a list."""
        def same(a, b):
            return len(a) == len(b) and all(np.isclose(a, b))

        assert same(scale([1, 2]), WANTED)
        ### BEGIN HIDDEN TESTS
        assert same(scale([-12345]), [-24690])
        ### END HIDDEN TESTS
        ''',
    ),
    graded_cell(
        "uses_rate", 1, "RATE = 3\ntry:\n    assert same(scale([1]), [3])\nfinally:\n    RATE = 2"
    ),
    graded_cell("negative", 1, "assert scale([-1]) == [-2]"),
    answer_cell("b", "def total(xs):\n    return sum(scale(xs))"),
    graded_cell(
        "cell-0123456789abcdef",
        3,
        "score = 1.5 * (total([]) == 0)\nscore + 1.5 * (total([-1]) == -2)",
    ),
    graded_cell(
        "calls_scale",
        1,
        """
        from unittest.mock import patch

        with patch("__main__.scale", return_value=[7]):
            assert total([1]) == 7
        """,
    ),
    answer_cell(
        "c", "class Stack:\n    def __init__(self):\n        self.items = []\n\nstack = Stack()"
    ),
    graded_cell("pushes", 1, "stack.items.append(1)\nassert stack.items == [1]"),
    graded_cell("keeps", 0.5, "assert type(stack) == Stack and len(stack.items) == 1"),
    v4.new_markdown_cell("Because.", metadata=marks("why", grade=True, solution=True, points=2)),
]
STACK = "class Stack:\n    pass\n\nstack = Stack()\nstack.items = {}"
WORK = {
    "right": [
        "def scale(xs):\n    return list(RATE * np.array(xs))",
        "def total(xs):\n    return int(sum(scale(xs)))",
        STACK.format("[]"),
    ],
    "wrong": [
        "def scale(xs):\n    return [2 * abs(x) for x in xs]",
        "def total(xs):\n    return sum(xs)",
        STACK.format("[0]"),
    ],
}


def test_nbgrader(tmp_path):
    source = save(tmp_path / "source/hw/hw.ipynb", *CELLS)
    run("nbgrader", "generate_assignment", "hw", cwd=tmp_path)
    for name, answers in WORK.items():
        filled_in(
            tmp_path / "release/hw/hw.ipynb", tmp_path / f"submitted/{name}/hw/hw.ipynb", *answers
        )
    run("nbgrader", "autograde", "hw", cwd=tmp_path)
    database = sqlite3.connect(tmp_path / "gradebook.db")
    rows = database.execute(
        """SELECT student_id, base_cell.name, auto_score FROM grade
        JOIN base_cell ON base_cell.id = cell_id
        JOIN submitted_notebook AS work ON work.id = grade.notebook_id
        JOIN submitted_assignment ON submitted_assignment.id = work.assignment_id
        WHERE base_cell.name != 'why'"""
    ).fetchall()
    database.close()
    course = imported(source, tmp_path)

    with grader(course) as grade:
        for name, total in {"right": 9.5, "wrong": 1.5}.items():
            theirs = {q.replace("cell-0123456789abcdef", "q4"): n for s, q, n in rows if s == name}
            result = grade(tmp_path / f"submitted/{name}/hw/hw.ipynb")
            assert {q: float(n) for q, n in scores(result).items() if q != "why"} == theirs
            assert sum(theirs.values()) == total

    done = autograder("release", "hw", cwd=course)
    assert done.returncode == 0, done
    with zipfile.ZipFile(course / "dist/hw-handout.zip") as handout:
        assert not any(b"24690" in handout.read(name) for name in handout.namelist())
        ours = handout.extract("hw/hw.ipynb", tmp_path / "ours")
    filled_in(ours, tmp_path / "submitted/new/hw.ipynb", *WORK["right"])
    done = autograder("grade", "hw", tmp_path / "submitted", cwd=course)
    assert done.returncode == 0, done
    raw = {name: row["raw score"] for name, row in read_rows(course / "grades/hw.csv").items()}
    assert raw == {"new": "9.5", "right": "9.5", "wrong": "1.5"}
    assert "12345" in (course / "grades/staff/hw/wrong.html").read_text("utf-8")
    assert "12345" not in (course / "grades/feedback/hw/wrong.html").read_text("utf-8")
