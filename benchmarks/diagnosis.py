"""How often diagnosis finds the bug, and what it costs.

python -m benchmarks.diagnosis [tokens [EACH] | wrong [FILE [NUMBER ...]] | class [ASSIGNMENT]]
"""

import ast
import contextlib
import functools
import io
import os
import random
import re
import sys
import tempfile
import tokenize
from collections import Counter
from pathlib import Path

from autograder.course import find_course
from autograder.diagnosis.diagnoser import Referral, open_diagnoser, right_solutions
from autograder.grading.staff import open_marker
from autograder.reading.statements import read_statements
from benchmarks.measure import run

WRONG = Path(__file__).with_name("wrong_solutions.txt")
FAMILIES = ["+ - * / // % ** @", "< <= > >= == !=", "+= -= *= /=", "and or", "& |", "True False"]
FAMILIES += ["min max sum mean argmin argmax", "any all", "zeros ones", "break continue"]


def slips(source: str, chance: random.Random):
    """Endless copies with one token of a function's body changed, each with that line."""
    bodies = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    choices = []
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        inside = [f for f in bodies if f.body[0].lineno <= token.start[0] <= f.end_lineno]
        names = {n.arg for f in inside for n in f.args.args} | {
            n.id
            for f in inside
            for n in ast.walk(f)
            if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        }
        word = token.string
        others = [each for family in FAMILIES if word in family.split() for each in family.split()]
        if token.type == tokenize.NUMBER:
            others = [str(ast.literal_eval(word) + step) for step in (-1, 1)]
        elif word in names:
            others = sorted(names)
        if inside and (others := [each for each in others if each != word]):
            choices.append((token, others))
    while True:
        token, others = chance.choice(choices)
        lines, (row, start) = source.splitlines(), token.start
        lines[row - 1] = token.line[:start] + chance.choice(others) + token.line[token.end[1] : -1]
        yield "\n".join(lines) + "\n", row


@contextlib.contextmanager
def examining(assignment):
    """Gives a source's result and diagnosis. `without` is a right solution to know nothing of."""
    with open_marker(assignment) as marker, contextlib.ExitStack() as stack:

        @functools.cache
        def diagnoser(without):
            right = [each for i, each in enumerate(right_solutions(assignment)) if i != without]
            return stack.enter_context(open_diagnoser(assignment, marker, right))

        def examine(source: str, without: int | None = None):
            files = {f"{assignment.brief.name}.py": source.encode()}
            result = marker.mark(files)
            diagnosis = diagnoser(without)(Referral.of(files, result))
            assert not diagnosis.faults, diagnosis.faults
            return diagnosis.without_refuted_hints(result), diagnosis

        yield examine


def lines_named(diagnosis, *questions: str) -> set[int]:
    found = diagnosis.findings
    findings = [each for name in questions or found for each in found.get(name, ())]
    return {line for each in findings for place in each.places for line in place.lines}


def tokens(each: str = "20", *names: str) -> None:
    """One token is changed in the reference or an alternative. Harmless changes don't count.

    Diagnosis is not shown the solution that was changed, as no student's is among the right ones.
    """
    course, counts = find_course(), Counter()
    for name in names or course.names:
        assignment, chance = course.assignment(name), random.Random(name)
        right = [assignment.reference.content, *map(Path.read_bytes, assignment.alternatives)]
        makers = [slips(source.decode(), chance) for source in right]
        left = int(each)
        with examining(assignment) as examine:
            while left:
                source, line = next(maker := chance.choice(makers))
                result, diagnosis = examine(source, without=makers.index(maker))
                kinds = {failure.kind for q in result.questions for failure in q.failures}
                if kinds and "syntax" not in kinds:
                    named, left = lines_named(diagnosis), left - 1
                    verdict = "its line" if line in named else "other lines" if named else "no line"
                    raised = [f for q in result.questions for f in q.failures if f.kind == "raised"]
                    if line not in named and any(f.place and f.place.line == line for f in raised):
                        verdict = "its line, by its exception only"
                    counts[verdict] += 1
                    counts["(its line alone)"] += named == {line}
                    if line not in named:
                        print(f"{name}: {verdict} for: {source.splitlines()[line - 1].strip()}")
    print(*(f"named {verdict}: {number}" for verdict, number in counts.items()), sep="\n")


