"""Lists and loops throughout, but for the one question that asks for none."""

import heapq
import math
from collections import Counter

import numpy as np


def distances(A, B):
    return np.linalg.norm(A[:, None, :] - B[None, :, :], axis=-1).tolist()


def nearest(X_train, X_query, k):
    rows = X_train.tolist()
    last_first = range(len(rows) - 1, -1, -1)
    return [
        heapq.nsmallest(k, last_first, key=lambda i, query=query: math.dist(rows[i], query))
        for query in X_query.tolist()
    ]


def vote_counts(neighbor_labels, n_classes):
    return [[list(row).count(label) for label in range(n_classes)] for row in neighbor_labels]


def predict(X_train, y_train, X_query, k):
    predictions = []
    for row in nearest(X_train, X_query, k):
        votes = Counter(int(y_train[i]) for i in row)
        predictions.append(min(votes, key=lambda label: (-votes[label], label)))
    return predictions


def choose_k(X_train, y_train, X_val, y_val, ks):
    best, most = None, -1
    for k in sorted(ks):
        right = sum(p == y for p, y in zip(predict(X_train, y_train, X_val, k), y_val))
        if right >= most:
            best, most = k, right
    return best


def plot_error_curve(ax, ks, train_errors, val_errors):
    names = [f"k={k}" for k in ks]
    ax.plot(names, val_errors, "r--")
    ax.plot(names, train_errors, "r-")
    ax.legend(["Test error", "Train error"])
    ax.set(xlabel="neighbours", ylabel="error rate")
