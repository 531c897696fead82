"""Bringing a saved notebook up to date, with and without ids to go by."""

import nbformat
import pytest

from autograder.student.cells import Execution, replay, text_of

SAVED = ["import os", "total = ...", "check()", "def f(): pass"]


def after(*runs, minor=5):
    """Each run is a text, and perhaps a cell's id and the ids deleted."""
    cells = [nbformat.v4.new_code_cell(text, id=f"c{n}") for n, text in enumerate(SAVED)]
    for cell in cells if minor < 5 else ():
        del cell["id"]
    notebook = {"nbformat": 4, "nbformat_minor": minor, "metadata": {}, "cells": cells}
    executions = [Execution(text, n, set(), *rest) for n, (text, *rest) in enumerate(runs, 1)]
    replay(notebook, [], executions, ["total", "f"])
    assert all(("id" in cell) == (minor == 5) for cell in cells)
    nbformat.validate(notebook)
    return [text_of(cell) for cell in cells]


def test_an_id_names_the_cell_and_a_deletion_can_be_undone():
    runs = [("pass", "c1"), ("check()", "c2", ["c0", "c3"]), ("import os", "c0")]
    assert after(*runs) == ["import os", "pass", "check()"]


@pytest.mark.parametrize("minor", [4, 5])
@pytest.mark.parametrize("ids", [[None] * 4, ["a", "b", "a", "c"]])
def test_otherwise_what_it_defines_does_and_a_new_cell_goes_above_the_next_to_run(ids, minor):
    texts = ["total = (", "part = 1", "total = part + 1", "check()"]
    expected = ["import os", "part = 1", "total = part + 1", "check()", "def f(): pass"]
    assert after(*zip(texts, ids), minor=minor) == expected


def test_a_copied_cell_does_not_overwrite_its_original():
    runs = [("def f(): pass", "a"), ("def f(): pass", "b"), ("def f(): return 1", "b")]
    assert after(*runs) == [*SAVED, "def f(): return 1"]
