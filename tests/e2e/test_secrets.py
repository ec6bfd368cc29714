"""Secrets stay out of workloads, logs and kept captures."""

import json
import random
import shutil
import string
import urllib.parse

from harness import KERNELS, Case, has_ended, wait_until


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

    def test_an_ordinary_word_in_a_secrets_place_changes_no_verdict(self):
        self.install_profiler()
        self.build(self.new)
        self.suite("name: throughput, command: [echo, 'throughput: 123456 resnet50'], "
                   "rate: {regex: 'throughput: (\\d+)'}, "
                   "accuracy: {command: [echo, PASSED], pass: PASSED}", profiler="rocprofv3")
        self.gate("baseline", "update")
        plain = dict(self.env)
        self.env.update(A_KEY="throughput", B_KEY="123456", C_KEY="PASSED", D_KEY="softmax",
                        E_KEY="resnet50", F_KEY="kernelgate")
        row = self.result("check")
        self.assertEqual((row["id"], row["metrics"][0]["new"], row["accuracy"]),
                         ("throughput", 123456, "pass"))
        self.gate("baseline", "update")
        self.env = plain
        self.gate("check")

    def test_a_killed_job_leaves_neither_processes_nor_secrets(self):
        self.env["HF_TOKEN"] = "made-up-value"
        self.write("run.sh", """echo $HF_TOKEN | tee $1/copy; trap '' TERM
                                setsid sleep 600 & left=$!
                                env -i sleep 600 & echo $$ $left $! >p; mv p pids; wait""")
        self.suite("name: w, command: [sh, run.sh, '{scratch}']")
        job = self.start("check")
        wait_until((self.new / "pids").exists)
        job.kill()
        wait_until(lambda: all(map(has_ended, (self.new / "pids").read_text().split())))
        wait_until(lambda: not list(self.new.glob("kernelgate-out/kernelgate-*")))
        self.assertEqual([name for name, text in self.files().items() if b"made-up" in text], [])

    def test_init_keeps_a_secret_out_of_the_suite(self):
        done = self.gate("init", "--", "echo", "--token", "made-up-value", "does 5 images/s")
        self.assertNotIn("made-up", done.stdout + done.stderr + (self.new / "kernelgate.yaml").read_text())
        self.gate("run", "--executions", 1, "--set", "argument_1=made-up-value")
        self.assert_has(done.stdout, "update --set argument_1=...", "check --set argument_1=...")

    def test_no_error_quotes_a_setting(self):
        self.suite(top="vars: {api_token: x}")
        for words in (["--set", "api_tokn=made-up"], ["--set", "api_token", "made-up"],
                      ["--set=api_token=", "made-up"], ["--set", "made-up"], ["--sett=a=made-up"]):
            for command in (["check"], ["baseline", "update"]):
                if command == ["check"] or words[0] != "--set=api_token=":
                    self.assertNotIn("made-up", self.gate(*command, *words, code=2).stderr)

    def test_a_secret_in_a_matrix_is_pointed_out_and_names_no_log(self):
        self.suite("name: w, command: [cat, rate.txt], matrix: {auth_token: [made-up-a, made-up-b], "
                   "u: ['http://u:made-up-c@localhost/m'], max_token: [131072]}")
        self.build(self.new)
        for done in (self.gate("list"), self.gate("run", "--executions", 1)):
            self.assert_has(done.stderr, "`auth_token` in the matrix", "`u` in the matrix", "`vars`")
            self.assertNotIn("`max_token`", done.stderr)
        logs = list(self.new.glob("kernelgate-out/logs/**/*.log"))
        self.assertGreaterEqual(len(logs), 2)
        self.assertNotIn("made-up", str(logs))


class MaskedNameTest(Case):
    """Names that differ only in their secrets stay apart."""

    KEYS = {"A_KEY": "forward", "B_KEY": "backward"}

    def rows(self, side, **times):
        self.suite("name: w, command: [cat, rows.json], results: stdout, rate: null")
        self.write(side / "rows.json", json.dumps({"context": {}, "benchmarks": [
            {"name": f"BM/{name}", "real_time": time} for name, time in times.items()]}))

    def kernels(self, side, **times):
        self.install_profiler()
        self.suite(profiler="rocprofv3")
        self.build(side, kernels=[[f"k_{name}", time] for name, time in times.items()])

    def expect_regressions(self, build, *arguments):
        self.env.update(self.KEYS)
        for forward, backward, code in ((40_000, 80_000, 0), (80_000, 40_000, 1), (20_000, 100_000, 1)):
            build(self.new, forward=forward, backward=backward)
            done = self.gate("check", *arguments, code=code)
            self.assertNotRegex(done.stdout + self.output("report.json"), "forward|backward")

    def test_rows_against_the_base(self):
        self.rows(self.base, forward=40_000, backward=80_000)
        self.expect_regressions(self.rows, "--base-dir", self.base)

    def test_kernels_against_the_base(self):
        self.kernels(self.base, forward=40_000, backward=80_000)
        self.expect_regressions(self.kernels, "--base-dir", self.base)

    def test_rows_against_a_baseline_that_has_the_plain_names(self):
        self.rows(self.new, forward=40_000, backward=80_000)
        self.gate("baseline", "update")
        self.expect_regressions(self.rows)

    def test_kernels_against_a_baseline_that_has_the_plain_names(self):
        self.kernels(self.new, forward=40_000, backward=80_000)
        self.gate("baseline", "update")
        self.expect_regressions(self.kernels)


