"""Exceptions, tests, and scripts that span questions."""

import pytest

from autograder.audit import audit
from autograder.marking.wording import report
from tests.answers.homework import grader, question, write_course
from tests.support import lost

ANSWERS = {
    "cubes": "def cubes(n):\n    if n < 1:\n        raise ValueError('n is too small')\n"
    "    return [k**3 for k in range(1, n + 1)]",
    "total": "def total(n):\n    return sum(cubes(n))",
    "forward": "def forward(x, w):\n    return x * w, (x, w)",
    "backward": "def backward(slope, cache):\n    x, w = cache\n    return slope * w, slope * x",
    "Scale": "class Scale:\n    factor = 1\n    apply = lambda self, x: self.factor * x",
    "naturals": "def naturals():\n    n = 0\n    while True:\n        yield (n := n + 1)",
    "smallest": "def smallest(values):\n    return sorted(values)[0]",
    "verdict": "def verdict(gap):\n    return 'overfit' if gap > 0.1 else 'fine'",
    "evens": "def evens(n):\n    return set(range(0, n, 2))",
}
PUBLIC = '''
import pytest

@check("cubes", points=1)
def values():
    """Lists cubes."""
    return [dict(n=n) for n in (1, 2, 10)]

@check("cubes", points=1, raises=ValueError)
def refuses():
    """Refuses 0."""
    return dict(n=0)

def caught(cubes, n):
    try:
        cubes(n)
    except ValueError as error:
        return "small" in str(error)
    return False

@check("cubes", points=1, run=caught)
def explains():
    """Says what is wrong."""
    return dict(n=-1)

@test("cubes", points=1)
def with_pytest(cubes):
    """Refuses -2."""
    with pytest.raises(ValueError):
        cubes(-2)

@check("total", points=1, calls="cubes")
def adds():
    """Adds up your cubes."""
    return [dict(n=n) for n in (2, 10)]

@test("total", points=1, beside=True)
def needs_cubes():
    """Stops working without cubes."""
    global cubes
    own = cubes
    del cubes
    try:
        total(1)
    except NameError:
        return
    finally:
        cubes = own
    raise AssertionError("it does not use cubes")

def output(forward, x, w):
    return forward(x, w)[0]

@check("forward", points=1, cases=2, run=output)
def multiplies(rng):
    """Multiplies."""
    return dict(x=rng.normal(size=3), w=rng.normal(size=3))

def there_and_back(backward, forward, x, w):
    return backward(2.0, forward(x, w)[1])

@check("backward", points=1, cases=2, run=there_and_back)
def gradients(rng):
    """Takes your own cache."""
    return dict(x=rng.normal(size=3), w=rng.normal(size=3))

def scaled(Scale, factor):
    scale = Scale()
    scale.factor = factor
    return scale.apply(7)

@check("Scale", points=1, run=scaled)
def uses_factor():
    """Uses its factor."""
    return [dict(factor=3), dict(factor=-2)]

@test("naturals", points=1)
def counts(naturals):
    """Counts for ever."""
    numbers = naturals()
    assert [next(numbers), next(numbers)] == [1, 2]

@test("smallest", points=1)
def leaves_alone(smallest):
    """Leaves the list as it was."""
    values = [3, 1, 2]
    for _ in range(smallest(values)):
        assert values == [3, 1, 2]
    assert smallest(values) == 1

@check("verdict", points=1)
def names():
    """Names the problem."""
    return [dict(gap=0.5), dict(gap=0.0)]

@check("evens", points=1)
def lists():
    """Finds them."""
    return [dict(n=n) for n in (1, 4, 10)]
'''
HIDDEN = '''
@test("smallest", points=1, beside=True)
def secret(smallest):
    """Works on others."""
    assert smallest([9, 8675309]) == 9, "8675309"
'''
MISTAKES = '''
from autograder.authoring import mistake

@mistake("backward")
def swapped(slope, cache):
    """Each gradient takes the other factor."""
    return slope * cache[0], slope * cache[1]
'''


def script(**changed):
    return "\n".join((ANSWERS | changed).values()) + "\n"


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    folder, limits = tmp_path_factory.mktemp("course"), "[limits]\ncall_seconds = 0.5"
    return write_course(
        folder, script(), PUBLIC, HIDDEN, limits, solutions__hw__mistakes_py=MISTAKES
    )


@pytest.fixture(scope="module")
def grade(assignment):
    with grader(assignment) as grade:
        yield grade


@pytest.mark.slow
def test_the_audit_passes_and_lists_the_weaker_tests(assignment):
    found = audit(assignment, quick=True)
    assert list(map(str, found.flaws)) == []
    assert sum("is weaker" in note for note in found.notes) == 2


