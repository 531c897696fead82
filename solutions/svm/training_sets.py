"""Vetted training sets, which the seed disguises without changing the problem.

Random data is unfair both ways. Simplified SMO often stops early unless many support vectors lie
exactly on their margin, and that takes more than two features. And a wrong b often comes within 1%
of the least objective. tests/course/test_svm.py holds the conditions that these sets meet.

Each row is a label and its features. In the sets for a soft margin, the first two rows and the last
have alpha = C, so that a b taken from one of them is wrong.
"""

import numpy as np


def disguise(rng, table):
    """Shuffle the inner rows, turn or mirror the points, and perhaps swap the classes."""
    rows = np.vstack([table[:2], rng.permutation(table[2:-1]), table[-1:]])
    y, X = rows[:, 0].astype(int), rows[:, 1:]
    d = X.shape[1]
    if X.dtype.kind == "i":
        turn = rng.permutation(np.diag(rng.choice([-1, 1], d)))
    else:
        turn = np.linalg.qr(rng.normal(size=(d, d))).Q
    return dict(X=X @ turn, y=y * rng.choice([-1, 1]))


# Separable.
WIDE = np.array(
    [
        [1, 2, -2, -1, 1],
        [1, 0, 1, -1, 1],
        [1, 2, 2, -1, 0],
        [-1, 1, 0, -2, -2],
        [-1, 2, 0, 1, 0],
        [-1, 0, 3, 1, 0],
        [-1, -1, -2, -2, -3],
    ]
)

# Separable. Only d support vectors leave the line free to turn, so it matters which length of w is
# minimised; d + 1 would pin it down. There is no other row, on which simplified SMO could stall.
ROOMY = np.array([[1, 2, 1, 0], [-1, 0, 0, 1], [-1, 0, 0, -1]])

# Separable. The soft margin matches the hard one only from about C = 190.
NARROW = np.array(
    [
        [1, -0.005, 0.08, 0.03, 0.04, 0.145],
        [1, 0.09, -0.065, 0.105, 0.02, 0.04],
        [1, 0.04, 0.15, -0.015, 0.045, -0.04],
        [-1, 0.145, -0.045, -0.015, -0.085, 0.055],
        [-1, 0.03, 0.015, 0.03, -0.005, -0.08],
        [-1, -0.11, 0.02, -0.035, 0.015, 0.11],
        [-1, 0.105, -0.045, -0.065, 0.125, -0.035],
        [-1, -0.03, -0.03, -0.03, 0.1, -0.055],
    ]
)

# For C = 0.25.
SMALL_C = np.array(
    [
        [1, 0, 2, 1, 0, 0],
        [-1, 2, 1, 0, 1, -1],
        [1, 0, 3, 0, -2, 0],
        [1, 1, 0, 2, 3, 2],
        [-1, 0, -2, 1, -1, 2],
        [-1, 3, -1, 0, 0, 1],
        [-1, -2, -1, 2, -3, 0],
        [-1, 0, 0, 0, 1, -1],
        [-1, -2, -1, 0, 0, -1],
        [-1, 0, 0, 2, 0, -1],
        [1, 3, -2, 0, 2, 1],
    ]
)

# The same, after one point with both labels. The dual has no curvature along that pair.
WITH_TWINS = np.vstack([[1, 1, 0, 1, 0, 1], [-1, 1, 0, 1, 0, 1], SMALL_C])

# For C = 2.
MEDIUM_C = np.array(
    [
        [1, 0.2, 0.6, 0.1, 0.3, 0.2, -0.2],
        [-1, -0.2, 0.2, 0.1, 0.2, -0.1, 0.4],
        [1, 0.3, 0.3, 0.5, 0.5, 0.2, 0.4],
        [1, 0.4, 0.0, 0.2, 0.8, 0.5, 0.5],
        [-1, -0.1, -0.2, 0.1, -0.3, 0.9, 1.0],
        [-1, -0.7, -0.2, 1.0, 0.6, 0.0, -0.5],
        [-1, 0.2, 0.7, -0.5, -0.3, 0.7, -0.2],
        [-1, -0.6, 0.4, -0.7, 0.7, -0.5, 0.6],
        [-1, 0.5, 0.1, 0.0, 0.0, 0.1, -0.2],
        [-1, -0.3, 0.0, -0.1, 0.8, 0.6, -0.3],
        [-1, 0.7, -0.2, -0.4, 0.5, 0.4, -0.9],
        [1, 0.0, 0.7, -0.1, 0.2, 0.1, 0.9],
    ]
)

# For C = 10.
LARGE_C = np.array(
    [
        [1, -0.55, 0.1, -0.05, -0.15, 0.2],
        [-1, -0.2, 0.15, 0.05, 0.05, -0.1],
        [1, 0.3, -0.15, 0.3, 0.0, 0.3],
        [1, 0.0, 0.15, 0.15, 0.3, 0.1],
        [-1, -0.25, 0.2, -0.3, -0.15, 0.15],
        [-1, -0.05, -0.25, 0.1, 0.05, 0.0],
        [-1, 0.0, 0.1, -0.4, 0.1, 0.05],
        [-1, -0.5, -0.3, -0.3, -0.05, 0.3],
        [-1, -0.1, 0.25, 0.05, -0.05, -0.2],
        [-1, 0.1, 0.05, -0.25, -0.1, 0.2],
        [1, 0.05, 0.4, 0.0, 0.05, 0.15],
    ]
)

# For C = 2 and the RBF kernel with gamma = 0.5.
CURVED = np.array(
    [
        [1, 0.8, -1.6],
        [-1, 1.6, 0.3],
        [1, 0.6, 1.2],
        [1, 1.4, 2.4],
        [1, -1.3, 1.8],
        [-1, 0.0, -1.4],
        [-1, 1.3, -0.8],
        [-1, -0.5, -0.3],
        [-1, -0.8, -1.3],
        [-1, -0.4, 0.3],
        [-1, -1.4, -0.8],
        [-1, -1.7, 0.2],
        [-1, 1.8, -1.6],
        [1, 1.4, 0.0],
    ]
)
