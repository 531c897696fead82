"""What is read from a file, and which pairs are listed. All the students are invented."""

import json
import random
import textwrap

import pytest

from autograder.course import find_course, skeleton
from autograder.similarity import parties
from autograder.similarity.fingerprints import MAX_CHARACTERS
from autograder.similarity.lexing import CodeLine, Heading, read_code
from autograder.similarity.pairs import Party, find_pairs
from benchmarks.copying import write_class
from benchmarks.similar import ASSIGNMENTS, CLASSES, FIRST_SEED, independent
from tests.support import ROOT, grade, reference

KNN = find_course(ROOT).assignment("knn")


@pytest.fixture(scope="module")
def profiler():
    return parties.profiler_for(KNN)


@pytest.fixture(scope="module")
def honest(profiler, tmp_path_factory):
    folder = tmp_path_factory.mktemp("honest") / "class"
    _, sources = write_class(folder, KNN, 30, seed=200)
    return [each for each in read_folder(profiler, folder) if sources[each.label] == each.label]


def read_folder(profiler, folder):
    files = sorted(folder.iterdir())
    return [Party(file.stem, profiler.read({file.name: file.read_bytes()})) for file in files]


def party(profiler, label, text, **fields):
    return Party(label, profiler.read({"knn.py": text.encode()}), **fields)


def listed(everyone):
    return {frozenset((pair.one.label, pair.other.label)) for pair in find_pairs(everyone)}


def statements(text):
    lines = (line for line in read_code(text) if isinstance(line, CodeLine))
    return [line.shape for line in lines if " " in line.shape]


def phrases(profile):
    return {each.text for each in profile.places if each.kind == "phrase"}


def with_cells(profiler, label, *cells):
    return Party(label, profiler.read({"knn.ipynb": json.dumps({"cells": cells}).encode()}))


def notebook(text, **cell):
    return {
        "knn.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": text} | cell]}).encode()
    }


def test_names_layout_and_strings_do_not_change_a_statement():
    plain = "n += f(a, 'x', axis=1)\nreturn np.sum(a - b)"
    disguised = 'm = m + g(\n  q, "y",  # why\n  axis = 1,\n); out = numpy.sum(u-v)\nreturn out'
    assert statements(plain) == statements(disguised)
    assert len({*statements("a.sum(b)\na.mean(b)\na.sum(a)\na.sum(axis=b)\na.sum(out=b)")}) == 5


@pytest.mark.parametrize(
    ("plain", "disguised"),
    [
        ("if a[i] < b:\n  f(a)\nelse:\n  return a + 1", "if q > p[j]: g(p)\nelse: return p + 1"),
        ("sum = sum + max(list)", "total += max(items)"),
        ("n = len(a) - 1", "size: int = len(a) - 1"),
    ],
)
def test_a_statement_outlasts_small_rewrites(plain, disguised):
    assert statements(plain) == statements(disguised) != []


def test_a_comment_is_its_words(profiler):
    one = party(profiler, "", "# Zoe\u0308's BIG idea!").profile
    other = party(profiler, "", "'''zo\u00eb s big,\nidea'''").profile
    assert phrases(one) == phrases(other) == {"zoë s big idea"}


def test_an_unclosed_bracket_spares_the_next_function():
    _, heading, line = read_code("x = f(1,\n\ndef g(a):\n    return a + 1\n")
    assert (heading, line.shape, line.first) == (Heading("g", ["a"], 1), "$0 + 1", 4)


def test_a_function_goes_on_after_one_inside_it(profiler):
    text = "def outer(a):\n    def inner(b):\n        return b % 71\n    return a % 73\nx = y % 79"
    passages = party(profiler, "", text).profile.passages
    assert [passage.function for passage in passages] == ["inner", "outer", ""]


def test_any_text_is_read_within_its_own_lines(profiler):
    chance = random.Random(0)
    pieces = [*"()[]{}=;#\\'\" \n\tx1.,é\0", '"""', "def ", "class ", "return", "+=", "\ndef "]
    pieces += ["if ", ":", "<", "$", "<a ", ">", "# odd old owl"]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=chance.randrange(30)))
        spans = party(profiler, "", text).profile.places.values()
        assert all(1 <= span.first <= span.last <= text.count("\n") + 1 for span in spans), text


