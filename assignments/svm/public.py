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

# The handout's two examples.
TRIANGLE = dict(X=np.array([[0.0, -2.0], [0.0, 0.0], [2.0, -1.0]]), y=np.array([-1, 1, 1]))
X1 = [0.934, 0.679, 0.758, 0.743, 0.392, 0.655, 0.171, 0.706, 0.032, 0.277]
X2 = [0.046, 0.097, 0.823, 0.695, 0.317, 0.950, 0.034, 0.439, 0.382, 0.766]
TEN_POINTS = dict(X=np.column_stack([X1, X2]), y=np.array([-1, -1, 1, -1, -1, 1, -1, -1, 1, 1]))
WIDEST = dict(w=np.array([-10.2186, 16.8225]), b=-5.0992)


@check("geometric_margin", points=0.25)
def margin_of_separating_lines():
    """Measures the distance to the nearest point."""
    return [LINE, TEN_POINTS | WIDEST]


@check("geometric_margin", points=0.25)
def margin_with_an_error():
    """Is negative when a point is misclassified."""
    return LINE | dict(b=-12.0)


@check("geometric_margin", points=0.25, unchanged=True)
def margin_keeps_arguments():
    """Leaves its arguments unchanged."""
    return LINE


@check("objective", points=0.5)
def objective_of_five_points():
    """Adds the cost of w to the cost of the points that are inside their margin."""
    return dict(X=X, y=Y, w=np.array([1.0, 0.5]), b=-2.0, C=4.0)


@check("objective", points=0.25, unchanged=True)
def objective_keeps_arguments():
    """Leaves its arguments unchanged."""
    return objective_of_five_points()


def read_model(got, name, size):
    """An answer such as (w, b), as a finite vector and a finite number."""
    vector, b = as_parts(got, 2)
    vector, b = as_array(vector, [size], name), as_array(as_number(b, "b"), [], "b")
    if not np.isfinite([*vector, b]).all():
        hint = (
            "Your answer contains NaN or infinity. Is there a mean of nothing, or too long a step?"
        )
        raise Wrong(f"{name} and b should be finite", hint)
    return vector, float(b)


def read_direction(got, size):
    """(w, b), scaled so that w has length 1."""
    w, b = read_model(got, "w", size)
    if not w.any():
        hint = "Your w is 0, which is no line. Did your solver give up? See what it reports."
        raise Wrong("w should not be zero", hint)
    length = np.hypot.reduce(w, initial=0)
    return w / length, b / length


def read_dual(got, y, C):
    alpha, b = read_model(got, "alpha", len(y))
    if alpha.min() < -1e-4 * C:
        hint = "Some of your alpha are negative. The label's sign does not belong in alpha."
        raise Wrong(f"alpha should not be negative, but reaches {alpha.min():.6g}", hint)
    if alpha.max() > C + 1e-4 * C:
        hint = "Some of your alpha exceed C. That cap is what makes the margin soft."
        raise Wrong(f"alpha should be at most C = {C:g}, but reaches {alpha.max():.6g}", hint)
    if abs(alpha @ y) > 1e-4 * C:
        hint = "Your alpha break the dual's equality constraint: both classes must weigh the same."
        raise Wrong(f"Σ alpha·y should be 0, but is {alpha @ y:.6g}", hint)
    return alpha, b


BIAS_HINT = "Your weights look right, but b does not. Which rows lie exactly on their margin?"
SOLVER_HINT = "Your answer is not the minimum. Check what you minimise, and when your solver stops."


def require_near(name, model, best, room, bias_room):
    """The room is wide enough for every answer within 1% on the triangle."""
    distance = np.abs(model[0] - best[0]).max()
    if distance > room:
        found, wanted = (np.round(vector, 4).tolist() for vector in (model[0], best[0]))
        raise Wrong(f"{name} is {found}, which is too far from the best, {wanted}", SOLVER_HINT)
    if abs(model[1] - best[1]) > bias_room:
        hint = BIAS_HINT if distance < room / 10 else SOLVER_HINT
        raise Wrong(f"b is {model[1]:.4g}, which is too far from the best, {best[1]:.4g}", hint)


def near_widest_line(got, expected):
    model, best = read_direction(got, 2), read_direction(expected, 2)
    require_near("scaled to length 1, w", model, best, room=0.03, bias_room=0.04)


def near_best_line(got, expected):
    require_near("w", read_model(got, "w", 2), expected, room=0.12, bias_room=0.04)


def near_best_dual(got, expected, y, C):
    require_near("alpha", read_dual(got, y, C), expected, room=0.08, bias_room=0.04)


@check("fit_hard_margin", points=1, judge=near_widest_line)
def hard_triangle():
    """Finds the widest margin for the handout's three points."""
    return TRIANGLE


@check("fit_hard_margin", points=0.25, judge=near_widest_line, unchanged=True)
def hard_keeps_arguments():
    """Leaves its arguments unchanged."""
    return TRIANGLE


@check("fit_soft_margin", points=0.5, judge=near_best_line)
def soft_triangle_large_c():
    """With C = 2, keeps the handout's three points on their margins."""
    return TRIANGLE | dict(C=2.0)


