"""The same checks as ordinary tests would run them: in the student's own process."""

import copy
import inspect
import pickle
from pathlib import Path

from autograder.authoring.checks import call_by_name
from autograder.authoring.judges import Wrong

checks = pickle.loads(Path(__file__).with_name("cases.pickle").read_bytes())


def run_check(name: str, namespace: dict) -> None:
    check, draws, cases = checks[name]
    for arguments, leading, others, expected in cases:
        calls = {key: [] for key, value in arguments.items() if callable(value)}
        given = copy.deepcopy(arguments) | {key: _spy(arguments[key], calls[key]) for key in calls}
        function = namespace[check.question]
        if check.run:
            got = check.run(function, **{each: namespace[each] for each in others}, **given)
        elif draws:
            got = _drawing(function, given, namespace.setdefault("drawings", {}), check.unchanged)
        else:
            rest = {key: value for key, value in given.items() if key not in leading}
            got = function(*map(given.get, leading), **rest)
        try:
            got = list(got) if inspect.isgenerator(got) else got
            call_by_name(check.judge, arguments, got=got, expected=expected, calls=calls)
        except Wrong as wrong:
            raise AssertionError(wrong.detail) from None
        plain = arguments.keys() - calls.keys() if check.unchanged else ()
        assert all(repr(given[key]) == repr(arguments[key]) for key in plain)


def _spy(function, calls: list):
    signature = inspect.signature(function)

    def spy(*args, **kwargs):
        calls.append(copy.deepcopy(signature.bind(*args, **kwargs).arguments))
        return function(*args, **kwargs)

    return spy


def _drawing(function, given: dict, drawn: dict, is_watched: bool):
    """As in numgrade, checks of one plot share it."""
    from autograder.worker import canvas, capture

    if (key := repr(given)) not in drawn or is_watched:
        function(axes := canvas.fresh_axes(), *given.values())
        drawn[key] = capture.capture(axes)
        canvas.plt.close(axes.figure)
    return drawn[key]
