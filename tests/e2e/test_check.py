"""From a suite to a verdict: baselines, witnesses, accuracy and the base checkout."""

import json

from harness import RATE, Case

CHECKER = "accuracy: {command: [sh, checker], pass: PASSED, fail: FAILED}"


class BaselineTest(Case):
    def setUp(self):
        super().setUp()
        self.suite()
        self.build(self.new, 3166.53)

    def test_statuses_and_exit_codes(self):
        self.assertEqual(self.result("check", code=3)["status"], "new")
        self.gate("baseline", "update")
        for rate, status, code in [(3100, "pass", 0), (3500, "improved", 0),
                                   (2849.877, "regressed", 1)]:
            self.build(self.new, rate)
            row = self.result("check", code=code)
            self.assertEqual(row["status"], status)
            self.assertAlmostEqual(row["change"], rate / 3166.53 - 1)
        self.assert_has(
            self.output("report.md"), "## 🔴 kernelgate: fail (1 regressed)\n",
            "| Test | Batch | New Rate | Old Rate | Diff | Status |",
            "| w |  | 2,849.88 | 3,166.53 | -10.00% | 🔴 regressed |", "age is not ruled out",
            "No witness", "kernelgate baseline update --only w")

    def test_the_file_is_stable_and_can_come_from_a_run(self):
        file = self.new / "baselines/cpu/w.yaml"
        self.gate("baseline", "update")
        text = file.read_text()
        self.assert_has(text, "version: 1\n", "command: \"cat rate.txt\"\n", "value: 3166.53")
        file.unlink()
        self.gate("baseline", "update", "kernelgate-out/run.json")
        self.assertEqual(file.read_text(), text)
        file.write_text(text.replace("3166.53", "fast"))
        self.assertRegex(self.gate("check", code=2).stderr, r"w\.yaml:\d+: .*'fast'")
        file.write_text(text.replace("version: 1", "version: 2"))
        self.assertIn("later kernelgate", self.gate("check", code=2).stderr)

    def test_another_definition_is_not_compared_but_other_vars_are(self):
        self.suite("name: w, command: [cat, '{file}']", top="vars: {file: rate.txt}")
        self.gate("baseline", "update")
        self.gate("check", "--set", "file=./rate.txt")
        self.suite("name: w, command: [tac, '{file}']", top="vars: {file: rate.txt}")
        self.assert_has(self.result("check", code=3)["reason"], "command was 'cat", "is 'tac")

    def test_a_renamed_workload_keeps_its_baseline(self):
        self.gate("baseline", "update")
        self.suite("name: ../../x, renamed_from: w, command: [cat, rate.txt]")
        self.assertEqual(self.result("check")["status"], "pass")
        self.gate("baseline", "update")
        self.assertEqual([file.name for file in (self.new / "baselines/cpu").rglob("*.yaml")],
                         ["x.yaml"])

    def test_an_ungated_workload_never_decides(self):
        self.suite("name: w, command: 'echo Rate: 1'", "name: x, command: ['false'], gate: false")
        self.gate("baseline", "update", "--only", "w")
        self.assertIn("not gated", self.gate("check").stdout)

    def test_runs_and_baselines_compare_offline_by_name(self):
        self.suite("name: a, command: [cat, rate.txt]", "name: b, command: 'echo Rate: 7'")
        self.gate("baseline", "update", "--out", "before")
        self.suite("name: b, command: 'echo Rate: 7'", "name: c, command: 'echo Rate: 9'")
        self.gate("run", "--out", "after")
        for base in ("before/run.json", "baselines/cpu"):
            rows = self.json("compare", base, "after", code=3)["workloads"]
            self.assertEqual({row["id"]: row["status"] for row in rows},
                             {"a": "missing", "b": "pass", "c": "new"})

    def test_list_and_dry_run_execute_nothing(self):
        self.suite("name: m, matrix: {batch: [1, 64]}, tags: [pr], command: 'touch ran{batch}'",
                   "name: other, command: [cat, rate.txt]")
        self.assertEqual([w["id"] for w in self.json("list", "--tag", "pr")["workloads"]],
                         ["m/batch=1", "m/batch=64"])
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
        ]:
            done = self.gate(*arguments, code=2)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")


