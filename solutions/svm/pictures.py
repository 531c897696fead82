"""What a student sees beside a failed public check."""

import numpy as np
from public import read_direction, read_model

from autograder.authoring import picture

EXPECTED = dict(color="tab:green", linewidth=4, alpha=0.35)


def frame(ax, X, title):
    low, high = X.min(axis=0) - 1.5, X.max(axis=0) + 1.5
    ax.set(title=title, xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    ax.locator_params(nbins=3)  # ticks are most of the time that drawing takes


def draw_lines(ax, w, b, label, scores=(0, -1, 1), **style):
    for score in scores:
        foot = (score - b) * w / (w @ w)
        kind = dict(linestyle="--") if score else dict(label=label)
        ax.axline(foot, foot + [-w[1], w[0]], **kind, **style)


def compare_models(ax, X, y, model, best, title, scores):
    frame(ax, X, title)
    for label, marker in ((1, "o"), (-1, "s")):
        ax.scatter(*X[y == label].T, marker=marker, label=f"{label:+}", zorder=3)
    draw_lines(ax, *best, "best", scores, **EXPECTED)
    if np.any(model[0]):
        draw_lines(ax, *model, "yours", scores, color="black", linewidth=1)
    ax.legend(loc="upper right", fontsize="small")


@picture("fit_hard_margin")
def hard_boundary(ax, got, expected, X, y):
    compare_models(ax, X, y, read_direction(got, 2), expected, "Your boundary", [0])


@picture("fit_soft_margin")
def soft_margins(ax, got, expected, X, y):
    model = read_model(got, "w", 2)
    compare_models(ax, X, y, model, expected, "Your boundary and margins", [0, -1, 1])


@picture("plot_margins")
def drawn_margins(ax, got, X, w, b):
    frame(ax, X, "What you drew")
    draw_lines(ax, w, b, "expected lines", **EXPECTED)
    for mark in got.curves[:20]:
        ax.plot(*mark.xy.T, color="black", linewidth=1)
    for mark in got.points[:20]:
        ax.scatter(*mark.xy.T, color=mark.colour[:7])
    ax.legend(loc="upper right", fontsize="small")
