"""What no grader can avoid: the time that a class's right answers take to run, once.

python -m benchmarks.floor [ASSIGNMENT ...]
"""

import contextlib
import copy
import io
import sys
import tempfile
import time
from pathlib import Path

from autograder.answers import Case
from autograder.course import find_course
from autograder.grading.staff import open_marker
from autograder.worker import canvas
from benchmarks.peers import CLASS, SEED
from benchmarks.students import write_class


def own_seconds(case: Case, namespace: dict) -> float:
    """Without the check's callbacks, and with the inputs and the axes made beforehand."""
    in_callbacks = []

    def timed(callback):
        def call(*args, **kwargs):
            start = time.thread_time()
            answer = callback(*args, **kwargs)
            in_callbacks.append(time.thread_time() - start)
            return answer

        return call

    given = copy.deepcopy(case.arguments) | {n: timed(each) for n, each in case.callbacks.items()}
    given |= {name: canvas.fresh_axes() for name in case.kind.supplies}
    function = namespace[case.check.question]
    start = time.thread_time()
    case.kind.expect(namespace.get, case, given) if case.check.run else function(**given)
    seconds = time.thread_time() - start
    canvas.plt.close("all")
    return seconds - sum(in_callbacks)


def floor(name: str, folder: Path) -> float:
    """Seconds a student. Wrong answers count for nothing, and equal cases only once."""
    seconds = 0.0
    with open_marker(find_course().assignment(name)) as marker:
        for file in write_class(folder / name, name, CLASS, SEED, notebooks=False).iterdir():
            result, namespace = marker.mark({file.name: file.read_bytes()}), {}
            # Past the last function there is only scratch code, which may fail.
            with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
                exec(file.read_text(), namespace)
            for question, marked in zip(marker.plan.questions, result.questions):
                if not (marked.failures or marked.stood_in):
                    cases = {case.encoded: case for case in question.cases}.values()
                    seconds += sum(own_seconds(case, namespace) for case in cases)
    return seconds / CLASS


if __name__ == "__main__":
    print("Milliseconds of CPU a student, in one warm process, for right answers alone")
    with tempfile.TemporaryDirectory() as temporary:
        for name in sys.argv[1:] or find_course().names:
            print(f"{name:<18}{floor(name, Path(temporary)) * 1000:6.0f}", flush=True)
