"""Made-up nightly runs."""

import json
import random
from datetime import datetime, timedelta

from harness import Case


def commit_of(night):
    return f"{night + 0xa000000:07x}".ljust(40, "0")


def date_of(night):
    return f"{datetime(2026, 1, 1) + timedelta(night):%Y-%m-%dT%H:%M:%SZ}"


class HistoryCase(Case):
    def setUp(self):
        super().setUp()
        self.random = random.Random(1)

    def workload(self, name="w", gemm=600, add=400, **more):
        kernels = [{"name": kernel, "calls": 1, "ns": ns * self.random.gauss(1, 0.003)}
                   for kernel, ns in (("gemm", gemm), ("add", add))]
        sample = {"outcome": "ok", "metrics": {"rate": 1e5 / sum(k["ns"] for k in kernels)},
                  "whole": {"window": "all", "kernels": kernels}}
        return {"id": name, "definition": {"command": "model"}, "samples": [sample],
                "metrics": [{"name": "rate", "unit": "items/s", "better": "higher"}], **more}

    def night(self, night, *workloads, **more):
        run = {"schema": 1, "kind": "run", "target": "gpu", "commit": commit_of(night),
               "date": date_of(night), "rocm": "7.0", "workloads": workloads or [self.workload()],
               "repository": "https://example.invalid/o/r", **more}
        return self.write(f"nights/{night:04}/run.json", json.dumps(run))

    def add(self, *arguments, code=0):
        return self.gate("history", "add", *(arguments or ["nights"]), code=code)

    def changes(self, *arguments, code=0):
        done = self.gate("history", "changes", "--format", "json", *arguments, code=code)
        return [c for c in json.loads(done.stdout)["changes"] if c["metric"] != "kernel_time"]

    def rows(self, *arguments):
        done = self.gate("history", "export", "--format", "json", *arguments)
        return sorted(json.loads(done.stdout)["rows"],
                      key=lambda row: (row["date"], row["workload"], json.dumps(row)))