@pytest.mark.parametrize(
    "data",
    [b"(" * 900_000, b"x = " + b"-" * 900_000, b'"' * 300_001, b'{"cells": ' + b"[" * 90_000],
    ids=["brackets", "signs", "quotes", "nested"],
)
def test_a_monstrous_file_is_cut_short_or_passed_over(profiler, data):
    profile = profiler.read({"knn.py": data})
    assert profile.is_cut_short or not profile.sources
    assert sum(len(fingerprint.text) for fingerprint in profile.places) <= 4 * MAX_CHARACTERS


def test_nothing_that_was_handed_out_is_a_fingerprint(profiler):
    handed_out = (ROOT / "student_template/knn.ipynb").read_bytes()
    exported = "\n".join(
        "".join(("# " if cell["cell_type"] == "markdown" else "") + line for line in cell["source"])
        for cell in json.loads(handed_out)["cells"]
    )
    experiment = (ROOT / "assignments/knn/experiment.py").read_bytes()
    files = {"a.ipynb": handed_out, "b.py": skeleton.script(KNN).encode(), "c.py": experiment}
    assert profiler.read(files | {"d.py": exported.encode()}).places == {}


def test_a_pasted_table_is_no_comment(profiler):
    table = "".join(f"# k = {k}: 0.1{k} 0.2{k} 0.3{k}\n" for k in range(9))
    assert profiler.read({"knn.py": table.encode()}).places == {}


def test_a_random_cell_id_is_evidence_and_a_numbered_one_is_not(profiler, honest):
    def pair(**cell):
        codes = {"ada": "print(1 + 9)", "bo": "print(3 * 7)"}
        return [Party(name, profiler.read(notebook(code, **cell))) for name, code in codes.items()]

    assert listed(honest + pair(id="cell-12")) == set()
    assert listed(honest + pair(id="9f3a61c0")) == {frozenset(("ada", "bo"))}
    assert listed(honest + pair(metadata={"id": "Xq3_bZk81LmP"})) == {frozenset(("ada", "bo"))}


def test_a_handouts_unknown_id_is_no_evidence_if_only_two_wrote_in_its_cell(profiler):
    def student(number):
        text = f"print({number} % 77)" if number < 2 else "import numpy"
        return with_cells(
            profiler, str(number), {"cell_type": "code", "id": "9f3a61c0", "source": text}
        )

    assert listed([student(number) for number in range(10)]) == set()


ESSAY = (
    "With one neighbour my curve hugs every stray point, rather like a nervous dog on a short "
    "lead, so the mistakes on seen data vanish while fresh data suffers badly. Somewhere near "
    "seven the wobble calms down and both lines almost touch, which surprised me because I had "
    "guessed a far bigger number. Beyond thirty the small island of blue points simply drowns "
    "in the red sea around it, and nothing that I tried could rescue it."
)


def essay(profiler, label, text):
    return with_cells(profiler, label, {"cell_type": "markdown", "source": text})


def test_a_written_answer_is_found_reworded_and_rewrapped_in_a_script(profiler, honest):
    reworded = ESSAY.replace("badly", "a lot").replace("simply", "just").replace("far", "much")
    script = party(profiler, "bo", "# " + "\n# ".join(textwrap.wrap(reworded)))
    assert listed([*honest, essay(profiler, "ada", ESSAY), script]) == {frozenset(("ada", "bo"))}


def test_a_markdown_file_is_compared(profiler, honest):
    notes = Party("bo", profiler.read({"answers.md": ESSAY.encode()}))
    assert listed([*honest, essay(profiler, "ada", ESSAY), notes]) == {frozenset(("ada", "bo"))}


def test_a_text_that_several_quote_is_no_evidence(profiler, honest):
    assert listed(honest + [essay(profiler, str(n), ESSAY) for n in range(5)]) == set()


def test_formulas_badges_and_pictures_are_no_prose(profiler):
    text = (
        "$$\n\\frac{\\partial L}{\\partial w} = \\sum_i x_i$$ $a + b + c$\n"
        '<a href="https://colab.example/x"><img alt="Open In Colab"/></a> https://a.example/b/c/d\n'
        f"![](data:image/png;base64,{'ab/cd+' * MAX_CHARACTERS})"
    )
    profile = essay(profiler, "", text).profile
    assert not profile.places and not profile.is_cut_short


