"""Tell three kinds of wine apart, with the features as measured and rescaled."""

import matplotlib.pyplot as plt
import numpy as np
from knn import choose_k, plot_error_curve, predict

wines = np.random.default_rng(2).permutation(np.loadtxt("wine.csv", delimiter=",", skiprows=1))
kinds, measured = wines[:, 0].astype(int), wines[:, 1:]
train, val, test = slice(0, 90), slice(90, 134), slice(134, None)
rescaled = (measured - measured[train].mean(axis=0)) / measured[train].std(axis=0)
names = np.loadtxt("wine.csv", str, delimiter=",", max_rows=1)[1:]
print("Standard deviations:", *map("\n  {:30}{:7.2f}".format, names, measured.std(axis=0)))


def wine_error(features, rows, size):
    guesses = np.ravel(predict(features[train], kinds[train], features[rows], size))
    return float(np.mean(guesses != kinds[rows]))


sizes = list(range(1, 60, 2))
figure, panels = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
for panel, title, features in zip(panels, ["As measured", "Rescaled"], [measured, rescaled]):
    chosen = choose_k(features[train], kinds[train], features[val], kinds[val], sizes)
    on_val, on_test = (wine_error(features, rows, chosen) for rows in (val, test))
    print(f"{title}: k = {chosen}, validation error {on_val:.1%}, test error {on_test:.1%}")
    curves = ([wine_error(features, rows, size) for size in sizes] for rows in (train, val))
    plot_error_curve(panel, sizes, *curves)
    panel.set_title(title)
plt.show()
