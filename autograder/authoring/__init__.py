"""All that the author of an assignment imports."""

from autograder.authoring import plots
from autograder.authoring.checks import check, mistake, picture
from autograder.authoring.judges import (
    Wrong,
    any_order,
    as_array,
    as_indices,
    as_list,
    as_number,
    as_parts,
    at_least,
    at_most,
    close,
    compare,
)

__all__ = [
    "Wrong",
    "any_order",
    "as_array",
    "as_indices",
    "as_list",
    "as_number",
    "as_parts",
    "at_least",
    "at_most",
    "check",
    "close",
    "compare",
    "mistake",
    "picture",
    "plots",
]
