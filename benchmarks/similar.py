"""How many planted copies `similar` finds, how many independent pairs it lists, and its speed.

Run: python -m benchmarks.similar [accuracy | speed] [--marked] [--times N] [--copydetect PYTHON]

PYTHON is that of an environment with copydetect, which is then given the same classes.
"""

import argparse
import json
import resource
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from autograder.course import Assignment, find_course, skeleton
from autograder.course.folders import lay_out
from autograder.grading.staff import open_marker
from autograder.similarity import parties
from autograder.similarity.pairs import Party, find_pairs
from benchmarks.copying import DISGUISES, write_class
from benchmarks.measure import run

ASSIGNMENTS = find_course().names
CLASSES = {10: 6, 30: 2, 100: 1, 300: 1}  # how many of each size, for each assignment
FIRST_SEED = 400  # the weights and the threshold were set on other seeds
Scores = dict[frozenset[str], float]  # by pair

_ONE_CHECK = b"""
import numpy as np
from autograder.authoring import check

@check("vote_counts", points=1)
def repeats():
    "Counts a repeated label."
    return dict(neighbor_labels=np.array([[0, 1, 1]]), n_classes=2)
"""
_COPYDETECT_LISTS = 0.33  # its default
_COPYDETECT = """
import json, pathlib, sys
from copydetect import CopyDetector
detector = CopyDetector([sys.argv[1]], boilerplate_dirs=[sys.argv[2]], silent=True)
detector.run()
names = [pathlib.Path(file).stem for file in detector.test_files]
print(json.dumps([names, detector.similarity_matrix[:, :, :2].max(axis=2).tolist()]))
"""


def copydetect(python: str, assignment: Assignment, class_: list[Party], folder: Path) -> Scores:
    """It gets notebooks as scripts, and the skeleton as boilerplate."""
    files = {f"work/{p.label}.py": "\n\n".join(s.text for s in p.profile.sources) for p in class_}
    for name, text in (files | {"given/skeleton.py": skeleton.script(assignment)}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    command = [python, "-c", _COPYDETECT, folder / "work", folder / "given"]
    names, matrix = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {
        frozenset((names[one], names[other])): max(matrix[one][other], matrix[other][one])
        for one in range(len(names))
        for other in range(one)
    }


def listings(
    assignment: Assignment, folder: Path, mark: Callable, python: str | None, sources: dict
) -> dict[str, set[frozenset[str]]]:
    """The pairs that each tool lists. In "hindsight", copydetect has the best clean threshold."""
    profiler, class_ = parties.profiler_for(assignment), []
    for path in sorted(folder.iterdir()):
        files = {assignment.name + path.suffix: path.read_bytes()}
        class_.append(Party(path.stem, profiler.read(files, mark(files))))
    pairs = find_pairs([*class_, *parties.solutions(assignment, profiler)])
    listed = {"similar": {frozenset((pair.one.label, pair.other.label)) for pair in pairs}}
    if python:
        scores = copydetect(python, assignment, class_, folder.parent)
        best = max(score for pair, score in scores.items() if independent(pair, sources))
        for tool, least in ("copydetect", _COPYDETECT_LISTS), ("hindsight", best):
            listed[tool] = {pair for pair, score in scores.items() if score > least}
    return listed


def measure_accuracy(
    assignment: Assignment, mark: Callable, python: str | None, times: int
) -> None:
    for size, classes in CLASSES.items():
        tallies, classes = defaultdict(Counter), classes * times
        for seed in range(FIRST_SEED, FIRST_SEED + classes):
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch, "class")
                copies, sources = write_class(folder, assignment, size, seed)
                listed = listings(assignment, folder, mark, python, sources)
            tallies["planted"].update(copies.values())
            for tool, pairs in listed.items():
                tallies[tool].update(how for pair, how in copies.items() if set(pair) in pairs)
                tallies[tool]["independent"] += sum(independent(each, sources) for each in pairs)
        for tool, tally in tallies.items():
            counts = ", ".join(f"{tally[each]} {each}" for each in (*DISGUISES, "independent"))
            print(f"{assignment.name}, {classes} of {size}, {tool}: {counts}", flush=True)


def independent(pair: frozenset[str], sources: dict[str, str]) -> bool:
    """Two copies of one source are not."""
    return len({sources.get(side, side) for side in pair}) == 2


def measure_speed() -> None:
    """The course has one check, since real grading would take far longer than what is timed."""
    knn = find_course().assignment("knn")
    for size in (300, 3000):
        files = {
            "course.toml": b'title = "Speed"',
            "solutions/seed.txt": b"seed",
            "solutions/knn/reference.py": knn.reference.content,
            "assignments/knn/settings.toml": b'title = "knn"\nnumber = 1',
            "assignments/knn/starter.py": skeleton.script(knn).encode(),
            "assignments/knn/public.py": _ONE_CHECK,
        }
        with lay_out(files) as scratch:
            folder = Path(scratch)
            write_class(folder / "class", knn, size, FIRST_SEED)
            run("autograder", "grade", "knn", "class", cwd=folder, cores=2)
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            cost = run("autograder", "similar", "knn", cwd=folder, memory=True)
            cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
        print(f"{size:,} students: {cpu:.1f} s of CPU, {cost.megabytes:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["accuracy", "speed"])
    parser.add_argument("--copydetect", metavar="PYTHON")
    parser.add_argument("--assignment", choices=ASSIGNMENTS)
    parser.add_argument("--marked", action="store_true", help="so that wrong outputs count too")
    parser.add_argument("--times", type=int, default=1, help="as many classes")
    given = parser.parse_args()
    if given.part != "speed":
        for name in [given.assignment] if given.assignment else ASSIGNMENTS:
            assignment = find_course().assignment(name)
            with open_marker(assignment) if given.marked else nullcontext() as marker:
                mark = marker.mark if marker else lambda files: None
                measure_accuracy(assignment, mark, given.copydetect, given.times)
    if given.part != "accuracy":
        measure_speed()


if __name__ == "__main__":
    main()
