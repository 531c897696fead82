"""What Otter and Gradescope are given: the engine, one assignment, and the scripts to run them."""

import importlib.metadata
import json
import re
import sysconfig
from pathlib import Path

import autograder
from autograder.course import Assignment
from autograder.hosts import container, released
from autograder.release import handout

# What its code import, each with the versions that will do if this machine's can't be had.
_PACKAGES = {
    "charset-normalizer": "",
    "matplotlib": "",
    "msgspec": "",
    "numpy": "",
    "pandas": "",
    "psutil": "",
    "py-landlock": "<0.2",
    "pyseccomp": "<0.2",
    "python-calamine": "",
    "python-dateutil": "",
    "pyyaml": "",
    "scipy": "",
    "tqdm": "",
}
_OTTER_CONFIG = {"plugins": ["autograder.hosts.otter_plugin.Plugin"], "show_hidden": True}
_PUBLISHED_VERSION = re.compile(r"\d+(\.\d+)*(\.post\d+)?(?=\+|$)")


def build(assignment: Assignment) -> dict[str, bytes]:
    """The zip's files, by path."""
    container.require_fit(assignment)
    packages = _PACKAGES | dict.fromkeys(handout.allowed_distributions(assignment), "")
    texts = {
        "setup.sh": _script("setup.sh"),
        "run_autograder": _script("run_autograder"),
        "requirements.txt": "".join(f"{name}{_pin(name) or packages[name]}\n" for name in packages),
        "otter_config.json": json.dumps(_OTTER_CONFIG, indent=1),
        "tests/README.txt": "Otter needs this folder. The checks are run by its plugin.\n",
    }
    files = {name: text.encode() for name, text in texts.items()}
    return files | released.pack(assignment) | handout.package(autograder.HOST_LAYERS)


def _script(name: str) -> str:
    text = (Path(__file__).with_name("scripts") / name).read_text("utf-8")
    text = text.replace("@PYTHON@", sysconfig.get_python_version())
    return text.replace("@SECONDS@", str(container.SECONDS))


def _pin(distribution: str) -> str:
    """The version that the audit ran with, unless it is one that no index would have."""
    try:
        version = _PUBLISHED_VERSION.match(importlib.metadata.version(distribution))
    except importlib.metadata.PackageNotFoundError:
        return ""
    return f"=={version[0]}" if version else ""
