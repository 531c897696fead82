"""Hidden checks. Students see their titles and hints, so those tell no witness and no dimension.

Every check of a True-or-False question holds cases with both answers.
"""

import numpy as np
import reference
from public import all_rows, asks_properly, each_corner, finite_points, labelled, separability

from autograder.authoring import Wrong, as_array, as_parts, check

SHAPES = [(12, 2), (14, 4), (5, 5), (7, 1)]


@check("labelings", points=0.5, judge=all_rows)
def label_any_number(rng):
    """Works for one point, and for many."""
    return [dict(n=1), dict(n=int(rng.integers(4, 7))), dict(n=9)]


def shuffled(rng, X, y):
    order = rng.permutation(len(X))
    return dict(X=np.asarray(X)[order], y=np.asarray(y)[order])


def ranked(rng, X):
    """Integers in the same order as X. No two rows share a coordinate, so none is on a border."""
    return 4 * X.argsort(axis=0).argsort(axis=0) + rng.choice([-300, 200], X.shape[1])


def boxed(rng, n, d, positives=3):
    """Positives in a box, and negatives that are each beyond one of its sides at least."""
    X = rng.uniform(-1, 1, (n, d))
    for turn, row in enumerate(X[positives:]):
        row *= 2
        row[turn // 2 % d] = (-1) ** turn * rng.uniform(1.5, 3)
    return shuffled(rng, ranked(rng, X), np.where(np.arange(n) < positives, 1, -1))


def varied_shapes(rng):
    """Fractions, integers, a square, one column, one positive and one row."""
    first, *rest = (boxed(rng, *shape) for shape in SHAPES)
    return [first | dict(X=first["X"] / 32), *rest, boxed(rng, 6, 3, 1), boxed(rng, 1, 2, 1)]


@check("specific_rectangle", points=0.75, judge=each_corner)
def specific_any_shape(rng):
    """Works for any number of rows and features, with values of any sign, consistent or not."""
    X = rng.uniform(1, 2, (6, 2)) * [-1e5, 1e5]
    return [*varied_shapes(rng), with_intruder(rng, dict(X=X, y=np.ones(6, dtype=int)))]


def most_general(got, X, y):
    sides = np.array([as_array(part, X.shape[1:], "a corner") for part in as_parts(got, 2)])
    for row in X:  # a side within rounding of a row passes through it
        sides = np.where(np.abs(sides - row) <= 1e-6, row, sides)
    between = (sides[0] < X) & (sides[1] > X)
    inside = between.all(axis=1)
    if not inside[y == 1].all():
        hint = "A positive is outside your rectangle or on its border. G is open."
        raise Wrong("a positive is not strictly inside", hint)
    if inside[y == -1].any():
        hint = "A negative is inside your rectangle."
        raise Wrong("a negative is strictly inside", hint)
    for side, j in np.argwhere(np.isfinite(sides)):
        facing = np.delete(between, j, axis=1).all(axis=1)
        if sides[side, j] not in X[facing, j]:
            hint = "A side of your rectangle could move further out and let no negative in."
            raise Wrong(f"{('lo', 'hi')[side]}[{j}] can move outward", hint)


@check("general_rectangle", points=0.5, judge=most_general)
def general_any_shape(rng):
    """Works for any number of rows and features, and for integer data."""
    stopped_at_zero = np.array([[1, -1], [3, -3], [0, -2], [2, 0]]) * rng.integers(1, 9)
    return [*varied_shapes(rng), shuffled(rng, stopped_at_zero, [1, 1, -1, -1])]


@check("general_rectangle", points=0.5, judge=most_general)
def general_off_the_corners(rng):
    """Keeps out negatives that lie off the corners of S, and still cannot grow."""
    cases = []
    for d, negatives in ((2, 1), (2, 9), (3, 12)):
        outside = rng.choice([-1, 1], (negatives, d)) * rng.uniform(2, 3, (negatives, d))
        X = ranked(rng, np.vstack([rng.uniform(-1, 1, (3, d)), outside]))
        cases.append(shuffled(rng, X / 8, [1] * 3 + [-1] * negatives))
    return cases


@check("general_rectangle", points=0.25, judge=most_general)
def general_shared_coordinates(rng):
    """Handles negatives that are level with each other."""
    X = np.array([[0, 0], [2, 2], [4, 1], [4, 5]]) + rng.integers(5, 9)
    return [
        shuffled(rng, sign * X[:, ::order], [1, 1, -1, -1]) for sign in (1, -1) for order in (1, -1)
    ]


def around_positives(data):
    lo, hi = reference.specific_rectangle(**data)
    return data | dict(lo=lo - 0.5, hi=hi + 0.5)


def with_intruder(rng, data):
    """One more negative, strictly inside S."""
    lo, hi = reference.specific_rectangle(**data)
    return shuffled(rng, np.vstack([data["X"], (lo + hi) / 2]), [*data["y"], -1])


def fenced(rng, d=4):
    """Each side of S has a negative that no other side keeps out."""
    X = np.vstack([np.ones(d), -np.ones(d), 2 * np.eye(d), -2 * np.eye(d)])
    return shuffled(rng, X + rng.integers(5, 9, d), [1, 1] + [-1] * 2 * d)


@check("in_version_space", points=0.75)
def version_space_any_shape(rng):
    """Notices one wrong row, for any number of rows and features, and with a class absent."""
    cases = []
    for data in [*(boxed(rng, *shape) for shape in SHAPES), boxed(rng, 1, 3, 1), fenced(rng)]:
        right = around_positives(data)
        flip = np.where(np.arange(len(data["y"])) == 0, -1, 1)  # the first row, then the last
        cases += [right, right | dict(y=data["y"] * flip), right | dict(y=data["y"] * flip[::-1])]
    cases.append(right | dict(y=np.roll(right["y"], 1)))  # as many positives, but other ones
    far = dict(X=rng.uniform(3, 4, (3, 2)), lo=np.zeros(2), hi=np.array([5.0, 1.0]))
    cases += [far | dict(y=np.array(y)) for y in ([-1, -1, -1], [-1, 1, -1])]
    # Cutting off the fractions of a corner, or those of the rows, would bring a row in or out.
    whole = dict(X=rng.integers(3, 9) + np.arange(3)[:, None], y=np.array([-1, 1, -1]))
    cases.append(around_positives(whole))
    fractions = np.arange(3)[:, None] + rng.uniform(0.2, 0.8)
    cases.append(whole | dict(X=fractions, lo=np.array([1]), hi=np.array([2])))
    return [*cases, around_positives(with_intruder(rng, boxed(rng, 6, 3)))]


def on_each_side(rng):
    """Two positives, and a negative on each side of their rectangle in turn."""
    shift = rng.integers(5, 9, 2)
    sides = [0, 1], [2, 1], [1, 0], [1, 2]
    return [shuffled(rng, [[0, 0], [2, 2], side] + shift, [1, 1, -1]) for side in sides]


@check("rectangle_realizes", points=0.5)
def rectangle_any_shape(rng):
    """Works for any number of rows and features, and for integer data."""
    spoilt = [with_intruder(rng, boxed(rng, *shape)) for shape in SHAPES]
    return [*varied_shapes(rng), fenced(rng), *spoilt]


@check("rectangle_realizes", points=0.25)
def rectangle_borders(rng):
    """A closed rectangle cannot leave out a negative on its border, however near it can come."""
    twice = labelled([rng.uniform(1, 2, 2)] * 2, [1, -1])
    near = labelled([[0, 0], [1, 1], [1.001, 0.5], [0.5, -0.001]], [1, 1, -1, -1])
    return [*on_each_side(rng), *twice, *near]


def gap_of(rng, d, gap):
    """A negative at this distance below a face of the positives, turned to a random direction.

    If the gap is below 0, the negative is inside the positives' convex hull.
    """
    face = np.vstack([np.eye(d - 1), -np.ones(d - 1)])
    across = np.vstack([face, np.zeros((2, d - 1)), face[:1]])
    X = np.column_stack([across, [0] * d + [1, -gap, -1]])
    turn = np.linalg.qr(rng.normal(size=(d, d)))[0]
    return shuffled(rng, X @ turn + rng.uniform(0.3, 0.6, d), [1] * (d + 1) + [-1, -1])


@check("halfspace_realizes", points=0.75, judge=separability)
def halfspace_any_shape(rng):
    """Works in any dimension and direction, and for integer data."""
    cases = [gap_of(rng, d, gap) for d in (2, 3, 5) for gap in (0.8, -0.3)]
    # The diagonals cross, and no line along an axis or through the origin cuts the corner off.
    square = np.array([[1, 1], [3, 3], [1, 3], [3, 1]]) * rng.choice([-1, 1], 2)
    cases += [shuffled(rng, square, y) for y in ([1, 1, -1, -1], [1, -1, -1, -1], [-1, 1, 1, 1])]
    return [*cases, shuffled(rng, np.diag(rng.integers(1, 4, 4)), [1, -1, -1, 1])]


@check("halfspace_realizes", points=0.5, judge=separability)
def halfspace_thin_gaps(rng):
    """Tells a thin gap from a thin overlap, in any direction."""
    return [gap_of(rng, d, gap) for d in (2, 3) for gap in (1e-3, -1e-3)]


@check("halfspace_realizes", points=0.25, judge=separability)
def halfspace_edge_cases(rng):
    """Handles one class, one row, classes that touch and a point with both labels."""
    a, step = rng.integers(1, 4, (2, 2))
    return [
        *labelled([a, a + step, a - step], [1, 1, 1], [-1, -1, -1], [-1, 1, 1]),
        *labelled([a, -a, a], [1, -1, 1], [1, -1, -1]),
        *labelled([[0, 0]], [-1]),
    ]


def all_but(X, refused):
    """A family that gives every labeling of X but this one, whatever the order of the rows."""
    forbidden = positive_rows(X, refused)
    return dict(X=X, realizes=lambda X, y: positive_rows(X, y) != forbidden)


def positive_rows(X, y):
    y = as_array(y, [None], "the y that you give to realizes")
    X = as_array(X, [len(y), None], "the X that you give to realizes")
    return frozenset(map(tuple, X[y == 1].tolist()))


def anything(X, y):
    positive_rows(X, y)  # objects to arguments of the wrong shape
    return True


def tries_them_all(got, expected, calls, X):
    asks_properly(got, expected, calls, X)
    asked = {positive_rows(**call) for call in calls["realizes"]}
    if expected and sum(0 < len(rows) < len(X) for rows in asked) < 2 ** len(X) - 2:
        hint = "You answer True before you have asked realizes about every labeling."
        raise Wrong("some labelings were never tried", hint)


@check("shatters", points=0.75, judge=tries_them_all)
def shatters_any_family(rng):
    """Finds the one labeling that a family cannot give, and tries them all if there is none."""
    X = rng.normal(size=(3, 2))
    mixed = [y for y in reference.labelings(3) if abs(y.sum()) < 3]
    return [dict(X=rng.normal(size=(5, 1)), realizes=anything), *(all_but(X, y) for y in mixed)]


def shattered_by_rectangles(got):
    if not reference.shatters(finite_points(got, 4, 2), reference.rectangle_realizes):
        hint = "No rectangle gives one of the labelings of your points. Let shatters test them."
        raise Wrong("rectangles do not shatter these points", hint)


@check("rectangle_witness", points=0.75, judge=shattered_by_rectangles)
def rectangle_witness_is_shattered():
    """Rectangles shatter the points."""
    return {}


def shattered_by_halfspaces(got, d):
    """That is so exactly if the points are affinely independent, at whatever scale."""
    points = finite_points(got, d + 1, d)
    scaled = points / np.maximum(np.abs(points).max(axis=0), np.finfo(float).tiny)
    if np.linalg.matrix_rank(scaled[1:] - scaled[0], tol=1e-12) < d:
        hint = "No half-space gives one of the labelings of your points. Let shatters test them."
        raise Wrong("half-spaces do not shatter these points", hint)


@check("halfspace_witness", points=0.5, judge=shattered_by_halfspaces)
def halfspace_witness_in_the_plane():
    """Half-spaces shatter the points for d = 2."""
    return dict(d=2)


@check("halfspace_witness", points=0.75, judge=shattered_by_halfspaces)
def halfspace_witness_in_any_dimension():
    """Half-spaces shatter the points for other d."""
    return [dict(d=d) for d in (1, 3, 4, 5)]


def dimensions(rng, family):
    return [dict(family=family), *(dict(family=family, d=d) for d in (1, 3, rng.integers(4, 99)))]


@check("vc_dimension", points=0.5)
def dimension_of_halfspaces(rng):
    """The value for "halfspace"."""
    return dimensions(rng, "halfspace")


@check("vc_dimension", points=0.5)
def dimension_of_rectangles(rng):
    """The value for "rectangle"."""
    return dimensions(rng, "rectangle")


@check("vc_dimension", points=0.25)
def dimension_of_triangles():
    """The value for "triangle"."""
    return [dict(family="triangle"), dict(family="triangle", d=2)]


@check("vc_dimension", points=0.5)
def dimension_of_nearest_neighbour(rng):
    """The value for "1nn"."""
    return dimensions(rng, "1nn")


@check("margin_vc_bound", points=0.5)
def bound_on_either_side(rng):
    """Rounds the ratio up, and caps it at the dimension, however thin the margin."""
    whole, margin = int(rng.integers(10, 40)), rng.uniform(0.2, 0.8)
    ratios = [(whole + 0.2, 500), (whole + 0.8, 500), (whole + 0.5, whole), (1e12, 3), (1.5, 1)]
    return [dict(diameter=margin * ratio**0.5, margin=margin, d=d) for ratio, d in ratios]


@check("margin_vc_bound", points=0.25)
def bound_of_integers(rng):
    """Works when the diameter and the margin are integers."""
    return dict(diameter=3 * int(rng.integers(2, 9)) + 1, margin=3, d=99)


@check("viable_functions", points=0.5)
def any_number_of_examples(rng):
    """Works from no example to a full truth table."""
    return [dict(d=1, n=0), dict(d=4, n=16), dict(d=5, n=rng.integers(6, 20))]


@check("viable_functions", points=0.25)
def huge_counts(rng):
    """Stays exact for up to 11 bits."""
    return [dict(d=6, n=1), dict(d=9, n=rng.integers(99)), dict(d=11, n=rng.integers(49, 999))]
