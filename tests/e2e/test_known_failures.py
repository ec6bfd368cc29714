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

    def test_a_recorded_crash_that_main_has_mended_since_is_not_known(self):
        self.suite("name: w, command: [./w]", "name: other, command: [echo, 'Rate: 1']",
                   top="base: {build: 'true'}")
        self.program(self.new, "exit 1")
        self.commit()
        self.gate("baseline", "update")
        self.program(self.new, "echo Rate: 1")
        self.commit()
        self.program(self.new, "exit 1")
        self.gate("check", code=1)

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
        self.program(self.new, "echo KeyError: at 0x$$ in $PWD/model.py; exit 1")
        self.assertIn("known failure", self.gate("baseline", "update").stderr)
        self.assertEqual(self.json("check")["workloads"][0]["flags"], ["known-failure"])
        self.program(self.new, "echo Rate: 1")
        self.assertEqual(self.json("check")["workloads"][0]["flags"], ["fixed"])

    def test_another_cause_than_the_baselines_is_not_known(self):
        self.program(self.new, "echo RuntimeError: bad shape; exit 1")
        self.gate("baseline", "update")
        self.program(self.new, "echo RuntimeError: bad device; exit 1")
        self.assertIn("not one with this cause", self.json("check", code=3)["workloads"][0]["reason"])

    def test_a_crash_on_both_sides_after_a_sound_baseline_is_not_measured(self):
        self.program(self.new, "echo Rate: 1")
        self.gate("baseline", "update")
        for side in (self.base, self.new):
            self.program(side, "echo KeyError: 3; exit 1")
        self.assertIn("worked in its baseline", self.check(3)["reason"])

    def test_a_missing_file_on_both_sides_is_not_known(self):
        for side in (self.base, self.new):
            self.program(side, "cat model.onnx")
        self.assertIn("not measured", self.check(3)["reason"])

    def test_a_model_that_the_runner_lacks_is_not_red(self):
        model = self.write(self.root / "models/a.onnx", "Rate: 1")
        self.program(self.new, f"cat {model}")
        self.gate("baseline", "update")
        model.unlink()
        self.assertIn("This runner lacks", self.json("check", code=3)["workloads"][0]["reason"])

    def test_a_file_that_the_change_deleted_is_red(self):
        self.program(self.new, "cat $PWD/rate.txt")
        self.build(self.new)
        self.gate("baseline", "update")
        (self.new / "rate.txt").unlink()
        self.gate("check", code=1)

    def test_words_in_a_log_do_not_blame_a_runner_on_which_the_base_works(self):
        self.program(self.base, "echo Rate: 1")
        self.program(self.new, "echo Unable to allocate resources for the cache; exit 1")
        self.assertNotIn("Slurm", self.check(1)["reason"])

    def test_a_mistake_in_the_suite_is_not_stored(self):
        for script in ("echo Speed: 1", "cat modle.onnx", "no-such-program"):
            with self.subTest(script):
                self.program(self.new, script)
                self.assertIn("w could not be measured", self.gate("baseline", "update", code=3).stderr)
                self.assertFalse((self.new / "baselines/cpu/w.yaml").exists())

    def test_a_workload_that_a_saved_run_lacks_is_named(self):
        self.gate("run", "--only", "other")
        self.assertIn("no workload 'w'", self.gate("baseline", "update", "--only", "w",
                                                   "kernelgate-out/run.json", code=2).stderr)

    def test_a_run_that_measures_nothing_is_inconclusive(self):
        self.program(self.new, "exit 1")
        self.gate("run")
        self.gate("run", "--only", "w", code=3)


class EditedSuiteTest(Case):
    """The change edits a workload so that the base cannot run it."""

    def setUp(self):
        super().setUp()
        self.write("bench", '[ "$*" = --fast ] || { echo unknown option; exit 2; }; echo Rate: 100')
        self.define()
        self.commit()
        self.git("checkout", "-b", "topic")

    def define(self, arguments="'{mode}'", mode="--fast", env="{}", more=""):
        self.suite(f"name: w, command: [sh, bench, {arguments}]{more}",
                   "name: other, command: [echo, 'Rate: 1']",
                   top=f"vars: {{mode: {mode}}}\ntargets: {{cpu: {{env: {env}}}}}")

    def check(self, code):
        self.commit()
        return self.json("check", "--base-ref", "main", code=code)["workloads"][0]

    def test_a_new_flag_hides_no_loss(self):
        self.write("bench", "echo Rate: 75")
        self.define("--fast, --warmup")
        row = self.check(1)
        self.assertEqual(row["change"], -0.25)
        self.assert_has(row["notes"][0], "definitions differ", "--warmup")

    def test_a_new_flag_that_costs_nothing_passes(self):
        self.write("bench", "echo Rate: 100")
        self.define("--fast, --warmup")
        self.assertEqual(self.check(0)["status"], "pass")

    def test_an_edit_of_env_that_slows_the_workload_is_red_until_it_is_accepted(self):
        self.write("bench", "echo Rate: ${SPEED-100}")
        self.define(env="{SPEED: '100'}")
        self.gate("baseline", "update")
        self.git("branch", "-f", "main", self.commit())
        self.define(env="{SPEED: '50'}")
        self.assertEqual(self.check(1)["change"], -0.5)
        self.assertIn("env.SPEED", self.output("report.md"))
        self.gate("baseline", "update")
        self.assertEqual(self.check(0)["flags"], ["accepted"])

    def test_a_new_matrix_axis_hides_no_loss(self):
        self.write("bench", "echo Rate: 50")
        self.define("'{dtype}'", more=", matrix: {dtype: [fp16]}")
        self.assertEqual(self.check(1)["change"], -0.5)
        self.define("'{dtype}'", more=", matrix: {dtype: [fp16, fp8]}")
        row = self.check(3)
        self.assertEqual(row["flags"], [])
        self.assertIn("unknown option", row["notes"][0])

    def test_an_edit_that_breaks_the_workload_is_red(self):
        for edit in ({"arguments": "--fsat"}, {"mode": "--fsat"}, {"env": "{PATH: /nowhere}"},
                     {"more": ", rate: {regex: 'Rtae: (.+)'}"}, {"more": ", require: [rate > 500]"}):
            with self.subTest(edit):
                self.define(**edit)
                row = self.check(1)
                self.assertEqual((row["status"], row["flags"]), ("error", []))