class PlantedSecretTest(Case):
    """Random secrets go into every input, and no run of their letters may be in any output."""

    def plant(self, special=""):
        parts = ["".join(self.random.choices(string.ascii_letters, k=self.random.randint(10, 40)))
                 for _ in range(2)]
        self.planted += [part[i:i + 8] for part in parts for i in range(len(part) - 7)]
        return self.random.choice(special or "_").join(parts)

    def run_and_search(self, *arguments, code=0):
        done = self.gate(*arguments, code=code)
        outputs = {"the console": done.stdout + done.stderr}
        for folder in ("kernelgate-out", "baselines", "site", "actions"):
            outputs.update({path: path.read_text(errors="replace")
                            for path in (self.new / folder).rglob("*") if path.is_file()})
        for name, text in outputs.items():
            found = [text[max(0, text.find(part) - 200):][:300] for part in self.planted if part in text]
            self.assertEqual(found[:1], [], f"{name}, after {arguments[0]}")

    def try_with(self, seed):
        self.random, self.planted = random.Random(seed), []
        shutil.rmtree(self.new / "baselines", ignore_errors=True)
        awkward = "'\" &<\\/$|*`"
        name, password = self.plant(), self.plant(awkward)
        self.env.update(
            HF_TOKEN=name, DOCKER_PASS=self.plant(awkward), GITHUB_ACTIONS="true",
            PIP_INDEX_URL=f"https://me:{urllib.parse.quote(password, safe='')}@example.invalid/",
            GITHUB_STEP_SUMMARY=str(self.write("actions/summary", "")))
        for side, slowdown in ((self.base, 1), (self.new, 2)):
            self.build(side, 100 / slowdown, regions={"add": f"in {name}"},
                       kernels=[[f"{'k' * self.random.randint(1, 60)}_{name}", 9000 * slowdown], *KERNELS])
            self.write(side / "rows.json", json.dumps({"context": {}, "benchmarks": [
                {"name": f"BM/{name}", "real_time": slowdown, "cpu_time": slowdown, "time_unit": "ns",
                 "iterations": 1}]}))
            self.write(side / "tell", '#!/bin/sh\nenv; printf "%290s%s\\n" "" "$HF_TOKEN" "$@"; '
                       "cat ../password; echo; cat rate.txt")
        (self.root / "password").write_text(password)
        self.suite(f"name: slow, command: [./tell, --token, '{{t}}', --api-key={self.plant()}]",
                   "name: script, command: './tell {db_password} --auth {u}; false', "
                   f"env: {{API_KEY: {self.plant()}}}",
                   "name: rows, command: [cat, rows.json], results: stdout, rate: null, profiler: none",
                   top="vars: {t: null, u: null, db_password: null}\n"
                       "setup: ./tell {t}\nbudget: {retries: 0}",
                   profiler="rocprofv3")
        given = [f"--set={name}={self.plant(awkward)}" for name in ("t", "u", "db_password")]
        self.run_and_search("check", "--dry-run", *given)
        self.run_and_search("list", "--format", "json", *given)
        self.run_and_search("check", "-v", "--keep-captures", "--base-dir", self.base, *given, code=1)
        self.run_and_search("baseline", "update", "kernelgate-out/run.json", *given)
        self.run_and_search("history", "add", "kernelgate-out/run.json", "--db", "site/db")
        self.run_and_search("dashboard", "--db", "site/db", "--out", "site")
        self.run_and_search("check", "--base-dir", self.base, "--profiler", "none", *given, "--",
                            "sh", "-c", './tell "$@"; false', "sh", "--password", self.plant(awkward),
                            f"https://{self.plant()}@example.invalid", code=3)
        self.suite(top="base: {identity: 'echo $DOCKER_PASS $PIP_INDEX_URL >&2; false'}")
        self.run_and_search("check", "--base-dir", self.base, code=3)

    def test_no_planted_secret_is_in_any_output(self):
        self.install_profiler()
        self.commit()
        for seed in range(2):
            with self.subTest(seed):
                self.try_with(seed)
