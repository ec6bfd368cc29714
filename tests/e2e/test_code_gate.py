"""Machine code as a gate of its own, and as the explanation of a red."""

import shlex
import shutil
from xml.etree import ElementTree

import yaml

from harness import PROGRAM, PROJECT
from hip import BARE, PRELUDE, CodeCase, compiler, needs_clang
from test_action import ActionCase

KEPT = "KERNEL kept(int* p) { p[ID] += 1234; }\n"


def kernel(name="gemm", body=""):
    return f"KERNEL {name}(int* p) {{ p[ID] *= 4321; {body} }}\n"


def instance(number, body=""):
    return (f"template <int N> GROUP(256) tile(int* p) {{ p[ID] *= N; {body} }}"
            f"template __attribute__((global)) void tile<{number}>(int*);\n")


def build_script(*archs):
    return shlex.join(compiler(*BARE, "ops.hip", "-o", "ops.hsaco", archs=archs or ["gfx90a"]))


@needs_clang
class CodeRulesTest(CodeCase):
    def rules(self, *rules, top=""):
        self.write("kernelgate.yaml", f"version: 1\n{top}\ntolerances: [{', '.join(rules)}]\n")

    def test_scratch_that_grows_is_red_in_every_format(self):
        self.pair(KEPT + kernel(), KEPT + kernel(body="USE(v255); STACK(16)"))
        self.assertRegex(self.said("old.hsaco", "new.hsaco", "--out", "kernelgate-out", code=1),
                         r"gemm on gfx90a: \d → 256 VGPRs, occupancy 8 → 2, new scratch \(\d+ B\)")
        self.assert_has(self.output("report.md"), "🔴 `gemm` on gfx90a", "| gfx90a | 1 | 1 | 🔴 1 regressed |")
        self.assert_has(self.output("report.html"), "gemm", "kept")
        failure, = ElementTree.fromstring(self.output("junit.xml")).findall(".//failure")
        self.assert_has(failure.get("message"), "gemm", "new scratch")
        merged = self.json("merge", "kernelgate-out", "--out", "merged", code=1)
        self.assertEqual([k["broken"] for k in merged["kernels"] if "broken" in k], [["scratch"]])
        self.assertEqual(self.changes("new.hsaco", "old.hsaco"), {"gemm": "changed", "kept": "same"})

    def test_registers_and_occupancy_gate_only_by_a_rule(self):
        self.pair(kernel(), kernel(body="USE(v255);"))
        self.assertIn("gemm on gfx90a loses occupancy, which no rule forbids", self.said())
        for rule, code in [("no_more: [occupancy]", 1), ("no_more: [vgprs]", 1), ("no_more: [lds, calls]", 0),
                           ("match: {kernel: other}, no_more: [occupancy]", 0),
                           ("match: {target: gfx90a}, no_more: [occupancy]", 1),
                           ("match: {target: gfx1100}, no_more: [occupancy]", 0)]:
            with self.subTest(rule):
                self.rules("{%s}" % rule)
                self.assertEqual("kernelgate.yaml:3 forbids" in self.said(code=code), code == 1)
        self.rules("{match: {target: mi250}, no_more: [occupancy]}", top="targets: {mi250: {arch: gfx90a}}")
        self.said(code=1)
        self.rules("{match: {workload: w}, no_more: [occupancy]}")
        self.assertIn("does not hold for machine code", self.said())
        self.rules("{match: {target: gfx9a}, no_more: [occupancy]}")
        self.assertIn("did you mean 'gfx90a'", self.said())

    def test_only_the_advised_rule_or_ignore_allows_scratch(self):
        self.pair(instance(3) + instance(5).partition("}")[2],
                  instance(3, "STACK(16)") + instance(5).partition("}")[2])
        self.rules("{no_more: [occupancy]}")
        advice = self.json("code", "old.hsaco", "new.hsaco", code=1)["accept_rule"]
        for rule in (",".join(line.removeprefix("- ") for line in advice.splitlines()),
                     "{match: {kernel: 'tile*'}, ignore: true}"):
            self.rules("{no_more: [occupancy]}", rule)
            self.said()

    def test_a_new_name_does_not_hide_scratch(self):
        for old, new in [(instance(3), instance(5, "STACK(16)")), (kernel(), kernel("fused", "STACK(16)")),
                         (instance(3) + kernel("big", "STACK(99)"), instance(5, "STACK(16)"))]:
            with self.subTest(new):
                self.pair(KEPT + old, KEPT + new)
                self.assertIn("(may replace", self.said(code=1))
        self.pair(KEPT + instance(3, "STACK(16)"), KEPT + instance(5, "STACK(16)"))
        self.said()

    def test_a_wholly_new_kernel_may_have_scratch_unless_a_rule_says_otherwise(self):
        self.pair(KEPT, KEPT + kernel(body="STACK(16)"))
        self.assertIn("gemm on gfx90a is new and needs scratch", self.said())
        self.rules("{no_more: [scratch]}")
        self.said(code=1)

    def test_a_further_variant_is_held_against_the_old_ones(self):
        self.compile("old/a.hsaco", kernel())
        shutil.copytree(self.new / "old", self.new / "new")
        self.compile("new/b.hsaco", kernel(body="STACK(16)"))
        self.assertIn("gemm (a further variant)", self.said("old", "new", code=1))

    def test_a_new_dynamic_stack_is_scratch_that_grew(self):
        self.pair(kernel(body="STACK(99)"), "KERNEL gemm(void (*f)()) { f(); }", "-mcode-object-version=5")
        self.assertIn("a dynamic stack", self.said(code=1))
        self.said("new.hsaco", "old.hsaco")
        self.compile("old.hsaco", "KERNEL gemm(void (*f)()) { f(); f(); }", "-mcode-object-version=5")
        self.assertIn("has a dynamic stack, whose size could not be compared", self.said())

    def test_namesakes_of_two_files_do_not_hide_each_other(self):
        for side, bodies in {"old": ["STACK(99)", ""], "swapped": ["", "STACK(9)"],
                             "copied": ["STACK(99)", "STACK(99)"]}.items():
            for name, body in zip("ab", bodies):
                self.compile(f"{side}/{name}.o", kernel(body=body), "-c")
            self.run_tool("ld", "-r", f"{side}/a.o", f"{side}/b.o", "-z", "muldefs", "-o", f"{side}.o")
        self.assertIn("in swapped/b.o", self.said("old", "swapped", code=1))
        self.said("old", "copied", code=1)
        self.said("old.o", "copied.o", code=1)
        self.assertEqual([k["code"] for k in self.kernels("old.o", "old")], ["same", "same"])

    def test_a_lambda_that_renumbers_the_others(self):
        source = ("template <class F> GROUP(256) each(F f, int* p) { f(p); }"
                  "void* table[3]; template <class F> void keep(F) { table[0] = (void*)each<F>; }"
                  "void launch() { %s keep([] DEVICE (int* p) { STACK(9) });"
                  "keep([] DEVICE (int* p) { *p = 1; }); }")
        self.pair(source % "", source % "keep([] DEVICE (int* p) { *p = 1234; });")
        self.assertEqual(sorted(self.changes().values()), ["added", "renamed", "renamed"])

    def test_renames(self):
        self.pair(kernel(), kernel("matmul"))
        self.assertEqual([(k["code"], k["renamed_from"]) for k in self.kernels()], [("renamed", "gemm")])
        self.compile("new.hsaco", kernel("matmul", "USE(v99);"))
        self.assertIn("no kernel in common", self.said(code=3))
        self.assertEqual([(k["code"], k["base"] is None, k["new"] is None) for k in self.kernels(code=3)],
                         [("added", True, False), ("removed", False, True)])
        self.rules(top="renames: [{from: gemm, to: 'mat*'}]")
        self.assertEqual([(k["code"], k["renamed_from"]) for k in self.kernels()], [("changed", "gemm")])

    def test_an_architecture_that_is_no_longer_built(self):
        self.compile("old.hipfb", KEPT, "--cuda-device-only", archs=["gfx90a", "gfx1100"])
        self.compile("new.hsaco", KEPT)
        self.assert_has(self.said("old.hipfb", "new.hsaco", code=3), "gfx1100: the new build has no code")
        self.said("old.hipfb", "new.hsaco", "--arch", "gfx9*")
        self.said("new.hsaco", "old.hipfb")
        self.assertIn("did you mean 'gfx90a'", self.said("old.hipfb", "new.hsaco", "--arch", "gfx90", code=2))


