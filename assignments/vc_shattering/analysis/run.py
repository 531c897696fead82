"""How often do rectangles and lines fit real labels, and how often random ones?"""

import matplotlib.pyplot as plt
import numpy as np
from vc_shattering import halfspace_realizes, rectangle_realizes, specific_rectangle

species = np.loadtxt("penguins.csv", str, delimiter=",", skiprows=1, usecols=0)
sizes = np.loadtxt("penguins.csv", delimiter=",", skiprows=1, usecols=(1, 2))
sizes = (sizes - sizes.mean(axis=0)) / sizes.std(axis=0)
is_gentoo = np.where(species == "Gentoo", 1, -1)
sampler = np.random.default_rng(0)

print("Share of 40 samples that can be fitted without an error")
print("penguins   rectangle: real, random   line: real, random")
for number in (3, 4, 6, 10, 20):
    samples = [sampler.choice(len(sizes), number, replace=False) for _ in range(40)]
    real = [(sizes[rows], is_gentoo[rows]) for rows in samples]
    random = [(sizes[rows], sampler.choice([-1, 1], number)) for rows in samples]
    shares = [
        np.mean([bool(realizes(*sample)) for sample in labelled])
        for realizes in (rectangle_realizes, halfspace_realizes)
        for labelled in (real, random)
    ]
    print("{:8} {:17.0%} {:7.0%} {:12.0%} {:7.0%}".format(number, *shares))

figure, panel = plt.subplots(figsize=(6.5, 4.5), layout="constrained")
panel.scatter(*sizes[is_gentoo > 0].T, s=12, label="Gentoo")
panel.scatter(*sizes[is_gentoo < 0].T, s=12, marker="s", label="other")
order = sampler.permutation(len(sizes))
for number, style in ((10, ":"), (40, "--"), (160, "-")):
    low, high = map(np.ravel, specific_rectangle(sizes[order[:number]], is_gentoo[order[:number]]))
    inside = np.all((low <= sizes) & (sizes <= high), axis=1)[order[160:]]
    truth = is_gentoo[order[160:]] > 0
    missed, wrong = np.sum(truth & ~inside), np.sum(inside & ~truth)
    print(
        f"S from {number} penguins, on {len(truth)} others: {missed} missed, {wrong} false alarms"
    )
    outline = plt.Rectangle(
        low, *(high - low), fill=False, linestyle=style, label=f"S from {number}"
    )
    panel.add_patch(outline)
panel.set(xlabel="bill length", ylabel="flipper length")
panel.legend()
plt.show()
