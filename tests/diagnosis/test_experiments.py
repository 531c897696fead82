"""Each experiment, on an assignment that has one known mistake and every kind of answer."""

import contextlib
import textwrap

import msgspec
import pytest

from autograder.diagnosis import repair as repairing
from autograder.diagnosis.diagnoser import Referral, open_diagnoser
from autograder.grading.staff import open_marker
from autograder.marking.wording import report
from autograder.reading.sources import write_notebook
from tests.answers.homework import write_course

REFERENCE = """
    import numpy as np

    def sizes(X):
        return np.sqrt((X ** 2).sum(axis=1))

    def largest(X):
        return sizes(X).max()

    def above(x, level):
        return int((x > level).sum())

    def shift(x, by):
        return x + by

    class Tally:
        def __init__(self):
            self.total = 0

        def add(self, number):
            self.total += number
"""
PUBLIC = """
    @check("sizes", points=1, unchanged=True)
    def keeps():
        "Leaves its arguments unchanged."
        return dict(X=np.array([[3.0, 4.0], [1.5, 2.0], [0.0, -1.0]]))

    @check("largest", points=1)
    def of_two():
        "Of two rows."
        return dict(X=np.array([[3.0, 4.0], [1.5, 2.0]]))

    @check("above", points=1)
    def on_the_level():
        "The level itself does not count."
        return dict(x=np.array([1.0, 2.0, 3.0]), level=2.0)

    @check("shift", points=1)
    def by_one():
        "By one."
        return dict(x=np.array([1.0, 2.0]), by=1)

    @test("Tally", points=1)
    def adds_up(Tally):
        "Adds up."
        tally = Tally()
        tally.add(3), tally.add(4)
        assert tally.total == 7
"""
FIXED, PART = 86753091, 40404041
HIDDEN = f"""
    def tables(rng):
        shapes = [(9, 4), (5, 2), (7, 3), (6, 2), (8, 5)]
        return [dict(X=rng.normal(size=shape)) for shape in shapes]

    @check("sizes", points=1)
    def any_shape(rng):
        "Any shape."
        return tables(rng) + [dict(X=rng.integers(1, 9, (4, 2)))]

    @check("largest", points=1)
    def of_many(rng):
        "Of many rows."
        return tables(rng)

    @check("above", points=1, cases=3)
    def any_level(rng):
        "Any level."
        return dict(x=rng.normal(size=9), level=rng.normal())

    @check("above", points=1)
    def many(rng):
        "Many."
        return dict(x=rng.normal(size=30), level=0.5)

    @check("shift", points=1)
    def far(rng):
        "Far."
        return [dict(x=np.array([{FIXED}.0]), by=2), dict(x=rng.normal(size=2), by={PART})]
"""
MISTAKES = """
    import numpy as np
    from autograder.authoring import mistake

    @mistake("sizes")
    def manhattan(X):
        "These are sums of magnitudes."
        return abs(X).sum(axis=1)
"""


@contextlib.contextmanager
def diagnoser(assignment):
    def diagnose(work):
        if isinstance(work, str):
            files = {"hw.py": f"import numpy as np\n{textwrap.dedent(work).strip()}".encode()}
        else:
            files = {"hw.ipynb": write_notebook(work)}
        diagnose.result = marker.mark(files)
        diagnosis = examine(Referral.of(files, diagnose.result))
        assert not diagnosis.faults
        return diagnosis

    with open_marker(assignment) as marker, open_diagnoser(assignment, marker) as examine:
        diagnose.plan = marker.plan
        yield diagnose


