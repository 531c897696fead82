"""Known wrong answers. A student whose outputs match one is shown its docstring."""

import numpy as np
import reference

from autograder.authoring import mistake


def manhattan(A, B):
    return np.abs(A[:, None] - B).sum(axis=2)


@mistake("distances")
def squared_distances(A, B):
    """These are squared distances. One step of the formula is missing."""
    return reference.distances(A, B) ** 2


@mistake("distances")
def manhattan_distances(A, B):
    """These are Manhattan distances. The Euclidean one is the root of the whole sum of squares."""
    return manhattan(A, B)


@mistake("distances")
def unclamped_root(A, B):
    """You give NaN where the distance is 0. Rounding can leave its square just below 0."""
    return np.sqrt(np.sum(A**2, axis=1)[:, None] + np.sum(B**2, axis=1) - 2 * A @ B.T)


@mistake("distances")
def transposed(A, B):
    """Your table is transposed. It needs one row for each row of A."""
    return reference.distances(B, A)


@mistake("distances")
def two_columns(A, B):
    """You use only the first two features. There can be any number of them."""
    return reference.distances(A[:, [0, 1]], B[:, [0, 1]])


@mistake("distances")
def first_two_columns(A, B):
    """You ignore every feature after the second. There can be any number of them."""
    return reference.distances(A[:, :2], B[:, :2])


@mistake("distances")
def truncated(A, B):
    """With integer data your distances lose their fractions. What type is your result array?"""
    return reference.distances(A, B).astype(A.dtype)


@mistake("nearest")
def partition_unsorted(X_train, X_query, k):
    """With a large k, your neighbours are right but unsorted, as np.argpartition leaves them."""
    return np.argpartition(reference.distances(X_query, X_train), k - 1, axis=1)[:, :k]


@mistake("nearest")
def farthest(X_train, X_query, k):
    """These are the farthest rows. Check the direction of your sort."""
    return np.argsort(-reference.distances(X_query, X_train), axis=1)[:, :k]


@mistake("nearest")
def nearest_by_manhattan(X_train, X_query, k):
    """You find neighbours by Manhattan distance. It must be Euclidean."""
    return np.argsort(manhattan(X_query, X_train), axis=1)[:, :k]


@mistake("nearest")
def queries_truncated(X_train, X_query, k):
    """When the training rows are integers, your queries lose their fractions."""
    return reference.nearest(X_train, X_query.astype(X_train.dtype), k)


@mistake("nearest")
def distances_returned(X_train, X_query, k):
    """These are the k smallest distances. The question asks which rows they belong to."""
    return np.sort(reference.distances(X_query, X_train), axis=1)[:, :k]


@mistake("nearest")
def skips_the_nearest(X_train, X_query, k):
    """You skip the very nearest row. It counts, even if it is the query itself."""
    return reference.nearest(X_train, X_query, k + 1)[:, 1:]


@mistake("nearest")
def roles_swapped(X_train, X_query, k):
    """You find the queries nearest to each training row. It should be the other way round."""
    return reference.nearest(X_query, X_train, k)


@mistake("nearest")
def looks_up_each_distance(X_train, X_query, k):
    """Of two rows that are equally far away, you list the first one twice."""
    table = reference.distances(X_query, X_train).tolist()
    return [[row.index(distance) for distance in sorted(row)[:k]] for row in table]


@mistake("vote_counts")
def only_up_to_largest_label(neighbor_labels, n_classes):
    """Your table ends at the largest label that occurs. It needs n_classes columns."""
    return reference.vote_counts(neighbor_labels, neighbor_labels.max() + 1)


@mistake("vote_counts")
def only_labels_present(neighbor_labels, n_classes):
    """You leave out the classes that get no vote. Each still needs its column."""
    return reference.vote_counts(neighbor_labels, n_classes)[:, np.unique(neighbor_labels)]


@mistake("vote_counts")
def repeats_count_once(neighbor_labels, n_classes):
    """No count exceeds 1: a label that occurs twice in a row is counted once."""
    return np.minimum(reference.vote_counts(neighbor_labels, n_classes), 1)


@mistake("vote_counts")
def shares(neighbor_labels, n_classes):
    """These are shares of the vote. The question asks how many votes there are."""
    return reference.vote_counts(neighbor_labels, n_classes) / neighbor_labels.shape[1]


def neighbours_and_votes(X_train, y_train, X_query, k):
    labels = y_train[reference.nearest(X_train, X_query, k)]
    return labels, reference.vote_counts(labels, y_train.max() + 1)


@mistake("predict")
def largest_label(X_train, y_train, X_query, k):
    """You return the largest label among the neighbours, not the one with the most votes."""
    return neighbours_and_votes(X_train, y_train, X_query, k)[0].max(axis=1)


@mistake("predict")
def number_of_votes(X_train, y_train, X_query, k):
    """You return how many votes the winner got. The question asks which class won."""
    return neighbours_and_votes(X_train, y_train, X_query, k)[1].max(axis=1)


