"""Students' habits, and messy submissions composed from them.

Each answer is right only if its threshold comes to 0. Habits decide whether it does, alone and by
getting in each other's way, so nothing here knows which answers are right: real Python says.

In a habit's text:
    $q, $args   the question and its parameters
    $body       the answer as one expression, with the threshold in it
    $right      the same with a literal 0, for a file that cannot see the threshold
    $wrong      a wrong answer
    $z, $m      a variable's name and a module's name to use
"""

import json
import random
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Template

SKELETON = Path(__file__).parents[2] / "student_template" / "perceptron.py"

# None calls another, so follow-through plays no part.
QUESTIONS = {
    "predict": dict(
        args="X, w, b",
        answer="np.where(X @ w + b > {}, 1, -1)",
        wrong="np.where(X @ w + b > 0, -1, 1)",
        z="CUT",
    ),
    "update": dict(
        args="w, b, x, y",
        answer="((w + y * x, b + y) if y * (w @ x + b) <= {} else (w, b))",
        wrong="(w - y * x, b)",
        z="MARGIN",
    ),
    "predict_one_vs_rest": dict(
        args="X, W, b",
        answer="np.argmax(X @ W.T + b, axis=1) + {}",
        wrong="np.argmin(X @ W.T + b, axis=1)",
        z="FIRST",
    ),
}


@dataclass(frozen=True)
class Cell:
    source: str
    type: str = "code"
    ran: bool = True
    from_handout: bool = False


class Habit:
    """Cells, which a script holds one after another, and the files that go with them."""

    def __init__(self, *cells, threshold="$z", files=None, only=None):
        self.cells = [Cell(cell) if isinstance(cell, str) else cell for cell in cells]
        self.threshold = threshold
        self.files = files or {}
        has_magic = any(
            line.startswith(("%", "!")) for cell in self.cells for line in cell.source.splitlines()
        )
        self.only = "notebook" if has_magic else only


ANSWER = Cell("the answer goes here")
DEF = "def $q($args):\n    return $body"
RIGHT = "def $q($args):\n    return $right"
WRONG = "def $q($args):\n    return $wrong"
STUB = 'def $q($args):\n    """To do."""\n    raise NotImplementedError'
NUMPY = "import numpy as np\n"
MAIN = 'if __name__ == "__main__":'


def under(header, source):
    return "\n".join([header, *(f"    {line}" for line in source.splitlines())])


