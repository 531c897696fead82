"""Tune a classifier of wines, on their true labels and on shuffled ones."""

import matplotlib.pyplot as plt
import numpy as np
from cross_validation import grid_search, k_fold, select_and_test

wines = np.loadtxt("wine.csv", delimiter=",", skiprows=1)
kinds, measured = wines[:, 0].astype(int), wines[:, 1:]


def neighbours(X_train, y_train, X_query, k, left_out):
    """A vote of the k nearest, on rescaled features, with one of them left out."""
    known, asked = (np.delete(rows, left_out, axis=1) for rows in (X_train, X_query))
    gaps = np.linalg.norm((asked[:, None] - known) / known.std(axis=0), axis=2)
    votes = np.asarray(y_train, int)[np.argsort(gaps)[:, :k]]
    return np.array([np.bincount(row).argmax() for row in votes])


def error_rate(y, y_pred):
    return np.mean(np.ravel(y) != np.ravel(y_pred))


choices = {"k": [1, 3, 5, 9, 15, 25], "left_out": [0, 1, 2, 3]}
sampler = np.random.default_rng(0)
figure, panels = plt.subplots(1, 2, figsize=(10, 4.4), layout="constrained")
for panel, title in zip(panels, ["True labels", "Shuffled labels"]):
    errors = []
    for _ in range(20):
        labels = kinds if title == "True labels" else sampler.permutation(kinds)
        rows, rest = np.split(sampler.permutation(len(wines)), [50])
        search = neighbours, error_rate, measured[rows], labels[rows], list(k_fold(50, 5)), choices
        on_test = select_and_test(*search, measured[rest], labels[rest])[1]
        errors.append((grid_search(*search)[1], on_test))
    on_folds, on_test = np.mean(errors, axis=0)
    print(f"{title}: the winner's mean error is {on_folds:.0%} on folds, {on_test:.0%} on the test")
    panel.scatter(*np.transpose(errors))
    panel.axline((0.3, 0.3), slope=1, color="grey", linestyle=":")
    panel.set(title=title, xlabel="cross-validation error of the winner", ylabel="its test error")
plt.show()
