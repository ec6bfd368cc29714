"""What the comment says before its first fold."""

import re

from harness import KERNELS, Case, workload_in
from rendered import Rendered

GEMM = "void ck::gemm<ck::Tile<128, 128, 32>, half, true>(half const*, half*, int)"


class CommentCase(Case):
    """Each workload has a folder of its own on both sides."""

    def arrange(self, names, top="", more="", kernels=KERNELS):
        self.install_profiler()
        self.suite(*(f"{workload_in(name)}, batch: 64, "
                     rf"rate: {{regex: 'Rate: (\S+)', unit: images/s}}, {more}" for name in names),
                   top=top, profiler="rocprofv3")
        for name in names:
            for side in (self.base, self.new):
                self.build(side / name, 3166.53, kernels=kernels)
        self.gate("baseline", "update")

    def unfolded(self, code=1):
        self.gate("check", "--base-dir", self.base, code=code)
        text = self.output("report.md")
        self.assertTrue(text.endswith("</details>\n"))
        return text[:text.index("</summary>")].splitlines()


class CauseTest(CommentCase):
    def test_one_kernel_that_slows_twenty_workloads_is_one_sentence(self):
        names = [f"model{n}" for n in range(20)]
        self.arrange(names, top="accept: {trailer: true}", kernels=[[GEMM, 60_000], *KERNELS[1:]])
        for name in names:
            self.build(self.new / name, 2400, kernels=[[GEMM, 90_000, {"scratch": 256}], *KERNELS[1:]])
        lines = self.unfolded()
        self.assertLessEqual(len(lines), 35)
        self.assertRegex(lines[2], r"^🔴 `[^`]*gemm[^`]*` is 50% slower in 20 workloads: scratch 0 → 256 B")
        self.assertEqual(sum("gemm" in line for line in lines), 1)
        self.assertIn("| model7 | 64 | 2,400.00 images/s | 3,166.53 images/s | -24.21% | 🔴 regressed |",
                      lines)

    def test_each_cause_has_its_sentence(self):
        self.arrange(["gemm", "calls", "host", "crash", "same"])
        self.build(self.new / "gemm", 2400, kernels=[["gemm", 150_000], *KERNELS[1:]])
        self.build(self.new / "calls", 2400, kernels=KERNELS + KERNELS[1:2])
        self.build(self.new / "host", 2400)
        (self.new / "crash/rate.txt").unlink()
        text = "\n".join(self.unfolded())
        self.assert_has(
            text, "fail (3 regressed, 1 failed to run, 1 within tolerance)", "❌ crash failed to run: ",
            "🔴 `gemm` is 2.5× slower in gemm (+90.00 µs, all of the added kernel time).",
            "`softmax` is 2× slower in calls (+30.00 µs, all of the added kernel time): 1 → 2 calls.",
            "rate is 24.2% slower in host. The kernels did not slow down with it")
        self.assertNotIn("same", text)

    def test_a_red_row_shows_the_metric_that_made_it_red(self):
        self.suite(r"name: server, command: [cat, rate.txt], metrics: {p99: {regex: 'p99 (\S+)', "
                   "unit: ms, better: lower}}")
        self.write(self.base / "rate.txt", "Rate: 100\np99 0.0412\n")
        self.write("rate.txt", "Rate: 100\np99 0.0618\n")
        lines = self.unfolded()
        self.assertIn("| Test | Metric | New | Old | Change | Status |", lines)
        self.assertIn("| server | p99 | 0.0618 ms | 0.0412 ms | 50% slower | 🔴 regressed |", lines)

    def test_long_names_are_cut_short_and_stay_distinct(self):
        names = [f"llama_3_70b_instruct_fp8_{n}_tensor_parallel_8_with_chunked_prefill" for n in (1024, 8192)]
        self.arrange(names)
        for name in names:
            self.build(self.new / name, 2400)
        table = "\n".join(line for line in self.unfolded() if line.startswith("|"))
        labels = Rendered(table).cells[::6]
        self.assertEqual([re.findall("1024|8192", label) for label in labels], [["1024"], ["8192"]])
        self.assertLessEqual(max(map(len, labels)), 32)

    def test_the_advised_pattern_selects_the_blamed_kernel_alone(self):
        other = GEMM.replace("true", "false")
        self.arrange(["w"], kernels=[[GEMM, 60_000], [other, 30_000]])
        self.build(self.new / "w", 2400, kernels=[[GEMM, 90_000], [other, 30_000]])
        advice = self.result("check", "--base-dir", self.base, code=1)["advice"][0]["text"]
        pattern = re.search(r"--kernel-include-regex '(.*?)' -- ", advice)[1]
        self.assertEqual([name for name in (GEMM, other, "x" + GEMM) if re.search(pattern, name)], [GEMM])
