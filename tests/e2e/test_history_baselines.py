"""Baselines that come from the history."""

from runs import HistoryCase


class BaselineFromHistoryTest(HistoryCase):
    def setUp(self):
        super().setUp()
        self.suite()
        self.write(".gitignore", "rate.txt\ngpu.json\n*.db\n")

    def measure(self, rate, **environment):
        commit = self.commit()
        self.build(self.new, rate)
        before = dict(self.env)
        self.env.update(environment)
        self.gate("run")
        self.env = before
        self.add("kernelgate-out")
        return commit

    def check(self, rate, code=0):
        self.build(self.new, rate)
        self.report = self.json("check", "--db", "kernelgate.db", code=code)
        return self.report["workloads"][0]

    def test_the_nearest_sound_ancestor_is_the_baseline(self):
        self.measure(200)
        good = self.measure(100)
        self.measure(50, GITHUB_EVENT_NAME="pull_request")
        self.git("checkout", "-b", "elsewhere")
        self.measure(60)
        self.git("checkout", "main")
        self.commit()
        row = self.check(90, code=1)
        self.assertEqual((row["compared_with"], row["metrics"][0]["base"]), (good, 100))
        self.assertIn("2 commits before the base", self.report["notes"][0])

    def test_a_disturbed_run_is_no_baseline(self):
        self.suite(top="budget: {gpu_wait: 0s}")
        gpu = self.add_gpu()
        good = self.measure(100)
        self.write(gpu / "gpu_busy_percent", "90")
        self.measure(50)
        self.write(gpu / "gpu_busy_percent", "0")
        self.assertEqual(self.check(100)["compared_with"], good)

    def crash_after_a_sound_run(self):
        self.suite("name: w, command: '[ -e crash ] && echo KeyError: 3 && exit 1; cat rate.txt'")
        self.measure(100)
        self.commit()
        self.write("crash", "")
        self.start("run").wait()
        self.add("kernelgate-out")

    def test_a_crash_in_the_history_is_known(self):
        self.crash_after_a_sound_run()
        self.assertEqual(self.check(100, code=3)["flags"], ["known-failure"])

    def test_a_mended_workload_is_compared_with_its_last_sound_run(self):
        self.crash_after_a_sound_run()
        (self.new / "crash").unlink()
        self.assertEqual(self.check(80, code=1)["status"], "regressed")

    def test_a_slow_last_night_hides_nothing_from_the_base(self):
        for rate in (100, 101, 100, 99, 100, 80):
            self.measure(rate)
        self.build(self.base, 100)
        self.build(self.new, 80)
        self.assertIn("no later run confirms",
                      self.gate("check", "--db", "kernelgate.db", "--base-dir", self.base, code=1).stdout)

    def test_day_to_day_noise_keeps_a_bad_day_from_being_red(self):
        for rate in (100, 105, 97, 103, 95, 101):
            self.measure(rate)
        self.assertEqual(self.check(96, code=3)["status"], "inconclusive")
        self.check(70, code=1)

    def test_a_history_without_the_commit_is_no_pass(self):
        self.add(self.night(0))
        self.commit()
        self.assertEqual(self.check(100, code=3)["status"], "new")
        self.assertIn("no undisturbed run", self.report["notes"][0])

    def test_a_baseline_that_the_change_brings_is_accepted(self):
        self.measure(100)
        self.git("checkout", "-b", "topic")
        self.build(self.new, 80)
        self.gate("baseline", "update")
        self.commit()
        self.env.update(GITHUB_REF="refs/pull/1/head", GITHUB_BASE_REF="main")
        self.assertEqual(self.check(80)["flags"], ["accepted"])
