"""Known wrong answers. A student whose outputs match one is shown its docstring.

No docstring may tell a witness or a VC dimension, nor in which direction a guess is off.
"""

import math

import numpy as np
import reference

from autograder.authoring import mistake


@mistake("labelings")
def zeros_and_ones(n):
    """Your labels are 0 and 1. The two classes are -1 and +1."""
    return (reference.labelings(n) + 1) // 2


@mistake("labelings")
def two_class_labelings_only(n):
    """You leave out the labelings in which all points have the same label. They count too."""
    return reference.labelings(n)[1:-1]


@mistake("specific_rectangle")
def around_all_rows(X, y):
    """Your rectangle goes around all the rows. S holds on to the positives only."""
    return X.min(axis=0), X.max(axis=0)


@mistake("specific_rectangle")
def along_the_wrong_axis(X, y):
    """You get one number per row. A corner has one number per feature: check your axis."""
    return X[y == 1].min(axis=1), X[y == 1].max(axis=1)


@mistake("specific_rectangle")
def upper_corner_starts_at_zero(X, y):
    """Your upper corner is never below 0. Features may be negative."""
    lo, hi = reference.specific_rectangle(X, y)
    return lo, np.maximum(hi, 0)


@mistake("general_rectangle")
def specific_for_general(X, y):
    """This is S. Its sides must move outward until negatives stop them."""
    return reference.specific_rectangle(X, y)


def stopped_by(X, y, is_in_the_way):
    """Each side of S moves to the nearest negative that is taken to be in its way."""
    lo, hi = reference.specific_rectangle(X, y)
    negatives = X[y == -1]
    beside = (lo <= negatives) & (negatives <= hi)
    walls = np.where(is_in_the_way(beside), negatives, np.nan)
    return (
        np.max(walls, axis=0, where=walls < lo, initial=-np.inf),
        np.min(walls, axis=0, where=walls > hi, initial=np.inf),
    )


@mistake("general_rectangle")
def sides_move_independently(X, y):
    """You move each side as if the others stayed at S, so negatives get in at the corners."""
    return stopped_by(X, y, lambda beside: (~beside).sum(axis=1, keepdims=True) == 1)


@mistake("general_rectangle")
def every_negative_stops_a_side(X, y):
    """Your sides stop at negatives that another side already keeps out. They can go further."""
    return stopped_by(X, y, np.ones_like)


@mistake("general_rectangle")
def ends_with_the_data(X, y):
    """Your rectangle ends where the data ends. A side that no negative stops is infinite."""
    lo, hi = reference.general_rectangle(X, y)
    return np.maximum(lo, X.min(axis=0)), np.minimum(hi, X.max(axis=0))


@mistake("general_rectangle")
def corners_of_integers(X, y):
    """You fail when X holds integers and a side is infinite. Integers cannot hold that."""
    return np.array(np.array(reference.general_rectangle(X, y)).tolist(), dtype=X.dtype)


@mistake("in_version_space")
def open_for_closed(X, y, lo, hi):
    """You treat a point on the border as outside. This rectangle is closed."""
    return np.all(((lo < X) & (hi > X)).all(axis=1) == (y == 1))


@mistake("in_version_space")
def one_feature_is_enough(X, y, lo, hi):
    """You count a point as inside when any one feature is in range. All of them must be."""
    return np.all(((lo <= X) & (hi >= X)).any(axis=1) == (y == 1))


@mistake("in_version_space")
def negatives_unchecked(X, y, lo, hi):
    """You check that the positives are inside, but not that the negatives are outside."""
    return reference.in_version_space(X[y == 1], y[y == 1], lo, hi)


@mistake("in_version_space")
def positives_unchecked(X, y, lo, hi):
    """You check that the negatives are outside, but not that the positives are inside."""
    return reference.in_version_space(X[y == -1], y[y == -1], lo, hi)


@mistake("rectangle_realizes")
def crashes_without_positives(X, y):
    """You fail when there is no positive. That labeling needs its own answer."""
    return reference.in_version_space(X, y, *reference.specific_rectangle(X, y))


@mistake("rectangle_realizes")
def false_without_positives(X, y):
    """You say False when there is no positive. A rectangle far from the data fits that labeling."""
    return 1 in y and reference.rectangle_realizes(X, y)


@mistake("rectangle_realizes")
def border_negatives_escape(X, y):
    """You treat a negative on the border as outside. These rectangles are closed."""
    if 1 not in y:
        return True
    lo, hi = reference.specific_rectangle(X, y)
    return not ((lo < X) & (hi > X)).all(axis=1)[y == -1].any()


