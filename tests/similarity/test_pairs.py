"""What is read from a file, and which pairs are listed. All the students are invented."""

import json
import random

import pytest

from autograder.course import find_course, skeleton
from autograder.similarity import parties
from autograder.similarity.fingerprints import MAX_CHARACTERS
from autograder.similarity.lexing import read_lines
from autograder.similarity.pairs import Party, find_pairs
from benchmarks.copying import write_class
from benchmarks.similar import ASSIGNMENTS, CLASSES, FIRST_SEED, independent
from tests.support import ROOT, grade, reference

KNN = find_course(ROOT).assignment("knn")


@pytest.fixture(scope="module")
def fingerprinter():
    return parties.fingerprinter_for(KNN)


@pytest.fixture(scope="module")
def honest(fingerprinter, tmp_path_factory):
    folder = tmp_path_factory.mktemp("honest") / "class"
    _, sources = write_class(folder, KNN, 30, seed=200)
    return [
        each for each in read_folder(fingerprinter, folder) if sources[each.label] == each.label
    ]


def read_folder(fingerprinter, folder):
    files = sorted(folder.iterdir())
    return [Party(file.stem, fingerprinter.read({file.name: file.read_bytes()})) for file in files]


def party(fingerprinter, label, text, **fields):
    return Party(label, fingerprinter.read({"knn.py": text.encode()}), **fields)


def listed(everyone):
    return {frozenset((pair.one.label, pair.other.label)) for pair in find_pairs(everyone)}


def statements(text):
    return [line.form for line in read_lines(text) if line.kind == "statement" and " " in line.form]


def notebook(text, **cell):
    return {
        "knn.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": text} | cell]}).encode()
    }


def test_names_layout_and_strings_do_not_change_a_statement():
    plain = "n += f(a, 'x', axis=1)\nreturn np.sum(a - b)"
    disguised = 'm = m + g(\n  q, "y",  # why\n  axis = 1,\n); out = numpy.sum(u-v)\nreturn out'
    assert statements(plain) == statements(disguised)
    assert len({*statements("a.sum(b)\na.mean(b)\na.sum(a)\na.sum(axis=b)\na.sum(out=b)")}) == 5


def test_a_comment_is_its_words():
    one, other = read_lines("# Zoe\u0308's BIG idea!\n'''zo\u00eb s big, idea'''")
    assert one.form == other.form == "zoë s big idea"


def test_an_unclosed_bracket_spares_the_next_function():
    lines = list(read_lines("x = f(1,\n\ndef g(a):\n    return a + 1\n"))
    assert [(line.form, line.first) for line in lines[1:]] == [("g", 3), ("$0 + 1", 4)]


def test_any_text_is_read_within_its_own_lines():
    chance = random.Random(0)
    pieces = [*"()[]{}=;#\\'\" \n\tx1.,é\0", '"""', "def ", "class ", "return", "+=", "\ndef "]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=chance.randrange(30)))
        assert all(1 <= line.first <= text.count("\n") + 1 for line in read_lines(text)), text


@pytest.mark.parametrize(
    "data",
    [b"(" * 900_000, b"x = " + b"-" * 900_000, b'"' * 300_001, b'{"cells": ' + b"[" * 90_000],
    ids=["brackets", "signs", "quotes", "nested"],
)
def test_a_monstrous_file_is_cut_short_or_passed_over(fingerprinter, data):
    fingerprints = fingerprinter.read({"knn.py": data})
    assert fingerprints.is_cut_short or not fingerprints.sources
    assert sum(len(fingerprint.form) for fingerprint in fingerprints.places) <= 2 * MAX_CHARACTERS


def test_nothing_that_was_handed_out_is_a_fingerprint(fingerprinter):
    handed_out = (ROOT / "student_template/knn.ipynb").read_bytes()
    exported = "\n".join(
        "".join(("# " if cell["cell_type"] == "markdown" else "") + line for line in cell["source"])
        for cell in json.loads(handed_out)["cells"]
    )
    experiment = (ROOT / "assignments/knn/experiment.py").read_bytes()
    files = {"a.ipynb": handed_out, "b.py": skeleton.script(KNN).encode(), "c.py": experiment}
    assert fingerprinter.read(files | {"d.py": exported.encode()}).places == {}


def test_a_pasted_table_is_no_comment(fingerprinter):
    table = "".join(f"# k = {k}: 0.1{k} 0.2{k} 0.3{k}\n" for k in range(9))
    assert fingerprinter.read({"knn.py": table.encode()}).places == {}


def test_a_random_cell_id_is_evidence_and_a_numbered_one_is_not(fingerprinter, honest):
    def pair(**cell):
        codes = {"ada": "print(1 + 9)", "bo": "print(3 * 7)"}
        return [
            Party(name, fingerprinter.read(notebook(code, **cell))) for name, code in codes.items()
        ]

    assert listed(honest + pair(id="cell-12")) == set()
    assert listed(honest + pair(id="9f3a61c0")) == {frozenset(("ada", "bo"))}
    assert listed(honest + pair(metadata={"id": "Xq3_bZk81LmP"})) == {frozenset(("ada", "bo"))}


def test_comments_and_wrong_outputs_are_clues_with_their_counts(fingerprinter, honest):
    text = reference("knn").replace("differences**2", "differences**4")
    files = {"knn.py": f"{text}\n# My cat walked over THIS line, twice\n".encode()}
    twins = [Party(name, fingerprinter.read(files, grade(files, "knn"))) for name in "abc"]
    clues = {(clue.kind, clue.others) for clue in find_pairs(honest + twins)[0].clues}
    assert {("comment", 1), ("wrong outputs", 1), ("code", 1)} <= clues


def test_many_copies_of_the_reference_do_not_hide_each_other(fingerprinter, honest):
    leaked = [party(fingerprinter, f"copy {n}", reference("knn")) for n in range(15)]
    found = listed([*honest, *leaked, *parties.solutions(KNN, fingerprinter)])
    assert {frozenset((each.label, "the reference")) for each in leaked} <= found
    assert not {each.label for each in honest} & set().union(*found)


def test_what_the_whole_class_has_is_no_evidence(fingerprinter):
    assert listed([party(fingerprinter, str(n), reference("knn")) for n in range(20)]) == set()


def test_teammates_are_never_a_pair(fingerprinter, honest):
    teams = {"ada": "red", "bo": "red", "cy": "blue"}
    three = [
        party(fingerprinter, name, reference("knn"), team=team) for name, team in teams.items()
    ]
    assert listed(honest + three) == {frozenset(("ada", "cy")), frozenset(("bo", "cy"))}


@pytest.mark.slow
@pytest.mark.parametrize(("size", "classes"), CLASSES.items())
def test_nine_in_ten_whole_copies_are_found_and_no_independent_pair(tmp_path, size, classes):
    planted = found = 0
    for name in ASSIGNMENTS:
        assignment = find_course(ROOT).assignment(name)
        fingerprinter = parties.fingerprinter_for(assignment)
        for seed in range(FIRST_SEED, FIRST_SEED + classes):
            copies, sources = write_class(tmp_path / f"{name}{seed}", assignment, size, seed)
            class_ = read_folder(fingerprinter, tmp_path / f"{name}{seed}")
            pairs = listed([*class_, *parties.solutions(assignment, fingerprinter)])
            assert [pair for pair in pairs if independent(pair, sources)] == []
            whole = {frozenset(pair) for pair, how in copies.items() if how != "partial"}
            planted += len(whole)
            found += len(whole & pairs)
    assert found >= 0.9 * planted
