"""Forty invented students: their hours of study and of sleep, and whether they passed."""

import numpy as np


def load():
    """Returns X, of shape (40, 2), and y, of shape (40,), which holds 0 and 1."""
    table = np.loadtxt("exams.csv", delimiter=",", skiprows=1)
    return table[:, :2], table[:, 2].astype(int)


def standardise(X):
    """X with each column moved and scaled to mean 0 and standard deviation 1."""
    return (X - X.mean(axis=0)) / X.std(axis=0)
