"""Find a course and the files of its assignments."""

import difflib
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

import autograder
from autograder.course.assignment import Assignment, question_names
from autograder.course.settings import AssignmentSettings, CourseSettings, read_settings
from autograder.course.written import read_prose
from autograder.data.errors import UserError
from autograder.data.filenames import is_junk
from autograder.data.settings import Rules

SETTINGS = "course.toml"
# What is defined, checked by name or, in a script or a notebook's JSON, assigned.
_NAMED = re.compile(rb"""(?m)(?:(?:def|class) +|check\(\\?["']|(?:^|")(?=\w+ *=))([\w.]+)""")
_CHECKS = [("solutions", "reference"), ("assignments", "public"), ("solutions", "hidden")]
_FOR_PEOPLE = re.compile(r"equivalents\.toml|(alternatives|written)/.*")


def built_in_root() -> Path:
    """An installed package carries the course; in a checkout it lies beside the package."""
    package = Path(autograder.__file__).parent
    return package / "bundled" if (package / "bundled").is_dir() else package.parent


def find_course(directory: Path | None = None) -> "Course":
    folder = directory or Path.cwd()
    if (folder / SETTINGS).is_file():
        root = folder if (folder / "assignments").is_dir() else built_in_root()
        return Course(root, folder / SETTINGS)
    if directory:
        raise UserError(f"{directory} is not a course: it has no {SETTINGS}")
    # It is not taken up unasked: above a shared folder it could be a stranger's, whose code we run.
    above = next((each for each in folder.parents if (each / SETTINGS).is_file()), None)
    if above and above != built_in_root().resolve():
        raise UserError(f"this folder is inside the course {above}. Go there, or give --course")
    return Course(built_in_root(), built_in_root() / SETTINGS)


class Course:
    def __init__(self, root: Path, settings_file: Path) -> None:
        self.root = root.resolve()
        self.settings_file = settings_file
        own = read_settings(settings_file, CourseSettings)
        base = read_settings(root / SETTINGS, CourseSettings)
        self.title = own.title or base.title
        self.rules = own.rules or base.rules or Rules()
        self.analysis = own.analysis
        self.policy: dict[str, Any] = own.policy

    @cached_property
    def _settings(self) -> dict[str, AssignmentSettings]:
        files = sorted(self.root.glob("assignments/*/settings.toml"))
        found = {file.parent.name: read_settings(file, AssignmentSettings) for file in files}
        return dict(sorted(found.items(), key=lambda item: item[1].number))

    @property
    def names(self) -> list[str]:
        return list(self._settings)

    @property
    def next_number(self) -> int:
        """The place of an assignment that is added."""
        return max((each.number for each in self._settings.values()), default=0) + 1

    @cached_property
    def questions(self) -> dict[str, list[str]]:
        """Each assignment's questions, found without running anything."""
        return {name: question_names(self._checks(name)) for name in self.names}

    def recognise(self, files: Mapping[str, bytes]) -> str:
        """The assignment that these files answer: by what they define, then by their names."""
        text = b"\n".join(files.values()).replace(b"\0", b"")  # without NULs, UTF-16 reads as ASCII
        defined = {name.decode() for name in _NAMED.findall(text)}
        titles = " ".join(files).lower()
        ranked = sorted(
            ((len(defined.intersection(questions)), name in titles), name)
            for name, questions in self.questions.items()
        )
        if len(ranked) != 1 and (not ranked or ranked[-1][0] == ranked[-2][0]):
            raise UserError("cannot tell which assignment this is. Name it with --assignment")
        return ranked[-1][1]

    def assignment(self, name: str) -> Assignment:
        if name not in self._settings:
            near = difflib.get_close_matches(name.lower(), self.names, n=1)
            advice = f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(self.names)}"
            if not self.names:
                advice = f"Add it with `autograder new {name}` or `autograder import`"
            elif not near and self.root == built_in_root().resolve():
                advice += ". For a course of your own, go to its folder or give --course"
            raise UserError(f"there is no assignment {name!r}. {advice}")
        seed_file = self.root / "solutions" / "seed.txt"
        if not seed_file.is_file():
            raise UserError(f"{seed_file} is missing. Put any secret text in it")
        settings = self._settings[name]
        asked = {q: w for q, w in settings.written.items() if self.analysis or not w.is_analysis}
        settings = replace(settings, written=asked)
        return Assignment(
            name=name,
            root=self.root,
            settings=settings,
            rules=Rules(
                self.rules.forbidden + settings.rules.forbidden,
                self.rules.allowed + settings.rules.allowed,
            ),
            seed=seed_file.read_bytes().strip().hex(),
            files=self._files(name),
            others={other: names for other, names in self.questions.items() if other != name},
            prose=read_prose(self.root / "assignments" / name, self.analysis) if asked else "",
        )

    def _checks(self, name: str) -> dict[str, bytes]:
        paths = [self.root / side / name / f"{file}.py" for side, file in _CHECKS]
        return self._read(path for path in paths if path.is_file())

    def _files(self, name: str) -> dict[str, bytes]:
        """All that can change a result, with the data in solutions/ that assignments share."""
        public, solutions = self.root / "assignments" / name, self.root / "solutions"
        paths = [*public.glob("*.py"), *public.glob("starter.ipynb"), *public.glob("files/**/*")]
        for path in (solutions / name).rglob("*"):
            if not _FOR_PEOPLE.fullmatch(path.relative_to(solutions / name).as_posix()):
                paths.append(path)
        for shared in solutions.iterdir():
            is_assignment = any(shared.glob("reference.*")) or shared.name in self._settings
            if not (is_assignment or shared.name == "seed.txt" or shared.suffix in (".py", ".md")):
                paths += [shared, *shared.rglob("*")]
        return self._read(path for path in sorted(paths) if path.is_file())

    def _read(self, paths: Iterable[Path]) -> dict[str, bytes]:
        relative = [path.relative_to(self.root) for path in paths]
        return {
            path.as_posix(): (self.root / path).read_bytes()
            for path in relative
            if not any(map(is_junk, path.parts))
        }
