"""The many ways to draw one plot, right and wrong, through the real engine."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from autograder.authoring import plots
from autograder.data.codec import Malformed
from autograder.data.drawing import Drawing
from autograder.worker.capture import capture
from tests.support import grade

IMPORTS = "import matplotlib.pyplot as plt\nimport numpy as np\n"
LABELS = "ax.set(xlabel='a', ylabel='b')"


def failures(name, signature, *statements):
    """What is said about a submission with this one function."""
    body = "\n".join(statements).replace("\n", "\n    ")
    result = grade(f"{IMPORTS}def {signature}:\n    {body}\n", name)
    (question,) = (each for each in result.questions if signature.startswith(each.name + "("))
    return question.failures


def assert_told(found, hint):
    assert {failure.kind for failure in found} == {"value"}, found
    assert any(hint in failure.hint for failure in found), found


CLASSES = "ax.scatter(*X.T, c=y)"
LINE = "ax.axline(foot, foot + along)"
GEOMETRY = """along = np.array([-w[1], w[0]]) / np.hypot(*w)
foot = X.mean(0) - (X.mean(0) @ w + b) * w / (w @ w)
low, high = X.min(0) - 1, X.max(0) + 1
xs, ys = np.linspace(low, high, 40).T
gx, gy = np.meshgrid(xs, ys)
scores = w[0] * gx + w[1] * gy + b
def line(start, stop, count=2):
    return (foot + np.outer(np.linspace(start, stop, count), along)).T"""


def boundary(classes=CLASSES, line=LINE, labels=LABELS):
    signature = "plot_boundary(ax, X, y, w, b)"
    return failures("perceptron", signature, GEOMETRY, classes, line, labels)


@pytest.mark.parametrize(
    "classes",
    [
        "ax.scatter(*X.T, c=y, cmap='gray', edgecolors='k')",
        "ax.scatter(*X.T, c=['r' if c > 0 else 'b' for c in y], alpha=np.linspace(.3, 1, len(y)))",
        "for c in (1, -1): ax.plot(*X[y == c].T, 'o')",
        "ax.plot(*X[y > 0].T, 'k+', *X[y < 0].T, 'k_')",
        "ax.plot(*X[y > 0].T, 'ko'); ax.plot(*X[y < 0].T, 'ko', fillstyle='none')",
        "ax.plot(*X[y > 0].T, 'k^', lw=0, ls='-'); ax.scatter(*X[y < 0].T, c='k', marker='v')",
        "for x, c in zip(X, y): ax.scatter(*x, marker='$+$' if c > 0 else '$-$')",
        "for x, c in zip(X, y): ax.plot(*x, 'ro' if c > 0 else 'bo')",
        "ax.scatter(*X.T, c='w', edgecolors=np.where(y > 0, 'r', 'b'))",
        "ax.scatter(*X.T, c='grey'); ax.scatter(*X[y > 0].T, c='red')",
        "ax.scatter(*X.T, c=y); ax.scatter(*X[:3].T, s=200, facecolors='none', edgecolors='k')",
        "ax.scatter(*X[:2].T, c=y[:2], marker='*', vmin=-1, vmax=1)\n"
        "ax.scatter(*X[2:].T, c=y[2:], vmin=-1, vmax=1)",
        "for c in (1, -1): ax.scatter(X[:, 0], np.ma.masked_where(y == c, X[:, 1]))",
        "for c in (1, -1, 0): ax.errorbar(*X[y == c].T, fmt='o', label=str(c))\nax.legend()",
        "dots = ax.scatter(*X.astype('f4').T, c=y); plt.colorbar(dots)\n"
        "ax.legend(*dots.legend_elements())",
    ],
)
def test_classes_drawn_apart(classes):
    assert not boundary(classes=classes)


@pytest.mark.parametrize(
    ("classes", "hint"),
    [
        ("ax.scatter(*X.T)", "show its class"),
        ("for c in (1, -1): ax.scatter(*X[y == c].T, c=y[y == c])", "show its class"),
        ("for x in X: ax.scatter(*x)", "show its class"),
        ("ax.scatter(*X.T, c=X @ w + b)", "show its class"),
        ("ax.scatter(*X.T, c=X @ w + b > 0)", "show its class"),
        ("ax.scatter(*X.T, s=40 + 20 * y)", "show its class"),
        ("ax.plot(*X[y > 0].T, 'ko'); ax.scatter(*X[y < 0].T, c='k')", "show its class"),
        ("ax.scatter(*X.T); ax.scatter(*X[:1].T, fc='none', ec='k')", "show its class"),
        ("for c in (1, 0): ax.scatter(*X[y == c].T)", "not drawn as points"),
        ("for c in (1, -1): ax.plot(*X[y == c].T)", "not drawn as points"),
        ("ax.scatter(*X.T, c=y, s=0)", "not drawn as points"),
        ("ax.scatter(*X.T, c=y, alpha=0)", "not drawn as points"),
        ("ax.scatter(X[:, 1], X[:, 0], c=y)", "axes swapped"),
        ("ax = plt.subplots()[1]; ax.scatter(*X.T, c=y)", "new figure"),
        ("plt.clf(); ax = plt.gca(); ax.scatter(*X.T, c=y)", "new figure"),
    ],
)
def test_classes_not_drawn_apart(classes, hint):
    assert_told(boundary(classes=classes), hint)


@pytest.mark.parametrize(
    "line",
    [
        "ax.plot(xs, -(w[0] * xs + b) / w[1]) if w[1] else ax.axvline(-b / w[0])",
        "ax.plot(-(w[1] * ys + b) / w[0], ys) if w[0] else ax.axhline(-b / w[1])",
        "plt.sca(ax)\n"
        "plt.plot(xs, -(w[0] * xs + b) / w[1]) if w[1] else plt.vlines(-b / w[0], *ax.get_ylim())",
        "ax.plot(*line(-1, 1)) if w[1] else "
        "ax.vlines(-b / w[0], 0, 1, transform=ax.get_xaxis_transform())",
        "ax.plot(xs, -(w[0] * xs + b) / (w[1] + 1e-12)); ax.set_ylim(low[1], high[1])",
        "ax.axline(foot, slope=-w[0] / w[1] if w[1] else np.inf); ax.axis('equal')",
        "ax.axline(foot, foot + along); ax.set(xlim=(high[0], low[0]), ylim=(low[1], high[1]))",
        "ax.plot(*line(-1e9, 1e9))",
        "ax.plot(*line(20, 30))",
        "ax.plot(*np.clip(line(-30, 30, 500).T, low, high).T)",
        "ax.plot(*np.where(abs(line(-30, 30, 500)) < 8, line(-30, 30, 500), np.nan))",
        "for t in np.arange(-2, 2, 0.1): ax.plot(*line(t, t + 0.1), 'k')",
        "ax.scatter(*line(-3, 3, 100), s=1)",
        "ax.clabel(ax.contour(gx, gy, scores, levels=[0]))",
        "ax.contour(xs, ys, scores > 0, levels=[0.5])",
        "ax.contour(xs, ys, np.sign(scores))",
        "ax.contourf(gx, gy, np.sign(scores), alpha=0.2)",
        "ax.fill_betweenx(line(-3, 3)[1], line(-3, 3)[0], 99, alpha=0.2)",
        "ax.plot(*line(-3, 3)); plt.tight_layout(); plt.savefig('a.png'); plt.show()",
    ],
)
def test_line_drawn(line):
    assert not boundary(line=line)


@pytest.mark.parametrize(
    "line",
    [
        "pass",
        "ax.plot(xs, -(w[0] * xs + b) / w[1])",
        "ax.plot(xs, -(w[0] * xs + b) / w[1]) if w[1] else ax.axhline(-b / w[0])",
        "ax.axline(foot, foot + w)",
        "ax.plot(*line(-3, 3) + 0.05)",
        "ax.plot(*line(-3, 3, 5000) + np.outer(w / 100, np.linspace(-3, 3, 5000)))",
        "ax.plot(*line(0, 0.01))",
        "ax.plot(*line(-3, 3), 'o')",
        "ax.plot(*line(-3, 3), visible=False)",
        "ax.contour(gx, gy, scores, levels=[1])",
        "ax.contour(gx, gy, scores, levels=[0.1 if w[1] else 0])",
        "ax.contour(gx, gy, scores.T, levels=[0])",
        "ax.contourf(gx, gy, scores - b > 0)",
        "ax.contourf(gx, gy, scores > 0); ax.axline(-foot, along - foot)",
    ],
)
def test_line_not_drawn(line):
    assert_told(boundary(line=line), "line")


def test_extras_are_ignored():
    extras = """ax.contourf(gx, gy, scores); ax.pcolormesh(gx, gy, scores); ax.imshow(scores)
