"""All that the author of an assignment imports."""

from autograder.authoring import plots
from autograder.authoring.checks import check, mistake, picture, test
from autograder.authoring.judges import Choice as choice
from autograder.authoring.judges import Table as table
from autograder.authoring.judges import any_order, at_least, at_most, close, compare, credit, out_of
from autograder.authoring.values import (
    Wrong,
    as_array,
    as_dict,
    as_indices,
    as_list,
    as_number,
    as_parts,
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
    "out_of",
    "picture",
    "plots",
    "table",
    "test",
]
