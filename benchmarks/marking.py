"""How soon the marking page responds, with a large class and many markers.

One marker is a real Chromium, timed from the key press to the frame that shows its result. The
others send the same requests from threads, and each marks an answer every second.

Run: python -m benchmarks.marking
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import psutil
from playwright.sync_api import Page, sync_playwright

from autograder.course import find_course
from autograder.demo import with_written
from benchmarks.measure import run

STUDENTS, MARKERS, MOVES, EDITS, PAUSE = 1000, 10, 60, 10, 1.0
QUESTIONS = ("why", "how")
# Resolves in the frame after this element changes, with the time since the last key press.
TIMER = """(id) => {
  addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true);
  window.took = new Promise((resolve) => new MutationObserver(() =>
    requestAnimationFrame(() => resolve(performance.now() - window.pressed))
  ).observe(document.getElementById(id), { childList: true }));
}"""


def invent_term(folder: Path) -> None:
    """Each answer is five sentences, maths included, from the course's model answers."""
    models = sorted(find_course().root.glob("solutions/*/written/*.md"))
    sentences = [s for path in models for s in path.read_text("utf-8").split("\n\n")[0].split(". ")]
    files = {
        "course.toml": "",
        "solutions/seed.txt": "seed",
        "assignments/essay/settings.toml": 'title = "Essay"\n'
        + "".join(f"[written.{name}]\npoints = 9\n" for name in QUESTIONS),
        "solutions/essay/written/why.md": models[0].read_text("utf-8"),
    }
    draw = random.Random(0)
    for number in range(STUDENTS):
        answers = {name: ". ".join(draw.sample(sentences, 5)) for name in QUESTIONS}
        files[f"class/s{number}.py"] = with_written("", ".py", answers)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    run("autograder", "grade", "essay", "class", cwd=folder, cores=2)


def ask(link: str, route: str, **body: object) -> Any:
    data = json.dumps({"question": QUESTIONS[0], **body}).encode()
    request = urllib.request.Request(link + route, data, {"Content-Type": "application/json"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)


def keep_marking(link: str, stop: threading.Event, pause: float) -> list[float]:
    """Until told to stop, or nothing is left. Returns the milliseconds of each mark and move."""
    paper, times = ask(link, "open", move="unmarked")["paper"], []
    while paper and not stop.wait(pause * random.uniform(0.5, 1.5)):
        start, key = time.perf_counter(), paper["key"]
        ask(link, "mark", key=key, seen=0, items=[1], base=None, comment=f"Note {len(times) % 20}")
        paper = ask(link, "open", key=key, move="unmarked")["paper"]
        times.append(1e3 * (time.perf_counter() - start))
    return times


def timed(page: Page, key: str, watched: str) -> float:
    page.evaluate(TIMER, watched)
    page.keyboard.press(key)
    return page.evaluate("window.took")


def report(title: str, times: list[float]) -> None:
    high = quantiles(times, n=20, method="inclusive")[-1]
    print(f"{title}: median {median(times):.0f} ms, 95% within {high:.0f} ms ({len(times)} times)")


def measure(page: Page, others: list[str], server: psutil.Process) -> None:
    stop, moves, edits = threading.Event(), [], []
    with ThreadPoolExecutor(len(others)) as pool:
        running = [pool.submit(keep_marking, link, stop, PAUSE) for link in others]
        for _ in range(MOVES):
            page.keyboard.press("1")
            time.sleep(PAUSE / 5)
            moves.append(timed(page, "Enter", "answer"))
        stop.set()
        report("The next answer, on the screen", moves)
        report("Saving a mark and fetching the next", [t for r in running for t in r.result()])
        before = sum(server.cpu_times()[:2])
        flat_out = pool.map(lambda link: keep_marking(link, threading.Event(), 0), others)
        report("The same, with no pause", times := [t for each in flat_out for t in each])
        cpu = 1e3 * (sum(server.cpu_times()[:2]) - before) / len(times)
        print(f"The server's CPU for one such mark and move: {cpu:.1f} ms")
    for number in range(EDITS):
        for key in ("e", "1", str(2 + number % 2)):
            page.keyboard.press(key)
        edits.append(timed(page, "Enter", "toast"))
    report(f"Editing an item ({page.locator('#toast').inner_text()})", edits)


def main() -> None:
    if not (chromium := shutil.which("chromium")):
        raise SystemExit("This needs chromium on PATH.")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        invent_term(Path(scratch))
        invited = [f"--invite=Marker {number}" for number in range(1, MARKERS)]
        command = [sys.executable, "-m", "autograder", "mark", "essay", "--port=0", *invited]
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE, text=True) as server:
            try:
                own, *others = (server.stdout.readline().split()[-1] for _ in range(MARKERS))
                print(f"Starting, for {STUDENTS:,} students: {time.perf_counter() - start:.1f} s")
                page = playwright.chromium.launch(executable_path=chromium).new_page()
                page.goto(own)
                page.wait_for_selector("main:visible")
                measure(page, others, psutil.Process(server.pid))
            finally:
                server.terminate()
                server.communicate()


if __name__ == "__main__":
    main()
