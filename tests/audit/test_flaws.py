"""Plant each kind of flaw in a tiny course, and see it reported."""

import textwrap

import pytest
from click.testing import CliRunner

from autograder.audit import audit, audit_all
from autograder.cli import app
from autograder.course import find_course

BRIEF = "[limits]\ncall_seconds = 0.5"
IMPORTS = "import numpy as np\nfrom autograder.authoring import *\n"


def course(root, settings="", equivalents="", alternatives=(), **modules):
    files = {
        "course.toml": '[rules]\nforbidden = ["numpy.polyfit"]',
        "solutions/seed.txt": "secret",
        "assignments/tiny/settings.toml": f'title = "Tiny"\n{settings}',
        "solutions/tiny/equivalents.toml": equivalents,
    }
    for name, source in dict(alternatives).items():
        files[f"solutions/tiny/alternatives/{name}.py"] = source
    for name, source in modules.items():
        side = "assignments" if name == "public" else "solutions"
        files[f"{side}/tiny/{name}.py"] = IMPORTS * (name != "reference") + textwrap.dedent(source)
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(textwrap.dedent(text))
    return find_course(root).assignment("tiny")


def problems(report, test):
    """By the last part of each subject: a name, or a mutant's changed line."""
    flaws = [flaw for flaw in report.flaws if flaw.test == test]
    return {flaw.subject.rpartition(": ")[2]: flaw.problem for flaw in flaws}


@pytest.fixture(scope="module")
def flawed(tmp_path_factory):
    right = """
        def double(x): return 2 * x
        def clip(x): return x.clip(0)
        def pair(x): return x + 1, x + 2
    """
    public = """
        X = dict(x=np.array([1.0, 2.0]))

        @check("double", points=1, unchanged=True, loop_free=True)
        def small():
            "Doubles."
            return [X, dict(x=np.array([3.0]))]

        @check("clip", points=3)
        def nothing_to_clip():
            "Clips."
            return [X, dict(x=np.array([3.0]))]

        def first_part(got, expected):
            compare(as_parts(got, 2)[0], expected[0])

        @check("pair", points=1, cases=2, judge=first_part)
        def only_first():
            "Pairs."
            return X
    """
    hidden = """
        def trusting(got, expected):
            if np.asarray(got, float).shape != expected.shape or (got != expected).any():
                raise Wrong("no")

        @check("double", points=1, judge=trusting)
        def breaks(rng):
            "Doubles."
            return dict(x=rng.random(3))

        def blind_to_nan(got, expected):
            if np.abs(as_array(got, expected.shape) - expected).max() > 1e-6:
                raise Wrong("no")

        @check("clip", points=1, judge=blind_to_nan)
        def unseeded():
            "Clips."
            return dict(x=np.random.default_rng().random(3))
    """
    mistakes = """
        @mistake("double")
        def triples(x):
            "Three is too many."
            return 3 * x

        @mistake("double")
        def adds_twice(x):
            "Add it once."
            return x + x + x

        @mistake("double")
        def in_place(x):
            "Work on a copy."
            x *= 2
            return x

        @mistake("double")
        def with_a_loop(x):
            "Use no loop."
            return [2 * each for each in x]

        @mistake("double")
        def misspelt(x):
            "A typo."
            return nup.array(x)

        @mistake("double")
        def stalls(x):
            "It was not known to loop."
            while True: pass

        @mistake("double", loops=True)
        def endless(x):
            "It never ends."
            while True: pass

        @mistake("clip")
        def reflects(x):
            "That is the absolute value."
            return abs(x)
    """
    alternatives = {
        "right": right,
        "wrong": right.replace("2 * x", "x * x"),
        "carried": right.replace("2 * x", "2 * x.copy()").replace("x + 1,", "double(1) + x - 1,"),
    }
    root = tmp_path_factory.mktemp("flawed")
    modules = {"public": public, "hidden": hidden, "mistakes": mistakes}
    tiny = course(root, BRIEF, alternatives=alternatives, reference=right, **modules)
    return audit(tiny, quick=True)


def test_an_alternative_that_loses_points(flawed):
    found = problems(flawed, "alternatives")
    assert found.keys() == {"alternatives/wrong.py", "alternatives/carried.py"}
    assert found["alternatives/wrong.py"].startswith("fails small, breaks.")
    assert "only with the reference's double" in found["alternatives/carried.py"]


