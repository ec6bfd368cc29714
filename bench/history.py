#!/usr/bin/env python3
"""Prints the history's table of docs/performance.md.

usage: bench/history.py [RUNS...]      42 workloads of 100 kernels in each run
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from timing import BUILD, PROGRAM, cost_of, in_turns, typical

LOAD_RUN = "import json; json.load(open('run.json'))"
SCAN = ("import sqlite3; sqlite3.connect('kernelgate.db')"
        ".execute('SELECT kernel, sum(ns) FROM kernels GROUP BY kernel').fetchall()")


def measure(runs: int, folder: Path) -> list[str]:
    subprocess.run([BUILD / "make_history", folder, str(runs)], check=True)
    adding, loading = [], []
    for _ in range(21):
        with open(folder / "run.json", "a") as run:
            run.write("\n")  # It is another run now.
        adding.append(cost_of([PROGRAM, "history", "add", "run.json"], folder))
        loading.append(cost_of([sys.executable, "-c", LOAD_RUN], folder))
    (finding,) = in_turns(
        [[PROGRAM, "check", "--db", "kernelgate.db", "--target", "mi300x", "--dry-run"]], folder)
    building, scanning = in_turns([[PROGRAM, "dashboard", "--out", "site"],
                                   [sys.executable, "-c", SCAN]], folder)
    first_page = [*(folder / "site").glob("*.*"), folder / "site/kernelgate-data/overview.js"]
    return [f"{runs:,}", f"{(folder / 'kernelgate.db').stat().st_size / 1e6:.0f} MB",
            str(typical(adding)), f"{typical(loading).seconds:.2f} s", str(finding), str(building),
            f"{scanning.seconds:.1f} s",
            f"{sum(file.stat().st_size for file in first_page) / 1e3:.0f} kB"]


def main() -> None:
    print("| Runs | Database | `history add` | Python loads that run | 42 baselines | `dashboard` "
          "| SQLite sums the kernels | First page |\n" + "| ---: " * 8 + "|")
    for runs in sys.argv[1:] or ["110", "1095"]:
        with tempfile.TemporaryDirectory() as folder:
            print("|", " | ".join(measure(int(runs), Path(folder))), "|", flush=True)


if __name__ == "__main__":
    main()
