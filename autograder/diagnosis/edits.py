"""The small edits of a student's statement, in rounds: the likeliest slips come first."""

import ast
import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from autograder.diagnosis import expression_edits as expressions
from autograder.diagnosis import statement_edits as statements
from autograder.diagnosis.sites import Edit, Site

_LIKELY_TOKENS = 4  # in place of one. The rarer ones wait for the next round
_MOST_PLACES = 4  # at which one slip is taken to be repeated

_Rule = Callable[[Site], Iterator[Edit]]
_ROUNDS: list[list[_Rule]] = [
    [statements.uncalled, lambda site: itertools.islice(expressions.tokens(site), _LIKELY_TOKENS)],
    [
        statements.branches,
        statements.postponements,
        statements.moves,
        expressions.variables,
        lambda site: itertools.islice(expressions.tokens(site), _LIKELY_TOKENS, None),
        expressions.formulas,
    ],
    [
        expressions.surplus,
        statements.updates,
        expressions.negations,
        statements.sharing,
        statements.refreshes,
    ],
    [
        functools.partial(expressions.steps, expressions.SHORT_STEPS),
        statements.guards,
        expressions.arguments,
        statements.omissions,
    ],
    [functools.partial(expressions.steps, expressions.LONG_STEPS), expressions.terms],
    [expressions.other_steps, expressions.locals_left_out],
]
ROUNDS = len(_ROUNDS)
SCREENED_ROUNDS = (0, 2)  # those with the fewest edits
PLAIN_ROUNDS = 4  # the later ones have so many edits that one might fit a few cases by chance


def edits_of(sites: list[Site], round_: int) -> Iterator[Edit]:
    """Each edit alone, and then the same edit at every place that it fits, if those are few."""
    alike: dict[object, list[Edit]] = defaultdict(list)
    for rule, site in itertools.product(_ROUNDS[round_], sites):
        for number, edit in enumerate(rule(site)):
            yield edit
            if isinstance(site.node, ast.expr) or rule is statements.uncalled:
                for within in (edit.spans, "anywhere"):
                    alike[rule, _top_of(site.node), number, edit.about, within].append(edit)
    for edits in {tuple(map(id, each)): each for each in alike.values()}.values():
        if 1 < len(edits) <= _MOST_PLACES:
            yield Edit.joined(edits)


def _top_of(node: Any) -> object:
    """Equal for nodes that have the same operator, name or value at their top."""
    match node:
        case ast.Call(function):
            return ast.Call, _top_of(function)
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
            return ast.Compare  # the first edit of each changes whether it is strict
        case ast.Compare(ops=[op, *_]) | ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.UnaryOp(op):
            return type(op)
        case ast.Name(word) | ast.Attribute(attr=word) | ast.Constant(word):
            return type(node), repr(word)
    return type(node)
