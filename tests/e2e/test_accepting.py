"""Accepting a slowdown, and keeping baselines fit to be merged."""

import json
import shlex

from harness import KERNELS, Case, workload_in

SLOW_GEMM = [["gemm", 70_000], *KERNELS[1:]]


class AcceptCase(Case):
    def setUp(self):
        super().setUp()
        self.install_profiler()
        self.write(".gitignore", "kernelgate-out\nprofiler.log\n")
        self.start_from("accept: {trailer: true}")

    def start_from(self, top):
        """Commits a main branch with its baselines, and leaves a slower build uncommitted."""
        self.suite(top=top, profiler="rocprofv3")
        self.build(self.new)
        self.gate("baseline", "update")
        self.main = self.commit()
        self.build(self.new, 91, kernels=SLOW_GEMM)

    def check(self, *more, code=0):
        return self.json("check", "--base-ref", self.main, *more, code=code)


class TrailerTest(AcceptCase):
    def test_the_trailer_that_a_red_report_prints_accepts_the_loss(self):
        self.commit()
        trailer = self.check(code=1)["accept_trailer"]
        self.commit("Accept\n\n" + trailer.replace("REASON", "exact GELU"))
        row = self.check()["workloads"][0]
        self.assertEqual((row["status"], row["flags"]), ("pass", ["accepted"]))
        self.assertAlmostEqual(row["change"], -0.09)
        self.assert_has(self.output("report.md").split("<details>")[0], "pass (1 slower but accepted)",
                        "`gemm` is 16.7% slower in w", "exact GELU", "| -9.00% | ☑️ accepted |")

    def test_a_larger_loss_is_red(self):
        self.commit("Slow\n\nKernelgate-Accept: w 5% exact GELU")
        self.assertIn("only a loss of 5%", self.check(code=1)["workloads"][0]["reason"])

    def test_a_trailer_that_does_not_count_says_why(self):
        for trailer, why in [("v 20% exact GELU", "names no workload"), ("w 20%", "and a reason"),
                             ("w because", "the most that they may lose"), ("w 20% REASON", "and a reason"),
                             ("w is slower but v gets 30% faster", "`is` names no workload")]:
            self.commit(f"Slow\n\nKernelgate-Accept: {trailer}")
            with self.subTest(trailer):
                self.check(code=1)
                self.assertIn(why, self.output("report.md").split("<details>")[0])

    def test_a_trailer_that_is_on_main_already_accepts_nothing_more(self):
        self.main = self.commit("Slow\n\nKernelgate-Accept: w 20% exact GELU")
        self.build(self.new, 83, kernels=[["gemm", 80_000], *KERNELS[1:]])
        self.commit()
        self.check(code=1)

    def test_the_suite_must_allow_it(self):
        self.start_from("")
        self.commit("Slow\n\nKernelgate-Accept: w 20% exact GELU")
        report = self.check(code=1)
        self.assertIsNone(report["accept_trailer"])
        self.assertIn("accept: {trailer: true}", "".join(report["notes"]))

    def test_the_latest_trailer_holds(self):
        self.commit("Slow\n\nKernelgate-Accept: w 20% exact GELU")
        self.commit("Less\n\n* Kernelgate-Accept : w 5% only a little")
        self.check(code=1)

    def test_a_reverted_trailer_accepts_nothing(self):
        self.git("revert", "--no-edit", self.commit("Slow\n\nKernelgate-Accept: w 20% exact GELU"))
        self.build(self.new, 91, kernels=SLOW_GEMM)
        self.commit()
        self.check(code=1)

    def test_a_worse_score_is_not_accepted_and_a_worse_latency_is_told(self):
        self.suite(r"name: w, command: [cat, rate.txt], "
                   r"metrics: {top1: {regex: 'top1 (\S+)', better: higher}, "
                   r"p99: {regex: 'p99 (\S+)', unit: ms}}", top="accept: {trailer: true}")
        self.write("rate.txt", "Rate: 100 top1 0.76 p99 10")
        self.main = self.commit()
        self.write("rate.txt", "Rate: 80 top1 0.76 p99 12")
        self.commit("Slow\n\nKernelgate-Accept: w 30% exact GELU")
        self.check()
        self.assertIn("Also accepted in w: p99 is 20% slower", self.output("report.md").split("<details>")[0])
        self.write("rate.txt", "Rate: 80 top1 0.66 p99 12")
        self.assertIsNone(self.check(code=1)["accept_trailer"])

    def test_a_crash_is_never_accepted(self):
        (self.new / "rate.txt").unlink()
        self.commit("Break\n\nKernelgate-Accept: * 99% all of it")
        self.check(code=1)

    def test_under_the_bases_rules_it_takes_a_label_that_is_newer_than_the_push(self):
        head = self.commit("Slow\n\nKernelgate-Accept: w 20% exact GELU")
        for action, label, code in [("labeled", "bug", 1), ("labeled", "accept-slowdown", 0),
                                    ("synchronize", None, 1), ("reopened", None, 1)]:
            event = {"action": action, "label": {"name": label}, "pull_request": {
                "number": 7, "labels": [{"name": "accept-slowdown"}],
                "base": {"sha": self.main}, "head": {"sha": head}}}
            self.env.update(GITHUB_EVENT_NAME="pull_request",
                            GITHUB_EVENT_PATH=str(self.write(self.root / "event", json.dumps(event))))
            with self.subTest(action):
                self.check("--rules-from-base", code=code)

    def test_the_run_keeps_the_reason(self):
        self.commit("Slow\n\nKernelgate-Accept: w 20% exact GELU")
        self.gate("run")
        self.assertIn("exact GELU", self.output("run.json"))


