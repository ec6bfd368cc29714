"""Gating the rows of a sweep, and memory."""

import sys

from browser import BrowserCase
from harness import PROJECT, Case, workload_in


def sweep(slow=lambda m, n: 1, title="M,N,time_us", shapes=None):
    shapes = shapes or [(m, 64 * n) for m in (16, 32, 64, 128, 256) for n in range(1, 41)]
    return "\n".join([title, *(f"{m},{n},{m * n * slow(m, n) / 100}" for m, n in shapes)]) + "\n"


def small_m_is_slow(m, n):
    return 1.5 if m == 16 else 1


class TableCase(Case):
    def compare(self, base, new, *options, code):
        self.write("a.txt", base)
        self.write("b.txt", new)
        return self.result("compare", "a.txt", "b.txt", *options, code=code)

    def check(self, base, new, code, results="results: stdout", top=""):
        self.suite(f"name: w, rate: null, command: [cat, out.txt], {results}", top=top)
        self.write(self.base / "out.txt", base)
        self.write("out.txt", new)
        return self.result("check", "--base-dir", self.base, code=code)


class SweepTest(TableCase):
    def test_a_sweep_reads_as_one_result(self):
        row = self.check(sweep(), sweep(small_m_is_slow), 1)
        self.assertEqual({key: row["sweep"][key] for key in ("rows", "slower", "faster", "shared")},
                         {"rows": 200, "slower": 40, "faster": 0, "shared": "all 40 with M=16"})
        self.assertAlmostEqual(row["sweep"]["change"], 1.5 ** -0.2 - 1)
        self.assertIn("40 of 200 rows are slower (all 40 with M=16) and 0 faster; "
                      "the geometric mean is 8.4% slower",
                      self.output("report.md").splitlines()[2])

    def test_slower_rows_may_share_a_range_or_two_keys(self):
        for slow, shared in [(lambda m, n: 1 + (n > 2000), "all 45 with N from 2048 to 2560"),
                             (lambda m, n: 1 + (m == 32 and n <= 128),
                              "all 2 with N from 64 to 128 and M=32"),
                             (lambda m, n: 1 + ((m + n // 64) % 3 == 0), None)]:
            self.assertEqual(self.compare(sweep(), sweep(slow), code=1)["sweep"]["shared"], shared)

    def test_a_rule_gates_the_geometric_mean(self):
        self.check(sweep(), sweep(lambda m, n: 1.05), 0, top="tolerances: [{rate: 10%}]")
        row = self.check(sweep(), sweep(lambda m, n: 1.05), 1,
                         top="tolerances: [{match: {metric: geomean}, rate: 2%}, {rate: 10%}]")
        self.assertIn("geomean is 5% slower (tolerance 2%)", row["reason"])

    def test_progress_is_one_short_line(self):
        self.check(sweep(), sweep(), 0)
        self.assertIn("w: 200 rows (", self.gate("run", "--executions", 1).stderr)

    def test_rows_are_joined_by_key_whatever_their_order_and_case(self):
        base = sweep(shapes=[(1, 2), (3, 4)])
        self.compare(base, "n,m,TIME_US\n4,3,0.12\n9,9,5\n2,1,0.02\n", code=0)
        self.compare(base, "N,M,time_us\n4,3,0.02\n2,1,0.12\n", code=1)

    def test_a_second_table_leaves_the_first_its_rows(self):
        self.compare("fp16:\nM,us\n1,5\n", "fp32:\nM,us\n1,5\nfp16:\nM,us\n1,9\n", code=1)

    def test_a_unit_that_changes_is_converted_or_refused(self):
        self.assertAlmostEqual(self.compare("M,time_us\n1,900\n", "M,time_ms\n1,1.8\n", code=1)["change"],
                               -0.5)
        self.assertIn("cannot be converted",
                      self.compare("M,us\n1,900\n", "M,TFLOPS\n1,9\n", code=3)["reason"])

    def test_a_metric_whose_printed_unit_changes_is_converted(self):
        for unit in ("unit: ms", "better: lower"):
            self.suite(rf"name: w, command: [cat, rate.txt], rate: {{regex: 'Time: (\S+)', {unit}}}")
            self.write("rate.txt", "Time: 900 ms")
            self.gate("baseline", "update")
            self.write("rate.txt", "Time: 1.8 s")
            self.assertAlmostEqual(self.result("check", code=1)["change"], -0.5)

    def test_columns_are_named_on_the_command_line(self):
        base, new = "op,score\na,5\nb,7\n", "op,score\nb,6\na,5\n"
        self.compare(base, new, "--key", "op", "--value", "score", "--better", "higher", code=1)
        self.compare(base, new, "--key", "op", "--value", "score", "--better", "lower", code=0)
        self.assertIn("--better", self.gate("compare", "a.txt", "b.txt", "--value", "score", code=2).stderr)

    def test_columns_and_patterns_are_named_in_the_suite(self):
        base, new = "op score\na 5\nb 7\n", "op score\na 5\nb 6\n"
        for results in ("{keys: [op], values: {score: {better: higher}}}",
                        r"{file: stdout, regex: '(?P<op>\w) (?P<score>\d)', values: [score], "
                        "better: higher}"):
            self.assertIn("`op=b` is 14.3% worse", self.check(base, new, 1, f"results: {results}")["reason"])

    def test_a_pattern_that_matches_many_times_says_so(self):
        self.check("1 us\n2 us\n3 us\n", "9 us\n2 us\n3 us\n", 0, r"metrics: {t: {regex: '(\d) us'}}")
        self.assertIn("matches 3 times", self.output("report.md").split("<details>")[0])

    def test_the_ready_made_suite_gates_a_sweep(self):
        for side, slow in ((self.base, 1), (self.new, 1.5)):
            self.write(side / "benchmarks/gemm.py",
                       "print('M,N,K,dtype,time_us,TFLOPS')\n"
                       f"for m in range(1, 9): print(f'{{m}},1,1,f,{{m * {slow} ** (m > 6)}},1')\n")
        row = self.result("check", "--config", PROJECT / "configs/sweep.yaml", "--base-dir", self.base,
                          "--profiler", "none", code=1)
        self.assertEqual(row["sweep"]["shared"], "all 2 with M from 7 to 8")


class SweepPageTest(BrowserCase):
    def test_the_page_plots_the_change_over_each_key(self):
        self.write("a.csv", sweep())
        self.write("b.csv", sweep(small_m_is_slow))
        page = self.write("page.html",
                          self.gate("compare", "a.csv", "b.csv", "--format", "html", code=1).stdout)
        self.browser.get(page.as_uri())
        self.see("Change in speed by M", "16 (40)", "-33.33 %", "Change in speed by N", "64 to 128 (10)")


class MemoryTest(Case):
    def allocate(self, base_mb, new_mb, top=""):
        self.suite(f"name: w, command: [{sys.executable}, -S, use.py]", top=top)
        for side, megabytes in ((self.base, base_mb), (self.new, new_mb)):
            self.write(side / "use.py", f"kept = b'x' * {megabytes}_000_000\nprint('Rate: 1')")

    def test_host_memory_is_shown_and_gates_only_on_request(self):
        self.allocate(300, 450)
        peak, = self.result("check", "--base-dir", self.base)["memory"]
        self.assertAlmostEqual(peak["new"] - peak["base"], 150e6, delta=5e6)
        self.assertIn("Peak memory", self.output("report.md"))
        self.allocate(300, 450, "tolerances: [{match: {metric: peak_host_memory}, rate: 10%}]")
        self.assertRegex(self.result("check", "--base-dir", self.base, code=1)["reason"],
                         r"peak_host_memory is 4\d.*% worse")

    def test_gpu_memory_is_that_of_the_processes_that_are_new(self):
        self.add_gpu()
        processes = self.root / "sys/class/kfd/kfd/proc"
        self.write(processes / "1/vram_5001", "999")
        self.suite(f"name: w, command: 'mkdir {processes}/2; cp bytes {processes}/2/vram_5001; sleep 0.5; "
                   f"rm -r {processes}/2; echo Rate: 1'",
                   top="tolerances: [{match: {metric: peak_gpu_memory}, rate: 5%}]")
        self.write("bytes", "2000000000")
        self.gate("baseline", "update", "--executions", 3)
        self.write("bytes", "3000000000")
        self.assertIn("peak_gpu_memory is 50% worse", self.result("check", code=1)["reason"])

    def test_memory_that_a_rule_asks_for_must_be_measured(self):
        self.allocate(1, 1, "tolerances: [{match: {metric: peak_gpu_memory}, rate: 5%}]")
        self.assertIn("was not measured", self.result("check", "--base-dir", self.base, code=3)["reason"])


class LaptopTest(Case):
    def test_a_profiled_suite_runs_without_a_profiler(self):
        self.suite(workload_in("a"), "name: b, rate: null, gate: false, command: ['true']",
                   profiler="rocprofv3")
        self.write(self.base / "kernelgate.yaml", (self.new / "kernelgate.yaml").read_text())
        self.build(self.base / "a")
        self.build(self.new / "a", 80)
        report = self.json("check", "--base-dir", self.base, "--profiler", "none", code=1)
        self.assertEqual([row["metrics"][0]["name"] for row in report["workloads"]], ["rate", "time"])
        self.assertEqual(report["gate_changes"], [])

    def test_the_rates_of_a_profiled_baseline_still_hold(self):
        profiler = self.install_profiler()
        self.suite(profiler="rocprofv3")
        self.build(self.new)
        self.gate("baseline", "update")
        profiler.unlink()
        self.gate("check", "--profiler", "none")
        self.build(self.new, 80)
        self.gate("check", "--profiler", "none", code=1)
