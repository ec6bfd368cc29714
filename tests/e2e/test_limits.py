"""Files that would exhaust memory are refused."""

import gzip
import resource
import subprocess
import unittest

from harness import PROGRAM, Case

HEADER = "Kernel_Name,Start_Timestamp,End_Timestamp\n"


def sanitized():
    with open(PROGRAM, "rb") as program:
        return b"__asan_init" in program.read()


@unittest.skipIf(sanitized(), "AddressSanitizer does not run under a memory cap")
class LimitTest(Case):
    def refusal(self, content, *arguments):
        (self.new / "c").write_bytes(content if isinstance(content, bytes) else content.encode())
        done = subprocess.run(
            [PROGRAM, *(arguments or ["summarize"]), "c"], cwd=self.new, env=self.env, text=True,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (400 << 20,) * 2))
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertNotIn("alloc", done.stderr)
        return done.stderr

    def test_deeply_nested_json(self):
        self.assertIn("nested", self.refusal('{"traceEvents": ' + "[" * 10**6))

    def test_a_huge_kernel_name(self):
        self.assertIn("name", self.refusal(HEADER + "k" * 300_000 + ",1,2\n"))

    def test_an_endless_csv_line(self):
        self.assertIn("16 MB", self.refusal(HEADER + "k" * (17 << 20)))

    def test_an_endless_json_string(self):
        self.assertIn("16 MB", self.refusal('{"traceEvents": [{"name": "' + "k" * (17 << 20)))

    def test_a_compression_bomb(self):
        bomb = gzip.compress(b'{"traceEvents": [') + gzip.compress(b" " * 2**24) * 1000
        self.assertIn("expands", self.refusal(bomb))

    def test_a_suite_whose_aliases_multiply(self):
        aliases = "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12))
        self.assertIn("alias", self.refusal("a0: &a0 x\n" + aliases, "list", "--config"))

    def test_a_deeply_nested_suite(self):
        self.assertIn("c:1:", self.refusal("a: " + "[" * 10**5, "list", "--config"))