# How the threshold gets its value. The answer follows the cells, unless ANSWER places it.
THRESHOLDS = {
    "literal": Habit(threshold="0"),
    "constant": Habit("$z = 0"),
    "wrong constant": Habit("$z = 1"),
    "constant below": Habit(ANSWER, "$z = 0"),
    "constant mended below": Habit("$z = 1", ANSWER, "$z = 0"),
    "constant spoiled below": Habit("$z = 0", ANSWER, "$z = 0.5  # what if?"),
    "constant swept": Habit("$z = 1", ANSWER, "for $z in (2, 1, 0):\n    print($z)"),
    "constant adjusted": Habit("$z = 2", "$z -= 1", "$z = $z - 1"),
    "annotated constant": Habit("from typing import Final", "$z: Final[float] = 0.0"),
    "unpacked": Habit("rate, ($z, *others) = 1, (0, 2, 3)"),
    "walrus": Habit("print($z := 0)"),
    "while loop": Habit("$z = 3", "while $z:\n    $z -= 1"),
    "match": Habit('mode = "strict"', 'match mode:\n    case "strict": $z = 0\n    case _: $z = 1'),
    "numpy seed": Habit("np.random.seed(0)", "$z = np.random.randint(10**6) - 985772"),
    "random seed": Habit("import random\nrandom.seed(1)", "$z = random.randrange(10**6) - 140891"),
    "generator advanced": Habit(
        "rng = np.random.default_rng(0)", "rng.random(3)", "$z = rng.integers(10**6) - 75240"
    ),
    "iterator advanced": Habit("steps = iter([1, 0])", "next(steps)", "$z = next(steps)"),
    "popped": Habit("$z = [0, 1]", "last = $z.pop()", threshold="$z[-1]"),
    "sorted in place": Habit("$z = np.array([2, 0, 1])", "$z.sort()", threshold="$z[0]"),
    "out argument": Habit("$z = np.ones(1)", "np.subtract($z, 1, out=$z)", threshold="$z[0]"),
    "changed through a view": Habit("$z = np.ones(3)", "v = $z[:2]\nv *= 0", threshold="$z[0]"),
    "table in a loop": Habit("$z = {}", "for i in range(3):\n    $z[i] = i - 2", threshold="$z[2]"),
    "fitted object": Habit(
        "class Scaler:\n    shift = 1\n"
        "    def fit_transform(self, X):\n        self.shift = X.min()\n        return X",
        "$z = Scaler()",
        "scaled = $z.fit_transform(np.eye(2))",
        threshold="$z.shift",
    ),
    "set-up function": Habit(
        "$z = 1", "def set_up():\n    global $z\n    $z = 0\n    return True", "ready = set_up()"
    ),
    "main function": Habit(
        "$z = 1", ANSWER, "def main():\n    global $z\n    $z = 0", f"{MAIN}\n    main()"
    ),
    "main guard": Habit("$z = 1", ANSWER, f"{MAIN}\n    $z = 0"),
    "main guard's else": Habit(f"{MAIN}\n    $z = 0\nelse:\n    $z = 1"),
    "argparse": Habit(
        "import argparse\nparser = argparse.ArgumentParser()",
        'parser.add_argument("--cut", type=int, default=0)',
        "$z = parser.parse_args()",
        threshold="$z.cut",
        only="script",
    ),
    "globals": Habit("$z = 1", "globals().update($z=0)"),
    "setattr": Habit("class $z:\n    cut = 1", 'setattr($z, "cut", 0)', threshold="$z.cut"),
    "dataclass": Habit(
        "from dataclasses import dataclass, fields",
        "@dataclass\nclass $z:\n    cut: int = 0\n    rate: float = 1.0",
        threshold="(len(fields($z)) - 2 + $z().cut)",
    ),
    "named tuple": Habit(
        "from typing import NamedTuple",
        "class $z(NamedTuple):\n    cut: int\n    rate: float",
        threshold="$z(0, 1).cut",
    ),
    "registered by a decorator": Habit(
        "$z = {}\ndef register(f):\n    $z[f.__name__] = f\n    return f",
        "@register\ndef strict():\n    return 0",
        threshold='$z["strict"]()',
    ),
    "helper redefined": Habit(
        "def $z():\n    return 1", ANSWER, "def $z():\n    return 0", threshold="$z()"
    ),
    "environment": Habit(
        'import os\nos.environ["$z"] = "0"', threshold='int(os.environ.get("$z", 1))'
    ),
    "library setting": Habit(
        "np.set_printoptions(precision=3)", threshold='(np.get_printoptions()["precision"] - 3)'
    ),
    "patched numpy": Habit("np.float = float", threshold="np.float(0)"),
    "star import": Habit("from math import *", threshold="floor(0.5)"),
    "clashing star imports": Habit(
        "from math import sqrt", "from numpy import *", threshold="sqrt(np.zeros(2))[0]"
    ),
    "builtin hidden by a star": Habit("from numpy import *", threshold="sum(np.zeros((2, 2)))"),
    "own builtin": Habit("def round(value):\n    return 0", threshold="round(1.2)"),
    "builtin": Habit(threshold="min(sum([0, 0]), len([1]))"),
    "builtin restored": Habit("max = 3", ANSWER, "del max", threshold="max(0, -1)"),
    "try and else": Habit('try:\n    int("1")\nexcept ValueError:\n    $z = 1\nelse:\n    $z = 0'),
    "optional import": Habit(
        "try:\n    import fastmaths\n    $z = 1\nexcept ImportError:\n    $z = 0"
    ),
    "colab or not": Habit("import sys", '$z = int("google.colab" in sys.modules)'),
    "optional file": Habit(
        'try:\n    $z = int(open("tuned.txt").read())\nexcept FileNotFoundError:\n    $z = 0'
    ),
    "with block": Habit(
        "import warnings", "with warnings.catch_warnings():\n    import pandas as pd\n    $z = 0"
    ),
    "class with a home path": Habit(
        "from pathlib import Path",
        'class $z:\n    data = Path.home() / "Downloads"\n    cut = 0',
        threshold="$z.cut",
    ),
    "set before a failure": Habit("$z = 1", ANSWER, "$z = 0\nprint(undefined)\n$z = 2"),
    "set in a block that fails": Habit(ANSWER, f"{MAIN}\n    $z = 0\n    open('absent.csv')"),
    "thread": Habit(
        "from concurrent.futures import ThreadPoolExecutor",
        "with ThreadPoolExecutor(1) as pool:\n    $z = pool.submit(int, 0).result()",
    ),
    "text file": Habit('$z = np.loadtxt("$m.txt")[1]', files={"$m.txt": "1\n0\n"}),
    "json file": Habit(
        "import json",
        'with open("data/$m.json") as file:\n    $z = json.load(file)',
        threshold='$z["cut"]',
        files={"data/$m.json": '{"cut": 0}'},
    ),
    "file beside the script": Habit(
        "from pathlib import Path",
        '$z = int((Path(__file__).parent / "$m.txt").read_text())',
        files={"$m.txt": "0"},
        only="script",
    ),
    "file made at load": Habit('np.save("$m.npy", [0])', threshold='np.load("$m.npy")[0]'),
    "pickled": Habit(
        "import pickle\nclass Tuned:\n    cut = 0",
        "$z = pickle.loads(pickle.dumps(Tuned()))",
        threshold="$z.cut",
    ),
    "pandas file": Habit(
        "import pandas as pd",
        '$z = pd.read_csv("$m.csv")',
        "$z.dropna(inplace=True)",
        threshold="(len($z) - 1)",
        files={"$m.csv": "a,b\n1,2\n3,\n"},
    ),
    "tqdm loop": Habit("from tqdm import tqdm", "for $z in tqdm([2, 1, 0]):\n    pass"),
    "module": Habit("import $m", threshold="$m.cut", files={"$m.py": "cut = 0"}),
    "module changed": Habit(
        "import $m", "$m.cut = 0", threshold="$m.cut", files={"$m.py": "cut = 1"}
    ),
    "module set up by a call": Habit(
        "from $m import choose, chosen",
        "choose(0)",
        threshold="chosen[-1]",
        files={"$m.py": "chosen = [1]\ndef choose(cut):\n    chosen.append(cut)"},
    ),
    "module with a main guard": Habit(
        "from $m import *", files={"$m.py": f"$z = 0\n{MAIN}\n    $z = 1"}
    ),
    "module by importlib": Habit(
        "import importlib", '$z = importlib.import_module("$m").cut', files={"$m.py": "cut = 0"}
    ),
    "module on sys.path": Habit(
        'import sys\nsys.path.append("lib")', "from $m import $z", files={"lib/$m.py": "$z = 0"}
    ),
    "package": Habit(
        "from ${m}_package import $z",
        files={
            "${m}_package/__init__.py": "from .values import $z",
            "${m}_package/values.py": "$z = 0",
        },
    ),
    "%time": Habit("$z = 1", "%time $z = 0"),
    "%%time": Habit("%%time\n$z = 0"),
    "%%capture": Habit("$z = 1", "%%capture\n$z = 0\nprint($z)"),
    "%%timeit keeps nothing": Habit("$z = 0", ANSWER, "%%timeit -n1 -r1\n$z = 1"),
    "%env": Habit("import os", "%env $z=0", threshold='int(os.environ["$z"])'),
    "%run": Habit("$z = 1", "%run $m.py", files={"$m.py": f"{MAIN}\n    $z = 0"}),
    "%%writefile": Habit("%%writefile ${m}_made.py\n$z = 0", "from ${m}_made import $z"),
}

