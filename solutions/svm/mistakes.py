"""Known wrong answers. A student whose outputs match one is shown its docstring."""

import numpy as np
import reference

from autograder.authoring import mistake

SOLVER = 0.03  # two solvers of the same wrong problem agree only this closely


@mistake("geometric_margin")
def functional_margin(X, y, w, b):
    """This is the functional margin, which grows with the scale of w. Turn it into a distance."""
    return np.min(y * (X @ w + b))


@mistake("geometric_margin")
def squared_length(X, y, w, b):
    """You divide by the squared length of w."""
    return functional_margin(X, y, w, b) / (w @ w)


@mistake("geometric_margin")
def unsigned_distance(X, y, w, b):
    """Your distances have no sign. A misclassified point must make the margin negative."""
    return np.min(np.abs(X @ w + b)) / np.linalg.norm(w)


@mistake("geometric_margin")
def full_width(X, y, w, b):
    """This is twice the margin. Measure from the boundary to the nearest point."""
    return 2 * reference.geometric_margin(X, y, w, b)


@mistake("geometric_margin")
def assumes_unit_scores(X, y, w, b):
    """The margin is 1/‖w‖ only if the nearest point scores exactly ±1. Measure it on the data."""
    return 1 / np.linalg.norm(w)


@mistake("objective")
def no_half(X, y, w, b, C):
    """The term for w is twice too large. Where is the ½?"""
    return reference.objective(X, y, w, b, C) + w @ w / 2


@mistake("objective")
def length_not_squared(X, y, w, b, C):
    """You charge for the length of w. The objective has its square."""
    return reference.objective(X, y, w, b, C) + (np.linalg.norm(w) - w @ w) / 2


@mistake("objective")
def mean_hinge(X, y, w, b, C):
    """You average the hinge losses. This objective adds them up."""
    return reference.objective(X, y, w, b, C / len(y))


@mistake("objective")
def penalised_bias(X, y, w, b, C):
    """You charge for the size of b too. Only w is penalised."""
    return reference.objective(X, y, w, b, C) + b**2 / 2


@mistake("objective")
def negative_hinge(X, y, w, b, C):
    """Points beyond their margin lower your objective. Each of them should cost exactly 0."""
    return w @ w / 2 + C * np.sum(1 - y * (X @ w + b))


def weights_without_bias(X, y, C):
    """With the mirror image of the data beside it, the best b is 0."""
    return reference.fit_soft_margin(np.vstack([X, -X]), np.append(y, -y), C / 2)[0]


def bias_as_a_weight(X, y, C):
    *w, b = weights_without_bias(np.column_stack([X, np.ones(len(X))]), y, C)
    return np.array(w), b


@mistake("fit_hard_margin")
def any_separating_line(X, y):
    """You return the perceptron's line. It separates the classes, but not by the widest margin."""
    w, b = np.zeros(X.shape[1]), 0.0
    while (wrong := np.flatnonzero(y * (X @ w + b) <= 0)).size:
        w, b = w + y[wrong[0]] * X[wrong[0]], b + y[wrong[0]]
    return w, b


@mistake("fit_hard_margin", tolerance=SOLVER)
def hard_bias_penalised(X, y):
    """Your line is pulled towards the origin, as if b were minimised along with w."""
    return bias_as_a_weight(X, y, np.inf)


@mistake("fit_hard_margin", tolerance=SOLVER)
def hard_bias_from_all_rows(X, y):
    """You average b over all the rows. Only the support vectors lie on their margin."""
    w, _ = reference.fit_hard_margin(X, y)
    return w, np.mean(y - X @ w)


@mistake("fit_hard_margin", tolerance=SOLVER)
def not_hard_enough(X, y):
    """Your margin is soft: with so small a C, points may enter a narrow margin."""
    return reference.fit_soft_margin(X, y, 100)


def misplaced_bias(K, y, C, choose):
    """The right alpha, with b chosen among the values that the support vectors suggest."""
    alpha, _ = reference.fit_kernel(K, y, C)
    return alpha, choose((y - K @ (alpha * y))[alpha > 1e-6])


@mistake("fit_kernel", tolerance=SOLVER)
def bias_from_all_support_vectors(K, y, C):
    """You average b over all support vectors. Those with alpha = C are not on their margin."""
    return misplaced_bias(K, y, C, np.mean)


