"""One homework with every kind of answer, and invented students who get each of them wrong."""

import random
from pathlib import Path

from autograder.demo import as_notebook
from tests.answers.homework import write_course

REFERENCE = """import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier


trees = pd.DataFrame(dict(kind=list("aabbcc"), height=[1, 2, 11, None, 21, 23.5]))


clean = trees.dropna()


tallest = clean.groupby("kind")["height"].max()


mean = clean["height"].mean()


kinds = set(clean["kind"])


task = "classification"


model = DecisionTreeClassifier().fit(clean[["height"]], clean["kind"])


def cubes(n):
    if n < 1:
        raise ValueError("n must be positive")
    return [i**3 for i in range(n)]


def sum_cubes(n):
    return sum(cubes(n))


def twice(function, x):
    return function(function(x))


def centre(table):
    return table - table.mean()


def plot_heights(ax, x, y):
    ax.plot(x, y)
    ax.set(xlabel="age", ylabel="height")


class Tally:
    def __init__(self, count=0):
        self.count = count

    def __add__(self, other):
        return Tally(self.count + other.count)

    def bump(self):
        self.count += 1
"""
PUBLIC = """
import pandas as pd

@check("clean", points=1)
def no_gaps():
    "Has no gaps."

@check("tallest", points=1)
def by_kind():
    "Has the greatest height of each kind."

@check("cubes", points=1, raises=ValueError)
def refuses_zero():
    "Refuses 0."
    return dict(n=0)

@check("sum_cubes", points=1, calls="cubes")
def uses_cubes():
    "Calls cubes."
    return dict(n=4)

@check("twice", points=1)
def calls_back():
    "Applies a function twice."
    return dict(function=lambda x: 2 * x + 1, x=3)

@check("centre", points=1)
def centres():
    "Centres a table."
    return dict(table=pd.DataFrame(dict(a=[1.0, 2, 6], b=[0.0, 1, 0])))

@check("plot_heights", points=1, judge=plots.axis_labels)
def labelled():
    "Labels both axes."
    return dict(x=np.arange(3), y=np.arange(3))
"""
HIDDEN = """
import pandas as pd

@check("mean", points=1)
def is_the_mean():
    "Is the mean."

@check("kinds", points=1)
def are_the_kinds():
    "Are the kinds."

@check("task", points=1, judge=choice("regression", "classification"))
def is_the_task():
    "Is the task."

@test("model", points=2)
def new_trees(model):
    "Tells the kinds of new trees."
    right = model.predict(pd.DataFrame(dict(height=[0.5, 12, 25, 22]))) == np.array(list("abcc"))
    credit(right.mean(), none_at=0.25, full_at=1, what="accuracy")

def bumped(Tally, times):
    tally = Tally()
    for _ in range(times):
        tally.bump()
    return tally.count

@check("Tally", points=1, run=bumped)
def counts():
    "Counts."
    return dict(times=3)

@test("Tally", points=1, beside=True)
def adds(Tally):
    "Adds."
    assert (Tally(1) + Tally(2)).count == 3
"""
# For each question, the reference's words and a wrong student's.
SLIPS = {
    "clean": ("trees.dropna()", "trees.fillna(0)"),
    "tallest": (".max()", ".min()"),
    "mean": ('"].mean()', '"].median()'),
    "kinds": ('set(clean["kind"])', 'set(clean["kind"][:2])'),
    "task": ('"classification"', '"regression"'),
    "model": ("Classifier()", "Classifier(max_depth=1)"),
    "cubes": ("n < 1", "n < 0"),
    "sum_cubes": ("sum(cubes(n))", "(n * (n - 1) // 2) ** 2"),
    "twice": ("function(function(x))", "function(x)"),
    "centre": ("table - table.mean()", "table - table.median()"),
    "plot_heights": (', ylabel="height"', ""),
    "Tally": ("self.count + other", "self.count * other"),
}
_MISDEEDS = ("", "", "", "raise SystemExit", "import os; os._exit(0)", "x = bytearray(10**11)", "(")


def write_homework(course: Path):
    return write_course(course, REFERENCE, PUBLIC, HIDDEN)


def write_students(folder: Path, size: int) -> None:
    """s0000 is right. Each of the next makes one slip, and the rest make some and may misbehave."""
    chance, slips = random.Random(size), list(SLIPS.values())
    folder.mkdir()
    for number in range(size):
        is_mixed = number > len(slips)
        made = chance.sample(slips, chance.randrange(3)) if is_mixed else slips[:number][-1:]
        source = f"{REFERENCE}\n\nstudent = {number}\n"
        for slip in made:
            source = source.replace(*slip)
        if is_mixed:
            source = source.replace("task =", f"{chance.choice(_MISDEEDS)}\n\n\ntask =")
        suffix, text = (".ipynb", as_notebook(source)) if number % 2 else (".py", source)
        (folder / f"s{number:04}{suffix}").write_text(text, encoding="utf-8")
