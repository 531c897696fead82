import shutil

import pytest

from tests.gradebook.term import PARTLY
from tests.reports.conftest import browser  # noqa: F401
from tests.written.essays import Essays, script


@pytest.fixture(scope="session")
def handed_in(tmp_path_factory):
    term = Essays(tmp_path_factory.mktemp("essays")).set_up()
    work = {
        "ann": script("Order does not matter, as in $1 + 2$.", "By hand."),
        "ben": script("Order  does not matter,\nas in $1 + 2$.", code=PARTLY),
        "cat": script("=It just is."),
        "dan": script(),
        "eve": script("Counting gives the same either way.", code=""),
    }
    term.grade(work, roster="id\nann\nben\ncat\ndan\neve\nfay\n")
    return term


@pytest.fixture
def term(handed_in, tmp_path):
    for folder in ("course", "grades"):
        shutil.copytree(handed_in.root / folder, tmp_path / folder)
    return Essays(tmp_path)
