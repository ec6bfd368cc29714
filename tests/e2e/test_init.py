"""`init`."""

import json
from pathlib import Path

import jsonschema
import yaml

from harness import KERNELS, PROGRAM, PROJECT, SAMPLES, Case

SCHEMA = json.loads((PROJECT / "docs/suite.schema.json").read_text())


class InitTest(Case):
    def init(self, *command):
        self.gate("init", "--", *command)
        suite = yaml.safe_load((self.new / "kernelgate.yaml").read_text())
        jsonschema.validate(suite, SCHEMA)
        self.gate("list")
        (self.new / "kernelgate.yaml").rename(self.new / "written.yaml")
        return suite["workloads"][0]

    def test_two_more_commands_give_a_verdict_that_names_the_kernel(self):
        self.add_gpu()
        self.install_profiler()
        self.build(self.new)
        self.write("Makefile", "all:")
        self.gate("init", "--", "sh", "-c", f"echo >>runs; cat {self.new}/rate.txt")
        self.assertEqual((self.new / "runs").read_text(), "\n")
        self.assertIn("cat {root}/rate.txt", (self.new / "kernelgate.yaml").read_text())
        workflow = yaml.safe_load((self.new / ".github/workflows/kernelgate.yml").read_text())
        self.assertIn({"run": "make"}, workflow["jobs"]["kernelgate"]["steps"])
        self.gate("baseline", "update")
        self.gate("check")
        self.build(self.new, 80, kernels=[["gemm", 85_000]] + KERNELS[1:])
        self.assertEqual(self.result("check", code=1)["kernels"][0]["name"], "gemm")

    def test_a_profiler_that_cannot_profile_is_not_written(self):
        self.add_gpu()
        self.install_profiler()
        self.build(self.new)
        self.env["STAND_IN_BROKEN"] = "1"
        self.assertIn("libdw.so.1", self.gate("init", "--", "cat", "rate.txt").stdout)
        self.assertIn("profiler: none", (self.new / "kernelgate.yaml").read_text())

    def test_the_unit_of_a_printed_rate_is_taken(self):
        self.assertEqual(self.init("echo", "did 3,166.5 images/s")["rate"]["unit"], "images/s")

    def test_the_output_shows_what_to_measure(self):
        for command, key, value in [(["true"], "rate", "wall"),
                                    (["cat", SAMPLES / "text/migraphx"], "rate", "migraphx"),
                                    (["cat", SAMPLES / "text/onednn"], "profiler", "onednn"),
                                    (["cat", SAMPLES / "json/llama-bench"], "results", {}),
                                    (["sh", "-c", "touch $KERNELGATE_CAPTURE_DIR/t"], "profiler", "files")]:
            with self.subTest(value):
                self.assertEqual(self.init(*command)[key], value)

    def test_google_benchmarks_console_gives_rows(self):
        self.assertEqual(self.init(Path(PROGRAM).with_name("sample_benchmark"))["results"], {})

    def test_any_word_reaches_the_command_again(self):
        words = ["a b", "it's", "{x}", "${HOME}", "null", "~", "#", "a: b", "two\nlines", "ü", "", "-"]
        self.init("sh", "-c", 'printf "%s|" "$@" >words', "sh", *words)
        (self.new / "words").unlink()
        self.gate("run", "--config", "written.yaml", "--executions", 1)
        self.assertEqual((self.new / "words").read_text().split("|")[:-1], words)

    def test_a_failing_command_gives_no_suite(self):
        self.assertIn("broken", self.gate("init", "--", "sh", "-c", "echo broken; false", code=2).stderr)
        self.assertFalse((self.new / "kernelgate.yaml").exists())

    def test_nothing_is_overwritten(self):
        workflow = self.write(".github/workflows/kernelgate.yml", "mine")
        self.gate("init", "--", "true")
        suite = self.write("kernelgate.yaml", "mine")
        self.gate("init", "--", "true", code=2)
        self.assertEqual((suite.read_text(), workflow.read_text()), ("mine", "mine"))