@mistake("predict")
def mean_label(X_train, y_train, X_query, k):
    """You average the labels. They are only names: class 1 is not between classes 0 and 2."""
    return neighbours_and_votes(X_train, y_train, X_query, k)[0].mean(axis=1).round()


@mistake("predict")
def k_ignored(X_train, y_train, X_query, k):
    """Only the nearest neighbour votes, whatever k is."""
    return reference.predict(X_train, y_train, X_query, 1)


@mistake("predict")
def tie_to_largest_label(X_train, y_train, X_query, k):
    """Your tied votes go to the largest label."""
    return y_train.max() - reference.predict(X_train, y_train.max() - y_train, X_query, k)


@mistake("predict")
def tie_to_nearest(X_train, y_train, X_query, k):
    """Your tied votes go to the label of the nearer neighbour. They must go to the smallest."""
    labels, votes = neighbours_and_votes(X_train, y_train, X_query, k)
    return [row[np.argmax(counts[row])] for row, counts in zip(labels, votes)]


@mistake("predict")
def classes_counted(X_train, y_train, X_query, k):
    """You count the labels that occur. If a class is absent, the largest label is past that."""
    labels = y_train[reference.nearest(X_train, X_query, k)]
    return np.argmax(reference.vote_counts(labels, len(np.unique(y_train))), axis=1)


@mistake("predict")
def manhattan_neighbours(X_train, y_train, X_query, k):
    """You find neighbours by Manhattan distance. It must be Euclidean."""
    labels = y_train[np.argsort(manhattan(X_query, X_train), axis=1, kind="stable")[:, :k]]
    return np.argmax(reference.vote_counts(labels, y_train.max() + 1), axis=1)


@mistake("predict")
def predicts_truncated_queries(X_train, y_train, X_query, k):
    """When the training rows are integers, your queries lose their fractions."""
    return reference.predict(X_train, y_train, X_query.astype(X_train.dtype), k)


def errors(X_train, y_train, X_val, y_val, ks):
    return {k: np.sum(reference.predict(X_train, y_train, X_val, k) != y_val) for k in ks}


@mistake("choose_k")
def training_error(X_train, y_train, X_val, y_val, ks):
    """You return the k with the fewest training errors. Count them on the validation set."""
    return reference.choose_k(X_train, y_train, X_train, y_train, ks)


@mistake("choose_k")
def index_of_k(X_train, y_train, X_val, y_val, ks):
    """You return the position of the best k in ks, not k itself."""
    return ks.index(reference.choose_k(X_train, y_train, X_val, y_val, ks))


@mistake("choose_k")
def most_errors(X_train, y_train, X_val, y_val, ks):
    """You return the k with the most errors. Are you counting errors, or right answers?"""
    counts = errors(X_train, y_train, X_val, y_val, ks)
    return max(ks, key=lambda k: (counts[k], k))


@mistake("choose_k")
def validation_rows_truncated(X_train, y_train, X_val, y_val, ks):
    """When the training rows are integers, your validation rows lose their fractions."""
    return reference.choose_k(X_train, y_train, X_val.astype(X_train.dtype), y_val, ks)


@mistake("choose_k")
def tie_to_first(X_train, y_train, X_val, y_val, ks):
    """Your ties go to the k that comes first in ks. They must go to the largest."""
    return min(ks, key=errors(X_train, y_train, X_val, y_val, ks).get)


@mistake("choose_k")
def tie_to_last(X_train, y_train, X_val, y_val, ks):
    """Your ties go to the k that comes last in ks. That need not be the largest."""
    return tie_to_first(X_train, y_train, X_val, y_val, ks[::-1])


@mistake("choose_k")
def tie_to_smallest(X_train, y_train, X_val, y_val, ks):
    """Your ties go to the smallest k. The largest gives the simplest model."""
    return tie_to_first(X_train, y_train, X_val, y_val, sorted(ks))


@mistake("plot_error_curve")
def over_positions(ax, ks, train_errors, val_errors):
    """Your horizontal axis shows positions in the list. It should show k itself."""
    reference.plot_error_curve(ax, range(len(ks)), train_errors, val_errors)


@mistake("plot_error_curve")
def only_ks_sorted(ax, ks, train_errors, val_errors):
    """You sorted ks but not the errors, so they no longer belong together."""
    reference.plot_error_curve(ax, sorted(ks), train_errors, val_errors)


@mistake("plot_error_curve")
def names_swapped(ax, ks, train_errors, val_errors):
    """Your legend has the names of the two curves swapped."""
    reference.plot_error_curve(ax, ks, val_errors, train_errors)


@mistake("plot_error_curve")
def legend_not_shown(ax, ks, train_errors, val_errors):
    """Show a legend that names one curve with "train" and the other with "val" or "test"."""
    reference.plot_error_curve(ax, ks, train_errors, val_errors)
    ax.get_legend().remove()