ax.contour(gx, gy, scores, levels=[1e9]); ax.scatter([], [], label='none'); ax.plot([], [])
ax.axhline(0); ax.axvspan(0, 1); ax.arrow(*foot, *w); ax.quiver(*foot, *w); ax.text(0, 0, 'w')
ax.add_patch(plt.Circle(foot, fill=False, label='ring')); ax.bar(1, 1, label='bar')
ax.stem([1], [1], label='stem'); ax.plot(0, 0, marker=X); ax.scatter(0, 0, marker='')
ax.fill([0, 1, np.inf], [0, 1, np.nan]); ax.fill_between([], []); ax.vlines([], 0, 1)
ax.grid(); ax.legend()"""
    assert not boundary(line=f"{LINE}\n{extras}")


def test_axis_labels():
    assert not boundary(labels="ax.set_xlabel('a'); ax.figure.supylabel('b'); plt.close('all')")
    assert_told(boundary(labels="ax.set(xlabel='a', ylabel=' ', title='b')"), "need a label")


@pytest.mark.parametrize(
    "part",
    [
        dict(classes="plt.scatter(*X.T, c=y)"),
        dict(line="plt.axline(foot, foot + along)"),
        dict(labels="plt.xlabel('a'); plt.ylabel('b')"),
        dict(classes="ax = plt.gca(); ax.scatter(*X.T, c=y)"),
    ],
)
def test_drawing_on_the_current_axes_costs_one_check(part):
    (failure,) = boundary(**part)
    assert "pyplot's current axes" in failure.hint


def test_extras_may_go_through_pyplot():
    assert not boundary(labels=f"{LABELS}; plt.title('a'); plt.grid(); plt.axhline(0)")


def test_a_wrong_line_is_not_blamed_on_pyplot():
    found = boundary(line="ax.axline(foot + w, foot + w + along); plt.title('a')")
    assert found and not any("pyplot" in failure.hint for failure in found)


def curves(drawing):
    return failures("knn", "plot_error_curve(ax, ks, train, val)", drawing, LABELS)


BOTH = "ax.plot(ks, train, label='train'); ax.plot(ks, val, label='val')\n"


@pytest.mark.parametrize(
    "drawing",
    [
        BOTH + "ax.legend(); ax.set(xscale='log', yscale='log'); ax.invert_xaxis()",
        BOTH + "ax.set_xticks(ks, [f'k={k}' for k in ks]); ax.legend()",
        BOTH + "ax.axhline(min(val), label='best test error'); ax.legend()",
        BOTH + "ax.add_artist(ax.legend()); ax.legend([], [])",
        BOTH + "ax.fill_between(ks, train, val, label='gap'); ax.figure.legend()",
        "ax.plot(ks, train, 'k-', ks, val, 'k--'); ax.legend(['TRAINING', 'Validation'])",
        "ax.plot(ks, train, 'k', lw=1); ax.plot(ks, val, 'k', lw=3); ax.legend(['train', 'val'])",
        "a, b = ax.plot(ks, train, ks, val); ax.legend([b, a], ['test', 'train'])",
        "ax.plot(ks, train, 'b', ks, val, 'r'); from matplotlib.patches import Patch\n"
        "ax.legend(handles=[Patch(color='r', label='val'), Patch(color='b', label='train')])",
        "ax.plot(ks, np.transpose([train, val]), label=['train', 'val']); ax.legend()",
        BOTH + "ax.legend(['evaluated on train', 'val (not train)'])",
        "ax.plot(ks, train, label='train'); ax.plot(ks, val, label='eval'); ax.legend()",
        "for e, name in (train, 'train'), (val, 'val'): ax.plot([*map(str, ks)], e, label=name)\n"
        "ax.legend()",
        "ax.plot(train, label='train'); ax.plot(val, label='val'); ax.legend()\n"
        "ax.set_xticks(range(len(ks))); ax.set_xticklabels(ks)",
        "ax.step(ks, train, label='train'); ax.errorbar(ks, val, 0.01, label='val'); ax.legend()",
        "ax.plot(ks, train, 'k', ks, val, 'k'); ax.scatter(ks, train, label='train')\n"
        "ax.scatter(ks, val, label='val'); ax.legend()",
        "for e, c, name in (train, 'b', 'train'), (val, 'r', 'val'):\n"
        "  for i in range(len(ks) - 1): ax.plot(ks[i:i+2], e[i:i+2], c, label=name * (i == 0))\n"
        "ax.legend()",
        "ax.plot(ks, train, label='train'); ax.legend(); twin = ax.twinx()\n"
        "twin.plot(ks, val, label='val'); twin.legend()",
        "ax.plot(ks, 100 * np.array([train, val]).T); ax.legend(['train', 'val'])\n"
        "ax.set(xlabel='k', ylabel='error (%)'); return",
    ],
)
def test_curves_drawn_and_named(drawing):
    assert not curves(drawing)


@pytest.mark.parametrize(
    ("drawing", "hint"),
    [
        (BOTH, "Show a legend"),
        ("ax.legend()\n" + BOTH, "Show a legend"),
        (BOTH + "ax.legend().set_visible(False)", "Show a legend"),
        (BOTH + "ax.legend(['one', 'two'])", "Show a legend"),
        (BOTH + "ax.legend(['train', 'train values'])", "Show a legend"),
        (BOTH + "ax.legend(['train and val', 'train and val'])", "Show a legend"),
        ("ax.axvline(1)\n" + BOTH + "ax.legend(['train', 'val'])", "Show a legend"),
        (BOTH + "ax.legend(['val', 'train'])", "swapped"),
        ("ax.plot(ks, train, 'k-', ks, val, 'k--'); ax.legend(['val', 'train'])", "swapped"),
        ("ax.plot(ks, train, ks, train); ax.legend(['train', 'val'])", "as they are given"),
        ("ax.plot(train, ks, val, ks); ax.legend(['train', 'val'])", "as they are given"),
        (
            "ax.plot(ks, 1 - np.array([train, val]).T); ax.legend(['train', 'val'])",
            "as they are given",
        ),
        ("ks = range(1, len(ks) + 1)\n" + BOTH + "ax.legend()", "positions"),
        ("ks = [str(k) for k in sorted(ks)]\n" + BOTH + "ax.legend()", "sorted ks"),
    ],
)
def test_curves_wrong_or_misnamed(drawing, hint):
    assert_told(curves(drawing), hint)


def fit(curve, data="ax.scatter(x, y)"):
    setup = "f = lambda t: sum(c * t**p for p, c in enumerate(w[::-1])); s = np.sort(x)"
    return failures("least_squares", "plot_fit(ax, x, y, w)", setup, data, curve, LABELS)


@pytest.mark.parametrize(
    "curve",
    [
        "ax.plot(s, f(s), 'o-')",
        "ax.plot(s[::-1], f(s[::-1]))",
        "ax.plot(np.repeat(s, 2), f(np.repeat(s, 2)))",
        "t = np.linspace(s[0], s[-1], len(s)); ax.plot(t, f(t))",
        "t = np.arange(s[0], s[-1], 0.1); ax.plot(t, f(t))",
        "t = np.linspace(s[0] - 50, s[-1] + 50, 1000, dtype='f4'); ax.plot(t, f(t))",
        "t = np.linspace(*ax.get_xlim()); ax.plot(t, f(t)); ax.set_yscale('symlog')",
        "t = np.linspace(s[0], s[-1], 200); ax.scatter(t, f(t), s=1)",
        "for i in range(len(s) - 1): ax.plot(s[i:i + 2], f(s[i:i + 2]))",
        "ax.plot(s, f(s)) if len(w) > 1 else ax.axhline(w[0])",
        "ax.plot(s, f(s)) if len(w) > 1 else ax.hlines(w[0], s[0], s[-1])",
        "ax.plot(s, f(s))\nfor a, b in zip(x, y): ax.plot([a, a], [b, f(a)])",
    ],
)
def test_graph_drawn(curve):
    assert not fit(curve)


@pytest.mark.parametrize(
    ("curve", "hint"),
    [
        ("ax.plot(x, f(x))", "doubles back"),
        ("ax.plot(s, f(x))", "No curve"),
        ("ax.plot(s, np.sort(f(x)))", "No curve"),
        ("ax.plot(s, y[np.argsort(x)])", "No curve"),
        ("ax.plot(s, f(s) - w[-1])", "No curve"),
        ("ax.plot(f(s))", "No curve"),
        ("ax.scatter(s, f(s))", "No curve"),
        ("ax.plot(s[:-1], f(s[:-1]))", "must reach"),
        ("t = np.linspace(-3, 3); ax.plot(t, f(t))", "must reach"),
        ("t = np.linspace(s[0], s[-1], 3); ax.plot(t, f(t))", "more points"),
        ("for i in range(len(s) - 1): ax.plot(x[i:i + 2], f(x[i:i + 2]))", "more points"),
    ],
)
def test_graph_not_drawn(curve, hint):
    assert_told(fit(curve), hint)


def test_data_joined_by_a_line_is_not_points():
    assert_told(fit("ax.plot(s, f(s))", data="ax.plot(x, y)"), "not drawn as points")


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_level_lines_span_the_data_however_late_it_is_drawn(scale):
    ax = Figure().subplots()
    X = np.array([[200.0, 300.0], [900.0, 700.0]])
    ax.axhline(500)
    ax.hlines(400, 200, 900)
    ax.scatter(*X.T)
    ax.set(xscale=scale, yscale=scale)
    drawing = capture(ax)
    levels = [c for c in (400, 450, 500) if plots.has_line(drawing, np.array([0, 1]), -c, X)]
    assert levels == [400, 500]


def test_a_redrawn_plot_keeps_its_classes_and_its_line():
    first, second = Figure().subplots(), Figure().subplots()
    X, y = np.array([[0.0, 1.0], [2.0, 3.0], [1.0, 0.0]]), np.array([1, 1, -1])
    first.plot(*X[:2].T, "k+", *X[2:].T, "kx", [0, 3], [0, 3], "r")
    plots.redraw(second, capture(first))
    drawing = capture(second)
    plots.classes_apart(drawing, X, y)
    assert plots.has_line(drawing, np.array([1, -1]), 0, X)


@pytest.mark.parametrize(
    "value",
    [
        None,
        ([], [], "", "", {"1": "a"}),
        ([(np.zeros((2, 3)), "", "", "", False)], [], "", "", {}),
        ([], [(np.zeros((2, 2), complex), "", "", "", False)], "", "", {}),
    ],
)
def test_only_a_drawing_is_read_as_one(value):
    with pytest.raises(Malformed):
        Drawing.from_plain(value)
