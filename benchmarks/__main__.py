"""Run every benchmark but the soak. Each module also runs alone."""

import subprocess
import sys

NAMES = """peers floor tables commands notebooks gradebook pages marking student diagnosis returning
    similar"""

for name in NAMES.split():
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
