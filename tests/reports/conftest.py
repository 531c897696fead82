import shutil

import pytest

from tests.reports.classroom import Classroom

QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture(scope="session")
def graded(tmp_path_factory):
    """The whole class, graded once. Tests that change anything take `classroom`."""
    return Classroom.invent(tmp_path_factory.mktemp("graded"))


@pytest.fixture
def classroom(graded, tmp_path):
    shutil.copytree(graded.root, tmp_path, dirs_exist_ok=True)
    return Classroom(tmp_path)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("the pages' browser tests need `chromium` on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture
def page(browser):
    """A tab that fails the test on a console message, an error or a request for another file."""
    tab, complaints = browser.new_page(), []

    def watch(request):
        if not (request.is_navigation_request() and request.url.startswith("file:")):
            complaints.append(request.url)

    tab.on("request", watch)
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("pageerror", complaints.append)
    yield tab
    tab.close()
    assert complaints == []
