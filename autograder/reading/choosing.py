"""Which of a student's files answers each question, told from what the files define."""

import ast
import re
from dataclasses import dataclass

from autograder.data.settings import Brief
from autograder.reading.definitions import Found, find
from autograder.reading.library import Library, Module
from autograder.reading.moments import Timeline
from autograder.reading.quick import Selection
from autograder.reading.sources import UnusableFile
from autograder.reading.statements import Import
from autograder.reading.written import files_with_answers

_SUPERSEDED = re.compile(
    r"(?i)(?<![a-z])(old|backup|bak|copy|draft|scratch|tests?|orig|original|conflict|untitled"
    r"|v[01](?!\d))(?![a-z])"
)


@dataclass
class ChosenFiles:
    main: Module
    homes: dict[str, Module]  # by question: the file to run for it
    rivals: list[str]  # files that hold a different attempt
    twins: list[str]  # files that add nothing, such as the skeleton or an export


@dataclass
class _Candidate:
    module: Module
    answers: dict[str, Found]

    def having(self, *states: str) -> set[str]:
        return {name for name, answer in self.answers.items() if answer.state in states}


def choose(library: Library, chosen: str | None) -> ChosenFiles:
    """The `chosen` file or the best. Other files supply what it lacks, unless they are rivals."""
    best, *others = _candidates(library, chosen)
    homes = dict.fromkeys(best.answers, best.module)
    answered = best.having("written", "broken")
    imported = {module.path for module in library.with_imports(best.module)}
    choice = ChosenFiles(best.module, homes, [], [])
    for other in others:
        own = {name for name, answer in other.answers.items() if answer.home}
        differing = {
            name
            for name in own & answered
            if _code(library, other.module, name) != _code(library, homes[name], name)
        }
        if differing and other.module.path not in imported:
            choice.rivals.append(other.module.path)
        else:
            choice.twins.append(other.module.path)
            added = (own | other.having("broken")) - answered
            homes.update(dict.fromkeys(added, other.module))
            answered |= added
    return choice


def _code(library: Library, module: Module, question: str) -> set[str]:
    if question in library.brief.variables:
        names = set(library.brief.names(question))
        nodes = [each.node for each in module.statements if each.binds & names]
    else:
        needed = Selection(library, module, question).statements.values()
        nodes = [statement.node for statements in needed for statement in statements]
    return {ast.dump(node) for node in nodes if not isinstance(node, Import)}


def _candidates(library: Library, chosen: str | None) -> list[_Candidate]:
    """The files that take up the assignment, best first. There is at least one with work in it."""
    brief, candidates, elsewhere = library.brief, [], ""
    # A file with none of these in its text can't answer anything, and is not parsed.
    cues = [*_names(brief), "import *", "%run", "exec("]
    modules = library.with_imports(library.module(chosen)) if chosen else []
    paths = [module.path for module in modules] or library.code
    for path in paths:
        texts = [source.text for source in library.code.get(path, ())]
        if path in brief.provided or not any(cue in text for cue in cues for text in texts):
            continue
        module = library.module(path)
        each = _Candidate(module, _answers(library, module))
        if other := _other_assignment(each, brief.others):
            elsewhere = f"{path} answers the assignment {other}, not this one."
        elif each.having("written", "broken", "stub"):
            candidates.append(each)
    candidates.sort(key=lambda each: (each.module.path == chosen, _merit(each)), reverse=True)

    if any(each.having("written", "broken") for each in candidates):
        return candidates
    answering = files_with_answers(library.files, brief.form, chosen or "")
    if answering and answering[0] in library.code and not elsewhere:  # only the written questions
        module = library.module(answering[0])
        return [_Candidate(module, _answers(library, module))]
    for problem in library.unusable.values():
        raise problem
    if elsewhere:
        raise UnusableFile("wrong assignment", elsewhere)
    if candidates or (library.code and not brief.questions):
        path = candidates[0].module.path if candidates else min(library.code)
        raise _not_attempted(path)
    raise _nothing_to_grade(library)


def _names(brief: Brief) -> dict[str, None]:
    return dict.fromkeys(name for question in brief.questions for name in brief.names(question))


def _answers(library: Library, module: Module) -> dict[str, Found]:
    brief = library.brief
    found = {name: find(library, module, name) for name in brief.functions}
    if brief.variables:
        timeline = Timeline(library, module)
        found |= {name: timeline.find(name) for name in brief.variables}
    return {name: found[name] for name in brief.questions}


def _not_attempted(path: str) -> UnusableFile:
    return UnusableFile("not attempted", f"Nothing in {path} has been filled in.")


def _nothing_to_grade(library: Library) -> UnusableFile:
    for path, sources in library.code.items():
        if path not in library.brief.provided and any(source.text.strip() for source in sources):
            module = library.module(path)
            if module.errors and not module.binders:
                return UnusableFile("unreadable", f"{path} can't be read as Python.")
            if library.is_untouched(module):  # a starter need not name what students define
                return _not_attempted(path)
            wanted = ", ".join(_names(library.brief))
            return UnusableFile("wrong assignment", f"{path} defines none of these: {wanted}.")
    found = [p for p, data in library.files.items() if data.strip() and p not in library.code]
    if found:
        listed = ", ".join(found[:5])
        return UnusableFile("no code", f"There is no script or notebook, only {listed}.")
    return UnusableFile(
        "empty",
        "Nothing was handed in but empty files." if library.files else "No file was handed in.",
    )


def _other_assignment(candidate: _Candidate, others: dict[str, list[str]]) -> str | None:
    """An assignment that explains every question defined here, and most of which is defined."""
    ours = candidate.having("written", "broken", "stub")
    for assignment, questions in others.items():
        theirs = candidate.module.binders.keys() & questions
        if ours <= set(questions) and len(theirs - ours) > max(len(questions) - len(ours), 2) / 2:
            return assignment
    return None


def _merit(candidate: _Candidate) -> tuple[object, ...]:
    path = candidate.module.path
    name = path.rpartition("/")[2]
    homes = [answer.home for answer in candidate.answers.values() if answer.home]
    return (
        len(homes),
        len(candidate.having("broken")),
        homes.count(candidate.module),
        len(candidate.having("stub")),
        not _SUPERSEDED.search(path),
        "final" in name.lower(),
        -path.count("/"),
        [int(digits) for digits in re.findall(r"[0-9]{1,9}", name)],  # `hw (2)` follows `hw (1)`
        name.endswith(".ipynb"),  # a script beside it is usually an earlier export
    )
