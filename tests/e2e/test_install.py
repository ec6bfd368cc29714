"""The installed program."""

import shutil
import subprocess
from pathlib import Path

import harness
from harness import PROGRAM, Case


class InstallTest(Case):
    def test_no_library_is_taken_from_the_checkout_under_test(self):
        self.write("libm.so.6", "not a library")
        self.assertIn("kernelgate", self.gate("--version").stdout)

    def test_the_installed_program_needs_nothing_beside_it(self):
        prefix = self.root / "prefix"
        subprocess.run(["cmake", "--install", Path(PROGRAM).parent, "--prefix", prefix], check=True,
                       capture_output=True)
        for file in ("man/man1/kernelgate.1", "bash-completion/completions/kernelgate",
                     "doc/kernelgate/docs/suite.schema.json", "doc/kernelgate/configs/migraphx.yaml"):
            self.assertGreater((prefix / "share" / file).stat().st_size, 1000)
        self.addCleanup(setattr, harness, "PROGRAM", PROGRAM)
        harness.PROGRAM = shutil.move(prefix / "bin/kernelgate", self.bin)
        self.suite()
        self.build(self.new)
        for command in ("baseline update", "check", "history add kernelgate-out", "dashboard --out site"):
            self.gate(*command.split())
        self.assertIn("<script", (self.new / "site/index.html").read_text())
