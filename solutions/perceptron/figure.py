"""Draw the handout's figure: `python solutions/perceptron/figure.py`."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from reference import fit

x1 = [0.934, 0.679, 0.758, 0.743, 0.392, 0.655, 0.171, 0.706, 0.032, 0.277]
x2 = [0.046, 0.097, 0.823, 0.695, 0.317, 0.950, 0.034, 0.439, 0.382, 0.766]
X, y = np.column_stack([x1, x2]), np.array([-1, -1, 1, -1, -1, 1, -1, -1, 1, 1])
w, b, *_ = fit(X, y)
BLUE, ORANGE = "#1f6fb2", "#d9622b"

figure, (left, right) = plt.subplots(1, 2, figsize=(8.4, 4), layout="constrained")
for ax, title in ((left, "Separable: training converges"), (right, "One outlier: it never does")):
    ax.scatter(*X[y == 1].T, color=BLUE, s=50, label="+1", zorder=3)
    ax.scatter(*X[y == -1].T, color=ORANGE, s=50, marker="s", label="−1", zorder=3)
    ax.set(title=title, xlabel="$x_1$", ylabel="$x_2$", xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
    ax.set_aspect("equal")
ends = np.array([-0.05, 1.1])
line = -(w[0] * ends + b) / w[1]
left.plot(ends, line, color="black")
left.fill_between(ends, line, 1.1, color=BLUE, alpha=0.08)
left.fill_between(ends, line, -0.1, color=ORANGE, alpha=0.08)
foot = np.array([0.5, -(w[0] * 0.5 + b) / w[1]])
left.annotate("$w$", foot, foot + w / 7, arrowprops=dict(arrowstyle="<-"), ha="center")
left.legend(loc="upper left")
right.scatter(0.63, 0.27, color=BLUE, s=50)
right.annotate("outlier", (0.65, 0.27), (0.82, 0.255), arrowprops=dict(arrowstyle="->"))
figure.savefig(Path(__file__).parents[2] / "assignments/perceptron/figure.png", dpi=100)
