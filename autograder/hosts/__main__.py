"""`python -m autograder.hosts HOST FOLDER` grades a folder laid out as that host does it.

It prints the host's results as JSON. If the grader is at fault it prints none and exits with 1,
so that no score is made up.
"""

import contextlib
import json
import os
import stat
import sys
from pathlib import Path

from msgspec.structs import replace

from autograder.course import Assignment
from autograder.course.assignment import unpack_release
from autograder.data.errors import UserError
from autograder.data.results import CheckResult, Failure, QuestionResult, Result
from autograder.data.text import printable
from autograder.grading.staff import open_marker
from autograder.hosts import formats
from autograder.lms import Refused, read_files
from autograder.sandbox.reach import find_reach

# The metadata holds the previous submission's results, hidden ones too.
_SECRETS = ("source", "submission", "results", "submission_metadata.json")


def grade(folder: Path) -> tuple[Result, Result]:
    """The result, and what its public checks alone give. A fault of the grader's is raised."""
    assignment = unpack_release(folder / "source")
    try:
        files = read_files(folder / "submission")
    except Refused as refusal:
        return _with_no_points(Result("refused", str(refusal)), assignment)
    secrets = [folder / name for name in _SECRETS]
    if _only_modes_keep_secrets():
        for path in map(Path, find_reach(secrets, assignment.rules.allowed).secrets):
            path.chmod(path.stat().st_mode & stat.S_IRWXU)
    with open_marker(assignment, secrets=secrets) as marker:
        program = marker.reader.read(files)
        if program.status != "graded":
            return _with_no_points(Result(program.status, program.message), assignment)
        result = marker.result_of(runs := marker.runs_of(program))
        runs.forget_hidden()
        public = tuple(marker.mark_question(runs, each) for each in marker.plan.questions)
    return result, replace(result, questions=public)


def _only_modes_keep_secrets() -> bool:
    """Without Landlock, root confines a worker by making it another user."""
    if sys.platform != "linux":
        return False
    from autograder.sandbox import landlock

    return os.geteuid() == 0 and bool(landlock.why_unavailable())


def _with_no_points(result: Result, assignment: Assignment) -> tuple[Result, Result]:
    failure = Failure("not attempted", "Nothing to grade.")
    questions = {name: list[CheckResult]() for name in assignment.brief.questions}
    for checks, public in ((assignment.public_checks, True), (assignment.hidden_checks, False)):
        for check in checks:
            failed = CheckResult(check.name, check.text, check.points, public, failure)
            questions[check.question].append(failed)
    listed = [QuestionResult(name, tuple(checks)) for name, checks in questions.items()]
    result = replace(result, questions=tuple(listed))
    return result, result


def main(host: str, folder: str) -> None:
    try:
        with contextlib.redirect_stdout(sys.stderr):  # a check may print
            result, public = grade(Path(folder))
    except UserError as error:
        sys.exit(f"error: {error}")
    for doubt in result.attention:
        print(f"For the instructor: {printable(doubt)}", file=sys.stderr)
    if host == "otter":
        results = formats.for_otter(result.for_student())
    else:
        results = formats.for_gradescope(result.for_student(), public.for_student())
    print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main(*sys.argv[1:])
