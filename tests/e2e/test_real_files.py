"""Every real capture is read with the figures that a plain reading gives, or refused for cause."""

import csv
import decimal
import gzip
import json
import re
import shutil
import sqlite3
import statistics

from harness import REAL_CAPTURES, Case, needs_real_captures

REFUSALS = {
    r"\.(md|tsv)$|/code\.json|summary\.txt": "unknown format|does not read",
    r"^(att|pc-sampling)/": "`kernelgate inspect` reads",
    r"cpu_only": "host events",
    r"babeltrace": "unknown schema",
    r"rocprofv3-json/flydsl": "no dispatches",
    r"rocprof-v1/kuzco|5bec9f6/counter|kernel_names": "without times",
    r"rocprof-v1/.*\.db": "repeats its CSV",
    r"agent_info": "agents",
    r"copy_(trace|stats)": "cop(y|ies)",
    r"(allocation|scratch_memory)_trace": "allocations",
    r"(api|domain|hip|allocation)_stats": "statistics of API calls",
    r"(api|hip|compile|runtime|rccl)_trace|python_bindings|rocpd-to-csv": "markers or API calls",
}


def content(file):
    return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


def first(row, *keys):
    return next(row[key] for key in keys if key in row)


def csv_totals(file):
    rows = [row for row in csv.DictReader(file.read_text("utf-8-sig").splitlines())
            if "<barrier packet>" not in row.values()]
    if "Calls" in rows[0]:
        return sum(int(r["Calls"]) for r in rows), sum(int(r["TotalDurationNs"]) for r in rows)
    if "Counter_Name" in rows[0]:
        rows = {row["Dispatch_Id"]: row for row in rows}.values()
    return len(rows), sum(int(decimal.Decimal(first(row, "End_Timestamp", "EndNs")))
                          - int(decimal.Decimal(first(row, "Start_Timestamp", "BeginNs")))
                          for row in rows)


def json_times(file):
    data = json.loads(content(file), parse_float=decimal.Decimal, strict=False)
    if "rocprofiler-sdk-tool" in data:
        return [d["end_timestamp"] - d["start_timestamp"]
                for d in data["rocprofiler-sdk-tool"][0]["buffer_records"]["kernel_dispatch"]]
    if "rocprof-v1" in file.parts:
        return [int(e["args"]["DurationNs"]) for e in data["traceEvents"]
                if "KernelName" in e.get("args", {})]
    return [round(e["dur"] * 1000) for e in data["traceEvents"] if e.get("ph") == "X"
            and e.get("cat", "").lower() == "kernel" and not e["name"].startswith("Mem")]


def database_totals(file):
    database = sqlite3.connect(file)
    try:
        return database.execute(
            'SELECT count(*), sum("end" - start) FROM '
            + ("op WHERE opType IN ('KernelExecution', 'Task') AND description != ''"
               if ".rpd" in file.name else "kernels")).fetchone()
    finally:
        database.close()


def result_values(file):
    if file.suffix == ".txt":
        return [float(re.search(r"Rate: ([\d.]+)", file.read_text())[1])]
    if "llama-bench" in file.parts:
        text = file.read_text()
        rows = map(json.loads, text.splitlines()) if file.suffix == ".jsonl" else json.loads(text)
        return [row["avg_ts"] for row in rows]
    times = {}
    for row in json.loads(file.read_text())["benchmarks"]:
        if not row["name"].endswith(("_mean", "_median", "_stddev")):
            times.setdefault(row["name"], []).append(row["real_time"])
    return [statistics.median(values) for values in times.values()]


@needs_real_captures
class RealFilesTest(Case):
    def check(self, file, name):
        alone = self.new / file.name  # Away from its siblings, which would be read in its place.
        alone.write_bytes(content(file))
        causes = [cause for pattern, cause in REFUSALS.items() if re.search(pattern, name)]
        if causes:
            return self.assertRegex(self.gate("summarize", alone, code=2).stderr, causes[0])
        summary = self.json("summarize", shutil.copyfile(file, self.base / "capture"))
        if name.startswith(("google", "llama", "migraphx")):
            for row, value in zip(summary["metrics"], result_values(file), strict=True):
                self.assertAlmostEqual(statistics.median(row["values"]), value, delta=value / 1e9)
        elif ".json" in name:
            times = json_times(file)
            self.assertEqual((summary["dispatches"], summary["kernel_ns"]), (len(times), sum(times)))
        else:
            self.assertEqual((summary["dispatches"], summary["kernel_ns"]),
                             csv_totals(file) if ".csv" in name else database_totals(alone))
        for kernel in summary["kernels"]:
            self.assertNotRegex(kernel["name"], r"\.kd[\])]?$")

    def test_every_file(self):
        files = [file for file in REAL_CAPTURES.rglob("*") if file.is_file()]
        self.assertGreater(len(files), 200)
        for file in files:
            with self.subTest(name := str(file.relative_to(REAL_CAPTURES))):
                self.check(file, name)
            (self.new / file.name).unlink()

    def test_waiting_is_told_from_work_on_four_ranks(self):
        summary = self.json("summarize", REAL_CAPTURES / "chrome-trace/hpctraining-rccl")
        self.assertEqual([(round((d["kernel_ns"] - d["wait_ns"]) / 1e6, 1), round(d["wait_ns"] / 1e6))
                          for d in summary["devices"]], [(3.6, 61), (3.6, 43), (3.6, 46), (3.6, 0)])
        self.assertEqual(summary["balance"]["awaited_rank"], 3)
