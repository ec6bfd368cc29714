"""The files that `kernelgate code` reads, and those that it refuses."""

import json
import shutil
import struct

from harness import HERE
from hip import (BARE, COMPRESSING, CodeCase, bundle_of, compressed, needs_clang, needs_compression, patched,
                 sections_of, tool)

ONE = ("template <int N> GROUP(256) scale(int* p) { p[ID] *= N * %d; }"
       "template __attribute__((global)) void scale<3>(int*);")
OTHER = "KERNEL other(int* p) { p[ID] -= 1234; }"
ARCHS = ["gfx90a:xnack+", "gfx90a:xnack-", "gfx1100"]
ENTRY = "hipv4-amdgcn-amd-amdhsa--gfx90a"


@needs_clang
class BuiltFilesTest(CodeCase):
    def build_all(self, folder, factor, *flags, version=None):
        for name, source in (("one", ONE % factor), ("other", OTHER)):
            self.compile(f"{folder}/{name}.o", source, "-c", "-fPIC", *flags, archs=ARCHS, version=version)
        self.write("main.c", "int main() { return 0; }")
        objects = [f"{folder}/one.o", f"{folder}/other.o"]
        self.run_tool("ar", "rc", f"{folder}/lib.a", *objects)
        self.run_tool(tool("clang"), "-shared", "-s", *objects, "-o", f"{folder}/lib.so")
        self.run_tool(tool("clang"), "main.c", *objects, "-Wl,--unresolved-symbols=ignore-all", "-o",
                      f"{folder}/program")

    def assert_read(self, *files):
        for file in files:
            with self.subTest(file):
                self.assertCountEqual(
                    [(k["name"], k["arch"], k["code"]) for k in self.kernels(f"old/{file}", f"new/{file}")],
                    [(name, arch, code) for arch in ARCHS
                     for name, code in (("void scale<3>(int*)", "changed"), ("other", "same"))])

    def test_host_files_and_their_folder(self):
        self.build_all("old", 1000)
        self.build_all("new", 1001)
        self.write("new/notes.txt", "No code.")
        self.write("new/empty", "")
        (self.new / "new/lib.so.1").symlink_to("lib.so")
        self.assert_read("lib.a", "lib.so", "program", "", "*.o")

    @needs_compression
    def test_the_compilers_compressed_bundles(self):
        for version in COMPRESSING:
            self.build_all("old", 1000, version=version)
            self.build_all("new", 1001, "--offload-compress", version=version)
            self.assertIn(b"CCOB", self.read("new/lib.so"))
            self.assert_read("lib.so")

    def test_every_version_of_compression(self):
        self.compile("old/one.hsaco", ONE % 1000)
        self.compile("old/other.hsaco", OTHER)
        bundles = [bundle_of(("host-x86_64", b""), (ENTRY, self.read(f"old/{name}.hsaco")))
                   for name in ("one", "other")]
        for version in (1, 2, 3):
            for method in ("zlib", "zstd"):
                with self.subTest(version=version, method=method):
                    self.put("new.co", bytes(5).join(compressed(each, version, method) for each in bundles))
                    self.assertEqual(list(self.changes("old", "new.co").values()), ["same", "same"])

    def test_unlinked_code_is_named_and_not_read(self):
        self.compile("build/rdc.o", OTHER, "-c", "-fgpu-rdc")
        self.assert_has(self.said("build", "build", code=2), "rdc.o", "give the linked")
        self.compile("build/linked.hsaco", OTHER)
        self.assert_has(self.said("build", "build"), "1 same", "was not read", "rdc.o")

    def test_kernels_that_can_no_longer_be_read_are_not_removed(self):
        for side in ("old", "new"):
            self.compile(f"{side}/kept.hsaco", OTHER)
        self.compile("old/one.o", ONE % 5, "-c")
        self.assertIn("1 removed", self.said("old", "new"))
        self.compile("new/one.o", ONE % 5, "-c", "-fgpu-rdc")
        for content in (self.read("new/one.o"), b"__CLANG",
                        patched(self.read("old/one.o"), 40, "<Q12x2H", 0, 0, 0)):
            self.put("new/one.o", content)
            self.assertIn("old/one.o` has kernels, and its counterpart",
                          self.said("old", "new", "--format", "markdown", code=3))

    def test_a_file_that_is_renamed_and_can_no_longer_be_read_is_not_removed(self):
        for side in ("old", "new"):
            self.compile(f"{side}/kept.hsaco", OTHER)
        self.compile("old/one.o", ONE % 5, "-c")
        self.compile("new/two.o", ONE % 5, "-c", "-fgpu-rdc")
        self.assert_has(self.said("old", "new", code=3), "old/one.o` has kernels", "new/two.o")
        self.put("old/two.o", self.read("new/two.o"))
        self.assertIn("1 removed", self.said("old", "new"))

    def test_a_kernel_is_removed_from_a_file_that_is_still_read(self):
        self.compile("old/linked.hsaco", ONE % 5 + OTHER)
        self.compile("new/linked.hsaco", OTHER)
        self.compile("new/part.o", OTHER, "-c", "-fgpu-rdc")
        self.assertIn("1 removed", self.said("old", "new"))

    def test_links_to_folders_are_followed_once(self):
        self.compile("elsewhere/k.hsaco", OTHER)
        self.write("build/.git/damaged.hsaco", "")
        for name, target in (("lib", "../elsewhere"), ("loop", "."), ("broken", "absent")):
            (self.new / "build" / name).symlink_to(target)
        self.assertEqual(self.changes("build", "build"), {"other": "same"})

    def test_a_static_kernel_keeps_its_name_when_linked_apart(self):
        source = "static GROUP(256) own(int* p) { p[ID] = 1234; } void* keep = (void*)own;"
        for side in ("old", "new"):
            self.compile(f"{side}.bc", source, *BARE, "-c", "-fgpu-rdc", f"-cuid={side}", "-emit-llvm")
            self.run_tool(tool("ld.lld"), "-shared", "-plugin-opt=mcpu=gfx90a", f"{side}.bc", "-o",
                          f"{side}.hsaco")
        self.assertIn(b".intern.", self.read("new.hsaco"))
        self.assertEqual(self.changes(), {"own(int*)": "same"})


