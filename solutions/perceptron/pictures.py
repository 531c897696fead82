"""What a student sees beside a failed public check."""

import numpy as np

from autograder.authoring import as_array, as_number, picture


def draw_data(ax, X, y):
    ax.scatter(*X[y == 1].T, color="tab:blue", label="+1")
    ax.scatter(*X[y == -1].T, color="tab:orange", marker="s", label="-1")
    ax.margins(0.3)
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())


def draw_line(ax, w, b, **style):
    if w.any():
        foot = -b * w / (w @ w)
        ax.axline(foot, foot + [-w[1], w[0]], **style)


@picture("fit")
def trained_boundary(ax, got, expected, X, y):
    w, b = as_array(got[0], [2]), as_number(got[1])
    draw_data(ax, X, y)
    draw_line(ax, *expected[:2], color="tab:green", linestyle="--", label="expected")
    draw_line(ax, w, b, color="black", label="yours")
    wrong = np.where(X @ w + b > 0, 1, -1) != y
    ax.scatter(*X[wrong].T, s=200, facecolors="none", edgecolors="red")
    ax.set_title("Your boundary; its errors are ringed")
    ax.legend(loc="upper left", fontsize="small")


@picture("plot_boundary")
def drawn_boundary(ax, got, X, y, w, b):
    ax.set(title="What you drew", xlim=(-3, 4), ylim=(-4, 4))
    for mark in got.points[:20]:
        ax.scatter(*mark.xy.T, color=mark.colour[:7])
    for mark in got.curves[:20]:
        ax.plot(*mark.xy.T, color="black")
    draw_line(ax, w, b, color="tab:green", linestyle="--", label="expected line")
    ax.legend(loc="upper left", fontsize="small")