@mistake("fit_kernel", tolerance=SOLVER)
def bias_from_first_support_vector(K, y, C):
    """Your b fits the first support vector alone. A row with alpha = C is not on its margin."""
    return misplaced_bias(K, y, C, lambda values: values[0])


def bias_of_free_rows(K, y, C, fallback):
    alpha, b = reference.fit_kernel(K, y, C)
    return alpha, b if np.any((alpha > 1e-6) & (alpha < C - 1e-6)) else fallback


@mistake("fit_kernel", tolerance=SOLVER)
def bias_from_no_rows(K, y, C):
    """Your b is NaN when no alpha lies strictly between 0 and C. The inequalities bound it."""
    return bias_of_free_rows(K, y, C, np.nan)


@mistake("fit_kernel", tolerance=SOLVER)
def bias_zero_without_free_rows(K, y, C):
    """Your b is 0 when no alpha lies strictly between 0 and C. It must satisfy the inequalities."""
    return bias_of_free_rows(K, y, C, 0.0)


@mistake("fit_kernel", tolerance=SOLVER)
def bias_left_at_zero(K, y, C):
    """Your b is always 0. The dual does not contain it, so it must be worked out from alpha."""
    return reference.fit_kernel(K, y, C)[0], 0.0


@mistake("fit_kernel", tolerance=SOLVER)
def bias_negated(K, y, C):
    """Your b has the wrong sign. Some texts subtract it from the score; here it is added."""
    alpha, b = reference.fit_kernel(K, y, C)
    return alpha, -b


@mistake("fit_kernel", tolerance=SOLVER)
def signed_alpha(K, y, C):
    """You return alpha times the labels. Return alpha itself, which is never negative."""
    alpha, b = reference.fit_kernel(K, y, C)
    return alpha * y, b


@mistake("fit_kernel", tolerance=SOLVER)
def dual_without_half(K, y, C):
    """The quadratic term of your dual is twice too large. Where is the ½?"""
    alpha, _ = reference.fit_kernel(2 * K, y, C)
    return alpha, np.mean((y - K @ (alpha * y))[(alpha > 1e-6) & (alpha < C - 1e-6)])


@mistake("fit_soft_margin", tolerance=SOLVER)
def soft_bias_from_all_support_vectors(X, y, C):
    """You average b over all support vectors, but some of them are inside their margin."""
    alpha, b = bias_from_all_support_vectors(X @ X.T, y, C)
    return (alpha * y) @ X, b


@mistake("fit_soft_margin", tolerance=SOLVER)
def soft_bias_from_first_support_vector(X, y, C):
    """Your b fits the first support vector alone, but that one may be inside its margin."""
    alpha, b = bias_from_first_support_vector(X @ X.T, y, C)
    return (alpha * y) @ X, b


@mistake("fit_soft_margin", tolerance=SOLVER)
def soft_bias_from_no_rows(X, y, C):
    """Your b is NaN when no row lies on its margin. The inequalities bound it."""
    alpha, b = bias_from_no_rows(X @ X.T, y, C)
    return (alpha * y) @ X, b


@mistake("fit_soft_margin", tolerance=SOLVER)
def soft_bias_penalised(X, y, C):
    """You penalise b as if it were a weight, which pulls the line towards the origin."""
    return bias_as_a_weight(X, y, C)


@mistake("fit_soft_margin", tolerance=SOLVER)
def soft_without_bias(X, y, C):
    """Your line passes through the origin. b must be learned too."""
    return weights_without_bias(X, y, C), 0.0


@mistake("fit_soft_margin", tolerance=SOLVER)
def soft_no_half(X, y, C):
    """Your solver charges twice too much for w, as if C were halved. Where is the ½?"""
    return reference.fit_soft_margin(X, y, C / 2)


@mistake("fit_soft_margin", tolerance=SOLVER)
def soft_mean_hinge(X, y, C):
    """Your solver averages the hinge losses, as if C were n times smaller. Add them up."""
    return reference.fit_soft_margin(X, y, C / len(y))


@mistake("fit_soft_margin", tolerance=SOLVER)
def soft_ignores_c(X, y, C):
    """Your solver ignores C: it always acts as if C were 1."""
    return reference.fit_soft_margin(X, y, 1.0)


