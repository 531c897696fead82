"""What the autograder zip holds, and when it is refused."""

import ast
import importlib.metadata
import sys
import zipfile

import numpy as np
import pytest

from autograder.course import find_course
from autograder.course.assignment import pack_release, unpack_release
from autograder.release import autograder_zip
from tests.hosts import host
from tests.student.desk import lay_out
from tests.support import ROOT, autograder

COURSE = find_course(ROOT)


def test_release_writes_it_with_runnable_scripts_at_its_root(tmp_path):
    course = host.tiny(tmp_path).root
    done = autograder("release", "tiny", cwd=course)
    assert done.returncode == 0, done.stdout + done.stderr
    with zipfile.ZipFile(course / "dist/tiny-autograder.zip") as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o111
            assert b"@" not in archive.read(name)


def test_the_assignment_comes_out_as_it_went_in(tmp_path):
    svm = COURSE.assignment("svm")
    unpacked = unpack_release(lay_out(tmp_path, pack_release(svm)))
    assert unpacked.__getstate__() == svm.__getstate__() | {"root": tmp_path}
    assert unpacked.outline == svm.outline


def test_it_holds_or_requires_all_that_grading_imports(tmp_path):
    rules = {"course.toml": '[rules]\nallowed = ["dateutil", "not_installed"]'}
    files = autograder_zip.build(host.tiny(tmp_path, rules))
    lines = files["requirements.txt"].decode().split()
    assert {f"numpy=={np.__version__}", "not_installed"} <= set(lines)
    required = {line.partition("==")[0] for line in lines}
    assert "python-dateutil" in required

    distributions = importlib.metadata.packages_distributions()
    for path in files.keys() - {
        "autograder/hosts/otter_plugin.py",
        "autograder/grading/cluster.py",
    }:
        if path.startswith("autograder/") and not path.startswith("autograder/student/"):
            for package, *rest in imports(files[path]):
                if package == "autograder":
                    assert not rest or f"autograder/{rest[0]}/__init__.py" in files, path
                elif package not in sys.stdlib_module_names:
                    assert distributions[package][0].lower().replace("_", "-") in required, path


def imports(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            yield node.module.split(".")
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


@pytest.mark.parametrize("name", COURSE.names)
def test_the_courses_assignments_fit_the_container(name):
    assert autograder_zip.why_unfit(COURSE.assignment(name)) == ""


@pytest.mark.parametrize(
    ("limit", "complaint"),
    [("question_seconds = 70", "712 s"), ("memory_mb = 400", "783 MB")],
)
def test_limits_that_would_not_fit_are_named(tmp_path, limit, complaint):
    settings = {"assignments/tiny/settings.toml": f'title = "Tiny"\n[limits]\n{limit}'}
    assert complaint in autograder_zip.why_unfit(host.tiny(tmp_path, settings))
