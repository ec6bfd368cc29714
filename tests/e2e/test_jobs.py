"""Jobs do not mix: not two at once, and not an interrupted one with a later one."""

import shutil

from harness import Case, wait_until


class JobsTest(Case):
    def setUp(self):
        super().setUp()
        self.stop = self.root / "stop"
        self.write(".gitignore", "bench\nlib\n")
        self.write("bench", "#!/bin/sh\ncat lib/rate.txt")
        self.build(self.new / "lib")
        self.write("last.sh", f"[ -e {self.stop} ] && rm {self.stop} && kill $PPID && sleep 60\n"
                   "echo Rate: 1")
        self.suite("name: w, command: [./bench]", "name: last, command: [sh, last.sh]")
        self.gate("baseline", "update")
        self.commit()

    def interrupt(self, *options):
        self.stop.touch()
        self.gate("check", *options, code=3)

    def test_a_second_job_is_refused_the_folder(self):
        self.write("last.sh", f"touch {self.stop}; sleep 60")
        self.start("check")
        wait_until(self.stop.exists)
        for command in ("check", "run"):
            self.assertIn("another kernelgate job", self.gate(command, code=2).stderr)

    def test_a_rebuilt_program_is_measured_again(self):
        self.interrupt()
        self.write("bench", "#!/bin/sh\necho Rate: 50")
        self.assertIn("bench has changed", self.gate("check", "--resume", code=1).stderr)

    def test_a_rebuilt_file_that_no_command_names_is_measured_again(self):
        self.interrupt()
        self.build(self.new / "lib", 50)
        self.gate("check", "--resume", code=1)

    def test_a_program_outside_the_checkout_is_measured_again(self):
        self.write(self.bin / "tool", "#!/bin/sh\necho Rate: 100")
        self.suite("name: w, command: [tool]", "name: last, command: [sh, last.sh]")
        self.gate("baseline", "update")
        self.interrupt()
        self.write(self.bin / "tool", "#!/bin/sh\necho Rate: 50")
        self.gate("check", "--resume", code=1)

    def test_a_new_log_is_no_rebuild(self):
        self.interrupt()
        self.write("job.log", "words")
        self.assertIn("This job was resumed", self.gate("check", "--resume").stdout)

    def test_a_signal_during_a_question_to_git_does_not_block_resuming(self):
        self.write(self.bin / "git", f"#!/bin/sh\n[ -e {self.stop} ] && rm {self.stop} && kill $PPID\n"
                   f'exec {shutil.which("git")} "$@"')
        self.interrupt()
        self.gate("check", "--resume")

    def test_a_borrowing_base_is_still_one_after_resuming(self):
        self.write(self.base / "bench", f"#!/bin/sh\ncat {self.new}/lib/rate.txt")
        self.write(self.base / "last.sh", (self.new / "last.sh").read_text())
        self.build(self.base / "lib")
        self.write("lib/rate.txt", "broken")
        self.interrupt("--base-dir", self.base)
        report = self.json("check", "--base-dir", self.base, "--resume", code=3)
        self.assertIn("was resumed", str(report["notes"]))
        self.assertIn("`lib/rate.txt`", report["workloads"][0]["reason"])
