"""`doctor` on made-up machines, and what leaves the runner."""

from fake_github import TOKEN
from harness import Case
from test_comment import GitHubCase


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


class SecretTest(Case):
    def files(self):
        return {path.name: path.read_bytes() for path in (self.new / "kernelgate-out").rglob("*")
                if path.is_file()}

    def test_no_secret_is_in_any_file_of_the_results(self):
        self.install_profiler()
        self.env.update(HF_TOKEN="first-line\nsecond-line", PLAIN="plain-setting")
        # The padding puts a secret across the border of two blocks.
        self.write("run.sh", 'printf "%65530s%s\nRate: 1\n" "" "$HF_TOKEN"')
        self.build(self.new, regions={"gemm": "first-line"})
        self.suite("name: csv, command: [sh, run.sh]", "name: crash, command: 'sh run.sh; false'",
                   profiler="rocprofv3")
        self.gate("check", code=1)
        self.assertFalse([name for name in self.files() if name.endswith(".csv")])
        self.gate("check", "--keep-captures", code=1)
        for name, content in self.files().items():
            self.assertNotRegex(content, b"first-line|second-line", name)
        self.gate("summarize", "kernelgate-out/captures/csv/new-kernels-1")

    def test_a_database_is_kept_without_its_environment(self):
        self.install_profiler()
        self.env.update(HF_TOKEN="secret-value", PLAIN="plain-setting")
        self.suite("name: w, command: [cat, rate.txt], profiler_args: [--output-format, rocpd]",
                   profiler="rocprofv3")
        self.build(self.new)
        self.gate("run", "--executions", 1, "--keep-captures")
        self.assertEqual(len(self.json("summarize", "kernelgate-out/captures")["kernels"]), 3)
        for name, content in self.files().items():
            self.assertNotRegex(content, b"secret-value|plain-setting", name)

    def test_what_cannot_be_scrubbed_is_withheld(self):
        self.write("run.sh", "cd $KERNELGATE_CAPTURE_DIR; env >1_config.json; env | gzip >x.gz")
        self.suite("name: w, command: [sh, run.sh]", profiler="files")
        self.assertIn("1_config.json, x.gz", self.gate("check", "--keep-captures", code=1).stderr)
        self.assertFalse({"1_config.json", "x.gz"} & self.files().keys())
