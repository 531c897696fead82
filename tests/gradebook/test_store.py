import random
import signal
import sqlite3
import threading
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

from autograder.data.errors import UserError
from autograder.gradebook.changes import scores_of
from autograder.gradebook.store import Store, open_store
from autograder.workflow.term import open_book
from tests.gradebook.term import CANVAS_ROSTER, PARTLY, POOR, RIGHT, write
from tests.written.essays import SETTINGS

CLASS = {f"s{n}": f"{work}# {n}\n" for n, work in enumerate([RIGHT, PARTLY, POOR] * 2)}
STOP = """
import itertools, os
from autograder.gradebook.store import Store
calls, real = itertools.count(1), {function}
def stop(*arguments):
    if next(calls) == {call}:
        os.kill(os.getpid(), {signal})
    return real(*arguments)
{function} = stop
"""
FORMAT_1 = Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8")
FORMAT_2 = Path(__file__).with_name("format_2.sql").read_text(encoding="utf-8")
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, -1))"


def sql(term, script):
    term.out.mkdir(exist_ok=True)
    with closing(sqlite3.connect(term.out / "store.sqlite")) as database:
        database.executescript(script)


def tables(out):
    return {path.name: path.read_bytes() for path in out.glob("*.csv")}


@pytest.mark.slow
def test_a_run_stopped_at_many_points_ends_like_an_undisturbed_one(fresh):
    arguments = "grade", "sums", fresh.download(CLASS), "--jobs", 1
    calm = fresh.root / "calm"
    undisturbed = fresh.start(*arguments, out=calm)
    stops = [
        (STOP.format(function="Store.save_matches", call=1, signal=signal.SIGKILL), -9, 0),
        (STOP.format(function="Store.add_result", call=3, signal=signal.SIGKILL), -9, 2),
        (STOP.format(function="Store.add_result", call=2, signal=signal.SIGINT), 130, 3),
        (FULL_DISK, 2, 3),
        (STOP.format(function="os.replace", call=2, signal=signal.SIGKILL), -9, 6),
    ]
    undisturbed.communicate()
    for before, code, kept in stops:
        run = fresh.start(*arguments, before=before)
        output = run.communicate()[0]
        assert (run.returncode, "Traceback" in output) == (code, False), output
        assert tables(fresh.out).items() <= tables(calm).items()
        with open_store(fresh.out) as store:
            assert len(store.history()) >= kept
    assert fresh.grade(arguments[2]).graded == 0
    assert tables(fresh.out) == tables(calm)
    assert list(fresh.column().values()) == ["10", "7", "3"] * 2


def test_two_runs_at_once_take_turns(term):
    with open_store(term.out, on_wait=print):
        works = [term.download({"ada": RIGHT}), term.download({"bo": POOR})]
        runs = [term.start("grade", "sums", work, "--no-diagnose") for work in works]
        assert all("Waiting" in run.stdout.readline() for run in runs)
    for run in runs:
        run.communicate()
    assert term.column() == {"ada": "10", "bo": "3"}


@pytest.mark.parametrize(
    ("prepare", "message"),
    [
        (lambda term: sql(term, "PRAGMA user_version = 3"), "has format 3"),
        (lambda term: sql(term, "CREATE TABLE mine (x)"), "belongs to another program"),
        (lambda term: write(term.out, {"store.sqlite": "text" * 99}), "not a database"),
        (lambda term: write(term.out, {"gradebook.csv": "mine"}), "would be overwritten"),
    ],
)
def test_a_folder_that_is_not_ours_is_left_alone(fresh, prepare, message):
    prepare(fresh)
    before = {path: path.read_bytes() for path in fresh.out.iterdir()}
    with pytest.raises(UserError, match=message):
        fresh.grade({"ada": RIGHT})
    assert {path: path.read_bytes() for path in fresh.out.iterdir()} == before


def test_a_csv_edited_by_hand_is_kept(term):
    term.grade({"ada": RIGHT})
    write(term.out, {"sums.csv": "my notes"})
    assert "sums.kept-1.csv" in term.grade({"bo": POOR}).notices[0]
    assert [path.read_text() for path in term.out.glob("*.kept-*")] == ["my notes"]


def test_others_can_read_and_write_while_a_class_is_graded(fresh, monkeypatch):
    seen, add_result = [], Store.add_result

    def write_meanwhile():
        with open_store(fresh.out) as other:
            other.add_written(b"a mark")
            seen.append(len(other.history()))

    def add_and_wait(*arguments):
        add_result(*arguments)
        (writer := threading.Thread(target=write_meanwhile)).start()
        writer.join(10)

    monkeypatch.setattr(Store, "add_result", add_and_wait)
    fresh.grade({"ada": RIGHT, "bo": PARTLY, "cy": POOR})
    assert seen == [1, 2, 3]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE attempts SET ids = '{'",
        "UPDATE attempts SET received_at = 'noon'",
        "UPDATE attempts SET received_at = '0001-01-01T00:00:00Z'",
        "UPDATE gradings SET graded_at = '9999-12-31T23:59:59Z'",
        "UPDATE gradings SET score = 'ten'",
        "UPDATE assignments SET outline = '[]'",
        "UPDATE works SET files = x'00'",
        "DELETE FROM works",
        "UPDATE gradings SET score = '4'",
        "UPDATE gradings SET score = 'NaN'",
        "UPDATE published SET score = 'sNaN'",
        "UPDATE facts SET value = x'00ff'",
        "UPDATE attempts SET number = 2",
        "DELETE FROM gradings WHERE number = 1",
        "DROP TABLE members",
    ],
)
def test_damage_is_a_clear_error(term, damage):
    term.grade({"ada": RIGHT})
    sql(term, damage)
    with pytest.raises(UserError, match="store.sqlite is damaged .* backup"):
        term.grade(again=True)


