"""Two proofs that spare work: that code may share a worker, and that scratch code can't affect it.

Each accepts only what it knows to be safe. Refusing safe code costs time, and never a point.
"""

import ast
import re
from collections.abc import Collection, Iterable

from autograder.reading.definitions import is_stub
from autograder.reading.library import Module
from autograder.reading.quick import Selection
from autograder.reading.statements import Import, Parsed, imported_chains, is_constant, root

# Names by which code can change a library, or reach names that it does not spell.
_MEDDLING = re.compile(
    r"(exec|eval|globals|vars|locals|setattr|delattr|builtins|patch)$"
    r"|setrecursionlimit|set_int_max|set_printoptions|set_option"
    r"|__(?!(init|call|name|doc|module|qualname|file|annotations|future|\w*_?attributes"
    r"|firstlineno|classcell|classdictcell)__)"
)
# Names by which code uses files, or settings that outlast it.
_STATEFUL = re.compile(
    r"open|load|save|dump|read|imread|tofile|fromfile|fromregex|genfromtxt|memmap|getattr"
    r"|set(err|bufsize|_bit_generator|_cmap)|rc|style|register|switch_backend|xkcd|tzset"
)
_TIDY_PACKAGES = {
    *("numpy", "scipy", "matplotlib", "math", "cmath", "itertools", "functools", "operator"),
    *("collections", "copy", "typing", "fractions", "random", "statistics", "time", "__future__"),
}
# Code may call these and read those, but never hold a library's own table or module.
_TIDY_CALL = re.compile(
    r"(numpy(\.linalg|\.random)?|scipy\.(optimize|linalg|special)|matplotlib\.(pyplot|colors|lines)"
    r"|itertools\.chain|\w+)\.[A-Za-z]\w*|numpy\.\w+\.(outer|reduce|accumulate|at)"
)
_TIDY_VALUE = re.compile(
    r"(numpy|math)\.(pi|e|inf|nan|newaxis|ndarray|[cr]_|(u?int|float|bool)\w*)|typing\.[A-Z]\w*"
)
_CHANCE = re.compile(r"\b(random|time)\b")


def is_tidy(statements: Collection[Parsed]) -> bool:
    """Whether the statements use no file, and can leave no state outside their own module."""
    for statement in statements:
        if _meddles(statement) or any(map(_STATEFUL.match, statement.mentions)):
            return False
        if any(root(each) not in _TIDY_PACKAGES or "*" in each for each in statement.modules):
            return False
    return all(
        (_TIDY_CALL if is_called else _TIDY_VALUE).fullmatch(chain)
        for chain, is_called in imported_chains(statements)
    )


def stands_alone(selection: Selection, modules: Iterable[Module]) -> bool:
    """Whether running the rest of these modules could make no wrong answer right.

    That holds for tidy, plain functions and constants which are each defined once, which neither
    use chance nor catch exceptions, in files that leave the libraries as they are.
    """
    statements = [each for taken in selection.statements.values() for each in taken]
    everything = [each for module in modules for each in module.statements]
    names = {name for _, name in selection.needs}
    return (
        all(map(_is_plain_definition, statements))
        and all(_is_bound_once(module, name, statements) for module, name in selection.needs)
        and not any(_meddles(each) or each.binds_later & names for each in everything)
        and not any(_CHANCE.search(chain) for chain, _ in imported_chains(statements))
        and is_tidy(statements)
    )


def _meddles(statement: Parsed) -> bool:
    return statement.sets_attributes or any(map(_MEDDLING.match, statement.mentions))


def _is_plain_definition(statement: Parsed) -> bool:
    node = statement.node
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return is_constant(node.value)
    return isinstance(node, Import) or (statement.is_plain_function and not statement.catches)


def _is_bound_once(module: Module, name: str, taken: Collection[Parsed]) -> bool:
    """A stub, or the same import again, makes no second binding."""
    binders = [each for each in module.binders.get(name, ()) if not is_stub(each.node)]
    ways = {frozenset(each.modules) if isinstance(each.node, Import) else each for each in binders}
    return not binders or (len(ways) == 1 and any(each in taken for each in binders))
