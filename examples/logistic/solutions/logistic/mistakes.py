"""Known wrong answers. A student whose outputs match one is shown its docstring."""

import reference

from autograder.authoring import mistake


@mistake("LogisticRegression")
class SummedGradient(reference.LogisticRegression):
    """Your steps are n times too long. The loss is a mean over the rows, not a sum."""

    def fit(self, X, y):
        model = reference.LogisticRegression(self.rate * len(X), self.steps)
        model.fit(X, y)
        self.w, self.b = model.w, model.b


@mistake("LogisticRegression")
class EvenOddsArePositive(reference.LogisticRegression):
    """You predict 1 for a probability of exactly 0.5. It must be above 0.5."""

    def predict(self, X):
        return self.predict_proba(X) >= 0.5


@mistake("exam_accuracy")
def error_rate(steps):
    """This is the share of errors. Accuracy is the share of right answers."""
    return 1 - reference.exam_accuracy(steps)
