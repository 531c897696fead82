"""The checks that students can run. The handout holds no variable's value."""

import pandas as pd

from autograder.authoring import check, choice, table, test

WINES = pd.read_csv("wines.csv").dropna()
METHODS = choice("decision tree", "nearest neighbours", "naive Bayes")


@check("clean", points=1)
def complete_rows():
    """Holds the complete rows."""


@check("profile", points=2, judge=table(any_order=True, any_column_order=True))
def means_by_cultivar():
    """Holds each cultivar's means."""


@check("strong_share", points=1)
def share_of_strong_wines():
    """Is the share of strong wines."""


@check("wide", points=1)
def wide_features():
    """Names the features that vary most."""


@check("standardise", points=1, unchanged=True)
def small_table():
    """Standardises three rows."""
    rows = pd.DataFrame({"hue": [0.5, 1.0, 1.5], "proline": [400, 500, 900]}, index=[7, 8, 9])
    return dict(table=rows)


@check("needs_scaling", points=0, judge=METHODS)
def is_a_method():
    """Is one of the three methods."""


@test("model", points=1, hint="Fit it on the columns in FEATURES, with the cultivar as the label.")
def names_cultivars(model):
    """Names a cultivar for each wine."""
    guesses = list(model.predict(WINES.drop(columns="cultivar")))
    assert len(guesses) == len(WINES)
    assert set(map(str, guesses)) <= {"A", "B", "C"}
