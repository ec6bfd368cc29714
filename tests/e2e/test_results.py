"""A workload's metrics, from its output and from benchmark results."""

import json
from pathlib import Path

from harness import PROGRAM, SAMPLES, Case


def benchmarks(**times):
    """A text stands for an error's message, which comes with a time of zero."""
    rows = [{"name": name, "run_type": "iteration", "time_unit": "us",
             **({"error_occurred": True, "error_message": time, "real_time": 0}
                if isinstance(time, str) else {"real_time": time, "rate": float("nan")})}
            for name, time in times.items()]
    return json.dumps({"context": {}, "benchmarks": rows})


def statuses(row):
    return {metric["name"]: metric["status"] for metric in row["metrics"]}


class Results(Case):
    def workload(self, more="results: stdout"):
        self.suite(f"name: w, rate: null, command: 'cat result; cp result out.json', {more}")

    def check(self, base, new, code):
        self.write(self.base / "result", base)
        self.write("result", new)
        return self.result("check", "--base-dir", self.base, code=code)

    def rows(self, text):
        self.write("result", text)
        return {row["name"]: row["values"] for row in self.json("summarize", "result")["metrics"]}


class GoogleBenchmarkTest(Results):
    def test_each_row_is_judged_by_itself(self):
        self.workload()
        row = self.check(benchmarks(a=10, b=10, c=10), benchmarks(a=10, b=12, c=5), 1)
        self.assertEqual(statuses(row), {"a": "pass", "b": "regressed", "c": "improved"})

    def test_rows_are_kept_in_baselines(self):
        self.workload("results: out.json")
        self.write("result", benchmarks(a=10, b=10))
        self.gate("baseline", "update")
        self.gate("check")
        self.write("result", benchmarks(a=10, b=12))
        self.assertEqual(statuses(self.result("check", code=1))["b"], "regressed")

    def check_against_two_rows(self, new, code):
        self.workload()
        return self.check(benchmarks(a=10, b=10), new, code)

    def test_a_row_that_fails_is_an_error(self):
        self.assertIn("no device", self.check_against_two_rows(benchmarks(a=10, b="no device"), 1)["reason"])

    def test_a_lost_row_is_missing(self):
        self.assertEqual(self.check_against_two_rows(benchmarks(a=10), 3)["status"], "missing")

    def test_no_row_at_all_is_an_error(self):
        for nothing in ("", benchmarks()):
            with self.subTest(nothing):
                self.assertEqual(self.check_against_two_rows(nothing, 1)["status"], "error")

    def test_aggregates_of_every_version(self):
        old = [{"name": name, "real_time": time}
               for name, time in [("a", 1), ("a", 3), ("a_mean", 2), ("a_stddev", 1),
                                  ("b_mean", 7), ("b_stddev", 1), ("c_mean", 4)]]
        new = [{"name": f"d_{kind}", "run_name": "d", "run_type": "aggregate", "time_unit": "ms",
                "aggregate_name": kind, "real_time": time}
               for kind, time in [("mean", 9), ("median", 8), ("cv", 0.1)]]
        self.assertEqual(self.rows(json.dumps({"context": {}, "benchmarks": old + new})),
                         {"a": [1, 3], "b": [7], "c_mean": [4], "d": [8e6]})

    def test_the_real_library(self):
        program = Path(PROGRAM).with_name("sample_benchmark")
        self.suite(f"name: w, rate: null, results: stdout, matrix: {{only: ['.', nothing]}}, "
                   f"command: [{program}, --benchmark_format=json, --benchmark_repetitions=2, "
                   "'--benchmark_filter={only}']")
        self.gate("run", "--executions", 1)
        every, none = (w["samples"][0] for w in json.loads(self.output("run.json"))["workloads"])
        self.assertEqual(every["metrics"], {"fixed/2/iterations:3/manual_time": 2e6})
        self.assertIn("failed: no device", json.dumps(every["losses"]))
        self.assertIn("a filter that matches no benchmark", none["message"])


