"""Checking one command without a suite."""

from harness import Case


class AdHocTest(Case):
    def check(self, base, new, code, *options, program="./bench"):
        for side, text in ((self.base, base), (self.new, new)):
            self.write(side / "bench", f"#!/bin/sh\nprintf '{text}\\n'")
        return self.json("check", "--base-dir", self.base, *options, "--", program, code=code)

    def test_a_latency_is_better_lower(self):
        for options in ([], ["--rate", r"latency: (\S+)"], ["--rate", r"(\S+) ms"]):
            with self.subTest(options):
                self.check("latency: 100 ms", "latency: 120 ms", 1, *options)

    def test_every_rate_is_judged(self):
        text = "loaded in 3 s\\nTarget rate: 500 req/s\\nread: %d MB/s, write: 500 MB/s"
        report = self.check(text % 1000, text % 830, 1)
        self.assertEqual({m["name"]: m["status"] for m in report["workloads"][0]["metrics"]},
                         {"target rate": "pass", "read": "regressed", "write": "pass"})
        self.assertIn("`read: N MB/s` (higher is better)", report["notes"][0])

    def test_another_unit_is_converted(self):
        report = self.check("Throughput: 1.0 GB/s", "Throughput: 800 MB/s", 1)
        self.assertAlmostEqual(report["workloads"][0]["change"], -0.2)

    def test_every_line_of_a_sweep_is_judged(self):
        lines = "".join(f"M={16 * n}: %d us\\n" for n in range(1, 7))
        report = self.check(lines % (1, 2, 3, 4, 5, 6), lines % (2, 3, 3, 4, 5, 6), 1)
        self.assertIn("all 2 with M from 16 to 32", report["workloads"][0]["reason"])

    def test_a_figure_that_the_change_no_longer_prints_is_missed(self):
        self.check("prefill: 1000 tok/s\\ndecode: 100 tok/s", "prefill: 1000 tok/s\\ndecode: failed", 1)
        self.check("M=1: 10 us\\nM=2: 20 us", "M=1: 10 us\\nM=2: OOM", 3)

    def test_the_duration_as_a_last_resort_is_said_first(self):
        self.write("bench", "#!/bin/sh\necho Up in 600 seconds")
        done = self.start("check", "--base-dir", self.base, "--", "./bench").communicate()
        self.assertIn("Judged by the command's duration", done[1].splitlines()[0])
        self.assertIn("Judged by the command's duration", self.output("report.md").split("<details>")[0])

    def test_a_path_into_the_checkout_leads_to_each_sides_own(self):
        self.check("Rate: 100", "Rate: 80", 1, program=self.new / "bench")

    def test_a_program_in_the_search_path_is_each_sides_own(self):
        self.env["PATH"] += f":{self.new}"
        self.check("Rate: 100", "Rate: 80", 1, program="bench")
