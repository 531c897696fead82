"""Watch the perceptron learn, and see how the order of the rows changes where it ends."""

import matplotlib.pyplot as plt
import numpy as np
from perceptron import count_errors, fit, plot_boundary, update

x1 = [0.934, 0.679, 0.758, 0.743, 0.392, 0.655, 0.171, 0.706, 0.032, 0.277]
x2 = [0.046, 0.097, 0.823, 0.695, 0.317, 0.950, 0.034, 0.439, 0.382, 0.766]
points = np.column_stack([x1, x2])
classes = np.array([-1, -1, 1, -1, -1, 1, -1, -1, 1, 1])

history = [(np.zeros(2), 0.0, None)]
for point, label in list(zip(points, classes)) * 5:
    weights, offset = update(history[-1][0].copy(), history[-1][1], point, label)
    if offset != history[-1][1]:
        history.append((np.array(weights), offset, point))

figure, panels = plt.subplots(2, 3, figsize=(10, 6.5), layout="constrained")
for number, (panel, (weights, offset, point)) in enumerate(zip(panels.flat, history[1:]), 1):
    plot_boundary(panel, points, classes, weights, offset)
    panel.scatter(*point, s=250, facecolors="none", edgecolors="grey")
    errors = count_errors(points, classes, weights, offset)
    panel.set(title=f"Update {number}: {errors} wrong", xlim=(-1.5, 1.5), ylim=(-1, 2))
figure.suptitle("The boundary after each update, and the point that caused it")

shuffler = np.random.default_rng(3)
figure, panels = plt.subplots(1, 4, figsize=(12, 3.4), layout="constrained")
for panel in panels:
    order = shuffler.permutation(len(points))
    weights, offset, updates, _ = fit(points[order], classes[order])
    plot_boundary(panel, points, classes, np.array(weights), offset)
    panel.set(title=f"{updates} updates", xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
figure.suptitle("The same points in four orders")
plt.show()