class TritonCacheTest(CodeCase):
    """The fixture is a matmul that Triton 3.6 compiled, with the folders' names shortened."""

    def setUp(self):
        super().setUp()
        for side in ("old", "new"):
            shutil.copytree(HERE / "triton_cache", self.new / side / "triton/0")
        self.folder = self.new / "new/triton/0"

    def test_variants_share_a_name_and_have_their_lds_beside_them(self):
        (self.folder / "tile32").rename(self.folder / "z")
        self.assertCountEqual([(k["name"], k["arch"], k["code"], k["new"]["lds"])
                               for k in self.kernels("old", "new")],
                              [("matmul", "gfx942", "same", 1024), ("matmul", "gfx942", "same", 2048)])

    def test_more_shared_memory_is_a_change(self):
        note = self.folder / "tile32/matmul.json"
        note.write_text(json.dumps({**json.loads(note.read_text()), "shared": 32768.0}))
        self.assert_has(self.said("old", "new"), "LDS 2048 → 32768 B, occupancy 8 → 2", "1 changed, 1 same")
        note.write_text('{"shared": 20')
        self.assert_has(self.said("old", "new", code=2), "matmul.json", "compile the kernel again")


@needs_clang
class BadCodeFilesTest(CodeCase):
    def setUp(self):
        super().setUp()
        self.compile("good.hsaco", OTHER)
        self.good = self.read("good.hsaco")

    def assert_refused(self, content, *words, name="bad.bin"):
        """Also where a good file lies beside it, and on either side."""
        self.put("folder/good.hsaco", self.good)
        self.put(f"folder/{name}", content)
        for sides in (("good.hsaco", "folder"), ("folder", "good.hsaco")):
            self.assert_has(self.said(*sides, code=2), name, *words)
        (self.new / "folder" / name).unlink()

    def test_files_that_are_cut_off(self):
        self.compile("host.o", OTHER, "-c")
        self.compile("second.o", ONE % 5, "-c")
        self.run_tool("ar", "rc", "lib.a", "host.o", "second.o")
        plain = bundle_of((ENTRY, self.good))
        archive = self.read("lib.a")
        for content in (self.good, self.read("host.o"), archive, plain, compressed(plain, 1),
                        compressed(plain, 3, "zstd")):
            for size in (30, 70, len(content) // 2, len(content) - 3):
                with self.subTest(content[:8], size=size):
                    self.assert_refused(content[:size], "cut off or damaged")
        self.assert_refused(archive[:archive.index(b"second.o/")], "member of the archive is missing")
        self.assert_refused(b"", "cut off", name="empty.so")
        self.assert_refused(b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull", name="k.co")

    def test_offsets_that_are_out_of_range(self):
        sections = sections_of(self.good)
        plain = bundle_of((ENTRY, self.good))
        for content in (patched(self.good, sections[".text"][3] + 24, "<Q", 2**64 - 8),
                        patched(self.good, sections[".rodata"][1] + 16, "<q", -2**40),
                        patched(plain, 32, "<Q", 2**64 - 1), patched(plain, 24, "<Q", 2**60)):
            self.assert_refused(content, "out of range")

    def test_lost_metadata_is_no_removed_kernel(self):
        note = sections_of(self.good)[".note"][1]
        self.assert_refused(patched(self.good, note + 8, "<I", 33), "a kernel has no metadata")
        self.assert_refused(patched(self.good, note + 20, "<B", 0xC1), "not MessagePack")

    def test_an_expansion_past_the_limit(self):
        self.assert_refused(compressed(bytes(1000), 3, claimed=1 << 30), "expands to 1024 MB", "limit")
        self.assert_refused(compressed(bytes(1 << 20), 2, claimed=1000), "cannot be decompressed")
        self.assert_refused(b"CCOB" + struct.pack("<2H", 9, 1) + bytes(40), "version 9", "upgrade")

    def test_a_library_that_was_split_into_a_kpack(self):
        self.write("split.c", '__attribute__((section(".rocm_kpack_ref"))) const char where[] = "a.kpack";')
        self.run_tool(tool("clang"), "-shared", "split.c", "-o", "split.so")
        self.assert_refused(self.read("split.so"), "kpack", "TheRock")

    def test_no_kernels_are_no_pass(self):
        self.write("folder/notes.txt", "No code.")
        for path in ("folder", "folder/notes.txt", "/bin/sh"):
            self.assert_has(self.said(path, path, code=2), path, "holds no AMD GPU kernels")
        self.assert_has(self.said("good.hsaco", "absent", code=2), "absent: no such file")

    def test_an_unknown_gpu_is_no_pass_and_its_scratch_still_gates(self):
        self.compile("worse.hsaco", "KERNEL other(int* p) { STACK(9) }")
        for name in ("good", "worse"):
            self.put(f"{name}.hsaco", patched(self.read(f"{name}.hsaco"), 48, "<B", 0x7F))
        self.assert_has(self.said("good.hsaco", "good.hsaco", code=3), "gpu-0x7f", "does not know that GPU")
        self.assertIsNone(self.kernels("good.hsaco", "worse.hsaco", code=1)[0]["new"]["waves"])
