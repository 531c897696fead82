"""What Otter and Gradescope are given, and whether it fits Gradescope's default container."""

import importlib.metadata
import json
import re
import sysconfig

import autograder
from autograder.course import Assignment
from autograder.course.assignment import pack_release
from autograder.course.planning import make_plan
from autograder.data.errors import UserError
from autograder.data.versions import distribution
from autograder.marking import loader
from autograder.marking.plan import Plan
from autograder.marking.stand_ins import side_memory_mb
from autograder.release import handout, template
from autograder.student import layout

# What its code import, each with the versions that will do if this machine's can't be had.
_PACKAGES = dict.fromkeys([*layout.PACKAGES, "python-calamine", "python-dateutil", "pyyaml"], "")
_PACKAGES |= {"py-landlock": "<0.2", "pyseccomp": "<0.2"}
_OTTER_CONFIG = {"plugins": ["autograder.hosts.otter_plugin.Plugin"], "show_hidden": True}
_PUBLISHED_VERSION = re.compile(r"\d+(\.\d+)*(\.post\d+)?(?=\+|$)")
SECONDS = 580  # of its 10 minutes; the rest is for Gradescope to collect the results
_CPUS = 0.5
_MEMORY_MB = 768

_OWN_SECONDS = 15  # to start, to answer the cases, and to run the known mistakes
_CASE_SECONDS = 0.2  # a try in a shared worker, and what falls between the meter's ticks
_OWN_MEMORY_MB = 250  # the judge and its fork servers


def build(assignment: Assignment) -> dict[str, bytes]:
    """The zip's files, by path."""
    require_fit(assignment)
    packages = _PACKAGES | dict.fromkeys(map(distribution, handout.extra_packages(assignment)), "")
    texts = {
        "setup.sh": template("setup.sh", python=sysconfig.get_python_version()),
        "run_autograder": template("run_autograder", seconds=SECONDS),
        "requirements.txt": "".join(f"{name}{_pin(name) or packages[name]}\n" for name in packages),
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


def require_fit(assignment: Assignment) -> None:
    plan, limits = make_plan(assignment), assignment.settings.limits
    advice = f"under [limits] in assignments/{assignment.name}/settings.toml"
    if (seconds := worst_cpu_seconds(plan) / _CPUS) > SECONDS:
        raise UserError(
            f"nothing was released, because a submission that used all its time would take "
            f"{seconds:.0f} s on Gradescope's half a CPU, where it has {SECONDS} s. "
            f"Lower question_seconds or follow_through_seconds {advice}"
        )
    if (memory := _OWN_MEMORY_MB + limits.memory_mb + side_memory_mb(limits)) > _MEMORY_MB:
        raise UserError(
            f"nothing was released, because a submission that used all its memory would take "
            f"{memory} MB on Gradescope, where it has {_MEMORY_MB} MB. Lower memory_mb {advice}"
        )


def worst_cpu_seconds(plan: Plan) -> float:
    limits, count = plan.brief.limits, len(plan.questions)
    # The last second run may start as the time runs out. Stand-ins have a question's time too.
    second_runs = limits.follow_through_seconds + min(count, 2) * limits.question_seconds
    cases = sum(len(question.cases) for question in plan.questions)
    fixed = _OWN_SECONDS + loader.READ_SECONDS + cases * _CASE_SECONDS
    return fixed + count * limits.question_seconds + second_runs