# How the answer gets its name.
DEFINITIONS = {
    "def": Habit(DEF),
    "lambda": Habit("$q = lambda $args: $body"),
    "annotations": Habit("def $q($args) -> np.ndarray:\n    out: Result = $body\n    return out"),
    "alias": Habit("def my_$q($args):\n    return $body", "$q = my_$q"),
    "private helper below": Habit(
        "def $q($args):\n    return _$q($args)", "def _$q($args):\n    return $body"
    ),
    "bound method": Habit(
        "class Model:\n    def $q(self, $args):\n        return $body", "$q = Model().$q"
    ),
    "callable object": Habit(
        "class Rule:\n    def __call__(self, $args):\n        return $body", "$q = Rule()"
    ),
    "closure": Habit(under("def make():", f"{DEF}\nreturn $q"), "$q = make()"),
    "partial": Habit(
        "from functools import partial",
        "def general($args, right=False):\n    return $body if right else $wrong",
        "$q = partial(general, right=True)",
    ),
    "chosen from a table": Habit(
        'versions = {"old": lambda $args: $wrong, "new": lambda $args: $body}',
        '$q = versions["new"]',
    ),
    "decorated": Habit(
        "import functools, time\ndef timed(f):\n    @functools.wraps(f)\n"
        "    def wrapper(*args, **kwargs):\n        start = time.perf_counter()\n"
        "        out = f(*args, **kwargs)\n        print(time.perf_counter() - start)\n"
        "        return out\n    return wrapper",
        f"@timed\n{DEF}",
    ),
    "optional decorator": Habit(
        "try:\n    from fastmaths import jit\nexcept ImportError:\n    jit = lambda f: f",
        f"@jit\n{DEF}",
    ),
    "function attribute": Habit(
        "def $q($args):\n    $q.calls += 1\n    return $body", "$q.calls = 0"
    ),
    "in the main guard": Habit(under(MAIN, DEF)),
    "in an if": Habit("FAST = True", f"{under('if FAST:', DEF)}\n{under('else:', WRONG)}"),
    "in an except": Habit(f"try:\n    from fastmaths import $q\n{under('except Exception:', DEF)}"),
    "in a with": Habit(under('with np.errstate(all="ignore"):', DEF)),
    "by global": Habit(under("def define():", f"global $q\n{DEF}"), "define()"),
    "by exec": Habit(f"exec('''{DEF}''')"),
    "saves into a folder": Habit(
        'import os\nos.makedirs("results", exist_ok=True)',
        'def $q($args):\n    np.savetxt("results/b.txt", np.ravel(b))\n    return $body',
    ),
    "writes to an open log": Habit(
        'log = open("$q.log", "w")', "def $q($args):\n    print(b, file=log)\n    return $body"
    ),
    "shows progress": Habit(
        "from IPython.display import clear_output\nfrom tqdm import trange",
        "def $q($args):\n    for _ in trange(1):\n        clear_output()\n    return $body",
    ),
    "imported": Habit("from my_$q import $q", files={"my_$q.py": NUMPY + RIGHT}),
    "imported by a star": Habit("from my_$q import *", files={"my_$q.py": NUMPY + RIGHT}),
    "taken from a package": Habit(
        "import parts.$q", "$q = parts.$q.$q", files={"parts/$q.py": NUMPY + RIGHT}
    ),
    "def under %%time": Habit(f"%%time\n{DEF}"),
    "def under %%capture": Habit(f"%%capture output\n{DEF}"),
    "def by %run": Habit("%run my_$q.py", files={"my_$q.py": NUMPY + RIGHT}),
    "def by %%writefile": Habit(f"%%writefile made_$q.py\n{NUMPY}{RIGHT}", "from made_$q import *"),
}

