"""A submission's files as a Program, with notes on what could not be used."""

import posixpath
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from autograder.data.filenames import is_handouts
from autograder.data.program import Program
from autograder.data.results import Note
from autograder.data.settings import Brief
from autograder.reading.choosing import choose
from autograder.reading.definitions import is_stub
from autograder.reading.library import MAX_DATA, Library, Module
from autograder.reading.readings import Readings
from autograder.reading.sources import UnusableFile

_MAX_NOTES = 10  # of each kind


def read_program(files: Mapping[str, bytes], brief: Brief, chosen: str | None = None) -> Program:
    """Read one student's files, by relative POSIX path, without running any of them."""
    try:
        with warnings.catch_warnings(action="ignore"):  # the compiler's, about the student's code
            return _assemble(Library(files, brief), chosen)
    except UnusableFile as problem:
        return Program(problem.status, problem.message)
    except (RecursionError, MemoryError):
        return Program("refused", "The code is too large or too deeply nested to read.")


def _assemble(library: Library, chosen: str | None) -> Program:
    choice, readings = choose(library, chosen), Readings(library)
    graded = choice.main.path
    answers = readings.answers(choice.homes)
    mains = dict.fromkeys([choice.main, *choice.homes.values()])
    # A file may be both run and imported, and its errors count once.
    modules = {each.path: each for main in mains for each in library.with_imports(main)}.values()

    strings = {text for module in modules for each in module.statements for text in each.strings}
    data, named = library.data_files(strings, graded)
    used = library.files.keys() & {*named, *(module.path for module in modules)}
    unused = sorted(library.files.keys() - used - {*choice.twins}) if not chosen else []
    unused = [path for path in unused if not is_handouts(path)]
    attention = [problem.message for problem in library.unusable.values()]
    if choice.rivals:
        rivals = ", ".join(choice.rivals)
        attention.append(f"Graded {graded}, but {rivals} holds a different attempt.")
    left_out = _left_out(named, data)
    reached = {name for answer in answers.values() for name in answer.reaches}
    return Program(
        "graded",
        file=graded,
        sources=library.sources,
        statements=readings.statements,
        answers=answers,
        broken={name: note for name, note in _broken_names(library, modules) if name in reached},
        data=data,
        used=tuple(sorted(used)),
        notes=(
            *_syntax_notes(library, modules),
            *_unused_note(unused, graded),
            *map(Note, left_out),
        ),
        attention=(*attention, *left_out),
        named_data=_named_data(library.brief.provided, strings),
    )


def _left_out(named: Collection[str], laid: Collection[str]) -> list[str]:
    """A sentence for each file that the code names, and that found no room."""
    there = {posixpath.basename(path) for path in laid}
    return [
        f"The code names {path}, which was left out: a submission's own data files may have "
        f"{MAX_DATA // 10**6} MB in all."
        for path in sorted(named)
        if posixpath.basename(path) not in there
    ][:_MAX_NOTES]


def _named_data(provided: Collection[str], strings: Collection[str]) -> dict[str, str]:
    """A name that two provided files share tells neither."""
    counts = Counter(map(posixpath.basename, provided))
    spelt = {posixpath.basename(text.replace("\\", "/")) for text in strings}
    pairs = ((posixpath.basename(path), path) for path in provided)
    return {name: path for name, path in pairs if name in spelt and counts[name] == 1}


def _broken_names(library: Library, modules: Collection[Module]) -> Iterator[tuple[str, Note]]:
    """The names that a syntax error leaves without a working definition."""
    for module in modules:
        for source, error in module.errors:
            for name in error.names:
                if all(is_stub(each.node) for each in module.binders.get(name, ())):
                    yield name, Note(error.message, library.place(source, error.line))


def _syntax_notes(library: Library, modules: Collection[Module]) -> Iterator[Note]:
    errors = [error for module in modules for error in module.errors]
    for source, error in errors[:_MAX_NOTES]:
        what = ", ".join(f"`{name}`" for name in error.names) or "this statement"
        text = f"Skipped {what} because of a syntax error: {error.message}"
        yield Note(text, library.place(source, error.line))
    if len(errors) > _MAX_NOTES:
        yield Note(f"Skipped {len(errors) - _MAX_NOTES} more statements with syntax errors.")


def _unused_note(paths: list[str], graded: str) -> Iterator[Note]:
    if paths:
        more = f" and {len(paths) - _MAX_NOTES} more" if len(paths) > _MAX_NOTES else ""
        yield Note(f"Graded {graded}. Not used: {', '.join(paths[:_MAX_NOTES])}{more}.")
