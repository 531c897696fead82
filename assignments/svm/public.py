"""The public checks: small enough to follow by hand."""

import numpy as np

from autograder.authoring import (
    Wrong,
    any_order,
    as_array,
    as_indices,
    as_number,
    as_parts,
    check,
    plots,
)

X = np.array([[3.0, 2.0], [-1.0, -2.0], [2.0, 0.5], [0.5, 0.0], [1.0, 3.0]])
Y = np.array([1, -1, 1, -1, 1])
LINE = dict(X=X, y=Y, w=np.array([3.0, 4.0]), b=-5.5)
# Integer rows of three features, and one row of one feature with an integer weight.
OTHER_SHAPES = [
    dict(
        X=np.array([[1, 0, 2], [0, 1, -1], [2, 1, 0]]),
        y=np.array([1, -1, 1]),
        w=np.array([0.5, -1.5, 0.75]),
        b=0.25,
    ),
    dict(X=np.array([[0.75]]), y=np.array([-1]), w=np.array([-4]), b=0.5),
]

# The handout's two examples.
TRIANGLE = dict(X=np.array([[0.0, -2.0], [0.0, 0.0], [2.0, -1.0]]), y=np.array([-1, 1, 1]))
X1 = [0.934, 0.679, 0.758, 0.743, 0.392, 0.655, 0.171, 0.706, 0.032, 0.277]
X2 = [0.046, 0.097, 0.823, 0.695, 0.317, 0.950, 0.034, 0.439, 0.382, 0.766]
TEN_POINTS = dict(X=np.column_stack([X1, X2]), y=np.array([-1, -1, 1, -1, -1, 1, -1, -1, 1, 1]))
WIDEST = dict(w=np.array([-10.2186, 16.8225]), b=-5.0992)

ON_A_LINE = dict(X=np.array([[0], [2], [3]]), y=np.array([1, -1, -1]))
# Both alpha are C, and w is (0, 2). Every b from -2 to -1 is best.
BOTH_CAPPED = dict(X=np.array([[0.0, 0.5], [0.0, 1.0]]), y=np.array([-1, 1]), C=4.0)


@check("geometric_margin", points=0.15)
def margin_of_separating_lines():
    """Measures the distance to the nearest point."""
    return [LINE, TEN_POINTS | WIDEST]


@check("geometric_margin", points=0.1)
def margin_other_shapes():
    """Works for three features, one feature and one row, and for integers beside fractions."""
    return [OTHER_SHAPES[0] | dict(y=np.array([1, -1, -1])), OTHER_SHAPES[1]]


@check("geometric_margin", points=0.25)
def margin_with_an_error():
    """Is negative when a point is misclassified."""
    return LINE | dict(b=-12.0)


@check("geometric_margin", points=0.25, unchanged=True)
def margin_keeps_arguments():
    """Leaves its arguments unchanged."""
    return LINE


@check("objective", points=0.25)
def objective_of_five_points():
    """Adds the cost of w to the cost of the points that are inside their margin."""
    return dict(X=X, y=Y, w=np.array([1.0, 0.5]), b=-2.0, C=4.0)


@check("objective", points=0.25)
def objective_other_shapes():
    """Works for three features, one feature and one row, and for integers beside fractions."""
    misclassified = OTHER_SHAPES[1] | dict(y=np.array([1]))
    return [case | dict(C=0.5) for case in [*OTHER_SHAPES, misclassified]]


@check("objective", points=0.25, unchanged=True)
def objective_keeps_arguments():
    """Leaves its arguments unchanged."""
    return objective_of_five_points()


def read_model(got, name, size):
    """An answer such as (w, b), as a finite vector and a finite number."""
    vector, b = as_parts(got, 2)
    vector, b = as_array(vector, [size], name), as_array(as_number(b, "b"), [], "b")
    for part, value in ((name, vector), ("b", b)):
        if not np.isfinite(value).all():
            raise Wrong(f"{part} should be finite", f"Your {part} holds NaN or infinity.")
    return vector, float(b)


