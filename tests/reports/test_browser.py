"""Both pages in Chromium. The `page` fixture also forbids console messages and requests."""

import pytest

from tests.reports.classroom import ENDS_SCRIPT, IDS, INPUT, MARKUP, ROSTER
from tests.support import read_rows


@pytest.fixture
def report(page, graded):
    page.goto((graded.out / "report.html").as_uri())
    return page


def listed(report):
    return report.locator("tbody td:nth-child(2)").all_inner_texts()


def items(report, card):
    texts = report.locator(f"article:visible .{card} .item").all_text_contents()
    return [" ".join(text.split()) for text in texts]


def open_tab(report, name):
    report.locator(".tabs").get_by_role("link", name=name).click()
    report.locator(".tabs [aria-current]", has_text=name).wait_for()


def focused(page):
    return page.evaluate("document.activeElement.textContent").strip()


def test_sorting_is_numeric_and_leaves_blanks_last(report):
    heading = report.get_by_role("button", name="Score")
    heading.click()
    assert listed(report)[-4:] == ["Alex Kim", "right", "faulty", "faulty2"]
    heading.click()
    assert listed(report)[:3] == ["Alex Kim", "right", "drawn"]
    assert listed(report)[-1] == "faulty2"


def test_search_finds_names_as_they_are_plainly_typed_and_statuses(report):
    for queries, found in (
        (["PARK zoe", "Park, Zoë"], ["right"]),
        (["lukasz", "YILDIZ", "Yıldız"], ["flat"]),
        (["soren", "soeren", "o'brien", "obrien", "O’Brien", "o brien"], ["forgot"]),
        (["dao", "muller weiss", "Mueller-Weiss"], ["long"]),
        (["grader fault"], ["faulty", "faulty2"]),
        (["missing"], ["a#b%20?", "absent", "ak1", "ak2"]),
        (["nobody", "issi"], []),
    ):
        for query in queries:
            report.get_by_role("searchbox").fill(query)
            assert listed(report) == found, query


def test_who_lost_points_on_a_question(report, graded):
    rows = read_rows(graded.out / "twice.csv")
    lost = {
        id_: float(row["double"]) for id_, row in rows.items() if row["double"] not in ("", "7")
    }
    report.get_by_role("combobox").select_option(label=f"Lost points on double ({len(lost)})")
    assert set(listed(report)) == lost.keys() and "drawn" not in lost
    report.get_by_role("combobox").select_option("")
    report.locator("article:visible [data-lost=half]").click()
    scores = [float(rows[id_]["half"]) for id_ in listed(report)]
    assert scores == sorted(scores) and set(scores) == {0, 2}
    assert focused(report) == "Students on twice"
    report.locator("tr", has_text="drawn").locator(".lost").click()
    assert report.url.endswith("/staff/twice/drawn.html#half")


@pytest.mark.slow
def test_back_and_reload_keep_the_view(report):
    open_tab(report, "again")
    report.get_by_role("searchbox").fill("triple")
    open_tab(report, "twice")
    report.get_by_role("combobox").select_option("double")
    for _ in range(2):
        report.get_by_role("button", name="Id").click()
    wanted = [f"triple{n}" for n in reversed(range(6))]
    report.locator("tbody a").first.click()
    report.wait_for_url("**/triple5.html")
    for step in (report.go_back, report.reload):
        step()
        assert listed(report) == wanted
        assert report.get_by_role("searchbox").input_value() == "triple"
        assert report.get_by_role("combobox").input_value() == "double"
    report.go_back()
    report.locator("article[data-name=again]").wait_for()
    assert listed(report) == wanted[::-1]


@pytest.mark.slow
def test_filters_follow_the_open_tab(report):
    report.get_by_role("searchbox").fill("missing")
    assert "absent" in listed(report) and "echo" not in listed(report)
    open_tab(report, "again")
    assert "echo" in listed(report) and "right" not in listed(report)
    open_tab(report, "twice")
    report.get_by_role("button", name="List all 6").click()
    report.reload()
    assert len(listed(report)) == 6
    open_tab(report, "again")
    assert listed(report) == IDS and report.locator("#group").is_hidden()


def test_slips_faults_and_exceptions_are_each_listed_once(report):
    attention = items(report, "attention")
    for text in ("NameError: name 'math' is not defined Søren O’Brien: 0", "indented block"):
        assert sum(text in item for item in attention) == 1
        assert not any(
            text[:25] in i for i in items(report, "mistakes") + items(report, "unexplained")
        )
    (fault,) = (item for item in attention if "KeyError in equal" in item)
    assert fault.startswith("2") and not any("student's fault" in item for item in attention)
    errors = [item for item in items(report, "unexplained") if "TypeError" in item]
    assert sorted(("types1" in item, "types2" in item, "len()" in item) for item in errors) == [
        (False, True, False),
        (True, False, True),
    ]


def test_namesakes_are_told_apart(report):
    missing = report.locator("article:visible .item", has_text="Missing.").inner_text()
    assert "Alex Kim (ak1)" in missing and "Alex Kim (ak2)" in missing