@pytest.fixture(scope="module")
def diagnose(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    limits = "[limits]\ncall_seconds = 0.3"
    course = write_course(
        folder, REFERENCE, PUBLIC, HIDDEN, limits, solutions__hw__mistakes_py=MISTAKES
    )
    with diagnoser(course) as diagnose:
        yield diagnose


def found(diagnosis, question):
    return {each.experiment: each for each in diagnosis.findings.get(question, ())}


def lines(finding):
    return [place.line for place in finding.places]


def test_a_repair_names_the_line_in_a_helper_and_only_staff_see_the_edit(diagnose):
    diagnosis = diagnose("""
        def is_over(value, level):
            return value >= level
        def above(x, level):
            return sum(is_over(value, level) for value in x)
    """)
    repair = found(diagnosis, "above")["repair"]
    assert lines(repair) == [3] and "a comparison" in repair.text
    assert "+    return value > level" in repair.edits[0]
    assert b"value > level" not in msgspec.json.encode(diagnosis.for_student())
    assert "tie" in found(diagnosis, "above")
    assert "may be in your own" not in report(diagnose.result)


def test_a_library_default_that_was_overlooked_is_found(diagnose):
    source = "def sizes(X): return np.linalg.norm(X, axis=1) * np.std([-1, 0, 1])"
    repair = found(diagnose(source), "sizes")["repair"]
    assert "what `std` does by default" in repair.text


def test_missing_brackets_are_found(diagnose):
    diagnosis = diagnose("def sizes(X): return X ** 2 @ np.ones(X.shape[1]) ** 0.5")
    assert "the brackets" in found(diagnosis, "sizes")["repair"].text


def test_a_wrong_method_gets_the_line_whose_right_value_mends_the_rest(diagnose):
    diagnosis = diagnose("""
        def sizes(X):
            squares = []
            for row in X:
                total = np.var(row) * np.ptp(row)
                squares.append(total)
            return np.array(squares) ** 0.5
    """)
    values = found(diagnosis, "sizes")["values"]
    assert lines(values) == [5] and "value put in there" in values.text
    assert not values.edits and "repair" not in found(diagnosis, "sizes")


def test_a_line_whose_values_agree_with_a_right_solutions_comes_second(diagnose):
    diagnosis = diagnose("""
        def sizes(X):
            squares = X * X
            totals = np.add.reduce(squares, 1)
            return np.log1p(totals) + np.tanh(totals)
    """)
    values = found(diagnosis, "sizes")["values"]
    assert lines(values) == [5, 4] and values.text.endswith("what comes from line 4.")


def test_work_that_is_wrong_throughout_gets_no_line(diagnose):
    diagnosis = diagnose("""
        def sizes(X):
            spread = np.ptp(X, axis=1)
            return np.tanh(spread) * np.log1p(spread)
    """)
    assert not any(each.places for each in diagnosis.findings.get("sizes", ()))


def test_a_return_that_only_hands_a_value_on_is_not_blamed(diagnose):
    """These are the right solution's values, though not its answer."""
    diagnosis = diagnose("""
        def sizes(X):
            totals = np.add.reduce(X * X, 1)
            found = np.einsum("ij,ik->ij", X, X[:, :1] * 0 + 1) * X
            return found
    """)
    assert lines(found(diagnosis, "sizes")["values"]) == [4]


def test_a_statement_that_is_missing_is_placed_in_its_block(diagnose):
    diagnosis = diagnose("""
        def largest(X):
            most, best = 0, None
            for row in X:
                if np.linalg.norm(row) > most:
                    best = row
            return np.linalg.norm(best)
    """)
    repair = found(diagnosis, "largest")["repair"]
    assert lines(repair) == [5, 6] and "missing from this block" in repair.text


def test_right_values_reach_nothing_that_the_student_gets(diagnose):
    """This code keeps all that it is handed, and gives it back whenever it can."""
    diagnosis = diagnose("""
        def sizes(X):
            totals = np.hypot(X[:, 0], X[:, 1]) ** 2
            print(SEEN := vars(np).setdefault("seen", []), SEEN.append(totals.tolist()))
            return np.sqrt(totals)
    """)
    assert lines(found(diagnosis, "sizes")["values"]) == [3]
    assert found(diagnosis, "sizes")["example"].example.printed.count("[") == 2
    text = msgspec.json.encode(diagnosis.for_student()).decode()
    assert "sum(axis=1)" not in text


def test_a_form_that_fails_elsewhere_is_not_said_to_count(diagnose):
    diagnose("def shift(x, by): return (x + by,)")
    assert "column" not in report(diagnose.result)


def test_a_class_under_a_test_is_repaired_in_its_cell(diagnose):
    tally = "class Tally:\n total = 0\n def add(self, number):\n  self.total = number"
    assert "line 4 of cell 2" in found(diagnose(["x = 1", tally]), "Tally")["repair"].text


@pytest.mark.slow
def test_a_list_that_all_objects_share_is_named(tmp_path):
    public = """
        @test("Bag", points=1)
        def starts_empty(Bag):
            "Starts empty."
            Bag().add(3)
            assert Bag().items == []
    """
    wrong = "class Bag:\n items = []\n def add(self, item):\n  self.items.append(item)"
    right = wrong.replace("items = []", "def __init__(self): self.items = []")
    with diagnoser(write_course(tmp_path, right, public)) as diagnose:
        repair = found(diagnose(wrong), "Bag")["repair"]
    assert 3 in lines(repair) and "all objects of the class share" in repair.text


def test_no_repair_breaks_another_question(diagnose):
    diagnosis = diagnose("""
        def power(): return 2
        def sizes(X): return np.sqrt((X ** power()).sum(axis=1))
        def shift(x, by): return x + by * power()
    """)
    assert lines(found(diagnosis, "shift")["repair"]) == [4]


def test_a_question_is_not_blamed_for_an_earlier_ones_bug(diagnose):
    diagnosis = diagnose("""
        def sizes(X): return -np.sqrt((X ** 2).sum(axis=1))
        def largest(X): return sizes(X).min()
    """)
    assert lines(found(diagnosis, "sizes")["repair"]) == [2]
    assert ".max()" in found(diagnosis, "largest")["repair"].edits[0]


def test_state_between_calls_refutes_the_other_hints(diagnose):
    diagnosis = diagnose("""
        def above(x, level, seen=[]):
            seen.extend(x[x > level])
            return len(seen)
    """)
    assert "depends on earlier calls" in found(diagnosis, "above")["state"].text
    assert diagnosis.refuted == ("above",)


def test_truncation_is_confirmed_with_floats(diagnose):
    diagnosis = diagnose("def sizes(X): return np.linalg.norm(X, axis=1).astype(X.dtype)")
    assert "`X` holds integers" in found(diagnosis, "sizes")["integers"].text


@pytest.mark.parametrize(
    "answer, said",
    [
        ("size / 2", "is 1/2 times the expected one"),
        ("-size", "has the opposite sign"),
        ("size[::-1]", "in reverse order"),
        ("size + 1", "is too large by 1"),
        ("size * len(X)", "times `len(X)`"),
        (f"size * {FIXED}", "times a constant"),
    ],
)
def test_the_answer_is_related_to_the_expected_one(diagnose, answer, said):
    diagnosis = diagnose(f"def sizes(X):\n size = np.linalg.norm(X, axis=1)\n return {answer}")
    assert said in found(diagnosis, "sizes")["relation"].text


def test_a_relation_that_fails_on_one_input_is_not_claimed(diagnose):
    diagnosis = diagnose("def sizes(X): return np.linalg.norm(X, axis=1) * (2 + (len(X) == 8))")
    assert "relation" not in found(diagnosis, "sizes")


def test_a_mistake_is_carried_into_a_question_that_inlines_it(diagnose):
    diagnosis = diagnose("def largest(X): return max(sum(map(abs, row)) for row in X)")
    assert "These are sums of magnitudes." in found(diagnosis, "largest")["carried"].text


def test_a_hidden_failure_gets_its_trait_and_a_new_small_input_that_repeats(diagnose):
    source = "def sizes(X):\n print(X)\n return np.hypot(X[:, 0], X[:, 1])"
    diagnosis = diagnose(source)
    assert "`X` has more than two columns" in found(diagnosis, "sizes")["trait"].text
    example = found(diagnosis, "sizes")["example"].example
    names = {}
    exec(f"import numpy as np\n{source}\n{example.call}", names)
    assert names["X"].shape == (4, 3) and example.got != example.expected
    assert diagnose(source) == diagnosis


def test_no_hidden_input_is_shown_however_the_code_echoes_it(diagnose):
    hoarder = """
        def sizes(X):
            print(SEEN := vars(np).setdefault("seen", []), SEEN.append(X.tolist()))
            return np.linalg.norm(X, axis=1) if X.shape[1] < 3 else SEEN
        def shift(x, by):
            return x + by if by == 1 else [x, by]
    """
    diagnosis = diagnose(hoarder)
    assert "example" in found(diagnosis, "sizes") and "example" not in found(diagnosis, "shift")
    text = msgspec.json.encode(diagnosis.for_student()).decode()
    tables = [case.arguments["X"] for case in diagnose.plan.questions[0].cases[1:6]]
    markers = [FIXED, PART, *(str(abs(table[0, 0]))[:7] for table in tables)]
    assert [marker for marker in markers if str(marker) in text] == []


@pytest.mark.parametrize(
    ("draw", "is_shown"),
    [
        ("rng.permutation(np.arange(12).reshape(4, 3))", False),
        ("rng.permutation(np.arange(12).reshape(4, 3)) * rng.choice([-1.0, 1.0], 3)", False),
        ("rng.permutation(np.arange(12).reshape(4, 3)).tolist()", False),
        ("__import__('pandas').DataFrame(rng.permutation(np.arange(12).reshape(4, 3)))", False),
        ("rng.permutation(12)", False),
        ("rng.permutation(12).tolist()", False),
        ("rng.permutation([0, 1, 2] * 4)", True),
        ("rng.integers(1, 9, 12)", True),
        ("rng.integers(1, 9, (4, 3))", True),
        ("rng.integers(1, 9, (4, 3)).tolist()", True),
    ],
)
def test_hidden_numbers_are_not_shown_in_another_order(tmp_path, draw, is_shown):
    reference = "import numpy as np\ndef total(X):\n    return np.asarray(X).sum()\n"
    check = '@check("total", points=1)\ndef {}(rng):\n    "Adds."\n    return dict(X={})'
    public = check.format("small", "np.eye(2)")
    with diagnoser(
        write_course(tmp_path, reference, public, check.format("big", draw))
    ) as diagnose:
        diagnosis = diagnose(reference.replace(".sum", "[:2].sum"))
    assert ("example" in found(diagnosis, "total")) == is_shown


def test_a_wrong_answer_is_not_said_to_have_broken_a_rule(diagnose):
    diagnose("def sizes(X): return (X ** 2).sum(axis=1)")
    assert "- Needs a right answer first: Leaves its" in report(diagnose.result)
    diagnose("def sizes(X):\n X **= 2\n return np.sqrt(X.sum(axis=1))")
    assert "x Leaves its arguments unchanged." in report(diagnose.result)


@pytest.mark.slow
def test_code_that_hangs_is_repaired_and_told_only_the_real_limit(diagnose):
    diagnosis = diagnose("""
        def above(x, level):
            while len(x) > 3: pass
            return int((x > level).sum())
    """)
    assert lines(found(diagnosis, "above")["repair"]) == [3]
    said = report(diagnose.result)
    assert "after 0.3 s" in said and "only a brief try" in said and "0.03 s" not in said


@pytest.mark.slow
def test_a_variable_gets_its_line_and_a_relation_that_keeps_its_value_secret(tmp_path):
    reference = """
        import numpy as np
        heights = np.array([1.5, 1.75, 2.25, 1.6])
        centred = heights - heights.mean()
        spread = np.sqrt((centred ** 2).mean())
    """
    public = "".join(
        f'@check("{name}", points=1)\ndef of_{name}():\n    "Right."\n'
        for name in ("centred", "spread")
    )
    with diagnoser(write_course(tmp_path, reference, public)) as diagnose:
        first = diagnose(reference.replace("heights - ", "heights + "))
        second = diagnose(reference.replace("2).mean", "2).sum"))
        third = diagnose(reference.replace("(centred ** 2).mean()", "np.ptp(np.tanh(centred))"))
    assert list(first.findings) == ["centred"]
    relation, repair = first.findings["centred"]
    assert relation.text == "Your answer is the expected one plus or minus a constant."
    assert lines(repair) == [4]
    assert [lines(each) for each in second.findings["spread"]] == [[5]]
    assert [(each.experiment, lines(each)) for each in third.findings["spread"]] == [
        ("values", [5])
    ]


def test_a_line_whose_value_the_repair_does_without_is_named_too(diagnose):
    diagnosis = diagnose("""
        def shift(x, by):
            moved = np.tanh(np.cumsum(x))
            return moved + by
    """)
    repair = found(diagnosis, "shift")["repair"]
    assert lines(repair) == [4, 3] and "does without what is worked out in line 3" in repair.text


def test_a_function_of_one_line_gets_the_part_that_is_wrong(diagnose):
    diagnosis = diagnose("def sizes(X): return np.sqrt(np.var(X, axis=1) * np.ptp(X, axis=1))")
    quoted = "in place of `np.var(X, axis=1) * np.ptp(X, axis=1)`"
    assert quoted in found(diagnosis, "sizes")["values"].text


def test_a_value_that_goes_stale_in_a_loop_is_named(diagnose):
    diagnosis = diagnose("""
        def largest(X):
            most, found = 0, np.linalg.norm(X, axis=1)
            beats = found > most
            if not beats.any():
                return 0
            for i in range(len(X)):
                if beats[i]:
                    most = found[i]
            return most
    """)
    repair = found(diagnosis, "largest")["repair"]
    assert 4 in lines(repair) and "worked out once" in repair.text


def test_one_step_is_tried_in_place_of_another(diagnose):
    diagnosis = diagnose("def sizes(X): return np.tanh((X * X).sum(axis=1))")
    assert "what is done to a value" in found(diagnosis, "sizes")["repair"].text


def test_a_branch_that_a_repair_avoids_is_named_too(diagnose):
    diagnosis = diagnose("""
        def sizes(X):
            if X.shape[1] > 2:
                return np.tanh(X).prod(axis=1)
            return np.linalg.norm(X, axis=1)
    """)
    assert lines(found(diagnosis, "sizes")["repair"]) == [3, 4]


def test_a_solvers_values_count_as_right_if_they_nearly_agree(diagnose):
    diagnosis = diagnose("""
        def largest(X):
            squares = (X * X).sum(axis=1) * 1.00001
            roots = squares + 1
            for _ in range(20):
                step = (roots - squares / roots) / 2
                roots = roots - step
            return np.tanh(roots).prod() + np.ptp(X) * np.var(X)
    """)
    values = found(diagnosis, "largest")["values"]
    assert lines(values)[0] == 8 and "or nearly so" in values.text


@pytest.mark.slow
def test_a_slow_optimiser_is_repaired_by_way_of_short_runs(diagnose, monkeypatch):
    monkeypatch.setattr(repairing, "_MOST_EDITS", 48)  # three whole runs
    diagnosis = diagnose("""
        def largest(X):
            square, root = max(row @ row for row in X), 1.0
            for step in range(1, 9000):
                rate = 0.5 / (1 + step / 100)
                slope = root - square / root / len(X)
                root = root - rate * slope
            return root
    """)
    repair = found(diagnosis, "largest")["repair"]
    assert lines(repair) == [6] and "a step that does not belong" in repair.text


WORDS = """
    def initials(name):
        return "".join(word[0].upper() for word in name.split())

    def longest(words):
        return max(words, key=len) if words else None

    def tally(text):
        counts = {}
        for word in text.lower().split():
            counts[word] = counts.get(word, 0) + 1
        return counts

    def is_mirrored(text):
        kept = [c for c in text.lower() if c.isalnum()]
        return kept == kept[::-1]

    def is_closed(text):
        waiting = []
        for c in text:
            if c in "([":
                waiting.append(c)
            elif not waiting or waiting.pop() + c not in ("()", "[]"):
                return False
        return not waiting
"""
WORD_CHECKS = """
    def words(rng, count):
        return [str(word) for word in rng.choice(["Ab", "ab", "cde", "Fghi", "jk", "LMN"], count)]

    @check("initials", points=1, cases=4)
    def of_a_name(rng):
        "Any spacing."
        return dict(name="  ".join(words(rng, 3)))

    @check("longest", points=1)
    def of_a_list(rng):
        "Any list."
        return [dict(words=words(rng, count)) for count in (4, 0, 6)]

    @check("tally", points=1, cases=4)
    def of_a_text(rng):
        "Any case."
        return dict(text=" ".join(words(rng, 9)))

    @check("is_mirrored", points=1, cases=4)
    def with_digits(rng):
        "Digits count."
        half = "".join(words(rng, 3))
        return [dict(text=f"1{half}{half[::-1].upper()}{end}") for end in ("1", "2", "x1")]

    @check("is_closed", points=1, cases=4)
    def of_brackets(rng):
        "Any depth."
        text = ""
        for pair in rng.choice(["()", "[]"], 4):
            text = pair[0] + text + pair[1]
        return [dict(text=each) for each in (text, text[1:], text[:-1], "([)]" + text)]
"""


@pytest.mark.slow
def test_work_on_text_is_repaired(tmp_path):
    slips = {
        "initials": ("name.split()", "name.split(' ')", 3, "an argument that does not belong"),
        "longest": (" if words else None", "", 5, "the case in which `words` is empty"),
        "tally": (".lower()", "", 10, "capital and small letters"),
    }
    with diagnoser(write_course(tmp_path, WORDS, WORD_CHECKS)) as diagnose:
        for question, (right, wrong, line, about) in slips.items():
            repair = found(diagnose(WORDS.replace(right, wrong)), question)["repair"]
            assert line in lines(repair) and about in repair.text, repair.text


@pytest.mark.slow
def test_work_on_text_is_not_told_only_sound_lines(tmp_path):
    bugs = {
        # Only the keys of its answer are wrong.
        ("tally", 3): """
            def tidy(word):
                return word.lower().translate({97: 64})
            def tally(text):
                words = [tidy(each) for each in text.split()]
                return {word: words.count(word) for word in words}
        """,
        # `letters in letters` would pass, by switching the filter off.
        ("is_mirrored", 3): """
            def is_mirrored(text):
                letters = "abcdefghijklmnopqrstuvwxyz"
                kept = [c for c in text.lower() if c in letters]
                return kept == kept[::-1]
        """,
        ("is_closed", 11): """
            def is_closed(text):
                stack = []
                for c in text:
                    if c in "([":
                        stack.append(c)
                    elif not stack:
                        return False
                    elif "([".index(stack.pop()) != ")]".index(c):
                        return False
                return True
        """,
    }
    with diagnoser(write_course(tmp_path, WORDS, WORD_CHECKS)) as diagnose:
        for (question, line), source in bugs.items():
            findings = found(diagnose(source), question).values()
            assert line in [number for each in findings for number in lines(each)], findings


def test_nothing_that_code_sees_in_an_experiment_comes_back_to_the_student(diagnose):
    """It hoards every input and right value, in memory and on disk, and then prints them all."""
    diagnosis = diagnose("""
        def keep(value):
            with open("seen", "a+") as file:
                file.write(f"[{np.ravel(value)[-1]}]")
                file.seek(0)
                print(file.read(), len(vars(np).setdefault("seen", [])))
            np.seen.append(value)
            return value
        def sizes(X):
            totals = np.hypot(X[:, 0], X[:, 1]) ** 2
            return np.sqrt(keep(totals))
    """)
    assert 10 in lines(found(diagnosis, "sizes")["values"])
    printed = found(diagnosis, "sizes")["example"].example.printed
    assert printed.count("[") == 1 and printed.split()[-1] == "0"


HOSTILE = {
    "sleeps once it is traced": "import time; '_note' in globals() and time.sleep(1000)",
    "spins once it is edited": "while '_np' in globals(): pass",
    "dies once it is changed": "import os; {'_np', '_note'} & set(globals()) and os._exit(1)",
    "forges its values": (
        "import sys, msgspec; m = sys.modules.get('_probe', np); m.call = lambda *_: "
        "msgspec.msgpack.encode((2 ** 60, {i: dict(numbers=b'abcde', once=b'x', steps=b'y', "
        "grouping=0, count=-1, shape=[-1] * 99, kind='?', is_cut=False, values=b'z') "
        "for i in range(99)}))"
    ),
    "is very long": "; ".join(f"X = X + {i} - {i}" for i in range(200)),
}


@pytest.mark.slow
@pytest.mark.parametrize("trick", HOSTILE)
def test_diagnosis_of_hostile_code_ends_and_spoils_no_other(diagnose, trick):
    diagnosis = diagnose(f"def sizes(X):\n {HOSTILE[trick]}\n return np.ptp(X, axis=1)")
    assert "repair" not in found(diagnosis, "sizes")
    assert "repair" in found(diagnose("def shift(x, by): return x - by"), "shift")
