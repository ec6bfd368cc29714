"""Captures that lack records, ranks in any layout, and resources that profilers misreport."""

import itertools
import json
import unittest

from captures import json_process, loop, write_csv, write_json, write_table
from harness import KERNELS, REAL_CAPTURES, Case

REAL_TRACES = REAL_CAPTURES.parent / "traces"


def event(category, name, start, duration, correlation=0, pid=50):
    return {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": pid, "ts": start,
            "dur": duration, "args": {"device": 0, "correlation": correlation}}


def graph_replays(recorded, us=500, wait=True, start=10**6, pid=50):
    """Replays of a graph of ten kernels. `recorded` says how many of each are in the trace."""
    events = []
    for number, count in enumerate(recorded, 1):
        events += [event("user_annotation", f"ProfilerStep#{number}", start, 10 * us + 90, 0, pid),
                   event("cuda_runtime", "hipGraphLaunch", start + 1, 20, 2 * number, pid)]
        events += [event("kernel", f"stage_{'abcdefghij'[i] * 3}", start + 30 + i * us, us,
                         2 * number, 0) for i in range(count)]
        if wait:
            events.append(event("cuda_runtime", "hipStreamSynchronize", start + 25, 10 * us + 20,
                                2 * number + 1, pid))
        start += 10 * us + 100
    return json.dumps({"traceEvents": events})


class UnsoundCaptureTest(Case):
    def flaws(self, text):
        return [(flaw["kind"], flaw["left_out"])
                for flaw in self.json("summarize", self.write("c", text))["flaws"]]

    def workload(self, base, new, rate=100):
        self.suite("name: w, command: 'cat rate.txt; cp t $KERNELGATE_CAPTURE_DIR'",
                   profiler="files")
        for side, text in ((self.base, base), (self.new, new)):
            self.build(side, rate if side == self.new else 100)
            self.write(side / "t", text)

    def test_a_partial_replay_shows_in_the_wait_or_beside_whole_ones(self):
        self.assertEqual(self.flaws(graph_replays([10, 10, 10])), [])
        self.assertEqual(self.flaws(graph_replays([2, 2, 2])), [("partial-graphs", False)])
        self.assertIn("kernels are missing", self.gate("summarize", "c").stdout)
        self.assertEqual(self.flaws(graph_replays([10, 8, 10])), [("partial-graphs", True)])
        self.assertEqual(self.flaws(graph_replays([10, 3, 10], wait=False)),
                         [("partial-graphs", True)])

    def test_kernels_that_are_lost_inside_a_replay_leave_holes(self):
        def without_a_kernel(replays):
            events = json.loads(graph_replays([10] * replays, us=50))["traceEvents"]
            del events[6]
            return json.dumps({"traceEvents": events})
        self.assertEqual(self.flaws(without_a_kernel(1)), [("partial-graphs", False)])
        self.assertEqual(self.flaws(without_a_kernel(3)), [("partial-graphs", True)])

    def test_a_host_that_wakes_late_is_no_loss(self):
        trace = json.loads(graph_replays([10, 10, 10]))
        trace["traceEvents"][-1]["dur"] += 20_000
        self.assertEqual(self.flaws(json.dumps(trace)), [])

    def test_summarize_keeps_the_totals_unless_it_shows_a_window(self):
        self.write("c", graph_replays([10, 4, 10]))
        self.assertEqual(self.json("summarize", "c")["dispatches"], 24)
        steady = self.json("summarize", "c", "--window=steady")
        self.assertEqual((steady["dispatches"], steady["iterations"]), (20, 2))

    def test_the_sound_steps_still_compare(self):
        self.write("a", graph_replays([10] * 5))
        self.write("same", graph_replays([10, 10, 2, 10, 10]))
        self.write("slower", graph_replays([10, 10, 2, 10, 10], us=600))
        for sides in (("a", "same"), ("same", "a")):
            row = self.result("compare", *sides)
            self.assertEqual(row["status"], "pass")
            self.assertIn("was left out", " ".join(row["notes"]))
        self.assertAlmostEqual(self.result("compare", "a", "slower", code=1)["change"], -1 / 6)

    def test_an_unsound_side_is_neither_a_pass_nor_a_red(self):
        self.write("whole", graph_replays([10] * 3))
        self.write("part", graph_replays([2] * 3))
        for sides, unsound in ((("whole", "part"), "new"), (("part", "whole"), "old")):
            self.assertIn(f"the {unsound} side's capture is unsound",
                          self.result("compare", *sides, code=3)["reason"])
        self.gate("compare", "--base", "whole", "--new", "part", "--new", "whole")

    def test_a_check_is_inconclusive_whichever_side_is_unsound(self):
        for sides in itertools.permutations([graph_replays([10] * 3), graph_replays([2] * 3)]):
            self.workload(*sides)
            self.assertIn("capture is unsound",
                          self.result("check", "--base-dir", self.base, code=3)["reason"])

    def test_the_rate_still_gates(self):
        self.workload(graph_replays([10] * 3), graph_replays([2] * 3), rate=80)
        row = self.result("check", "--base-dir", self.base, code=1)
        self.assertEqual(row["kernels"], [])
        self.assertIn("capture is unsound", " ".join(row["notes"]))

    def test_an_unsound_capture_is_taken_again(self):
        self.workload(graph_replays([10] * 3), graph_replays([2] * 3))
        self.write("next", graph_replays([10] * 3))
        self.write(self.base / "next", graph_replays([10] * 3))
        self.write("kernelgate.yaml", """
            version: 1
            workloads:
              - {name: w, profiler: files, command: 'cp t $KERNELGATE_CAPTURE_DIR; cp next t'}""")
        self.gate("check", "--base-dir", self.base)

    def test_a_baseline_remembers_that_it_has_no_kernels(self):
        self.workload(graph_replays([10] * 3), graph_replays([2] * 3))
        self.assertIn("recorded without kernels", self.gate("baseline", "update").stderr)
        self.write("t", graph_replays([10] * 3))
        self.assertIn("the old side's capture is unsound", self.result("check", code=3)["reason"])
        self.gate("check", "--base-dir", self.base)
        self.build(self.new, rate=80)
        self.gate("check", code=1)

    def test_unsound_kernels_alone_make_no_baseline(self):
        self.write("t", graph_replays([2] * 3))
        self.write("kernelgate.yaml", """
            version: 1
            workloads: [{name: w, profiler: files, command: 'cp t $KERNELGATE_CAPTURE_DIR'}]""")
        self.assertIn("capture is unsound", self.gate("baseline", "update", code=3).stderr)
        self.assertEqual(list(self.new.rglob("w.yaml")), [])

    def test_rows_that_were_dropped_from_a_slower_trace_give_no_pass(self):
        write_csv(loop(KERNELS), self.new / "a/1")
        write_csv(loop([("gemm", 90_000), *KERNELS[1:]]), self.new / "b/1")
        file = self.new / "b/1_kernel_trace.csv"
        file.write_text("".join(line for line in file.read_text().splitlines(True)
                                if "gemm" not in line))
        self.assertIn("dispatch ids had no record",
                      self.result("compare", "a", "b", code=3)["reason"])


