"""The packages that an imported assignment uses, against the course's rules."""

import importlib.metadata
import importlib.util
import re
from collections.abc import Iterable
from typing import NamedTuple

from autograder.course.layout import Course
from autograder.data.errors import UserError
from autograder.importing.history import SourceNotebook
from autograder.importing.original import Original
from autograder.reading.statements import root

_TOOLS = re.compile(r"(?i)otter.*|nose|nb\w+|jupyter.*|notebook|ipython|ipykernel|pip|__\w+__")


class Packages(NamedTuple):
    installed: set[str]
    absent: set[str]


def imported_by(code: str) -> list[str]:
    return re.findall(r"(?m)^\s*(?:from|import) +(\w+)", code)


def refuse_forbidden(original: Original, notebook: SourceNotebook, course: Course) -> None:
    statements = [step.parsed for step in notebook.steps if not step.question]
    imports = dict(pair for each in statements for pair in each.imports)
    used = {name for each in statements for name in each.modules}
    for chain, _ in (pair for each in statements for pair in each.chains):
        if root(chain) in imports:
            used.add(imports[root(chain)] + chain.removeprefix(root(chain)))
    banned = [b for b in course.rules.forbidden if any(f"{u}.".startswith(f"{b}.") for u in used)]
    if banned:
        raise UserError(
            f"{original.path} uses {', '.join(banned)}, which {course.settings_file} forbids. "
            "Move that ban to the settings.toml of the assignments that need it, or import into a "
            "course that bans nothing: `autograder init DIR --empty`"
        )


def beyond_the_rules(original: Original, modules: Iterable[str], course: Course) -> Packages:
    """The packages of these modules that the course does not allow yet."""
    own = {root(path.partition("/")[0]) for path in original.all_files}
    wanted = {name for name in map(root, modules) if not _TOOLS.fullmatch(name)} - own
    wanted = {name for name in wanted if not course.rules.admits(name)} - {*course.rules.forbidden}
    absent = {name for name in wanted if not importlib.util.find_spec(name)}
    return Packages(wanted - absent, absent)


def required(original: Original) -> list[str]:
    """Its requirements, as `import` names them. Students may use any of them."""

    def plain(name: str) -> str:
        return re.sub(r"[-_.]+", "-", name).lower()

    listed = [name for name in original.requirements if not _TOOLS.fullmatch(name)]
    installed = importlib.metadata.packages_distributions() if listed else {}
    found, absent = [], []
    for name in listed:
        modules = [m for m, homes in installed.items() if plain(name) in map(plain, homes)]
        found += [m for m in modules if m.isidentifier() and not m.startswith(("_", "test"))]
        absent += [] if modules else [name]
    if absent:
        original.note(f"these requirements are not installed, so not allowed: {', '.join(absent)}")
    return found
