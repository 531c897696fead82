"""The real server, in a real browser, by keyboard alone."""

import http.client
import json
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.written.essays import answer, notebook, script

pytestmark = pytest.mark.slow
expect.set_options(timeout=20_000)
ANY_PORT = "--port", 0


@pytest.fixture
def visit(browser):
    """Opens a link. A script's error, a pop-up or a request for anything else fails the test."""
    tabs, complaints = [], []

    def opened(link):
        tabs.append(tab := browser.new_page())
        tab.on("request", lambda each: each.url.startswith(link) or complaints.append(each.url))
        tab.on("pageerror", lambda error: complaints.append(error))
        tab.on("dialog", lambda dialog: complaints.append(dialog))
        tab.goto(link)
        expect(tab.locator("main")).to_be_visible()
        return tab

    yield opened
    for tab in tabs:
        tab.close()
    assert complaints == []


def press(tab, *keys):
    """A key with a leading quote is text. Returns once the page has done all that they ask."""
    for key in keys:
        tab.keyboard.type(key[1:]) if key.startswith('"') else tab.keyboard.press(key)
    tab.evaluate("import('./static/server.js').then((server) => server.inTurn(() => {}))")


def go_to(tab, words):
    press(tab, "l")
    press(tab, f'"{words}', "Enter")


def shown(tab):
    return tab.locator("#answer").inner_text()


def test_the_whole_flow(term, visit):
    with term.serving(*ANY_PORT) as (_, link, _):
        tab = visit(link)
        expect(tab.locator("#model")).to_have_text("Order does not matter.")
        expect(tab.locator("#prompt math")).to_have_count(1)
        go_to(tab, "order")
        expect(tab.locator("#students")).to_have_text("2 students gave this answer")
        press(tab, "w")
        expect(tab.locator("#work")).to_contain_text("def double")
        expect(tab.locator("#work")).to_contain_text("7 / 7")
        press(tab, "w", "i")
        expect(tab.locator("#students")).to_have_text("ann, ben")

        press(tab, "1", "2", "3", "c", '"Say more.', "Enter")
        expect(tab.locator("#score")).to_have_text("3")
        press(tab, "u", "u")
        expect(tab.locator("#score")).to_have_text("4")
        expect(tab.locator("#comment")).to_have_value("")
        press(tab, "c", '"Good example.', "Enter")
        go_to(tab, "just")
        press(tab, "a", '"0,5', "Tab", '"Tries', "Enter", "c", '"exam', "ArrowDown", "Enter")
        press(tab, "Enter")
        assert shown(tab).startswith("Counting")
        press(tab, "p", '"1.5', "Enter", "2", "Enter")
        expect(tab.locator("#done")).to_contain_text("why is marked")
        press(tab, "e", "2", '"0.25', "Enter")
        expect(tab.locator("#toast")).to_have_text("Rescored 3 students.")
        press(tab, "Enter", "f", "Enter")
        expect(tab.locator("#done")).to_contain_text("Everything is marked")
        go_to(tab, "hand")
        press(tab, "h")
        expect(tab.locator("#panel")).to_contain_text("Ada")

    totals = {"ann": "14.25", "ben": "10.25", "cat": "10.5", "dan": "10", "eve": "1.75", "fay": "0"}
    assert term.column() == totals
    page = (term.out / "feedback/sums/cat.html").read_text("utf-8")
    assert "Tries" in page and "Good example." in page and "Says why" not in page


def test_two_markers_while_grade_runs(term, visit):
    later = {f"s{n}": script(f"Reason number {n}.") for n in range(8)}
    with term.serving(*ANY_PORT) as (_, one, two):
        ada, bo = visit(one), visit(two)
        assert shown(ada) != shown(bo)
        go_to(bo, shown(ada).split()[0])
        press(bo, "f")
        expect(bo.locator("#notice")).to_contain_text("Ada has this answer open")
        expect(bo.locator("#score")).to_have_text("–")
        press(bo, "Enter")

        grade = term.start("grade", "sums", term.download(later), "--again")
        read = []
        while grade.poll() is None:
            press(ada, "2")
            press(ada, "2")
        assert grade.returncode == 0, grade.stdout.read()
        expect(ada.locator("#questions button").first).to_contain_text("/12")
        while open_tabs := [tab for tab in (ada, bo) if tab.locator("#paper").is_visible()]:
            for tab in open_tabs:
                read.append(shown(tab))
                press(tab, "1" if tab is ada else "2", "Enter")
        assert len(read) == len(set(read)) == 11
        press(ada, "s")
        expect(ada.locator("#panel tr").nth(1)).to_contain_text("3.00")
        expect(ada.locator("#panel tr").nth(2)).to_contain_text("1.00")
    assert set(term.column("why").values()) == {"", "0", "1", "3"}
    assert [id_ for id_, points in term.column("why").items() if not points] == ["fay"]


