"""Which failures of a workload are excused because they predate the change."""

import json

from harness import Case


class KnownFailureTest(Case):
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

    def test_a_base_that_is_not_built_is_no_pass(self):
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

    def test_a_base_at_hand_overrules_an_old_failure(self):
        self.program(self.new, "exit 1")
        self.gate("baseline", "update")
        self.program(self.base, "echo Rate: 1")
        self.assertEqual(self.check(1)["flags"], [])

    def test_a_crash_replaces_no_baseline(self):
        self.program(self.new, "echo Rate: 1")
        self.gate("baseline", "update")
        before = (self.new / "baselines/cpu/w.yaml").read_text()
        self.program(self.new, "echo no model; exit 1")
        self.assertIn("no model", self.gate("baseline", "update", code=3).stderr)
        self.assertEqual((self.new / "baselines/cpu/w.yaml").read_text(), before)

    def test_a_crash_turns_the_nightly_red_once(self):
        self.program(self.new, "echo Rate: 1")
        self.gate("baseline", "update")
        self.gate("history", "add", "kernelgate-out")
        self.program(self.new, "exit 1")
        self.gate("baseline", "update", code=3)
        run = json.loads(self.output("run.json"))
        for date, code in (("2999-01-01", 1), ("2999-01-02", 0)):
            self.gate("history", "add", self.write("later.json", json.dumps({**run, "date": date})))
            self.assertEqual(self.json("history", "changes", "--fail-on-new", code=code)["new_failures"],
                             [{"workload": "w", "target": "cpu"}] * code)

    def test_a_known_crash_passes_until_it_is_fixed(self):
        self.build(self.new)
        self.suite("name: w, command: [cat, rate.txt]", "name: x, command: [cat, x.txt]")
        self.assertIn("known failure", self.gate("baseline", "update").stderr)
        self.assertEqual(self.json("check")["workloads"][1]["flags"], ["known-failure"])
        self.write("x.txt", "Rate: 5")
        self.assertEqual(self.json("check")["workloads"][1]["flags"], ["fixed"])
