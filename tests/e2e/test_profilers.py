"""Workloads under each profiler."""

import json
import sys
import unittest
from pathlib import Path

from harness import HERE, KERNELS, PROGRAM, PROJECT, Case, is_running


def slower(name, factor):
    return [[kernel, ns * factor if kernel == name else ns] for kernel, ns in KERNELS]


class Rocprofv3Test(Case):
    def setUp(self):
        super().setUp()
        self.suite(profiler="rocprofv3")
        self.build(self.new)

    def calls(self):
        return [json.loads(line) for line in (self.new / "profiler.log").read_text().splitlines()]

    def test_every_version_names_the_slower_kernel(self):
        for rocm in ("6.2", "6.4", "7.0"):
            with self.subTest(rocm):
                self.install_profiler(rocm)
                self.build(self.new)
                self.gate("baseline", "update")
                self.assertEqual(self.result("check")["executions"], 2)
                self.build(self.new, kernels=slower("add", 1.2), iterations=9)
                row = self.result("check", code=1)
                self.assertEqual([(k["name"], k["delta_ns"]) for k in row["kernels"]
                                  if k["status"] == "regressed"], [("add", 2000)])

    def test_the_stand_in_rejects_what_the_real_one_does(self):
        for rocm, argument in [("6.2", "--kernel-include-regex=x"), ("6.4", "--att"),
                               ("7.0", "--kernel-tra"), ("6.4", "--output-format=rocpd"),
                               ("7.0", "--output-format=csv,json"), ("7.0", "--hip-trace=./app")]:
            with self.subTest(argument):
                self.install_profiler(rocm)
                self.suite(f"name: w, command: [cat, rate.txt], profiler_args: ['{argument}']",
                           profiler="rocprofv3", top="budget: {retries: 0}")
                self.assertRegex(self.result("check", code=3)["log_tail"], "error:|ValueError")

    def test_other_output_formats_on_request(self):
        self.install_profiler()
        for name in ("json", "rocpd"):
            with self.subTest(name):
                self.suite(f"name: w, command: ['true'], rate: null, "
                           f"profiler_args: [--output-format, {name}]", profiler="rocprofv3")
                self.assertEqual(self.result("check", code=3)["metrics"][0]["new"], 100_000)

    def test_a_fault_is_an_error_that_leaves_no_process(self):
        self.install_profiler()
        for fault, cause in {"hang": "--disable-signal-handlers", "nothing": "Likely causes",
                             "half": "kernel_trace.csv",
                             "half-at-row": "dispatches that its stats file counts"}.items():
            with self.subTest(fault):
                self.suite("name: w, command: [cat, rate.txt], timeout: "
                           + ("3s" if fault == "hang" else "5m"),
                           profiler="rocprofv3", top="budget: {retries: 0}")
                self.build(self.new, fault=fault)
                row = self.result("check", code=1)
                self.assertEqual(row["status"], "error")
                self.assertIn(cause, row["reason"])
                self.assertFalse(is_running((self.new / "child.pid").read_text()))

    def test_a_signal_without_children_gets_no_remedy_about_them(self):
        self.install_profiler()
        self.suite("name: w, command: 'kill -ABRT $$', profiling: combined", profiler="rocprofv3")
        row = self.result("check", code=1)
        self.assertIn("wait for 0 children", row["log_tail"])
        self.assertNotIn("children", row["reason"])

    def test_a_flag_from_a_later_version_is_named_as_such(self):
        self.install_profiler("6.4")
        self.suite("name: w, command: [cat, rate.txt], profiler_args: [--disable-signal-handlers]",
                   profiler="rocprofv3")
        self.assertIn("lacks a flag in profiler_args", self.result("check", code=3)["reason"])

    def test_a_pattern_reads_the_workloads_lines_and_not_the_profilers(self):
        self.install_profiler()
        self.write("rate.txt", "I20260101 00:00:00.000000 7 bench.cpp:9] took 12.5 sec")
        self.suite(r"name: w, command: [cat, rate.txt], profiling: combined, rate: {regex: '(\S+) sec'}",
                   profiler="rocprofv3")
        self.assertEqual(self.result("check", code=3)["metrics"][0]["new"], 12.5)

    def test_a_profiler_in_the_checkout_is_not_the_changes_code(self):
        self.env["ROCPROF"] = str(self.install_profiler(folder=self.new))
        self.build(self.base)
        self.build(self.new, kernels=slower("gemm", 1.5))
        self.suite(profiler="rocprofv3")
        self.gate("check", "--base-dir", self.base, code=1)

    def test_confined_ranks_are_all_counted(self):
        self.install_profiler()
        self.build(self.new, nodes=[4, 5, 6])
        self.suite("name: w, command: [cat, rate.txt], gpus: 3", profiler="rocprofv3")
        self.gate("baseline", "update")
        self.assertEqual(self.result("check")["status"], "pass")

    def test_a_broken_profiler_is_neither_red_nor_a_pass(self):
        self.install_profiler()
        for profiling in ("separate", "combined"):
            with self.subTest(profiling):
                self.suite(f"name: w, command: [cat, rate.txt], profiling: {profiling}",
                           profiler="rocprofv3")
                self.env.pop("STAND_IN_BROKEN", None)
                self.gate("baseline", "update", "--executions", 3)
                self.env["STAND_IN_BROKEN"] = "1"
                self.assertIn("only under the profiler", self.result("check", code=3)["reason"])

    def test_a_broken_profiler_hides_no_loss_of_rate(self):
        self.install_profiler()
        self.gate("baseline", "update", "--executions", 3)
        self.env["STAND_IN_BROKEN"] = "1"
        self.build(self.new, 50)
        self.assertEqual(self.result("check", code=1)["status"], "regressed")

    def test_a_broken_profiler_gives_no_baseline(self):
        self.install_profiler()
        self.env["STAND_IN_BROKEN"] = "1"
        self.gate("baseline", "update", code=3)
        self.assertFalse((self.new / "baselines").exists())

    def test_a_profiled_crash_that_the_base_lacks_is_red(self):
        self.install_profiler()
        self.build(self.base)
        self.build(self.new, fault="crash")
        row = self.result("check", "--base-dir", self.base, code=1)
        self.assert_has(row["reason"], "signal 9", "The base works on the same runner")

    def test_a_child_that_outlives_the_profiler_is_ended(self):
        self.install_profiler()
        self.build(self.new, fault="child")
        self.assertEqual(self.result("check", code=3)["status"], "new")
        self.assertFalse(is_running((self.new / "child.pid").read_text()))

    def test_a_missing_profiler_is_the_runners_fault(self):
        row = self.result("check", code=3)
        self.assertEqual(row["status"], "inconclusive")
        self.assertIn("rocprofv3 not found", row["reason"])
        self.gate("baseline", "update", code=3)
        self.assertFalse((self.new / "baselines").exists())

    def test_the_profiler_is_found_in_the_rocm_folder(self):
        self.install_profiler(folder=self.root / "rocm/bin")
        self.gate("run", "--executions", 1)
        self.assertIn(KERNELS[0][0], self.output("run.json"))

    def test_a_change_of_rocm_is_noted(self):
        self.install_profiler(folder=self.root / "rocm/bin")
        self.write(self.root / "rocm/.info/version", "7.0.1\n")
        self.gate("baseline", "update", "--executions", 3)
        self.env["ROCPROF"] = str(self.install_profiler(folder=self.root / "other/bin"))
        self.write(self.root / "other/.info/version", "7.2.0\n")
        self.assertIn("ROCm changed from 7.0.1 to 7.2.0", self.gate("check").stdout)

    def test_the_launcher_runs_the_profiler(self):
        self.install_profiler()
        self.suite("name: w, command: [cat, rate.txt], launcher: [env, OUTSIDE=1]",
                   profiler="rocprofv3")
        self.gate("check", code=3)
        (call,) = self.calls()
        self.assertEqual(call["environment"]["OUTSIDE"], "1")

    def test_the_users_profiler_settings_are_withheld(self):
        self.install_profiler()
        self.env["ROCPROF_OUTPUT_FORMAT"] = "otf2"
        self.gate("check", code=3)
        (call,) = self.calls()
        self.assertEqual([name for name in call["environment"] if name.startswith("ROCPROF_")],
                         ["ROCPROF_TMPDIR"])

    def test_the_profiler_writes_to_a_temporary_folder_without_placeholders(self):
        self.install_profiler()
        self.gate("check", "--out", "odd %pid% {place}", code=3)
        (call,) = self.calls()
        folder, _, prefix = call["arguments"][call["arguments"].index("-d") + 1:][:3]
        self.assertNotRegex(folder, "[%{]")
        self.assertIn("%pid%", prefix)
        self.assertFalse(Path(folder).exists())

    def test_profiling_modes(self):
        self.install_profiler()
        command = "command: 'echo Rate: $((100 - 20 * 0${STAND_IN_PROFILING:+1}))'"
        for mode, rate, executions in [("separate", 100, 2), ("combined", 80, 1),
                                       ("suspects", 100, 1)]:
            with self.subTest(mode):
                self.suite(f"name: w, {command}, profiling: {mode}", profiler="rocprofv3")
                self.gate("baseline", "update", "--executions", 3)
                row = self.result("check")
                self.assertEqual((row["metrics"][0]["new"], row["executions"]), (rate, executions))

    def test_a_suspect_is_profiled_to_explain_its_red(self):
        self.install_profiler()
        self.suite("name: w, command: [cat, rate.txt], profiling: suspects", profiler="rocprofv3")
        self.build(self.base)
        self.build(self.new, 80, kernels=slower("softmax", 2))
        row = self.result("check", "--base-dir", self.base, "--inspect", "pmc", code=1)
        self.assertIn("led by `softmax`", row["reason"])
        self.assertEqual(row["inspection"]["kernel"], "softmax")
        self.assertEqual({(c["base"], c["new"]) for c in row["inspection"]["counters"]},
                         {(30_000, 60_000)})

    def test_a_fall_that_no_kernel_explains_is_the_hosts(self):
        self.install_profiler()
        self.build(self.base)
        self.build(self.new, 80)
        row = self.result("check", "--base-dir", self.base, code=1)
        self.assertIn("host or the launches", row["reason"])
        self.assert_has(row["advice"][0]["text"], "--hip-trace", "rocprof-sys-sample -- cat")

    def test_another_gpu_model_is_not_compared(self):
        self.install_profiler()
        self.gate("baseline", "update", "--executions", 3)
        self.build(self.new, arch="gfx950")
        self.assert_has(self.result("check", code=3)["reason"], "gfx942", "gfx950")


