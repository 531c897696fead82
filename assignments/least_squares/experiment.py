"""Walk down the error surface of a line, then watch polynomials under- and overfit."""

import matplotlib.pyplot as plt
import numpy as np
from least_squares import errors_by_degree, fit_line, fit_polynomial, gradient, mse, plot_fit

inputs, targets = np.array([0.0, 1.0, 2.0, 3.0]), np.array([1.0, 1.0, 2.0, 6.0])
slopes, intercepts = np.linspace(-1, 4, 60), np.linspace(-3, 3, 60)
surface = [[mse(targets, a * inputs + b) for a in slopes] for b in intercepts]
walk = [np.array([3.5, 2.5])]
for _ in range(80):
    walk.append(walk[-1] - 0.06 * np.ravel(gradient(inputs, targets, *walk[-1])))

figure, panel = plt.subplots(figsize=(6, 4.5), layout="constrained")
heights = [1.2, 2, 4, 8, 16, 32]
rings = panel.contour(slopes, intercepts, np.squeeze(surface), heights, colors="#1f6fb2")
panel.clabel(rings, fmt="%g")
panel.plot(*np.transpose(walk), ".-", color="#d9622b", label="steps against the gradient")
panel.plot(*fit_line(inputs, targets), "k*", markersize=13, label="closed form")
panel.set(title="The error surface", xlabel="slope $w_1$", ylabel="intercept $w_0$")
panel.legend(loc="lower left")

n_train, noise = 12, 0.25
sampler = np.random.default_rng(5)
train_x, val_x = np.linspace(-1, 1, n_train), sampler.uniform(-1, 1, 200)
train_y, val_y = (sampler.normal(np.sin(np.pi * values), noise) for values in (train_x, val_x))

figure, panels = plt.subplots(1, 4, figsize=(12, 3.2), sharey=True, layout="constrained")
for panel, power in zip(panels, [0, 1, 3, 11]):
    plot_fit(panel, train_x, train_y, np.ravel(fit_polynomial(train_x, train_y, power)))
    panel.plot(np.sort(val_x), np.sin(np.pi * np.sort(val_x)), "--", color="grey")
    panel.set(title=f"Degree {power}", ylim=(-2, 2))
figure.suptitle("Fits to noisy points from the dashed curve")

powers = list(range(12))
on_train, on_val = errors_by_degree(train_x, train_y, val_x, val_y, powers)
figure, panel = plt.subplots(figsize=(7, 4), layout="constrained")
panel.plot(powers, on_train, "o-", color="#1f6fb2", label="training")
panel.plot(powers, on_val, "s-", color="#d9622b", label="validation")
panel.axhline(noise**2, color="grey", linestyle=":", label="the noise alone")
panel.set(title="Error by degree", xlabel="degree", ylabel="mean squared error", xticks=powers)
panel.legend()
plt.show()