class AccuracyTest(Case):
    def setUp(self):
        super().setUp()
        self.suite(f"name: w, command: [cat, rate.txt], {CHECKER}")
        self.build(self.new)
        self.write("checker", "echo PASSED")
        self.gate("baseline", "update")

    def test_patterns_and_exit_status_together(self):
        for script, accuracy, cell in [
            ("echo PASSED", "pass", "✅"), ("echo FAILED; echo PASSED", "fail", "🔴"),
            ("echo FAILED; exit 1", "fail", "🔴"), ("echo nothing", "error", "❌"),
            ("echo PASSED; echo KeyError: 3; exit 1", "error", "❌"),
        ]:
            self.write("checker", script)
            self.assertEqual(self.result("check", code=int(accuracy != "pass"))["accuracy"],
                             accuracy)
            self.assert_has(self.output("report.md"), "| Test | Status | Result |", f"| w | {cell}")
        self.assertRegex(self.output("report.md"), r"(?s)<details>.*KeyError: 3\n```")

    def test_a_known_failure_passes_until_it_is_fixed(self):
        self.write("checker", "echo FAILED")
        self.gate("baseline", "update")
        row = self.result("check")
        self.assertEqual((row["accuracy"], row["flags"]), ("known-failure", ["known-failure"]))
        self.write("checker", "echo PASSED")
        self.assertEqual(self.result("check")["flags"], ["fixed"])

    def test_a_failure_that_the_base_shares_is_known(self):
        self.build(self.base)
        for side in (self.base, self.new):
            self.write(side / "checker", "echo FAILED")
        self.assertEqual(self.result("check", "--base-dir", self.base)["accuracy"], "known-failure")

    def test_what_works_on_a_retry_is_flaky(self):
        self.write("checker", "[ -e tried ] && echo PASSED || { touch tried; echo FAILED; }")
        self.assertEqual(self.result("check")["flags"], ["flaky"])

    def test_a_known_crash_passes_until_it_is_fixed(self):
        self.suite("name: w, command: [cat, rate.txt]", "name: x, command: [cat, x.txt]")
        self.assertIn("known failure", self.gate("baseline", "update").stderr)
        self.assertEqual(self.json("check")["workloads"][1]["flags"], ["known-failure"])
        self.write("x.txt", "Rate: 5")
        self.assertEqual(self.json("check")["workloads"][1]["flags"], ["fixed"])


