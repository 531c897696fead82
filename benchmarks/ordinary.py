"""The same checks as ordinary tests would run them: in the student's own process."""

import copy
import pickle
from pathlib import Path

from autograder.authoring.checks import call_by_name
from autograder.authoring.judges import Wrong
from autograder.authoring.modules import AuthorModules

sources, checks = pickle.loads(Path(__file__).with_name("cases.pickle").read_bytes())
_modules = AuthorModules(sources)


def run_check(name: str, namespace: dict) -> None:
    module, question, draws, cases = checks[name]
    check = getattr(_modules.module(module), name)
    for arguments, expected in cases:
        given = copy.deepcopy(arguments)
        if draws and (got := namespace.get(repr(arguments))):
            pass  # as in numgrade, checks of one plot share it
        elif draws:
            from autograder.worker import canvas, capture

            axes = canvas.fresh_axes()
            namespace[question](axes, *given.values())
            got = namespace[repr(arguments)] = capture.capture(axes)
            canvas.plt.close(axes.figure)
        else:
            optional = {key: given[key] for key in ("max_epochs", "bias") if key in given}
            got = namespace[question](
                *(given[key] for key in given if key not in optional), **optional
            )
        try:
            call_by_name(check.judge, arguments, got=got, expected=expected)
        except Wrong as wrong:
            raise AssertionError(wrong.detail) from None
        assert not check.unchanged or repr(given) == repr(arguments)
