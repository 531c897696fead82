"""What a handout holds, and what it must not."""

import ast
import json
import re
import sys
import zipfile

import msgspec
import pytest

from autograder.authoring.checks import parameters
from autograder.course import find_course
from autograder.data import codec
from autograder.data.errors import UserError
from autograder.reading.sources import write_notebook
from autograder.release import handout, leaks, markdown, skeletons
from autograder.student import layout
from autograder.student.practice import Record
from tests.student.desk import COURSE, each_assignment, handout_files, lay_out, run, run_pytest
from tests.support import ROOT

PERCEPTRON = COURSE.assignment("perceptron")
SOLUTIONS = ROOT / "solutions" / "perceptron"


# It has provided files, a call-back, and neither a handout nor an experiment.
TINY = {
    "course.toml": "",
    "solutions/seed.txt": "some secret words",
    "assignments/tiny/settings.toml": 'title = "Tiny"',
    "assignments/tiny/files/start.py": "START = 10",
    "assignments/tiny/public.py": """
from autograder.authoring import check

@check("total", points=1)
def powers():
    "Adds up powers."
    return [dict(f=lambda x, p=p: x**p, values=[2, 3]) for p in (1, 2)]
""",
    "solutions/tiny/reference.py": """
import start

def total(f, values):
    "START plus the sum of f over the values."
    return start.START + sum(f(value) for value in values)
""",
}


@pytest.fixture
def course(tmp_path):
    return lay_out(tmp_path / "course", TINY)


def autograder(course, *arguments):
    return run(course, "-m", "autograder", *arguments, python=sys.executable)


def longest_function(path):
    source = path.read_text(encoding="utf-8")
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return max((ast.get_source_segment(source, node) for node in functions), key=len)


@pytest.mark.parametrize("name", COURSE.names)
def test_generated_files_are_up_to_date(name):
    assert not list(skeletons.stale(COURSE.assignment(name))), "run `autograder generate`"


def test_generate_finds_and_mends_stale_files(course):
    assert autograder(course, "generate", "--check")[0] == 1
    assert not (course / "student_template").exists()
    assert autograder(course, "generate")[0] == 0
    assert not skeletons.stale(find_course(course).assignment("tiny"))
    assert "def total(f, values):" in (course / "student_template/tiny.ipynb").read_text()


def test_release_builds_a_working_handout_from_the_sources_and_not_from_stale_copies(course):
    lay_out(course, {"student_template/tiny.py": "stale"})
    code, output = autograder(course, "release", "tiny")
    assert code == 0, output
    assert ("which is not Colab's" in output) == (sys.version_info[:2] != (3, 13))
    with zipfile.ZipFile(course / "dist" / "tiny-handout.zip") as archive:
        archive.extractall(course.parent)
    work = course.parent / "tiny" / "tiny.py"
    answer = "return sum(map(f, values), start.START)"
    work.write_text(work.read_text().replace("  raise NotImplementedError", f"  {answer}"))
    assert "tiny.py: 1/1 points" in run_pytest(work.parent)[1]


def test_release_writes_nothing_if_the_audit_fails(course):
    lay_out(course, {"solutions/tiny/alternatives/wrong.py": "def total(f, values): return 0"})
    code, output = autograder(course, "release", "tiny")
    assert code == 1
    assert "wrong" in output
    assert not (course / "dist").exists()


def test_release_writes_nothing_if_a_solution_would_leak(course):
    lay_out(course, {"assignments/tiny/experiment.py": TINY["solutions/tiny/reference.py"]})
    code, output = autograder(course, "release", "tiny")
    assert code == 2
    assert "experiment.py holds the code of total in solutions/tiny/reference.py" in output
    assert not (course / "dist").exists()


@pytest.mark.parametrize(
    ("setting", "verdict"),
    [("", "only checked when it is graded"), ('confirmed = ["share"]', "The answer is wrong")],
)
def test_a_single_number_is_confirmed_only_if_the_author_says_so(course, setting, verdict):
    public = """from autograder.authoring import check\n@check("share", points=1)\ndef a(): "A." """
    changes = {
        "assignments/tiny/settings.toml": f'title = "Tiny"\n{setting}',
        "assignments/tiny/public.py": public,
        "solutions/tiny/reference.py": "share = 3 / 8",
    }
    files = handout.build(find_course(lay_out(course, changes)).assignment("tiny"))
    folder = lay_out(course.parent / "tiny", files | {"tiny.py": "share = 0.5"})
    assert verdict in run(folder, "hand_in.py")[1]
    assert handout.unconfirmed(files) == ([] if setting else ["share"])


@pytest.mark.parametrize(
    ("changes", "is_light"),
    [
        ({}, True),
        ({"student_template/README.md": "pip install -r requirements.txt"}, False),
        ({"assignments/tiny/starter.ipynb": write_notebook(["import start"])}, False),
    ],
    ids=["by default", "own README", "no script"],
)
def test_the_notebooks_packages_are_apart_unless_all_students_need_them(course, changes, is_light):
    assignment = find_course(lay_out(course, changes)).assignment("tiny")
    assert ("notebook" not in handout._requirements(assignment)) == is_light


