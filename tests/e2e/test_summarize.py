"""`summarize`, on made-up captures."""

import gzip
import statistics

from captures import Dispatch, Span, Trace, json_process, loop, write_csv, write_json, write_rocpd
from harness import KERNELS, Case

TEMPLATE = "void ns::gemm<float, 128, true>(float const*, int)"


def varied_trace():
    trace = loop([(TEMPLATE, 900, {"scratch": 16}), ("add", 100, {"agent": 3}),
                  (TEMPLATE, 300, {"grid": 64})], regions={"add": 'step "{}", late'})
    trace.dispatches[0].end += 150  # It overlaps the next by 50.
    end = trace.dispatches[-1].end
    trace.copies = [Span("", end + 100, end + 400, 99)]
    return trace


class SummarizeTest(Case):
    def test_figures(self):
        write_csv(varied_trace(), self.new / "c/1")
        summary = self.json("summarize", "c", "--group-regions")
        times = [1050] + [900] * 5 + [300] * 6
        top = summary["kernels"][0]
        self.assertEqual([top[key] for key in ("name", "calls", "total_ns", "median_ns", "min_ns",
                                               "max_ns", "scratch_bytes", "vgprs")],
                         [TEMPLATE, 12, sum(times), 600, 300, 1050, 16, 32])
        self.assertAlmostEqual(top["stddev_ns"], statistics.stdev(times))
        self.assertEqual([(s["grid"][0], s["calls"]) for s in top["shapes"]], [(1024, 6), (64, 6)])
        self.assertEqual([summary[key] for key in ("kernel_ns", "copy_ns", "busy_ns", "wall_ns")],
                         [7950, 300, 8200, 9900])
        self.assertEqual([(d["arch"], d["kernel_ns"]) for d in summary["devices"]],
                         [("gfx942", 7350), ("gfx942", 600)])
        self.assertEqual([(r["name"], r["count"]) for r in summary["regions"]],
                         [('step "#", late', 6)])

    def test_every_format_gives_one_summary(self):
        trace = varied_trace()
        write_csv(trace, self.new / "csv/1")
        write_json(json_process(trace), self.new / "json/1")
        write_rocpd(trace, self.new / "db/1")
        for write in (write_csv, write_rocpd):
            write(trace, self.new / "both/1")
        (self.new / "zipped.gz").write_bytes(
            gzip.compress((self.new / "json/1_results.json").read_bytes()))
        expected = self.json("summarize", "csv")
        for capture in ("json", "db", "both", "zipped.gz", "csv/1_kernel_trace.csv"):
            with self.subTest(capture):
                self.assertEqual(self.json("summarize", capture), expected, capture)

    def test_older_headers(self):
        for rocm in ("6.2", "6.4"):
            with self.subTest(rocm):
                write_csv(loop(KERNELS), self.new / rocm / "1", rocm, stats=True)
                self.assertEqual(self.json("summarize", rocm, "--window", "steady")["iterations"], 6)

    def test_a_stats_file_alone(self):
        write_csv(loop(KERNELS), self.new / "6.4/1", "6.4", stats=True)
        (self.new / "6.4/1_kernel_trace.csv").unlink()
        summary = self.json("summarize", "6.4")
        self.assertEqual((summary["kernel_ns"], summary["wall_ns"],
                          summary["kernels"][0]["median_ns"]), (600_000, None, None))

    def test_processes_add_up(self):
        for pid, start in ((1, 0), (2, 50), (3, 5000)):
            write_csv(Trace([Dispatch("k", start, start + 100)]), self.new / f"c/host/{pid}")
            summary = self.json("summarize", "c")
            self.assertEqual(summary["kernel_ns"], 100 * pid)
        self.assertEqual(summary["busy_ns"], 250)

    def test_processes_that_never_overlap_are_noted_as_separate_executions(self):
        for pid, start in ((1, 0), (2, 50), (3, 5000)):
            write_csv(Trace([Dispatch("k", start, start + 100)]), self.new / f"c/host/{pid}")
            self.assertEqual("several executions" in str(self.json("summarize", "c")["notes"]), pid == 3)

    def test_windows(self):
        trace = loop([("gemm", 5)] * 201 + [(name, ns) for name, ns in KERNELS] * 5, 1,
                     regions={"add": "timed"})
        write_csv(trace, self.new / "c/1")
        for arguments, iterations, ns in [([], None, 501_005), (["--window=steady"], 5, 500_000),
                                          (["--skip-iterations=2"], 3, 300_000),
                                          (["--window=region:tim*"], 5, 50_000)]:
            with self.subTest(arguments):
                summary = self.json("summarize", "c", *arguments)
                self.assertEqual((summary["iterations"], summary["kernel_ns"]), (iterations, ns))

    def test_a_window_that_matches_no_region_is_the_whole_trace(self):
        write_csv(loop(KERNELS, regions={"add": "timed"}), self.new / "c/1")
        self.assertIn("whole trace", self.gate("summarize", "c", "--window=region:x").stdout)

    def test_ranks_share_an_iteration_although_one_does_more(self):
        write_csv(loop(KERNELS, 24), self.new / "c/1")
        logging = [(name, ns, {"agent": 3}) for name, ns in KERNELS * 4 + [("log", 1000)]]
        write_csv(loop(logging, 6), self.new / "c/2")
        summary = self.json("summarize", "c", "--window=steady")
        self.assertEqual((summary["iterations"], summary["kernel_ns"]), (6, 4_806_000))

    def test_waiting_for_other_ranks_to_start_hides_no_loop(self):
        write_csv(loop([("ncclDevKernel_Broadcast", 10**9)] + KERNELS * 5, 1), self.new / "c/1")
        self.assertEqual(self.json("summarize", "c", "--window=steady")["iterations"], 5)
        self.assertNotIn("nccl", str(self.json("summarize", "c")["advice"]))

    def test_ranges_that_only_launch_are_no_reason_to_narrow_the_scope(self):
        trace = Trace([Dispatch("k", 20, 10_000, correlation=1)], [Span("step", 0, 10, 1)])
        write_csv(trace, self.new / "c/1")
        self.assertNotIn("profiling-scope", str(self.json("summarize", "c")["advice"]))

    def test_each_way_to_attribute_kernels_to_ranges(self):
        ranges = [Span("parent", 1000, 1100, 1), Span("child", 1020, 1080, 2)]
        write_csv(Trace([Dispatch("k", 1090, 1150, correlation=2)], ranges), self.new / "c/1")
        for how, parent, child, unranged in (("launch", 0, 60, 0), ("overlap", 10, 0, 50)):
            with self.subTest(how):
                summary = self.json("summarize", "c", "--attribution", how)
                self.assertEqual({r["name"]: (r["kernel_ns"], r["exclusive_wall_ns"])
                                  for r in summary["regions"]},
                                 {"parent": (parent, 40), "child": (child, 60)})
                self.assertEqual(summary["unranged"]["kernel_ns"], unranged)

    def test_advice(self):
        dispatches = [Dispatch("setup", 0, 10), Dispatch("hot", 9000, 9950, correlation=1)]
        for ranges, expected in [
            ([], {"gpu-idle": "warning"}),
            ([Span("fom", 9000, 10000, 1)], {"gpu-idle": "note", "profiling-scope": "warning"}),
        ]:
            with self.subTest(expected):
                write_csv(Trace(dispatches, ranges), self.new / "c/1")
                advice = self.json("summarize", "c")["advice"]
                self.assertEqual({a["id"]: a["severity"] for a in advice},
                                 {**expected, "kernel-hotspot": "note"})

    def test_advice_gives_the_commands_for_the_next_step(self):
        dispatches = [Dispatch("setup", 0, 10), Dispatch("hot", 9000, 9950, correlation=1)]
        write_csv(Trace(dispatches, [Span("fom", 9000, 10000, 1)]), self.new / "c/1")
        advice = self.json("summarize", "c")["advice"]
        self.assertRegex(advice[-1]["text"], "rocprof-compute profile.*hot.*\nrocprofv3 --pmc")
        self.assertIn("roctxProfilerPause", self.gate("summarize", "c", "--format=html").stdout)

    def test_throughput_comes_from_the_suites_work_per_call(self):
        write_csv(loop(KERNELS), self.new / "c/1")
        self.suite("name: w, command: x, kernels: [{name: 'gem*', flops: 6e8, bytes: 1.2e6}]")
        top = self.json("summarize", "c", "--only", "w")["kernels"][0]
        self.assertEqual((top["tflops"], top["gb_per_s"]), (10, 20))

    def test_bad_captures_are_refused_with_their_cause(self):
        header = "Kernel_Name,Start_Timestamp,End_Timestamp\n"
        for text, cause in [("", "empty"), ("hello", "unknown format"), (header, "no kernel times"),
                            (header + "k,1,2\nk,9,5\n", "bad:3:"), (header + "k,1\n", "bad:2:"),
                            (header + "k,1.62068E+14,1.62069E+14\n", "spreadsheet"),
                            ('{"rocprofiler-sdk-tool": [{"agents": [', "bad")]:
            with self.subTest(text):
                self.write("bad", text)
                self.assertIn(cause, self.gate("summarize", "bad", code=2).stderr)
