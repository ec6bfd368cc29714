#!/usr/bin/env python3
"""Prints the reading table of docs/performance.md. Run it with a Python that has DuckDB."""

import argparse
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

from timing import BUILD, PROGRAM, Command, in_turns

PEERS = {
    "DuckDB": "import duckdb, sys; duckdb.execute('SELECT Kernel_Name, count(*), "
              "sum(End_Timestamp - Start_Timestamp), median(End_Timestamp - Start_Timestamp) "
              "FROM read_csv(?) GROUP BY 1', [sys.argv[1]]).fetchall()",
    "`top_kernels`": "import sqlite3, sys; "
                     "sqlite3.connect(sys.argv[1]).execute('SELECT * FROM top_kernels').fetchall()",
    "`json.load`": "import json, os, sys; data = json.load(open(sys.argv[1])); os._exit(0)",
}


def made(kind: str, dispatches: int, *more: str) -> Callable[[Path], Path]:
    return lambda folder: Path(subprocess.check_output(
        [BUILD / "make_capture", kind, str(dispatches), folder, *more], text=True).strip())


def grown(real: Path, dispatches: int, folder: Path) -> Path:
    """A copy of a real rocpd file, views and all, with its dispatches repeated."""
    file = Path(shutil.copyfile(real, folder / "1_results.db"))
    database = sqlite3.connect(file)
    (table,) = database.execute("SELECT name FROM sqlite_master WHERE type = 'table' "
                                "AND name LIKE 'rocpd_kernel_dispatch%'").fetchone()
    columns = [column[1] for column in database.execute(f"PRAGMA table_info({table})")]
    while True:
        rows, span = database.execute(
            f'SELECT count(*), max("end") - min(start) FROM {table}').fetchone()
        if rows >= dispatches:
            break
        later = {"id": "NULL", "dispatch_id": f"dispatch_id + {rows}",
                 "start": f"start + {span}", "end": f'"end" + {span} + abs(random() % 500)'}
        database.execute(f"INSERT INTO {table} SELECT {', '.join(later.get(c, c) for c in columns)}"
                         f" FROM {table} LIMIT {dispatches - rows}")
    database.commit()
    database.close()
    return file


def row(title: str, dispatches: int, write: Callable[[Path], Path], peer: str = "") -> None:
    with tempfile.TemporaryDirectory() as name:
        file = write(Path(name))
        commands: list[Command] = [[PROGRAM, "summarize", "--format", "json", file]]
        if peer:
            commands.append([sys.executable, "-c", PEERS[peer], file])
        ours, *theirs = in_turns(commands, Path(name))
        beside = [f"{peer}: {theirs[0]}", f"{theirs[0].seconds / ours.seconds:.1f}×"] if peer else []
        cells = [title, f"{dispatches:,}", f"{file.stat().st_size / 1e6:,.0f} MB", str(ours),
                 f"{dispatches * 48 / 2**20 + 64:.0f} MB", *(beside or ["", ""])]
        print("|", " | ".join(cells), "|", flush=True)


def overhead() -> None:
    executions = 500
    with tempfile.TemporaryDirectory() as name:
        (Path(name) / "kernelgate.yaml").write_text(
            "version: 1\nworkloads: [{name: w, profiler: none, rate: wall, command: [/bin/true]}]")
        loop = f"for i in $(seq {executions}); do /bin/true; done"
        ours, shell = in_turns([["sh", "-c", f'"$0" run --executions {executions} 2>&1', PROGRAM],
                                ["sh", "-c", loop]], Path(name))
    print(f"\nAn execution of /bin/true: {ours.seconds / executions * 1e3:.1f} ms; "
          f"in a shell loop {shell.seconds / executions * 1e3:.1f} ms.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rocpd", type=Path, help="a real rocpd file, for its views")
    options = parser.parse_args()
    print("| Capture | Dispatches | Size | `summarize` | Memory allowed | Peer | Ratio |\n"
          "| --- | ---: | ---: | ---: | ---: | --- | ---: |")
    row("CSV", 300_000, made("csv", 300_000), "DuckDB")
    row("CSV", 3_000_000, made("csv", 3_000_000), "DuckDB")
    row("CSV, shuffled", 3_000_000, made("csv", 3_000_000, "shuffled"), "DuckDB")
    if options.rocpd:
        row("rocpd", 10**6, lambda folder: grown(options.rocpd, 10**6, folder), "`top_kernels`")
    row("rocprofv3 JSON", 500_000, made("json", 500_000), "`json.load`")
    row("PyTorch trace", 200_000, made("chrome", 200_000), "`json.load`")
    row("PyTorch trace", 4_500_000, made("chrome", 4_500_000))
    overhead()


if __name__ == "__main__":
    main()
