"""The marker that staff use, with the hidden checks, the reference, mistakes and pictures."""

import ast
import contextlib
import dataclasses
import functools
import inspect
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from autograder.answers import answer_kind
from autograder.authoring.checks import Mistake, positional
from autograder.course import Assignment
from autograder.course.planning import make_plan, needs_worker
from autograder.course.reference_run import ReferenceRun
from autograder.data.messages import Open
from autograder.data.program import MAIN, Reading, Statement
from autograder.data.results import Result
from autograder.data.settings import Limits
from autograder.grading.gallery import Gallery
from autograder.marking import hints
from autograder.marking.code import Code
from autograder.marking.hints import KnownMistake
from autograder.marking.loader import Loader
from autograder.marking.marker import Marker
from autograder.marking.plan import Plan, Question
from autograder.marking.run import Run
from autograder.marking.stand_ins import StandIns
from autograder.reading.statements import imported_packages
from autograder.sandbox.canary import Sandbox
from autograder.worker.process import Launcher
from autograder.worker.shelf import unshelved

_LOOPING_MISTAKE_SECONDS = 0.1

# What a judge process does with each submission: grade it, or diagnose it.
Task = Callable[[Assignment, Marker], contextlib.AbstractContextManager[Callable[[Any], Any]]]


@contextlib.contextmanager
def open_marker(
    assignment: Assignment,
    *,
    hidden: bool = True,
    pictures: bool = False,
    unconfined: bool = False,
    secrets: Sequence[Path] = (),
    plan: Plan | None = None,
) -> Iterator[Marker]:
    """A marker whose sandbox has passed the canary. `secrets` are paths that it must not read."""
    brief = assignment.brief
    packages = {p for name in brief.questions for p in answer_kind(brief, name).packages}
    packages.update(brief.libraries)
    if brief.variables:
        packages.update(ReferenceRun(assignment).with_snapshots().packages)
    secrets = [*assignment.secrets, *secrets]
    sandbox = Sandbox(assignment.rules, secrets, unconfined, packages, assignment.shelf)
    with contextlib.closing(sandbox.launcher):
        if not (plan or needs_worker(assignment)):
            plan = make_plan(assignment, hidden)  # while the servers start
        sandbox.verify(assignment.settings.limits)
        plan = plan or make_plan(assignment, hidden, sandbox.launcher)
        with contextlib.closing(
            staff_marker(assignment, plan, sandbox.launcher, pictures)
        ) as marker:
            yield marker


def staff_marker(
    assignment: Assignment, plan: Plan, launcher: Launcher, pictures: bool = False
) -> Marker:
    known: dict[str, KnownMistake] = {}

    def mistakes(question: Question, timed_out: bool) -> Iterator[KnownMistake]:
        """Each is run the first time that it is needed."""
        for each in assignment.mistakes:
            if each.question == question.name and each.loops == timed_out:
                if each.name not in known:
                    trace = hints.trace(run_mistake(assignment, launcher, question, each).outcomes)
                    known[each.name] = KnownMistake(each.name, each.text, each.tolerance, trace)
                yield known[each.name]

    signatures = {name: inspect.signature(each) for name, each in assignment.references.items()}
    reference = staff_code(assignment, assignment.home_of(signatures))
    run = ReferenceRun(assignment)
    snapshots = functools.cache(run.with_snapshots)
    stand_ins = StandIns(launcher, reference, signatures, plan.brief.limits, snapshots, run.is_pure)
    paint = Gallery(assignment.pictures).draw if pictures else None
    return Marker(plan, launcher, mistakes, stand_ins, paint)


@contextlib.contextmanager
def open_grader(assignment: Assignment, marker: Marker) -> Iterator[Callable[[Any], Result]]:
    yield functools.partial(grade, marker)


@contextlib.contextmanager
def open_task(assignment: Assignment, task: Task, **options: Any) -> Iterator[Callable[[Any], Any]]:
    """The task, ready to take submissions. `options` are for its marker."""
    with open_marker(assignment, **options) as marker, task(assignment, marker) as do:
        yield do


def grade(marker: Marker, files: dict[str, bytes]) -> Result:
    """Like `mark`, but a fault of ours or of a check becomes a result that has no score."""
    try:
        return marker.mark(files)
    except Exception:
        message = "The grader failed on this submission. That is not the student's fault."
        return Result("grader fault", message, attention=(traceback.format_exc(limit=-3),))