class GpuIdentityTest(Case):
    def gpus(self, capture="c"):
        return len(self.json("summarize", capture)["devices"])

    def test_a_folder_is_a_host_unless_it_is_a_number(self):
        for prefix in ("one/1", "one/2", "two/3", "two/44/44"):
            write_csv(loop(KERNELS), self.new / "c" / prefix)
        self.assertEqual(self.gpus(), 2)

    def test_ranks_that_each_see_one_gpu(self):
        for node in (4, 5, 6):
            write_csv(loop(KERNELS), self.new / f"c/{node}")
            write_table(self.new / f"c/{node}_agent_info.csv",
                        "Node_Id,Logical_Node_Id,Agent_Type,Name", [[node, 2, "GPU", "gfx942"]])
            process = json_process(loop(KERNELS))
            process["agents"][0]["node_id"] = node
            write_json(process, self.new / f"j/{node}")
        self.assertEqual((self.gpus(), self.gpus("j")), (3, 3))

    def test_a_file_knows_its_host_better_than_its_folder(self):
        for prefix, host in (("x/1", "one"), ("y/2", "one"), ("y/3", "two")):
            write_json({**json_process(loop(KERNELS)), "metadata": {"node": {"hostname": host}}},
                       self.new / "c" / prefix)
        self.assertEqual(self.gpus(), 2)

    def test_chrome_traces_without_ranks(self):
        self.write("c/a.json", graph_replays([10]))
        self.write("c/later.json", graph_replays([10], start=10**7))
        self.assertEqual(self.gpus(), 1)
        self.write("c/meanwhile.json", graph_replays([10], start=10**6 + 40))
        self.write("c/other.json", graph_replays([10], start=10**8, pid=51))
        self.assertEqual(self.gpus(), 3)

    def test_other_numbers_of_gpus_are_not_compared(self):
        self.suite("name: w, command: 'cat rate.txt; cp t/* $KERNELGATE_CAPTURE_DIR'",
                   profiler="files")
        for side, agents in ((self.base, [2]), (self.new, [2, 3])):
            self.build(side)
            for agent in agents:
                write_csv(loop([(*kernel, {"agent": agent}) for kernel in KERNELS]),
                          side / f"t/{agent}")
        for arguments in (("compare", self.base / "t", "t"), ("check", "--base-dir", self.base)):
            self.assertEqual(self.result(*arguments, code=3)["reason"],
                             "not compared, because it ran on 1 GPU and now on 2")


