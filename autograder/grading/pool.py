"""Grade many submissions, on this machine's cores or on a cluster."""

import contextlib
import itertools
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, TypeVar

from autograder.course import Assignment
from autograder.course.planning import make_plan, needs_worker
from autograder.data.errors import UserError
from autograder.data.results import Result
from autograder.grading.staff import Task, open_grader, open_task

Key = TypeVar("Key")
_JUDGE_DIED = Result("grader fault", "The process that was grading this submission died.")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def grade_all(
    assignment: Assignment,
    work: Iterable[tuple[Key, Any]],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    unconfined: bool = False,
    secrets: Sequence[Path] = (),
    task: Task = open_grader,
) -> Generator[tuple[Key, Any], None, None]:
    """Results in the order in which they finish. Work is read only as it is needed.

    Another `task` takes and gives what it likes, but a judge's death still comes as a `Result`.
    """
    work = iter(work)
    first = list(itertools.islice(work, 1))
    if not first:
        return
    work = itertools.chain(first, work)
    options: dict[str, Any] = dict(task=task, pictures=True, unconfined=unconfined, secrets=secrets)
    jobs = jobs or available_cores()
    if scheduler:
        from autograder.grading.cluster import grade_on_cluster

        yield from grade_on_cluster(scheduler, assignment, work, options)
    elif jobs == 1:
        with open_task(assignment, **options) as do:
            for key, files in work:
                yield key, do(files)
    else:
        if sys.platform == "linux" and not needs_worker(assignment):
            options["plan"] = make_plan(assignment)
        yield from _grade_in_parallel(lambda: _JudgeProcess(assignment, options), jobs, work)


def _grade_in_parallel(
    new_judge: Callable[[], "_JudgeProcess"], jobs: int, work: Iterator[tuple[Key, Any]]
) -> Iterator[tuple[Key, Any]]:
    """Each judge holds one submission at a time, so a slow one keeps nobody else waiting."""
    judges: list[_JudgeProcess] = []
    busy: dict[Any, Key] = {}

    def hand_out(connection: Connection | None) -> None:
        for key, files in itertools.islice(work, 1):
            if connection is None:
                judges.append(new_judge())
                connection = judges[-1].connection
            with contextlib.suppress(OSError):  # if it has died, reading will say so
                connection.send(files)
            busy[connection] = key

    try:
        for _ in range(jobs):
            hand_out(None)
        while busy:
            connection: Any
            for connection in wait(list(busy)):
                key = busy.pop(connection)
                try:
                    result = connection.recv()
                except (EOFError, OSError):
                    result, connection = _JUDGE_DIED, None
                if isinstance(result, UserError):
                    raise result
                hand_out(connection)
                yield key, result
    finally:
        for judge in judges:
            judge.process.terminate()
        for judge in judges:
            judge.process.join()
            judge.connection.close()


class _JudgeProcess:
    """A process with a marker. Where it is forked, it inherits the plan that was made once."""

    def __init__(self, assignment: Assignment, options: dict[str, Any]) -> None:
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self.connection, theirs = context.Pipe()
        arguments = (theirs, self.connection, assignment, options)
        self.process = context.Process(target=_serve, args=arguments)
        self.process.start()
        theirs.close()


def _serve(
    connection: Connection, other_end: Connection, assignment: Assignment, options: dict[str, Any]
) -> None:
    other_end.close()  # or this would never see the main process go
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with contextlib.suppress(EOFError, ConnectionError):
        try:
            with open_task(assignment, **options) as do:
                while True:
                    connection.send(do(connection.recv()))
        except UserError as error:
            connection.send(error)
