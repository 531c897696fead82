"""What a student sees beside a failed public check."""

import numpy as np

from autograder.authoring import as_array, as_indices, picture, plots


@picture("nearest")
def chosen_neighbours(ax, got, expected, X_train, X_query):
    mine = as_indices(as_array(got, expected.shape).ravel(), len(X_train)).reshape(expected.shape)
    query = np.argmax((mine != expected).any(axis=1))
    # Data with one feature lies on a level line.
    X, (point,) = (np.pad(a, [(0, 0), (0, 2 - a.shape[1])]) for a in (X_train, X_query[[query]]))
    ax.plot(*X.T, "o", color="grey")
    ax.plot(*point, "k*", markersize=12, label="query")
    ax.plot(*X[expected[query]].T, "o", mec="tab:green", mfc="none", ms=14, label="nearest")
    ax.plot(*X[mine[query]].T, "x", color="tab:red", ms=10, label="yours")
    for row, place in enumerate(X):
        ax.annotate(str(row), place, (9, 6), textcoords="offset points")
    ax.set_title(f"Query {query}: you gave rows {mine[query].tolist()}")
    ax.margins(0.2)
    ax.set_aspect("equal", "datalim")
    ax.legend(loc="upper left", ncols=3, fontsize="small")


@picture("plot_error_curve")
def drawn_curves(ax, got, ks, train_errors, val_errors):
    plots.redraw(ax, got)
    for name, errors, marker in (("training", train_errors, "s"), ("validation", val_errors, "D")):
        style = dict(mec="tab:green", mfc="none", markersize=11)
        ax.plot(ks, errors, marker, label=f"expected {name}", **style)
    ax.set_title("What you drew")
    ax.legend(loc="lower right", fontsize="small")
