"""All that a student is given, always built from the assignment's sources."""

import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

import autograder
from autograder.course import Assignment, skeleton
from autograder.course.folders import lay_out
from autograder.course.layout import built_in_root
from autograder.data.errors import UserError
from autograder.data.results import format_points
from autograder.data.settings import ALWAYS_ALLOWED, LIBRARIES
from autograder.data.versions import distribution, series
from autograder.grading.staff import open_marker
from autograder.marking.marker import Marker
from autograder.release import leaks, markdown, skeletons, template
from autograder.student import layout
from autograder.student.practice import Practice, Record
from autograder.student.scorecard import points_by_question
from autograder.worker.shelf import unshelved

_NOT_FOR_CHECKS = ("experiment.py", "starter.py", "starter.ipynb")
_NOTEBOOK_REQUIREMENTS = "requirements-notebook.txt"


def build(assignment: Assignment, unconfined: bool = False) -> dict[str, bytes]:
    """The handout's files, by path. They have been tried on the reference and scanned for leaks."""
    with open_marker(assignment, hidden=False, unconfined=unconfined) as marker:
        checks = _checks(assignment, marker)
        _try_reference(assignment, checks, marker)
    texts = {name: template(name) for name in ("conftest.py", "pytest.ini", "hand_in.py")}
    texts |= skeletons.build(assignment) | _otter_tests(assignment)
    texts |= {
        "handout.html": markdown.render(assignment.settings.title, markdown.standalone(assignment)),
        "README.md": _student_file(assignment, "README.md").replace("ASSIGNMENT", assignment.name),
        "requirements.txt": _requirements(assignment),
        _NOTEBOOK_REQUIREMENTS: _student_file(assignment, _NOTEBOOK_REQUIREMENTS),
        "experiment.py": markdown.source(assignment, "experiment.py"),
    }
    files = {name: content.encode() for name, content in texts.items() if content}
    files |= _analysis(assignment) if assignment.has_analysis else {}
    files |= checks | package(autograder.HANDOUT_LAYERS)
    if clashes := sorted(files.keys() & assignment.provided.keys()):
        raise UserError(f"rename files/{clashes[0]}: the handout has a file of that name")
    if found := leaks.scan(files | assignment.brief.provided, assignment):
        raise UserError(f"nothing was released, because {'; '.join(found)}")
    return files | assignment.provided


def _analysis(assignment: Assignment) -> dict[str, bytes]:
    """Its script and its data. Its text is in the handout."""
    folder = assignment.root / "assignments" / assignment.name / "analysis"
    files = {
        path.name: path.read_bytes() for path in folder.glob("[!.]*.*") if path.name != "text.md"
    }
    return {"run_analysis.py" if name == "run.py" else name: data for name, data in files.items()}


def unconfirmed(files: dict[str, bytes]) -> list[str]:
    """The questions whose values this handout does not tell right from wrong."""
    return msgspec.msgpack.decode(files[layout.RECORD], type=Record).unconfirmed


def _checks(assignment: Assignment, marker: Marker) -> dict[str, bytes]:
    """The record, with public.py and whatever modules lie beside it."""
    confirmed = assignment.settings.confirmed
    if unknown := sorted(set(confirmed) - assignment.brief.variables.keys()):
        raise UserError(f"settings.toml lists {unknown[0]} as confirmed, but it is no variable")
    record = Record.of(marker, points_by_question(assignment.hidden_checks), confirmed)
    files = {layout.PUBLIC: b"", layout.RECORD: msgspec.msgpack.encode(record)}
    for path, data in assignment.files.items():
        folder, _, name = path.rpartition("/")
        if folder == f"assignments/{assignment.name}" and name not in _NOT_FOR_CHECKS:
            files[f"checks/{name}"] = data
    return files


def _try_reference(assignment: Assignment, checks: dict[str, bytes], staff: Marker) -> None:
    """With the cases as students get them: from the record."""
    with lay_out(unshelved(assignment.provided, assignment.shelf.names)) as folder:
        assignment.shelf.link_into(folder)
        marker = Practice(checks, staff.launcher, Path(folder)).marker
        marker.reader = staff.reader
        result = marker.mark(assignment.as_handed_in)
    if failed := [c.name for q in result.questions for c in q.checks if c.failure]:
        raise UserError(
            f"in the handout, the reference fails {failed[0]}. "
            "A public check's call-backs must not depend on rng"
        )


def _otter_tests(assignment: Assignment) -> dict[str, str]:
    hidden = points_by_question(assignment.hidden_checks)
    public = points_by_question(assignment.public_checks)
    tests = {}
    for name in assignment.brief.questions:
        points, more = format_points(public[name]), format_points(hidden[name])
        message = f"{points}/{points} points."
        message += f" Hidden checks are worth {more} more." if hidden[name] else ""
        # Otter reads these in the system's encoding, so they stay ASCII.
        blanks = {"name": ascii(name), "public": points, "message": ascii(message)}
        tests[f"tests/{name}.py"] = template("otter_test.py", **blanks)
    return tests


def _student_file(assignment: Assignment, name: str) -> str:
    """The course's own copy, if it has one."""
    paths = (root / "student_template" / name for root in (assignment.root, built_in_root()))
    return next(filter(Path.is_file, paths)).read_text("utf-8-sig", errors="replace")


def extra_packages(assignment: Assignment) -> list[str]:
    return [name for name in assignment.rules.allowed if name not in ALWAYS_ALLOWED]


def _requirements(assignment: Assignment) -> str:
    """The course's own, but with the grader's versions of what students' code may import."""
    built_in = (built_in_root() / "student_template/requirements.txt").read_text("utf-8")
    graders = [line for line in built_in.splitlines() if _required(line) in LIBRARIES]
    for package in extra_packages(assignment):
        version = series(assignment.brief.versions.get(package, ""))
        pin = f"=={'.'.join(map(str, version))}.*" if version else ""
        graders.append(distribution(package) + pin)
    own = _student_file(assignment, "requirements.txt").rstrip().splitlines()
    replaced = set(map(_required, graders))
    kept = [line for line in own if line in graders or _required(line) not in replaced]
    lines = [*kept, *(line for line in graders if line not in kept)]
    is_own_step = _NOTEBOOK_REQUIREMENTS in _student_file(assignment, "README.md")
    if skeleton.is_notebook(assignment) or not is_own_step:
        lines.append(f"-r {_NOTEBOOK_REQUIREMENTS}")
    return "\n".join([*lines, ""])


def _required(line: str) -> str:
    return re.split(r"[^\w.-]", line.strip())[0].lower()


def package(layers: Iterable[str]) -> dict[str, bytes]:
    """The source of these parts of the framework."""
    home = Path(autograder.__file__).parent
    paths = [home / "__init__.py", *(p for s in layers for p in (home / s).rglob("*.py"))]
    return {path.relative_to(home.parent).as_posix(): path.read_bytes() for path in paths}
