"""summarize, compare and inspect, on made-up captures."""

import gzip
import statistics

from captures import (Dispatch, Span, Trace, json_process, loop, write_csv, write_json,
                      write_rocpd, write_table)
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
            self.assertEqual(self.json("summarize", capture), expected, capture)

    def test_older_headers_and_stats_alone(self):
        for rocm in ("6.2", "6.4"):
            write_csv(loop(KERNELS), self.new / rocm / "1", rocm, stats=True)
            self.assertEqual(self.json("summarize", rocm, "--window", "steady")["iterations"], 6)
        (self.new / "6.4/1_kernel_trace.csv").unlink()
        summary = self.json("summarize", "6.4")
        self.assertEqual((summary["kernel_ns"], summary["wall_ns"],
                          summary["kernels"][0]["median_ns"]), (600_000, None, None))

    def test_processes_add_up_and_separate_executions_are_noticed(self):
        for pid, start in ((1, 0), (2, 50), (3, 5000)):
            write_csv(Trace([Dispatch("k", start, start + 100)]), self.new / f"c/host/{pid}")
            summary = self.json("summarize", "c")
            self.assertEqual(summary["kernel_ns"], 100 * pid)
            self.assertEqual("several executions" in str(summary["notes"]), pid == 3)
        self.assertEqual(summary["busy_ns"], 250)

    def test_windows(self):
        trace = loop([("gemm", 5)] * 201 + [(name, ns) for name, ns in KERNELS] * 5, 1,
                     regions={"add": "timed"})
        write_csv(trace, self.new / "c/1")
        for arguments, iterations, ns in [([], None, 501_005), (["--window=steady"], 5, 500_000),
                                          (["--skip-iterations=2"], 3, 300_000),
                                          (["--window=region:tim*"], 5, 50_000)]:
            summary = self.json("summarize", "c", *arguments)
            self.assertEqual((summary["iterations"], summary["kernel_ns"]), (iterations, ns))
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

    def test_launch_and_overlap_attribution(self):
        ranges = [Span("parent", 1000, 1100, 1), Span("child", 1020, 1080, 2)]
        write_csv(Trace([Dispatch("k", 1090, 1150, correlation=2)], ranges), self.new / "c/1")
        for how, parent, child, unranged in (("launch", 0, 60, 0), ("overlap", 10, 0, 50)):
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
            write_csv(Trace(dispatches, ranges), self.new / "c/1")
            advice = self.json("summarize", "c")["advice"]
            self.assertEqual({a["id"]: a["severity"] for a in advice},
                             {**expected, "kernel-hotspot": "note"})
        self.assertRegex(advice[-1]["text"], "rocprof-compute profile.* hot .*\nrocprofv3 --pmc")
        self.assertIn("roctxProfilerPause", self.gate("summarize", "c", "--format=html").stdout)

    def test_flops_and_bytes_come_from_the_suite(self):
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
            self.write("bad", text)
            self.assertIn(cause, self.gate("summarize", "bad", code=2).stderr)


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
        self.assertIn("now spills registers", self.gate("compare", "a", "b", code=1).stdout)

    def test_rules_can_gate_on_what_has_no_noise(self):
        spilling = KERNELS[:2] + [("add", 10_000, {"scratch": 8})]
        self.compare(KERNELS, spilling, 0)
        rules = "tolerances: [{no_more: [scratch, calls]}]"
        self.assertIn("scratch of kernel add rose from 0 to 8",
                      self.compare(KERNELS, spilling, 1, rules)["reason"])
        self.assertIn("calls", self.compare(KERNELS, KERNELS + [("add", 1)], 1, rules)["reason"])

    def test_rules_by_region(self):
        def side(ns):
            return loop([("gemm", 90_000), ("add", ns)], regions={"add": "decode {}"})
        self.compare(side(10_000), side(10_400), 0)
        rule = "tolerances: [{match: {region: 'decode*'}, %s}]"
        (region,) = self.compare(side(10_000), side(10_400), 1, rule % "rate: 2%")["regions"]
        self.assertEqual((region["name"], region["status"]), ("decode #", "regressed"))
        (region,) = self.compare(side(10_000), side(30_000), 0, rule % "ignore: true")["regions"]
        self.assertEqual((region["status"], region["delta_ns"]), ("ignored", 20_000))

    def test_a_rule_for_a_region_covers_those_nested_in_it(self):
        def side(ns):
            trace = loop([("gemm", 90_000), ("add", ns)], regions={"add": "layer"})
            trace.ranges += [Span("decode", r.start - 5, r.end + 5, 100 + r.correlation)
                             for r in trace.ranges]
            return trace
        rule = "tolerances: [{match: {region: %s}, rate: 2%%}]"
        self.assertIn("region decode is slower",
                      self.compare(side(10_000), side(10_400), 1, rule % "decode")["reason"])
        self.assertIn("`decoder` did nothing",
                      str(self.compare(side(10_000), side(10_400), 0, rule % "decoder")["notes"]))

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

    def test_growth_that_does_not_gate_is_pointed_out(self):
        def side(prefill):
            return loop([("prefill", prefill)] + KERNELS * 9, 1)
        self.assertIn("kernel time rose by 200.00 µs, most of it in `prefill`",
                      str(self.compare(side(100_000), side(300_000), 0)["notes"]))
        self.assertIn("mostly by idle gaps",
                      str(self.compare(KERNELS, loop(KERNELS, gap=50_000), 0)["notes"]))

    def test_ignored_kernels_alone_are_no_speed_up(self):
        row = self.compare(KERNELS + [("fill", 9)], [("fill", 9)], 1,
                           "tolerances: [{match: {kernel: fill}, ignore: true}]")
        self.assertEqual(row["status"], "error")

    def test_several_executions_a_side(self):
        def verdict(base, new, code):
            arguments = []
            for flag, factors in (("base", base), ("new", new)):
                for i, factor in enumerate(factors):
                    write_csv(loop([(k, ns * factor) for k, ns in KERNELS]),
                              self.new / f"{flag}{i}/1")
                    arguments += [f"--{flag}", f"{flag}{i}"]
            row = self.result("compare", *arguments, code=code)
            self.assertEqual(row["flags"], [])
        verdict([1, 1.002, 0.999], [1.06, 1.063, 1.058], 1)
        verdict([1, 1.002, 0.999], [1.001, 1.9, 1.003], 0)
        verdict([1, 1.3, 0.8], [1.1, 1.5, 0.9], 3)

    def test_the_page_stands_alone(self):
        self.compare(KERNELS, [("</script><img src=x onerror=alert(1)>", 9000)] + KERNELS, 1)
        page = self.gate("compare", "a", "b", "--format", "html", code=1).stdout
        self.assert_has(page, "Where the time went", "Executions by", "<button>Change</button>")
        self.assertNotRegex(page, r"<img|https?://")
        self.assertEqual(page.count("</script>"), 1)