def read_direction(got, size):
    """(w, b), scaled so that w has length 1."""
    w, b = read_model(got, "w", size)
    if not w.any():
        hint = "Your w is 0, which is no line."
        raise Wrong("w should not be zero", hint)
    length = np.hypot.reduce(w, initial=0)
    return w / length, b / length


def read_dual(got, y, C):
    alpha, b = read_model(got, "alpha", len(y))
    if alpha.min() < -1e-4 * C:
        hint = "Some of your alpha are negative."
        raise Wrong(f"alpha should not be negative, but reaches {alpha.min():.6g}", hint)
    if alpha.max() > C + 1e-4 * C:
        hint = "Some of your alpha exceed C."
        raise Wrong(f"alpha should be at most C = {C:g}, but reaches {alpha.max():.6g}", hint)
    if abs(alpha @ y) > 1e-4 * C:
        hint = "Your alpha break the dual's equality constraint: both classes must weigh the same."
        raise Wrong(f"Σ alpha·y should be 0, but is {alpha @ y:.6g}", hint)
    return alpha, b


BIAS_HINT = (
    "On one training set at least, your boundary runs the right way but lies in the wrong place. "
    "Either b is worked out wrongly, or you solve a slightly different problem."
)
SOLVER_HINT = "Your answer is not within 1% of the best."
WEIGHTS_SHARE = 0.5  # of a check's points, if only b is wrong


def require_near(name, model, best, room, bias_room, share=WEIGHTS_SHARE):
    """The room is wide enough for every answer within 1% on these few points."""
    distance = np.abs(model[0] - best[0]).max()
    if distance > room:
        found, wanted = (np.round(vector, 4).tolist() for vector in (model[0], best[0]))
        raise Wrong(f"{name} is {found}, which is too far from the best, {wanted}", SOLVER_HINT)
    if abs(model[1] - best[1]) > bias_room:
        detail = f"b is {model[1]:.4g}, which is too far from the best, {best[1]:.4g}"
        if share and distance < room / 10:
            raise Wrong(detail, BIAS_HINT, credit=share)
        raise Wrong(detail, SOLVER_HINT)


def near_widest_line(got, expected, X):
    d = X.shape[1]
    model, best = read_direction(got, d), read_direction(expected, d)
    share = WEIGHTS_SHARE if d > 1 else 0  # with one feature, a direction is only a sign
    require_near("scaled to length 1, w", model, best, 0.03, 0.02 * np.abs(X).max(), share)


def near_best_line(got, expected):
    model = read_model(got, "w", len(expected[0]))
    require_near("w", model, expected, room=0.12, bias_room=0.04)


def near_best_dual(got, expected, y, C):
    require_near("alpha", read_dual(got, y, C), expected, room=0.08, bias_room=0.04)


def near_capped_line(got):
    require_near("w", read_model(got, "w", 2), ([0, 2], -1.5), room=0.4, bias_room=0.9)


def near_capped_dual(got, y, C):
    require_near("alpha", read_dual(got, y, C), ([C, C], -1.5), room=0.08, bias_room=0.9)


@check("fit_hard_margin", points=0.25, judge=near_widest_line)
def hard_triangle():
    """Finds the widest margin for the handout's three points."""
    return TRIANGLE


@check("fit_hard_margin", points=0.25, judge=near_widest_line)
def hard_moved_triangle():
    """Finds as wide a margin for the same points, moved away from the origin."""
    return TRIANGLE | dict(X=TRIANGLE["X"] + [4, 0])


@check("fit_hard_margin", points=0.25, judge=near_widest_line)
def hard_small_triangle():
    """Finds the narrow margin of the same points, 16 times closer together."""
    return TRIANGLE | dict(X=TRIANGLE["X"] / 16)


@check("fit_hard_margin", points=0.25, judge=near_widest_line)
def hard_on_a_line():
    """Works for one feature of integers, with a row that is no support vector."""
    return ON_A_LINE


@check("fit_hard_margin", points=0.25, judge=near_widest_line, unchanged=True)
def hard_keeps_arguments():
    """Leaves its arguments unchanged."""
    return TRIANGLE


