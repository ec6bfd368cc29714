"""Checking against a build of the base."""

import os

from harness import Case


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
        self.commit()
        return commit

    def test_the_base_is_not_built_for_a_pass(self):
        self.gate("baseline", "update")
        self.branch()
        self.gate("check")
        self.assertEqual(self.builds.read_text(), "")

    def test_the_base_is_built_once_to_confirm_a_slowdown(self):
        self.gate("baseline", "update")
        base = self.branch()
        self.build(self.new, 90)
        self.commit()
        for _ in range(2):
            row = self.result("check", code=1)
        self.assertEqual((row["witness"], row["compared_with"]), ("base", base))
        self.assertEqual(self.builds.read_text(), "base\n")
        self.assertIn(f"Old Rate ({base[:7]})", self.output("report.md"))

    def test_uncommitted_work_is_measured_in_place(self):
        self.branch()
        self.write("staged", "x")
        self.git("add", "staged")
        self.build(self.new, 90)
        before = self.git("status", "--porcelain"), self.git("diff", "HEAD")
        self.gate("check", "--base-ref", "main", code=1)
        self.assertEqual((self.git("status", "--porcelain"), self.git("diff", "HEAD")), before)

    def test_an_unknown_base_is_refused(self):
        self.branch()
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

    def test_a_base_that_was_built_and_fails_shows_its_error(self):
        self.suite("name: w, command: [cat, ignored]", top="base: {build: 'true'}")
        self.branch()
        self.write("ignored", "Rate: 1")
        row = self.result("check", code=3)
        self.assertNotIn("Is the base built?", row["reason"])
        self.assertIn("ignored: No such file", row["notes"][0])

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

    def test_a_looser_tolerance_is_shown(self):
        self.branch()
        self.suite(top="tolerances: [{rate: 20%}]")
        self.build(self.new, 90)
        self.gate("check", "--base-ref", "main")
        self.assertIn("| w | tolerance of rate | 3% | 20% |", self.output("report.md"))

    def test_the_bases_rules_overrule_a_looser_tolerance(self):
        self.branch()
        self.suite(top="tolerances: [{rate: 20%}]")
        self.build(self.new, 90)
        self.gate("check", "--base-ref", "main", "--rules-from-base", code=1)

    def test_a_broken_workload_that_the_change_adds_is_not_known(self):
        self.branch()
        self.suite("name: w, command: [cat, rate.txt]", "name: added, command: ['false']")
        self.gate("check", "--base-ref", "main", code=1)


class WrongBuildTest(Case):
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
