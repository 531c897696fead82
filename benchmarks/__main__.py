"""Run every benchmark but the soak. Each module also runs alone."""

import subprocess
import sys

for name in ("peers", "commands", "notebooks", "gradebook", "pages", "returning", "student"):
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
