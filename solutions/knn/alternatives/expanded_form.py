"""Matrix products, partitions and scattered additions, with floats for counts and labels."""

import matplotlib.pyplot as plt
import numpy as np


def distances(A, B):
    squares = np.einsum("ij,ij->i", A, A)[:, None] + np.einsum("ij,ij->i", B, B) - 2 * A @ B.T
    return np.sqrt(np.maximum(squares, 0))


def nearest(X_train, X_query, k):
    table = distances(X_query, X_train)
    chosen = np.argpartition(table, k - 1, axis=1)[:, :k]
    order = np.argsort(np.take_along_axis(table, chosen, axis=1), axis=1)
    return np.take_along_axis(chosen, order, axis=1)


def vote_counts(neighbor_labels, n_classes):
    counts = np.zeros((len(neighbor_labels), n_classes))
    np.add.at(counts, (np.arange(len(counts))[:, None], neighbor_labels), 1)
    return counts


def predict(X_train, y_train, X_query, k):
    classes, codes = np.unique(y_train, return_inverse=True)
    votes = vote_counts(codes[nearest(X_train, X_query, k)], len(classes))
    return classes[votes.argmax(axis=1)].astype(float)


def choose_k(X_train, y_train, X_val, y_val, ks):
    rates = np.array([np.mean(predict(X_train, y_train, X_val, k) != y_val) for k in ks])
    return np.array(ks)[rates == rates.min()].max()


def plot_error_curve(ax, ks, train_errors, val_errors):
    plt.sca(ax)
    order = np.argsort(ks)
    lines = plt.semilogx(np.take(ks, order), np.column_stack([train_errors, val_errors])[order])
    plt.axvline(ks[np.argmin(val_errors)], color="grey")
    plt.legend(lines, ["$E_{train}$", "$E_{val}$"])
    plt.xlabel("k")
    plt.ylabel("error")
    plt.show()
