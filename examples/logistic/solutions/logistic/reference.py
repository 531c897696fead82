"""Logistic regression."""

import exam_data
import numpy as np


class LogisticRegression:
    """A classifier for the labels 0 and 1, trained by gradient descent."""

    def __init__(self, rate: float = 0.5, steps: int = 100) -> None:
        """Keep the learning rate and the number of steps."""
        self.rate, self.steps = rate, steps

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        """Train from zero on X, of shape (n, d). Set self.w, of shape (d,), and self.b."""
        self.w, self.b = np.zeros(X.shape[1]), 0.0
        for _ in range(self.steps):
            errors = self.predict_proba(X) - y
            self.w -= self.rate * X.T @ errors / len(X)
            self.b -= self.rate * errors.mean()

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """For each row, the probability that its label is 1. Returns shape (n,)."""
        return 1 / (1 + np.exp(-(X @ self.w + self.b)))

    def predict(self, X: np.ndarray) -> np.ndarray:
        """For each row, 1 if its probability is above 0.5, else 0."""
        return (self.predict_proba(X) > 0.5).astype(int)


def exam_accuracy(steps: int) -> float:
    """The training accuracy on the standardised exam data, after this many steps."""
    X, y = exam_data.load()
    X = exam_data.standardise(X)
    model = LogisticRegression(steps=steps)
    model.fit(X, y)
    return np.mean(model.predict(X) == y)