@pytest.mark.slow
def test_totals_are_the_gradebooks_and_dropped_scores_are_marked(page, classroom):
    classroom.policy("drop_lowest = 1\n")
    classroom.adjust("echo,twice,8.445,why", columns="override")
    classroom.update()
    page.goto((classroom.out / "report.html").as_uri())
    open_tab(page, "Whole term")
    cells = page.locator("tr", has_text="echo").locator("td").all_inner_texts()
    assert read_rows(classroom.out / "gradebook.csv")["echo"]["percent"] == "84.45"
    assert cells[2:] == ["84.45%", "missing dropped 0", "overridden 8.445"]
    assert "again 0 dropped" in classroom.text("echo", "staff")


@pytest.mark.slow
def test_nobody_loses_points_on_a_dropped_question(page, classroom):
    classroom.policy('[policy.questions]\ntwice.half = "drop"\n')
    classroom.update()
    page.goto((classroom.out / "report.html").as_uri() + "#twice?lost=half")
    assert "dropped" in page.locator("th", has_text="half").inner_text()
    assert page.inner_text("#shown") == "Showing 0 of 0 who lost points on half."
    assert "half dropped" in page.locator("article:visible .rates").inner_text()
    assert page.locator("article:visible [data-lost=half]").count() == 0
    assert not any("Halves two" in item for item in items(page, "attention"))


@pytest.mark.slow
def test_a_slip_costs_what_the_policy_says(page, classroom):
    page.goto((classroom.out / "report.html").as_uri() + "#twice")
    assert any("has no len()" in item for item in items(page, "attention"))
    classroom.policy('[policy.questions]\ntwice.double = "free"\n')
    classroom.update()
    page.reload()
    assert not any("has no len()" in item for item in items(page, "attention"))


@pytest.mark.slow
def test_a_status_is_not_found_inside_a_name(page, classroom):
    classroom.update(roster=classroom.sheet(ROSTER.replace("Zoë Park", "Zoë Kissmissing")))
    page.goto((classroom.out / "report.html").as_uri() + "#twice?search=missing")
    assert "absent" in listed(page) and "right" not in listed(page)


def test_names_stay_in_view_in_a_narrow_window(report):
    report.set_viewport_size({"width": 340, "height": 700})
    report.get_by_role("combobox").select_option("half")
    assert report.locator(".scroll").evaluate("table => table.scrollLeft") > 0
    name, score = (report.locator("tbody tr").first.locator("td").nth(n) for n in (0, -1))
    name, score = name.bounding_box(), score.bounding_box()
    assert 0 < name["x"] < name["x"] + name["width"] <= score["x"] < 340 - score["width"]


def test_staff_see_the_whole_submission_and_the_other_assignments(page, graded):
    page.goto(graded.path("long", "staff").as_uri())
    assert "and so on, to line 43" in page.inner_text("#double")
    whole = page.locator("[id='whole.submission']").inner_text()
    assert whole.count("a += 0") == 40 and "return a * 3 + 1" in whole
    assert "rows.csv cut after 2,000 characters" in whole
    page.get_by_role("link", name="main.py, line 2").click()
    assert focused(page) == "def double(a):"
    page.locator(".term").get_by_role("link", name="again").click()
    assert page.url.endswith("/staff/again/long.html")
    assert "twice 2" in page.inner_text(".term")


def test_attention_comes_first_with_the_gravest_on_top(report):
    card = report.locator("article:visible .card").first
    assert card.locator("h3").all_text_contents()[:3] == [
        "The grader failed",
        "Whose work is this?",
        "Nothing was graded",
    ]
    assert any(item.startswith("4 Missing.") for item in items(report, "attention"))


def test_only_the_check_that_nearly_everyone_fails_is_flagged(report):
    (flagged,) = (
        report.locator(".rate", has_text="nearly everyone fails")
        .filter(has_text="Halves")
        .all_inner_texts()
    )
    assert "Halves two." in flagged and "12%" in flagged


def test_mistakes_are_ranked_and_equal_outputs_grouped(report):
    first, second = items(report, "mistakes")[:2]
    assert first.startswith("2 double squares You square it.")
    assert second.startswith("1 double Mind the sign.")
    assert [item.split()[:2] for item in items(report, "unexplained")[:2]] == [
        ["17", "half"],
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
    report.locator("tbody").get_by_role("link", name="Odd Id").click()
    assert "Odd Id" in report.inner_text("header") and "/staff/again/" in report.url


def test_a_large_class_is_listed_a_part_at_a_time(page, classroom):
    classroom.update(roster=classroom.sheet(ROSTER + "".join(f"z{n},\n" for n in range(100))))
    page.goto((classroom.out / "report.html").as_uri())
    assert len(listed(page)) == 100
    page.get_by_role("button", name="Show all").click()
    assert listed(page)[-2:] == ["z98", "z99"]
    assert focused(page) == listed(page)[100]


@pytest.mark.parametrize("audience", ["feedback", "staff"])
def test_markup_stays_text_in_a_students_page(page, graded, audience):
    page.goto(graded.path("markup", audience).as_uri())
    for part in ("header", ".facts", ".source pre", ".detail"):  # name, file, code, exception
        assert MARKUP in page.locator(part).first.inner_text()
    assert page.locator("img, script").count() == 0


def test_markup_stays_text_in_the_report(report):
    assert MARKUP + ENDS_SCRIPT in report.inner_text("tbody")
    assert any(MARKUP in item for item in items(report, "unexplained"))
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
