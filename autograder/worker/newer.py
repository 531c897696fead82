"""In a student's own check, hide the names that this machine has and the grader's lacks."""

import gc
import importlib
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
        elif module in sys.stdlib_module_names and isinstance(
            owner := getattr(importlib.import_module(module), kind, None), type
        ):
            # A built-in type refuses `del`, so this goes to the table behind it.
            gc.get_referents(vars(owner))[0].pop(attribute, None)
            sys._clear_type_cache()
        else:
            substitutes[name] = ABSENT
    return substitutes