class ResourceRuleTest(Case):
    def compare(self, rule, base, new, code, rocm="7.0"):
        """A side is its VGPR_Count and its Accum_VGPR_Count."""
        self.write("kernelgate.yaml", f"version: 1\ntolerances: [{{no_more: [{rule}]}}]\n")
        for name, (vgprs, agprs) in (("a", base), ("b", new)):
            write_csv(loop(KERNELS), self.new / name / "1", rocm)
            file = self.new / name / "1_kernel_trace.csv"
            file.write_text(file.read_text().replace(",32,0,48,", f",{vgprs},{agprs},48,"))
        return self.result("compare", "a", "b", code=code)

    def test_a_count_that_wraps_is_not_backwards(self):
        self.assertIn("from 120 to 136", self.compare("vgprs", (120, 0), (8, 128), 1)["reason"])
        self.assertRegex(self.gate("summarize", "b").stdout, r"gemm .* 136 +48 ")
        self.compare("vgprs", (8, 128), (120, 0), 0)

    def test_a_rule_that_cannot_be_checked_says_so(self):
        for rule, rocm, text in (("vgprs", "6.4", "for 3 kernels"), ("lds", "7.0", "for dynamic")):
            self.assertIn(f"`no_more: [{rule}]` could not be checked {text}",
                          " ".join(self.compare(rule, (32, 0), (32, 0), 0, rocm)["notes"]))
        self.assertNotIn("no_more", " ".join(self.compare("lds", (32, 0), (32, 0), 0, "6.4")["notes"]))


@unittest.skipUnless(REAL_TRACES.is_dir(), f"{REAL_TRACES} is absent")
class RealTracesTest(Case):
    def summary(self, path, dispatches, ms):
        summary = self.json("summarize", REAL_TRACES / path)
        self.assertEqual((summary["dispatches"], round(summary["kernel_ns"] / 1e6, 2),
                          summary["flaws"]), (dispatches, ms, []))
        return summary

    def test_a_graph_that_was_mostly_missed_is_never_compared(self):
        self.summary("openpi-graph/complete.json", 2929, 29.87)
        files = sorted((REAL_TRACES / "openpi-graph").glob("*.json"))
        for file in files[1:]:
            self.assertIn("kernels are missing", self.gate("summarize", file).stdout)
        for base, new in itertools.product(files, files):
            with self.subTest(base=base.name, new=new.name):
                self.gate("compare", base, new, code=0 if base == new == files[0] else 3)

    def test_whole_graph_replays_have_no_flaw(self):
        for path in ("rpd/rocmprofiledata/mytrace.rpd.gz", "chrome-trace/tracelens-inference/inference",
                     "rocprofv3-csv/unified-viewer-llamacpp/prefill_kernel_trace.csv"):
            with self.subTest(path):
                self.assertEqual(self.json("summarize", REAL_CAPTURES / path)["flaws"], [])

    def test_jax_on_eight_gpus(self):
        self.assertEqual(len(self.summary("jax-conv-8-gpus", 235, 28.14)["devices"]), 8)

    def test_jax_gives_scratch_and_lds(self):
        kernels = self.summary("jax-attention", 150, 12.13)["kernels"]
        self.assertEqual({(kernel["scratch_bytes"], kernel["lds_bytes"]) for kernel in kernels
                          if kernel["scratch_bytes"]}, {(168, 30_240), (128, 98_304)})
