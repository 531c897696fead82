"""The bias as one more weight, properties, and the data file read directly."""

import csv

import numpy as np
from exam_data import standardise


class LogisticRegression:
    def __init__(self, rate=0.5, steps=100):
        self.rate = rate
        self.steps = steps

    @property
    def w(self):
        return list(self.theta[1:])

    @property
    def b(self):
        return self.theta[0]

    def fit(self, X, y):
        padded = np.insert(X, 0, 1, axis=1)
        self.theta = np.zeros(padded.shape[1])
        for _ in range(self.steps):
            self.theta += self.rate * (y - self.predict_proba(X)) @ padded / len(y)
        return self

    def predict_proba(self, X):
        return (1 + np.tanh((X @ self.w + self.b) / 2)) / 2

    def predict(self, X):
        return X @ self.w + self.b > 0


def exam_accuracy(steps):
    with open("exams.csv") as file:
        table = np.array(list(csv.reader(file))[1:], dtype=float)
    X, y = standardise(table[:, :2]), table[:, 2]
    return sum(LogisticRegression(steps=steps).fit(X, y).predict(X) == y) / len(y)
