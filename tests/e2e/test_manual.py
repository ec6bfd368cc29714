"""The help, the man page, the completion and the manual agree with the program."""

import os
import re
import subprocess

from captures import loop, write_csv
from harness import KERNELS, PROGRAM, PROJECT, Case

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


class ManualTest(Case):
    def commands(self, *outer):
        listed = self.gate(*outer, "--help").stdout.lower().partition("subcommands:")[2]
        inner = re.findall(r"^  ([a-z]+) ", listed.split("\n\n")[0], re.M)
        return [found for name in inner for found in self.commands(*outer, name)] or [outer]

    def test_every_command_has_an_example(self):
        commands = self.commands()
        self.assertGreater(len(commands), 15)
        for command in commands:
            with self.subTest(name := " ".join(["kernelgate", *command])):
                self.assertIn(name, self.gate(*command, "--help").stdout.partition("Example:")[2])

    def test_every_command_is_in_the_man_page(self):
        page = self.gate("generate", "man").stdout
        for command in self.commands():
            with self.subTest(name := " ".join(["kernelgate", *command])):
                self.assertIn(f".SS {name}\n", page)

    def test_completion(self):
        script = self.gate("generate", "completion").stdout
        for line, expected in [("ba", "baseline"), ("history ch", "changes"),
                               ("check --base-", "--base-dir --base-ref"),
                               ("check --format j", "json junit"), ("check -- make --", "")]:
            with self.subTest(line):
                call = (f"COMP_WORDS=(kernelgate {line}); COMP_CWORD={len(line.split())}; _kernelgate; "
                        'echo "${COMPREPLY[@]}"')
                self.assertEqual(subprocess.check_output(["bash", "-c", script + call], text=True).strip(),
                                 expected)

    def test_the_readmes_commands_run(self):
        self.add_gpu()
        self.install_profiler()
        (self.bin / "kernelgate").symlink_to(PROGRAM)
        self.build(self.new)
        self.write("bench", "#!/bin/sh\ncat rate.txt")
        self.write("Makefile", "all:")
        self.commit()
        self.git("switch", "-c", "topic")
        self.commit()
        for folder in ("before", "after"):
            write_csv(loop(KERNELS), self.new / folder / "1")
        lines = "".join(code_blocks(PROJECT / "README.md", "sh")).splitlines()
        self.assertGreater(len(lines), 5)
        for line in lines:
            if line.startswith("scripts/"):  # They lead here.
                self.assertTrue(os.access(PROJECT / line.split()[0], os.X_OK), line)
            else:
                done = subprocess.run(line, shell=True, cwd=self.new, env=self.env, text=True,
                                      capture_output=True)
                self.assertEqual(done.returncode, 0, line + done.stderr)

    def test_the_manuals_options_exist(self):
        helps = {command: self.gate(*command, "--help").stdout for command in self.commands()}
        for page in PAGES:
            for line in re.findall(r"(?:^|`)kernelgate ([a-z][^`#|>\n]*)",
                                   "".join(code_blocks(page, "sh")), re.M):
                with self.subTest(page.name, line=line):
                    words = line.split(" -- ")[0].split()
                    text = helps.get(tuple(words[:2])) or helps[tuple(words[:1])]
                    self.assert_has(text, *(word for word in words if word.startswith("--")))

    def test_the_manuals_suites_load(self):
        for page in PAGES:
            for block in code_blocks(page, "yaml"):
                if block.startswith("version:"):
                    with self.subTest(page.name, block=block):
                        self.gate("list", "--config", self.write("suite.yaml", block))

    def test_the_manuals_links_lead_to_files(self):
        for page in PAGES:
            for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
                with self.subTest(page.name, link=link):
                    self.assertTrue((page.parent / link).exists(), f"{page.name}: {link}")
