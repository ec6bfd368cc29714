"""Against captures that other people recorded on AMD GPUs, where those are at hand."""

import collections
import csv
import itertools
import sqlite3

from harness import REAL_CAPTURES, Case, needs_real_captures

CSV = REAL_CAPTURES / "rocprofv3-csv"
QWEN = CSV / "sllm-qwen35-9b-aa"


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def regressed(row):
    return [kernel["name"] for kernel in row["kernels"] if kernel["status"] == "regressed"]


@needs_real_captures
class RealSummaryTest(Case):
    def test_the_profilers_own_figures(self):
        traces = [trace for trace in CSV.rglob("*_kernel_trace.csv")
                  if trace.with_name(trace.name.replace("_trace", "_stats")).exists()]
        self.assertGreaterEqual(len(traces), 5)
        for trace in traces:
            with self.subTest(trace):
                kernels = {k["name"]: k for k in self.json("summarize", trace)["kernels"]}
                for row in rows_of(trace.with_name(trace.name.replace("_trace", "_stats"))):
                    kernel = kernels.pop(row["Name"])
                    self.assertEqual([kernel[k] for k in ("calls", "total_ns", "min_ns", "max_ns")],
                                     [int(row[k]) for k in ("Calls", "TotalDurationNs", "MinNs",
                                                            "MaxNs")])
                    self.assertAlmostEqual(kernel["stddev_ns"], float(row["StdDev"]),
                                           delta=float(row["StdDev"]) / 1000)
                self.assertEqual(kernels, {})

    def test_rocpd(self):
        (file,) = (REAL_CAPTURES / "rocpd/flydsl").glob("*.db")
        database = sqlite3.connect(f"file:{file}?immutable=1", uri=True)
        self.addCleanup(database.close)
        expected = database.execute("SELECT name, total_calls, total_duration FROM top_kernels")
        self.assertEqual([(k["name"], k["calls"], k["total_ns"] / 1000)
                          for k in self.json("summarize", file)["kernels"]], expected.fetchall())

    def test_json(self):
        summary = self.json("summarize", REAL_CAPTURES / "rocprofv3-json/tracelens")
        self.assertEqual(sum(kernel["calls"] for kernel in summary["kernels"]), 43_915)

    def test_captures_without_readable_dispatches_are_refused(self):
        for capture in ("rocprofv3-json/flydsl-flash-attn", "rocpd/babeltrace-plugin"):
            with self.subTest(capture):
                self.gate("summarize", REAL_CAPTURES / capture, code=2)

    def test_the_steady_iteration_without_markers(self):
        summary = self.json("summarize", QWEN / "capture-v6", "--window", "steady")
        self.assertEqual((summary["iterations"], summary["dispatches"]), (12, 12 * 928))
        self.assertEqual([device["arch"] for device in summary["devices"]], ["gfx1201"])

    def test_counters(self):
        for file in CSV.rglob("*counter_collection.csv"):
            with self.subTest(file):
                rows = rows_of(file)
                inspection = self.json("inspect", file, "--kernel", rows[-1]["Kernel_Name"])
                values = collections.defaultdict(list)
                for row in rows:
                    if row["Kernel_Name"] == rows[-1]["Kernel_Name"]:
                        values[row["Counter_Name"]].append(float(row["Counter_Value"]))
                self.assertEqual([counter["name"] for counter in inspection["counters"]],
                                 sorted(values))
                for counter in inspection["counters"]:
                    total = sum(values[counter["name"]])
                    self.assertAlmostEqual(counter["new"] * counter["new_calls"], total,
                                           delta=total / 1e9)

    def test_pc_samples(self):
        for file in (REAL_CAPTURES / "pc-sampling").rglob("*.csv"):
            with self.subTest(file):
                rows, listing = rows_of(file), self.json("inspect", file)["listings"][0]["new"]
                self.assertEqual({(i["text"], i["source"] or ""): i["samples"] for i in listing},
                                 collections.Counter((r["Instruction"], r["Instruction_Comment"])
                                                     for r in rows))
                self.assertEqual(sum(i["stalled"] for i in listing),
                                 sum(r.get("Wave_Issued_Instruction") == "0" for r in rows))

    def test_thread_traces(self):
        for file in (REAL_CAPTURES / "att").rglob("*.csv"):
            with self.subTest(file):
                listing = self.json("inspect", file)["listings"][0]["new"]
                self.assertEqual([(i["text"], i["latency"], i["stalled"]) for i in listing],
                                 [(r["Instruction"], int(r["Latency"]), int(r["Stall"]))
                                  for r in rows_of(file) if not r["Instruction"].startswith(";")])


