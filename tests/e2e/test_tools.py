"""The benchmarks that need no description."""

import json
import sqlite3
import sys
import unittest
from pathlib import Path

from harness import PROGRAM, REAL_CAPTURES, Case
from test_sweeps import TableCase

REAL_RESULTS = REAL_CAPTURES.parent / "results"


def serving(rate=700, completed=200, failed="Failed requests:     0", concurrency=8, p99=90):
    return f"""Waiting for endpoint to become up in 600 seconds
100%|██████████| 200/200 [00:17<00:00, 11.3it/s]
============ Serving Benchmark Result ============
Successful requests:     {completed}
{failed}
Maximum request concurrency:     {concurrency}
Benchmark duration (s):     17.70
Output token throughput (tok/s):     {rate}
Peak output token throughput (tok/s):     900.00
---------------Time to First Token----------------
Median TTFT (ms):     50.00
P99 TTFT (ms):     {p99}
Median ITL (ms):     0.00
==================================================
"""


def llama_table(*rows):
    return ("ggml_init: found 1 device\n"
            "| model | size | backend | ngl | fa | test | t/s |\n|--|--:|--|--:|--:|--:|--:|\n"
            + "".join(f"| m 1B | 1 GiB | ROCm | 99 | {fa} | tg128 | {rate} ± 0.11 |\n" for fa, rate in rows)
            + "\nbuild: abc1234 (1)\n")


def llama_json(*rows, gpu="A"):
    return "backend: found 1 device\n" + json.dumps(
        [{"model_type": "m", "gpu_info": gpu, "n_ubatch": ubatch, "n_prompt": 512, "n_gen": 0, "avg_ts": rate}
         for ubatch, rate in rows], indent=1)


def nvbench_tables(time):
    return ("# Benchmark Results\n\n## copy\n\n### [0] A GPU\n\n"
            "| Elements | Samples | CPU Time | Noise | GPU Time | Noise |\n|---|---|---|---|---|---|\n"
            f"| 2^6 = 64 | 78x | 6.4 ms | 0.14% | {time} | 0.12% |\n")


def nvbench_json(seconds):
    summaries = [{"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": str(seconds)}]}]
    return json.dumps({"devices": [{"id": 0, "name": "A GPU"}], "benchmarks": [{"name": "copy", "states": [
        {"name": "Device=0 Elements=2^6", "device": 0, "summaries": summaries},
        {"name": "Device=0 Elements=2^7", "device": 0, "is_skipped": True, "skip_reason": "too large"}]}]})


class ServingTest(TableCase):
    def test_throughput_and_latencies_are_rows(self):
        row = self.compare(serving(), serving(350), code=1)
        self.assertEqual({metric["name"]: metric["status"] for metric in row["metrics"]},
                         {"output throughput": "regressed", "median TTFT": "pass", "P99 TTFT": "pass"})

    def test_a_tail_has_a_wider_tolerance(self):
        self.compare(serving(), serving(p99=99), code=0)
        self.compare(serving(), serving(p99=120), code=1)

    def test_failed_requests_are_an_error(self):
        failing = serving(900, 150, "Failed requests: 50")
        self.assertIn("50 of 200 requests failed", self.compare(serving(), failing, code=1)["reason"])
        self.assertEqual(self.check(serving(), failing, 1)["status"], "error")

    def test_fewer_successes_are_an_error_where_failures_are_not_counted(self):
        for judge in (self.check, lambda base, new, code: self.compare(base, new, code=code)):
            row = judge(serving(failed="Backend: sglang"), serving(900, 150, "Backend: sglang"), 1)
            self.assertIn("only 150 requests succeeded, and 200 before", row["reason"])

    def test_appended_results_are_told_apart_by_their_settings(self):
        def lines(*results):
            return "".join(json.dumps({"backend": "sglang", "max_concurrency": concurrency, "completed": 9,
                                       "output_throughput": rate}) + "\n" for concurrency, rate in results)
        row = self.compare(lines((1, 50), (8, 300)), lines((8, 200), (1, 50)), code=1)
        self.assertIn("`output throughput max_concurrency=8` is 33.3% slower", row["reason"])

    def test_other_settings_are_named(self):
        self.assertIn("max_concurrency was '8' and is '64'",
                      self.compare(serving(), serving(concurrency=64), code=3)["reason"])

    def test_latency_and_throughput_are_read_printed_or_saved(self):
        latency = "Avg latency: 0.5 seconds\n10% percentile latency: 0.4 seconds\n"
        self.compare(latency, json.dumps({"avg_latency": 0.6, "latencies": [0.6]}), code=1)
        throughput = "Throughput: 5.00 requests/s, 2000.00 total tokens/s, 900.00 output tokens/s\n"
        self.compare(throughput, json.dumps({"total_num_tokens": 9, "tokens_per_second": 1500}), code=1)