class OtherResultsTest(Results):
    def test_llama_bench(self):
        def lines(decode):
            return "".join(json.dumps({"model_type": "m", "n_prompt": p, "n_gen": g, "avg_ts": rate,
                                       "flash_attn": attention}) + "\n" for p, g, attention, rate
                           in [(512, 0, 0, 900), (0, 128, 0, 50), (0, 128, 1, decode)])
        self.workload()
        self.assertEqual(statuses(self.check(lines(60), lines(50), 1)),
                         {"m pp512": "pass", "m tg128 flash_attn=0": "pass",
                          "m tg128 flash_attn=1": "regressed"})

    def test_llama_bench_tells_models_of_one_type_apart(self):
        rows = [{"model_type": "m", "model_filename": f"/models/{name}", "n_prompt": 0, "n_gen": 8,
                 "avg_ts": rate} for name, rate in (("a.gguf", 1), ("b.gguf", 2))]
        self.assertEqual(self.rows(json.dumps(rows)), {"m tg8 model_filename=a.gguf": [1],
                                                       "m tg8 model_filename=b.gguf": [2]})

    def test_json_by_pointer_with_an_accuracy_score(self):
        self.workload("results: out.json, metrics: {latency: {json: /runs/0/p50, unit: ms}, "
                      "top1: {json: /top1, better: higher}}")
        result = '{"runs": [{"p50": 4}], "top1": %s, "other": NaN}'
        self.assertEqual(statuses(self.check(result % 0.8, result % 0.7, 1)),
                         {"latency": "pass", "top1": "regressed"})

    def test_json_without_a_usable_value_is_an_error(self):
        self.workload("results: out.json, metrics: {latency: {json: /runs/0/p50, unit: ms}, "
                      "top1: {json: /top1, better: higher}}")
        result = '{"runs": [{"p50": 4}], "top1": %s, "other": NaN}'
        for broken in (result % "NaN", result % 0, '{"top1": 0.8}', '{"top1": '):
            with self.subTest(broken):
                self.assertEqual(self.check(result % 0.8, broken, 1)["status"], "error")

    def test_migraphx_names_the_operator(self):
        self.suite("name: w, rate: migraphx, command: [cat, result]")
        report = (SAMPLES / "text/migraphx").read_text()
        slower = report.replace("gemm: 2ms", "gemm: 3ms").replace("Rate: 400", "Rate: 280")
        row = self.check(report, slower, 1)
        self.assertEqual((row["metrics"][0]["new"], row["kernels"][0]["name"],
                          row["kernels"][0]["delta_ns"]), (280, "gpu::gemm", 1e6))

    def test_migraphx_in_its_older_layout(self):
        old = "Summary:\ngpu::gemm: 2ms, 80%\n\nRate: 3.2e+03/sec\nTotal instructions time: 2ms\n"
        self.assertEqual(list(self.rows(old).values()), [[3200]])

    def test_migraphx_after_a_long_listing(self):
        listing = "@0 = check_context -> float_type, {}, {}\n" * 50_000
        report = (SAMPLES / "text/migraphx").read_text()
        self.assertEqual(list(self.rows(listing + report).values()), [[400]])

    def test_migraphx_cut_off(self):
        report = (SAMPLES / "text/migraphx").read_text()
        self.write("result", report + report[:report.index("gpu::code_object")])
        self.assertIn("ends before its Rate", self.gate("summarize", "result", code=2).stderr)


class PrintedRateTest(Case):
    def test_a_rate_after_a_progress_bar(self):
        self.suite(r"name: w, command: [cat, rate.txt], rate: {regex: '^Rate: (\d+)$'}")
        (self.new / "rate.txt").write_bytes(b"50%\r100%\rRate: 7\r\n")
        self.assertEqual(self.result("check", code=3)["metrics"][0]["new"], 7)