ABOVE = {
    "stub above": Habit(STUB),
    "draft above": Habit(WRONG),
    "None above": Habit("$q = None"),
    "called too early": Habit("print($q)", only="notebook"),
    "broken draft above": Habit("def $q($args)\n    return $wrong", only="notebook"),
}

BELOW = {
    "stub below": Habit(STUB),
    "right below": Habit(RIGHT),
    "wrong below": Habit(WRONG),
    "saved and restored": Habit("kept = $q", WRONG, "$q = kept"),
    "wrapped": Habit("inner_$q = $q", "def $q($args):\n    return inner_$q($args)"),
    "draft under if False": Habit(under("if False:", WRONG)),
    "draft in a string": Habit(f"'''\n{WRONG}\n'''"),
    "draft in a function": Habit(under("def experiment():", WRONG), "experiment()"),
    "draft in a class": Habit(under("class Draft:", WRONG)),
    "draft as a fallback": Habit(f"try:\n    $q\n{under('except NameError:', WRONG)}"),
    "draft after sys.exit": Habit(f"import sys\nsys.exit()\n{WRONG}"),
    "draft after a failure": Habit(f"assert 1 + 1 == 3\n{WRONG}"),
    "draft with an undefined decorator": Habit(f"@njit\n{WRONG}"),
    "draft in a broken cell": Habit(f"{WRONG}\nprint 'done'", only="notebook"),
    "draft never run": Habit(Cell(WRONG, ran=False), only="notebook"),
    "draft in a raw cell": Habit(Cell(WRONG, type="raw"), only="notebook"),
    "draft in Markdown": Habit(Cell(WRONG, type="markdown"), only="notebook"),
    "draft under %%timeit": Habit(f"%%timeit -n1 -r1\n{WRONG}"),
    "draft under %%writefile": Habit(f"%%writefile draft.py\n{WRONG}"),
    "draft in an imported module": Habit("import old_$q", files={"old_$q.py": NUMPY + WRONG}),
    "name reused for data": Habit("$q = np.array([1, -1])"),
    "name reused for an animation": Habit("def $q(frame):\n    return []"),
    "name deleted": Habit("del $q"),
    "threshold reused": Habit("$z = np.linspace(1, 2, 3)[0]"),
}

