"""`compare`, on made-up captures and stored runs."""

import json

from captures import Span, Trace, loop, write_csv
from harness import KERNELS, Case


def decoding(ns):
    return loop([("gemm", 90_000), ("add", ns)], regions={"add": "decode {}"})


def nested(ns):
    trace = loop([("gemm", 90_000), ("add", ns)], regions={"add": "layer"})
    trace.ranges += [Span("decode", r.start - 5, r.end + 5, 100 + r.correlation) for r in trace.ranges]
    return trace


class CompareTest(Case):
    def compare(self, base, new, code, rules=""):
        self.write("kernelgate.yaml", f"version: 1\n{rules}\n")
        for name, side in (("a", base), ("b", new)):
            write_csv(side if isinstance(side, Trace) else loop(side), self.new / name / "1")
        row = self.result("compare", "a", "b", code=code)
        self.assertEqual(row["flags"], ["unconfirmed"])
        return row

    def test_the_slowdown_adds_up_down_to_the_shape(self):
        row = self.compare(
            loop([("gemm", 600), ("gemm", 100, {"grid": 64}), ("add", 300)]),
            loop([("gemm", 700, {"scratch": 32}), ("gemm", 100, {"grid": 64}),
                  ("gemm", 100, {"grid": 64}), ("add", 300)], iterations=9, gap=150), 1)
        top, parts = row["kernels"][0], row["breakdown"]
        self.assertEqual([top[k] for k in ("delta_ns", "more_calls_ns", "slower_calls_ns")],
                         [200, 100, 100])
        self.assertEqual({s["shape"]: s["more_calls_ns"] for s in top["shapes"]},
                         {"1024 / 256": 0, "64 / 256": 100})
        self.assertEqual(top["changes"], [{"property": "scratch_bytes", "base": "0", "new": "32"}])
        self.assertEqual(parts["kernel_ns"], 200)
        self.assertAlmostEqual(sum(parts[f"{k}_ns"] for k in ("kernel", "copy", "idle",
                                                              "overlap")),
                               parts["new_ns"] - parts["base_ns"])
        self.assertIn("a spill, a stack or a local array", self.gate("compare", "a", "b", code=1).stdout)

    def test_a_capture_skips_the_iterations_that_its_baseline_skipped(self):
        trace = loop(KERNELS, gap=10**6)
        for step in (0, 1):
            trace.dispatches[step * len(KERNELS)].end += 500_000
        write_csv(trace, self.root / "capture/1")
        self.install_profiler()
        self.build(self.new, replay=str(self.root / "capture"))
        self.suite("name: w, command: [cat, rate.txt], skip_iterations: 2", profiler="rocprofv3")
        self.gate("baseline", "update", "--executions", 1)
        row = self.result("compare", "baselines", self.root / "capture")
        self.assertEqual((row["status"], row["change"]), ("pass", 0))
        self.gate("compare", "baselines", self.root / "capture", "--skip-iterations", 0, code=1)

    def test_rules_can_gate_on_what_has_no_noise(self):
        spilling = KERNELS[:2] + [("add", 10_000, {"scratch": 8})]
        self.compare(KERNELS, spilling, 0)
        rules = "tolerances: [{no_more: [scratch, calls]}]"
        self.assertIn("scratch of kernel `add` rose from 0 to 8",
                      self.compare(KERNELS, spilling, 1, rules)["reason"])
        self.assertIn("calls", self.compare(KERNELS, KERNELS + [("add", 1)], 1, rules)["reason"])

    def test_a_rule_can_gate_a_region(self):
        self.compare(decoding(10_000), decoding(10_400), 0)
        rule = "tolerances: [{match: {region: 'decode*'}, rate: 2%}]"
        (region,) = self.compare(decoding(10_000), decoding(10_400), 1, rule)["regions"]
        self.assertEqual((region["name"], region["status"]), ("decode #", "regressed"))

    def test_a_rule_can_ignore_a_region(self):
        rule = "tolerances: [{match: {region: 'decode*'}, ignore: true}]"
        (region,) = self.compare(decoding(10_000), decoding(30_000), 0, rule)["regions"]
        self.assertEqual((region["status"], region["delta_ns"]), ("ignored", 20_000))

    def test_a_rule_for_a_region_covers_those_nested_in_it(self):
        rule = "tolerances: [{match: {region: decode}, rate: 2%}]"
        self.assertIn("region `decode` is slower",
                      self.compare(nested(10_000), nested(10_400), 1, rule)["reason"])

    def test_a_rule_for_an_absent_region_is_pointed_out(self):
        rule = "tolerances: [{match: {region: decoder}, rate: 2%}]"
        self.assertIn("`decoder` did nothing",
                      str(self.compare(nested(10_000), nested(10_400), 0, rule)["notes"]))

    def test_a_spill_in_one_shape_is_seen_beside_a_larger_one(self):
        def side(scratch):
            return [("jit", 900, {"scratch": 64}), ("jit", 100, {"grid": 64, "scratch": scratch})]
        row = self.compare(side(0), side(8), 1, "tolerances: [{no_more: [scratch]}]")
        self.assertEqual(row["kernels"][0]["changes"],
                         [{"property": "scratch_bytes", "base": "0", "new": "8"}])

    def test_a_kernel_every_few_steps_does_not_multiply_the_iteration(self):
        row = self.compare(loop(KERNELS, 24), loop(KERNELS * 4 + [("log", 400)], 9), 0)
        self.assertEqual((row["window"], row["breakdown"]["kernel_ns"]), ("steady", 100))
        self.compare(loop(KERNELS, 6), loop(KERNELS * 2 + [("log", 400)], 6), 1)

    def test_work_outside_the_loop_gates(self):
        def side(prefill):
            return loop([("prefill", prefill)] + KERNELS * 9, 1)
        kernel = self.compare(side(100_000), side(300_000), 1)["kernels"][0]
        self.assertEqual((kernel["name"], kernel["phase"], kernel["delta_ns"]),
                         ("prefill", "outside loops", 200_000))
        self.gate("compare", "a", "b", "--window", "steady")

    def test_longer_iterations_are_red_unless_a_rule_allows_them(self):
        idle = loop(KERNELS, gap=50_000)
        self.assertIn("iteration time is 2.49× slower", self.compare(KERNELS, idle, 1)["reason"])
        self.compare(KERNELS, idle, 0, "tolerances: [{match: {metric: iteration_time}, rate: 200%}]")

    def test_ignored_kernels_alone_are_no_speed_up(self):
        row = self.compare(KERNELS + [("fill", 9)], [("fill", 9)], 1,
                           "tolerances: [{match: {kernel: fill}, ignore: true}]")
        self.assertEqual(row["status"], "error")

    def compare_executions(self, base, new, code):
        """Each side is a list of factors on the kernels' durations, one for each execution."""
        arguments = []
        for flag, factors in (("base", base), ("new", new)):
            for i, factor in enumerate(factors):
                write_csv(loop([(k, ns * factor) for k, ns in KERNELS]), self.new / f"{flag}{i}/1")
                arguments += [f"--{flag}", f"{flag}{i}"]
        self.assertEqual(self.result("compare", *arguments, code=code)["flags"], [])

    def test_several_executions_confirm_a_slowdown(self):
        self.compare_executions([1, 1.002, 0.999], [1.06, 1.063, 1.058], 1)

    def test_one_slow_execution_among_several_is_no_regression(self):
        self.compare_executions([1, 1.002, 0.999], [1.001, 1.9, 1.003], 0)

    def test_scattered_executions_are_inconclusive(self):
        self.compare_executions([1, 1.3, 0.8], [1.1, 1.5, 0.9], 3)

    def test_the_page_stands_alone(self):
        self.compare(KERNELS, [("</script><img src=x onerror=alert(1)>", 9000)] + KERNELS, 1)
        page = self.gate("compare", "a", "b", "--format", "html", code=1).stdout
        self.assert_has(page, "Where the time went", "Executions by", "<button>Change</button>")
        self.assertNotRegex(page, r"<img|https?://")
        self.assertEqual(page.count("</script>"), 1)