@check("fit_soft_margin", points=0.25, judge=near_best_line)
def soft_triangle_large_c():
    """With C = 2, keeps the handout's three points on their margins."""
    return TRIANGLE | dict(C=2.0)


@check("fit_soft_margin", points=0.25, judge=near_best_line)
def soft_triangle_small_c():
    """With C = 0.5, lets one of the three points inside its margin."""
    return TRIANGLE | dict(C=0.5)


@check("fit_soft_margin", points=0.25, judge=near_best_line)
def soft_on_a_line():
    """Works for one feature of integers, with a row that is no support vector."""
    return ON_A_LINE | dict(C=1.2)


@check("fit_soft_margin", points=0.25, judge=near_capped_line)
def soft_both_inside():
    """Finds one of the best b when neither of two points has to lie on its margin."""
    return BOTH_CAPPED


@check("fit_soft_margin", points=0.25, judge=near_best_line, unchanged=True)
def soft_keeps_arguments():
    """Leaves its arguments unchanged."""
    return soft_triangle_large_c()


def same_rows(got, expected, X):
    any_order(as_indices(got, len(X)), expected)


@check("support_vectors", points=0.15, judge=same_rows)
def support_on_and_inside():
    """Finds the rows on their margin, inside it and on the wrong side."""
    shifted = dict(X=X, y=Y, w=np.array([1.0, 1.0]), b=-3.75)
    return [shifted, TEN_POINTS | WIDEST | dict(tol=1e-3)]


@check("support_vectors", points=0.1, judge=same_rows)
def support_other_shapes():
    """Works for three features and for one, for integers, and when there is no such row."""
    return OTHER_SHAPES


@check("support_vectors", points=0.25, judge=same_rows)
def support_at_the_limit():
    """A row at exactly 1 + tol counts."""
    X = np.array([[0.5], [1.0], [2.0]])
    return dict(X=X, y=np.array([1, 1, 1]), w=np.array([1.0]), b=0.0, tol=0.0)


@check("support_vectors", points=0.25, judge=same_rows, unchanged=True)
def support_keeps_arguments():
    """Leaves its arguments unchanged."""
    return support_on_and_inside()[0]


@check("lift", points=0.15)
def lift_five_points():
    """Lifts five points from the plane into space."""
    return dict(X=X)


@check("lift", points=0.1)
def lift_other_shapes():
    """Works for three features, one feature and one row, and for integers."""
    return [dict(X=case["X"]) for case in OTHER_SHAPES]


@check("lift", points=0.25, unchanged=True)
def lift_keeps_arguments():
    """Leaves its argument unchanged."""
    return lift_five_points()


@check("rbf_kernel", points=0.25)
def rbf_two_by_three():
    """Compares two points with three."""
    B = np.array([[1.0, 0.0], [1.0, 2.0], [-1.0, 1.0]])
    return dict(A=np.array([[1.0, 0.0], [0.0, 1.0]]), B=B, gamma=0.25)


@check("rbf_kernel", points=0.25)
def rbf_other_shapes():
    """Works for three features and for one row, and when only one array holds integers."""
    whole, halves = np.array([[1, 0, 1], [0, 1, -1]]), np.array([[0.5, 0.0, 1.5]])
    return [dict(A=whole, B=halves, gamma=1.5), dict(A=halves, B=whole, gamma=0.1)]


@check("rbf_kernel", points=0.25, unchanged=True)
def rbf_keeps_arguments():
    """Leaves its arguments unchanged."""
    return rbf_two_by_three()


@check("fit_kernel", points=0.5, judge=near_best_dual)
def kernel_triangle_large_c():
    """With C = 2, solves the dual for the handout's three points."""
    K = np.array([[5.0, 1.0, 3.0], [1.0, 1.0, 1.0], [3.0, 1.0, 6.0]])
    return dict(K=K, y=TRIANGLE["y"], C=2.0)


