"""The public checks: small enough to follow by hand.

A check of a True-or-False question always asks for both answers, so guessing earns nothing.
"""

import numpy as np

from autograder.authoring import Wrong, any_order, as_array, as_number, as_parts, check, close

# The handout's invented cars: price and engine power, and whether each is a family car.
CARS = np.array([[26.0, 150], [12, 120], [20, 110], [44, 140], [32, 130], [24, 200], [48, 70]])
FAMILY = np.array([1, -1, 1, -1, 1, -1, -1])

# Integers, with three features and with one. Some values are negative.
IN_SPACE = dict(X=np.array([[1, -4, 0], [3, -2, 2], [2, -3, 5]]), y=np.array([1, 1, -1]))
ON_A_LINE = dict(X=np.array([[0], [4], [9]]), y=np.array([-1, 1, -1]))

corners = close(parts=("lo", "hi"))  # those of G depend on each other
each_corner = close(parts={"lo": 1, "hi": 1})


def labelled(points, *labels):
    """One case for each labeling of these points."""
    return [dict(X=np.array(points, dtype=float), y=np.array(y)) for y in labels]


def lecture_data():
    """From Rui Kuang's supervised-learning lecture, University of Minnesota."""
    x1 = [0.934, 0.679, 0.758, 0.743, 0.392, 0.655, 0.171, 0.706, 0.032, 0.277]
    x2 = [0.046, 0.097, 0.823, 0.695, 0.317, 0.950, 0.034, 0.439, 0.382, 0.766]
    return dict(X=np.column_stack([x1, x2]), y=np.array([-1, -1, 1, -1, -1, 1, -1, -1, 1, 1]))


def all_rows(got, expected):
    try:
        any_order(got, expected)
    except Wrong as wrong:
        hint = "There must be 2^n different rows of n labels, and each label is -1 or +1."
        raise Wrong(wrong.detail, wrong.hint or hint, wrong.kind) from None


@check("labelings", points=0.5, judge=all_rows)
def label_few_points():
    """Lists the labelings of one point, of two and of three."""
    return [dict(n=1), dict(n=2), dict(n=3)]


@check("specific_rectangle", points=0.25, judge=each_corner)
def specific_cars():
    """Finds S for the family cars."""
    return dict(X=CARS, y=FAMILY)


@check("specific_rectangle", points=0.25, judge=each_corner)
def specific_other_shapes():
    """Works for three features and for one, for values of any sign, and for a single positive."""
    return [IN_SPACE, IN_SPACE | dict(X=IN_SPACE["X"] / 2), ON_A_LINE]


@check("specific_rectangle", points=0.25, judge=corners, unchanged=True)
def specific_keeps_arguments():
    """Leaves its arguments unchanged."""
    return specific_cars()


@check("general_rectangle", points=0.25, judge=corners)
def general_cars():
    """Finds G for the family cars, where there is only one."""
    return dict(X=CARS, y=FAMILY)


@check("general_rectangle", points=0.25, judge=corners)
def general_other_shapes():
    """Works for integers, with three features and with one."""
    return [IN_SPACE, ON_A_LINE]


def either_side(got):
    lo, hi = (as_array(part, [2], name) for part, name in zip(as_parts(got, 2), ("lo", "hi")))
    if any(lo != -np.inf) or not (np.allclose(hi, [5, np.inf]) or np.allclose(hi, [np.inf, 4])):
        raise Wrong("lo should be [-inf, -inf], and hi either [5, inf] or [inf, 4]")


@check("general_rectangle", points=0.25, judge=either_side)
def general_two_answers():
    """With a negative off one corner, either of two rectangles will do."""
    return labelled([[1, 1], [3, 2], [5, 4]], [1, 1, -1])


@check("general_rectangle", points=0.1, judge=corners)
def general_level_negatives():
    """Of two negatives that are level, one on the border stops no other side."""
    X, y = np.array([[0.0, 0], [0.5, 0.5], [0.75, 0.25], [0.75, 1.5]]), np.array([1, 1, -1, -1])
    return [dict(X=sign * X[:, ::order], y=y) for sign in (1, -1) for order in (1, -1)]


@check("general_rectangle", points=0.15, judge=corners)
def general_level_with_a_side():
    """A negative that is level with a side of S is in the way."""
    X, y = np.array([[1.0, 1], [3, 3], [5, 3], [1, 6]]), np.array([1, 1, -1, -1])
    return [dict(X=X, y=y), dict(X=-X, y=y)]


