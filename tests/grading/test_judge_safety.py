"""Whatever a worker sends, the judge stays small and quick, and gives a grade."""

import tracemalloc

import pytest
from msgspec.structs import replace

from autograder.marking.marker import Marker
from autograder.marking.plan import Plan
from tests.grading.test_misbehaviour import question, with_prelude
from tests.support import grade, lost, marker, reference

FORGE = """
import os, sys, time
msgspec = sys.modules['msgspec']
def forge(**message):
    body = msgspec.msgpack.encode(message)
    with open(3, 'wb', closefd=False) as channel:
        channel.write(len(body).to_bytes(4, 'big') + body)
"""


@pytest.mark.parametrize(
    "prelude",
    [
        "return np.empty((3_000_000, 0))",
        "return [np.zeros((1000, 10, *[1] * 20), bool)] * 10",
        "forge(type='Raised', fault=dict(builtin='OSError', message='x' * 10**7))\n"
        "while True: forge(type='Raised', fault=dict(builtin='OSError'), printed='x' * 10**7)",
        "forge(type='Opened', functions=[''] * 10**7, arrays=[], lost={})",
    ],
    ids=["empty rows", "thin arrays", "long texts", "many names"],
)
def test_the_judge_stays_small(prelude):
    grade(reference())
    tracemalloc.start()
    try:
        result = grade(with_prelude("count_errors", FORGE + prelude))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert lost(result) == {"count_errors"}
    assert peak < 50 << 20


def test_a_long_chain_of_lost_names_is_explained():
    chain = "a0 = 1 / 0\n" + "".join(f"a{i + 1} = a{i}\n" for i in range(600))
    assert lost(grade(chain + with_prelude("count_errors", "a600"))) == {"count_errors"}


def test_a_program_too_large_to_pass_on_is_refused():
    texts = ", ".join(f"'{i:04}' * 1000" for i in range(9000))  # the compiler multiplies them out
    assert grade(with_prelude("count_errors", f"[{texts}]")).status == "refused"


def kinds_within(seconds, prelude):
    """How the cases of count_errors go, with only this much time for them all."""
    usual = marker()
    brief = replace(
        usual.plan.brief, limits=replace(usual.plan.brief.limits, question_seconds=seconds)
    )
    hurried = Marker(Plan(brief, usual.plan.questions), usual.launcher, usual.mistakes)
    source = with_prelude("count_errors", FORGE + prelude).encode()
    runs = hurried.runs_of(usual.reader.read({"perceptron.py": source}))
    return [outcome.kind for outcome in runs.best(usual.plan.questions[1]).outcomes.values()]


def test_a_worker_that_stops_listening_runs_out_of_time():
    prelude = "for _ in range(999): forge(type='Call', target='x' * 999)\ntime.sleep(99)"
    assert kinds_within(0.3, prelude)[0] == "timeout"


def test_naps_between_messages_use_up_the_questions_time():
    prelude = "for _ in range(9): time.sleep(0.03), forge(type='Call', target='x'), os.read(3, 999)"
    assert kinds_within(0.1, prelude)[-1] == "not run"


def test_a_worker_that_has_seen_hidden_inputs_can_tell_no_other():
    """The first looks tidy enough to share a worker. The second looks into that worker's folder."""
    source = reference() + (
        "import random, os\n_predict = predict\n"
        "def predict(X, w, b):\n"
        "    random._os.makedirs('seen', exist_ok=True)\n"
        "    return _predict(X, w, b)\n"
        "def update(*_):\n"
        "    raise OSError(any(os.path.exists(f'../{i}/seen') for i in range(9)))\n"
    )
    assert question(grade(source), "update").failures[0].evidence.detail == "OSError: False"
