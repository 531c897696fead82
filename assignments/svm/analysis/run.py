"""Train on 60 tumours at several values of C, and try each line on the other 509."""

import matplotlib.pyplot as plt
import numpy as np
from svm import fit_soft_margin, plot_margins, support_vectors

tumours = np.random.default_rng(0).permutation(np.loadtxt("tumours.csv", delimiter=",", skiprows=1))
labels, points = 2 * tumours[:, 0] - 1, tumours[:, 1:]
points = (points - points[:60].mean(axis=0)) / points[:60].std(axis=0)
train, unseen = (points[:60], labels[:60]), (points[60:], labels[60:])
print(f"{np.sum(unseen[1] > 0)} of the {len(unseen[1])} unseen tumours are malignant.")

figure, panels = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")
for panel, price in zip(panels, [0.01, 0.1, 10]):
    weights, offset = fit_soft_margin(*train, price)
    weights, offset = np.ravel(weights), np.ravel(offset)[0]
    flagged = unseen[0] @ weights + offset > 0
    print(
        f"C = {price}: margin {1 / np.linalg.norm(weights):.2f}, "
        f"{len(support_vectors(*train, weights, offset, 0.01))} support vectors, "
        f"{np.sum(~flagged & (unseen[1] > 0))} missed, "
        f"{np.sum(flagged & (unseen[1] < 0))} false alarms"
    )
    plot_margins(panel, *train, weights, offset)
    panel.set(title=f"C = {price}", xlabel="radius", ylabel="texture", xlim=(-3, 4), ylim=(-3, 4))
plt.show()
