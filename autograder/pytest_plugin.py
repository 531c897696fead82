"""`pytest assignments/NAME --submission=FILE`: a course's checks as pytest items, for staff.

pytest loads this module in every project on the machine, so it imports nothing until it is used.
"""

import contextlib
from pathlib import Path

import pytest

_FILES = {"assignments": "public.py", "solutions": "hidden.py"}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("numgrade")
    group.addoption("--submission", metavar="FILE", help="a script, notebook, folder or zip")
    group.addoption("--hidden", action="store_true", help="run the hidden checks too")
    group.addoption("--unconfined", action="store_true", help="run the code with no sandbox")


def pytest_configure(config: pytest.Config) -> None:
    targets = {argument: _target(argument) for argument in config.args}
    if config.option.help or not (config.option.submission or any(targets.values())):
        return
    from autograder.data.errors import UserError

    try:
        if not config.option.submission:
            raise UserError("say whose work to check: add --submission=FILE")
        _add_checks(config, {argument: folder for argument, folder in targets.items() if folder})
    except (UserError, OSError) as error:
        raise pytest.UsageError(str(error)) from None


def _target(argument: str) -> Path | None:
    """The folder `assignments/NAME` or `solutions/NAME` of a course that this argument means."""
    path = Path(argument.partition("::")[0]).resolve()
    folder = path.parent if path.name in _FILES.values() else path
    is_in_course = folder.parent.name in _FILES and (folder.parents[1] / "course.toml").is_file()
    return folder if is_in_course else None


def _add_checks(config: pytest.Config, targets: dict[str, Path]) -> None:
    from autograder.course import find_course
    from autograder.data.errors import UserError
    from autograder.grading.staff import open_marker
    from autograder.lms import Refused, read_files
    from autograder.student.items import Checks
    from autograder.student.scorecard import Scorecard, points_by_question

    try:
        files = read_files(Path(config.option.submission))
    except Refused as refusal:
        raise UserError(str(refusal)) from None
    named = {(folder.parents[1], folder.name) for folder in targets.values()}
    if len(named) > 1:
        raise UserError("name one assignment at a time")
    root, name = named.pop() if named else (None, None)
    course = find_course(root)
    assignment = course.assignment(name or course.recognise(files))

    public, hidden = (course.root / side / assignment.name / file for side, file in _FILES.items())
    config.args[:] = list(targets) or [str(public)]
    with_hidden = config.option.hidden or hidden.parent in targets.values()
    if config.option.hidden and hidden.is_file() and hidden.parent not in targets.values():
        config.args.append(str(hidden))

    stack = contextlib.ExitStack()
    config.add_cleanup(stack.close)
    marker = stack.enter_context(
        open_marker(assignment, hidden=with_hidden, unconfined=config.option.unconfined)
    )
    unrun = {} if with_hidden else points_by_question(assignment.hidden_checks)
    card = Scorecard(marker, marker.reader.read(files), unrun)
    config.pluginmanager.register(Checks(card, {public: True, hidden: False}))