def test_equal_names_and_strings_add_to_a_pairs_weight(profiler, honest):
    text = reference("knn") + "\nzebra = open('stripes').read() * 91\n"

    def excess(copy):
        (pair,) = find_pairs([*honest, party(profiler, "a", text), party(profiler, "b", copy)])
        return pair.excess

    assert excess(text) > excess(text.replace("zebra", "horse"))
    assert excess(text) > excess(text.replace("stripes", "spots"))


def test_comments_and_wrong_outputs_are_clues_with_their_counts(profiler, honest):
    text = reference("knn").replace("differences**2", "differences**4")
    files = {"knn.py": f"{text}\n# My cat walked over THIS line, twice\n".encode()}
    twins = [Party(name, profiler.read(files, grade(files, "knn"))) for name in "abc"]
    clues = {(clue.kind, clue.others) for clue in find_pairs(honest + twins)[0].clues}
    assert {("prose", 1), ("wrong outputs", 1), ("code", 1)} <= clues


def test_many_copies_of_the_reference_do_not_hide_each_other(profiler, honest):
    leaked = [party(profiler, f"copy {n}", reference("knn")) for n in range(15)]
    found = listed([*honest, *leaked, *parties.solutions(KNN, profiler)])
    assert {frozenset((each.label, "the reference")) for each in leaked} <= found
    assert not {each.label for each in honest} & set().union(*found)


def test_what_the_whole_class_has_is_no_evidence(profiler):
    assert listed([party(profiler, str(n), reference("knn")) for n in range(20)]) == set()


def test_teammates_are_never_a_pair(profiler, honest):
    teams = {"ada": "red", "bo": "red", "cy": "blue"}
    three = [party(profiler, name, reference("knn"), team=team) for name, team in teams.items()]
    assert listed(honest + three) == {frozenset(("ada", "cy")), frozenset(("bo", "cy"))}


@pytest.mark.parametrize(("names", "is_listed"), [("pq", False), ("pp", True)])
def test_one_functions_method_is_not_enough_beside_others_that_all_have(profiler, names, is_listed):
    usual = "".join(f"def usual{n}(a):\n    return a.step{n}(a)\n" for n in range(3))

    def work(method, name):
        steps = (f"    {name}{n} = a.{method}{n}(a[1:] * 2, axis=0)\n" for n in range(12))
        return f"{usual}def long(a):\n{''.join(steps)}"

    class_ = [party(profiler, f"s{n}", work(f"own{n}_", f"v{n}_")) for n in range(20)]
    class_ += [party(profiler, f"t{n}", work("book", name)) for n, name in enumerate(names)]
    assert listed(class_) == ({frozenset(("t0", "t1"))} if is_listed else set())


def test_two_who_follow_one_textbooks_long_algorithm_are_no_pair(tmp_path):
    svm = find_course(ROOT).assignment("svm")
    copies, _ = write_class(tmp_path / "class", svm, 10, seed=318)
    class_ = read_folder(parties.profiler_for(svm), tmp_path / "class")
    assert listed(class_) == set(map(frozenset, copies))


@pytest.mark.slow
@pytest.mark.parametrize(("size", "classes"), CLASSES.items())
def test_nine_in_ten_whole_copies_are_found_and_no_independent_pair(tmp_path, size, classes):
    planted = found = 0
    for name in ASSIGNMENTS:
        assignment = find_course(ROOT).assignment(name)
        profiler = parties.profiler_for(assignment)
        for seed in range(FIRST_SEED, FIRST_SEED + classes):
            copies, sources = write_class(tmp_path / f"{name}{seed}", assignment, size, seed)
            class_ = read_folder(profiler, tmp_path / f"{name}{seed}")
            pairs = listed([*class_, *parties.solutions(assignment, profiler)])
            assert [pair for pair in pairs if independent(pair, sources)] == []
            whole = {frozenset(pair) for pair, how in copies.items() if how != "partial"}
            planted += len(whole)
            found += len(whole & pairs)
    assert found >= 0.9 * planted