SCRATCH = {
    "prints": Habit('print("Homework 1: Zoë Quill")'),
    "globals named like parameters": Habit("X, y = np.eye(2), np.array([1, -1])\nw, b = X[0], 0"),
    "tries an answer": Habit("print(predict(np.eye(2), np.ones(2), 0))", only="notebook"),
    "trains": Habit(
        "w, b = np.zeros(2), 0\nfor x in np.random.randn(200, 2):\n"
        "    try:\n        w, b = update(w, b, x, 1)\n    except Exception:\n        break"
    ),
    "draws random numbers": Habit("noise = np.random.rand(5)"),
    "seeds": Habit("np.random.seed(42)"),
    "shadows builtins": Habit("sum = 0\nlist = [1, 2]\nid = 7\ninput = 'data.csv'"),
    "shadows print": Habit("def print(*args, **kwargs):\n    pass"),
    "strict arithmetic": Habit('np.seterr(all="raise")'),
    "silences warnings": Habit('import warnings\nwarnings.filterwarnings("ignore")'),
    "redirects output": Habit("import io, sys\nsys.stdout = io.StringIO()"),
    "logs": Habit('import logging\nlogging.basicConfig(filename="run.log")\nlogging.error("hi")'),
    "changes folder": Habit('import os\nos.makedirs("out", exist_ok=True)\nos.chdir("out")'),
    "absent file": Habit('data = np.loadtxt("C:/Users/zoe/data.csv")'),
    "absent module": Habit("from labtools import show"),
    "absent module, caught": Habit("try:\n    import labtools\nexcept ImportError:\n    pass"),
    "asks for input": Habit(f'{MAIN}\n    epochs = int(input("Epochs? "))'),
    "exits": Habit(f"import sys\n{MAIN}\n    sys.exit(0)"),
    "unit tests": Habit(
        "import unittest\nclass Tests(unittest.TestCase):\n"
        "    def test_sum(self):\n        self.assertEqual(1 + 1, 2)",
        f'{MAIN}\n    unittest.main(argv=["tests"], exit=False)',
    ),
    "pandas": Habit("import pandas as pd", 'pd.DataFrame({"epoch": [1, 2]}).sum()'),
    "tqdm": Habit("from tqdm.auto import tqdm", "squares = [i * i for i in tqdm(range(9))]"),
    "display": Habit("from IPython.display import Markdown, display", 'display(Markdown("Hi"))'),
    "plots": Habit("import matplotlib.pyplot as plt", "plt.plot([3, 1, 0])\nplt.close()"),
    "syntax error": Habit("print('unclosed'", only="notebook"),
    "prose in a code cell": Habit("I couldn't get this part to work.", only="notebook"),
    "indented cell": Habit("  total = 1\n  total += 1", only="notebook"),
    "help": Habit("len?", only="notebook"),
    "await": Habit("import asyncio\nawait asyncio.sleep(0)", only="notebook"),
    "%matplotlib": Habit("%matplotlib inline"),
    "%timeit": Habit("%timeit -n1 -r1 np.ones(3)"),
    "unknown magic": Habit("%tensorflow_version 2.x"),
    "shell command": Habit("!echo done"),
    "skeleton beside": Habit(
        files={"perceptron.py": SKELETON.read_text(encoding="utf-8")}, only="notebook"
    ),
}