@check("fit_kernel", points=0.5, judge=near_best_dual)
def kernel_triangle_small_c():
    """With C = 0.5, finds b although one alpha is at its cap."""
    return kernel_triangle_large_c() | dict(C=0.5)


@check("fit_kernel", points=0.25, judge=near_capped_dual)
def kernel_both_capped():
    """Finds one of the best b when every alpha is at its cap."""
    return dict(K=np.array([[4, 8], [8, 16]]), y=np.array([-1, 1]), C=0.25)  # b as for BOTH_CAPPED


@check("fit_kernel", points=0.25, judge=near_best_dual, unchanged=True)
def kernel_keeps_arguments():
    """Leaves its arguments unchanged."""
    return kernel_triangle_large_c()


@check("kernel_scores", points=0.15)
def scores_of_two_queries():
    """Scores two queries against three training examples."""
    K_query = np.array([[1.0, 0.5, 0.25], [0.0, 2.0, 1.0]])
    return dict(K_query=K_query, alpha=np.array([1.0, 3.0, 2.0]), y=np.array([1, -1, 1]), b=0.5)


@check("kernel_scores", points=0.1)
def scores_other_shapes():
    """Works for a square matrix, for one query, and for integers beside fractions."""
    model = dict(alpha=np.array([0.25, 1.5]), y=np.array([1, -1]), b=-0.5)
    return [
        model | dict(K_query=np.array([[1, 2], [0, 3]])),
        model | dict(K_query=np.array([[0.5, 1.25]]), alpha=np.array([1, 3])),
    ]


@check("kernel_scores", points=0.25, unchanged=True)
def scores_keep_arguments():
    """Leaves its arguments unchanged."""
    return scores_of_two_queries()


def boundary_drawn(got, X, w, b):
    if not plots.has_line(got, w, b, X):
        hint = "No line in your plot has w·x + b = 0 all along it. Try a point of yours by hand."
        raise Wrong("the line w·x + b = 0 is not drawn", hint)


def margins_drawn(got, X, w, b):
    missing = [score for score in (-1, 1) if not plots.has_line(got, w, b - score, X)]
    if missing:
        hint = "A margin is missing or misplaced. They lie where the score is -1 and +1."
        raise Wrong(f"the line w·x + b = {missing[0]:+} is not drawn", hint)


def all_three_lines(got, X, w, b):
    boundary_drawn(got, X, w, b)
    margins_drawn(got, X, w, b)


def lines_and_classes(got, X, y, w, b):
    plots.classes_apart(got, X, y)
    all_three_lines(got, X, w, b)


@check("plot_margins", points=0.25, judge=lines_and_classes, unchanged=True)
def plot_keeps_arguments():
    """Leaves its arguments unchanged."""
    return dict(X=X, y=Y, w=np.array([1.0, 0.5]), b=-2.375)  # row 2 is misclassified


@check("plot_margins", points=0.1, judge=plots.classes_apart)
def plot_classes():
    """Draws the two classes apart, by their labels."""
    return plot_keeps_arguments()


@check("plot_margins", points=0.15, judge=boundary_drawn)
def plot_boundary():
    """Draws the line w·x + b = 0."""
    return plot_keeps_arguments()


@check("plot_margins", points=0.15, judge=margins_drawn)
def plot_both_margins():
    """Draws the lines at scores -1 and +1."""
    return plot_keeps_arguments()


@check("plot_margins", points=0.1, judge=plots.axis_labels)
def plot_labels():
    """Labels both axes."""
    return plot_keeps_arguments()


@check(
    "plot_margins",
    points=0.25,
    judge=plots.on_ax(plots.classes_apart, boundary_drawn, margins_drawn, plots.axis_labels),
)
def plot_on_ax():
    """Draws on ax, also when it is not pyplot's current axes."""
    return plot_keeps_arguments()


@check("plot_margins", points=0.25, judge=all_three_lines)
def plot_along_the_axes():
    """Draws vertical lines and horizontal ones."""
    return [dict(X=X, y=Y, w=np.array(w), b=-1.25) for w in ([1.25, 0.0], [0.0, 1.25])]