@needs_clang
class CodeBaseTest(CodeCase):
    def setUp(self):
        super().setUp()
        self.write(".gitignore", "*.hsaco\n")
        self.write("kernelgate.yaml", f"""
            version: 1
            setup: 'false'
            base: {{build: "{build_script()}"}}
            workloads: [{{name: w, command: 'false', code: ops.hsaco}}]""")
        self.edit("")
        self.main = self.commit()
        self.git("switch", "-c", "topic")

    def edit(self, body, built=True):
        self.write("ops.hip", PRELUDE + KEPT + kernel(body=body))
        if built:
            self.run_tool("sh", "-c", build_script())

    def test_the_suite_names_the_files_and_the_build(self):
        self.edit("STACK(16)")
        report = self.json("code", code=1)
        self.assertEqual([(w["id"], w["status"], w["compared_with"]) for w in report["workloads"]],
                         [("gfx90a", "regressed", self.main)])
        self.assertIn("new scratch", self.output("report.md"))

    def test_without_a_suite(self):
        (self.new / "kernelgate.yaml").unlink()
        self.edit("USE(v40);")
        for path in ("ops.hsaco", self.new / "ops.hsaco", "../new/ops.hsaco", "."):
            self.assertIn("1 changed, 1 same",
                          self.said("--base-ref", "main", "--build", build_script(), path))
        self.assertIn("Give --build", self.said("--base-ref", "main", "ops.hsaco", code=3))
        self.assertIn("needs two builds", self.said("ops.hsaco", code=2))

    def test_what_is_no_other_build_is_no_pass(self):
        self.assertIn("the same code as the change", self.said("--base-ref", "main", code=3))
        self.edit("STACK(16)")
        self.assertIn("base.build exited", self.said("--build", "false", code=3))
        shutil.copy(self.new / "ops.hsaco", self.root)
        self.assertIn("both sides have the same files",
                      self.said("--base-ref", "main", self.root / "ops.hsaco", code=3))

    def test_a_change_that_was_not_built_is_pointed_out(self):
        self.edit("STACK(16)", built=False)
        self.assertIn("Was the program built again?", self.said("--base-ref", "main"))

    def test_a_change_that_exempts_itself(self):
        self.edit("STACK(16)")
        with open(self.new / "kernelgate.yaml", "a") as suite:
            suite.write("\ntolerances: [{no_more: []}]\n")
        self.assert_has(self.said("--base-ref", "main"), "edits its own gate", "scratch of kernel gemm")
        self.said("--rules-from-base", code=1)


