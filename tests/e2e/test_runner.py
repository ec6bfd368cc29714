"""Executing workloads: processes, the profilers and the machine."""

import json
import signal
import sys
import unittest
from pathlib import Path

from harness import HERE, KERNELS, PROGRAM, PROJECT, Case, is_running, wait_until


def slower(name, factor):
    return [[kernel, ns * factor if kernel == name else ns] for kernel, ns in KERNELS]


class ProcessTest(Case):
    def test_one_failure_does_not_stop_the_rest(self):
        self.suite("name: crash, command: 'echo last words; kill -SEGV $$'",
                   "name: absent, command: [no-such-program]",
                   "name: silent, command: ['true']",
                   "name: zero, command: 'echo Rate: 0'",
                   "name: nan, command: 'echo Rate: nan'",
                   "name: slow, command: [sleep, '60'], timeout: 50ms",
                   "name: unprepared, prepare: ['false'], command: 'echo Rate: 1'",
                   "name: fine, command: 'echo Rate: 1; echo Rate: 3,166.53'")
        rows = {row["id"]: row for row in self.json("check", code=1)["workloads"]}
        for name, cause in {"crash": "signal 11", "absent": "not found in PATH",
                            "silent": "matches nothing", "zero": "above zero", "nan": "'nan'",
                            "slow": "timed out", "unprepared": "prepare exited"}.items():
            self.assertEqual(rows[name]["status"], "error")
            self.assertIn(cause, rows[name]["reason"])
        self.assertEqual(rows["crash"]["log_tail"], "last words")
        self.assertEqual(rows["fine"]["metrics"][0]["new"], 3166.53)

    def test_tokens_stay_out_and_arguments_stay_text(self):
        self.env.update(GITHUB_TOKEN="secret-one", ACTIONS_RUNTIME_TOKEN="x", GITHUB_ENV="y",
                        HF_TOKEN="secret-two", RUNNER_TRACKING_ID="z")
        self.suite("""name: w, command: 'env > env.txt; echo {v} > v.txt; echo $HF_TOKEN; false',
                   env: {P: '{root}/lib:${HOME}', API_KEY: secret-three}""", top="vars: {v: x}")
        done = self.gate("check", "-v", "--set", "v=$(touch pwned); 'a'", code=1)
        seen = (self.new / "env.txt").read_text()
        self.assert_has(seen, "HF_TOKEN=", "RUNNER_TRACKING_ID=", f"P={self.new}/lib:{self.root}\n")
        self.assertNotRegex(seen, "GITHUB_TOKEN|ACTIONS_RUNTIME|GITHUB_ENV")
        self.assertEqual((self.new / "v.txt").read_text(), "$(touch pwned); 'a'\n")
        self.assert_has(done.stderr, "-u GITHUB_TOKEN", "API_KEY=***")
        self.assertNotIn("secret-", done.stdout + done.stderr + self.output("report.json"))

    def test_a_signal_ends_the_group_and_the_job_can_resume(self):
        self.write("hang.sh", """#!/bin/sh
            if [ -e hang ]; then trap '' TERM INT; sleep 600 & echo $! > pid; wait; fi
            echo Rate: 5""")
        self.suite("name: first, command: 'echo >> count; echo Rate: 5'",
                   "name: second, command: [./hang.sh]", "name: third, command: [./hang.sh]")
        self.gate("baseline", "update")
        self.write("count", "")
        self.write("hang", "")
        process = self.start("check")
        wait_until(lambda: (self.new / "pid").exists() and (self.new / "pid").read_text())
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), 3)
        self.assertFalse(is_running((self.new / "pid").read_text()))
        report, run = (json.loads(self.output(name)) for name in ("report.json", "run.json"))
        self.assertEqual([w["status"] for w in report["workloads"]], ["pass", "missing", "missing"])
        self.assertEqual(([w["id"] for w in run["workloads"]], run["complete"]), (["first"], False))

        self.assertIn("changed", self.gate("check", "--resume", "--only", "first", code=2).stderr)
        (self.new / "hang").unlink()
        self.gate("check", "--resume")
        self.assertEqual((self.new / "count").read_text(), "\n")

    def test_each_side_has_its_own_root_scratch_and_env(self):
        self.suite("""name: w, prepare: 'cp {root}/rate.txt {scratch}/built',
                   command: 'echo {side} $PWD $ONLY >> ../seen; cat {scratch}/built'""",
                   top="base: {env: {ONLY: here}}")
        self.build(self.base, 100)
        self.build(self.new, 80)
        self.gate("check", "--base-dir", self.base, code=1)
        self.assertEqual(set((self.root / "seen").read_text().splitlines()),
                         {f"new {self.new}", f"base {self.base} here"})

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
            self.install_profiler(rocm)
            self.suite(f"name: w, command: [cat, rate.txt], profiler_args: ['{argument}']",
                       profiler="rocprofv3", top="budget: {retries: 0}")
            self.assertRegex(self.result("check", code=1)["log_tail"], "error:|ValueError")

    def test_other_output_formats_on_request(self):
        self.install_profiler()
        for name in ("json", "rocpd"):
            self.suite(f"name: w, command: ['true'], rate: null, "
                       f"profiler_args: [--output-format, {name}]", profiler="rocprofv3")
            self.assertEqual(self.result("check", code=3)["metrics"][0]["new"], 100_000)

    def test_faults_are_errors_and_leave_no_process(self):
        self.install_profiler()
        for fault, cause in {"hang": "--disable-signal-handlers", "crash": "signal 9",
                             "nothing": "Likely causes", "half": "kernel_trace.csv",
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
        self.build(self.new, fault="child")
        self.assertEqual(self.result("check", code=3)["status"], "new")
        self.assertFalse(is_running((self.new / "child.pid").read_text()))

    def test_a_missing_profiler_is_the_runners_fault(self):
        row = self.result("check", code=3)
        self.assertEqual(row["status"], "inconclusive")
        self.assertIn("rocprofv3 not found", row["reason"])
        self.gate("baseline", "update", code=3)
        self.assertFalse((self.new / "baselines").exists())

    def test_it_is_found_in_the_rocm_folder_and_a_rocm_change_is_noted(self):
        self.install_profiler(folder=self.root / "rocm/bin")
        self.write(self.root / "rocm/.info/version", "7.0.1\n")
        self.gate("baseline", "update", "--executions", 3)
        self.env["ROCPROF"] = str(self.install_profiler(folder=self.root / "other/bin"))
        self.write(self.root / "other/.info/version", "7.2.0\n")
        self.assertIn("ROCm changed from 7.0.1 to 7.2.0", self.gate("check").stdout)

    def test_environment_and_launcher(self):
        self.install_profiler()
        self.env["ROCPROF_OUTPUT_FORMAT"] = "otf2"
        self.suite("name: w, command: [cat, rate.txt], launcher: [env, OUTSIDE=1]",
                   profiler="rocprofv3")
        self.gate("check", "--out", "odd %pid% {place}", code=3)
        (call,) = self.calls()
        self.assertEqual(call["environment"]["OUTSIDE"], "1")
        self.assertEqual([name for name in call["environment"] if name.startswith("ROCPROF_")],
                         ["ROCPROF_TMPDIR"])
        folder, _, prefix = call["arguments"][call["arguments"].index("-d") + 1:][:3]
        self.assertNotRegex(folder, "[%{]")
        self.assertIn("%pid%", prefix)
        self.assertFalse(Path(folder).exists())

    def test_profiling_modes(self):
        self.install_profiler()
        command = "command: 'echo Rate: $((100 - 20 * 0${STAND_IN_PROFILING:+1}))'"
        for mode, rate, executions in [("separate", 100, 2), ("combined", 80, 1),
                                       ("suspects", 100, 1)]:
            self.suite(f"name: w, {command}, profiling: {mode}", profiler="rocprofv3")
            self.gate("baseline", "update", "--executions", 3)
            row = self.result("check")
            self.assertEqual((row["metrics"][0]["new"], row["executions"]), (rate, executions))

    def test_a_suspect_is_profiled_and_inspected_to_explain_its_red(self):
        self.install_profiler()
        self.suite("name: w, command: [cat, rate.txt], profiling: suspects", profiler="rocprofv3")
        self.build(self.base)
        self.build(self.new, 80, kernels=slower("softmax", 2))
        row = self.result("check", "--base-dir", self.base, "--inspect", "pmc", code=1)
        self.assertIn("led by softmax", row["reason"])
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


class MachineTest(Case):
    def samples(self):
        return json.loads(self.output("run.json"))["workloads"][0]["samples"]

    def test_the_visible_gpu_is_the_target_and_its_state_is_kept(self):
        self.add_gpu(1, 110000, load=100)
        device = self.add_gpu(10, 90010)
        self.write(device / "pp_dpm_sclk", "0: 500Mhz\n1: 1700Mhz *\n")
        self.write(device / "hwmon/hwmon3/temp2_input", "61500\n")
        self.write(device / "power_dpm_force_performance_level", "auto\n")
        for pid, gpu in ((11, 5001), (12, 5010)):
            self.write(self.root / f"sys/class/kfd/kfd/proc/{pid}/queues/0/gpuid", str(gpu))
        self.env["ROCR_VISIBLE_DEVICES"] = "1"
        self.suite()
        self.build(self.new)
        self.gate("baseline", "update")
        self.assertTrue((self.new / "baselines/gfx90a/w.yaml").exists())
        self.assertEqual(self.samples()[0]["machine"], {
            "other_processes": 1, "load_percent": 0, "shader_mhz": 1700, "temperature_c": 61.5,
            "performance_level": "auto", "busy": False, "waited_s": 0})

    def test_a_busy_gpu_is_waited_for(self):
        load = self.add_gpu(load=90) / "gpu_busy_percent"
        self.suite(f"name: w, command: 'echo Rate: $((100 - $(cat {load})))'")
        process = self.start("run", "--executions", 1)
        self.assertIn("the GPU is busy", process.stderr.readline())
        self.write(load.with_name("next"), "0").rename(load)
        self.assertEqual(process.wait(), 0)
        self.assertEqual(self.samples()[0]["metrics"]["rate"], 100)

    def test_a_steady_neighbour_is_no_regression(self):
        device = self.add_gpu()
        self.suite(top="budget: {gpu_wait: 100ms}")
        self.build(self.new)
        self.gate("baseline", "update")
        self.write(device / "gpu_busy_percent", "90")
        self.build(self.new, 70)
        self.assertIn("the GPU was busy", self.result("check", code=3)["reason"])

    def test_jobs_take_turns_and_a_killed_one_lets_go(self):
        self.add_gpu()
        self.suite("name: turn, command: 'mkdir busy && sleep 0.05 && rmdir busy && echo Rate: 1'",
                   "name: hold, command: 'touch held; while [ -e held ]; do sleep 0.05; done'",
                   top="budget: {retries: 0}")
        holder = self.start("run", "--only", "hold")
        wait_until((self.new / "held").exists)
        jobs = [self.start("run", "--only", "turn", "--out", out, "--format", "json")
                for out in "ab"]
        for job in jobs:
            self.assertIn("waiting for another kernelgate", job.stderr.readline())
        holder.kill()
        holder.wait()
        (self.new / "held").unlink()
        for job in jobs:
            samples = json.loads(job.stdout.read())["workloads"][0]["samples"]
            self.assertEqual([sample["outcome"] for sample in samples], ["ok"] * 5)

    def test_a_target_without_its_gpu_is_inconclusive(self):
        self.suite(top="targets: {mi300x: {arch: gfx942}}")
        self.assertIn("needs a gfx942", self.result("check", "--target=mi300x", code=3)["reason"])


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
