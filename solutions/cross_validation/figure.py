"""Draw the handout's figure: `python solutions/cross_validation/figure.py`."""

from pathlib import Path

import matplotlib.pyplot as plt
from reference import k_fold

BLUE, ORANGE, GREEN, GREY = "#1f6fb2", "#d9622b", "#2e8b57", "#e4e4e4"
ROWS, TEST_ROWS = 15, range(15, 20)

figure, ax = plt.subplots(figsize=(8.4, 3.4), layout="constrained")


def strip(level, rows, colour, label=None):
    ax.bar(rows, 0.8, 0.9, bottom=level - 0.4, color=colour, label=label)


for level, (train, val) in enumerate(k_fold(ROWS, 5)):
    strip(level, train, BLUE)
    strip(level, val, ORANGE, "validation" if level == 0 else None)
    strip(level, TEST_ROWS, GREY, "set aside" if level == 0 else None)
    ax.text(19.8, level, f"loss $L_{level + 1}$", va="center")
strip(5.6, range(ROWS), BLUE, "training")
strip(5.6, TEST_ROWS, GREEN, "test")
ax.text(19.8, 5.6, "test loss", va="center")
ax.set_yticks([*range(5), 5.6], [*(f"fold {i + 1}" for i in range(5)), "refit"])
ax.set(xticks=[], xlim=(-0.6, 21.8), ylim=(6.2, -0.6), title="Each column is one example")
ax.tick_params(length=0)
ax.spines[:].set_visible(False)
figure.legend(loc="outside lower center", ncols=4, frameon=False)
figure.savefig(Path(__file__).parents[2] / "assignments/cross_validation/figure.png", dpi=100)
