"""No NumPy: sums, Horner's rule and Gaussian elimination on lists."""


def mse(y, y_pred):
    return sum((a - b) ** 2 for a, b in zip(y, y_pred)) / len(y)


def gradient(x, y, w1, w0):
    by_slope = by_intercept = 0
    for a, b in zip(x, y):
        miss = w1 * a + w0 - b
        by_slope += 2 * miss * a / len(x)
        by_intercept += 2 * miss / len(x)
    return [by_slope, by_intercept]


def fit_line(x, y):
    n, sum_x, sum_y = len(x), sum(x), sum(y)
    sum_xy, sum_xx = sum(a * b for a, b in zip(x, y)), sum(a * a for a in x)
    slope = (n * sum_xy - sum_x * sum_y) / (n * sum_xx - sum_x**2)
    return slope, (sum_y - slope * sum_x) / n


def polynomial_features(x, degree):
    return [[value**power for power in reversed(range(degree + 1))] for value in x]


def fit_polynomial(x, y, degree):
    columns = list(zip(*polynomial_features(x, degree)))
    rows = [[sum(a * b for a, b in zip(u, v)) for v in [*columns, y]] for u in columns]
    for i in range(len(rows)):
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot)] for row in rows]
        rows[i] = pivot
    return [row[-1] for row in rows]


def predict_polynomial(x, w):
    values = [0] * len(x)
    for coefficient in w:
        values = [value * a + coefficient for value, a in zip(values, x)]
    return values


def errors_by_degree(x_train, y_train, x_val, y_val, degrees):
    pairs = []
    for degree in degrees:
        w = fit_polynomial(x_train, y_train, degree)
        train = mse(y_train, predict_polynomial(x_train, w))
        pairs.append((train, mse(y_val, predict_polynomial(x_val, w))))
    return tuple(zip(*pairs))


def plot_fit(ax, x, y, w):
    for a, b in zip(x, y):
        ax.plot(a, b, "kx")
    ordered = sorted(x)
    for ends in zip(ordered, ordered[1:]):
        ax.plot(ends, predict_polynomial(ends, w), "r")
    ax.set(xlabel="input", ylabel="output")
