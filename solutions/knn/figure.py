"""Draw the handout's figure: `python solutions/knn/figure.py`."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from reference import distances, nearest, predict

COLOURS, MARKERS = ["#1f6fb2", "#d9622b", "#2e9960"], "os^"


def draw_classes(ax, X, y, size):
    for label, (colour, marker) in enumerate(zip(COLOURS, MARKERS)):
        style = dict(color=colour, marker=marker, s=size, zorder=3)
        ax.scatter(*X[y == label].T, label=f"class {label}", **style)


figure, (example, *panels) = plt.subplots(
    1, 3, figsize=(10.5, 3.5), width_ratios=[1.3, 1, 1], layout="constrained"
)
X = np.array([[4, 1], [1, 2], [6, 4], [2, 3], [0, 0], [4, 3], [7, 1]])
query = np.array([[5.25, 1]])
draw_classes(example, X, np.array([1, 0, 2, 1, 0, 2, 2]), 60)
neighbours = X[nearest(X, query, 3)[0]]
for neighbour in neighbours:
    example.plot(*np.vstack([query, neighbour]).T, color="grey", linewidth=1)
radius = distances(query, neighbours).max()
example.add_patch(plt.Circle(query[0], radius, color="black", alpha=0.06, linewidth=0))
example.scatter(*query.T, color="black", marker="*", s=130, zorder=3, label="query")
for row, point in enumerate(X):
    example.annotate(str(row), point, (-13, 4), textcoords="offset points")
example.set(title="Three neighbours vote", xlim=(-0.8, 8), ylim=(-1.6, 5.2), aspect="equal")
example.legend(loc="upper left", ncols=2, fontsize="small", columnspacing=0.5, handletextpad=0)

y = np.repeat([0, 1, 2], 30)
X = np.random.default_rng(1).normal(np.array([[-1.3, -0.7], [1.3, -0.7], [0, 1.3]])[y], 0.95)
ticks = np.linspace(-3.4, 3.4, 300)
plane = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
for ax, k, title in zip(panels, (1, 15), ("k = 1 follows the noise", "k = 15 outvotes it")):
    regions = predict(X, y, plane, k).reshape(len(ticks), -1)
    for label, colour in enumerate(COLOURS):
        ax.contourf(ticks, ticks, regions == label, [0.5, 1], colors=colour, alpha=0.18)
    draw_classes(ax, X, y, 14)
    ax.set(title=title, xlim=(-3.4, 3.4), ylim=(-3.4, 3.4), xticks=[], yticks=[], aspect="equal")
figure.savefig(Path(__file__).parents[2] / "assignments/knn/figure.png", dpi=100)