class AcceptingBaselineTest(AcceptCase):
    def test_the_printed_command_accepts_the_loss_without_executing_anything(self):
        self.commit()
        command = shlex.split(self.check(code=1)["accept_command"])
        (self.bin / "rocprofv3").unlink()
        self.gate(*command[1:])
        self.install_profiler()
        self.commit()
        row = self.check()["workloads"][0]
        self.assertIn("accepted", row["flags"])
        self.assertAlmostEqual(row["change"], -0.09)
        self.assertIn("☑️ `gemm` is 16.7% slower in w", self.output("report.md"))

    def accept_by_baseline(self):
        self.commit()
        self.gate(*shlex.split(self.check("--executions", 2, code=1)["accept_command"])[1:])
        self.commit()
        row = self.check()["workloads"][0]
        self.assertEqual(row["flags"], ["accepted"])
        return row

    def test_the_loss_of_a_gain_that_the_baseline_lacks_is_shown(self):
        self.build(self.new, 200)
        self.main = self.commit()
        self.build(self.new, 110)
        self.assertAlmostEqual(self.accept_by_baseline()["change"], -0.45)

    def test_more_calls_are_accepted(self):
        self.start_from("tolerances: [{no_more: [calls]}]")
        self.build(self.new, kernels=[*KERNELS[:2], ["add", 5000], ["add", 5000]])
        self.accept_by_baseline()

    def test_the_printed_command_reproduces_the_red(self):
        self.commit()
        self.gate(*shlex.split(self.check(code=1)["reproduce_command"])[1:], code=1)


class RefreshTest(Case):
    def setUp(self):
        super().setUp()
        self.install_profiler()
        self.write(".gitignore", "kernelgate-out\nprofiler.log\ngpu.json\nrate.txt\n")
        self.suite(workload_in("a"), workload_in("b"), profiler="rocprofv3")
        self.refresh(1)
        self.commit()

    def refresh(self, drift, *more, slower=None):
        for name in "ab":
            factor = drift * (1.2 if name == slower else 1)
            self.build(self.new / name, 100 / factor,
                       kernels=[[kernel, ns * (factor if kernel == "gemm" else drift)] for kernel,
                                ns in KERNELS])
        return self.gate("baseline", "update", *more)

    def test_figures_that_moved_within_their_noise_stay(self):
        self.assertIn("2 moved no more than the noise", self.refresh(1.004).stderr)
        self.assertEqual(self.git("status", "--short"), "")
        self.refresh(1.004, "--rewrite")
        self.assertEqual(len(self.git("status", "--short").splitlines()), 2)

    def test_uncommitted_edits_rewrite_no_other_baseline(self):
        self.write(".gitignore", (self.new / ".gitignore").read_text() + "edited\n")
        self.refresh(1, slower="a")
        self.assertEqual(self.git("diff", "--name-only", "baselines"), "baselines/cpu/a.yaml")

    def test_a_suite_without_workloads_prunes_nothing(self):
        self.write("kernelgate.yaml", "version: 1\ntolerances: [{rate: 5%}]\n")
        self.gate("baseline", "prune", code=2)
        self.assertEqual(self.git("diff", "baselines"), "")

    def test_only_the_kernel_that_moved_is_rewritten(self):
        self.refresh(1.004, slower="a")
        changed = [line.strip("+ ") for line in self.git("diff", "-U0").splitlines() if line.startswith("+")]
        self.assertEqual([line for line in changed if line.startswith("ns:")], ["ns: 72287", "ns: 433722"])

    def test_two_branches_that_refresh_everything_merge(self):
        for branch, drift in [("a", 1.004), ("b", 0.997)]:
            self.git("checkout", "-b", branch, "main")
            self.refresh(drift, slower=branch)
            self.commit()
        self.git("merge", "--no-edit", "a")
        self.assertEqual(len(self.git("diff", "--name-only", "main").splitlines()), 2)

    def test_small_drifts_do_not_pile_up_unrecorded(self):
        for drift in (1.004, 1.008, 1.012):
            self.refresh(drift)
        self.assertNotEqual(self.git("status", "--short"), "")

    def test_the_baseline_of_a_removed_workload_is_pointed_out_and_pruned(self):
        self.suite(workload_in("a"), profiler="rocprofv3")
        self.assertIn("kernelgate baseline prune", "".join(self.json("check")["notes"]))
        self.gate("baseline", "prune")
        self.assertEqual([file.name for file in (self.new / "baselines").rglob("*.yaml")], ["a.yaml"])