class FilesProfilerTest(Case):
    def test_the_files_profiler_reads_what_the_workload_writes(self):
        self.write("model.py", f"""
            import os, sys
            sys.path.append("{HERE}")
            from captures import loop, write_rocpd
            write_rocpd(loop([("k", 500)]), os.environ["KERNELGATE_CAPTURE_DIR"] + "/x")""")
        self.suite(f"name: w, command: ['{sys.executable}', -B, model.py], rate: null",
                   profiler="files")
        self.gate("baseline", "update", "--executions", 3)
        self.assertEqual(self.result("check")["metrics"][0]["new"], 500)


@unittest.skipUnless(Path(PROGRAM).with_name("demo_model").exists(), "the demo is not built")
class OnednnTest(Case):
    def test_the_demo_models_layers_are_followed_into_the_plain_layout(self):
        for side, name in ((self.base, "demo_model"), (self.new, "demo_model_plain")):
            (side / "model").symlink_to(Path(PROGRAM).with_name(name))
            self.gate("run", "--config", PROJECT / "configs/demo.yaml", "--only", "*=1",
                      "--executions", 1, cwd=side)
        process = self.start("compare", self.base / "kernelgate-out", "kernelgate-out",
                             "--format", "json")
        (row,) = json.loads(process.stdout.read())["workloads"]
        layers = [k for k in row["kernels"] if k["name"].startswith("convolution")]
        self.assertEqual((row["window"], len(layers)), ("steady", 10))
        for layer in layers:
            self.assertEqual(layer["new_calls"], 1)
            earlier = layer["renamed_from"] or layer["name"]
            self.assertEqual(earlier.split("<")[0], layer["name"].split("<")[0])