@check("general_rectangle", points=0.25, judge=corners, unchanged=True)
def general_keeps_arguments():
    """Leaves its arguments unchanged."""
    return general_cars()


@check("in_version_space", points=0.15)
def three_rectangles():
    """Tells a consistent rectangle from one that is too small and one that is too large."""
    lo, his = np.array([15.0, 90]), np.array([[35.0, 170], [30, 170], [50, 170]])
    return [dict(X=CARS, y=FAMILY, lo=lo, hi=hi) for hi in his]


@check("in_version_space", points=0.1)
def version_space_other_shapes():
    """Works for three features, for integers beside fractions, and with no positive."""
    box = dict(lo=np.array([0.5, -4.5, -0.5]), hi=np.array([3.5, -1.5, 2.5]))
    cuts_off_a_row = box | dict(lo=np.array([1.5, -4.5, -0.5]))
    between = dict(X=ON_A_LINE["X"], y=np.full(3, -1), lo=np.array([0.5]), hi=np.array([3.5]))
    wrong_rows = box | dict(y=np.array([1, -1, 1]))
    # A fraction alone decides each of these: of a row, of the upper corner, of the lower one.
    near = [([2.5], [1], [2]), ([-1], [-3], [-1.5]), ([1], [1.5], [3])]
    outside = [
        dict(X=np.array([x]), y=np.array([-1]), lo=np.array(lo), hi=np.array(hi))
        for x, lo, hi in near
    ]
    return [IN_SPACE | box, IN_SPACE | cuts_off_a_row, IN_SPACE | wrong_rows, between, *outside]


@check("in_version_space", points=0.25)
def border_is_inside():
    """A point on the border is inside, whichever its label."""
    one_negative = 1 - 2 * np.eye(4, dtype=int)
    cases = labelled([[0, 1], [2, 1], [1, 0], [1, 2]], [1, 1, 1, 1], *one_negative)
    return [case | dict(lo=np.zeros(2), hi=np.full(2, 2.0)) for case in cases]


@check("in_version_space", points=0.25, unchanged=True)
def three_rectangles_keeps_arguments():
    """Leaves its arguments unchanged."""
    return three_rectangles()[:2]


@check("rectangle_realizes", points=0.15)
def rectangle_two_data_sets():
    """A rectangle fits the family cars, and none fits the lecture's ten points."""
    return [dict(X=CARS, y=FAMILY), lecture_data()]


@check("rectangle_realizes", points=0.15)
def rectangle_without_positives():
    """With no positive the answer is True, though other labelings of the points fail."""
    return labelled([[0, 0], [1, 2], [3, 3]], [-1, -1, -1], [1, -1, 1])


@check("rectangle_realizes", points=0.1)
def rectangle_on_the_border():
    """A negative on the border of S is inside it, and one just beyond is not."""
    return [
        *labelled([[0, 0], [2, 2], [2, 1]], [1, 1, -1]),
        *labelled([[0, 0], [2, 2], [2.001, 1]], [1, 1, -1]),
    ]


@check("rectangle_realizes", points=0.1)
def rectangle_other_shapes():
    """Works for integers, with three features and with one."""
    return [IN_SPACE, ON_A_LINE, ON_A_LINE | dict(y=-ON_A_LINE["y"])]


@check("rectangle_realizes", points=0.25, unchanged=True)
def rectangle_keeps_arguments():
    """Leaves its arguments unchanged."""
    return rectangle_two_data_sets()


def separability(got, expected):
    if expected and as_number(got) == 0:
        hint = "You say False for rows that a half-space separates."
        raise Wrong("a half-space does separate these rows", hint)
    if not expected and as_number(got) == 1:
        hint = "You say True for rows that no half-space separates."
        raise Wrong("no half-space separates these rows", hint)
    close()(got, expected)


@check("halfspace_realizes", points=0.5, judge=separability)
def halfspace_on_a_line():
    """Decides three labelings of points on a line, and the lecture's ten points."""
    return [*labelled([[2], [1], [4]], [1, 1, -1], [-1, -1, 1], [-1, 1, 1]), lecture_data()]


@check("halfspace_realizes", points=0.5, judge=separability)
def halfspace_thin_gap():
    """Tells a gap of 0.001 from an overlap of 0.001."""
    return labelled([[0], [0.9], [0.901], [1]], [-1, -1, 1, 1], [-1, 1, -1, 1])


