"""handout.html in Chromium. The `page` fixture also forbids console messages and requests."""

import pytest

from autograder.release import markdown
from tests.reports.conftest import browser, page  # noqa: F401 (fixtures)
from tests.student.desk import COURSE, each_assignment

# For each thing that hides a part of itself, and each that says so: whether it does both.
TOLD = """[...document.querySelectorAll("body *")]
    .map(box => [
        getComputedStyle(box).overflowX != "visible" && box.scrollWidth > box.clientWidth + 1,
        box.nextElementSibling?.checkVisibility() && box.nextElementSibling.className == "more"])
    .filter(([isCut, isTold]) => isCut || isTold)
    .map(([isCut, isTold]) => isCut && isTold)"""


@pytest.fixture
def show(page, tmp_path):  # noqa: F811
    def show(text, width):
        (tmp_path / "handout.html").write_text(markdown.render("", text), encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((tmp_path / "handout.html").as_uri())
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    return show


@each_assignment
def test_whatever_is_cut_off_on_a_phone_says_so_and_nothing_is_on_a_desktop(name, show):
    text = markdown.standalone(COURSE.assignment(name))
    assert set(show(text, 320).evaluate(TOLD)) == {True}
    assert show(text, 1200).evaluate(TOLD) == []


def test_formulas_side_by_side_wrap_but_not_inside_a_group(show):
    wide = r"\left(a_1 + a_2 + a_3 \quad + a_4 + a_5\right)"
    tab = show(rf"$${wide} \qquad \frac{{{wide}}}{{2}}$$", 320)
    first, second = (each.bounding_box() for each in tab.locator("math").all())
    assert second["y"] > first["y"] + first["height"]
    assert tab.evaluate(TOLD) == []


def test_a_hat_and_a_bar_are_the_plain_ones_of_a_maths_font(show):
    tab = show(r"$\hat y$ $\bar y$", 320)
    assert tab.locator("mo").all_text_contents() == ["^", "‾"]
    assert "Cambria Math" in tab.locator("math").first.evaluate(
        "e => getComputedStyle(e).fontFamily"
    )
