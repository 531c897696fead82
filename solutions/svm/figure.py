"""Draw the handout's figure: `python solutions/svm/figure.py`."""

import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import reference

FOLDER = Path(__file__).parents[2] / "assignments/svm"
BLUE, ORANGE = "#1f6fb2", "#d9622b"
U, V = np.meshgrid(*[np.linspace(-0.07, 1.07, 150)] * 2)
GRID = np.column_stack([U.ravel(), V.ravel()])


def draw(ax, title, X, y, C, kernel=lambda A, B: A @ B.T):
    alpha, b = reference.fit_kernel(kernel(X, X), y, C)
    scores = reference.kernel_scores(kernel(GRID, X), alpha, y, b).reshape(U.shape)
    ax.contourf(U, V, scores, [-99, -1, 1, 99], colors=[ORANGE, "white", BLUE], alpha=0.1)
    ax.contour(
        U,
        V,
        scores,
        [-1, 0, 1],
        colors="black",
        linestyles=["--", "-", "--"],
        linewidths=[0.8, 1.5, 0.8],
    )
    ax.scatter(*X[y == 1].T, color=BLUE, label="+1", zorder=3)
    ax.scatter(*X[y == -1].T, color=ORANGE, marker="s", label="−1", zorder=3)
    ax.scatter(*X[alpha > 0].T, s=170, facecolors="none", edgecolors="dimgrey")
    ax.set(title=title, xlabel="$x_1$", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], aspect="equal")


figure, panels = plt.subplots(1, 3, figsize=(10.2, 3.9), sharey=True, layout="constrained")
X, y = runpy.run_path(FOLDER / "public.py")["TEN_POINTS"].values()
draw(panels[0], "Hard margin", X, y, np.inf)
panels[0].set_ylabel("$x_2$")
panels[0].legend(loc="upper left")
draw(panels[1], "Soft margin, C = 10", np.vstack([X, [0.6, 0.27]]), np.append(y, 1), 10)
panels[1].annotate("outlier", (0.64, 0.27), (0.8, 0.25), arrowprops=dict(arrowstyle="->"))

rng = np.random.default_rng(2)
y = np.repeat([1, -1], [12, 22])
angles = np.append(np.arange(12) / 12, np.arange(22) / 22) * 2 * np.pi
radii = np.where(y == 1, rng.uniform(0.04, 0.21, 34), rng.uniform(0.35, 0.5, 34))
X = 0.5 + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
draw(panels[2], "RBF kernel", X, y, 100, lambda A, B: reference.rbf_kernel(A, B, 4))
figure.savefig(FOLDER / "figure.png", dpi=100, bbox_inches="tight")