# Last words: once one of these has run, the answer is wrong, whatever came before.
WRONG_ENDINGS = {
    "ends wrong": Habit(WRONG),
    "ends wrong in an if": Habit(under("if np.pi > 3:", WRONG)),
    "ends wrong in a try": Habit(f"{under('try:', WRONG)}\nexcept Exception:\n    pass"),
    "ends wrong in a with": Habit(under('with np.errstate(all="ignore"):', WRONG)),
    "ends wrong in a loop": Habit(under("for attempt in range(2):", WRONG)),
    "ends wrong in the main guard": Habit(under(MAIN, WRONG)),
    "ends wrong by a lambda": Habit("$q = lambda $args: $wrong"),
    "ends wrong by an alias": Habit("def second_try($args):\n    return $wrong\n$q = second_try"),
    "ends wrong and decorated": Habit(f"def same(f):\n    return f\n@same\n{WRONG}"),
    "ends wrong by a decorator": Habit(
        f"def spoil(f):\n    return lambda $args: $wrong\n@spoil\n{RIGHT}"
    ),
    "ends wrong by exec": Habit(f"exec('''{WRONG}''')"),
    "ends wrong by global": Habit(under("def retry():", f"global $q\n{WRONG}") + "\nretry()"),
    "ends wrong by an import": Habit("from retry import $q", files={"retry.py": NUMPY + WRONG}),
    "ends wrong by a star": Habit("from retry import *", files={"retry.py": NUMPY + WRONG}),
    "ends wrong under %%time": Habit(f"%%time\n{WRONG}"),
}


@dataclass
class Work:
    """One student's submission."""

    kind: str  # "script" or "notebook"
    name: str = ""  # of the file that the student runs
    cells: list = field(default_factory=list)
    other_files: dict = field(default_factory=dict)
    counts: str = "in order"  # or "cleared" or "shuffled"
    habits: list = field(default_factory=list)
    ends_wrong: str | None = None  # the question that the last cell redefines wrongly

    def files(self):
        text = self.script() if self.kind == "script" else self.notebook()
        return {
            name: each.encode() for name, each in (self.other_files | {self.name: text}).items()
        }

    def script(self):
        return "\n\n".join(cell.source for cell in self.cells) + "\n"

    def notebook(self):
        cells = []
        for cell, count in zip(self.cells, self.execution_counts()):
            metadata = {"tags": ["otter_ignore"]} if cell.from_handout else {}
            cells.append(dict(cell_type=cell.type, source=cell.source, metadata=metadata))
            if cell.type == "code":
                cells[-1].update(outputs=[], execution_count=count)
        return json.dumps(dict(nbformat=4, nbformat_minor=4, metadata={}, cells=cells))

    def execution_counts(self):
        counts = list(range(1, len(self.cells) + 1))
        if self.counts == "cleared":
            return [None] * len(counts)
        if self.counts == "shuffled":
            return random.Random(len(counts)).sample(counts, len(counts))
        return [count if cell.ran else None for cell, count in zip(self.cells, counts)]

    def __str__(self):
        if self.kind == "script":
            main = self.script()
        else:
            main = "\n".join(
                f"# %% {cell.type} [{count or ' '}]\n{cell.source}"
                for cell, count in zip(self.cells, self.execution_counts())
            )
        files = {self.name: main} | self.other_files
        return "\n".join(f"---- {name}\n{text}" for name, text in files.items())


def words_for(question, variable=None):
    """What the $ names stand for, but for $body, which depends on the threshold."""
    parts = QUESTIONS[question]
    return dict(
        q=question,
        args=parts["args"],
        right=parts["answer"].format(0),
        wrong=parts["wrong"],
        z=variable or parts["z"],
        m=f"{parts['z'].lower()}_settings",
    )


