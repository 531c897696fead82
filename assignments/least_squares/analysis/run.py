"""Predict a penguin's mass from the length of its flipper."""

import matplotlib.pyplot as plt
import numpy as np
from least_squares import errors_by_degree, fit_line, fit_polynomial, plot_fit

penguins = np.loadtxt("penguins.csv", delimiter=",", skiprows=1, usecols=(1, 2))
flipper, mass = np.random.default_rng(0).permutation(penguins).T / [[1], [1000]]
slope, intercept = fit_line(flipper, mass)
print(f"All the penguins: mass in kg = {slope:.4f} * flipper in mm {intercept:+.2f}")

length = (flipper - 200) / 30  # high powers of numbers near 200 would lose precision
degrees = [0, 1, 2, 3, 5, 8]
figure, panels = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
for panel, size in zip(panels, [15, 200]):
    train, val = (length[:size], mass[:size]), (length[200:], mass[200:])
    print(f"Trained on {size}. Degree, training error, validation error:")
    for degree, on_train, on_val in zip(degrees, *errors_by_degree(*train, *val, degrees)):
        print(f"  {degree} {on_train:8.3f} {on_val:10.3f}")
    plot_fit(panel, *train, fit_polynomial(*train, 8))
    panel.set(title=f"Degree 8 on {size} penguins", xlabel="(flipper - 200 mm) / 30", ylabel="kg")
plt.show()