def test_a_do_nothing_answer_that_earns_most(flawed):
    found = problems(flawed, "constants")
    assert found.keys() == {"clip", "pair"}
    assert found["clip"] == "returning x as it came earns 4 of 4 points"
    assert found["pair"].startswith("always returning (np.array([2.0, 3.0]),")


def test_judges_that_break_on_junk_or_accept_it(flawed):
    found = problems(flawed, "judges")
    assert found.keys() == {"breaks", "unseeded", "pair"}
    assert "breaks on a string" in found["breaks"] and "hidden.py, line 5" in found["breaks"]
    assert "accepts the right shape, filled with NaN" in found["unseeded"]
    assert found["pair"] == "every check accepts None at [1]"


def test_mistakes_that_go_unpunished_or_unexplained(flawed):
    found = problems(flawed, "mistakes")
    assert found.keys() == {"adds_twice", "misspelt", "stalls", "reflects"}
    assert "the hint of triples" in found["adds_twice"]
    assert "'nup' is not defined" in found["misspelt"]
    assert "give it loops=True" in found["stalls"]
    assert "earns full marks" in found["reflects"]


def test_a_check_that_draws_other_cases_each_time(flawed):
    assert problems(flawed, "repeats").keys() == {"unseeded"}


def test_a_question_without_a_hidden_check_is_only_noted(flawed):
    assert [note.split()[0] for note in flawed.notes] == ["pair"]


def test_a_quick_audit_makes_no_mutants(flawed):
    assert flawed.tally("mutants") == (0, 0, 0)
    assert flawed.tally("reference") == flawed.tally("skeleton") == (1, 0, 0)


def test_a_reference_that_breaks_the_rules(tmp_path):
    reference = """
        import numpy as np
        def slope(x, y): return np.polyfit(x, y, 1)[0]
    """
    public = """
        @check("slope", points=1)
        def lines():
            "Fits."
            return [dict(x=[0, 1], y=[0, 2]), dict(x=[0, 1], y=[0, 3])]
    """
    report = audit(course(tmp_path, reference=reference, public=public), seeds=1)
    assert "numpy.polyfit" in problems(report, "reference")["reference.py"]
    assert report.tally("mutants") == (0, 0, 0)


def test_a_plot_is_explained_only_by_its_judge(tmp_path):
    reference = """
        def draw(ax, x):
            ax.plot(x, x, "o")
            ax.set(xlabel="x", ylabel="y")
    """
    public = """
        @check("draw", points=1, judge=plots.axis_labels)
        def labels():
            "Labels."
            return dict(x=[1, 2])

        def points(got):
            if got.curves:
                raise Wrong("it has a line")

        @check("draw", points=1, judge=points)
        def no_line():
            "Draws no line."
            return labels()
    """
    mistakes = """
        @mistake("draw")
        def bare(ax, x):
            "Both axes need a label."
            ax.plot(x, x, "o")

        @mistake("draw")
        def joined(ax, x):
            "Do not join the points."
            ax.plot(x, x)
    """
    tiny = course(tmp_path, reference=reference, public=public, mistakes=mistakes)
    report = audit(tiny, quick=True)
    assert problems(report, "mistakes").keys() == {"joined"}
    assert "accepts an empty plot" in problems(report, "judges")["no_line"]


def test_mutants(tmp_path):
    reference = """
        import time

        def _positive(x):
            return x > 0

        def sign(x):
            return 5 if _positive(x) else 7

        def patient(x):
            time.sleep(0.1 if x is None else 0)
            return x

        def endless(x):
            while True:
                break
            return x
    """
    public = "".join(
        f"@check('{name}', points=1)\ndef {name}():\n 'Works.'\n return [dict(x=3), dict(x=-3)]\n"
        for name in ("sign", "patient", "endless")
    )
    equivalents = """
        [_positive]
        "return x > 1" = "No input lies between."
        "return x < 0" = "This one is caught."
        "return x > 9" = "This one is gone."
    """
    tiny = course(tmp_path, BRIEF, equivalents, reference=reference, public=public)
    found = {
        subject.rpartition(" as ")[2].strip("`"): problem
        for subject, problem in problems(audit(tiny, seeds=1), "mutants").items()
    }
    assert "recorded as equivalent, but fails sign" in found.pop("return x < 0")
    assert "no such mutant" in found.pop("return x > 9")
    assert '[_positive] in equivalents.toml:\n"return x >= 0" = ""' in found["return x >= 0"]
    assert found.keys() == {
        "return x >= 0",
        "time.sleep(0.1 if x is not None else 0)",  # slow, but right
        "time.sleep(0.2 if x is None else 0)",
        "while False:",
    }


