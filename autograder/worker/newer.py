"""In a student's own check, hide the names that this machine has and the grader's lacks."""

import fractions  # noqa: F401 (its class must exist for a method to be taken from it)
import gc
import sys
from collections.abc import Iterable
from typing import Any

from autograder.worker.substitutes import ABSENT


def hide(names: Iterable[str], submitted_builtins: dict[str, Any]) -> dict[str, object]:
    """Built-in names and methods go at once. What is returned substitutes for the rest."""
    substitutes = {}
    for name in names:
        home, _, attribute = name.rpartition(".")
        module, _, kind = home.rpartition(".")
        if home == "builtins":
            submitted_builtins.pop(attribute, None)
        elif isinstance(owner := getattr(sys.modules.get(module), kind, None), type):
            # A built-in type refuses `del`, so this goes to the table behind it.
            gc.get_referents(vars(owner))[0].pop(attribute, None)
            sys._clear_type_cache()
        else:
            substitutes[name] = ABSENT
    return substitutes
