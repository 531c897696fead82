"""Tune C and gamma by cross-validation, then test the winner once."""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from cross_validation import cross_val_error, k_fold, select_and_test, split

SEED = 0
rng = np.random.default_rng(SEED)
inputs = rng.uniform(-3, 3, (80, 1))
targets = np.sin(3 * inputs[:, 0]) + rng.normal(0, 0.3, 80)


def kernel_ridge(X_train, y_train, X_query, C, gamma):
    """A sum of bumps, one at each training point, on one feature."""
    centres = np.ravel(X_train)

    def bumps(x):
        return np.exp(-gamma * np.subtract.outer(np.ravel(x), centres) ** 2)

    heights = np.linalg.solve(bumps(centres) + np.eye(len(centres)) / C, np.ravel(y_train))
    return bumps(X_query) @ heights


def absolute_error(y, y_pred):
    return np.mean(np.abs(np.ravel(y) - np.ravel(y_pred)))


# Cross-validation needs no fixed validation set, so those rows join the training rows.
train_rows, val_rows, test_rows = (np.array(list(part), int) for part in split(80, SEED))
known_rows = rng.permutation(np.concatenate([train_rows, val_rows]))
known = inputs[known_rows], targets[known_rows]
unseen = inputs[test_rows], targets[test_rows]
setting = absolute_error, *known, list(k_fold(len(known_rows), 5))

Cs, gammas = [0.01, 0.1, 1, 10, 100, 1000, 10000], [0.001, 0.01, 0.1, 1, 10, 100, 1000]
errors = [
    [cross_val_error(partial(kernel_ridge, C=C, gamma=g), *setting) for g in gammas] for C in Cs
]
best, test_loss = select_and_test(kernel_ridge, *setting, {"C": Cs, "gamma": gammas}, *unseen)

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.4), layout="constrained")
heat = left.imshow(errors, origin="lower", cmap="viridis_r", vmax=0.8, aspect="auto")
figure.colorbar(heat, label="mean absolute error", extend="max")
left.scatter(gammas.index(best["gamma"]), Cs.index(best["C"]), marker="*", s=250, color="black")
left.set_xticks(range(len(gammas)), gammas)
left.set_yticks(range(len(Cs)), Cs)
left.set(xlabel="gamma", ylabel="C", title=f"Cross-validation error: least {np.min(errors):.2f}")

curve = np.linspace(-3, 3, 300)
right.scatter(*known, color="#1f6fb2", s=20, label="training and validation")
right.scatter(*unseen, color="#2e8b57", s=30, marker="^", label="test")
right.plot(curve, kernel_ridge(*known, curve, **best), color="black", label="the winner")
right.set(xlabel="x", ylabel="y", ylim=(-2, 2.2))
right.set_title(f"C = {best['C']}, gamma = {best['gamma']}: test loss {test_loss:.2f}")
right.legend(loc="upper center", ncols=3, fontsize="small")
plt.show()
