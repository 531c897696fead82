"""Start a course of one's own, or one more assignment in it."""

import importlib.util
import keyword
import re
import secrets
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import autograder
from autograder.course.folders import write_files
from autograder.course.layout import SETTINGS, Course, built_in_root
from autograder.data.errors import UserError
from autograder.data.filenames import is_junk

_STARTER = Path(__file__).with_name("starter")
_FOLDERS = ("assignments", "solutions", "student_template")
_PYTEST_INI = b"# Without this file, pytest may obey one that a student handed in.\n[pytest]\n"
# The assignment's name becomes NAME.py beside the first of these, and NAME.csv beside the rest.
_RESERVED = (
    *("reference", "public", "hidden", "mistakes", "pictures", "experiment", "submission"),
    *("starter", "tests", "conftest", "gradebook", "canvas", "moodle", "blackboard", "brightspace"),
)


def init_course(directory: Path, empty: bool = False) -> None:
    """Copy the built-in course, or only its settings, and draw a new seed."""
    refuse_existing(directory / name for name in (SETTINGS, *_FOLDERS))
    source = built_in_root()
    paths = [] if empty else [path for name in _FOLDERS for path in _files(source / name)]
    files = {str(p.relative_to(source)): p.read_bytes() for p in [*paths, source / SETTINGS]}
    if empty:  # the built-in course's bans and title are for its own topics
        text = re.sub(rb"(?s)forbidden = \[.*?\]", b"forbidden = []", files[SETTINGS])
        files[SETTINGS] = re.sub(rb"^title = .*", b'title = "My course"', text)
    files["solutions/seed.txt"] = f"{secrets.token_hex(16)}\n".encode()
    if not any((directory / name).exists() for name in ("pytest.ini", "pyproject.toml")):
        files["pytest.ini"] = _PYTEST_INI
    (directory / "assignments").mkdir(parents=True)
    write_files(directory, files)


def course_with_room(directory: Path, name: str) -> Course:
    """The course in this folder, if an assignment of this name can be added to it."""
    if not ((directory / SETTINGS).is_file() and (directory / "assignments").is_dir()):
        raise UserError(
            f"there is no course of your own in {directory}. Make one with `autograder init DIR`"
        )
    if directory.resolve().is_relative_to(Path(autograder.__file__).resolve().parent):
        raise UserError("the installed course cannot be edited. Copy it with `autograder init DIR`")
    course = Course(directory, directory / SETTINGS)
    _refuse_unusable_name(name, course)
    refuse_existing(directory / side / name for side in _FOLDERS[:2])
    return course


def new_assignment(directory: Path, name: str) -> None:
    """Add a small working assignment to the course in this folder."""
    course = course_with_room(directory, name)
    blanks = {"name": name, "title": title_from(name), "number": str(course.next_number)}
    files = {}
    for path in _files(_STARTER):
        side, *rest = path.relative_to(_STARTER).with_suffix("").parts
        text = re.sub(r"\{\{(\w+)}}", lambda blank: blanks[blank[1]], path.read_text("utf-8"))
        files["/".join([side, name, *rest])] = text.encode()
    write_files(directory, files)


def title_from(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _refuse_unusable_name(name: str, course: Course) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,49}", name) or keyword.iskeyword(name):
        raise UserError(
            f"students could not import a file named {name!r}. Use up to 50 lower-case letters, "
            "digits and underscores, as in naive_bayes, and no Python keyword"
        )
    if name in _RESERVED:
        raise UserError(f"the grader has its own use for the name {name}. Choose another")
    ruled = {dotted.partition(".")[0] for dotted in course.rules.forbidden + course.rules.allowed}
    if name in sys.stdlib_module_names | ruled or importlib.util.find_spec(name):
        raise UserError(f"a student's {name}.py would hide the module {name}. Choose another name")


def refuse_existing(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.exists() or path.is_symlink():
            raise UserError(f"{path} already exists, so nothing was written")


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(map(is_junk, path.relative_to(folder).parts)):
            yield path
