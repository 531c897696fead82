"""Lists and loops. Separability is decided in exact arithmetic, by Fourier-Motzkin elimination."""

from fractions import Fraction

INF = float("inf")


def labelings(n):
    if n == 0:
        return [[]]
    return [rest + [label] for label in (1, -1) for rest in labelings(n - 1)]


def rows_with(label, X, y):
    return [[float(value) for value in row] for row, own in zip(X, y) if own == label]


def specific_rectangle(X, y):
    columns = list(zip(*rows_with(1, X, y)))
    return [min(column) for column in columns], [max(column) for column in columns]


def general_rectangle(X, y):
    lo, hi = specific_rectangle(X, y)
    lo, hi = [side - 1e-9 for side in lo], [side + 1e-9 for side in hi]
    features = range(len(lo))
    for sides, sign in ((hi, 1), (lo, -1)):
        for j in reversed(features):
            stops = [
                sign * row[j]
                for row in rows_with(-1, X, y)
                if sign * row[j] >= sign * sides[j]
                and all(lo[i] < row[i] < hi[i] for i in features if i != j)
            ]
            sides[j] = sign * min(stops, default=INF)
    return lo, hi


def in_version_space(X, y, lo, hi):
    for row, label in zip(X, y):
        inside = all(low <= value <= high for low, value, high in zip(lo, row, hi))
        if inside != (label == 1):
            return False
    return True


def rectangle_realizes(X, y):
    if not rows_with(1, X, y):
        return True
    return in_version_space(X, y, *specific_rectangle(X, y))


def halfspace_realizes(X, y):
    rows = {
        frozenset([i]): [int(y[i]) * Fraction(float(v)) for v in [*X[i], 1]] for i in range(len(X))
    }
    for j in range(len(X[0]) + 1):
        above = [(sources, row) for sources, row in rows.items() if row[j] > 0]
        below = [(sources, row) for sources, row in rows.items() if row[j] < 0]
        rows = {sources: row for sources, row in rows.items() if row[j] == 0}
        for mine, one in above:
            for theirs, other in below:
                if len(mine | theirs) <= j + 2:  # a row made of more adds nothing (Chernikov)
                    rows[mine | theirs] = [b * one[j] - a * other[j] for a, b in zip(one, other)]
    return not rows  # each row that is left says 0 > 0


def shatters(X, realizes):
    rows = [list(row) for row in X]
    return not [labels for labels in labelings(len(X)) if not realizes(rows, labels)]


def rectangle_witness():
    return [(1, 0), (3, 1), (2, 3), (0, 2)]


def halfspace_witness(d):
    return [[t**power for power in range(1, d + 1)] for t in range(1, d + 2)]


def vc_dimension(family, d=2):
    if family == "halfspace":
        return d + 1
    if family == "rectangle":
        return d + d
    return 7 if family == "triangle" else INF


def margin_vc_bound(diameter, margin, d):
    bound = 0
    while bound < d and bound * margin * margin < diameter * diameter:
        bound += 1
    return bound + 1


def viable_functions(d, n):
    count = 1
    for _ in range(2**d - n):
        count *= 2
    return count
