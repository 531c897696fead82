"""Telling the student what was skipped, and why."""

import ast
from collections.abc import Collection, Iterator
from itertools import groupby

from autograder.data.results import Note
from autograder.reading.bindings import root
from autograder.reading.library import Library
from autograder.reading.module import Module
from autograder.reading.sources import HandoutCell
from autograder.reading.steps import Step

MAX_NOTES = 10  # of each kind

_HANDOUT_NAMES = {"otter", "grader", "get_ipython"}


def syntax_notes(library: Library, modules: Collection[Module]) -> Iterator[Note]:
    errors = [error for module in modules for error in module.errors]
    for source, error in errors[:MAX_NOTES]:
        what = ", ".join(f"`{name}`" for name in error.names) or "this statement"
        text = f"Skipped {what} because of a syntax error: {error.message}"
        yield Note(text, library.place(source, error.line))
    if len(errors) > MAX_NOTES:
        yield Note(f"Skipped {len(errors) - MAX_NOTES} more statements with syntax errors.")


def scratch_notes(library: Library, main: Module, needed: Collection[Step]) -> Iterator[Note]:
    steps = [step for step in main.steps if step in needed or _is_worth_a_note(step, library)]
    runs = [list(run) for kept, run in groupby(steps, lambda step: step in needed) if not kept]
    for first, last in ((run[0], run[-1]) for run in runs[:MAX_NOTES]):
        if first.source != last.source:
            extent = f"from here to cell {library.sources[last.source].cell}"
        elif first.node.lineno != last.node.end_lineno:
            extent = f"from here to line {last.node.end_lineno}"
        else:
            extent = "on this line"
        text = f"The top-level code {extent} was not run, as no graded function needs it."
        yield Note(text, library.place(first.source, first.node.lineno))
    if len(runs) > MAX_NOTES:
        yield Note(f"Top-level code in {len(runs) - MAX_NOTES} more places was not run either.")


def unused_files_note(paths: list[str], graded: str) -> Iterator[Note]:
    if paths:
        more = f" and {len(paths) - MAX_NOTES} more" if len(paths) > MAX_NOTES else ""
        yield Note(f"Graded {graded}. Not used: {', '.join(paths[:MAX_NOTES])}{more}.")


def _is_worth_a_note(step: Step, library: Library) -> bool:
    """Unused imports and definitions, docstrings and the handout's own cells are not."""
    reads = step.facts.now.reads
    if isinstance(library.sources[step.source], HandoutCell):
        return False
    if step.is_definition or step.is_import or isinstance(step.node, ast.Pass):
        return False
    if isinstance(step.node, ast.Expr) and not reads:
        return False
    return _HANDOUT_NAMES.isdisjoint(map(root, reads))
