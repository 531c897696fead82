"""What Otter and Gradescope are given, and whether it fits Gradescope's container."""

import importlib.metadata
import json
import re
import shlex
import sysconfig

import autograder
from autograder.course import Assignment
from autograder.course.assignment import pack_release
from autograder.course.planning import make_plan
from autograder.data.versions import distribution
from autograder.marking import loader
from autograder.marking.plan import Plan
from autograder.marking.stand_ins import side_memory_mb
from autograder.release import handout, template
from autograder.student import layout

_PACKAGES = [*layout.PACKAGES, "python-calamine", "python-dateutil", "pyyaml", "babel"]
_OTTER_CONFIG = {"plugins": ["autograder.hosts.otter_plugin.Plugin"], "show_hidden": True}
_PUBLISHED_VERSION = re.compile(r"\d+(\.\d+)*(\.post\d+)?(?=\+|$)")
_COLLECTING_SECONDS = 20  # that Gradescope needs for itself
_OWN_SECONDS = 15  # to start, to answer the cases, and to run the known mistakes
_CASE_SECONDS = 0.2  # a try in a shared worker, and what falls between the meter's ticks
_OWN_MEMORY_MB = 250  # the judge and its fork servers


def build(assignment: Assignment, unfit: str = "") -> dict[str, bytes]:
    """The zip's files, by path. If it is `unfit` for Gradescope, its set-up there says why."""
    set_up = template("setup.sh", python=sysconfig.get_python_version())
    if unfit:
        refusal = shlex.quote(f"Not for Gradescope: {unfit}.")
        set_up = f"#!/usr/bin/env bash\necho {refusal} >&2\nexit 1\n"
    packages = dict.fromkeys([*_PACKAGES, *map(distribution, handout.extra_packages(assignment))])
    texts = {
        "setup.sh": set_up,
        "run_autograder": template("run_autograder", seconds=_seconds(assignment)),
        "requirements.txt": "".join(f"{name}{_pin(name)}\n" for name in packages),
        "otter_config.json": json.dumps(_OTTER_CONFIG, indent=1),
        "tests/README.txt": "Otter needs this folder. The checks are run by its plugin.\n",
    }
    files = {name: text.encode() for name, text in texts.items()}
    return files | pack_release(assignment) | handout.package(autograder.HOST_LAYERS)


def _pin(name: str) -> str:
    """The version that the audit ran with, unless it is one that no index would have."""
    try:
        version = _PUBLISHED_VERSION.match(importlib.metadata.version(name))
    except importlib.metadata.PackageNotFoundError:
        return ""
    return f"=={version[0]}" if version else ""


def _seconds(assignment: Assignment) -> int:
    return round(60 * assignment.settings.gradescope.minutes) - _COLLECTING_SECONDS


def why_unfit(assignment: Assignment) -> str:
    """Empty if no submission can run past Gradescope's limits, and so be left with no result."""
    plan, limits = make_plan(assignment), assignment.settings.limits
    container = assignment.settings.gradescope
    settings = f"assignments/{assignment.name}/settings.toml"
    if (seconds := worst_cpu_seconds(plan) / min(container.cpus, 1)) > _seconds(assignment):
        return (
            f"a submission that used all its time would take {seconds:.0f} s on Gradescope's "
            f"{container.cpus:g} CPU, where it has {_seconds(assignment)} s. In {settings}, lower "
            "the seconds under [limits], or raise minutes or cpus under [gradescope] "
            "and on Gradescope"
        )
    # The reference runs beside the student's code, and is taken to need no more than a stand-in.
    data_mb = sum(map(len, assignment.files.values())) >> 20
    memory = _OWN_MEMORY_MB + data_mb + limits.memory_mb + side_memory_mb(limits)
    if memory > container.memory_mb:
        return (
            f"a submission that used all its memory would take {memory} MB on Gradescope, where "
            f"it has {container.memory_mb} MB. In {settings}, lower memory_mb under [limits], or "
            "raise it under [gradescope] and on Gradescope"
        )
    return ""


def worst_cpu_seconds(plan: Plan) -> float:
    limits, count = plan.brief.limits, len(plan.questions)
    # The last second run may start as the time runs out. Stand-ins have a question's time too.
    second_runs = limits.follow_through_seconds + min(count, 2) * limits.question_seconds
    cases = sum(len(question.cases) for question in plan.questions)
    fixed = _OWN_SECONDS + loader.READ_SECONDS + cases * _CASE_SECONDS
    # The first run of the file and the last. The reference's own are taken to be quick.
    file_runs = 2 * limits.file_seconds if plan.brief.variables else 0
    return fixed + count * limits.question_seconds + second_runs + file_runs
