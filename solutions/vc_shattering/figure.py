"""Draw the handout's figure: `python solutions/vc_shattering/figure.py`."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from reference import general_rectangle, specific_rectangle

CARS = np.array([[26.0, 150], [12, 120], [20, 110], [44, 140], [32, 130], [24, 200], [48, 70]])
FAMILY = np.array([1, -1, 1, -1, 1, -1, -1])
BLUE, ORANGE, GREEN = "#1f6fb2", "#d9622b", "#2e8b57"


def draw_rectangle(ax, lo, hi, colour, style, shade):
    lo, hi = np.clip([lo, hi], -999, 999)
    ax.add_patch(plt.Rectangle(lo, *hi - lo, fc=(colour, shade), ec=colour, ls=style, lw=1.5))


def draw_cars(ax, X, y, general, title):
    draw_rectangle(ax, *general, GREEN, "--", 0.08)
    draw_rectangle(ax, *specific_rectangle(X, y), BLUE, "-", 0.15)
    ax.scatter(*X[y == 1].T, color=BLUE, s=50, label="family car", zorder=3)
    ax.scatter(*X[y == -1].T, color=ORANGE, s=50, marker="s", label="other", zorder=3)
    ax.text(25, 125, "S", color=BLUE, size=15)
    ax.text(13.5, 182, "G", color=GREEN, size=15)
    ax.set(title=title, xlabel="price, in thousands", xlim=(5, 52), ylim=(35, 225))


figure, axes = plt.subplots(1, 3, figsize=(10, 3.7), sharey=True, layout="constrained")
draw_cars(axes[0], CARS, FAMILY, general_rectangle(CARS, FAMILY), "The version space")
draw_rectangle(axes[0], (17, 92), (39, 172), "grey", ":", 0)
axes[0].set_ylabel("engine power")
axes[0].legend(loc="lower center", ncols=2, framealpha=1)
X, y = np.vstack([CARS[FAMILY == 1], [42, 200]]), np.array([1, 1, 1, -1])
draw_cars(axes[1], X, y, ([-np.inf] * 2, [42, np.inf]), "Only one negative: one G")
draw_cars(axes[2], X, y, ([-np.inf] * 2, [np.inf, 200]), "The same data: another G")
figure.savefig(Path(__file__).parents[2] / "assignments/vc_shattering/figure.png", dpi=100)
