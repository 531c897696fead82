"""Known wrong answers. A student whose outputs match one is shown its docstring."""

import itertools

import numpy as np
import reference

from autograder.authoring import mistake


@mistake("predict")
def sign_gives_zero(X, w, b):
    """You return 0 for a point on the line, as np.sign does. The only labels are -1 and +1."""
    return np.sign(X @ w + b)


@mistake("predict")
def zero_is_positive(X, w, b):
    """You give +1 to a score of exactly 0. Look at the rule's inequality again."""
    return np.where(X @ w + b >= 0, 1, -1)


@mistake("predict")
def zero_and_one(X, w, b):
    """You return 0 or False for the negative class. Its label is -1."""
    return X @ w + b > 0


@mistake("predict")
def no_bias(X, w, b):
    """Your predictions ignore the bias."""
    return reference.predict(X, w, 0)


@mistake("count_errors")
def zero_is_always_an_error(X, y, w, b):
    """You count every point on the line as an error. It is predicted -1, which may be right."""
    return np.sum(y * (X @ w + b) <= 0)


@mistake("count_errors")
def zero_is_never_an_error(X, y, w, b):
    """You never count a point on the line as an error. It is predicted -1, which may be wrong."""
    return np.sum(y * (X @ w + b) < 0)


@mistake("count_errors")
def error_rate(X, y, w, b):
    """This is the share of errors. The question asks how many there are."""
    return reference.count_errors(X, y, w, b) / len(y)


@mistake("update")
def strict_inequality(w, b, x, y):
    """A score of exactly 0 must cause an update too, or training could never leave w = 0."""
    return (w + y * x, b + y) if y * (w @ x + b) < 0 else (w, b)


@mistake("update")
def only_when_mispredicted(w, b, x, y):
    """You update only when the prediction is wrong. At a score of 0, update for either label."""
    return (w + y * x, b + y) if reference.predict(x, w, b) != y else (w, b)


@mistake("update")
def label_ignored(w, b, x, y):
    """You always move towards x. For a negative example, the weights must move away from it."""
    return (w + x, b + y) if y * (w @ x + b) <= 0 else (w, b)


@mistake("update")
def bias_not_updated(w, b, x, y):
    """Your weights move, but the bias never does."""
    return reference.update(w, b, x, y)[0], b


@mistake("update")
def always_updates(w, b, x, y):
    """You update on every example. One that is already right must change nothing."""
    return w + y * x, b + y


def train(X, y, epochs, bias, is_wrong=lambda margin: margin <= 0, stops=None):
    """The perceptron, with room for slips. Also returns the number of epochs made."""
    w, b, updates = np.zeros(X.shape[1]), 0.0, 0
    for epoch in epochs:
        start, before = (w, b), updates
        for x, label in zip(X, y):
            if is_wrong(label * (w @ x + b)):
                w, b, updates = w + label * x, b + label * bias, updates + 1
        if stops(start, (w, b)) if stops else updates == before:
            return (w, b, updates, True), epoch + 1
    return (w, b, updates, False), len(epochs)


@mistake("fit")
def never_starts(X, y, max_epochs=1000, bias=True):
    """You make no update at all. At w = 0 every score is 0, and that calls for one."""
    return train(X, y, range(max_epochs), bias, is_wrong=lambda margin: margin < 0)[0]


@mistake("fit")
def one_pass(X, y, max_epochs=1000, bias=True):
    """You stop after one pass. An update can spoil rows that were right, so go round again."""
    return reference.fit(X, y, 1, bias)


@mistake("fit")
def stops_on_one_unchanged_weight(X, y, max_epochs=1000, bias=True):
    """You stop as soon as any one weight is unchanged. Stop only after a pass with no update."""
    return train(X, y, range(max_epochs), bias, stops=lambda old, new: any(old[0] == new[0]))[0]


@mistake("fit")
def stops_when_updates_cancel(X, y, max_epochs=1000, bias=True):
    """You stop when a pass ends where it began. Updates can cancel out: count them instead."""

    def is_same(old, new):
        return all(old[0] == new[0]) and old[1] == new[1]

    return train(X, y, range(max_epochs), bias, stops=is_same)[0]


