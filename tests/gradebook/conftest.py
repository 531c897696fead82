import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.gradebook.term import NAMES, OTHER, PARTLY, POOR, RIGHT, Term, write_course


@pytest.fixture(scope="session")
def primed(tmp_path_factory):
    """A store with no students, but with real results for the usual work, which saves runs."""
    term = Term(tmp_path_factory.mktemp("primed"))
    write_course(term.course)
    for name in NAMES:
        term.grade(dict(zip("abcd", [RIGHT, PARTLY, POOR, OTHER])), name)
    with closing(sqlite3.connect(term.out / "store.sqlite")) as database:
        for table in ["attempts", "assignments", "facts", "published", "strays"]:
            database.executescript(f"DELETE FROM {table}")
    return term


@pytest.fixture
def fresh(tmp_path):
    term = Term(tmp_path)
    write_course(term.course)
    return term


@pytest.fixture
def term(fresh, primed):
    fresh.out.mkdir()
    shutil.copy(primed.out / "store.sqlite", fresh.out)
    return fresh
