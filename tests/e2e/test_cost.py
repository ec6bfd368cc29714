"""The settings that save executions, and what a report says of its cost."""

from harness import Case

COUNTED = "command: 'echo {side} >> ~/executions; cat %s.txt'"


class CostCase(Case):
    def executions(self):
        path = self.root / "executions"
        count = len(path.read_text().split()) if path.exists() else 0
        path.unlink(missing_ok=True)
        return count

    def statuses(self, *arguments, code=0):
        self.report = self.json("check", "--base-ref", "main", *arguments, code=code)
        return {row["id"]: row["status"] for row in self.report["workloads"]}

    def branch(self):
        self.write(".gitignore", "kernelgate-out\n")
        self.write("a.txt", "Rate: 100\n")
        self.write("b.txt", "Rate: 100\n")
        self.commit()
        self.gate("baseline", "update")
        self.commit()
        self.git("checkout", "-b", "topic")
        self.executions()


class PathsTest(CostCase):
    def paths(self, of_a="a.txt"):
        self.suite(f"name: a, paths: [{of_a}], {COUNTED % 'a'}",
                   f"name: b, paths_ignore: [docs, a.txt], {COUNTED % 'b'}")

    def setUp(self):
        super().setUp()
        self.paths()
        self.branch()

    def test_a_change_to_the_docs_passes_with_no_execution(self):
        self.write("docs/guide.md", "Words\n")
        self.commit()
        self.assertEqual(self.statuses(), {"a": "skipped", "b": "skipped"})
        self.assertEqual(self.executions(), 0)

    def test_an_uncommitted_edit_runs_its_workload(self):
        self.write("a.txt", "Rate: 80\n")
        self.assertEqual(self.statuses(code=1), {"a": "regressed", "b": "skipped"})

    def test_a_glob_that_matches_no_file_skips_nothing(self):
        self.git("checkout", "main")
        self.paths(of_a="a.text")
        self.commit()
        self.git("checkout", "-b", "other")
        self.write("a.txt", "Rate: 80\n")
        self.assertEqual(self.statuses(code=1), {"a": "regressed", "b": "skipped"})
        self.assertIn("'a.text' in `paths` matches no file", self.report["notes"][0])

    def test_a_change_cannot_skip_itself(self):
        self.write("a.txt", "Rate: 80\n")
        self.paths(of_a="nothing")
        self.commit()
        self.assertEqual(self.statuses(code=1)["a"], "regressed")
        self.assertIn("paths", self.output("report.md"))


class BudgetTest(CostCase):
    def setUp(self):
        super().setUp()
        self.suite(f"name: a, {COUNTED % 'a'}", f"name: b, {COUNTED % 'b'}")
        self.branch()
        self.write("a.txt", "Rate: 80\n")
        self.write("b.txt", "Rate: 70\n")

    def test_fail_fast_confirms_one_red_and_lists_the_other(self):
        self.assertEqual(sorted(self.statuses("--fail-fast", code=1).values()),
                         ["inconclusive", "regressed"])
        other, = (row for row in self.report["workloads"] if row["status"] == "inconclusive")
        self.assertIn("unconfirmed", other["flags"])
        self.assertLess(other["change"], -0.15)

    def test_the_report_counts_every_process(self):
        self.statuses(code=1)
        cost = self.report["cost"]
        self.assertEqual(cost["screening"]["processes"], 2)
        self.assertEqual(2 + cost["confirming"]["processes"], self.executions())

    def test_a_dry_run_estimates_and_runs_nothing(self):
        done = self.gate("check", "--base-ref", "main", "--dry-run")
        self.assert_has(done.stdout + done.stderr, "clean job", "red")
        self.assertEqual(self.executions(), 0)