def test_saved_marks_outlast_a_kill_and_a_failed_save_is_plain(term, visit):
    with term.serving(*ANY_PORT) as (server, link, _):
        tab = visit(link)
        go_to(tab, "just")
        press(tab, "1")
        expect(tab.locator("#saved")).to_have_text("✓ Saved")
        server.kill()
        server.wait()
        tab.keyboard.press("2")
    expect(tab.locator("#trouble")).to_contain_text("Not saved")
    assert term.write_sheet()["cat", "why"]["points"] == "3"
    with term.serving() as (_, again, _):
        assert again == link
        expect(tab.locator("#saved")).to_have_text("✓ Saved")
    assert term.column("why")["cat"] == "4"


def test_a_store_that_refuses_a_mark_is_reported(term, visit):
    with (
        term.serving(*ANY_PORT) as (_, link, _),
        closing(sqlite3.connect(term.out / "store.sqlite")) as store,
    ):
        tab = visit(link)
        store.execute(
            "CREATE TRIGGER refuse BEFORE INSERT ON marks BEGIN SELECT RAISE(FAIL, 'no room'); END"
        )
        tab.keyboard.press("1")
        expect(tab.locator("#trouble")).to_contain_text("no room")
        expect(tab.locator("#saved")).to_have_text("Not saved")
        store.execute("DROP TRIGGER refuse")
        expect(tab.locator("#saved")).to_have_text("✓ Saved")


def test_a_students_markup_neither_runs_nor_loads(term, visit):
    with term.serving(*ANY_PORT) as (_, link, _):
        bait = f"http://{urlsplit(link).netloc}/bait"
        svg = f'<svg onload="alert(1)" width="9" height="9"><image href="{bait}"/></svg>'
        markup = (
            f'Hostile <script>alert(1)</script><img src="{bait}" onerror="alert(1)">{svg}'
            f'<iframe src="{bait}"></iframe><p id="score" style="position:fixed">x</p>'
            f'<style>@import "{bait}";</style><form action="{bait}"><input></form>\n\n'
            f"![]({bait}) [here](javascript:alert(1)) $\\text{{<img src=x onerror=alert(1)>}}$"
        )
        outputs = [{"data": {"text/html": markup}}, {"data": {"image/svg+xml": svg}}]
        work = notebook(answer(markup), answer("plot()", "why", "code", outputs=outputs))
        term.grade({"fay/sums.ipynb": work})
        tab = visit(link)
        expect(tab.locator("#questions button").first).to_contain_text("/5")
        go_to(tab, "hostile")
        press(tab, "w")
        for page in (".prose", ".answer"):
            assert tab.locator(f'{page} img[src^="data:image/svg"]').count() >= 3
            active = "script, iframe, svg, style, form, a, [id], [style], [onerror], [src^=http]"
            expect(tab.locator(f"{page} :is({active})")).to_have_count(0)
            tab = tab.context.browser.new_page()
            tab.goto((term.out / "feedback/sums/fay.html").as_uri())


def test_only_a_marker_on_the_page_is_answered(term):
    def ask(path, body=None, **headers):
        with closing(http.client.HTTPConnection(address.netloc)) as connection:
            headers = {"Content-Type": "application/json"} | headers
            connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, response.read()

    with term.serving(*ANY_PORT) as (_, one, two):
        address, bo, at = urlsplit(one), urlsplit(two).path, {"question": "why", "move": "unmarked"}
        ada = address.path
        assert address.hostname == "127.0.0.1"
        assert {ask(path)[0] for path in ("/", "/guess/", "/guess/static/page.js", "/%C3%A9/")} == {
            403
        }
        assert ask(ada, Host="marking.invalid")[0] == 403
        assert ask(f"{ada}open", at, Origin="http://localhost:1")[0] == 403
        assert ask(f"{ada}open", at, **{"Content-Type": "text/plain"})[0] == 403
        assert ask(f"{ada}open", {"question": 7})[0] == 400

        status, view = ask(f"{ada}open", at)
        assert status == 200 and not any(id_ in view for id_ in (b'"ann', b'"cat', b'"eve'))
        mark = at | {"key": json.loads(view)["paper"]["key"], "seen": 0, "items": [], "comment": ""}
        assert ask(f"{bo}mark", mark | {"base": 1})[0] == 409
        assert ask(f"{ada}mark", mark | {"base": 2})[0] == 200
        ask(f"{ada}open", at)
        assert ask(f"{bo}mark", mark | {"base": 1}) == (
            409,
            b"Ada has changed this mark, so yours was not saved.",
        )

        assert "served already" in term.command("mark", "sums", "--invite", "Cy").output
        term.command("mark", "sums", "--revoke", "Bo")
        assert (ask(ada)[0], ask(bo)[0]) == (200, 403)
