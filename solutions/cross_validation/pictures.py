"""What a student sees beside a failed public check."""

import numpy as np
from public import read_folds

from autograder.authoring import picture

COLOURS = np.array([[228, 228, 228], [31, 111, 178], [240, 160, 60], [200, 20, 20]])


@picture("k_fold")
def folds_as_strips(ax, got, n):
    rows = np.arange(n)
    roles = [
        np.isin(rows, train) + 2 * np.isin(rows, val) for train, val in read_folds(got, n)[:12]
    ]
    folds = np.arange(len(roles))
    ax.pcolormesh(rows, folds, COLOURS[roles] / 255, edgecolors="white", linewidth=2)
    ax.invert_yaxis()
    ax.set(xticks=rows, yticks=folds, xlabel="row", ylabel="fold")
    ax.set_title("Blue trains, orange validates, red does both, grey neither", fontsize="medium")
