"""All labelings of three and of four points, and those that a line or a rectangle cannot give."""

import matplotlib.pyplot as plt
import numpy as np
from vc_shattering import (
    halfspace_realizes,
    halfspace_witness,
    labelings,
    rectangle_realizes,
    rectangle_witness,
)

# Try points of your own here.
point_sets = [halfspace_witness(2), rectangle_witness()]
families = {"no line": halfspace_realizes, "no rectangle": rectangle_realizes}

figure = plt.figure(figsize=(11, 5.4), layout="constrained")
for panel, points in zip(figure.subfigures(2, height_ratios=[1.1, 2]), point_sets):
    points = np.array(points, dtype=float)
    all_labels = np.array(list(labelings(len(points))))
    panel.suptitle(f"{len(points)} points: blue circles are +1, orange squares are −1")
    for ax, labels in zip(panel.subplots(len(all_labels) // 8, 8).flat, all_labels):
        ax.scatter(*points[labels == 1].T, color="#1f6fb2", s=50)
        ax.scatter(*points[labels == -1].T, color="#d9622b", s=50, marker="s")
        failures = [text for text, family in families.items() if not family(points, labels)]
        ax.set(xticks=[], yticks=[], facecolor="#fde8e6" if failures else "white")
        ax.set_xlabel(", ".join(failures) or " ", color="firebrick")
        ax.margins(0.25)
plt.show()