@check("halfspace_realizes", points=0.25, judge=separability)
def halfspace_special_cases():
    """Handles a single class, a point with both labels, and integers with three features."""
    return [*labelled([[1, 2], [0, 1], [1, 2]], [-1, -1, -1], [1, 1, 1], [1, 1, -1]), IN_SPACE]


@check("halfspace_realizes", points=0.25, judge=separability, unchanged=True)
def halfspace_keeps_arguments():
    """Leaves its arguments unchanged."""
    return halfspace_on_a_line()[1:3]


def threshold(X, y):
    """The family "+1 where x > t", on one feature."""
    x, y = np.ravel(X).astype(float), np.ravel(y)
    return x[y != 1].max(initial=-np.inf) < x[y == 1].min(initial=np.inf)


def at_most_two_positives(X, y):
    return np.sum(np.ravel(y) == 1) <= 2


def at_most_two_negatives(X, y):
    return np.sum(np.ravel(y) != 1) <= 2


def asks_properly(got, expected, calls, X):
    if not calls["realizes"]:
        hint = "For some points, you answer without asking the given realizes about any labeling."
        raise Wrong("realizes was never called", hint)
    for call in calls["realizes"]:
        y = as_array(call["y"], [len(X)], "the y that you give to realizes")
        if any(np.abs(y) != 1):
            raise Wrong(f"realizes was given {y}", "The labels for realizes must be -1 and +1.")
    close()(got, expected)


@check("shatters", points=0.25, judge=asks_properly)
def shatters_two_points():
    """Two points are shattered by one family and not by another."""
    X = np.array([[2.0], [1.0]])
    return [dict(X=X, realizes=at_most_two_positives), dict(X=X, realizes=threshold)]


@check("shatters", points=0.25, judge=asks_properly)
def shatters_one_class():
    """The labelings with only one class count too."""
    X = np.array([[2.0], [1.0], [3.0]])
    families = at_most_two_positives, at_most_two_negatives
    return [dict(X=X[:n], realizes=family) for family in families for n in (3, 1)]


@check("shatters", points=0.25, judge=asks_properly, unchanged=True)
def shatters_keeps_arguments():
    """Leaves its arguments unchanged."""
    return shatters_two_points()


def finite_points(got, n, d):
    points = as_array(list(got) if isinstance(got, (set, frozenset)) else got, (n, d))
    if not np.isfinite(points).all():
        raise Wrong("every coordinate should be finite", "A point cannot hold inf or NaN.")
    return points


@check("rectangle_witness", points=0.25, judge=lambda got: finite_points(got, 4, 2))
def rectangle_witness_form():
    """Form only: returns four points in the plane. A hidden check tries to shatter them."""
    return {}


@check("halfspace_witness", points=0.25, judge=lambda got, d: finite_points(got, d + 1, d))
def halfspace_witness_form():
    """Form only: returns d + 1 points. Hidden checks try to shatter them."""
    return [dict(d=2), dict(d=3)]


def some_count(got):
    count = as_number(got)
    if not (count == np.inf or (count >= 0 and count % 1 == 0)):
        raise Wrong("the answer should be a whole number, 0 or more, or np.inf")


@check("vc_dimension", points=0.25, judge=some_count)
def vc_dimension_form():
    """Form only: returns a count for each family. Hidden checks judge the values."""
    return [dict(family=family) for family in ("halfspace", "rectangle", "triangle", "1nn")]


@check("margin_vc_bound", points=0.5)
def wide_and_narrow_margins():
    """A wide margin sets the bound; with a narrow one, the dimension does."""
    return [
        dict(diameter=5.0, margin=2.0, d=100),
        dict(diameter=7, margin=3, d=100),
        dict(diameter=5.0, margin=0.3, d=10),
    ]


@check("margin_vc_bound", points=0.25)
def whole_ratio():
    """A ratio that is already whole is not rounded up."""
    return [dict(diameter=6.0, margin=2.0, d=100), dict(diameter=0.5, margin=0.5, d=9)]


@check("viable_functions", points=0.5)
def few_bits():
    """Counts functions of two and of three bits, from no example to a full truth table."""
    return [dict(d=2, n=1), dict(d=3, n=3), dict(d=2, n=0), dict(d=3, n=8)]


@check("viable_functions", points=0.25)
def many_bits():
    """Stays exact past the largest NumPy integer and the largest float."""
    return [dict(d=7, n=28), dict(d=11, n=48)]
