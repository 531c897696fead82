"""Run every benchmark but the soak. Each module also runs alone."""

import subprocess
import sys

for name in (
    "peers",
    "tables",
    "commands",
    "notebooks",
    "gradebook",
    "pages",
    "student",
    "returning",
):
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
