"""See what C does about an outlier, and two ways to separate rings."""

import matplotlib.pyplot as plt
import numpy as np
from svm import (
    fit_hard_margin,
    fit_kernel,
    fit_soft_margin,
    geometric_margin,
    kernel_scores,
    lift,
    plot_margins,
    rbf_kernel,
    support_vectors,
)

generator = np.random.default_rng(4)
classes = np.repeat([1, -1], 10)
points = generator.normal(0, 0.3, (20, 2)) + classes[:, None] * [0.75, 0.6]
points[0] = [-0.42, -0.48]  # the outlier

# A hard-margin answer may have any scale. Make its nearest points score ±1.
weights, offset = map(np.array, fit_hard_margin(points, classes))
scale = geometric_margin(points, classes, weights, offset) * np.linalg.norm(weights)
models = {"Hard margin": (weights / scale, offset / scale)}
models |= {f"C = {price}": fit_soft_margin(points, classes, price) for price in (1000, 10, 0.1)}

figure, panels = plt.subplots(1, 4, figsize=(13, 3.7), layout="constrained")
for panel, (title, (weights, offset)) in zip(panels, models.items()):
    weights, offset = np.ravel(weights), np.ravel(offset)[0]
    plot_margins(panel, points, classes, weights, offset)
    rows = np.ravel(list(support_vectors(points, classes, weights, offset, 0.01))).astype(int)
    panel.scatter(*points[rows].T, s=170, facecolors="none", edgecolors="grey")
    panel.set(title=f"{title}: {len(rows)} support vectors", xlim=(-1.7, 1.7), ylim=(-1.7, 1.7))
figure.suptitle("One outlier, at four prices")

classes = np.repeat([1, -1], [10, 20])
angles = np.concatenate([np.linspace(0, 2 * np.pi, count, endpoint=False) for count in (10, 20)])
radii = np.where(classes == 1, 0.5, 1.3) + generator.normal(0, 0.12, 30)
points = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
across, up = np.meshgrid(*[np.linspace(-1.8, 1.8, 70)] * 2)
grid = np.column_stack([across.ravel(), up.ravel()])

weights, offset = fit_soft_margin(np.array(lift(points)), classes, 10)
surfaces = {"Lifted, then a plane": np.array(lift(grid)) @ np.ravel(weights) + offset}
for gamma in (0.1, 2, 50):
    alpha, offset = fit_kernel(np.array(rbf_kernel(points, points, gamma)), classes, 10)
    similarities = np.array(rbf_kernel(grid, points, gamma))
    surfaces[f"RBF, gamma = {gamma}"] = kernel_scores(
        similarities, np.ravel(alpha), classes, offset
    )

figure, panels = plt.subplots(1, 4, figsize=(13, 3.7), layout="constrained")
for panel, (title, scores) in zip(panels, surfaces.items()):
    scores = np.reshape(scores, across.shape)
    panel.contourf(across, up, scores, [-1e9, 0, 1e9], colors=["C1", "C0"], alpha=0.15)
    panel.contour(across, up, scores, [0], colors="black")
    panel.scatter(*points[classes == 1].T)
    panel.scatter(*points[classes == -1].T, marker="s")
    panel.set(title=title, xlabel="$x_1$", ylabel="$x_2$")
figure.suptitle("Rings, which no line separates (C = 10)")
plt.show()