@mistake("support_vectors")
def only_on_the_margin(X, y, w, b, tol=1e-6):
    """You find only the rows on their margin. Those inside it, or misclassified, count too."""
    return np.flatnonzero(np.abs(y * (X @ w + b) - 1) <= tol)


@mistake("support_vectors")
def labels_ignored(X, y, w, b, tol=1e-6):
    """You find the rows between the margins. A row far out on the wrong side counts too."""
    return np.flatnonzero(np.abs(X @ w + b) <= 1 + tol)


@mistake("support_vectors")
def tolerance_ignored(X, y, w, b, tol=1e-6):
    """You ignore tol. A solver leaves its support vectors only nearly on their margin."""
    return reference.support_vectors(X, y, w, b, 0)


@mistake("support_vectors")
def strict_inequality(X, y, w, b, tol=1e-6):
    """You leave out a row at exactly 1 + tol. Look at the inequality again."""
    return np.flatnonzero(y * (X @ w + b) < 1 + tol)


@mistake("support_vectors")
def points_for_indices(X, y, w, b, tol=1e-6):
    """You return the points themselves. Return their row numbers."""
    return X[reference.support_vectors(X, y, w, b, tol)]


@mistake("support_vectors")
def tuple_of_indices(X, y, w, b, tol=1e-6):
    """Your indices are wrapped in a tuple, as np.where returns them. Take them out of it."""
    return (reference.support_vectors(X, y, w, b, tol),)


@mistake("lift")
def root_taken(X):
    """Your last column is each row's length. It should be the square of that."""
    return np.column_stack([X, np.linalg.norm(X, axis=1)])


@mistake("lift")
def square_of_the_sum(X):
    """You square the sum of each row. Square first, then add."""
    return np.column_stack([X, X.sum(axis=1) ** 2])


@mistake("lift")
def two_features_only(X):
    """Your code assumes two features. The new column must cover all of them."""
    return np.column_stack([X, X[:, 0] ** 2 + X[:, 1] ** 2])


def distances(A, B):
    return np.linalg.norm(A[:, None] - B, axis=2)


@mistake("rbf_kernel")
def distance_not_squared(A, B, gamma):
    """Your exponent has the distance. It needs the squared distance."""
    return np.exp(-gamma * distances(A, B))


@mistake("rbf_kernel")
def sigma_for_gamma(A, B, gamma):
    """You treat gamma as the width sigma of a Gaussian. Here it multiplies the squared distance."""
    return reference.rbf_kernel(A, B, 1 / (2 * gamma**2))


@mistake("rbf_kernel")
def sign_lost(A, B, gamma):
    """Your kernel grows with the distance. It should fall from 1 towards 0."""
    return reference.rbf_kernel(A, B, -gamma)


@mistake("rbf_kernel")
def transposed(A, B, gamma):
    """Your matrix is transposed. It needs one row for each row of A."""
    return reference.rbf_kernel(B, A, gamma)


@mistake("kernel_scores")
def scores_without_labels(K_query, alpha, y, b):
    """Your scores leave out the labels, so every training example votes for +1."""
    return K_query @ alpha + b


@mistake("kernel_scores")
def scores_without_bias(K_query, alpha, y, b):
    """Your scores leave out the bias."""
    return reference.kernel_scores(K_query, alpha, y, 0)


@mistake("kernel_scores")
def bias_inside_the_sum(K_query, alpha, y, b):
    """You add the bias once for each training example. It belongs outside the sum."""
    return reference.kernel_scores(K_query, alpha, y, b * len(y))


@mistake("kernel_scores")
def labels_for_scores(K_query, alpha, y, b):
    """You return predicted labels. Return the scores, before their sign is taken."""
    return np.sign(reference.kernel_scores(K_query, alpha, y, b))


@mistake("plot_margins")
def margins_one_unit_away(ax, X, y, w, b):
    """A margin is missing or misplaced. They lie where the score is -1 and +1."""
    reference.plot_margins(ax, X, y, w / np.linalg.norm(w), b / np.linalg.norm(w))


@mistake("plot_margins", also=["margins_one_unit_away"])
def bias_sign_flipped(ax, X, y, w, b):
    """No line in your plot has w·x + b = 0 all along it. Try a point of yours by hand."""
    reference.plot_margins(ax, X, y, w, -b)