def run_mistake(
    assignment: Assignment, launcher: Launcher, question: Question, mistake: Mistake
) -> Run:
    limits = assignment.settings.limits
    if question.name in assignment.brief.variables:
        return _variables_mistakes(assignment, launcher, question)[mistake.name]
    code = staff_code(assignment, "mistakes")
    if partners := set(assignment.brief.partners.get(question.name, ())) - {question.name}:
        code = _with_module(code, assignment, home := assignment.home_of(partners))
        imports = Statement.of_module(f"from {home} import {', '.join(partners)}", "partners")
        code.opening.modules["mistakes"] = [*code.opening.modules["mistakes"], imports]
    # It may import the whole reference, and that may take as long as any file.
    free = limits.file_seconds if assignment.brief.variables else 0
    run = Run(question, code.for_question(question, mistake.name), _limits(limits, mistake), free)
    return run.finish(Loader(launcher, limits, free))


def _limits(limits: Limits, mistake: Mistake) -> Limits:
    return replace(limits, call_seconds=_LOOPING_MISTAKE_SECONDS) if mistake.loops else limits


@functools.lru_cache(maxsize=1)
def _variables_mistakes(
    assignment: Assignment, launcher: Launcher, question: Question
) -> dict[str, Run]:
    """One run of the reference serves all of a question's."""
    mistakes = [each for each in assignment.mistakes if each.question == question.name]
    code = _reference_with(assignment, mistakes).for_question(question, question.name)
    limits, runs, worker = assignment.settings.limits, {}, None
    loader = Loader(launcher, limits, limits.statement_seconds)
    try:
        for each in mistakes:
            own = dataclasses.replace(
                code, reading=replace(code.reading, snapshot=f"as {each.name}")
            )
            run = runs[each.name] = Run(question, own, _limits(limits, each), limits.file_seconds)
            run.worker = worker
            run.put_all(loader)
            worker = run.worker
    finally:
        if worker:
            worker.kill()
    return runs


def _reference_with(assignment: Assignment, mistakes: list[Mistake]) -> Code:
    """The reference up to the question's check, where each mistake in turn replaces the answer.

    A variable's mistake is given the names that it asks for, and returns the wrong value: a dict
    of them, if the question is not named after one.
    """
    question = mistakes[0].question
    code = _with_module(ReferenceRun(assignment).code(question), assignment, "mistakes")
    statements = code.opening.modules[MAIN]
    end = [each.snapshot for each in statements].index(code.reading.snapshot)
    added = [Statement.of_module("_right = dict(globals())", "mistake")]
    for number, each in enumerate(mistakes):
        value = f"__import__('mistakes').{each.name}"
        if assignment.brief.questions[question] is None:
            value += f"(*__import__('copy').deepcopy([{', '.join(positional(each.function))}]))"
        is_name = assignment.reference.binds(question)
        text = f"{question} = {value}" if is_name else f"globals().update({value})"
        swap = Statement.of_module(f"globals().update(_right); {text}", "mistake")
        added.append(replace(swap, binds=statements[end].binds, number=-2 - number))
        added.append(replace(statements[end], snapshot=f"as {each.name}"))
    code.opening.modules[MAIN] = [*statements[:end], *added]
    return code


def _with_module(code: Code, assignment: Assignment, module: str) -> Code:
    """A copy that can import this module of the staff's, and so obeys no rules."""
    more = staff_code(assignment, module).opening.modules
    modules = code.opening.modules | {
        n: s for n, s in more.items() if n not in code.opening.modules
    }
    return dataclasses.replace(code, opening=replace(code.opening, modules=modules, rules=None))


@functools.lru_cache(maxsize=16)
def staff_code(assignment: Assignment, module: str) -> Code:
    """This module of the assignment, with those of the others that it imports."""
    modules: dict[str, list[Statement]] = {}
    packages: set[str] = set()
    waiting = [module]
    for name in waiting:
        path, source = assignment.modules.sources[name]
        modules[name] = [Statement.of_module(source, path)]
        imported = imported_packages(ast.parse(source))
        packages |= imported
        waiting += sorted(imported & assignment.modules.sources.keys() - set(waiting))
    data = unshelved(assignment.provided, assignment.shelf.names)
    return Code("", Open(modules, data), Reading("quick", {}, tuple(packages)))
