"""The command line: mistyped options, commands that only plan, and closed outputs."""

import json
import os
import subprocess

from harness import PROGRAM, Case


class UsageTest(Case):
    def setUp(self):
        super().setUp()
        self.build(self.new)
        self.suite("name: m, matrix: {batch: [1, 64]}, tags: [pr], command: 'touch ran{batch}'",
                   "name: other, command: [cat, rate.txt]")

    def test_list_executes_nothing(self):
        self.assertEqual([w["id"] for w in self.json("list", "--tag", "pr")["workloads"]],
                         ["m/batch=1", "m/batch=64"])
        self.assertEqual(list(self.new.glob("ran*")), [])

    def test_a_dry_run_executes_nothing(self):
        self.gate("baseline", "update", "--only", "other")
        self.assert_has(self.gate("check", "--dry-run").stdout, "touch ran64", "Estimated time")
        self.assertEqual(list(self.new.glob("ran*")), [])

    def test_bad_usage(self):
        for arguments, message in [
            (["chek"], "did you mean 'check'"), (["check", "--ot", "x"], "did you mean '--out'"),
            (["check", "--only", "z"], "matches no workload"), (["check", "--shard", "3/2"], "I/N"),
            (["check", "--time", "5"], "with its unit"), (["summarize", "nowhere"], "no such file"),
            (["check", "--base-dir", "nowhere"], "no such folder"), (["compare", "a"], "two sides"),
            (["check", "--format", "jsn"], "did you mean 'json'"), (["baseline"], "update"),
            (["check", "--dry-run", "--format", "junit"], "no results to write as JUnit"),
            (["check", "--dry-run", "--time", "garbage"], "with its unit"),
        ]:
            with self.subTest(arguments):
                done = self.gate(*arguments, code=2)
                self.assertIn(message, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_a_job_that_cannot_start_leaves_no_old_verdict(self):
        self.suite()
        self.gate("check", code=3)
        self.gate("check", "--only", "nothing", code=2)
        self.assertFalse((self.new / "kernelgate-out/report.json").exists())

    def test_a_reader_that_leaves_does_not_end_the_job(self):
        self.suite(top="teardown: [touch, done]")
        self.build(self.new)
        reader, writer = os.pipe()
        os.close(reader)
        subprocess.run([PROGRAM, "check"], cwd=self.new, env=self.env, stdout=writer, stderr=writer)
        os.close(writer)
        self.assertTrue((self.new / "done").exists())
        self.assertEqual(json.loads(self.output("report.json"))["workloads"][0]["status"], "new")
