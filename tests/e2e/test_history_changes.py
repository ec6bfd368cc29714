"""`history changes`: steps, drift and new failures."""

from runs import HistoryCase, commit_of, date_of


class ChangesTest(HistoryCase):
    def test_a_step_keeps_the_reason_of_the_trailer_that_came_with_it(self):
        trailer = {"workloads": ["w"], "most": 0.12, "reason": "exact GELU", "commit": "abc"}
        for night in reversed(range(40, 70)):
            self.night(night, self.workload(gemm=600 + 100 * (night >= 50) + 100 * (night >= 60)),
                       acceptances=[trailer] * (night >= 50))
            self.add("--db", "own.db", f"nights/{night:04}")
        self.assertEqual([change["accepted"] for change in self.changes("--db", "own.db")],
                         [None, "exact GELU"])
        self.assertIn("accepted: exact GELU", self.gate("history", "changes", "--db", "own.db").stdout)

    def test_a_step_is_explained(self):
        for night in range(45):
            self.night(night, self.workload(add=400 if night < 15 else 450, gemm=900 if night == 7
                                            else 600 if night < 30 else 500),
                       rocm="7.0" if night < 30 else "7.1", runner=f"ephemeral-{night}")
        self.add()
        gain, loss = self.changes()
        self.assertEqual((loss["commit"], loss["range"], loss["environment"]),
                         (commit_of(15), [commit_of(14), commit_of(15)], []))
        self.assertAlmostEqual(loss["change"], 1000 / 1050 - 1, delta=0.004)
        self.assertEqual([loss["kernels"][0]["name"], gain["kernels"][0]["name"]], ["add", "gemm"])
        self.assertEqual(gain["environment"], ["ROCm 7.0 → ROCm 7.1"])
        self.assertRegex(self.gate("history", "changes").stdout, r"↳ add .* \+[\d.]+ ns")

    def test_a_new_slowdown_fails_the_job_once(self):
        for night in range(20):
            self.night(night)
        self.add()
        codes = []
        for night in range(20, 27):
            self.add(self.night(night, self.workload(add=500)))
            codes.append(self.start("history", "changes", "--fail-on-new").wait())
        self.assertEqual(codes, [1, 0, 0, 0, 0, 0, 0])
        self.changes("--fail-on-new", "--new-since", date_of(20), code=1)
        refused = self.gate("history", "changes", "--only", "typo", "--target", "mi1", code=2)
        self.assertIn("no workload 'typo' on the target 'mi1'", refused.stderr)

    def test_drift_is_measured_from_a_pinned_release(self):
        for night in range(60):
            self.night(night, self.workload(gemm=600 + 1.5 * night))
        self.add()
        self.assertEqual(self.changes(), [])
        (drift,) = self.changes("--pin", commit_of(10)[:7])
        self.assertEqual((drift["kind"], drift["kernels"][0]["name"]), ("drift", "gemm"))
        self.assertAlmostEqual(drift["change"], 1012 / 1085.5 - 1, delta=0.005)
        self.assertEqual(self.changes("--pin", date_of(50)[:10]), [])

    def test_an_unknown_pin_is_refused(self):
        self.add(self.night(0))
        self.gate("history", "changes", "--pin", "v9", code=2)

    def test_an_unknown_version_is_no_date_to_pin(self):
        self.add(self.night(0))
        self.assertIn("not a date", self.gate("history", "changes", "--pin", "6.4.1", code=2).stderr)

    def test_an_ignored_kernel_raises_no_alarm(self):
        for night in range(30):
            workload = self.workload(add=400 if night < 20 else 800, metrics=[])
            workload["samples"][0]["metrics"] = {}
            self.night(night, workload)
        self.add()
        self.changes("--fail-on-new", "--new-since", date_of(15), code=1)
        self.write("kernelgate.yaml", "version: 1\ntolerances: [{match: {kernel: add}, ignore: true}]")
        self.changes("--fail-on-new", "--new-since", date_of(15))

    def test_a_crash_that_does_not_gate_raises_no_alarm(self):
        self.night(0, self.workload(gate=False))
        self.night(1, self.workload(gate=False, samples=[{"outcome": "error"}]))
        self.add()
        self.changes("--fail-on-new")
        self.gate("dashboard", "--out", "site")
        self.assertIn("steady", (self.new / "site/badge.svg").read_text())

    def import_nights(self, readings):
        self.gate("history", "import", self.write("old.csv", "date,commit,workload,value,unit\n" + "".join(
            f"{date_of(night)},c{night},w,{reading}\n" for night, reading in enumerate(readings))))

    def test_a_series_runs_through_another_unit_of_time(self):
        self.import_nights(["900,us"] * 10 + ["1.8,ms"] * 10)
        (step,) = self.changes()
        self.assertEqual((step["commit"], step["before"], step["after"]), ("c10", 0.9, 1.8))

    def test_an_imported_zero_is_a_failure(self):
        self.import_nights(["5,tok/s"] * 10 + ["0,tok/s"])
        self.assertEqual(self.changes("--fail-on-new", code=1), [])
        self.gate("dashboard", "--out", "site")
        self.assertIn("1 failing", (self.new / "site/badge.svg").read_text())

    def test_a_tiny_step_is_listed_without_failing_the_job(self):
        self.import_nights(["1000,tok/s"] * 20 + ["998,tok/s"] * 10)
        (step,) = self.changes("--fail-on-new", "--new-since", date_of(15))
        self.assertTrue(step["is_new"])

    def test_a_series_runs_through_a_rename(self):
        for night in range(23):
            self.night(night, self.workload("old") if night < 12 else
                       self.workload("new", add=500, renamed_from=["old"]))
        self.add()
        self.assertEqual([(c["workload"], c["commit"]) for c in self.changes()],
                         [("new", commit_of(12))])

    def test_pull_requests_are_left_out_of_a_series(self):
        for night in range(30):
            self.night(night, self.workload(add=400 if night < 12 else 900 if night > 22 else 500),
                       pull_request=night > 22)
        self.add()
        self.assertEqual([change["commit"] for change in self.changes()], [commit_of(12)])
