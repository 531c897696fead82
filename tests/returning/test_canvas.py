"""`pull` and `push`, against a Canvas on this machine."""

import copy
import shutil

import pytest
from click.testing import CliRunner

from autograder.cli import app
from autograder.data.errors import UserError
from autograder.workflow import canvas_api
from tests.gradebook.term import OTHER, PARTLY, POOR, RIGHT, Term, table
from tests.returning.loopback import TEACHER, TOKEN, LoopbackCanvas

ADA, BO, ZOE, ALEX = 40117, 40160, 40152, 40171
STUDENTS = {ADA: "Quill, Ada", BO: "Okafor, Bo", ZOE: "Park, Zoë", ALEX: "Kim, Alex"}
PENALTY = {"late_submission_deduction_enabled": True, "late_submission_deduction": 25.0}
LATE = "2026-02-04T15:00:00Z"
POLICY = """timezone = "America/New_York"
percent_per_day = 10
due = { sums = 2026-02-03 23:59:00, more_sums = 2026-02-03 23:59:00 }
"""


@pytest.fixture
def canvas(monkeypatch):
    monkeypatch.setattr(canvas_api, "_PAUSES", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield (server := LoopbackCanvas(STUDENTS))
    server.close()
    assert {token for name, _, _, token in server.log if name == "files"} <= {None}


@pytest.fixture
def pulled(term, canvas):
    """Ada has 10 of 10, Bo 7 and Zoë 3, a day late. Alex handed in nothing."""
    term.policy(POLICY)
    canvas.hand_in(ADA, {"work.py": RIGHT})
    canvas.hand_in(BO, {"work.py": PARTLY})
    canvas.hand_in(ZOE, {"work.py": POOR}, LATE)
    pull(term, "--url", canvas.url())
    return term


def run(term, *arguments, token=TOKEN, answer=None):
    arguments = [*arguments, "--out", str(term.out), "--course", str(term.course)]
    environment = {"CANVAS_TOKEN": token}
    return CliRunner().invoke(app, arguments, answer, environment, catch_exceptions=False)


def pull(term, *arguments, name="sums", **options):
    return run(term, "pull", name, "--jobs", "1", "--no-diagnose", *arguments, **options)


def push(term, *arguments, name="sums"):
    return run(term, "push", name, "--yes", *arguments)


def changes(canvas):
    return [entry for entry in canvas.log if entry[1] != "GET"]


def test_pull_brings_the_roster_the_work_and_its_times(pulled):
    rows = table(pulled.out / "sums.csv")
    assert {id_: (row["name"], row["total"], row["status"]) for id_, row in rows.items()} == {
        "40117": ("Quill, Ada", "10", "graded"),
        "40160": ("Okafor, Bo", "7", "graded"),
        "40152": ("Park, Zoë", "2", "graded"),
        "40171": ("Kim, Alex", "0", "missing"),
    }


def test_a_later_pull_fetches_only_what_is_new_and_follows_an_extension(pulled, canvas):
    canvas.hand_in(BO, {"work-1.py": RIGHT}, "2026-02-03T21:00:00Z")
    canvas.record(ZOE).due = "2026-02-06T04:59:59Z"
    canvas.log.clear()
    assert "Ran 0 new" in pull(pulled).output  # the name is work.py again, so the result is known
    assert len([entry for entry in canvas.log if entry[0] == "files"]) == 1
    assert pulled.column() == {"40117": "10", "40160": "10", "40152": "3", "40171": "0"}


def test_a_download_of_what_was_pulled_loses_no_time(pulled, canvas):
    before = (pulled.out / "sums.csv").read_bytes()
    pulled.grade(canvas.download())
    assert (pulled.out / "sums.csv").read_bytes() == before


def test_a_deadline_that_only_canvas_has_is_pointed_out(pulled):
    pulled.policy("")
    assert "Late in Canvas, but course.toml has a later deadline or none: 1" in pull(pulled).output


def test_wrong_work_stops_a_first_pull_but_not_a_later_one(term, canvas):
    for user in (ADA, BO):
        canvas.hand_in(user, {"work.py": OTHER}, assignment=6)
    with pytest.raises(UserError, match="is not for sums"):
        pull(term, "--url", canvas.url(6))
    pull(term, "--url", canvas.url() + "?module_item_id=4")
    for user in (ADA, BO):
        canvas.hand_in(user, {"work.py": OTHER})
    pull(term)
    assert term.column("status")["40117"] == "wrong assignment"


def test_a_file_that_canvas_has_lost_holds_up_only_its_owner(pulled, canvas):
    canvas.hand_in(BO, {"work.py": RIGHT}, "2026-02-03T21:00:00Z")
    canvas.lost_files.add(max(canvas.files))
    canvas.hand_in(ALEX, {"work.py": RIGHT})
    result = pull(pulled)
    assert result.exit_code == 1 and "40160 (Okafor, Bo): Canvas answered" in result.output
    assert "Bo), sums: has newer work in Canvas" in push(pulled).output
    assert canvas.grades() == {ADA: 20, BO: None, ZOE: 4, ALEX: 20}
    canvas.lost_files.clear()
    assert pull(pulled).exit_code == 0 and pulled.column()["40160"] == "10"


def test_push_asks_first(pulled, canvas):
    output = run(pulled, "push", "sums", answer="n\n").output
    assert "40160 (Okafor, Bo): no grade -> 14, a new page" in output
    assert "Nothing was sent" in output and not changes(canvas)


@pytest.mark.parametrize("status", [201, 302])
def test_push_sends_each_score_and_page_once(pulled, canvas, status):
    canvas.confirms_with, canvas.throttle = status, [0, 403, 429, *[0] * 7, 403, 0, 0, 429]
    assert push(pulled).exit_code == 0
    assert canvas.grades() == {ADA: 20, BO: 14, ZOE: 4, ALEX: None}
    for user in (ADA, BO, ZOE):
        assert canvas.pages(user) == [(pulled.out / f"feedback/sums/{user}.html").read_text()]
    canvas.log.clear()
    assert "3 up to date" in push(pulled).output and not changes(canvas)


def test_a_new_design_of_the_page_is_not_sent_but_new_feedback_is(pulled, canvas, monkeypatch):
    push(pulled)
    monkeypatch.setattr("autograder.reports.feedback.render", lambda *_, **__: b"<p>Redesigned")
    assert "3 up to date" in push(pulled).output
    canvas.hand_in(BO, {"work.py": RIGHT.replace("2 * a", "-a")}, "2026-02-03T21:00:00Z")
    pull(pulled)
    push(pulled)
    assert canvas.grades()[BO] == 14
    assert [len(canvas.pages(user)) for user in (ADA, BO, ZOE)] == [1, 2, 1]


def test_a_grade_that_someone_changed_stays(pulled, canvas):
    canvas.grade_by_hand(ZOE, 11)
    push(pulled)
    canvas.grade_by_hand(BO, 15)
    pulled.adjust("all,sums,-1,slip", columns="points")
    output = push(pulled).output
    assert canvas.grades() == {ADA: 18, BO: 15, ZOE: 11, ALEX: None}
    assert "someone set it to 15 in Canvas. Here it is 12" in output
    assert [len(canvas.pages(user)) for user in (ADA, BO, ZOE)] == [2, 1, 0]


def test_a_grade_that_is_changed_while_push_is_asking_stays(pulled, canvas, monkeypatch):
    monkeypatch.setattr("click.confirm", lambda _: canvas.grade_by_hand(BO, 15) or True)
    assert run(pulled, "push", "sums").exit_code == 1
    assert canvas.grades()[BO] == 15 and not canvas.pages(BO)


def test_a_grade_that_is_typed_while_others_are_being_sent_stays(pulled, canvas):
    canvas.before["PUT", str(ADA)] = lambda: canvas.grade_by_hand(BO, 15)
    assert "Bo): the grade is not in Canvas (it has just changed" in push(pulled).output
    assert canvas.grades()[BO] == 15 and not canvas.record(BO).replaced


def test_work_that_is_handed_in_while_others_are_being_sent_gets_no_grade(pulled, canvas):
    canvas.before["PUT", str(ADA)] = lambda: canvas.hand_in(BO, {"work.py": RIGHT}, LATE)
    assert push(pulled).exit_code == 1 and canvas.grades()[BO] is None


@pytest.mark.parametrize("typed", [15, 0, "EX"])
def test_a_grade_that_is_typed_just_before_ours_lands_is_put_back(pulled, canvas, typed):
    canvas.before["PUT", str(BO)] = lambda: canvas.grade_by_hand(BO, typed)
    assert f"Bo): someone set it to {typed} in Canvas just as" in push(pulled).output
    assert "2 up to date" in push(pulled).output
    assert canvas.grades() == {ADA: 20, BO: typed, ZOE: 4, ALEX: None} and not canvas.pages(BO)


def test_it_is_put_back_by_the_next_push_if_that_one_is_cut_short(pulled, canvas):
    def type_and_cut():
        canvas.grade_by_hand(BO, 15)
        canvas.cut = len(canvas.log), True

    canvas.before["PUT", str(BO)] = type_and_cut
    with pytest.raises(UserError, match="The connection failed"):
        push(pulled)
    canvas.cut = None
    assert canvas.grades()[BO] == 14
    assert "to be put back (1):\n  40160 (Okafor, Bo): 15" in push(pulled).output
    assert canvas.grades() == {ADA: 20, BO: 15, ZOE: 4, ALEX: None} and not canvas.pages(BO)


def test_no_earlier_grade_is_taken_for_one_that_was_overwritten(pulled, canvas):
    canvas.grade_by_hand(ADA, 3)
    canvas.grade_by_hand(ADA, None)
    push(pulled)
    pulled.adjust("40160,sums,-1,slip", columns="points")
    push(pulled)
    canvas.hand_in(BO, {"work.py": PARTLY}, "2026-02-03T21:00:00Z")
    pull(pulled)
    assert "12 -> 12" in push(pulled).output
    assert canvas.grades() == {ADA: 20, BO: 12, ZOE: 4, ALEX: None}


def test_a_canvas_that_keeps_its_history_to_itself_is_pointed_out(pulled, canvas):
    canvas.has_history = False
    result = push(pulled)
    assert result.exit_code == 0 and "would not show the gradebook's history" in result.output
    assert "history" not in push(pulled).output


def test_the_scale(pulled, canvas):
    canvas.settings |= {"points_possible": 0, "grading_type": "letter_grade", "scheme": {"4": 5.0}}
    with pytest.raises(UserError, match="no points in Canvas"):
        push(pulled)
    push(pulled, "--out-of", "4")
    assert canvas.grades() == {ADA: 4, BO: 2.8, ZOE: 0.8, ALEX: None}


def test_out_of_confirms_a_bonus(pulled, canvas):
    pulled.adjust("40117,sums,2,bonus", "40160,sums,1,bonus", columns="points")
    assert "--out-of" in push(pulled).output and not changes(canvas)
    push(pulled, "--out-of", "20")
    assert canvas.grades()[ADA] == 24


def test_grades_do_not_go_to_next_week_s_assignment(pulled, canvas):
    assert "Is --url right?" in push(pulled, "--url", canvas.url(6)).output
    assert not changes(canvas) and push(pulled).exit_code == 0 and canvas.grades()[ADA] == 20


@pytest.mark.parametrize(
    ("columns", "row", "policy", "seen"),
    [
        ("extension", "1", "", 6),
        ("extension", "2026-02-04 09:00", "", 4),  # an hour late still, at our own penalty
        ("override", "5", "", 10),
        ("submitted", "2026-02-03 20:00", "", 6),
        ("points", "0", "late_days = 2", 6),
    ],
)
def test_canvas_does_not_penalise_what_was_forgiven_here(
    pulled, canvas, columns, row, policy, seen
):
    canvas.late_policy = PENALTY
    pulled.policy(POLICY + policy)
    pulled.adjust(f"40152,sums,{row},ill", columns=columns)
    assert "no late penalty from Canvas" in push(pulled).output
    assert canvas.grades()[ZOE] == seen and "3 up to date" in push(pulled).output


def test_a_stray_late_upload_costs_nothing_in_canvas(pulled, canvas):
    canvas.late_policy = PENALTY
    canvas.hand_in(ADA, {"other.py": OTHER}, LATE)
    pull(pulled)
    push(pulled)
    assert canvas.grades()[ADA] == 20


def test_lateness_that_a_person_set_or_only_canvas_prices_is_left_to_canvas(pulled, canvas):
    canvas.late_policy, canvas.record(BO).late_status = PENALTY, "late"
    pulled.policy(POLICY.replace("percent_per_day = 10", ""))
    pulled.adjust("40152,sums,2026-02-04 09:00,ill", columns="extension")
    assert "Extend it there too" in push(pulled).output
    assert canvas.grades() == {ADA: 20, BO: 14 - 5, ZOE: None, ALEX: None}
    canvas.record(ZOE).due = "2026-02-04T14:00:59Z"
    push(pulled)
    assert canvas.grades()[ZOE] == 6 - 5


def test_lateness_is_penalised_once_and_canvas_s_own_zero_is_replaced(pulled, canvas):
    canvas.late_policy = PENALTY | {"missing_submission_deduction_enabled": True}
    canvas.record(ZOE).score = 0.0  # by nobody, while it was missing
    push(pulled)
    assert canvas.grades()[ZOE] == 6 - 5 and "Late penalty" not in canvas.pages(ZOE)[0]
    assert "3 up to date" in push(pulled).output


def test_excusals_and_zeros(pulled, canvas):
    pulled.adjust("40160,sums,yes,ill", columns="excused")
    canvas.record(ADA).excused = True
    push(pulled, "--missing-as-zero")
    assert canvas.grades() == {ADA: "EX", BO: "EX", ZOE: 4, ALEX: 0}


def test_an_excusal_in_canvas_counts_here_for_as_long_as_it_stands(pulled, canvas):
    for user in (ALEX, BO):
        canvas.grade_by_hand(user, "EX")
    pulled.adjust("40160,sums,8,agreed", columns="override")
    pull(pulled)
    assert pulled.column("status")["40171"] == "excused" and pulled.column()["40160"] == "8"
    canvas.grade_by_hand(ALEX, None)
    assert "Alex), sums: no longer excused in Canvas" in push(pulled).output
    pull(pulled)
    assert pulled.column("status")["40171"] == "missing" and canvas.grades()[ALEX] is None


def test_an_excusal_of_ours_does_not_come_back_from_canvas(pulled, canvas):
    pulled.adjust("40160,sums,yes,ill", columns="excused")
    push(pulled)
    pulled.adjust(columns="excused")
    pull(pulled)
    push(pulled)
    assert canvas.grades()[BO] == 14


def test_a_push_that_fails_partway_is_finished_by_the_next(pulled, canvas):
    canvas.refuses_grades_of, canvas.refuses_comments_of = {BO}, {ZOE}
    result = push(pulled)
    assert result.exit_code == 1 and "this token may not do that" in result.output
    assert "Bo): the grade is not in" in result.output and "Zoë): the page is not" in result.output
    canvas.refuses_grades_of = canvas.refuses_comments_of = set()
    assert push(pulled).exit_code == 0
    assert canvas.grades() == {ADA: 20, BO: 14, ZOE: 4, ALEX: None}
    assert [list(map(bool, canvas.pages(user))) for user in (ADA, BO, ZOE)] == [[True]] * 3


@pytest.mark.parametrize("author", [BO, TEACHER])
def test_a_comment_that_quotes_ours_is_left_alone(pulled, canvas, author):
    quote = {"id": 1, "author_id": author, "comment": "See [numgrade 0123abcd]", "files": []}
    canvas.record(BO).comments.append(quote)
    push(pulled)
    assert canvas.record(BO).comments[0] == quote and canvas.pages(BO)[1]


def test_a_team_s_one_grade(term, canvas):
    canvas.groups = {"Kestrels": [ADA, BO, ZOE]}
    canvas.hand_in(ADA, {"work.py": RIGHT})
    pull(term, "--url", canvas.url())
    term.adjust("40117,sums,yes,ill", columns="excused")
    canvas.before["PUT", str(BO)] = lambda: canvas.grade_by_hand(ZOE, 15)
    push(term)
    assert canvas.grades() == {ADA: "EX", BO: 15, ZOE: 15, ALEX: None}
    term.adjust(columns="excused")  # her grade would now be copied over theirs
    assert "a teammate who should not get it" in push(term).output
    canvas.grade_by_hand(ZOE, None)
    assert push(term).exit_code == 0
    assert canvas.grades() == {ADA: 20, BO: 20, ZOE: 20, ALEX: None}


def test_teams(term, canvas):
    canvas.groups = {"Kestrels": [ADA, BO], "Owls": [ZOE, ALEX]}
    canvas.hand_in(ADA, {"work.py": RIGHT})
    canvas.hand_in(ZOE, {"work.py": PARTLY})
    pull(term, "--url", canvas.url())
    assert len([entry for entry in canvas.log if entry[0] == "files"]) == 2
    assert "2 pages for Canvas" in term.command("return", "sums").output
    term.adjust("40171,sums,-2,did less", columns="points")
    assert "grades to each student individually" in push(term).output
    assert canvas.grades() == {ADA: 20, BO: 20, ZOE: None, ALEX: None}
    canvas.settings["grade_group_students_individually"] = True
    push(term)
    assert canvas.grades() == {ADA: 20, BO: 20, ZOE: 14, ALEX: 10}
    for user, name in STUDENTS.items():
        (page,) = canvas.pages(user)
        assert [other for other in STUDENTS.values() if other in page] == [name]


def test_push_serves_work_that_came_in_a_download(term, canvas):
    canvas.hand_in(BO, {"work.py": PARTLY})
    term.grade(canvas.download())
    push(term, "--url", canvas.url())
    assert canvas.grades()[BO] == 14


@pytest.mark.parametrize(
    ("address", "token", "cause"),
    [
        ("{site}/courses/1/assignments/5", "", "Set CANVAS_TOKEN"),
        ("{site}/courses/1/assignments/5", "secret\nline", "Set CANVAS_TOKEN"),
        ("{site}/courses/1/assignments/5", "secret", "does not accept the token"),
        ("{site}/courses/2/assignments/5", TOKEN, "it was not found"),
        ("{site}/courses/1", TOKEN, "the address of the assignment's page"),
        ("", TOKEN, "with --url"),
    ],
)
def test_a_bad_address_or_token_is_explained(fresh, canvas, address, token, cause):
    with pytest.raises(UserError, match=cause) as error:
        pull(fresh, "--url", address.format(site=canvas.site), token=token)
    assert "secret" not in str(error.value) and not fresh.out.exists()


def test_only_this_machine_is_asked_in_the_clear(fresh, canvas, monkeypatch):
    monkeypatch.setattr(canvas_api, "_is_loopback", lambda host: False)
    with pytest.raises(UserError, match="in the clear"):
        pull(fresh, "--url", canvas.url())
    assert not canvas.log


def test_a_list_is_not_followed_to_another_server(fresh, canvas):
    canvas.next_links_to = canvas.file_site
    with pytest.raises(UserError, match="continues its list"):
        pull(fresh, "--url", canvas.url())
    assert {entry[0] for entry in canvas.log} == {"canvas"}


def test_endless_throttling_ends_the_run(fresh, canvas):
    canvas.throttle = [429] * 9
    with pytest.raises(UserError, match="still limiting"):
        pull(fresh, "--url", canvas.url())


@pytest.mark.slow
def test_the_token_is_not_stored_printed_or_seen_by_student_code(fresh, canvas, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    looks = "import os\n" + RIGHT.replace("a + b", "a + b + ('CANVAS_TOKEN' in os.environ)")
    canvas.hand_in(ADA, {"work.py": looks})
    output = fresh.start("pull", "sums", "--url", canvas.url()).communicate()[0]
    output += fresh.start("push", "sums", "--yes").communicate()[0]
    assert canvas.grades()[ADA] == 20 and TOKEN not in output
    files = (path for path in fresh.out.rglob("*") if path.is_file())
    assert not any(TOKEN.encode() in path.read_bytes() for path in files)


def round_trip(term, canvas):
    for name, number in {"sums": 5, "more_sums": 6}.items():
        assert pull(term, "--url", canvas.url(number), name=name).exit_code == 0
        assert push(term, name=name).exit_code == 0


@pytest.mark.slow
def test_a_term_through_the_api_is_one_through_downloads_wherever_it_is_cut(term, canvas, tmp_path):
    term.policy(POLICY)
    canvas.page_size = 4
    shutil.copytree(term.out, empty := tmp_path / "empty")
    canvas.hand_in(ADA, {"work.py": POOR}, "2026-02-02T10:00:00Z")
    term.grade(canvas.download(), roster=canvas.roster())
    canvas.hand_in(ADA, {"work-1.py": RIGHT})
    canvas.hand_in(ZOE, {"work.py": PARTLY}, LATE)
    canvas.hand_in(BO, {"work.py": PARTLY}, LATE, assignment=6)
    canvas.record(BO, 6).due = "2026-02-05T04:59:59Z"
    term.grade(canvas.download())
    term.grade(canvas.download(6), "more_sums")
    rows = "40152,sums,2026-02-04 10:00,,seen", "40160,more_sums,2026-02-04 10:00,1,seen"
    term.adjust(*rows, columns="submitted,extension")
    term.grade()
    expected = (term.out / "gradebook.csv").read_bytes()
    assert term.column() == {"40117": "10", "40152": "6", "40160": "0", "40171": "0"}

    untouched, api = copy.deepcopy(canvas.records), Term(tmp_path)
    api.out = tmp_path / "api"

    def attempt(cut):
        shutil.rmtree(api.out, ignore_errors=True)
        shutil.copytree(empty, api.out)
        canvas.records, canvas.log, canvas.cut = copy.deepcopy(untouched), [], cut
        if cut:
            with pytest.raises(UserError, match="The connection failed"):
                round_trip(api, canvas)
        canvas.cut = None
        round_trip(api, canvas)
        assert (api.out / "gradebook.csv").read_bytes() == expected
        assert canvas.grades() == {ADA: 20, BO: None, ZOE: 12, ALEX: None}
        assert canvas.grades(6) == {ADA: None, BO: 14, ZOE: None, ALEX: None}
        assert [len(canvas.pages(*key)) for key in [(ADA, 5), (ZOE, 5), (BO, 6)]] == [1, 1, 1]
        return list(canvas.log)

    for number, (_, method, _, _) in enumerate(attempt(None), 1):
        attempt((number, False))
        if method != "GET":  # it takes effect, but its answer is lost
            attempt((number, True))
