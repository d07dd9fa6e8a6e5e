"""Compares swell's loadable object with what `ld.lld -shared` makes of its relocatable one.

Usage: loadable.py FILE.ll... Both are read as a loader reads them, from the program headers:
segment kinds, dynamic tags, dynamic symbols, look-ups in both hash tables, relocations and notes.
"""

import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

PT_LOAD, PT_DYNAMIC, PT_NOTE = 1, 2, 4
DT_HASH, DT_STRTAB, DT_SYMTAB, DT_RELA, DT_RELASZ, DT_GNU_HASH = 4, 5, 6, 7, 8, 0x6FFFFEF5
SYMBOL_BYTES = 24


class Loaded:
    def __init__(self, path: Path) -> None:
        self.file = path.read_bytes()
        (table,) = struct.unpack_from("<Q", self.file, 32)
        size, count = struct.unpack_from("<HH", self.file, 54)
        self.segments = list(struct.iter_unpack("<IIQQQQQQ", self.file[table:][: size * count]))
        self.memory = bytearray(max(segment[3] + segment[6] for segment in self.segments))
        for kind, _, offset, address, _, stored, _, _ in self.segments:
            if kind == PT_LOAD:
                self.memory[address : address + stored] = self.file[offset : offset + stored]
        self.tags = dict(struct.iter_unpack("<qQ", self.contents(PT_DYNAMIC)))

    def contents(self, kind: int) -> bytes:
        return b"".join(self.file[s[2] : s[2] + s[5]] for s in self.segments if s[0] == kind)

    def read(self, layout: str, address: int) -> tuple[int, ...]:
        return struct.unpack_from(f"<{layout}", self.memory, address)

    def symbol(self, index: int) -> tuple[bytes, int, int, bool, int]:
        """The name, binding and type, visibility, whether it is defined, and the size."""
        entry = self.tags[DT_SYMTAB] + index * SYMBOL_BYTES
        name, info, visibility, section, _, size = self.read("IBBHQQ", entry)
        start = self.tags[DT_STRTAB] + name
        text = bytes(self.memory[start : self.memory.index(0, start)])
        return text, info, visibility, section != 0, size

    def in_classic_table(self, name: bytes) -> bool:
        value = 0
        for byte in name:
            value = (value << 4) + byte
            value = (value ^ (value >> 24 & 0xF0)) & 0x0FFFFFFF
        buckets, chains = self.read("II", self.tags[DT_HASH])
        words = self.read(f"{buckets + chains}I", self.tags[DT_HASH] + 8)
        index = words[value % buckets]
        while index and self.symbol(index)[0] != name:
            index = words[buckets + index]
        return index != 0

    def in_gnu_table(self, name: bytes) -> bool:
        value = 5381
        for byte in name:
            value = (value * 33 + byte) & 0xFFFFFFFF
        buckets, first, filter_words, shift = self.read("4I", self.tags[DT_GNU_HASH])
        bloom = self.tags[DT_GNU_HASH] + 16
        (word,) = self.read("Q", bloom + value // 64 % filter_words * 8)
        if not (word >> value % 64) & (word >> (value >> shift) % 64) & 1:
            return False
        heads = bloom + filter_words * 8
        (index,) = self.read("I", heads + value % buckets * 4)
        while index:
            (link,) = self.read("I", heads + (buckets + index - first) * 4)
            if link | 1 == value | 1 and self.symbol(index)[0] == name:
                return True
            index = 0 if link & 1 else index + 1
        return False

    def shape(self) -> dict[str, Any]:
        _, count = self.read("II", self.tags[DT_HASH])
        symbols = sorted(self.symbol(index) for index in range(1, count))
        names = [symbol[0] for symbol in symbols] + [b"no such symbol"]
        table = self.memory[self.tags.get(DT_RELA, 0) :][: self.tags.get(DT_RELASZ, 0)]
        relocations = [
            (kind, self.symbol(index)[0], addend if index else 0)
            for _, kind, index, addend in struct.iter_unpack("<QIIq", table)
        ]
        return {
            "header": (self.file[:24], self.file[48:52]),
            "segments": [(segment[0], segment[1], segment[7]) for segment in self.segments],
            "dynamic tags": list(self.tags),
            "dynamic symbols": symbols,
            "look-ups": [(n, self.in_classic_table(n), self.in_gnu_table(n)) for n in names],
            "relocations": sorted(relocations),
            "notes": self.contents(PT_NOTE),
        }


def differences(module: str, work: Path) -> list[str]:
    compiler = ["swell", "compile", "-mcpu=gfx1100", module]
    subprocess.run([*compiler, "-o", work / "ours"], check=True)
    subprocess.run([*compiler, "-c", "-o", work / "ours.o"], check=True)
    subprocess.run(["ld.lld-22", "-shared", work / "ours.o", "-o", work / "theirs"], check=True)
    ours, theirs = (Loaded(work / name).shape() for name in ("ours", "theirs"))
    return [
        f"{module}: {part} differ\n  swell: {ours[part]}\n  lld:   {theirs[part]}"
        for part in ours
        if ours[part] != theirs[part]
    ]


def main() -> int:
    modules = sys.argv[1:]
    with tempfile.TemporaryDirectory() as work:
        found = [line for module in modules for line in differences(module, Path(work))]
    print(*found, f"{len(modules)} modules, {len(found)} differences", sep="\n")
    return 1 if found or not modules else 0


if __name__ == "__main__":
    sys.exit(main())
