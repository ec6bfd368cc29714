"""Writes seeds/code with clang 16. The seeds are kept, so that replaying them needs no compiler."""

import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "e2e"))
from hip import BARE, PRELUDE, bundle_of, compiler, compressed, tool  # noqa: E402

SOURCE = """
TABLE int primes[4] = {2, 3, 5, 7};
DEVICE const int* chosen = primes;
CALLED int twice(int x) { return x * 1234; }
KERNEL calls(int* p) { p[ID] = twice(p[ID]) + chosen[ID]; }
KERNEL is_told(void (*f)()) { f(); }
"""

with tempfile.TemporaryDirectory() as name:
    def run(*command):
        subprocess.run(command, cwd=name, check=True)

    Path(name, "k.hip").write_text(PRELUDE + SOURCE)
    # Small pages leave out the padding between the segments.
    run(*compiler(*BARE, "-c", "k.hip", "-o", "device.o"), "-fno-ident", "-fgpu-rdc", "-emit-llvm")
    run(tool("ld.lld"), "-shared", "-z", "max-page-size=256", "-plugin-opt=mcpu=gfx90a", "device.o", "-o",
        "bare")
    bare = Path(name, "bare").read_bytes()
    plain = bundle_of(("host-x86_64", b""), ("hipv4-amdgcn-amd-amdhsa--gfx90a", bare))
    Path(name, "bundle").write_bytes(plain)
    Path(name, "host.s").write_text('.section .hip_fatbin,"a"\n.globl fat\nfat: .incbin "bundle"\n')
    run(tool("clang"), "-c", "host.s")
    run("ar", "rcD", "archive", "host.o")
    for seed, content in {"bare": bare, "bundle": plain, "archive": Path(name, "archive").read_bytes(),
                          "zlib-1": compressed(plain, 1), "zstd-3": compressed(plain, 3, "zstd")}.items():
        (HERE / "seeds/code" / seed).write_bytes(content)
