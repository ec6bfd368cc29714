"""Files that would exhaust memory are refused."""

import gzip
import json
import resource
import subprocess
import unittest

from harness import PROGRAM, Case

HEADER = "Kernel_Name,Start_Timestamp,End_Timestamp\n"


def sanitized():
    with open(PROGRAM, "rb") as program:
        return b"__asan_init" in program.read()


@unittest.skipIf(sanitized(), "AddressSanitizer does not run under a memory cap")
class LimitTest(Case):
    def refusal(self, content, *arguments):
        (self.new / "c").write_bytes(content if isinstance(content, bytes) else content.encode())
        done = subprocess.run(
            [PROGRAM, *(arguments or ["summarize"]), "c"], cwd=self.new, env=self.env, text=True,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (400 << 20,) * 2))
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertNotIn("alloc", done.stderr)
        return done.stderr

    def test_deeply_nested_json(self):
        self.assertIn("nested", self.refusal('{"traceEvents": ' + "[" * 10**6))

    def test_a_huge_kernel_name(self):
        self.assertIn("name", self.refusal(HEADER + "k" * 300_000 + ",1,2\n"))

    def test_an_endless_csv_line(self):
        self.assertIn("16 MB", self.refusal(HEADER + "k" * (17 << 20)))

    def test_an_endless_json_string(self):
        self.assertIn("16 MB", self.refusal('{"traceEvents": [{"name": "' + "k" * (17 << 20)))

    def test_a_compression_bomb(self):
        bomb = gzip.compress(b'{"traceEvents": [') + gzip.compress(b" " * 2**24) * 1000
        self.assertIn("expands", self.refusal(bomb))

    def test_a_suite_whose_aliases_multiply(self):
        aliases = "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))
        self.assertIn("alias", self.refusal("a0: &a0 x\n" + aliases, "list", "--config"))

    def test_a_deeply_nested_suite(self):
        self.assertIn("c:1:", self.refusal("a: " + "[" * 10**5, "list", "--config"))

    def test_the_limits_on_a_suite_hold_in_total(self):
        axis = str(list(range(100)))
        for count, more, limit in [(100, f"matrix: {{a: {axis}, b: {axis}}}", "50000 workloads"),
                                   (1, f"matrix: {{a: {axis}, b: {axis}}}, tags: [{'t' * 10**6}]", "64 MB"),
                                   (1, f"matrix: {{c: [{'v' * 10**6}], a: {axis}, b: {axis}}}", "64 MB"),
                                   (1, f"matrix: {{c: [{'v' * 10**6}]}}, batch: '{'{c}' * 1000}'", "8 MB")]:
            entries = "".join(f"- {{name: w{i}, command: x, {more}}}\n" for i in range(count))
            self.assertIn(f"limit of {limit}",
                          self.refusal("version: 1\nworkloads:\n" + entries, "list", "--config"))

    def test_a_log_of_empty_lines(self):
        self.suite("name: w, command: 'echo Rate: 1', accuracy: "
                   "{command: 'yes \"\" | head -c 40000000; echo all PASSED', pass: PASSED}")
        self.write("capped", f'#!/bin/sh\nulimit -d 400000; exec {PROGRAM} run --executions 1')
        subprocess.run(["./capped"], cwd=self.new, env=self.env, check=True, capture_output=True)
        self.assertIn("all PASSED", self.output("run.json"))


class StrangeFileTest(Case):
    def setUp(self):
        super().setUp()
        self.suite()
        self.build(self.new)
        self.gate("baseline", "update")
        self.gate("check")

    def test_what_git_leaves_in_a_files_place_is_named(self):
        pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 1\n"
        for content, cause in [(pointer, "Git LFS pointer"),
                               ("a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> t\n", ":2: the file")]:
            for file, *command in [("baselines/cpu/w.yaml", "check"), ("s", "list", "--config", "s"),
                                   ("c/1_kernel_trace.csv", "summarize", "c"), ("r.json", "merge", "r.json")]:
                with self.subTest(cause, file=file):
                    self.write(file, content)
                    self.assertIn(cause, self.gate(*command, code=2).stderr)
        self.write("db", pointer)
        self.assertIn("Git LFS", self.gate("dashboard", "--db", "db", code=2).stderr)

    def test_a_boolean_as_python_writes_it(self):
        baseline = self.new / "baselines/cpu/w.yaml"
        self.assertIn("gate: true", baseline.read_text())
        baseline.write_text(baseline.read_text().replace("gate: true", "gate: True"))
        self.suite("name: w, command: [cat, rate.txt], gate: True")
        self.assertTrue(self.result("check")["gate"])

    def test_the_limit_on_notes_holds_for_all_reports_together(self):
        report = json.loads(self.output("report.json"))
        for name in "ab":
            report["workloads"][0]["id"] = name
            self.write(f"{name}.json", json.dumps({**report, "notes": [f"{name}{i}" for i in range(1500)]}))
        notes = self.json("merge", "a.json", "b.json")["notes"]
        self.assertEqual(len(notes), 2001)
        self.assertIn("1000 notes", notes[0])

    def test_a_report_cannot_make_others_owe_without_end(self):
        report = json.loads(self.output("report.json"))
        report["shard"] = {"index": 1, "count": 2, "elsewhere": list(map(str, range(50_001)))}
        self.write("r.json", json.dumps(report))
        self.assertIn("50000 workloads", self.gate("merge", "r.json", code=2).stderr)