def handed_in(code: str, reference: str) -> str:
    """The solution without its marks, and then whatever it uses of the reference."""
    source = re.sub(r" *# BUG.*", "", f"import numpy as np\n{code}")
    statements = read_statements(source, 0, "")
    own = set().union(*(getattr(each, "binds", ()) for each in statements))
    others = [each for each in read_statements(reference, 0, "") if not each.binds & own]
    wanted, used = set().union(*(getattr(each, "reads", ()) for each in statements)), []
    while more := [each for each in others if each.binds & wanted and each not in used]:
        used += more
        wanted.update(*(each.reads for each in more))
    return "\n".join([source, *(ast.unparse(each.node) for each in others if each in used)])


def wrong(path: str = str(WRONG), *numbers: str) -> None:
    """Prints what each wrong solution is told, to be read and labelled, and counts the lines."""
    entries = re.findall(r"(?ms)^### (\w+) (\w+): (.*?)\n(.*?)(?=^###|\Z)", Path(path).read_text())
    chosen = [(n, *each) for n, each in enumerate(entries, 1) if str(n) in numbers or not numbers]
    counts = Counter(dict.fromkeys(["a faulty line", "only other lines", "no line"], 0))
    for name in dict.fromkeys(each[1] for each in chosen):
        assignment = find_course().assignment(name)
        with examining(assignment) as examine:
            for number, _, question, bug, code in (each for each in chosen if each[1] == name):
                result, diagnosis = examine(handed_in(code, assignment.reference.content.decode()))
                graded = next(each for each in result.questions if each.name == question)
                lines = [i for i, line in enumerate(code.splitlines(), 2) if "# BUG" in line]
                named = lines_named(diagnosis, question)
                verdict = "only other lines" if named else "no line"
                verdict = "a faulty line" if named & set(lines) else verdict
                counts[verdict if graded.failures else "no line, as it has full marks"] += 1
                score = f"{graded.score}/{graded.maximum}"
                print(f"\n{number}. {question}, line {lines}: {bug} ({score})")
                print(*told(graded, diagnosis), f"[named {verdict}]", sep="\n", flush=True)
    print("", *(f"named {verdict}: {number}" for verdict, number in counts.items()), sep="\n")


def told(graded, diagnosis) -> list[str]:
    said = [graded.hint] if graded.hint else [failure.hint for failure in graded.failures]
    said += [f"{f.reason} ({f.place})" for f in graded.failures if f.kind == "raised"]
    said += [f.reason for f in graded.failures if f.kind == "forbidden"]
    said += [*graded.remarks, *(f.text for f in diagnosis.findings.get(graded.name, ()))]
    return [f"   {each}" for each in dict.fromkeys(said) if each]


def whole_class(name: str = "perceptron") -> None:
    """300 students on two cores. Half have a known mistake or a slip, each in its own file."""
    from autograder.demo import HARMLESS_SCRATCH, Inventor

    assignment, chance = find_course().assignment(name), random.Random(1)
    inventor = Inventor(assignment, 1, HARMLESS_SCRATCH)
    right = [inventor.reference, *(path.read_text() for path in assignment.alternatives)]
    makers = [slips(source, chance) for source in right]
    sources = [inventor.with_scratch(chance.choice(right)) for _ in range(150)]
    with open_marker(assignment) as marker:
        while len(sources) < 300:
            is_slip = len(sources) % 2
            source = next(chance.choice(makers))[0] if is_slip else inventor.ordinary()
            if Referral.of({}, marker.mark({f"{name}.py": source.encode()})).failing:
                sources.append(inventor.with_scratch(source))
    with tempfile.TemporaryDirectory() as folder:
        (work := Path(folder, "work")).mkdir()
        for number, source in enumerate(sources):
            (work / f"s{number:03}.py").write_text(source, encoding="utf-8")
        for title, options in {
            "graded": ["--no-diagnose", "--out", "plain"],
            "graded and diagnosed": [],
            "again, unchanged": [],
        }.items():
            before = sum(os.times()[2:4])
            cost = run("autograder", "grade", name, work, *options, cwd=Path(folder), cores=2)
            cpu = sum(os.times()[2:4]) - before
            print(f"{name}, 300 students, {title}: {cost.seconds:.1f} s ({cpu:.1f} s of CPU)")


if __name__ == "__main__":
    parts = {"tokens": tokens, "wrong": wrong, "class": whole_class}
    for part in sys.argv[1:2] or ["tokens", "class"]:
        parts[part](*sys.argv[2:])