class BaseTest(Case):
    def setUp(self):
        super().setUp()
        self.builds = self.root / "builds"
        self.write(self.builds, "")
        self.suite(top=f"base: {{build: 'echo {{side}} >> {self.builds}'}}")
        self.build(self.new)

    def branch(self):
        commit = self.commit()
        self.git("switch", "-c", "topic")
        return commit

    def test_the_base_is_built_only_when_needed_and_only_once(self):
        self.gate("baseline", "update")
        base = self.branch()
        self.gate("check")
        self.assertEqual(self.builds.read_text(), "")
        self.build(self.new, 90)
        self.commit()
        for _ in range(2):
            row = self.result("check", code=1)
        self.assertEqual((row["witness"], row["compared_with"]), ("base", base))
        self.assertEqual(self.builds.read_text(), "base\n")
        self.assertIn(f"Old Rate ({base[:7]})", self.output("report.md"))

    def test_uncommitted_work_is_measured_and_left_alone(self):
        self.branch()
        self.write("staged", "x")
        self.git("add", "staged")
        self.build(self.new, 90)
        before = self.git("status", "--porcelain"), self.git("diff", "HEAD")
        self.gate("check", "--base-ref", "main", code=1)
        self.assertEqual((self.git("status", "--porcelain"), self.git("diff", "HEAD")), before)
        self.assertIn("no commit 'mian'", self.gate("check", "--base-ref", "mian", code=2).stderr)

    def test_a_command_needs_no_suite(self):
        (self.new / "kernelgate.yaml").unlink()
        self.branch()
        self.build(self.new, 101)
        row = self.result("check", "--base-ref", "main", "--executions", 12,
                          "--", "cat", "rate.txt")
        self.assertEqual((row["new_executions"], row["base_executions"]), (12, 12))
        self.assertAlmostEqual(row["metrics"][0]["interval"][0], 0.01)

    def test_a_slowdown_that_the_base_shares_is_a_stale_baseline(self):
        self.gate("baseline", "update")
        self.build(self.new, 90)
        self.branch()
        row = self.result("check", "--base-ref", "main")
        self.assertEqual((row["status"], row["flags"]), ("pass", ["stale-baseline"]))

    def test_a_base_that_does_not_build_is_no_pass(self):
        self.suite(top="base: {build: 'echo no compiler; exit 2'}")
        self.branch()
        self.assertIn("no compiler", self.json("check", code=3)["notes"][0])

    def test_a_base_that_runs_the_new_code_is_inconclusive(self):
        self.suite(f"name: w, command: [cat, '{self.new}/rate.txt']",
                   top=f"base: {{identity: [cksum, '{self.new}/rate.txt']}}")
        self.assertIn("ran the new code",
                      self.result("check", "--base-dir", self.base, code=3)["reason"])

    def test_an_accepted_slowdown_stays_accepted_beside_the_base(self):
        self.suite(top="base: {when: always}")
        self.gate("baseline", "update")
        self.branch()
        self.build(self.new, 90)
        self.gate(*self.json("check", "--base-ref", "main", code=1)["accept_command"].split()[1:])
        self.commit()
        row = self.result("check", "--base-ref", "main")
        self.assertEqual((row["witness"], row["flags"]), ("base", ["accepted"]))
        self.assertIn("| w | baseline rate | 100.00 | 90.00 |", self.output("report.md"))
        self.build(self.new, 80)
        self.gate("check", "--base-ref", "main", code=1)

    def test_a_looser_tolerance_is_shown_and_can_be_overruled(self):
        self.branch()
        self.suite(top="tolerances: [{rate: 20%}]")
        self.build(self.new, 90)
        self.gate("check", "--base-ref", "main")
        self.assertIn("| w | tolerance of rate | 3% | 20% |", self.output("report.md"))
        self.gate("check", "--base-ref", "main", "--rules-from-base", code=1)

    def test_a_broken_workload_that_the_change_adds_is_not_known(self):
        self.branch()
        self.suite("name: w, command: [cat, rate.txt]", "name: added, command: ['false']")
        self.gate("check", "--base-ref", "main", code=1)

    def test_the_control_tells_a_slower_machine_from_a_slower_change(self):
        command = "command: 'echo Rate: $(($(cat speed) * $(cat {n})))'"
        self.suite(f"name: w, matrix: {{n: [a, b, c, d, e, f]}}, {command}",
                   top=f"control: {{command: 'echo Rate: $(cat speed)', {RATE}}}")
        for name in ("speed", *"abcdef"):
            self.write(name, "100")
        self.gate("baseline", "update")
        self.write("speed", "80")
        self.write("c", "90")
        rows = self.json("check", code=1)["workloads"]
        self.assertEqual([row["id"] for row in rows if row["status"] == "regressed"], ["w/n=c"])
        self.assertEqual({row["status"] for row in rows}, {"pass", "regressed"})
        self.assertEqual({row["witness"] for row in rows}, {"control"})
        self.assertAlmostEqual(rows[2]["change"], -0.1)


class ShardTest(Case):
    def setUp(self):
        super().setUp()
        self.suite("name: w, matrix: {n: [1, 2, 3, 4, 5]}, command: [cat, rate.txt]")
        self.build(self.new)
        for target in ("one", "two"):
            self.gate("baseline", "update", "--target", target)

    def shard(self, target, index):
        return self.json("check", "--target", target, "--shard", f"{index}/2",
                         "--out", f"parts/{target}{index}")

    def test_the_split_is_even_by_duration_and_shares_the_false_alarm_rate(self):
        file = self.new / "baselines/one/w/n=3.yaml"
        file.write_text(file.read_text().replace("seconds: 1", "seconds: 600"))
        first, second = self.shard("one", 1), self.shard("one", 2)
        self.assertEqual([row["id"] for row in first["workloads"]], ["w/n=3"])
        self.assertEqual((len(second["workloads"]), second["false_alarm_rate"]), (4, 0.005))
        merged = self.json("merge", "parts")
        self.assertEqual((len(merged["workloads"]), merged["false_alarm_rate"]), (5, 0.01))

    def test_what_never_reported_is_inconclusive(self):
        self.shard("one", 1), self.shard("one", 2), self.shard("two", 1)
        self.assert_has(self.gate("merge", "parts", "--format", "markdown", code=3).stdout,
                        "## Target one", "## Target two", "shard 2/2 never reported")
        self.shard("two", 2)
        self.gate("merge", "parts")
        self.gate("merge", "parts", "--target", "three", code=3)
        self.gate("merge", self.base, code=3)

    def test_reports_that_do_not_belong_together_are_refused(self):
        self.shard("one", 1)
        self.assertIn("two reports", self.gate("merge", "parts", "parts", code=2).stderr)
        self.write("other.json", json.dumps({**self.shard("one", 2), "commit": "abc"}))
        self.assertIn("different commits",
                      self.gate("merge", "parts/one1", "other.json", code=2).stderr)