@pytest.mark.slow
def test_no_damage_to_its_bytes_gives_a_traceback(term):
    term.grade({"40117": RIGHT, "40160": POOR}, roster=CANVAS_ROSTER)
    whole, chance = (path := term.out / "store.sqlite").read_bytes(), random.Random(0)
    used, refused = [place for place, byte in enumerate(whole) if byte], 0
    for _ in range(300):
        damaged = bytearray(whole)
        for place in chance.sample(used, 3):
            damaged[place] = chance.randrange(256)
        path.write_bytes(damaged)
        try:
            term.command("explain", "40160")
            term.command("export", "otter")
        except UserError:
            refused += 1
    assert refused


@pytest.mark.parametrize("step", ["Store.save_outline", "Store.save_matches"])
def test_an_interrupted_migration_leaves_the_old_store_intact(fresh, step):
    def contents():
        with closing(sqlite3.connect(fresh.out / "store.sqlite")) as database:
            return [*database.execute("PRAGMA user_version"), *database.iterdump()]

    sql(fresh, FORMAT_1)
    before = contents()
    run = fresh.start("explain", "1", before=STOP.format(function=step, call=1, signal=9))
    run.communicate()
    assert (run.returncode, contents()) == (-9, before)
    assert "sums: 7 of 10" in fresh.command("explain", "1").output


def test_a_damaged_store_of_format_1_is_left_as_it_is(fresh):
    sql(fresh, FORMAT_1.replace('"assignment":', '"assignment"?', 1))
    with pytest.raises(UserError, match="is damaged"):
        fresh.grade()
    sql(fresh, "SELECT attempt FROM attempts")


def test_a_store_of_format_1_opens_whole(fresh):
    sql(fresh, FORMAT_1)
    with open_book(fresh.out, fresh.course) as (book, store):
        entries = book.entries["sums"]
        assert {id_: entry.score for id_, entry in entries.items()} == {"1": 7, "2": 0}
        entry = entries["1"]
        assert entry.student.name == "Zoë Park"
        assert entry.lateness.submitted_at.isoformat() == "2026-02-03T21:14:00"
        assert store.files(entry.attempt.work) == {"work.py": PARTLY.encode()}
        lost = [check for check in book.result(entry).questions[1].checks if check.failure]
        assert [check.points for check in lost] == [Decimal(p) for p in ["0.1", "0.2", "2.7"]]
        assert store.published()["sums", "2"].status == "missing"
        assert book.strays["sums"][0].startswith("notes.txt")


def test_a_store_of_format_2_opens_whole(fresh):
    sql(fresh, FORMAT_2)
    fresh.policy(
        'timezone = "America/New_York"\npercent_per_day = 10\nquestions.more_sums.double = 6\n'
        "due = { sums = 2026-02-03, more_sums = 2026-02-03 }"
    )
    write(fresh.course, {"assignments/sums/settings.toml": SETTINGS})
    rows = "40117,more_sums,2026-02-04 09:00,,seen", "40152,sums,,1,a slip"
    fresh.adjust(*rows, columns="submitted,points")
    with open_book(fresh.out) as (book, store):
        scores = {name: [e.score for e in each.values()] for name, each in book.entries.items()}
        assert scores == {
            "sums": [15, 4, Decimal("9.7"), 0],
            "more_sums": [Decimal("11.7"), 0, Decimal("5.7"), 0],
        }
        assert scores_of(book) == store.published()
        assert (store.course(), [*store.outlines(forgotten=True)]) == ("../course", ["last_sums"])
        assert book.strays["more_sums"][0].startswith("notes.txt")
        assert [row.ids["moodle"] for row in store.worksheets()["more_sums"]] == ["11", "12"]
        assert len(store.timings()) == 3 and set(book.timings) < set(store.timings())
        assert [[*store.files(each.work)] for each in store.attempts()] == [["work.py"]] * 7
        assert [store.result(n).score for n in range(1, 7)] == [
            store.grading(n).score for n in range(1, 7)
        ]

        zoe, bo = (book.entries["sums"][id_] for id_ in ("40152", "40160"))
        assert (zoe.student.name, zoe.attempt.evidence) == ("Park, Zoë", "the Canvas id 40152")
        assert len(bo.attempts) == 2
        assert "line 6" in book.diagnosis(bo).findings["double"][0].text

        why = zoe.written["why"]
        assert why.items == ((1, "Gives an example"), (Decimal("0.5"), "Brief"))
        assert (why.marker, why.comment) == ("Ada", "Say why.")
        assert [block.content for block in store.blocks(why.answer.digest)] == ["It just is."]
        assert [mark.by_sheet for mark in store.marks("sums")] == [False, True, True, True]
        assert len(store.sheet_cells("sums")) == 6
        assert {link.name: link.secret for link in store.links()} == {"Ada": "invented", "Bo": ""}

        sent = store.sent_grades(store.canvas_url("sums"))
        assert sent == {40117: ["20"], 40152: ["4"], 40160: ["12.93"]}
        assert store.canvas_deadlines()["sums", "40152"].date().isoformat() == "2026-02-04"
    assert fresh.grade().changes == []


def test_the_tables_are_those_of_the_last_released_format(fresh):
    """If this fails, the change needs a new format, and a migration."""

    def schema(folder):
        with open_store(folder), closing(sqlite3.connect(folder / "store.sqlite")) as database:
            return sorted(database.execute("SELECT name, sql FROM sqlite_master"))

    sql(fresh, FORMAT_2)
    assert schema(fresh.out) == schema(fresh.root / "new")
