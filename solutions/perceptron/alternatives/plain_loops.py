"""Lists and loops, with one drawing call per point."""


def score(x, w, b):
    return sum(wi * xi for wi, xi in zip(w, x)) + b


def predict(X, w, b):
    return [1 if score(x, w, b) > 0 else -1 for x in X]


def count_errors(X, y, w, b):
    return len([1 for guess, label in zip(predict(X, w, b), y) if guess != label])


def update(w, b, x, y):
    if y * score(x, w, b) > 0:
        return [list(w), b]
    return [[wi + y * xi for wi, xi in zip(w, x)], b + y]


def fit(X, y, max_epochs=1000, bias=True):
    w, b, updates, epoch, converged = [0] * len(X[0]), 0, 0, 0, False
    while epoch < max_epochs and not converged:
        converged = True
        for i in range(len(X)):
            w, moved = update(w, b, X[i], y[i])
            if moved != b:
                updates += 1
                converged = False
                b = moved if bias else 0
        epoch += 1
    return w, b, updates, converged


def fit_one_vs_rest(X, labels, n_classes, max_epochs=1000):
    W, biases = [], []
    for k in range(n_classes):
        w, b, _, _ = fit(X, [1 if label == k else -1 for label in labels], max_epochs=max_epochs)
        W.append(w)
        biases.append(b)
    return W, biases


def predict_one_vs_rest(X, W, b):
    return [max(range(len(W)), key=lambda k: score(x, W[k], b[k])) for x in X]


def plot_boundary(ax, X, y, w, b):
    for x, label in zip(X, y):
        ax.plot(x[0], x[1], "ro" if label > 0 else "bo")
    if w[1] == 0:
        ax.axvline(-b / w[0])
    else:
        ends = [min(X[:, 0]), max(X[:, 0])]
        ax.plot(ends, [-(w[0] * x + b) / w[1] for x in ends])
    ax.set(xlabel="first feature", ylabel="second feature")