@needs_real_captures
class RealVerdictTest(Case):
    def test_pairs_with_no_change_pass(self):
        pairs = list(itertools.permutations(sorted(QWEN.iterdir()), 2))
        pairs += itertools.permutations((CSV / "flydsl-flash-attn").iterdir())
        pairs += [(CSV / "sllm-attn-redesign/before", CSV / "sllm-attn-redesign/after")]
        for base, new in pairs:
            with self.subTest(base=base, new=new):
                self.assertEqual(self.result("compare", base, new)["status"], "pass")

    def test_a_slower_llama_cpp_kernel_is_named(self):
        high, low = sorted((CSV / "kuzco-llamacpp").iterdir())
        self.assertIn("tmac_gemv_fused_glu",
                      regressed(self.result("compare", high, low, code=1))[0])

    def test_a_slower_attention_kernel_is_named(self):
        decode = CSV / "sllm-attn-decode"
        row = self.result("compare", decode / "default", decode / "shared-fallback", code=1)
        self.assertEqual(regressed(row), ["ullm_paged_decode_attn_f32_kernel"])

    def test_a_slower_gemm_is_followed_through_its_new_name(self):
        tiles = CSV / "microllm-history/077-data/profile"
        top = self.result("compare", tiles / "after", tiles / "before", code=1)["kernels"][0]
        self.assertEqual((top["name"][:5], top["renamed_from"][:5], top["status"]),
                         ("Cijk_", "Cijk_", "regressed"))

    def test_a_fusion_is_followed(self):
        after, before = sorted((CSV / "microllm-history/016-data").iterdir())
        row = self.result("compare", before, after)
        self.assertEqual([k["lineage"] for k in row["kernels"] if k["renamed_from"]], ["fused"])

    def test_renames_are_followed(self):
        after, before = sorted((CSV / "microllm-history/065-data").iterdir())
        row = self.result("compare", before, after)
        self.assertEqual([k["lineage"] for k in row["kernels"] if k["renamed_from"]],
                         ["renamed"] * 2)


@needs_real_captures
class RealEditedTest(Case):
    """Changes of known size, made to one execution and compared with another."""

    def setUp(self):
        super().setUp()
        self.rows = sorted(rows_of(next((QWEN / "capture-v8").glob("*kernel_trace.csv"))),
                           key=lambda row: int(row["Dispatch_Id"]))

    def compare(self, dispatches, code):
        """`dispatches` are (row, factor on its duration), laid end to end."""
        now = 1000
        with open(self.new / "edited.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, self.rows[0].keys())
            writer.writeheader()
            for number, (row, factor) in enumerate(dispatches, 1):
                ns = round((int(row["End_Timestamp"]) - int(row["Start_Timestamp"])) * factor)
                writer.writerow({**row, "Dispatch_Id": number, "Start_Timestamp": now,
                                 "End_Timestamp": now + ns})
                now += ns + 2000
        return self.result("compare", QWEN / "capture-v7", "edited.csv", code=code)

    def test_the_edited_kernel_comes_first_with_its_cause(self):
        kernels = self.json("summarize", QWEN / "capture-v8")["kernels"]
        large = [kernel["name"] for kernel in kernels if kernel["share"] >= 0.05]
        self.assertEqual(len(large), 3)
        for name, (cause, factors) in itertools.product(large, [("slower_calls_ns", [1.25]),
                                                                ("more_calls_ns", [1, 1])]):
            with self.subTest(name, cause=cause):
                row = self.compare([(r, f) for r in self.rows
                                    for f in (factors if r["Kernel_Name"] == name else [1])], 1)
                top = row["kernels"][0]
                self.assertEqual((top["name"], regressed(row)), (name, [name]))
                self.assertGreater(top[cause], 0.9 * top["delta_ns"])

    def test_a_tuning_prelude_changes_nothing(self):
        gemm = next(row for row in self.rows if "gemm" in row["Kernel_Name"])
        prelude = [(gemm, factor) for factor in (3, 2, 1) for _ in range(201)]
        self.assertEqual(self.compare(prelude + [(row, 1) for row in self.rows], 0)["status"], "pass")

    def test_more_iterations_change_nothing(self):
        plain = [(row, 1) for row in self.rows]
        self.assertEqual(self.compare(plain + plain[-2 * 928:], 0)["status"], "pass")