class ToolTest(TableCase):
    def test_llama_benchs_table(self):
        row = self.compare(llama_table((0, 50), (1, 60)), llama_table((0, 50), (1, 50)), code=1)
        self.assertIn("`m 1B tg128 flash_attn=1` is 16.7% slower", row["reason"])

    def test_a_sweep_that_grows_keeps_its_old_rows(self):
        base, new = llama_json((512, 1200)), llama_json((1024, 1200), (512, 900))
        self.assertAlmostEqual(self.compare(base, new, code=1)["change"], -0.25)
        self.assertEqual(self.check(base, base, 0)["status"], "pass")
        self.gate("baseline", "update")
        self.write("out.txt", new)
        self.assertAlmostEqual(self.result("check", code=1)["change"], -0.25)

    def test_files_with_other_settings_or_gpus_are_not_compared(self):
        for new, text in [(llama_json((128, 900)), "n_ubatch was '512' and is '128'"),
                          (llama_json((512, 900), gpu="B"), "GPU was 'A' and is 'B'")]:
            self.assertIn(text, self.compare(llama_json((512, 1200)), new, code=3)["reason"])

    def test_a_default_that_the_change_alters_is_judged_and_named(self):
        self.check(llama_json((512, 1200)), llama_json((128, 900)), 1)
        self.assertIn("n_ubatch was '512' and is '128'", self.output("report.md").split("<details>")[0])

    def test_nvbench_printed_or_saved(self):
        self.assertAlmostEqual(self.compare(nvbench_tables("900.000 us"), nvbench_json(0.0018),
                                            code=1)["change"], -0.5)

    def test_benchmarks_of_one_name_stay_apart(self):
        def console(*times):
            return "Benchmark   Time   CPU   Iterations\n" + "".join(f"BM_a  {t} ns  {t} ns  9\n"
                                                                     for t in times)

        def saved(*times):
            return json.dumps({"context": {}, "benchmarks": [
                {"name": "BM_a", "family_index": n, "run_type": "iteration",
                 "real_time": t} for n, t in enumerate(times)]})
        for layout in (console, saved):
            self.assertIn("`BM_a #3` is 10× slower",
                          self.compare(layout(5, 50, 500), layout(5, 50, 5000), code=1)["reason"])

    def test_a_file_that_is_recognized_but_not_read_says_what_to_record(self):
        for name, table in [("nsight.sqlite", "StringIds"), ("analysis.db", "compute_workload")]:
            with sqlite3.connect(self.new / name) as database:
                database.execute(f"CREATE TABLE {table} (id)")
        for name in ("host.xplane.pb", "1_results.pftrace", "a.nsys-rep"):
            (self.new / name).write_bytes(b"\n\x00\x01")
        for name, remedy in [("host.xplane.pb", "trace.json.gz"),
                             ("1_results.pftrace", "--output-format csv"),
                             ("a.nsys-rep", "nsys stats"), ("nsight.sqlite", "nsys stats"),
                             ("analysis.db", "pmc_perf.csv")]:
            self.assert_has(self.gate("summarize", name, code=2).stderr, "does not read", remedy)


class RealProgramTest(Case):
    """Each program reports times that its source gives, so that no test is timed."""

    def check_branch(self, file, source, *command):
        self.write(".gitignore", "__pycache__\n.benchmarks\n.pytest_cache\n")
        self.write(file, source.replace("PLANTED", "2"))
        self.commit()
        self.git("checkout", "-b", "topic")
        self.write(file, source.replace("PLANTED", "3"))
        self.commit()
        report = self.json("check", "--base-ref", "main", "--", *command, code=1)
        return {row["name"]: row["status"] for row in report["workloads"][0]["metrics"]}

    def test_pytest_benchmark(self):
        source = """
            import pytest
            now = 0.0
            def clock():
                global now
                now += 1e-9
                return now
            def spend(seconds):
                global now
                now += seconds
            @pytest.mark.benchmark(timer=clock, max_time=0.02)
            @pytest.mark.parametrize("size", ["small", "large"])
            def test_gemm(benchmark, size):
                benchmark(spend, 0.001 if size == "small" else PLANTED / 1000)
            """
        self.assertEqual(self.check_branch("test_speed.py", source, sys.executable, "-m", "pytest", "-q"),
                         {"test_gemm[small]": "pass", "test_gemm[large]": "regressed"})

    def test_google_benchmark(self):
        program = Path(PROGRAM).with_name("sample_benchmark")
        rows = self.check_branch("bench.sh", f"MILLISECONDS=PLANTED {program} --benchmark_repetitions=2",
                                 "sh", "bench.sh")
        self.assertEqual(rows, {"fixed/2/iterations:3/manual_time": "pass",
                                "chosen/iterations:3/manual_time": "regressed"})


@unittest.skipUnless(REAL_RESULTS.is_dir(), f"{REAL_RESULTS} is absent")
class RealResultsTest(Case):
    def rows(self, path):
        return self.json("summarize", REAL_RESULTS / path)["metrics"]

    def test_nvbench(self):
        row = self.result("compare", REAL_RESULTS / "nvbench/ref.json.gz",
                          REAL_RESULTS / "nvbench/cmp.json.gz")
        self.assertEqual((len(self.rows("nvbench/ref.json.gz")), row["sweep"]["rows"]), (126, 88))

    def test_pytest_benchmark(self):
        self.assertEqual([row["better"] for row in self.rows("pytest-benchmark/lagom.json")], ["lower"] * 4)

    def test_vllm_latency(self):
        files = [REAL_RESULTS / f"vllm-latency/mem0.{n}.json" for n in (8, 9)]
        self.gate("compare", *files)
        self.gate("compare", *reversed(files))
        self.assertEqual(self.rows("vllm-latency/mem0.8.log"), self.rows("vllm-latency/mem0.8.json"))
        self.assertIn("`average latency`",
                      self.gate("init", "--", "cat", REAL_RESULTS / "vllm-latency/mem0.8.log").stdout)
