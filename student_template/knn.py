"""Nearest neighbours. Replace each `raise NotImplementedError`."""

import numpy as np


def distances(A, B):
    """The Euclidean distance from each row of A to each row of B.

    A has shape (m, d) and B has shape (n, d). Returns shape (m, n), never NaN.
    For full marks use no Python loop: comprehensions, map, np.vectorize and
    loops in your own helpers all count.
    """
    raise NotImplementedError


def nearest(X_train, X_query, k):
    """For each query, the indices of the k nearest rows of X_train, nearest first.

    X_train has shape (n, d), X_query has shape (m, d), and 1 <= k <= n.
    Returns shape (m, k). Among rows at equal distances, any choice is right.
    """
    raise NotImplementedError


def vote_counts(neighbor_labels, n_classes):
    """Count the votes: entry [q, i] says how many labels in row q are class i.

    neighbor_labels has shape (m, k) and holds integers from 0 to n_classes - 1.
    Returns shape (m, n_classes). A class may get no vote at all.
    """
    raise NotImplementedError


def predict(X_train, y_train, X_query, k):
    """For each query, the class with the most votes among its k nearest neighbours.

    y_train has shape (n,) and holds integers from 0 up; a class may be absent.
    Returns shape (m,). A tied vote goes to the smallest label.
    """
    raise NotImplementedError


def choose_k(X_train, y_train, X_val, y_val, ks):
    """The k in the list ks that makes the fewest errors on the validation set.

    Neighbours come from the training set alone. ks may be in any order.
    A tie goes to the largest k.
    """
    raise NotImplementedError


def plot_error_curve(ax, ks, train_errors, val_errors):
    """Draw the training and validation errors over k on the Matplotlib axes ax.

    The three lists are equally long, and ks may be in any order. Draw the errors
    as they are given. Label both axes, and add a legend that names one curve
    with "train" and the other with "val" or "test", in any wording.
    """
    raise NotImplementedError
