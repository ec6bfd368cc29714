#!/usr/bin/env python3
"""Prints the tables under "Many kernels" in docs/performance.md.

usage: bench/kernels.py [KERNELS]      default 50000; each figure is also taken at a tenth of that
"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

from timing import PROGRAM, Command, Cost

HEADER = ("Kind,Agent_Id,Queue_Id,Kernel_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp,"
          "Private_Segment_Size,Group_Segment_Size,Workgroup_Size_X,Workgroup_Size_Y,"
          "Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z\n")
ITERATIONS = 3
Naming = Callable[[int, int], str]


def letters(number: int) -> str:
    return "".join(chr(ord("a") + number // 26**place % 26) for place in range(5))


def instance(i: int, side: int) -> str:
    return f"void ck::gemm<{('float', 'half')[side]}, {i}>(float const*, float*, int)"


def tile(i: int, side: int) -> str:
    return (f"Cijk_Ailk_Bljk_HHS_BH_Bias_HAS_SAV_UserArgs_MT{i % 250}x{i // 250}x{32 << side}_MI16x16x1_"
            f"SN_LDSB{side}_AFC1_AFEM1_ASEM1_CLR1_GRVWA8_GRVWB8_GSU{i % 4}_ISA942_WG32_8_1")


# The name of kernel i on the base (side 0) and on the new side (side 1).
NAMINGS: dict[str, Naming] = {
    "The same names": lambda i, side: instance(i, 0),
    "A template argument changed": instance,
    "Triton's numbers shifted": lambda i, side: f"triton_poi_fused_add_mul_{i + side}",
    "Other Tensile tiles": tile,
    "Unrelated names": lambda i, side: letters(2 * i + side),
    "Unrelated but for one word": lambda i, side: f"{letters(2 * i + side)}_reduce",
}


def write_trace(path: Path, kernels: int, naming: Naming, side: int, shapes: int = 1) -> None:
    """Each call's time has 1% of noise."""
    noise = random.Random(side)
    now = 1_000_000
    path.parent.mkdir(exist_ok=True)
    with open(path, "w") as file:
        file.write(HEADER)
        for call in range(ITERATIONS * kernels * shapes):
            i, shape = divmod(call % (kernels * shapes), shapes)
            end = now + round((1000 + i * 7919 % 9000) * noise.uniform(0.99, 1.01))
            file.write(f'KERNEL_DISPATCH,2,1,1,"{naming(i, side)}",{call + 1},{now},{end},0,0,256,1,1,'
                       f"{256 * (1 + i % 50 + shape)},1,1\n")
            now = end + 100


def cpu_cost(arguments: Command, folder: Path) -> Cost:
    """The CPU time and the peak memory of a command, which must not fail."""
    process = subprocess.Popen([PROGRAM, *arguments], cwd=folder, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 3):  # Sides that share no kernel are inconclusive.
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def write_suite(folder: Path, workloads: int) -> None:
    (folder / "kernelgate.yaml").write_text(
        f"version: 1\nworkloads: [{{name: w, matrix: {{i: {list(range(workloads))}}}, profiler: files, "
        "command: 'cp 1_kernel_trace.csv $KERNELGATE_CAPTURE_DIR'}]\n")


def compare_cost(folder: Path, kernels: int, naming: Naming, shapes: int = 1) -> Cost:
    for side in (0, 1):
        write_trace(folder / str(side) / "1_kernel_trace.csv", kernels, naming, side, shapes)
    return cpu_cost(["compare", "0", "1", "--out", "out"], folder)


def print_row(title: str, small: Cost, large: Cost) -> None:
    print(f"| {title} | {small} | {large} | {large.seconds / small.seconds:.1f}× |", flush=True)


def print_comparisons(folder: Path, kernels: int) -> None:
    print(f"| `compare --out` | {kernels // 10:,} kernels | {kernels:,} kernels | Ratio |\n"
          "| --- | ---: | ---: | ---: |")
    for title, naming in NAMINGS.items():
        print_row(title, *(compare_cost(folder, count, naming) for count in (kernels // 10, kernels)))
    print_row("As many launch shapes, of 10 kernels",
              *(compare_cost(folder, 10, instance, count // 10) for count in (kernels // 10, kernels)))


def print_jobs(folder: Path, kernels: int) -> None:
    jobs = {"baseline update": ["baseline", "update", "--executions", "3"], "check": ["check"],
            "merge": ["merge", "kernelgate-out/report.json", "--out", "merged"],
            "compare": ["compare", "kernelgate-out/run.json", "kernelgate-out/run.json"]}
    columns = []
    for workloads, each in ((1, kernels), (42, 1200)):
        place = folder / str(workloads)
        write_trace(place / "1_kernel_trace.csv", each, instance, 0)
        write_suite(place, workloads)
        columns.append([cpu_cost(arguments, place) for arguments in jobs.values()])
    print(f"\n| Command | 1 workload of {kernels:,} kernels | 42 workloads of 1,200 |\n"
          "| --- | ---: | ---: |")
    for title, one, many in zip(jobs, *columns):
        print(f"| `{title}` | {one} | {many} |")


def main() -> None:
    kernels = int(sys.argv[1]) if len(sys.argv) > 1 else 50_000
    for table in (print_comparisons, print_jobs):
        with tempfile.TemporaryDirectory() as folder:
            table(Path(folder), kernels)


if __name__ == "__main__":
    main()