class CompareStoredTest(Case):
    def test_compare_joins_stored_workloads_by_name(self):
        self.build(self.new)
        self.suite("name: a, command: [cat, rate.txt]", "name: b, command: 'echo Rate: 7'")
        self.gate("baseline", "update", "--out", "before")
        self.suite("name: b, command: 'echo Rate: 7'", "name: c, command: 'echo Rate: 9'")
        self.gate("run", "--out", "after")
        for base in ("before/run.json", "baselines/cpu"):
            with self.subTest(base):
                rows = self.json("compare", base, "after", code=3)["workloads"]
                self.assertEqual({row["id"]: row["status"] for row in rows},
                                 {"a": "missing", "b": "pass", "c": "new"})


class IncomparableTest(Case):
    def reason(self, base, new):
        return self.result("compare", base, new, code=3)["reason"]

    def test_a_much_shorter_capture_is_not_compared(self):
        write_csv(loop(KERNELS), self.new / "whole/1")
        write_csv(loop(KERNELS, 1), self.new / "short/1")
        self.assertIn("3 of the base's 18 dispatches", self.reason("whole", "short"))

    def test_captures_without_a_common_kernel_are_not_compared(self):
        for name in "ab":
            write_csv(loop([(name + chr(100 + i) * 3, 50) for i in range(10)]), self.new / name / "1")
        self.assertIn("no kernel in common", self.reason("a", "b"))

    def test_a_folder_of_several_executions_is_not_compared(self):
        for name in "ab":
            write_csv(loop(KERNELS), self.new / "both" / name / "1", stats=True)
            (self.new / "both" / name / "1_kernel_trace.csv").unlink()
        self.assertIn("several executions", self.reason("both", "both/a"))

    def test_a_side_from_two_gpu_models_is_not_compared(self):
        write_csv(loop(KERNELS), self.new / "whole/1")
        write_csv(loop(KERNELS, arch="gfx90a"), self.new / "other/1")
        self.assertIn("the GPU was", self.result("compare", "--base", "whole", "--base", "other",
                                                 "--new", "whole", code=3)["reason"])

    def test_a_lost_rank_is_no_gain(self):
        for side, agents in (("both", (2, 3)), ("one", (2,))):
            for agent in agents:
                write_csv(loop([(*kernel, {"agent": agent}) for kernel in KERNELS]),
                          self.new / side / str(agent))
        self.assertIn("as if a rank was lost", self.reason("both", "one"))

    def test_a_trimmed_table_is_no_gain(self):
        table = "Name,Calls,TotalDurationNs,Percentage\nk,9,80,80\n"
        self.assertIn("only 80%", self.reason(self.write("all", table + "j,1,20,20\n"),
                                              self.write("head", table)))

    def stored_run(self):
        self.suite()
        self.build(self.new)
        self.gate("run")
        return json.loads(self.output("run.json"))

    def test_an_interrupted_run_is_not_compared(self):
        run = self.stored_run()
        self.write("part.json", json.dumps({**run, "complete": False}))
        self.assertIn("interrupted", self.reason("kernelgate-out", "part.json"))

    def test_an_empty_run_is_not_compared(self):
        run = self.stored_run()
        run["workloads"][0]["samples"] = []
        write_csv(loop(KERNELS), self.new / "c/1")
        self.reason("c", self.write("empty.json", json.dumps(run)))
