"""The marker that staff use, with the hidden checks, the reference, mistakes and pictures."""

import ast
import contextlib
import functools
import inspect
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from autograder.answers import answer_kind
from autograder.authoring.checks import Mistake
from autograder.course import Assignment
from autograder.course.planning import make_plan
from autograder.data.messages import Open
from autograder.data.program import Reading, Statement
from autograder.data.results import Result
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

_LOOPING_MISTAKE_SECONDS = 0.1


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
    kinds = map(answer_kind, assignment.brief.questions.values())
    packages = {package for kind in kinds for package in kind.packages}
    sandbox = Sandbox(assignment.rules, [*assignment.secrets, *secrets], unconfined, packages)
    with contextlib.closing(sandbox.launcher):
        plan = plan or make_plan(assignment, hidden)  # while the servers start
        sandbox.verify(assignment.settings.limits)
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
    reference = staff_code(assignment, "reference")
    stand_ins = StandIns(launcher, reference, signatures, plan.brief.limits)
    paint = Gallery(assignment.pictures).draw if pictures else None
    return Marker(plan, launcher, mistakes, stand_ins, paint)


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
    code = staff_code(assignment, "mistakes").for_question(question, mistake.name)
    brief = replace(limits, call_seconds=_LOOPING_MISTAKE_SECONDS) if mistake.loops else limits
    return Run(question, code, brief).finish(Loader(launcher, limits))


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
    return Code("", Open(modules, assignment.provided), Reading("quick", {}, tuple(packages)))
