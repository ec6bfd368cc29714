"""`doctor`, on made-up machines."""

from fake_github import TOKEN, GitHubCase
from harness import Case

# What the self-test's workload does, for the stand-in profiler.
WORKLOAD = """#!/bin/sh
n=$(cat slowdown)
echo "{\\"kernels\\": [[\\"sin_kernel\\", $((n * 50000))], [\\"cos_kernel\\", 50000]]}" >gpu.json
echo Rate: $((1000 / (n + 1)))
"""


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

    def test_rocm_from_pip(self):
        package = self.root / "venv/lib/python3.12/site-packages/_rocm_sdk_core"
        self.write(package / "lib/librocprof-trace-decoder.so.0", "")
        self.install_profiler("7.0", self.root / "venv/bin")
        self.env["PATH"] = f"{self.root}/venv/bin:{self.env['PATH']}"
        self.assertEqual(self.faults(), {"rocm": "warning"})
        self.assertIn("ROCm 7.0.0", self.findings["profiler"]["text"])
        self.assertIn(str(package), self.findings["decoder"]["text"])
        self.env["ROCM_PATH"] = str(package)
        self.assertEqual(self.faults(), {})
        self.suite(profiler="rocprofv3")
        self.build(self.new)
        self.assertEqual(self.json("run", "--executions", 1)["rocm"], "7.0.0")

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


class SelfTestTest(Case):
    def setUp(self):
        super().setUp()
        self.install_profiler()
        for path in ("dev/kfd", "dev/dri/renderD128"):
            self.write(self.root / path, "")
        self.write(self.root / "workload", WORKLOAD)
        self.write(self.bin / "hipcc", f"#!/bin/sh\ncp {self.root}/workload workload")
        self.write(self.bin / "python3", "#!/bin/sh\nexit 1")

    def last_step(self, code):
        findings = self.json("doctor", "--self-test", code=code)["findings"]
        self.assertEqual(list(self.new.iterdir()), [])
        return findings[-1]["id"], findings[-1]["text"]

    def test_without_a_gpu_it_says_so(self):
        self.assertIn("needs an AMD GPU", self.last_step(3)[1])

    def test_a_sound_runner_names_the_slowed_kernel(self):
        self.add_gpu()
        self.assertRegex(" ".join(self.last_step(0)), "^slowed .* sin_kernel was named")

    def test_pytorch_serves_without_hipcc(self):
        self.add_gpu()
        (self.bin / "hipcc").unlink()
        self.assertEqual(self.last_step(3)[0], "workload")
        self.write(self.bin / "python3", f'#!/bin/sh\n[ "$1" = -c ] || exec {self.root}/workload')
        self.assertEqual(self.last_step(0)[0], "slowed")

    def test_a_slowdown_that_is_missed_is_a_problem(self):
        self.add_gpu()
        self.write(self.root / "workload", WORKLOAD.replace("$(cat slowdown)", "1"))
        self.assertIn("expected a regression", self.last_step(3)[1])

    def test_a_crash_is_shown_without_secrets(self):
        self.add_gpu()
        self.env["HF_TOKEN"] = "made-up-value"
        self.write(self.root / "workload", "#!/bin/sh\necho bad $HF_TOKEN; exit 1")
        self.assertRegex(" ".join(self.last_step(3)), r"^capture .*bad \*\*\*")
