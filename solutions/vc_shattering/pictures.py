"""What a student sees beside a failed public check."""

import numpy as np

from autograder.authoring import as_array, picture


def draw_rectangle(ax, corners, X, y, style):
    ax.scatter(*X[y == 1].T, color="tab:blue", label="+1", zorder=3)
    ax.scatter(*X[y == -1].T, color="tab:orange", marker="s", label="-1", zorder=3)
    ax.margins(0.3)
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    (left, bottom), (right, top) = np.clip(as_array(corners, (2, 2)), -1e3, 1e3)
    outline = [left, right, right, left], [bottom, bottom, top, top]
    ax.fill(*outline, facecolor="#2e8b5722", edgecolor="black", linestyle=style)
    ax.legend(loc="upper left", fontsize="small")


@picture("specific_rectangle")
def closed_rectangle(ax, got, X, y):
    draw_rectangle(ax, got, X, y, "-")
    ax.set_title("Your S")


@picture("general_rectangle")
def open_rectangle(ax, got, X, y):
    draw_rectangle(ax, got, X, y, "--")
    ax.set_title("Your G")
