"""Put assignments through every test, under several seeds and on several cores."""

import contextlib
import dataclasses
import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

from autograder.audit.checks import try_constants, try_judges, try_repeats
from autograder.audit.mutation import Mutation
from autograder.audit.report import Report, Trial
from autograder.audit.submissions import try_alternatives, try_mistakes, try_reference, try_skeleton
from autograder.course import Assignment
from autograder.course.planning import make_plan
from autograder.data.errors import UserError
from autograder.grading.pool import available_cores
from autograder.grading.staff import open_marker, staff_marker
from autograder.marking.marker import Marker

DEFAULT_SEEDS = 3
_SEEDS_PER_TASK = 10
Test = Callable[[Assignment, Marker], Iterator[Trial]]
Trials = list[tuple[str, int, Trial]]


def audit(
    assignment: Assignment, quick: bool = False, seeds: int | None = None, unconfined: bool = False
) -> Report:
    """A quick audit makes no mutants and, unless told otherwise, tries the course's seed alone."""
    return audit_all([assignment], quick, seeds, unconfined, jobs=1)[0]


def audit_all(
    assignments: Sequence[Assignment],
    quick: bool = False,
    seeds: int | None = None,
    unconfined: bool = False,
    jobs: int | None = None,
) -> list[Report]:
    numbers = range(seeds or (1 if quick else DEFAULT_SEEDS))
    tasks = [
        (assignment, numbers[start : start + _SEEDS_PER_TASK], quick, unconfined)
        for assignment in assignments
        for start in numbers[::_SEEDS_PER_TASK]
    ]
    jobs = min(jobs or available_cores(), len(tasks))
    if jobs > 1:
        with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
            done = list(pool.map(_try_seeds, *zip(*tasks)))
    else:
        done = [_try_seeds(*task) for task in tasks]
    trials: dict[Assignment, Trials] = {assignment: [] for assignment in assignments}
    for (assignment, *_), found in zip(tasks, done):
        trials[assignment] += found
    return [Report(each.name, len(numbers), found, _notes(each)) for each, found in trials.items()]


def _try_seeds(assignment: Assignment, numbers: range, quick: bool, unconfined: bool) -> Trials:
    trials: Trials = []
    with contextlib.ExitStack() as stack:
        first, mutation = None, None
        for number in numbers:
            seed = f"{assignment.seed}/{number}" if number else assignment.seed
            reseeded = dataclasses.replace(assignment, seed=seed)
            try:
                plan = make_plan(reseeded, launcher=first.launcher if first else None)
            except UserError as error:
                trials.append(("reference", number, Trial("the checks", str(error))))
                continue
            if first is None:
                first = stack.enter_context(open_marker(reseeded, unconfined=unconfined, plan=plan))
                mutation = None if quick else Mutation(assignment)
            marker = staff_marker(reseeded, plan, first.launcher)
            marker.reader = first.reader
            found = _try(reseeded, marker, number, mutation)
            trials += [(test, number, trial) for test, trial in found]
    return trials


def _try(
    assignment: Assignment, marker: Marker, number: int, mutation: Mutation | None
) -> Iterator[tuple[str, Trial]]:
    (reference,) = _guarded(try_reference, assignment, marker)
    yield "reference", reference
    tests: dict[str, Test] = {
        "alternatives": try_alternatives,
        "constants": try_constants,
        "mistakes": try_mistakes,
    }
    if number == 0:  # what these find does not depend on the seed
        tests |= {"skeleton": try_skeleton, "judges": try_judges, "repeats": try_repeats}
    if mutation and not reference.problem:  # or every mutant would seem to be caught
        tests["mutants"] = mutation.try_mutants
    for name, test in tests.items():
        yield from ((name, trial) for trial in _guarded(test, assignment, marker))


def _guarded(test: Test, assignment: Assignment, marker: Marker) -> Iterator[Trial]:
    """A judge that breaks is a flaw to report, and no reason to leave the other tests out."""
    try:
        with assignment.blaming_author():
            yield from test(assignment, marker)
    except UserError as error:
        yield Trial("this test could not go on", str(error))


def _notes(assignment: Assignment) -> list[str]:
    try:
        covered = {check.question for check in assignment.hidden_checks}
        bare = [name for name in assignment.brief.functions if name not in covered]
        beside = [check for check in assignment.checks if check.beside]
    except UserError:  # already among the flaws
        return []
    return [
        *(
            f"{name} has no hidden check, so copying the public answers earns it all"
            for name in bare
        ),
        *(
            f"{check.origin}: {check.name} is weaker than the others. It runs beside the student's "
            "code, which could read it or fake its result"
            for check in beside
        ),
    ]