@needs_clang
class CodeWorkflowTest(ActionCase):
    def test_the_example_fails_and_comments_with_no_gpu(self):
        job, = yaml.safe_load((PROJECT / "examples/workflows/code.yml").read_text())["jobs"].values()
        self.assertEqual(job["runs-on"], "ubuntu-latest")
        self.write("scripts/build.sh", f"#!/bin/sh\nmkdir build && {build_script()} && mv ops.hsaco build")
        self.write("ops.hip", PRELUDE + kernel())
        self.first = self.commit()
        self.write("ops.hip", PRELUDE + kernel(body="STACK(16)"))
        self.open_pull_request(100)
        CodeCase.run_tool(self, "sh", "-c", f"cd {self.work} && scripts/build.sh")
        done = self.job().run(binary=PROGRAM, status="true", **job["steps"][-1]["with"])
        self.assertTrue(done.failed, done.log)
        self.assert_has(self.github.comments[0]["body"], "<!-- kernelgate:code -->", "`gemm` on gfx90a",
                        "new scratch")
        self.assertEqual([(s["state"], s["context"]) for s in self.github.statuses],
                         [("failure", "kernelgate/code")])
        self.assertIn("::error title=gfx90a regressed::`gemm`", done.log)


@needs_clang
class BlamedCodeTest(CodeCase):
    """The stand-in profiler decides the times, and the compiled kernels only explain them."""

    def setUp(self):
        super().setUp()
        self.add_gpu()
        self.install_profiler()
        self.suite("name: w, command: [cat, rate.txt], code: ops.hsaco", profiler="rocprofv3")
        self.side(self.base, kernel(), [["gemm", 60_000]])

    def side(self, side, source, kernels, arch="gfx90a"):
        self.compile(side / "ops.hsaco", KEPT + source)
        self.build(side, kernels=[*kernels, ["kept", 30_000]], arch=arch)

    def cause(self, *arguments, code=1):
        self.gate("check", *(arguments or ("--base-dir", self.base)), code=code)
        return self.output("report.md").splitlines()[2]

    def test_the_line_says_what_happened_to_the_code(self):
        self.side(self.new, kernel(body="USE(v255); STACK(16)"), [["gemm", 90_000, {"scratch": 68}]])
        self.assertRegex(self.cause(), r"`gemm` is 50% slower .*: \d → 256 VGPRs, occupancy 8 → 2, "
                                       r"new scratch \(\d+ B\)\.$")

    def test_identical_code_does_not_acquit(self):
        self.side(self.new, kernel(), [["gemm", 90_000]])
        self.assertIn("the code is identical, so the cause lies in its arguments", self.cause())

    def test_changed_code_does_not_convict(self):
        self.side(self.new, kernel(body="STACK(16)"), [["gemm", 60_000]])
        self.cause(code=0)

    def test_identical_code_under_another_name_is_no_fusion(self):
        self.side(self.base, kernel("alpha") + kernel("beta", "USE(v50);"),
                  [["alpha", 30_000], ["beta", 30_000]])
        self.side(self.new, kernel("omega"), [["omega", 55_000]])
        self.assertRegex(self.cause(), "`omega` is 83.*was `alpha`; the code is identical")
        self.suite(profiler="rocprofv3")
        self.cause(code=0)

    def test_a_baseline_keeps_the_code(self):
        self.side(self.new, instance(3), [["_Z4tileILi3EEvPi.kd", 60_000]])
        self.gate("baseline", "update")
        self.side(self.new, instance(3, "USE(v127);"), [["_Z4tileILi3EEvPi.kd", 90_000]])
        self.assertIn("128 VGPRs, occupancy 8 → 4", self.cause("--seed", "1"))

    def test_files_that_say_nothing_are_named_and_decide_nothing(self):
        self.side(self.base, kernel(), [["gemm", 60_000]], arch="gfx942")
        self.side(self.new, kernel(), [["gemm", 60_000]], arch="gfx942")
        self.assertIn("none of the kernels that ran on gfx942", self.cause(code=0))
        self.put("ops.hsaco", b"\x7fELF")
        self.assertIn("cut off or damaged", self.cause(code=0))

    def test_a_cache_that_both_sides_fill_proves_nothing(self):
        self.side(self.new, kernel(), [["gemm", 90_000]])
        self.compile(self.root / "cache/ops.hsaco", kernel())
        self.suite(f"name: w, command: [cat, rate.txt], code: {self.root}/cache", profiler="rocprofv3")
        self.assertNotIn("identical", self.cause())
        self.assertIn("both sides use the folder", self.output("report.md"))