def signed_rows(X, y, bias=True):
    return y[:, None] * np.column_stack([X, np.full(len(X), bias)])


def is_feasible(rows, least=1, bounds=(None, None)):
    from scipy.optimize import linprog

    return linprog(0 * rows[0], -rows, np.full(len(rows), -least), bounds=bounds).success


@mistake("halfspace_realizes")
def perceptron_gives_up(X, y):
    """You say False for classes that are separable but close together. The weights may have to be
    large, and a search that stops early proves nothing."""
    rows, w = signed_rows(X, y), np.zeros(X.shape[1] + 1)
    for _ in range(300):
        if all(rows @ w > 0):
            return True
        w += rows[np.argmax(rows @ w <= 0)]
    return False


@mistake("halfspace_realizes")
def no_bias(X, y):
    """Your boundary always passes through the origin. b is an unknown too."""
    return is_feasible(signed_rows(X, y, bias=False))


@mistake("halfspace_realizes")
def weights_never_negative(X, y):
    """Your w and b are never negative. Read what linprog assumes when it is given no bounds."""
    return is_feasible(signed_rows(X, y), bounds=(0, None))


@mistake("halfspace_realizes")
def zero_weights_pass(X, y):
    """You always say True. Would w = 0, with some b, pass your test? To a solver, 1e-9 is 0."""
    return is_feasible(signed_rows(X, y), least=0)


@mistake("halfspace_realizes")
def status_returned(X, y):
    """You return the solver's status, in which 0 means success. Return True or False."""
    return 0 if reference.halfspace_realizes(X, y) else 2


@mistake("shatters")
def any_for_all(X, realizes):
    """You say True although a labeling cannot be given. Shattering asks for every one."""
    return any(realizes(X, y) for y in reference.labelings(len(X)))


@mistake("shatters")
def one_class_skipped(X, realizes):
    """You skip the labelings with only one class. Not every family can give those."""
    return all(realizes(X, y) for y in reference.labelings(len(X))[1:-1])


@mistake("shatters")
def mirror_images_skipped(X, realizes):
    """You try only half of the labelings. A family may give y and yet not give -y."""
    return all(realizes(X, y) for y in reference.labelings(len(X)) if y[0] == 1)


@mistake("rectangle_witness")
def corners_of_a_square():
    """No rectangle gives one of the labelings of your points. Let shatters test them."""
    return [[0, 0], [0, 1], [1, 0], [1, 1]]


@mistake("halfspace_witness")
def points_on_a_line(d):
    """No half-space gives one of the labelings of your points. Let shatters test them."""
    return np.outer(np.arange(d + 1), np.ones(d))


@mistake("vc_dimension")
def plane_only(family, d=2):
    """Your answers ignore d. Think each family through for other numbers of features."""
    return reference.vc_dimension(family)


@mistake("vc_dimension")
def parameters_counted(family, d=2):
    """Your answer for triangles is wrong. Argue from shattered sets."""
    return 6 if family == "triangle" else reference.vc_dimension(family, d)


@mistake("margin_vc_bound")
def rounded_down(diameter, margin, d):
    """You round the ratio down. The bound takes its ceiling."""
    return min(int(diameter**2 / margin**2), d) + 1


@mistake("margin_vc_bound")
def whole_ratio_rounded_up(diameter, margin, d):
    """When the ratio is whole, your bound is 1 too high. A whole number is its own ceiling."""
    return min(int(diameter**2 / margin**2) + 1, d) + 1


@mistake("margin_vc_bound")
def ratio_not_squared(diameter, margin, d):
    """The diameter and the margin are both squared in the bound."""
    return min(math.ceil(diameter / margin), d) + 1


@mistake("margin_vc_bound")
def radius_for_diameter(diameter, margin, d):
    """You halve the diameter or double the margin. Both are full widths already."""
    return reference.margin_vc_bound(diameter / 2, margin, d)


@mistake("margin_vc_bound")
def dimension_ignored(diameter, margin, d):
    """Your bound grows without end as the margin shrinks. The dimension caps it."""
    return math.ceil(diameter**2 / margin**2) + 1


@mistake("viable_functions")
def int64_overflow(d, n):
    """Your large counts wrap around at 64 bits, as NumPy's integers do. Python's have no limit."""
    return np.power(2, 2**d - n)


@mistake("viable_functions")
def float_overflow(d, n):
    """You overflow on the largest counts. Floats end near 2^1024; Python's integers never do."""
    return int(math.pow(2, 2**d - n))


@mistake("viable_functions")
def one_function_per_example(d, n):
    """You remove one function per example. Each example rules out half of those that are left."""
    return 2**2**d - n
