"""What `kernelgate code` says of a kernel: its figures, and whether it is the same code."""

import csv
import random
import struct
import subprocess
import unittest

from harness import REAL_CAPTURES
from hip import (COMPRESSING, VERSIONS, CodeCase, needs_clang, patched, remarks_in, sections_of, tool)

KNOWN_ANSWERS = REAL_CAPTURES.parent / "code-objects"
FIGURES = ("vgprs", "vgpr_spills", "scratch", "lds", "waves")


def random_kernel(name, chance, arch):
    size = chance.choice([64, 128, 192, 256, 512, 1024])
    body = f"USE(v{chance.randrange(24 if size > 256 else 250)}); USE(s{chance.randrange(96)});"
    if arch in ("gfx908", "gfx90a", "gfx942", "gfx950") and size <= 256 and chance.random() < 0.3:
        body += f"USE(a{chance.randrange(250)});"
    if chance.random() < 0.5:
        body += f"SHARED volatile char tile[{2048 * chance.randint(1, 32)}]; tile[ID] = 1;"
    if chance.random() < 0.2:
        body += f"STACK({chance.randint(2, 200)})"
    return f'extern "C" GROUP({size}) {name}() {{ {body} }}\n'


@needs_clang
class CompilerRemarksTest(CodeCase):
    def assert_agrees(self, source, arch, *flags, version=None):
        log = self.compile("k.hsaco", source, "-Rpass-analysis=kernel-resource-usage", *flags,
                           archs=[arch], version=version)
        expected = remarks_in(log)
        for figures in expected.values():
            vgprs, agprs = figures["vgprs"], figures.pop("agprs", 0)
            figures["vgprs"] = max(vgprs,
                                   agprs) if arch == "gfx908" or not agprs else -vgprs % 4 + vgprs + agprs
        found = {kernel["name"]: kernel["new"] for kernel in self.kernels("k.hsaco", "k.hsaco")}
        for figures in found.values():
            del figures["dynamic_stack"], figures["workgroup"]
        self.assertEqual(found, expected)
        return found

    def test_random_kernels(self):
        for version in VERSIONS:
            targets = [["gfx803"], ["gfx908"], ["gfx90a"], ["gfx1010"], ["gfx1030"], ["gfx1100"],
                       ["gfx1100", "-mwavefrontsize64"], ["gfx1030", "-mcumode"]]
            targets += [["gfx942"], ["gfx1201"]] * (version >= 19) + [["gfx950"]] * (version >= 20)
            for arch, *flags in targets:
                with self.subTest(version=version, arch=arch, flags=flags):
                    chance = random.Random(f"{version} {arch} {flags}")
                    source = "".join(random_kernel(f"k{n}", chance, arch) for n in range(40))
                    found = self.assert_agrees(source, arch, *flags, version=version)
                    self.assertGreater(len({figures["waves"] for figures in found.values()}), 3)

    def test_spills_in_each_version_of_the_format(self):
        source = """
            extern "C" GROUP(1024) crowded(volatile int* p) {
              int kept[220];
              _Pragma("unroll") for (int i = 0; i < 220; ++i) kept[i] = p[ID];
              _Pragma("unroll") for (int i = 0; i < 220; ++i) p[ID] = kept[i];
            }"""
        for version in [3] * (VERSIONS[0] < 18) + [4, 5]:
            for arch in ("gfx90a", "gfx1100"):
                with self.subTest(version=version, arch=arch):
                    found = self.assert_agrees(source, arch, f"-mcode-object-version={version}")
                    self.assertGreater(found["crowded"]["vgpr_spills"], 0)


SOURCE = """
    TABLE int primes[4] = {2, 3, 5, %(prime)d};
    CALLED int inner(int x) { return x * %(factor)d + 1; }
    CALLED int outer(int x) { return inner(x) ^ 77; }
    CALLED int up(int x) { return x + 1000; }
    CALLED int down(int x) { return x - 1000; }
    CALLED int fib(int n) { return n < 2 ? n : fib(n - 1) * 3 + fib(n - 2); }
    %(more)s
    KERNEL plain(int* p) { p[ID] += %(step)d; }
    KERNEL nested(int* p) { p[ID] = outer(p[ID]); }
    KERNEL ordered(int* p) { p[ID] = %(order)s; }
    KERNEL looks_up(int* p, long i) { p[ID] = primes[i - 40]; }
    KERNEL recurses(int* p) { p[ID] = fib(p[ID]); }
    KERNEL is_told(int* p, int (*f)(int)) { p[ID] = f(p[ID]); }
"""
USUAL = {"prime": 7, "factor": 1234, "step": 4321, "order": "up(down(p[ID]))", "more": ""}
MOVER = "CALLED int pad(int x) { return x / 7 % 99; } KERNEL first(int* p) { p[ID] = pad(p[1]) / p[2]; }"


