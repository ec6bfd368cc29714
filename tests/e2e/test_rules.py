"""Which tolerance rules apply to a check."""

from harness import KERNELS, Case


class RuleTest(Case):
    def test_a_rule_that_selects_nothing_is_pointed_out(self):
        self.suite("name: resnet, command: [echo, 'Rate: 1']", top="""
            targets: {mi300x: {}}
            tolerances:
              - {match: {workload: "res*", target: mi300x}, rate: 2%}
              - {match: {workload: restnet}, rate: 1%}
              - {match: {target: mi300}, rate: 1%}""")
        notes = self.json("check", code=3)["notes"]
        self.assertEqual(len(notes), 2)
        self.assert_has(notes[0], "kernelgate.yaml:7", "no workload", "did you mean 'resnet'?")
        self.assert_has(notes[1], "kernelgate.yaml:8", "no target", "did you mean 'mi300x'?")
        self.assertIn(notes[0], self.gate("list").stderr)

    def test_an_absolute_path_to_the_suite_leads_to_the_bases_own(self):
        self.suite()
        self.write(self.base / "kernelgate.yaml", (self.new / "kernelgate.yaml").read_text())
        self.suite(top="tolerances: [{rate: 50%}]")
        self.build(self.base)
        self.build(self.new, 80)
        self.gate("check", "--config", self.new / "kernelgate.yaml", "--base-dir", self.base,
                  "--rules-from-base", code=1)

    def test_the_change_cannot_ungate_a_workload_under_the_bases_rules(self):
        self.suite()
        self.write(self.base / "kernelgate.yaml", (self.new / "kernelgate.yaml").read_text())
        self.suite("name: w, command: [cat, rate.txt], gate: false")
        self.build(self.base)
        self.build(self.new, 50)
        self.gate("check", "--base-dir", self.base, code=3)
        self.gate("check", "--base-dir", self.base, "--rules-from-base", code=1)

    def test_the_change_cannot_ignore_a_region_under_the_bases_rules(self):
        self.install_profiler()
        self.suite("name: w, tags: pr, command: [cat, rate.txt]", profiler="rocprofv3")
        self.write(self.base / "kernelgate.yaml", (self.new / "kernelgate.yaml").read_text())
        self.suite(profiler="rocprofv3", top="tolerances: [{match: {region: r}, ignore: true}]")
        self.build(self.base, regions={"add": "r"})
        self.build(self.new, regions={"add": "r"}, kernels=KERNELS[:2] + [["add", 90_000]])
        report = self.json("check", "--base-dir", self.base, "--rules-from-base", code=1)
        self.assertIn("tag pr", [change["what"] for change in report["gate_changes"]])
