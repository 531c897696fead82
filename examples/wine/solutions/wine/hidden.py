"""The checks that students cannot see."""

import numpy as np
import pandas as pd
from public import METHODS

from autograder.authoring import check, credit, test

UNSEEN = pd.read_csv("unseen.csv")


@check("standardise", points=2, cases=3)
def with_gaps(rng):
    """Standardises a table that has a missing value."""
    rows = pd.DataFrame(rng.normal(10, 3, (12, 3)), rng.permutation(12), ["a", "b", "c"])
    rows.iloc[4, 1] = np.nan
    return dict(table=rows)


@check("needs_scaling", points=1, judge=METHODS)
def is_the_method():
    """Is the right method."""


@test("model", points=5, hint="Are your features on one scale, also when the model predicts?")
def unseen_wines(model):
    """Tells the cultivars of wines that it has not seen."""
    right = np.asarray(model.predict(UNSEEN.drop(columns="cultivar"))) == UNSEEN["cultivar"]
    credit(right.mean(), none_at=0.6, full_at=0.9, what="accuracy")
