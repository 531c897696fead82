"""Draw the handout's figure: `python solutions/least_squares/figure.py`."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from reference import fit_line, fit_polynomial, predict_polynomial

BLUE, ORANGE = "#1f6fb2", "#d9622b"

figure, (example, *panels) = plt.subplots(1, 4, figsize=(11, 3), layout="constrained")
x, y = np.arange(4), np.array([1, 1, 2, 6])
w1, w0 = fit_line(x, y)
example.scatter(x, y, color=BLUE, zorder=3)
example.axline((0, w0), slope=w1, color="black")
example.vlines(x, y, w1 * x + w0, color=ORANGE, linewidth=2, label="residuals")
example.set(title="The best line", xlabel="$x$", ylabel="$y$", xticks=x)
example.legend()

x, grid = np.linspace(-1, 1, 10), np.linspace(-1, 1, 300)
y = np.random.default_rng(8).normal(np.sin(np.pi * x), 0.25)
for ax, degree, verdict in zip(panels, (1, 3, 9), ("underfits", "fits", "overfits")):
    ax.scatter(x, y, color=BLUE, zorder=3)
    ax.plot(grid, np.sin(np.pi * grid), "--", color="grey", linewidth=1)
    ax.plot(grid, predict_polynomial(grid, fit_polynomial(x, y, degree)), color="black")
    ax.set(title=f"Degree {degree} {verdict}", xlabel="$x$", ylim=(-2, 2))
    ax.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1])
figure.savefig(Path(__file__).parents[2] / "assignments/least_squares/figure.png", dpi=100)
