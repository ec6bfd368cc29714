"""Executing a job: workloads' processes, interruptions, setup and teardown."""

import json
import signal

from harness import RATE, Case, is_running, wait_until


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
            with self.subTest(name):
                self.assertEqual(rows[name]["status"], "error")
                self.assertIn(cause, rows[name]["reason"])
        self.assertEqual(rows["crash"]["log_tail"], "last words")
        self.assertEqual(rows["fine"]["metrics"][0]["new"], 3166.53)

    def test_a_variable_stays_text_in_a_shell_command(self):
        self.suite("name: w, command: 'echo {v} > v.txt; false'", top="vars: {v: x}")
        self.gate("check", "--set", "v=$(touch pwned); 'a'", code=1)
        self.assertEqual((self.new / "v.txt").read_text(), "$(touch pwned); 'a'\n")

    def test_each_side_has_its_own_context(self):
        self.suite("""name: w, prepare: 'cp {root}/rate.txt {scratch}/built',
                   command: 'echo {side} $PWD $ONLY >> ../seen; cat {scratch}/built'""",
                   top="base: {env: {ONLY: here}}")
        self.build(self.base, 100)
        self.build(self.new, 80)
        self.gate("check", "--base-dir", self.base, code=1)
        self.assertEqual(set((self.root / "seen").read_text().splitlines()),
                         {f"new {self.new}", f"base {self.base} here"})


class InterruptionTest(Case):
    def interrupt_the_second_workload(self, prelude=":"):
        self.write("hang.sh", f"""#!/bin/sh
            if [ -e hang ]; then {prelude}; sleep 600 & echo $! > pid; wait; fi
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

    def test_a_signal_ends_a_process_group_that_ignores_signals(self):
        self.interrupt_the_second_workload("trap '' TERM INT")
        self.assertFalse(is_running((self.new / "pid").read_text()))

    def test_an_interrupted_job_reports_what_it_measured(self):
        self.interrupt_the_second_workload()
        report, run = (json.loads(self.output(name)) for name in ("report.json", "run.json"))
        self.assertEqual([w["status"] for w in report["workloads"]], ["pass", "missing", "missing"])
        self.assertEqual(([w["id"] for w in run["workloads"]], run["complete"]), (["first"], False))

    def test_an_interrupted_job_resumes_only_unchanged(self):
        self.interrupt_the_second_workload()
        self.assertIn("changed", self.gate("check", "--resume", "--only", "first", code=2).stderr)
        (self.new / "hang").unlink()
        self.gate("check", "--resume")
        self.assertEqual((self.new / "count").read_text(), "\n")


class SetupTeardownTest(Case):
    def job(self, setup="true", command="cat rate.txt"):
        self.build(self.new)
        self.write("kernelgate.yaml", f"""
            version: 1
            setup: echo setup >>order; {setup}
            teardown: echo teardown >>order
            workloads:
              - {{name: w, profiler: none, {RATE}, command: 'echo run >>order; {command}'}}""")

    def order(self):
        return (self.new / "order").read_text().split() if (self.new / "order").exists() else []

    def test_the_hooks_surround_the_job(self):
        self.job()
        self.gate("run", "--executions", 1)
        self.assertEqual(self.order(), ["setup", "run", "teardown"])

    def test_a_failed_setup_is_the_runners_fault(self):
        self.job(setup="echo no such image; false")
        self.assertIn("no such image", self.result("check", code=3)["reason"])
        self.assertEqual(self.order(), ["setup", "teardown"])

    def test_teardown_follows_a_signal(self):
        self.job(command="sleep 600")
        process = self.start("check")
        wait_until(lambda: "run" in self.order())
        process.terminate()
        process.wait(60)
        self.assertEqual(self.order(), ["setup", "run", "teardown"])