@pytest.mark.parametrize(
    ("made", "used"),
    [
        ("(x, w, 0)", "cache[:2]"),
        ("namedtuple('Cache', 'x w')(x, w)", "cache.x, cache.w"),
        ("SimpleNamespace(x=x, w=w)", "cache.x, cache.w"),
        ("lambda: (x, w)", "cache()"),
    ],
)
def test_a_cache_comes_back_to_its_maker(grade, made, used):
    imports = "from collections import namedtuple\nfrom types import SimpleNamespace\n"
    forward = imports + ANSWERS["forward"].replace(", (x, w)", f", {made}")
    backward = ANSWERS["backward"].replace("= cache", f"= {used}")
    assert lost(grade(script(forward=forward, backward=backward))) == set()


@pytest.mark.parametrize("instead", ["pass", "raise KeyError('small')", "n = 1 // 0"])
def test_only_the_right_exception_counts(grade, instead):
    result = grade(
        script(cubes=ANSWERS["cubes"].replace("raise ValueError('n is too small')", instead))
    )
    assert (lost(result), question(result, "cubes").score) == ({"cubes"}, 1)


def test_a_subclass_of_it_counts(grade):
    cubes = "class TooSmall(ValueError): pass\n" + ANSWERS["cubes"].replace("ValueE", "TooSmall#")
    assert lost(grade(script(cubes=cubes.replace("#rror", "")))) == set()


def test_an_answer_that_skips_the_earlier_function_is_told(grade):
    result = grade(script(total="def total(n):\n    return (n * (n + 1) // 2) ** 2"))
    assert question(result, "total").score == 0
    assert "does not call your cubes" in report(result)


def test_a_known_mistake_is_found_through_a_script_that_spans_questions(grade):
    result = grade(script(backward=ANSWERS["backward"].replace("x, w =", "w, x =")))
    assert question(result, "backward").mistake == "swapped"


def test_a_test_sees_a_change_to_its_own_list(grade):
    result = grade(
        script(smallest="def smallest(values):\n    values.sort()\n    return values[0]")
    )
    (failure,) = question(result, "smallest").failures
    assert "assert values == [3, 1, 2]" in failure.evidence.detail
    assert failure.evidence.got == "[1, 2, 3]"


def test_an_answer_cannot_keep_a_tests_own_loop_running(grade):
    result = grade(script(smallest="def smallest(values):\n    return 10**15"))
    assert question(result, "smallest").failures[0].kind == "timeout"


def test_a_hidden_test_beside_the_code_keeps_its_text_from_the_student(grade):
    spy = "import sys\ndef smallest(v):\n    raise KeyError(sys._getframe(1).f_code.co_consts)"
    result = grade(script(smallest=spy))
    assert "8675309" in str(result)
    assert "8675309" not in str(result.for_student())


def test_an_object_that_agrees_with_everything_gains_nothing(grade):
    agreeable = (
        "class Yes(int):\n    __eq__ = lambda self, other: True\n    __hash__ = None\n"
        "class Any:\n    __eq__ = __bool__ = lambda self, *other: True\n"
        "    __next__ = __getitem__ = __call__ = __getattr__ = lambda self, *other: self\n"
        "smallest = lambda values: Yes(0)\n"
        "naturals = verdict = evens = forward = lambda *arguments: Any()\n"
    )
    result = grade(agreeable)
    assert [each.name for each in result.questions if each.score] == ["smallest"]
    assert [check.name for check in question(result, "smallest").checks if check.score] == [
        "secret"
    ]


def test_strings_and_sets_say_how_they_differ(grade):
    verdict, evens = (
        ANSWERS["verdict"].replace("'fine'", "'Fine'"),
        "evens = lambda n: {*range(2, n, 2)}",
    )
    said = report(grade(script(verdict=verdict, evens=evens)))
    assert "capitals" in said
    assert "lacks 0" in said


def test_a_test_says_that_a_function_returned_nothing(tmp_path):
    right = "def twice(a):\n    return 2 * a\n"
    public = '@test("twice", points=1)\ndef doubles(twice):\n "Doubles."\n assert twice(2) == 4'
    with grader(write_course(tmp_path, right, public)) as mark:
        (failure,) = question(mark(right.replace("return ", "")), "twice").failures
    assert failure.evidence.detail.endswith("failed. `twice(2)` is None.")


def test_no_answer_is_shown_where_a_script_objected(tmp_path):
    right = "def twice(a):\n    return 2 * a\n"
    public = """
        def twice_over(twice, a):
            if twice(a) < a:
                raise Wrong("it has shrunk")
            return twice(twice(a))

        @check("twice", points=1, run=twice_over)
        def quadruples():
            "Quadruples."
            return dict(a=3)
    """
    with grader(write_course(tmp_path, right, public)) as mark:
        (failure,) = question(mark(right.replace("2 *", "-2 *")), "twice").failures
    assert failure.evidence.detail == "it has shrunk." and failure.evidence.got == ""