@needs_clang
class SameCodeTest(CodeCase):
    def after(self, how, *flags, **edits):
        self.compile("new.hsaco", SOURCE % {**USUAL, **edits}, *flags, **how)
        return {name: code for name, code in self.changes().items() if code != "same"}

    def assert_edits_are_told_apart(self, **how):
        doubted = {"recurses": "unknown", "is_told": "unknown"}
        self.compile("old.hsaco", SOURCE % USUAL, **how)
        self.assertEqual(self.after(how, "-g"), {})
        self.assertEqual(self.after(how, more=MOVER), {**doubted, "first": "added"})
        self.assertEqual(self.after(how, step=4322, more=MOVER),
                         {**doubted, "first": "added", "plain": "changed"})
        self.assertEqual(self.after(how, factor=1236), {**doubted, "nested": "changed"})
        self.assertEqual(self.after(how, order="down(up(p[ID]))"), {**doubted, "ordered": "changed"})
        self.assertEqual(self.after(how, prime=11), {**doubted, "looks_up": "unknown"})

    def test_only_the_edited_kernels_change(self):
        for version in VERSIONS:
            newer = ["gfx1201"] * (version >= 19) + ["gfx1250"] * (version >= 22)
            for arch in ["gfx90a", "gfx1030", "gfx1100", *newer]:
                with self.subTest(version=version, arch=arch):
                    self.assert_edits_are_told_apart(archs=[arch], version=version)

    def test_no_flipped_bit_of_a_function_is_missed(self):
        self.compile("old.hsaco", "CALLED int leaf(int x) { return x * 1234; }"
                                  "KERNEL caller(int* p) { p[ID] = leaf(p[ID]); }")
        elf = self.read("old.hsaco")
        sections = sections_of(elf)
        (address, offset, _, _), (_, table, size, _) = sections[".text"], sections[".symtab"]
        words = [offset + start - address + word
                 for _, kind, _, _, start, length in struct.iter_unpack("<IBBHQQ", elf[table:table + size])
                 if kind & 15 == 2 for word in range(0, length, 4)]
        self.assertGreater(len(words), 15)
        chance = random.Random(1)
        for at in words:
            flipped = struct.unpack_from("<I", elf, at)[0] ^ 1 << chance.randrange(32)
            self.put("new.hsaco", patched(elf, at, "<I", flipped))
            self.assertNotEqual(self.changes()["caller"], "same", at)

    def test_a_stripped_callee_is_not_vouched_for(self):
        self.pair(SOURCE % USUAL, SOURCE % {**USUAL, "factor": 1236}, "-Xoffload-linker", "--strip-all")
        self.assertNotIn(".symtab", sections_of(self.read("new.hsaco")))
        changes = self.changes()
        self.assertEqual((changes["nested"], changes["plain"]), ("unknown", "same"))
        self.compile("old.hsaco", SOURCE % USUAL)
        self.assertEqual(self.changes()["ordered"], "unknown")

    def test_a_virtual_function_of_another_source_file(self):
        shape = "struct Shape { DEVICE virtual int area() { return %d; } };"
        for side, area in (("old", 1234), ("new", 1236)):
            self.compile(f"{side}/a.hsaco", shape % area + "KERNEL makes(Shape* p) { Shape s; "
                                                           "__builtin_memcpy((void*)p, (void*)&s, 8); }")
            self.compile(f"{side}/b.hsaco", shape % 0 + "KERNEL uses(Shape* s, int* p) { *p = s->area(); }")
        self.assertEqual(self.changes("old", "new"), {"makes": "unknown", "uses": "unknown"})
        self.assertEqual(self.changes("old", "old"), {"makes": "same", "uses": "same"})

    def test_other_launch_bounds_are_a_change(self):
        self.pair('extern "C" GROUP(256) k() {}', 'extern "C" GROUP(128) k() {}')
        self.assert_has(self.said(), "1 changed", "workgroup 256 → 128")

    def test_a_long_branch_stays_inside_its_kernel(self):
        far = 'KERNEL far(int* p) { for (int i = 0; i < p[1]; ++i) asm volatile(".space 160000"); }'
        self.pair(far, MOVER + far)
        self.assertRegex(self.read("old.hsaco"), rb"(?s)\x00\x1c.\xbe")  # s_getpc_b64
        self.assertEqual(self.changes()["far"], "same")

    def test_another_use_of_the_program_counter(self):
        reads = "KERNEL reads(long* p) { p[ID] = __builtin_amdgcn_s_getpc() * %d; }"
        self.pair(reads % 1234, reads % 1235)
        self.assertEqual([(k["code"], k["doubt"]) for k in self.kernels()], [("unknown", "anywhere")])
        self.assertEqual(self.changes("old.hsaco", "old.hsaco"), {"reads": "same"})

    def assemble(self, name, body, before=""):
        """A kernel as people write it: its symbol has no size, and its metadata no counts."""
        self.write("k.s", f"""
            .text
            {before}
            .globl by_hand
            .p2align 8
            .type by_hand,@function
            by_hand: {body}
              s_endpgm
            .rodata
            .p2align 6
            .amdhsa_kernel by_hand
              .amdhsa_next_free_vgpr 100
              .amdhsa_next_free_sgpr 8
            .end_amdhsa_kernel
            .amdgpu_metadata
            amdhsa.version: [1, 1]
            amdhsa.kernels:
              - {{.name: by_hand, .symbol: by_hand.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 4,
                 .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 64,
                 .sgpr_count: 8, .vgpr_count: 100, .max_flat_workgroup_size: 256}}
            .end_amdgpu_metadata
            """)
        self.run_tool(tool("clang"), "--target=amdgcn-amd-amdhsa", "-mcpu=gfx908", "-c", "k.s", "-o", "k.o")
        self.run_tool(tool("ld.lld"), "-shared", "k.o", "-o", name)

    def test_hand_written_kernels(self):
        self.assemble("old.hsaco", "v_mov_b32 v1, 1")
        self.assemble("new.hsaco", "v_mov_b32 v1, 1", before="s_endpgm")
        kernel, = self.kernels()
        self.assertEqual((kernel["code"], kernel["new"]["vgpr_spills"], kernel["new"]["waves"]),
                         ("same", None, 2))
        self.assemble("new.hsaco", "v_mov_b32 v1, 2")
        self.assertEqual(self.changes(), {"by_hand": "changed"})

    def test_addresses_that_the_loader_fills_in(self):
        load = ("s_getpc_b64 s[0:1]\n s_add_u32 s0, s0, helper@gotpcrel32@lo+4\n"
                "s_addc_u32 s1, s1, helper@gotpcrel32@hi+12").replace("\n", "\n" + " " * 14)
        helper = (".globl helper\n.type helper,@function\nhelper: v_mov_b32 v1, %d\n"
                  ".size helper, . - helper").replace("\n", "\n" + " " * 12)
        self.assemble("old.hsaco", load, before=helper % 1)
        self.assemble("new.hsaco", load, before=helper % 2)
        self.assertEqual(self.changes(), {"by_hand": "changed"})
        self.assemble("new.hsaco", load)
        kernel, = self.kernels("new.hsaco", "new.hsaco")
        self.assertEqual((kernel["code"], kernel["doubt"]), ("unknown", "other-file"))


