"""The cost of importing a long CSV history, beside Python's reading of it. usage: importing.py [ROWS]"""

import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

from timing import PROGRAM, cost_of

READ = "import csv; rows = list(csv.reader(open('history.csv')))"
WORKLOADS = 500


def main() -> None:
    rows = int(sys.argv[1]) if sys.argv[1:] else 500_000
    with tempfile.TemporaryDirectory() as name:
        with Path(name, "history.csv").open("w") as file:
            file.write("date,commit,workload,value,unit\n")
            for row in range(rows):
                night, workload = divmod(row, WORKLOADS)
                file.write(f"{date(2020, 1, 1) + timedelta(night)},{night:040x},model {workload},"
                           f"{100 + row % 7},items/s\n")
        first, again = (cost_of([PROGRAM, "history", "import", "history.csv"], Path(name)) for _ in range(2))
        peer = cost_of([sys.executable, "-c", READ], Path(name))
    print(f"| {rows:,} | {first} | {again} | {peer} |")


if __name__ == "__main__":
    main()