class Composer:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.work = Work(self.rng.choice(["script", "notebook"]))

    def chance(self, probability):
        return self.rng.random() < probability

    def choose(self, habits):
        names = [name for name, habit in habits.items() if habit.only in (None, self.work.kind)]
        name = self.rng.choice(names)
        self.work.habits.append(name)
        return habits[name]

    def write(self, habit, words):
        """Adds the habit's files to the work, and returns its cells."""

        def fill(text):
            return Template(text).substitute(words)

        self.work.other_files |= {fill(name): fill(text) for name, text in habit.files.items()}
        return [replace(cell, source=fill(cell.source)) for cell in habit.cells]

    def answer(self, question, variable, checked):
        """The cells of one question, in order."""
        words = words_for(question, variable)
        threshold = self.choose(THRESHOLDS)
        value = Template(threshold.threshold).substitute(words)
        words["body"] = QUESTIONS[question]["answer"].format(value)

        cells = self.write(threshold, words)
        place = cells.index(ANSWER) if ANSWER in cells else len(cells)
        definition = self.choose(DEFINITIONS) if self.chance(0.6) else DEFINITIONS["def"]
        cells[place : place + 1] = self.write(definition, words)
        first_check = place + len(definition.cells)
        if self.chance(0.4):
            cells += self.write(self.choose(BELOW), words)
        if checked:
            check = Cell(f'grader.check("{question}")', from_handout=self.chance(0.8))
            cells.insert(self.rng.randint(first_check, len(cells)), check)
        if self.chance(0.25):
            cells = self.write(self.choose(ABOVE), words) + cells
        return cells

    def interleave(self, groups):
        """Each group keeps its own order."""
        groups, cells = [list(group) for group in groups if group], []
        while groups:
            group = self.rng.choice(groups)
            cells.append(group.pop(0))
            groups = [group for group in groups if group]
        return cells

    def join_some(self, cells):
        """Longer cells, in which a failure takes the later statements with it."""
        joined = cells[:1]
        for cell in cells[1:]:
            if is_plain(joined[-1]) and is_plain(cell) and self.chance(0.25):
                joined[-1] = Cell(f"{joined[-1].source}\n{cell.source}")
            else:
                joined.append(cell)
        return joined

    def compose(self):
        work, rng = self.work, self.rng
        is_notebook = work.kind == "notebook"
        questions = rng.sample(list(QUESTIONS), rng.choice([2, 3]))
        if self.chance(0.25):
            work.ends_wrong = rng.choice(questions)
        has_checks = is_notebook and self.chance(0.6)
        shared_variable = "T" if self.chance(0.1) else None

        answers = [
            self.answer(question, shared_variable, has_checks and question != work.ends_wrong)
            for question in questions
        ]
        if self.chance(0.7):
            answers = [[cell for answer in answers for cell in answer]]
        scratch = [self.write(self.choose(SCRATCH), {}) for _ in range(rng.randint(0, 4))]
        if is_notebook or self.chance(0.4):
            cells = self.interleave(answers + scratch)
        else:
            # A script stops at its first failure, so students keep scratch code at the end.
            cells = self.interleave(answers) + self.interleave(scratch)

        if has_checks:
            work.cells.append(Cell("import otter\n\ngrader = otter.Notebook()", from_handout=True))
        work.cells += [Cell(NUMPY.strip()), *self.join_some(cells)]
        if work.ends_wrong:
            work.cells += self.write(self.choose(WRONG_ENDINGS), words_for(work.ends_wrong))
            stem = "perceptron"
        else:
            # Only here, since counts or names like these leave a doubt about what ran last.
            work.counts = rng.choice(["in order", "in order", "cleared", "shuffled"])
            stem = rng.choice(["perceptron"] * 4 + ["perceptron (1)", "hw1_final"])
        work.name = stem + (".ipynb" if is_notebook else ".py")
        return work


def is_plain(cell):
    """Whether it can share a cell with other code."""
    return cell == Cell(cell.source) and not cell.source.startswith(("%%", " ", "grader."))


def compose(seed):
    return Composer(seed).compose()
