"""Mistakes that users make, none of which may end in a silent pass."""

import json
import os
import subprocess

from captures import loop, write_csv
from harness import KERNELS, PROGRAM, Case


class AdHocTest(Case):
    def check(self, base, new, code, *options, program="./bench"):
        for side, text in ((self.base, base), (self.new, new)):
            self.write(side / "bench", f"#!/bin/sh\nprintf '{text}\\n'")
        return self.json("check", "--base-dir", self.base, *options, "--", program, code=code)

    def test_a_latency_is_better_lower(self):
        for options in ([], ["--rate", r"latency: (\S+)"], ["--rate", r"(\S+) ms"]):
            self.check("latency: 100 ms", "latency: 120 ms", 1, *options)

    def test_every_rate_is_judged(self):
        text = "loaded in 3 s\\nTarget rate: 500 req/s\\nread: %d MB/s, write: 500 MB/s"
        report = self.check(text % 1000, text % 830, 1)
        self.assertEqual({m["name"]: m["status"] for m in report["workloads"][0]["metrics"]},
                         {"target rate": "pass", "read": "regressed", "write": "pass"})
        self.assertIn("`read: N MB/s` (higher is better)", report["notes"][0])

    def test_another_unit_is_not_compared(self):
        report = self.check("Throughput: 1.0 GB/s", "Throughput: 834 MB/s", 3)
        self.assertIn("the base did not run it", report["workloads"][0]["reason"])

    def test_paths_into_the_checkout_lead_to_each_sides_own(self):
        self.check("Rate: 100", "Rate: 80", 1, program=self.new / "bench")
        self.env["PATH"] += f":{self.new}"
        self.check("Rate: 100", "Rate: 80", 1, program="bench")

    def test_a_suite_that_runs_one_program_on_both_sides_is_warned_of(self):
        program = self.write("bench", "#!/bin/sh\necho Rate: 100")
        self.write(self.base / "bench", program.read_text())
        for command, base, warned in [(program, self.base, True), ("./bench", ".", True),
                                      ("./bench", self.base, False)]:
            self.suite(f"name: w, command: [{command}]")
            self.assertEqual("same code" in str(self.json("check", "--base-dir", base)["notes"]), warned)

    def test_a_forgotten_build_is_warned_of(self):
        self.write("Makefile", "bench: bench.c\n\tcp bench.c bench")
        self.write("bench.c", "#!/bin/sh\necho Rate: 100")
        self.commit()
        program = self.write("bench", "#!/bin/sh\necho Rate: 100")
        os.utime(program, (0, 0))
        self.write("bench.c", "#!/bin/sh\necho Rate: 50")
        options = ["check", "--base-ref", "main", "--build", "make", "--", "./bench"]
        self.assertIn("`bench` is older than `bench.c`", self.gate(*options).stdout)
        self.write("bench", "#!/bin/sh\necho Rate: 50")
        self.assertNotIn("is older", self.gate(*options, code=1).stdout)


