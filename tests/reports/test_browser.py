"""Both pages in Chromium. The `page` fixture also forbids console messages and requests."""

import pytest

from tests.reports.classroom import ENDS_SCRIPT, IDS, INPUT, MARKUP, ROSTER


@pytest.fixture
def report(page, graded):
    page.goto((graded.out / "report.html").as_uri())
    return page


def listed(report):
    return report.locator("tbody td:first-child").all_inner_texts()


def items(report, card):
    texts = report.locator(f"article:visible .{card} .item").all_text_contents()
    return [" ".join(text.split()) for text in texts]


def test_sorting_is_numeric_and_leaves_blanks_last(report):
    heading = report.get_by_role("button", name="twice")
    heading.click()
    assert listed(report)[-3:] == ["Alex Kim", "right", "faulty"]
    heading.click()
    assert listed(report)[:3] == ["Alex Kim", "right", "drawn"]
    assert listed(report)[-1] == "faulty"


def test_search_ignores_case_and_accents_and_finds_statuses(report):
    for query, found in (("PARK zoe", ["right"]), ("grader fault", ["faulty"]), ("nobody", [])):
        report.get_by_role("searchbox").fill(query)
        assert listed(report) == found


def test_attention_comes_first_with_the_gravest_on_top(report):
    card = report.locator("article:visible .card").first
    assert card.locator("h3").all_text_contents()[:3] == [
        "The grader failed",
        "Whose work is this?",
        "Nothing was graded",
    ]
    assert any(item.startswith("4Missing.") for item in items(report, "attention"))


def test_only_the_check_that_nearly_everyone_fails_is_flagged(report):
    (flagged,) = (
        report.locator(".rate", has_text="nearly everyone fails")
        .filter(has_text="Halves")
        .all_inner_texts()
    )
    assert "Halves two." in flagged and "16%" in flagged


def test_mistakes_are_ranked_and_equal_outputs_grouped(report):
    first, second = items(report, "mistakes")[:2]
    assert first.startswith("2 double squares You square it.")
    assert second.startswith("1 double Mind the sign.")
    assert [item.split()[:2] for item in items(report, "mysteries")[:2]] == [
        ["14", "half"],
        ["6", "double"],
    ]
    report.get_by_role("button", name="List all 6").click()
    assert listed(report) == [f"triple{n}" for n in range(6)]
    report.locator("#group").click()
    assert len(listed(report)) == len(IDS) + 1


def test_links_lead_to_the_full_detail_and_back(report):
    report.locator("tbody").get_by_role("link", name="echo").click()
    assert INPUT in report.text_content("main")
    report.get_by_role("link", name="What the student sees").click()
    assert INPUT not in report.text_content("main")
    report.go_back()
    report.get_by_role("link", name="Class report").click()
    report.locator(".tabs").get_by_role("link", name="again").click()
    report.locator("article[data-name=again]").wait_for()
    report.locator("tbody").get_by_role("link", name="a#b%20?").click()
    assert "Odd Id" in report.inner_text("header") and "/staff/again/" in report.url


def test_a_large_class_is_listed_a_part_at_a_time(page, classroom):
    classroom.update(roster=classroom.sheet(ROSTER + "".join(f"z{n},\n" for n in range(100))))
    page.goto((classroom.out / "report.html").as_uri())
    assert len(listed(page)) == 100
    page.get_by_role("button", name="Show all").click()
    assert listed(page)[-2:] == ["z98", "z99"]


@pytest.mark.parametrize("audience", ["feedback", "staff"])
def test_markup_stays_text_in_a_students_page(page, graded, audience):
    page.goto(graded.path("markup", audience).as_uri())
    for part in ("header", ".facts", ".source pre", ".detail"):  # name, file, code, exception
        assert MARKUP in page.locator(part).first.inner_text()
    assert page.locator("img, script").count() == 0


def test_markup_stays_text_in_the_report(report):
    assert MARKUP + ENDS_SCRIPT in report.inner_text("tbody")
    assert any(MARKUP in item for item in items(report, "mysteries"))
    assert report.locator("img[onerror]").count() == 0


def test_a_picture_shows_and_nothing_overflows_a_phone(page, graded):
    page.set_viewport_size({"width": 340, "height": 700})
    for path in (graded.out / "report.html", graded.path("markup", "staff"), graded.path("drawn")):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 340, path
    assert page.locator("img").evaluate("image => image.naturalWidth") == 480


def test_print_unfolds_every_case(page, graded):
    page.goto(graded.path("triple0").as_uri())
    assert "double(5)" not in page.inner_text("main")
    page.emulate_media(media="print")
    assert "double(5)" in page.inner_text("main")


def test_the_policy_stops_a_script_that_got_in(browser, graded, tmp_path):
    for source in (graded.out / "report.html", graded.path("right")):
        planted = source.read_bytes() + b"<script>document.title = 'ran'</script>"
        (copy := tmp_path / "copy.html").write_bytes(planted)
        with browser.new_page() as tab:
            tab.goto(copy.as_uri())
            assert tab.title() not in ("", "ran")
