"""Confinement on macOS, by `sandbox-exec`. Whether it holds is for the canary to say."""

import json
import sys
from pathlib import Path

from autograder.sandbox.reach import Reach

_SYSTEM = (
    "/System",
    "/Library/Frameworks",
    "/opt/homebrew",
    "/usr/local/Cellar",
    "/private/var/db",
)


def wrapper(reach: Reach, folder: Path) -> list[str]:
    def beneath(*paths: object) -> str:
        return " ".join(f"(subpath {json.dumps(str(path), ensure_ascii=False)})" for path in paths)

    python = beneath(*(Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)))
    # Of two rules that match, the later one wins.
    profile = f"""
        (version 1)
        (deny default)
        (allow sysctl-read file-read-metadata)
        (allow process-exec {python})
        (allow file-read* (literal "/" "/dev/urandom") {python} {beneath(*_SYSTEM, *reach.roots)})
        (deny file-read-data {beneath("/var/empty", *reach.secrets)})
        (allow file-read* file-write* (literal "/dev/null") {beneath(folder)})
    """
    return ["/usr/bin/sandbox-exec", "-p", profile]