class ExcuseTest(Case):
    def setUp(self):
        super().setUp()
        self.suite("name: w, command: [./w]", "name: other, command: [echo, 'Rate: 1']")

    def program(self, side, script):
        self.write(side / "w", f"#!/bin/sh\n{script}")

    def check(self, code):
        return self.json("check", "--base-dir", self.base, code=code)["workloads"][0]

    def test_a_base_that_is_not_built_excuses_nothing(self):
        self.program(self.new, "exit 1")
        self.assertIn("fails in another way", self.check(3)["reason"])
        self.program(self.new, "echo Rate: 1")
        self.write(self.base / "kernelgate.yaml", (self.new / "kernelgate.yaml").read_text())
        self.assertIn("Is the base built?", self.check(3)["reason"])

    def test_another_exception_is_another_failure(self):
        self.program(self.base, "echo ImportError: torch; exit 1")
        self.program(self.new, "echo ImportError: torch; exit 1")
        self.assertEqual(self.check(0)["flags"], ["known-failure"])
        self.program(self.new, "echo ValueError: shape; exit 1")
        self.assertIn("fails in another way", self.check(3)["reason"])

    def test_a_change_cannot_record_its_own_crash_as_known(self):
        self.program(self.new, "echo Rate: 1")
        self.gate("baseline", "update")
        base = self.commit()
        self.program(self.new, "exit 1")
        (self.new / "baselines/cpu/w.yaml").unlink()
        self.gate("baseline", "update")
        self.commit()
        event = self.write(self.root / "event.json",
                           json.dumps({"pull_request": {"number": 1, "base": {"sha": base}}}))
        self.env.update(GITHUB_EVENT_NAME="pull_request", GITHUB_EVENT_PATH=str(event))
        self.assertEqual(self.json("check", code=1)["workloads"][0]["flags"], [])

    def test_an_absolute_path_to_the_suite_leads_to_the_bases_own(self):
        self.write(self.base / "kernelgate.yaml", (self.new / "kernelgate.yaml").read_text())
        self.suite(top="tolerances: [{rate: 50%}]")
        self.build(self.base)
        self.build(self.new, 80)
        self.gate("check", "--config", self.new / "kernelgate.yaml", "--base-dir", self.base,
                  "--rules-from-base", code=1)

    def test_a_base_at_hand_overrules_an_old_failure(self):
        self.program(self.new, "exit 1")
        self.gate("baseline", "update")
        self.program(self.base, "echo Rate: 1")
        self.assertEqual(self.check(1)["flags"], [])

    def test_a_crash_replaces_no_baseline_and_turns_the_nightly_red(self):
        self.program(self.new, "echo Rate: 1")
        self.gate("baseline", "update")
        self.gate("history", "add", "kernelgate-out")
        before = (self.new / "baselines/cpu/w.yaml").read_text()
        self.program(self.new, "echo no model; exit 1")
        self.assertIn("no model", self.gate("baseline", "update", code=3).stderr)
        self.assertEqual((self.new / "baselines/cpu/w.yaml").read_text(), before)
        run = json.loads(self.output("run.json"))
        for date, code in (("2999-01-01", 1), ("2999-01-02", 0)):
            self.gate("history", "add", self.write("later.json", json.dumps({**run, "date": date})))
            self.assertEqual(self.json("history", "changes", "--fail-on-new", code=code)["new_failures"],
                             [{"workload": "w", "target": "cpu"}] * code)

    def test_another_pattern_is_another_workload(self):
        self.suite("name: w, command: [echo, 'Rate: 1 Peak: 1']")
        self.gate("baseline", "update")
        self.suite(r"name: w, command: [echo, 'Rate: 1 Peak: 1'], rate: {regex: 'Peak: (\S+)'}")
        self.assertIn("metric.rate was", self.result("check", code=3)["reason"])

    def test_a_rule_that_selects_nothing_is_pointed_out(self):
        self.suite("name: resnet, command: [echo, 'Rate: 1']", top="""
            targets: {mi300x: {}}
            tolerances:
              - {match: {workload: "res*", target: mi300x}, rate: 2%}
              - {match: {workload: restnet}, rate: 1%}
              - {match: {target: mi300}, rate: 1%}""")
        notes = self.json("check", code=3)["notes"]
        self.assertEqual(len(notes), 2)
        self.assert_has(notes[0], "kernelgate.yaml:7", "no workload", "did you mean 'resnet'?")
        self.assert_has(notes[1], "kernelgate.yaml:8", "no target", "did you mean 'mi300x'?")
        self.assertIn(notes[0], self.gate("list").stderr)

    def test_a_runner_fault_is_no_accuracy_failure(self):
        self.suite("name: w, command: [echo, 'Rate: 1'], "
                   "accuracy: {command: 'echo no ROCm-capable device is detected; false'}")
        self.assertIn("No GPU is visible", self.check(3)["reason"])

    def test_a_job_that_cannot_start_leaves_no_old_verdict(self):
        self.program(self.new, "echo Rate: 1")
        self.gate("check", code=3)
        self.gate("check", "--only", "nothing", code=2)
        self.assertFalse((self.new / "kernelgate-out/report.json").exists())

    def test_the_change_cannot_ignore_a_region_under_the_bases_rules(self):
        self.install_profiler()
        self.suite("name: w, tags: pr, command: [cat, rate.txt]", profiler="rocprofv3")
        self.write(self.base / "kernelgate.yaml", (self.new / "kernelgate.yaml").read_text())
        self.suite(profiler="rocprofv3", top="tolerances: [{match: {region: r}, ignore: true}]")
        self.build(self.base, regions={"add": "r"})
        self.build(self.new, regions={"add": "r"}, kernels=KERNELS[:2] + [["add", 90_000]])
        report = self.json("check", "--base-dir", self.base, "--rules-from-base", code=1)
        self.assertIn("tag pr", [change["what"] for change in report["gate_changes"]])


