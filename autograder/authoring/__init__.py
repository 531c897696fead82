"""All that the author of an assignment imports."""

from autograder.authoring import plots
from autograder.authoring.checks import check, mistake, picture, test
from autograder.authoring.judges import (
    Choice as choice,
    Table as table,
    Wrong,
    as_dict,
    credit,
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
    "as_dict",
    "as_indices",
    "as_list",
    "as_number",
    "as_parts",
    "at_least",
    "at_most",
    "check",
    "choice",
    "close",
    "compare",
    "credit",
    "mistake",
    "picture",
    "plots",
    "table",
    "test",
]
