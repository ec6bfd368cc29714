"""Secrets stay out of workloads, logs and kept captures."""

from harness import Case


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

    def test_a_workload_inherits_all_but_the_jobs_credentials(self):
        self.env.update(GITHUB_TOKEN="secret", ACTIONS_RUNTIME_TOKEN="x", GITHUB_ENV="y",
                        HF_TOKEN="secret", RUNNER_TRACKING_ID="z")
        self.suite("name: w, command: 'env > env.txt; false', env: {P: '{root}/lib:${HOME}'}")
        self.gate("check", code=1)
        seen = (self.new / "env.txt").read_text()
        self.assert_has(seen, "HF_TOKEN=", "RUNNER_TRACKING_ID=", f"P={self.new}/lib:{self.root}\n")
        self.assertNotRegex(seen, "GITHUB_TOKEN|ACTIONS_RUNTIME|GITHUB_ENV")

    def test_no_secret_is_printed(self):
        self.env.update(GITHUB_TOKEN="secret-one", HF_TOKEN="secret-two")
        self.suite("name: w, command: 'echo $HF_TOKEN; false', env: {API_KEY: secret-three}")
        done = self.gate("check", "-v", code=1)
        self.assert_has(done.stderr, "-u GITHUB_TOKEN", "API_KEY=***")
        self.assertNotIn("secret-", done.stdout + done.stderr + self.output("report.json"))