class WrongFilesTest(Case):
    def reason(self, base, new):
        return self.result("compare", base, new, code=3)["reason"]

    def test_captures(self):
        write_csv(loop(KERNELS), self.new / "whole/1")
        write_csv(loop(KERNELS, 1), self.new / "short/1")
        self.assertIn("3 of the base's 18 dispatches", self.reason("whole", "short"))
        for name in "ab":
            write_csv(loop([(name + chr(100 + i) * 3, 50) for i in range(10)]), self.new / name / "1")
            write_csv(loop(KERNELS), self.new / "both" / name / "1", stats=True)
            (self.new / "both" / name / "1_kernel_trace.csv").unlink()
        self.assertIn("no kernel in common", self.reason("a", "b"))
        self.assertIn("several executions", self.reason("both", "both/a"))
        write_csv(loop(KERNELS, arch="gfx90a"), self.new / "other/1")
        self.assertIn("the GPU was", self.result("compare", "--base", "whole", "--base", "other",
                                                 "--new", "whole", code=3)["reason"])

    def test_signs_of_a_spreadsheet_or_a_trimmed_file(self):
        rows = "".join(f"k,{10**18 + i * 30_000},{10**18 + i * 30_000 + 10_000}\n" for i in range(5))
        for text, sign in [("Kernel_Name,Start_Timestamp,End_Timestamp\n" + rows, "spreadsheet"),
                           ("Name,Calls,TotalDurationNs,Percentage\nk,1,9,82.6\n", "only 83%")]:
            self.assertIn(sign, self.json("summarize", self.write("c", text))["notes"][0])

    def test_a_lost_rank_or_a_trimmed_table_is_no_gain(self):
        for side, agents in (("both", (2, 3)), ("one", (2,))):
            for agent in agents:
                write_csv(loop([(*kernel, {"agent": agent}) for kernel in KERNELS]),
                          self.new / side / str(agent))
        self.assertIn("as if a rank was lost", self.reason("both", "one"))
        table = "Name,Calls,TotalDurationNs,Percentage\nk,9,80,80\n"
        self.assertIn("only 80%", self.reason(self.write("all", table + "j,1,20,20\n"),
                                              self.write("head", table)))

    def test_runs_that_are_interrupted_or_empty(self):
        self.suite()
        self.build(self.new)
        self.gate("run")
        run = json.loads(self.output("run.json"))
        self.write("part.json", json.dumps({**run, "complete": False}))
        self.assertIn("interrupted", self.reason("kernelgate-out", "part.json"))
        run["workloads"][0]["samples"] = []
        write_csv(loop(KERNELS), self.new / "c/1")
        self.reason("c", self.write("empty.json", json.dumps(run)))

    def test_imported_values_are_the_past_of_the_rate(self):
        self.suite()
        self.build(self.new, 50)
        self.write("old.csv", "date,commit,workload,value\n"
                   + "".join(f"2020-01-{day:02},c{day},w,100\n" for day in range(1, 20)))
        self.gate("history", "import", "old.csv", "--target", "cpu")
        for _ in range(5):
            self.gate("run")
            self.gate("history", "add", "kernelgate-out")
        (change,) = self.json("history", "changes")["changes"]
        self.assertEqual((change["metric"], change["change"]), ("rate", -0.5))


class TerminalTest(Case):
    def test_a_rate_after_a_progress_bar(self):
        self.suite(r"name: w, command: [cat, rate.txt], rate: {regex: '^Rate: (\d+)$'}")
        (self.new / "rate.txt").write_bytes(b"50%\r100%\rRate: 7\r\n")
        self.assertEqual(self.result("check", code=3)["metrics"][0]["new"], 7)

    def test_a_reader_that_leaves_does_not_end_the_job(self):
        self.suite(top="teardown: [touch, done]")
        self.build(self.new)
        reader, writer = os.pipe()
        os.close(reader)
        subprocess.run([PROGRAM, "check"], cwd=self.new, env=self.env, stdout=writer, stderr=writer)
        os.close(writer)
        self.assertTrue((self.new / "done").exists())
        self.assertEqual(json.loads(self.output("report.json"))["workloads"][0]["status"], "new")

    def test_a_launcher_in_one_string(self):
        self.suite("name: w, launcher: env RATE=7, command: 'echo Rate: $RATE'")
        self.assertEqual(self.result("check", code=3)["metrics"][0]["new"], 7)
        self.suite("name: w, launcher: env RATE=$X, command: x")
        self.assertIn("no shell reads a launcher", self.gate("list", code=2).stderr)
