"""`doctor`, on made-up machines."""

from fake_github import TOKEN, GitHubCase


class DoctorTest(GitHubCase):
    def setUp(self):
        super().setUp()
        self.install_profiler(folder=self.root / "rocm/bin")
        self.write(self.root / "rocm/.info/version", "7.0.1\n")
        for path in ("rocm/lib/librocprof-trace-decoder.so", "dev/kfd", "dev/dri/renderD128"):
            self.write(self.root / path, "")
        self.gpu = self.add_gpu()

    def faults(self, *arguments, code=0):
        self.findings = {f["id"]: f for f in self.json("doctor", *arguments, code=code)["findings"]}
        faults = {name: finding for name, finding in self.findings.items()
                  if finding["status"] != "ok" and name != "disk"}
        self.assertTrue(all(finding["remedy"] for finding in faults.values()))
        return {name: finding["status"] for name, finding in faults.items()}

    def test_a_sound_runner(self):
        self.assertEqual(self.faults(), {})
        self.assertIn("SDK 1.0.0, ROCm 7.0.1", self.findings["profiler"]["text"])
        self.assertEqual(list(self.new.iterdir()), [])

    def test_a_profiler_that_only_answers_help_is_a_problem(self):
        self.env["STAND_IN_BROKEN"] = "1"
        self.assertEqual(self.faults(code=3), {"profiling": "problem"})
        self.assertIn("libdw.so.1", self.findings["profiling"]["text"])

    def test_what_only_hampers_is_a_warning(self):
        self.write(self.root / "old/.info/version", "6.2.0\n")
        self.write(self.root / "old/lib/library", "")
        self.write(self.gpu / "gpu_busy_percent", "90\n")
        (self.root / "rocm/lib/librocprof-trace-decoder.so").unlink()
        self.env.update(LD_LIBRARY_PATH=f"{self.root}/old/lib", GITHUB_TOKEN=TOKEN + "x",
                        ROCR_VISIBLE_DEVICES="0", HIP_VISIBLE_DEVICES="0")
        self.assertEqual(self.faults(), dict.fromkeys(
            ["rocm", "decoder", "users", "visibility", "token"], "warning"))
        self.assertNotIn(TOKEN, self.gate("doctor").stdout)

    def test_what_stops_a_check_is_a_problem(self):
        self.suite(top="targets: {mi250: {arch: gfx90a}}", profiler="rocprofv3")
        (self.root / "dev/kfd").unlink()
        (self.root / "rocm/bin/rocprofv3").unlink()
        self.assertEqual(self.faults("--target", "mi250", code=3),
                         dict.fromkeys(["profiler", "target", "devices"], "problem"))

    def test_only_a_suite_that_needs_a_gpu_misses_it(self):
        self.env["ROCR_VISIBLE_DEVICES"] = "5"
        self.assertEqual(self.faults(code=3), {"gpus": "problem"})
        self.suite()
        self.assertEqual(self.faults(), {})
