"""Times whole processes."""

import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple, Sequence

BUILD = Path(os.environ.get("BUILD_DIR", Path(__file__).resolve().parent.parent / "build")).resolve()
PROGRAM = BUILD / "kernelgate"
TURNS = 5
Command = Sequence[str | Path]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def cost_of(command: Command, folder: Path) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def typical(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs),
                max(cost.megabytes for cost in costs))


def in_turns(commands: Sequence[Command], folder: Path) -> list[Cost]:
    """Each command's median time and peak memory. Taking turns spreads the machine's moods."""
    costs = [[cost_of(command, folder) for command in commands] for _ in range(TURNS)]
    return [typical(column) for column in zip(*costs)]
