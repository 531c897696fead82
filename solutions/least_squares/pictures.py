"""What a student sees beside a failed public check."""

import numpy as np
from reference import predict_polynomial

from autograder.authoring import as_array, as_number, as_parts, picture, plots

EXPECTED = dict(color="tab:green", linestyle="--", label="expected")


def draw_curve(ax, x, w, **style):
    grid = np.linspace(x.min(), x.max())
    ax.plot(grid, predict_polynomial(grid, w), **style)


@picture("fit_polynomial")
def fitted_polynomial(ax, got, expected, x, y):
    ax.plot(x, y, "o")
    draw_curve(ax, x, as_array(got, [None]), color="black", label="yours")
    draw_curve(ax, x, expected, **EXPECTED)
    ax.set_title("Your fit")
    ax.legend(loc="upper left", fontsize="small")


@picture("fit_line")
def fitted_line(ax, got, expected, x, y):
    fitted_polynomial(ax, [as_number(part) for part in as_parts(got, 2)], expected, x, y)


@picture("plot_fit")
def drawn_fit(ax, got, x, y, w):
    plots.redraw(ax, got)
    ax.plot(x, y, "o", mec="tab:green", mfc="none", markersize=11, label="expected points")
    draw_curve(ax, x, w, **EXPECTED)
    ax.set_title("What you drew")
    ax.legend(loc="upper center", fontsize="small")