class InspectTest(Case):
    def test_counters_per_dispatch_from_every_format(self):
        trace = loop([("k", 10)], 2)
        write_table(self.new / "a.csv", "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value",
                    [[1, "k", "SQ_WAVES", 10], [2, "k", "SQ_WAVES", 30]])
        write_rocpd(trace, self.new / "db/1", [(1, "SQ_WAVES", 20), (1, "SQ_WAVES", 30)])
        record = {"dispatch_data": {"dispatch_info": {"kernel_id": 1, "dispatch_id": 1}},
                  "records": [{"counter_id": {"handle": 4}, "value": v} for v in (20, 30.0)]}
        write_json({**json_process(trace), "counters": [{"id": {"handle": 4}, "name": "SQ_WAVES"}],
                    "callback_records": {"counter_collection": [record]}}, self.new / "json/1")
        for new in ("db", "json"):
            (counter,) = self.json("inspect", "a.csv", new)["counters"]
            self.assertEqual((counter["base"], counter["new"]), (20, 50))
        self.assertIn("+150.00%", self.gate("inspect", "a.csv", "db").stdout)
        self.assertIn("has k", self.gate("inspect", "db", "--kernel", "z", code=2).stderr)

    def test_counters_in_columns(self):
        self.write("pmc_perf.csv", "Dispatch_ID,GPU_ID,Kernel_Name,Grid_Size,SQ_WAVES\n"
                                   "0,0,k,64,10\n1,0,k,64,30\n")
        (counter,) = self.json("inspect", "pmc_perf.csv")["counters"]
        self.assertEqual((counter["name"], counter["new"]), ("SQ_WAVES", 20))

    def test_samples_at_a_reused_address_go_to_their_own_code(self):
        def sample(code_object, offset, index, issued=0):
            return {"inst_index": index, "record": {
                "pc": {"code_object_id": code_object, "code_object_offset": offset},
                "wave_issued": issued, "snapshot": {"stall_reason": "WAITCNT"}}}
        process = json_process(Trace())
        process["code_objects"] = [{"code_object_id": n, "load_delta": 0x7000, "load_size": size}
                                   for n, size in ((1, 0x200), (2, 0x900))]
        process["kernel_symbols"] = [
            {"kernel_id": n, "code_object_id": n, "formatted_kernel_name": name,
             "kernel_address": {"handle": 0x7100}} for n, name in ((1, "older"), (2, "newer"))]
        process["strings"].update(pc_sample_instructions=["v_old", "v_inside", "v_beyond"],
                                  pc_sample_comments=["a.cpp:1", "b.cpp:2", "b.cpp:9"])
        process["buffer_records"]["pc_sample_stochastic"] = [
            sample(1, 0x140, 0), sample(2, 0x140, 1), sample(2, 0x140, 1, issued=1),
            sample(2, 0x800, 2)]
        write_json(process, self.new / "c/1")

        def listing(kernel):
            rows = self.json("inspect", "c", "--kernel", kernel)["listings"][0]["new"]
            return [(r["offset"], r["text"], r["source"], r["samples"], r["stall_reasons"])
                    for r in rows]
        self.assertEqual(listing("older"), [(0x140, "v_old", "a.cpp:1", 1, {"WAITCNT": 1})])
        self.assertEqual(listing("newer"), [(0x140, "v_inside", "b.cpp:2", 2, {"WAITCNT": 1}),
                                            (0x800, "v_beyond", "b.cpp:9", 1, {"WAITCNT": 1})])

    def test_csv_samples_find_their_kernel_by_dispatch(self):
        write_csv(loop(KERNELS), self.new / "c/1")
        write_table(self.new / "c/1_pc_sampling_host_trap.csv",
                    "Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment",
                    [[1, 2**64 - 1, n, "v_add v0, v1", "k.cpp:4"] for n in (1, 2, 5)])
        inspection = self.json("inspect", "c")
        self.assertEqual((inspection["kernel"], inspection["listings"][0]["new"][0]["samples"]),
                         ("softmax", 2))

    def test_live_probes_on_both_sides(self):
        self.suite(profiler="rocprofv3")
        self.build(self.base)
        self.build(self.new, kernels=[["gemm", 90_000]] + KERNELS[1:])

        def inspect(rocm, *probe):
            self.install_profiler(rocm)
            return self.json("inspect", "--base-dir", self.base, "--kernel", "gemm", *probe)
        for rocm in ("6.2", "6.4", "7.0"):
            counters = inspect(rocm, "--pmc", "A,B")["counters"]
            self.assertEqual([(c["name"], c["base"], c["new"]) for c in counters],
                             [("A", 60_000, 90_000), ("B", 60_000, 90_000)])
        (call,) = inspect("6.4", "--host")["api_calls"]
        self.assertEqual((call["name"], call["new"] - call["base"]), ("hipLaunchKernel", 30_000))
        (listing,) = inspect("6.4", "--pc-sampling", "host_trap")["listings"]
        self.assertEqual(listing["new"][0]["text"], "s_endpgm")
        self.assertIn("7.0 or later",
                      self.gate("inspect", "--pc-sampling", "stochastic", code=3).stderr)
        self.install_profiler("7.0")
        self.assertIn("Install the rocprof-trace-decoder",
                      self.gate("inspect", "--att", code=3).stderr)
        self.env["STAND_IN_DECODER"] = "1"
        (listing,) = inspect("7.0", "--att")["listings"]
        self.assertEqual([listing[side][0]["latency"] for side in ("base", "new")],
                         [60_000, 90_000])