@unittest.skipUnless(KNOWN_ANSWERS.is_dir() and 16 in VERSIONS and COMPRESSING,
                     f"{KNOWN_ANSWERS}, clang 16 or clang 19 is absent")
class KnownAnswersTest(CodeCase):
    def assert_right(self, file, figures):
        found = {(k["arch"], k["name"]): k for k in self.kernels(f"base/{file}", f"new/{file}", code=1)}
        lines = (KNOWN_ANSWERS / "expected.tsv").read_text().splitlines()
        rows = list(csv.DictReader([line for line in lines if line[0] != "#"], delimiter="\t"))
        self.assertGreater(len(rows), 30)
        for row in rows:
            with self.subTest(file, arch=row["arch"], kernel=row["kernel"]):
                kernel = found[row["arch"], "new_name" if row["kernel"] == "old_name" else row["kernel"]]
                if row["code"] in ("added", "removed"):
                    self.assertEqual((kernel["code"], kernel["renamed_from"]), ("renamed", "old_name"))
                elif row["data"] != "-":
                    self.assertEqual((kernel["code"], kernel["doubt"]), ("unknown", "data"))
                else:
                    self.assertEqual(kernel["code"], row["code"])
                for column in (f"{side}_{figure}" for side in ("base", "new") for figure in figures):
                    side, figure = column.split("_", 1)
                    self.assertIn(row[column], ("-", str(kernel[side][figure])), column)

    def test_every_row(self):
        subprocess.run([KNOWN_ANSWERS / "build.sh", self.new], check=True)
        for file in ("cases.hipfb", "cases.o", "libcases.a", "libcases.so", ""):
            self.assert_right(file, FIGURES)

    def test_a_newer_compiler_with_compression(self):
        for version in COMPRESSING:
            subprocess.run([KNOWN_ANSWERS / "build.sh", self.new, str(version)], check=True)
            self.assert_right("libcases-compressed.so", ["lds"])
