"""k nearest neighbours."""

from typing import Any

import numpy as np


def distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """The Euclidean distance from each row of A to each row of B.

    A has shape (m, d) and B has shape (n, d). Returns shape (m, n), never NaN.
    For full marks use no Python loop: comprehensions, map, np.vectorize and
    loops in your own helpers all count.
    """
    differences = A[:, np.newaxis] - B
    return np.sqrt(np.sum(differences**2, axis=2))


def nearest(X_train: np.ndarray, X_query: np.ndarray, k: int) -> np.ndarray:
    """For each query, the indices of the k nearest rows of X_train, nearest first.

    X_train has shape (n, d), X_query has shape (m, d), and 1 <= k <= n.
    Returns shape (m, k). Among rows at equal distances, any choice is right.
    """
    return np.argsort(distances(X_query, X_train), axis=1)[:, :k]


def vote_counts(neighbor_labels: np.ndarray, n_classes: int) -> np.ndarray:
    """Count the votes: entry [q, i] says how many labels in row q are class i.

    neighbor_labels has shape (m, k) and holds integers from 0 to n_classes - 1.
    Returns shape (m, n_classes). A class may get no vote at all.
    """
    return np.sum(neighbor_labels[:, :, np.newaxis] == np.arange(n_classes), axis=1)


def predict(X_train: np.ndarray, y_train: np.ndarray, X_query: np.ndarray, k: int) -> np.ndarray:
    """For each query, the class with the most votes among its k nearest neighbours.

    y_train has shape (n,) and holds integers from 0 up; a class may be absent.
    Returns shape (m,). A tied vote goes to the smallest label.
    """
    neighbor_labels = y_train[nearest(X_train, X_query, k)]
    return np.argmax(vote_counts(neighbor_labels, y_train.max() + 1), axis=1)


def choose_k(
    X_train: np.ndarray, y_train: np.ndarray, X_val: np.ndarray, y_val: np.ndarray, ks: list[int]
) -> int:
    """The k in the list ks that makes the fewest errors on the validation set.

    Neighbours come from the training set alone. ks may be in any order.
    A tie goes to the largest k.
    """
    errors = {k: np.sum(predict(X_train, y_train, X_val, k) != y_val) for k in ks}
    return min(ks, key=lambda k: (errors[k], -k))


def plot_error_curve(
    ax: Any, ks: list[int], train_errors: list[float], val_errors: list[float]
) -> None:
    """Draw the training and validation errors over k on the Matplotlib axes ax.

    The three lists are equally long, and ks may be in any order. Draw the errors
    as they are given. Label both axes, and add a legend that names one curve
    with "train" and the other with "val" or "test", in any wording.
    """
    ks_in_order, train, val = zip(*sorted(zip(ks, train_errors, val_errors)))
    ax.plot(ks_in_order, train, marker="o", label="training")
    ax.plot(ks_in_order, val, marker="s", label="validation")
    ax.set_xlabel("k")
    ax.set_ylabel("error")
    ax.legend()
