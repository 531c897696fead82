"""Find the top-level statements that only show something. In a notebook they take most of the time.

Only what is known to change nothing is left out. Keeping a statement costs time, and never a point.
"""

import ast
from collections import defaultdict
from collections.abc import Collection, Sequence

from autograder.reading.statements import Definition, Import, Parsed, dotted, root

_DRAWING_PACKAGES = ("matplotlib", "seaborn")
_DRAWING_METHODS = """
    plot hist boxplot scatter bar barh box kde density line pie area imshow legend grid axhline
    axvline colorbar suptitle tight_layout show set_title set_xlabel set_ylabel set_xlim
    set_ylim set_xticks set_yticks set_xticklabels set_yticklabels set_xscale set_yscale
"""
_LOOKING_METHODS = """
    head tail describe info value_counts unique nunique isna isnull notna corr groupby
    mean median std min max sum count size round sort_values sort_index select_dtypes drop dropna
    flatten ravel format
"""
_DRAWS = frozenset(_DRAWING_METHODS.split())
_LOOKS = _DRAWS | frozenset(_LOOKING_METHODS.split())
_BUILTINS = frozenset({"print", "display", "len", "round", "range", "enumerate", "zip", "str"})
_PLAIN_STATEMENTS = (ast.Expr, ast.Assign, ast.For)


def only_shown(
    statements: Sequence[Parsed], asked: Collection[str], everything: Sequence[Parsed]
) -> set[Parsed]:
    """Those of one module's that can be left out.

    `asked` are the names that the checks read, and `everything` is all the submission's code.
    """
    imports = [pair for each in everything for pair in each.imports]
    drawers = {name for name, origin in imports if root(origin) in _DRAWING_PACKAGES}
    own = _own_names(everything)
    shown = {each for each in statements if _only_shows(each, drawers - own, own)}
    if "*" in drawers or any(_draws(each, drawers) for each in _making(asked, everything, shown)):
        return set()  # an answer may be a plot, to which later statements add
    while True:
        read = set(asked).union(*(each.reads for each in everything if each not in shown))
        if not (wanted := {each for each in shown if each.binds & read}):
            return shown
        shown -= wanted


def _making(
    asked: Collection[str], everything: Sequence[Parsed], shown: set[Parsed]
) -> set[Parsed]:
    """The statements on which these names' values rest."""
    setting = defaultdict(set)
    for each in everything:
        for name in each.binds if each in shown else each.binds | each.changes:
            setting[name].add(each)
    names, found = list(asked), set[Parsed]()
    for name in names:
        for each in setting.pop(name, set()) - found:
            found.add(each)
            names += each.reads
    return found


def _draws(statement: Parsed, drawers: set[str]) -> bool:
    callees = (node.func for node in ast.walk(statement.node) if isinstance(node, ast.Call))
    methods = (each.attr for each in callees if isinstance(each, ast.Attribute))
    return bool(statement.reads & drawers) or not _DRAWS.isdisjoint(methods)


def _own_names(statements: Sequence[Parsed]) -> set[str]:
    """The student's variables, functions and methods, which may do anything if they are called."""
    names = {name for each in statements if not each.imports for name in each.binds}
    classes = [each.node for each in statements if isinstance(each.node, ast.ClassDef)]
    return names | {
        f".{m.name}" for each in classes for m in each.body if isinstance(m, Definition)
    }


def _only_shows(statement: Parsed, drawers: set[str], own: set[str]) -> bool:
    if isinstance(statement.node, Import):
        return statement.binds <= drawers and bool(statement.binds)
    if not isinstance(statement.node, ast.Expr) and not _draws(statement, drawers):
        return False
    for node in ast.walk(statement.node):
        match node:
            case ast.Call(callee) if not _is_harmless(callee, drawers, own):
                return False
            case ast.keyword("inplace" | "out" | None):
                return False
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                return False
            case ast.stmt() if not isinstance(node, _PLAIN_STATEMENTS):
                return False
    return True


def _is_harmless(callee: ast.expr, drawers: set[str], own: set[str]) -> bool:
    if root(dotted(callee)) in drawers:
        return True
    if isinstance(callee, ast.Attribute):
        return callee.attr in _LOOKS and f".{callee.attr}" not in own
    return isinstance(callee, ast.Name) and callee.id in _BUILTINS - own
