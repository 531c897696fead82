import numpy as np
from public import predictions, train, use, weights

from autograder.authoring import check


def refit(Model, X, y, steps):
    first, second = Model(steps=steps), Model(steps=steps)
    first.fit(-X, y)
    first.fit(X, y)
    second.fit(X, 1 - y)
    return first.w, first.b


@check("LogisticRegression", points=2, cases=3, run=train, judge=weights)
def any_shape(rng):
    """Trains on any number of rows and features."""
    return dict(X=rng.normal(size=(21, rng.integers(1, 6))), y=rng.integers(0, 2, 21), steps=8)


@check("LogisticRegression", points=1, run=refit, judge=weights)
def starts_afresh(rng):
    """Starts each fit from zero, and shares nothing with other models."""
    return any_shape(rng)


@check("LogisticRegression", points=1, run=use, judge=predictions)
def even_odds(rng):
    """Predicts 0 where the probability is exactly 0.5."""
    row = rng.integers(1, 5, 2)
    return dict(X=np.array([row, row]), y=np.array([0, 1]), new=np.array([row]))


@check("exam_accuracy", points=2)
def any_steps():
    """Scores the exam data after any number of steps."""
    return [dict(steps=steps) for steps in (0, 10, 300)]
