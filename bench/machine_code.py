"""Times `kernelgate code` on a library against itself, beside disassembling one of its targets.

usage: machine_code.py LIBRARY [--arch gfx906] [--objdump llvm-objdump]
Debian's librocsparse0 is such a library: `apt-get download librocsparse0`, and `dpkg -x` unpacks it.
"""

import argparse
import mmap
import struct
import tempfile
from pathlib import Path

from timing import PROGRAM, in_turns

MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"


def unbundle(library: Path, arch: str, folder: Path) -> list[Path]:
    """Writes out one target's code objects, since llvm-objdump does not read them in place."""
    files: list[Path] = []
    with open(library, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        start = -1
        while (start := data.find(MAGIC, start + 1)) >= 0:
            at = start + len(MAGIC) + 8
            for _ in range(struct.unpack_from("<Q", data, at - 8)[0]):
                offset, size, length = struct.unpack_from("<3Q", data, at)
                at += 24 + length
                if arch.encode() in data[at - length:at]:
                    files.append(folder / f"{len(files)}.hsaco")
                    files[-1].write_bytes(data[start + offset:start + offset + size])
            data.madvise(mmap.MADV_DONTNEED)  # A child's peak memory starts from its parent's.
    return files


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=lambda text: Path(text).resolve())
    parser.add_argument("--arch", default="gfx906")
    parser.add_argument("--objdump", default="llvm-objdump")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        objects = unbundle(options.library, options.arch, Path(name))
        compare = [PROGRAM, "code", options.library, options.library]
        text, json, peer = in_turns(
            [compare, [*compare, "--format", "json"], [options.objdump, "-d", *objects]], Path(name))
    print(f"| Format | `kernelgate code` | `llvm-objdump -d`, {options.arch} | Ratio |")
    print("| --- | ---: | ---: | ---: |")
    for title, cost in (("Text", text), ("JSON", json)):
        print(f"| {title} | {cost} | {peer} | {peer.seconds / cost.seconds:.1f}× |")
