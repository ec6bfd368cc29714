"""A workload's accuracy check."""

from harness import Case

CHECKER = "accuracy: {command: [sh, checker], pass: PASSED, fail: FAILED}"
EVERY_SECOND_TIME = "rm failed 2>/dev/null && echo PASSED || { touch failed; echo FAILED; }"


class AccuracyTest(Case):
    def setUp(self):
        super().setUp()
        self.suite(f"name: w, command: [cat, rate.txt], {CHECKER}")
        self.build(self.new)
        self.write("checker", "echo PASSED")
        self.gate("baseline", "update")

    def test_the_outcome_follows_from_the_patterns_with_the_exit_status(self):
        for script, accuracy, cell in [
            ("echo PASSED", "pass", "✅"), ("echo FAILED; echo PASSED", "fail", "🔴"),
            ("echo FAILED; exit 1", "fail", "🔴"), ("echo nothing", "error", "❌"),
            ("echo PASSED; echo KeyError: 3; exit 1", "error", "❌"),
        ]:
            with self.subTest(script):
                self.write("checker", script)
                self.assertEqual(self.result("check", code=int(accuracy != "pass"))["accuracy"],
                                 accuracy)
                self.assert_has(self.output("report.md"), "| Test | Status | Result |", f"| w | {cell}")

    def test_the_report_shows_a_crashed_checkers_log(self):
        self.write("checker", "echo PASSED; echo KeyError: 3; exit 1")
        self.gate("check", code=1)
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

    def test_a_checker_that_only_exits_with_1_on_both_sides_checked_nothing(self):
        self.suite("name: w, command: [cat, rate.txt], accuracy: {command: [sh, checker]}")
        self.build(self.base)
        for side in (self.base, self.new):
            self.write(side / "checker", "echo HTTP 503; exit 1")
        self.assertIn("not measured", self.result("check", "--base-dir", self.base, code=3)["reason"])

    def test_a_wrong_result_is_not_retried_away(self):
        self.write("checker", "[ -e tried ] && echo PASSED || { touch tried; echo FAILED; }")
        row = self.result("check", code=3)
        self.assertEqual(row["flags"], ["flaky"])
        self.assertIn("1 of 2 executions failed", row["reason"])

    def test_an_occasional_wrong_result_that_the_base_lacks_is_red(self):
        self.build(self.base)
        self.write(self.base / "checker", "echo PASSED")
        self.write("checker", EVERY_SECOND_TIME)
        self.assertEqual(self.result("check", "--base-dir", self.base, code=1)["accuracy"], "fail")

    def test_an_occasional_wrong_result_that_the_base_shares_passes(self):
        self.build(self.base)
        for side in (self.base, self.new):
            self.write(side / "checker", EVERY_SECOND_TIME)
        self.assertEqual(self.result("check", "--base-dir", self.base)["flags"], ["flaky"])

    def test_an_occasional_wrong_result_that_the_baseline_records_passes(self):
        self.write("checker", EVERY_SECOND_TIME)
        self.assertIn("recorded as flaky", self.gate("baseline", "update").stderr)
        self.assertEqual(self.result("check")["flags"], ["flaky"])

    def test_another_wrong_result_is_not_the_known_one(self):
        self.write("checker", "echo FAILED: softmax")
        self.gate("baseline", "update")
        self.write("checker", "echo FAILED: gemm")
        self.assertIn("not one with this cause", self.result("check", code=3)["reason"])

    def test_a_runner_fault_is_no_accuracy_failure(self):
        self.suite("name: w, command: [echo, 'Rate: 1'], "
                   "accuracy: {command: 'echo no ROCm-capable device is detected; false'}")
        self.assertIn("No GPU is visible",
                      self.result("check", "--base-dir", self.base, code=3)["reason"])
