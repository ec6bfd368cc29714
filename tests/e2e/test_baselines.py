"""Recording baselines, and checking against them."""

from harness import RATE, Case


class BaselineTest(Case):
    def setUp(self):
        super().setUp()
        self.suite()
        self.build(self.new, 3166.53)

    def test_a_workload_without_a_baseline_is_new(self):
        self.assertEqual(self.result("check", code=3)["status"], "new")

    def test_the_change_from_the_baseline_decides_the_status(self):
        self.gate("baseline", "update")
        for rate, status, code in [(3100, "pass", 0), (3500, "improved", 0),
                                   (2849.877, "regressed", 1)]:
            with self.subTest(status):
                self.build(self.new, rate)
                row = self.result("check", code=code)
                self.assertEqual(row["status"], status)
                self.assertAlmostEqual(row["change"], rate / 3166.53 - 1)

    def test_the_report_of_a_regression(self):
        self.gate("baseline", "update")
        self.build(self.new, 2849.877)
        self.gate("check", code=1)
        self.assert_has(
            self.output("report.md"), "## 🔴 kernelgate: fail (1 regressed)\n",
            "| Test | New Rate | Old Rate | Diff | Status |",
            "| w | 2,849.88 | 3,166.53 | -10.00% | 🔴 regressed |", "age is not ruled out",
            "No witness", "kernelgate baseline update kernelgate-out/run.json --only w")

    def record(self):
        """Returns the baseline's file and its text."""
        self.gate("baseline", "update")
        file = self.new / "baselines/cpu/w.yaml"
        return file, file.read_text()

    def test_the_file_is_readable_yaml(self):
        self.assert_has(self.record()[1], "version: 1\n", "command: \"cat rate.txt\"\n", "value: 3166.53")

    def test_a_stored_run_gives_the_same_file(self):
        file, text = self.record()
        file.unlink()
        self.gate("baseline", "update", "kernelgate-out/run.json")
        self.assertEqual(file.read_text(), text)

    def test_a_bad_value_is_refused_with_its_line(self):
        file, text = self.record()
        file.write_text(text.replace("3166.53", "fast"))
        self.assertRegex(self.gate("check", code=2).stderr, r"w\.yaml:\d+: .*'fast'")

    def test_a_later_version_is_refused(self):
        file, text = self.record()
        file.write_text(text.replace("version: 1", "version: 2"))
        self.assertIn("later kernelgate", self.gate("check", code=2).stderr)

    def test_other_vars_are_compared(self):
        self.suite("name: w, command: [cat, '{file}']", top="vars: {file: rate.txt}")
        self.gate("baseline", "update")
        self.gate("check", "--set", "file=./rate.txt")

    def test_another_command_is_not_compared(self):
        self.gate("baseline", "update")
        self.suite("name: w, command: [tac, rate.txt]")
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

    def test_another_pattern_is_another_workload(self):
        self.suite("name: w, command: [echo, 'Rate: 1 Peak: 1']")
        self.gate("baseline", "update")
        self.suite(r"name: w, command: [echo, 'Rate: 1 Peak: 1'], rate: {regex: 'Peak: (\S+)'}")
        self.assertIn("metric.rate was", self.result("check", code=3)["reason"])


class ControlTest(Case):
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
