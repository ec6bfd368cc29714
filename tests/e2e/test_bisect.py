"""`bisect` in a real repository."""

import signal

from harness import KERNELS, Case, wait_until


class BisectTest(Case):
    def plant(self, slow_from, broken=(), count=30):
        """Returns the commits. From one on, the rate and the kernel softmax are slower."""
        self.write("build.sh", "test ! -e broken && cp rate.txt built.txt && "
                   "if test -e $HOME/hold; then echo >$HOME/held; sleep 600; fi")
        self.suite("name: w, command: [cat, built.txt]", top="base: {build: [sh, build.sh]}")
        commits = []
        for number in range(count):
            slow = number >= slow_from
            self.build(self.new, 80 if slow else 100, kernels=[
                ["gemm", 90_000 if number > 0 else 60_000], ["softmax", 40_000 if slow else 30_000],
                KERNELS[2]])
            (self.new / "broken").unlink(missing_ok=True)
            if number in broken:
                self.write("broken", "")
            commits.append(self.commit(f"Change {number}"))
        return commits

    def test_the_slow_commit_is_found_past_a_commit_that_does_not_build(self):
        commits = self.plant(19, broken=[14])
        self.write("rate.txt", "uncommitted")
        found = self.json("bisect", commits[0], "main")
        self.assertEqual(found["suspects"], [{"commit": commits[19], "subject": "Change 19"}])
        steps = {step["commit"]: step["status"] for step in found["steps"]}
        self.assertEqual(steps[commits[14]], "error")
        self.assertLessEqual(len(steps), 8)
        self.assertEqual((self.new / "rate.txt").read_text(), "uncommitted")

    def test_a_crash_and_a_wrong_result_are_found(self):
        self.suite("name: w, command: 'test ! -e crash && echo Rate: 1', "
                   "accuracy: {command: 'test ! -e wrong'}", top="base: {build: 'true'}")
        commits = []
        for number in range(12):
            if number in (3, 8):
                self.write("wrong" if number == 3 else "crash", "")
            commits.append(self.commit(f"Change {number}"))
        self.assertEqual(self.json("bisect", commits[0], "main", "--find", "crash")["commit"], commits[8])
        self.assertEqual(self.json("bisect", commits[0], commits[7], "--find", "accuracy")["commit"],
                         commits[3])

    def test_commits_that_do_not_build_leave_a_range(self):
        commits = self.plant(3, broken=[2, 3], count=7)
        found = self.json("bisect", commits[0], "main", code=3)
        self.assertEqual([suspect["commit"] for suspect in found["suspects"]], commits[2:5])

    def test_a_range_without_a_slowdown_is_not_confirmed(self):
        commits = self.plant(0, count=2)
        self.assertIn("not confirmed", self.gate("bisect", commits[0], "main", code=3).stdout)

    def test_ends_in_the_wrong_order_are_refused(self):
        self.plant(1, count=3)
        self.assertIn("does not come before", self.gate("bisect", "main", "main~2", code=2).stderr)

    def test_a_good_end_that_does_not_build_is_refused(self):
        commits = self.plant(3, broken=[2], count=4)
        self.assertIn("does not build", self.gate("bisect", commits[2], "main", code=2).stderr)

    def test_a_commit_that_is_a_small_part_of_the_loss_is_pointed_out(self):
        commits = self.plant(1, count=2)
        self.build(self.new, 30)
        self.commit()
        self.assert_has(self.gate("bisect", commits[0], "main").stdout, commits[1],
                        "explains only -20.00% of the -70.00%")

    def test_a_single_kernel_can_be_followed(self):
        commits = self.plant(2, count=3)
        self.install_profiler()
        self.suite("name: w, command: [cat, built.txt]", top="base: {build: [sh, build.sh]}",
                   profiler="rocprofv3")
        self.assertEqual(self.json("bisect", commits[0], "main", "--kernel", "soft")["commit"],
                         commits[2])

    def test_an_interrupted_search_resumes(self):
        commits = self.plant(5, count=8)
        self.json("bisect", commits[0], "main")
        (folder,) = (self.new / "kernelgate-out/bisect").iterdir()
        (folder / f"{commits[5]}.json").unlink()
        self.env["KERNELGATE_CACHE_DIR"] = str(self.root / "empty")
        hold = self.write(self.root / "hold", "")
        process = self.start("bisect", commits[0], "main", "--resume")
        wait_until((self.root / "held").exists)
        process.send_signal(signal.SIGINT)
        self.assertIn("interrupted", process.communicate()[0])
        hold.unlink()
        done = self.gate("bisect", commits[0], "main", "--resume")
        self.assertIn(commits[5], done.stdout)
        self.assertEqual(done.stderr.count("building"), 2)
