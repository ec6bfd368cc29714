"""How the cost of comparing tables grows with their rows. usage: rows.py KERNELGATE"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path


def cpu_seconds(command: list[str], folder: Path) -> float:
    """The least of three runs."""
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    times = []
    for _ in range(3):
        before = spent()
        done = subprocess.run(command, cwd=folder, capture_output=True)
        if done.returncode != 1:
            sys.exit(f"expected a regression: {done.stderr.decode()}")
        times.append(spent() - before)
    return min(times)


def costs(program: str, rows: int) -> list[float]:
    with tempfile.TemporaryDirectory() as name:
        for side, factor in (("base", 1), ("new", 1.5)):
            Path(name, side).mkdir()
            Path(name, side, "out.csv").write_text("M,N,time_us\n" + "".join(
                f"{n % 10},{n // 10},{(100 + n) * (factor if n % 10 == 0 else 1)}\n" for n in range(rows)))
        commands = (["compare", "../base/out.csv", "out.csv", "--out", "report"],
                    ["check", "--seed", "1", "--base-dir", "../base", "--", "cat", "out.csv"])
        return [cpu_seconds([program, *command], Path(name, "new")) for command in commands]


if __name__ == "__main__":
    few, many = (costs(str(Path(sys.argv[1]).resolve()), rows) for rows in (1000, 10_000))
    print("| Command | 1,000 rows | 10,000 rows | Ratio |\n| --- | ---: | ---: | ---: |")
    for title, small, large in zip(("compare", "check"), few, many):
        print(f"| `{title}` | {small:.2f} s | {large:.2f} s | {large / small:.1f}× |")
