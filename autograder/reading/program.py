"""A submission's files as a Program."""

import marshal
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType

from msgspec.structs import replace

from autograder.data.program import Program, Slice, Statement
from autograder.data.results import Note
from autograder.reading import notes
from autograder.reading.answers import Answer
from autograder.reading.choosing import find_attempts
from autograder.reading.datafiles import named_files
from autograder.reading.library import Library
from autograder.reading.module import Module
from autograder.reading.redefinitions import History
from autograder.reading.slicing import Reach
from autograder.reading.sources import UnusableFile
from autograder.reading.steps import Step
from autograder.reading.tidiness import is_tidy

# Parts of the handout, which students often hand back.
_IRRELEVANT = re.compile(
    r"(?i)(^|/)(tests/|checks/|__\w+__$|(README|LICENSE|requirements)[^/]*$"
    r"|(conftest|experiment|hand_in)\.py$|handout\.html$|pytest\.ini$)|\.otter$"
)


def load(
    files: Mapping[str, bytes],
    questions: Sequence[str],
    provided: Mapping[str, bytes] = MappingProxyType({}),
    *,
    others: Mapping[str, Sequence[str]] = MappingProxyType({}),
) -> Program:
    """Read one student's files, by relative POSIX path, without running any of them.

    `provided` holds the instructor's helper modules and data files, and `others` the
    questions of the course's other assignments.
    """

    def read(history: History) -> Program:
        return _assemble(Library(files, provided, questions, history), questions, others)

    try:
        with warnings.catch_warnings(action="ignore"):  # the compiler's, about the student's code
            program = read(history := History(may_guess=True))
            if history.guessed:
                return replace(program, literal=read(History(may_guess=False)))
            return program
    except UnusableFile as problem:
        return Program(problem.status, problem.message)
    except (RecursionError, MemoryError):
        return Program("refused", "The code is too large or too deeply nested to read.")


def _assemble(
    library: Library, questions: Sequence[str], others: Mapping[str, Sequence[str]]
) -> Program:
    chosen, *rest = find_attempts(library, questions, others)
    main = chosen.module
    numbers: dict[Step, int] = {}
    modules = {main: None}
    slices = {}
    for question, answer in chosen.answers.items():
        if answer.state == "written":
            reach = Reach(library, main, question)
            modules |= dict.fromkeys(reach.steps)
            slices[question] = _slice(library, answer, reach, numbers)
        else:
            slices[question] = Slice(answer.state, answer.place, answer.problem)

    strings = {text for step in numbers for text in step.facts.strings}
    named = named_files(library.files, strings, main.path)
    data = {place: library.files[path] for place, path in named.items()}
    data |= {path: file for path, file in library.provided.items() if not path.endswith(".py")}

    used = {module.path for module in modules} | set(named.values())
    used |= {library.sources[step.source].file for step in numbers}  # by `%%writefile`
    rivals = [
        a.module.path for a in rest if a.module.path not in used and a.differs_from(chosen, library)
    ]
    used |= {attempt.module.path for attempt in rest} - set(rivals)
    unused = [path for path in library.files if path not in used and not _IRRELEVANT.search(path)]
    attention = [problem.message for problem in library.unusable.values()]
    if rivals:
        attention.append(f"Graded {main.path}, but {', '.join(rivals)} holds a different attempt.")

    reached = {name for needs in slices.values() for name in needs.reaches}
    return Program(
        "graded",
        file=main.path,
        sources=library.sources,
        statements=[_statement(step) for step in numbers],
        slices=slices,
        broken={name: note for module in modules for name, note in _lost(library, module, reached)},
        data=data,
        notes=(
            *notes.syntax_notes(library, modules),
            *notes.scratch_notes(library, main, numbers),
            *notes.unused_files_note(unused, main.path),
        ),
        attention=tuple(attention),
    )


def _slice(library: Library, answer: Answer, reach: Reach, numbers: dict[Step, int]) -> Slice:
    modules = {
        module.name: [numbers.setdefault(step, len(numbers)) for step in reach.in_order(module)]
        for module in reach.steps
    }
    steps = [step for steps in reach.steps.values() for step in steps]
    loop = reach.first_loop()
    imports = tuple(sorted({package for step in steps for package in step.facts.packages}))
    return Slice(
        "written",
        answer.place,
        modules=modules,
        reaches=tuple(sorted(reach.names - {""})),
        imports=imports,
        loop=library.place(*loop) if loop else None,
        tidy=is_tidy((step.code for step in steps), imports),
    )


def _statement(step: Step) -> Statement:
    binds = tuple(step.facts.now.binds)
    return Statement(marshal.dumps(step.code), step.source, step.node.lineno, binds)


def _lost(library: Library, module: Module, reached: set[str]) -> Iterator[tuple[str, Note]]:
    """The names that a syntax error leaves without a working definition."""
    errors = {name: (source, error) for source, error in module.errors for name in error.names}
    for name, (source, error) in errors.items():
        if name in reached and all(s.binds_only(name, {"stub"}) for s in module.writers(name)):
            yield name, Note(error.message, library.place(source, error.line))
