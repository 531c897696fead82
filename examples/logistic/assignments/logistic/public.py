import numpy as np

from autograder.authoring import check, close

X, Y = np.array([[2.0, 0.0], [-1.0, 1.0], [0.0, 3.0]]), np.array([1, 0, 1])


def train(Model, X, y, **settings):
    model = Model(**settings)
    model.fit(X, y)
    return model.w, model.b


def use(Model, X, y, new):
    model = Model()
    model.fit(X, y)
    return model.predict_proba(new), model.predict(new)


weights, predictions = close(parts=("w", "b")), close(parts=("predict_proba", "predict"))


@check("LogisticRegression", points=1, run=train, judge=weights)
def one_step():
    """Makes one step of gradient descent."""
    return dict(X=X, y=Y, rate=3.0, steps=1)


@check("LogisticRegression", points=2, run=use, judge=predictions, unchanged=True)
def two_new_rows():
    """Predicts new rows, and leaves its arguments unchanged."""
    return dict(X=X, y=Y, new=np.array([[1.0, 1.0], [-2.0, 0.0]]))


@check("exam_accuracy", points=1)
def after_one_step():
    """Scores the exam data after one step."""
    return dict(steps=1)
