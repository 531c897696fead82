"""Whatever the names and bytes, nothing crashes, is lost, or goes to the wrong student."""

from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.data.errors import UserError
from autograder.lms import Refused, read_class, read_files
from tests.lms.downloads import LAYOUTS, enrol, tarred, write, zipped

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)

WORDS = ["_", "-", " - ", " ", "1", "40117", "_12_345_", "LATE", "é", "李", "(2)", "_attempt_"]
people = st.from_regex(r"[A-ZÉ][a-zë']{1,6}([ -][A-Z][a-z]{1,6}){1,2}", fullmatch=True)
file_names = st.lists(st.sampled_from(WORDS)).map(lambda words: f"h{''.join(words[:8])}w.py")
FRAGMENTS = [
    *WORDS,
    *["/", "..", ".", "\\", "\n", "anon_", "a_40117_9912034_", "text.html", ".py", ".txt", ".zip"],
    *["_5531_assignsubmission_file", "hw_a_attempt_", "2026-02-03-21-14-09", "0000-99-99-99-99-99"],
    *["7-4 - A - ", "Feb 3, 2026 914 PM", "Feb 31, 2026 9999", "submission_1", "/.git/x", "²", "٣"],
]
any_names = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=6).map("".join)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "all.zip"


@pytest.mark.parametrize("system", LAYOUTS)
@seeded
@given(st.dictionaries(people, st.sets(file_names, min_size=1, max_size=3), min_size=2, max_size=4))
@example(chosen={"Aa Aa": {"h_1_12_345_w.py", "h_12_345_w.py"}, "Aa Gx": {"hw.py"}})
def test_names_survive_the_round_trip(archive, system, chosen):
    students = enrol({who: dict.fromkeys(names, who.encode()) for who, names in chosen.items()})
    found = read_class(write(archive, LAYOUTS[system](students)))
    assert (found.system, found.strays) == (system, [])
    expected = {student.id_in(system): student.files for student in students}
    assert {each.student: each.read() for each in found.submissions} == expected


@seeded
@given(st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)), st.sampled_from(["", ":"]))
def test_brightspace_times_survive_the_round_trip(archive, when, colon):
    date = f"{when:%b} {when.day}, {when.year} {when.hour % 12 or 12}{colon}{when:%M %p}"
    (ada,) = read_class(write(archive, {f"7-4 - Ada Quill - {date} - a.py": b""})).submissions
    assert ada.submitted_at == when.replace(second=0, microsecond=0)


@settings(seeded, max_examples=300)
@given(st.sets(any_names, max_size=5))
def test_any_names_give_ordered_students_and_safe_paths(archive, names):
    try:
        found = read_class(write(archive, dict.fromkeys(names, b"def f(): ...")))
    except UserError as error:
        assert str(error).startswith("No submissions") or "damaged" in str(error)
        return
    students = [each.student for each in found.submissions]
    assert all(students) and students == sorted(students)
    for each in found.submissions:
        with suppress(Refused):
            assert not {part for path in each.read() for part in path.split("/")} & {"", ".", ".."}


@pytest.mark.parametrize("pack", [zipped, tarred])
@settings(seeded, max_examples=150)
@given(st.dictionaries(st.integers(0, 10_000), st.integers(0, 255), min_size=1, max_size=3))
def test_a_damaged_archive_is_refused_or_gives_true_contents(archive, pack, damage):
    data = bytearray(pack({"hw1.py": b"def f(): ...\n" * 9}))
    for position, byte in damage.items():
        data[position % len(data)] = byte
    archive.write_bytes(data)
    with suppress(Refused):
        assert set(read_files(archive).values()) <= {b"def f(): ...\n" * 9, b""}
