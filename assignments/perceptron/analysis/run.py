"""Tell penguins apart by their bills."""

import matplotlib.pyplot as plt
import numpy as np
from perceptron import count_errors, fit, plot_boundary

species = np.loadtxt("penguins.csv", str, delimiter=",", skiprows=1, usecols=0)
bills = np.loadtxt("penguins.csv", delimiter=",", skiprows=1, usecols=(1, 2))
bills = (bills - bills.mean(axis=0)) / bills.std(axis=0)
order = np.random.default_rng(0).permutation(len(bills))

figure, panels = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
for panel, other in zip(panels, ["Gentoo", "Chinstrap"]):
    rows = order[np.isin(species[order], ["Adelie", other])]
    points, labels = bills[rows], np.where(species[rows] == other, 1, -1)
    print(f"Adelie against {other}, {len(rows)} penguins")
    for cap in (1, 2, 5, 20, 50, 100, 200):
        weights, offset, updates, converged = fit(points, labels, cap)
        errors = count_errors(points, labels, weights, offset)
        print(f"  cap {cap:3}: {updates} updates, {errors} errors, converged: {converged}")
    plot_boundary(panel, points, labels, weights, offset)
    panel.set(title=f"Adelie against {other}", xlabel="bill length", ylabel="bill depth")
    panel.set(xlim=(-2.5, 3), ylim=(-2.5, 2.5))
plt.show()
