"""Neighbours by repeated minimum, votes as one-hot rows, and a column of predictions."""

import numpy as np


def distances(A, B):
    pairs = np.repeat(A, len(B), axis=0) - np.tile(B, (len(A), 1))
    return (np.square(pairs).sum(axis=1) ** 0.5).reshape(len(A), len(B))


def nearest(X_train, X_query, k):
    table = distances(X_query, X_train)
    found = np.empty((len(X_query), k))
    for rank in range(k):
        closest = table.argmin(axis=1)
        found[:, rank] = closest
        table[np.arange(len(table)), closest] = np.inf
    return found


def vote_counts(neighbor_labels, n_classes):
    return np.eye(n_classes, dtype=int)[neighbor_labels].sum(axis=1)


def predict(X_train, y_train, X_query, k):
    labels = y_train[nearest(X_train, X_query, k).astype(int)]
    return np.array([[np.bincount(row).argmax()] for row in labels])


def choose_k(X_train, y_train, X_val, y_val, ks):
    def errors(k):
        return np.count_nonzero(predict(X_train, y_train, X_val, k).ravel() - y_val)

    return min(sorted(ks, reverse=True), key=errors)


def plot_error_curve(ax, ks, train_errors, val_errors):
    other = ax.twinx()
    (train,) = ax.plot(ks, train_errors, "o-", color="navy", label="on the training set")
    (val,) = other.plot(ks, val_errors, "s:", color="crimson", label="on the validation set")
    ax.figure.legend(handles=[val, train])
    ax.set_xlabel("k")
    ax.set_ylabel("training error")
    other.set_ylabel("validation error")
