"""Time notebooks as students leave them: the handout's, filled in, with training runs and plots.

A wrong answer can make the grader run all of that, so right and wrong classes are timed apart.
"""

import argparse
import ast
import json
import random
import tempfile
from pathlib import Path

from benchmarks.measure import grade

ROOT = Path(__file__).parent.parent
SEED = 2

# One for each question: the right text, and a student's.
BUGS = [
    ("X @ w + b > 0", "X @ w + b >= 0"),
    ("!= y", "== y"),
    ("y * (w @ x + b) <= 0", "y * (w @ x + b) < 0"),
    ("b + label if bias else b", "b + label"),
    ("-1), max_epochs)", "-1))"),
    ("np.argmax(", "np.argmin("),
    ("-b * w / (w @ w)", "b * w / (w @ w)"),
]

DATA = """import matplotlib.pyplot as plt
%matplotlib inline

rng = np.random.default_rng({seed})
y = rng.choice([-1, 1], {rows})
X = rng.normal(size=({rows}, 2)) + {gap} * y[:, None]
X_test = rng.normal(size=(50, 2)) + {gap}"""

TRAINING = [
    """%%time
w, b, updates, converged = fit(X, y, max_epochs={epochs})
print(updates, converged, count_errors(X, y, w, b))""",
    """w, b, errors = np.zeros(2), 0.0, []
for epoch in range({epochs}):
    for i in rng.permutation(len(X)):
        w, b = update(w, b, X[i], y[i])
    errors.append(count_errors(X, y, w, b))
plt.plot(errors)
plt.xlabel("epoch")
plt.show()""",
    """results = []
for cap in (1, 5, 20, {epochs}):
    w, b, updates, converged = fit(X, y, cap)
    results.append((cap, updates, np.mean(predict(X_test, w, b) == 1)))
results""",
    """import pandas as pd
from tqdm import tqdm

runs = [fit(X[:n], y[:n], {epochs}) for n in tqdm((10, 20, 40, 80))]
w, b = runs[-1][:2]
pd.DataFrame(runs, columns=["w", "b", "updates", "converged"]).describe()""",
]

EXTRAS = [
    """figure, ax = plt.subplots()
plot_boundary(ax, X, y, w, b)
ax.set_title("My boundary")
figure.savefig("boundary.png")""",
    """labels = rng.integers(3, size={rows})
blobs = rng.normal(size=({rows}, 2)) + np.array([[0, 3], [3, 0], [-3, -3]])[labels]
W, biases = fit_one_vs_rest(blobs, labels, 3, max_epochs={epochs})
xx, yy = np.meshgrid(np.linspace(-6, 6, 200), np.linspace(-6, 6, 200))
regions = predict_one_vs_rest(np.c_[xx.ravel(), yy.ravel()], W, biases)
plt.contourf(xx, yy, regions.reshape(xx.shape), alpha=0.3)
plt.scatter(*blobs.T, c=labels)
plt.show()""",
    """figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4))
left.scatter(*X.T, c=y)
right.hist(y * (X @ w + b), bins=30)
figure.tight_layout()
plt.show()""",
    "%timeit predict(X, w, b)",
    'iris = np.loadtxt("/content/drive/MyDrive/iris.csv", delimiter=",")',
]


def answers(bug: tuple[str, str] | None) -> dict[str, str]:
    """The reference's functions by name, without the annotations that students don't write."""
    source = (ROOT / "solutions/perceptron/reference.py").read_text(encoding="utf-8")
    if bug:
        assert bug[0] in source, bug
        source = source.replace(*bug)
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    for function in functions:
        function.returns = None
        for parameter in function.args.args:
            parameter.annotation = None
    return {function.name: ast.unparse(function) for function in functions}


def own_cells(rng: random.Random) -> list[dict]:
    sizes = dict(
        seed=rng.randrange(1000),
        rows=rng.choice([100, 200, 500]),
        gap=rng.choice([1, 1.5, 3]),  # the smaller ones overlap, so training runs to its cap
        epochs=rng.choice([20, 50, 100, 1000]),
    )
    sources = [DATA, *rng.sample(TRAINING, rng.randint(1, 2))]
    sources += rng.sample(EXTRAS, rng.randint(1, 3))
    return [
        dict(cell_type="code", source=source.format(**sizes), metadata={}, outputs=[])
        for source in sources
    ]


def notebook(rng: random.Random, student: int, bug: tuple[str, str] | None) -> str:
    handout = json.loads((ROOT / "student_template/perceptron.ipynb").read_bytes())
    cells = handout["cells"]
    for name, answer in answers(bug).items():
        (stub,) = (cell for cell in cells if "".join(cell["source"]).startswith(f"def {name}("))
        # No two students write the same, so nothing can be remembered from one to the next.
        stub["source"] = answer.replace("):\n", f"):\n    attempt = {student}\n", 1)
    last_check = max(i for i, cell in enumerate(cells) if is_check(cell))
    place = rng.choice([last_check + 1, len(cells) - 1])  # above the experiment, or below it
    cells[place:place] = own_cells(rng)
    for count, cell in enumerate((cell for cell in cells if cell["cell_type"] == "code"), 1):
        cell["execution_count"] = count
    return json.dumps(handout)


def is_check(cell: dict) -> bool:
    return "".join(cell["source"]).startswith("grader.check(")


def write_class(folder: Path, size: int, buggy: bool) -> Path:
    rng = random.Random(SEED)
    folder.mkdir()
    for student in range(size):
        bug = BUGS[student % len(BUGS)] if buggy else None
        (folder / f"s{student:04}.ipynb").write_text(notebook(rng, student, bug), encoding="utf-8")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, nargs="?", default=70, help="students in each class")
    size = parser.parse_args().size
    print(f"{size} perceptron notebooks on one core: in all, and per student after start-up")
    with tempfile.TemporaryDirectory() as folder:
        alone = grade("perceptron", write_class(Path(folder, "alone"), 1, buggy=False)).seconds
        for title, buggy in (("all right", False), ("one bug each", True)):
            seconds = grade("perceptron", write_class(Path(folder, title), size, buggy)).seconds
            print(f"  {title:<14}{seconds:6.1f} s{(seconds - alone) / (size - 1) * 1000:7.0f} ms")


if __name__ == "__main__":
    main()