@mistake("fit")
def converged_too_soon(X, y, max_epochs=1000, bias=True):
    """Getting every row right is not enough: a pass without updates must fit within max_epochs."""
    w, b, updates, _ = reference.fit(X, y, max_epochs, bias)
    return w, b, updates, all(y * (X @ w + b) > 0)


@mistake("fit")
def skips_last_row(X, y, max_epochs=1000, bias=True):
    """You train as if the last row were not there."""
    return reference.fit(X[:-1], y[:-1], max_epochs, bias)


@mistake("fit")
def bias_never_learned(X, y, max_epochs=1000, bias=True):
    """The bias stays 0 even when bias=True."""
    return reference.fit(X, y, max_epochs, False)


@mistake("fit")
def bias_always_learned(X, y, max_epochs=1000, bias=True):
    """The bias moves even when bias=False."""
    return reference.fit(X, y, max_epochs, True)


@mistake("fit")
def counts_epochs(X, y, max_epochs=1000, bias=True):
    """You return the number of epochs. Count the updates: one epoch can make many."""
    (w, b, _, converged), epochs = train(X, y, range(max_epochs), bias)
    return w, b, epochs, converged


@mistake("fit", loops=True)
def no_cap(X, y, max_epochs=1000, bias=True):
    """Your training does not end on data that no line separates. It must stop at max_epochs."""
    return train(X, y, itertools.count(), bias)[0]


@mistake("fit")
def ten_rows(X, y, max_epochs=1000, bias=True):
    """Your code assumes ten rows, as in the worked example. Take the number from X."""
    return reference.fit(X[np.arange(10)], y[np.arange(10)], max_epochs, bias)


@mistake("fit_one_vs_rest")
def rest_is_zero(X, labels, n_classes, max_epochs=1000):
    """You label the other classes 0. The perceptron needs them to be -1."""
    fits = [reference.fit(X, (labels == i) * 1, max_epochs) for i in range(n_classes)]
    return [w for w, *_ in fits], [b for _, b, *_ in fits]


@mistake("fit_one_vs_rest")
def cap_not_passed_on(X, labels, n_classes, max_epochs=1000):
    """Each class is trained for 1000 epochs, whatever max_epochs is."""
    return reference.fit_one_vs_rest(X, labels, n_classes)


@mistake("fit_one_vs_rest")
def only_classes_present(X, labels, n_classes, max_epochs=1000):
    """You train only the classes that occur in labels. There must be n_classes rows."""
    W, b = reference.fit_one_vs_rest(X, labels, n_classes, max_epochs)
    return W[np.unique(labels)], b[np.unique(labels)]


@mistake("predict_one_vs_rest")
def biases_ignored(X, W, b):
    """Your scores leave out the biases."""
    return reference.predict_one_vs_rest(X, W, 0)


@mistake("predict_one_vs_rest")
def tie_to_largest(X, W, b):
    """Your ties go to the largest label."""
    return len(W) - 1 - reference.predict_one_vs_rest(X, W[::-1], b[::-1])


@mistake("predict_one_vs_rest")
def signs_compared(X, W, b):
    """You compare the classes' yes-or-no votes. Compare their scores instead."""
    return np.argmax(X @ W.T + b > 0, axis=1)


@mistake("plot_boundary")
def bias_sign_flipped(ax, X, y, w, b):
    """Your line has the right slope in the wrong place. Check what you do with b."""
    reference.plot_boundary(ax, X, y, w, -b)


@mistake("plot_boundary")
def coloured_by_prediction(ax, X, y, w, b):
    """The colour or marker of each point must show its class, as given by y."""
    reference.plot_boundary(ax, X, reference.predict(X, w, b), w, b)


@mistake("plot_boundary")
def on_current_axes(ax, X, y, w, b):
    """You draw on pyplot's current axes, which need not be ax."""
    import matplotlib.pyplot as plt

    reference.plot_boundary(plt.gca(), X, y, w, b)