@check("fit_soft_margin", points=0.5, judge=near_best_line)
def soft_triangle_small_c():
    """With C = 0.5, lets one of the three points inside its margin."""
    return TRIANGLE | dict(C=0.5)


@check("fit_soft_margin", points=0.25, judge=near_best_line, unchanged=True)
def soft_keeps_arguments():
    """Leaves its arguments unchanged."""
    return soft_triangle_large_c()


def same_rows(got, expected, X):
    any_order(as_indices(got, len(X)), expected)


@check("support_vectors", points=0.25, judge=same_rows)
def support_on_and_inside():
    """Finds the rows on their margin, inside it and on the wrong side."""
    shifted = dict(X=X, y=Y, w=np.array([1.0, 1.0]), b=-3.75)
    return [shifted, TEN_POINTS | WIDEST | dict(tol=1e-3)]


@check("support_vectors", points=0.25, judge=same_rows)
def support_at_the_limit():
    """A row at exactly 1 + tol counts."""
    X = np.array([[0.5], [1.0], [2.0]])
    return dict(X=X, y=np.array([1, 1, 1]), w=np.array([1.0]), b=0.0, tol=0.0)


@check("support_vectors", points=0.25, judge=same_rows, unchanged=True)
def support_keeps_arguments():
    """Leaves its arguments unchanged."""
    return support_on_and_inside()[0]


@check("lift", points=0.25)
def lift_five_points():
    """Lifts five points from the plane into space."""
    return dict(X=X)


@check("lift", points=0.25, unchanged=True)
def lift_keeps_arguments():
    """Leaves its argument unchanged."""
    return lift_five_points()


@check("rbf_kernel", points=0.5)
def rbf_two_by_three():
    """Compares two points with three."""
    B = np.array([[1.0, 0.0], [1.0, 2.0], [-1.0, 1.0]])
    return dict(A=np.array([[1.0, 0.0], [0.0, 1.0]]), B=B, gamma=0.25)


@check("rbf_kernel", points=0.25, unchanged=True)
def rbf_keeps_arguments():
    """Leaves its arguments unchanged."""
    return rbf_two_by_three()


@check("fit_kernel", points=0.5, judge=near_best_dual)
def kernel_triangle_large_c():
    """With C = 2, solves the dual for the handout's three points."""
    K = np.array([[5.0, 1.0, 3.0], [1.0, 1.0, 1.0], [3.0, 1.0, 6.0]])
    return dict(K=K, y=TRIANGLE["y"], C=2.0)


@check("fit_kernel", points=0.75, judge=near_best_dual)
def kernel_triangle_small_c():
    """With C = 0.5, finds b although one alpha is at its cap."""
    return kernel_triangle_large_c() | dict(C=0.5)


@check("fit_kernel", points=0.25, judge=near_best_dual, unchanged=True)
def kernel_keeps_arguments():
    """Leaves its arguments unchanged."""
    return kernel_triangle_large_c()


@check("kernel_scores", points=0.25)
def scores_of_two_queries():
    """Scores two queries against three training examples."""
    K_query = np.array([[1.0, 0.5, 0.25], [0.0, 2.0, 1.0]])
    return dict(K_query=K_query, alpha=np.array([1.0, 3.0, 2.0]), y=np.array([1, -1, 1]), b=0.5)


@check("kernel_scores", points=0.25, unchanged=True)
def scores_keep_arguments():
    """Leaves its arguments unchanged."""
    return scores_of_two_queries()


def boundary_drawn(got, X, w, b):
    if plots.has_line(got, w, b, X):
        return
    hint = "Every point of the boundary must satisfy w·x + b = 0. Try one of yours by hand."
    if w[1] == 0:
        hint = "When w[1] is 0 the lines are vertical. Try a point of each of yours by hand."
    raise Wrong("the line w·x + b = 0 is not drawn", hint)


def margins_drawn(got, X, w, b):
    missing = [score for score in (-1, 1) if not plots.has_line(got, w, b - score, X)]
    if missing:
        hint = "The margins are where the score is -1 and +1. Try a point of each by hand."
        raise Wrong(f"the line w·x + b = {missing[0]:+} is not drawn", hint)


@check("plot_margins", points=0.25, judge=plots.classes_apart)
def plot_classes():
    """Draws the two classes apart."""
    return dict(X=X, y=Y, w=np.array([1.0, 0.5]), b=-1.25)


@check("plot_margins", points=0.25, judge=boundary_drawn)
def plot_boundary():
    """Draws the line w·x + b = 0."""
    return plot_classes()


@check("plot_margins", points=0.25, judge=margins_drawn)
def plot_both_margins():
    """Draws the lines at scores -1 and +1."""
    return plot_classes()


@check("plot_margins", points=0.25, judge=plots.axis_labels)
def plot_labels():
    """Labels both axes."""
    return plot_classes()


def lines_and_classes(got, X, y, w, b):
    plots.classes_apart(got, X, y)
    boundary_drawn(got, X, w, b)
    margins_drawn(got, X, w, b)


@check("plot_margins", points=0.25, judge=lines_and_classes, unchanged=True)
def plot_keeps_arguments():
    """Leaves its arguments unchanged."""
    return plot_classes()