LUCKY = {
    "reference": "def size(x): return abs(x)",
    "public": """
        @check("size", points=1)
        def positive():
            "Works."
            return [dict(x=2), dict(x=3)]
    """,
    "hidden": """
        @check("size", points=3)
        def any_sign(rng):
            "Works."
            return dict(x=rng.choice([-1, 1]) * rng.uniform(4, 5))
    """,
}


def test_a_mutant_that_is_caught_by_luck_shows_under_other_seeds(tmp_path):
    (report,) = audit_all([course(tmp_path, **LUCKY)], seeds=12, jobs=2)
    (flaw,) = [flaw for flaw in report.flaws if flaw.test == "mutants"]
    assert flaw.subject.endswith("reference.py, line 1: `return abs(x)` as `return x`")
    assert 0 < len(flaw.seeds) < 12
    assert {seed for _, seed, _ in report.trials} == set(range(12))


def test_the_command_shows_a_broken_check_and_exits_with_1(tmp_path):
    course(tmp_path, **LUCKY | {"hidden": LUCKY["hidden"].replace("uniform", "uniforn")})
    result = CliRunner().invoke(app, ["audit", "--quick", "--course", str(tmp_path)])
    assert result.exit_code == 1
    assert "hidden.py, line 7: AttributeError" in result.output
    assert result.output.splitlines()[-1].split()[:2] == ["tiny", "0/1"]


def test_a_remark_on_a_right_answer_and_another_mistakes_hint_are_flaws(tmp_path):
    public = """
        def hasty(got, expected):
            rows = as_indices(as_array(got, [2]), 9)  # which has made floats of them
            if rows[0] == expected[1]:
                raise Wrong("no", "They are reversed.")
            compare(rows, expected)

        @check("order", points=1, judge=hasty)
        def two():
            "Orders two."
            return [dict(x=np.array([5, 3])), dict(x=np.array([1, 2]))]
    """
    mistakes = """
        @mistake("order")
        def reverses(x):
            "They are reversed."
            return x.argsort()[::-1]

        @mistake("order")
        def sorts(x):
            "These are the values."
            return np.sort(x)
    """
    right = "def order(x): return x.argsort()"
    report = audit(course(tmp_path, reference=right, public=public, mistakes=mistakes), quick=True)
    assert "is told: Your indices are floats" in problems(report, "reference")["reference.py"]
    assert list(problems(report, "mistakes")) == ["sorts"]
    assert "given the hint of reverses" in problems(report, "mistakes")["sorts"]


BLAMING = {
    "reference": "def double(x): return 2 * x",
    "public": """
        def blames_the_sign(got, expected):
            if as_number(got) != expected:
                raise Wrong("no", "The sign is wrong." if got < 0 else "Think again.")

        @check("double", points=1, judge=blames_the_sign)
        def two():
            "Doubles two numbers."
            return [dict(x=3), dict(x=5)]
    """,
    "mistakes": """
        @mistake("double")
        def negates(x):
            "The sign is wrong. Drop the minus."
            return -2 * x

        @mistake("double")
        def subtracts(x):
            "You subtract."
            return x - 9

        @mistake("double", also=["negates"])
        def only_negates(x):
            "You negate it, and don't double it."
            return -x

        @mistake("double")
        def triples(x):
            "You triple it."
            return 3 * x
    """,
}


def test_another_mistakes_hint_on_every_input_is_a_flaw_unless_declared(tmp_path):
    broken_line = {"untidy": "def double(x): return x + x\nprint(1 +)\n"}
    report = audit(course(tmp_path, alternatives=broken_line, **BLAMING), quick=True)
    assert list(problems(report, "mistakes")) == ["subtracts"]
    assert 'also=["negates"]' in problems(report, "mistakes")["subtracts"]
    assert "is right, but is told" in problems(report, "alternatives")["alternatives/untidy.py"]
    assert not report.stops_release


def test_the_command_lists_hints_that_belong_to_no_mistake(tmp_path):
    course(tmp_path, **BLAMING)
    result = CliRunner().invoke(app, ["audit", "--quick", "--hints", "--course", str(tmp_path)])
    assert "Hint tiny: Think again.\n     double: triples\n" in result.output
