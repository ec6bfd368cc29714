"""Compiles kernels for AMD GPUs with the distribution's clang, without ROCm's headers."""

import re
import struct
import subprocess
import textwrap
import unittest
import zlib
from pathlib import Path

from harness import Case

PRELUDE = """
#define DEVICE __attribute__((device))
#define CALLED DEVICE __attribute__((noinline))
#define SHARED __attribute__((shared))
#define TABLE __attribute__((constant)) const
#define GROUP(size) __attribute__((global, amdgpu_flat_work_group_size(size, size))) void
#define KERNEL extern "C" GROUP(256)
#define ID __builtin_amdgcn_workitem_id_x()
#define USE(name) asm volatile("" ::: #name)
#define STACK(words) { volatile int own[words]; own[ID % (words)] = 1; }
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
"""
TOOLS = ("clang", "ld.lld", "clang-offload-bundler")
VERSIONS = [version for version in range(16, 40)
            if all(Path(f"/usr/lib/llvm-{version}/bin", tool).exists() for tool in TOOLS)]
COMPRESSING = [version for version in VERSIONS if version >= 19]
needs_clang = unittest.skipUnless(VERSIONS, "clang 16 or later, with lld and its tools, is absent")
needs_compression = unittest.skipUnless(COMPRESSING, "clang 19 or later is absent")
BARE = ("--cuda-device-only", "--no-gpu-bundle-output")
REMARKS = {"VGPRs": "vgprs", "AGPRs": "agprs", "SGPRs": "sgprs", "TotalSGPRs": "sgprs",
           "ScratchSize [bytes/lane]": "scratch", "Occupancy [waves/SIMD]": "waves",
           "SGPRs Spill": "sgpr_spills", "VGPRs Spill": "vgpr_spills", "LDS Size [bytes/block]": "lds"}


def tool(name, version=None):
    return f"/usr/lib/llvm-{version or VERSIONS[0]}/bin/{name}"


def compiler(*flags, archs=("gfx90a",), version=None):
    return [tool("clang", version), "-x", "hip", "-O2", "-nogpulib", "-nogpuinc", "-B" + tool("", version),
            *(f"--offload-arch={arch}" for arch in archs), *flags]


def remarks_in(log):
    """The compiler's own figures for each function."""
    figures = {}
    for title, value in re.findall(r"remark: +(.+?): (\S+) \[-Rpass", log):
        if title == "Function Name":
            own = figures[value] = {}
        elif title in REMARKS and value.isdigit():
            own[REMARKS[title]] = int(value)
    return figures


def bundle_of(*entries):
    """Each entry is an id and its bytes."""
    offset = 32 + sum(24 + len(name) for name, _ in entries)
    header = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries))
    for name, content in entries:
        header += struct.pack("<3Q", offset, len(content), len(name)) + name.encode()
        offset += len(content)
    return header + b"".join(content for _, content in entries)


def compressed(plain, version, method="zlib", claimed=None):
    stream = zlib.compress(plain) if method == "zlib" else subprocess.check_output(["zstd"], input=plain)
    layout = {1: "<I", 2: "<2I", 3: "<2Q"}[version]
    sizes = [16 + struct.calcsize(layout) + len(stream), claimed or len(plain)][version == 1:]
    return (b"CCOB" + struct.pack("<2H", version, method == "zstd") + struct.pack(layout, *sizes)
            + bytes(8) + stream)


def sections_of(elf):
    """Each section's address, offset and size, and the offset of its header."""
    table, = struct.unpack_from("<Q", elf, 40)
    count, names = struct.unpack_from("<2H", elf, 60)
    headers = [struct.unpack_from("<2I4Q", elf, table + 64 * i) for i in range(count)]
    return {elf[headers[names][4] + header[0]:].partition(b"\0")[0].decode(): (*header[3:], table + 64 * i)
            for i, header in enumerate(headers)}


def patched(content, offset, layout, *values):
    result = bytearray(content)
    struct.pack_into(layout, result, offset, *values)
    return bytes(result)


class CodeCase(Case):
    def compile(self, path, source, *flags, **how):
        """Writes a bare code object, unless the flags ask for something else. Returns the log."""
        path = self.new / path
        path.parent.mkdir(parents=True, exist_ok=True)
        bare = () if {"-c", "--cuda-device-only"} & set(flags) else BARE
        file = self.write(self.root / "source.hip", PRELUDE + textwrap.dedent(source))
        done = subprocess.run(compiler(*bare, *flags, file, "-o", path, **how), text=True,
                              capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def pair(self, old, new, *flags, **how):
        self.compile("old.hsaco", old, *flags, **how)
        self.compile("new.hsaco", new, *flags, **how)

    def run_tool(self, *command):
        subprocess.run(command, cwd=self.new, check=True, capture_output=True)

    def read(self, path):
        return (self.new / path).read_bytes()

    def put(self, path, content):
        self.write(path, "").write_bytes(content)

    def kernels(self, old="old.hsaco", new="new.hsaco", code=0):
        return self.json("code", old, new, code=code)["kernels"]

    def changes(self, *sides, code=0):
        return {kernel["name"]: kernel["code"] for kernel in self.kernels(*sides, code=code)}

    def said(self, *arguments, code=0):
        """What `kernelgate code` prints, on one line."""
        done = self.gate("code", *(arguments or ("old.hsaco", "new.hsaco")), code=code)
        return " ".join((done.stdout + done.stderr).split())
