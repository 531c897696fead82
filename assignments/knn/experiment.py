"""See the decision regions grow smoother with k, and choose k on a validation set."""

import matplotlib.pyplot as plt
import numpy as np
from knn import choose_k, plot_error_curve, predict
from matplotlib.colors import ListedColormap

sampler = np.random.default_rng(1)
centres = np.array([[-1.3, -0.7], [1.3, -0.7], [0.0, 1.3]])
train_labels = np.repeat([0, 1, 2], [40, 30, 20])
val_labels = np.repeat([0, 1, 2], [120, 90, 60])
train_points = sampler.normal(centres[train_labels], 1.05)
val_points = sampler.normal(centres[val_labels], 1.05)

palette = ListedColormap(["#1f6fb2", "#d9622b", "#2e9960"])
colours = dict(cmap=palette, vmin=0, vmax=2)
ticks = np.linspace(-3.5, 3.5, 70)
plane = np.column_stack([np.tile(ticks, len(ticks)), np.repeat(ticks, len(ticks))])
figure, panels = plt.subplots(1, 4, figsize=(12, 3.4), layout="constrained")
for panel, size in zip(panels, [1, 5, 25, 75]):
    regions = np.reshape(predict(train_points, train_labels, plane, size), (len(ticks), -1))
    panel.pcolormesh(ticks, ticks, regions, alpha=0.2, **colours)
    panel.scatter(*train_points.T, c=train_labels, s=22, edgecolors="white", **colours)
    panel.set(title=f"k = {size}", xlim=(-3.5, 3.5), ylim=(-3.5, 3.5), xticks=[], yticks=[])
figure.suptitle("The training set, and the prediction at every point")


def error_rate(queries, truth, size):
    return float(np.mean(np.ravel(predict(train_points, train_labels, queries, size)) != truth))


sizes = [1, 3, 5, 7, 11, 15, 21, 29, 39, 49, 59, 69, 79]
on_train = [error_rate(train_points, train_labels, size) for size in sizes]
on_val = [error_rate(val_points, val_labels, size) for size in sizes]
chosen = choose_k(train_points, train_labels, val_points, val_labels, sizes)
figure, panel = plt.subplots(figsize=(7, 4), layout="constrained")
plot_error_curve(panel, sizes, on_train, on_val)
panel.axvline(chosen, color="grey", linestyle=":")
panel.set_title(f"Validation chooses k = {chosen}")
plt.show()