def test_a_callback_that_cannot_be_made_again_stops_the_handout(course):
    public = TINY["assignments/tiny/public.py"].replace("powers()", "powers(rng)")
    lay_out(course, {"assignments/tiny/public.py": public.replace("(1, 2)", "rng.random(2)")})
    with pytest.raises(UserError, match="must not depend on rng"):
        handout.build(find_course(course).assignment("tiny"))


@pytest.mark.parametrize(
    "secret",
    ["reference.py", "hidden.py", "mistakes.py", min(SOLUTIONS.glob("alternatives/*.py"))],
    ids=["solution", "hidden check", "mistake", "alternative"],
)
def test_the_scan_finds_planted_code_however_it_is_wrapped(secret):
    code = longest_function(SOLUTIONS / secret)
    planted = {
        "plain.py": code,
        "renamed.py": re.sub(r"def \w+", "def other", code).replace("    ", "\t"),
        "commented.py": re.sub(r"(?m)^", "# ", code),
        "page.html": code.replace(">", "&gt;").replace("<", "&lt;").replace('"', "&quot;"),
        "cells.ipynb": json.dumps({"cells": [{"source": code.splitlines(keepends=True)}]}),
    }
    found = leaks.scan({name: text.encode() for name, text in planted.items()}, PERCEPTRON)
    assert [leak.split()[0] for leak in found] == list(planted)


def test_the_scan_finds_the_seed():
    seed = (ROOT / "solutions" / "seed.txt").read_bytes().strip()
    files = {"a.txt": b"seed = " + seed, "b.bin": b"\xff" + seed.hex().encode(), "c.txt": seed[1:]}
    assert [leak.split()[0] for leak in leaks.scan(files, PERCEPTRON)] == ["a.txt", "b.bin"]


@each_assignment
def test_the_record_holds_only_public_cases_and_the_answers_that_their_judges_take(name):
    checks = {check.name: check for check in COURSE.assignment(name).public_checks}
    record = msgspec.msgpack.decode(handout_files(name)[layout.RECORD], type=Record)
    recorded = record.cases
    assert recorded.keys() == checks.keys()
    for check, cases in recorded.items():
        if "expected" not in parameters(checks[check].judge):
            assert all(codec.decode(case)[1] is None for case in cases)


@pytest.mark.parametrize("name", COURSE.names)
def test_every_formula_is_typeset(name):
    shown = markdown.render(name, markdown.standalone(COURSE.assignment(name)))
    assert "<math" in shown
    assert not re.findall(r'class="math [^>]*>\s*<code>.*|\$.*', shown)


def test_an_argument_without_braces_is_one_digit_as_in_tex():
    assert markdown.render("", r"$\tfrac12 x^23$") == markdown.render("", r"$\tfrac{1}{2} x^{2}3$")


def test_the_copied_package_imports_nothing_that_a_student_lacks():
    files = handout_files()
    portable = sys.stdlib_module_names - {"fcntl", "pwd", "grp", "termios", "select"}
    available = {
        *portable,
        *(name.replace("-", "_") for name in layout.PACKAGES),
        "pytest",
        "IPython",
        "google",
        "otter",
        "ipylab",  # it comes with Otter
        "mpl_toolkits",
    }
    for path in (path for path in files if path.startswith("autograder/")):
        for node in ast.walk(ast.parse(files[path])):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            modules += [node.module] if isinstance(node, ast.ImportFrom) else []
            for module in modules:
                own = module.replace(".", "/")
                is_copied = f"{own}.py" in files or f"{own}/__init__.py" in files
                assert is_copied or module.partition(".")[0] in available, f"{path}: {module}"
    requirements = files["requirements.txt"].decode().replace("-", "_")
    assert all(
        package in requirements for package in (name.replace("-", "_") for name in layout.PACKAGES)
    )


WRITTEN = {"assignments/tiny/settings.toml": 'title = "Tiny"\n[written.why]\npoints = 1'}


@pytest.mark.parametrize("starter", [{}, {"starter.ipynb": write_notebook(["import start"])}])
def test_a_prompt_that_is_added_at_the_end_of_the_handout_reaches_students(course, starter):
    lay_out(course / "assignments/tiny", starter)
    text = markdown.handout(find_course(course).assignment("tiny")) + "\n### why\n\nWhy add?\n"
    lay_out(course, WRITTEN | {"assignments/tiny/handout.md": text})
    assignment = find_course(course).assignment("tiny")
    assert markdown.handout(assignment).startswith("# Tiny\n\n### why\n\nWhy add?\n\n<!--")
    assert skeletons.build(assignment)["tiny.ipynb"].count("Why add?") == 1


@pytest.mark.slow
def test_release_says_which_zip_is_secret_and_which_question_asks_nothing(course):
    _, output = autograder(lay_out(course, WRITTEN), "release", "tiny")
    assert re.search("tiny-autograder.zip.* keep it from students", output)
    assert "why asks nothing yet" in output
