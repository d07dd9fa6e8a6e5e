#!/usr/bin/python3
"""Fails unless two relocatable objects have the same sections, bytes, relocations and symbols.

The order of the tables does not count, nor does an empty section or the table of `.addrsig`.
"""

import argparse
import struct
import sys
from pathlib import Path

SHT_SYMTAB, SHT_STRTAB, SHT_RELA, SHT_NOBITS, SHT_GROUP, SHT_ADDRSIG = 2, 3, 4, 8, 17, 0x6FFF4C03
SHF_ALLOC, STT_SECTION = 2, 3


def contents(path: Path, only_loaded: bool) -> dict[str, object]:
    """All that a linker sees in a relocatable object, without the order of its tables."""
    data = path.read_bytes()
    start, count, names = struct.unpack_from("<Q12x2H", data, 40)
    headers = [struct.unpack_from("<2I4Q2I2Q", data, start + 64 * i) for i in range(count)]

    def body(index: int) -> bytes:
        return data[headers[index][4] : headers[index][4] + headers[index][5]]

    def text(table: int, offset: int) -> str:
        first = headers[table][4] + offset
        return data[first : data.index(0, first)].decode(errors="replace")

    def section(index: int) -> str:
        return text(names, headers[index][0]) if 0 < index < count else str(index)

    def counts(index: int) -> bool:
        return not 0 < index < count or not only_loaded or bool(headers[index][2] & SHF_ALLOC)

    found: dict[str, object] = {}
    table = next(i for i, header in enumerate(headers) if header[1] == SHT_SYMTAB)
    symbols = []
    for name, info, other, index, value, size in struct.iter_unpack("<I2BH2Q", body(table)):
        symbols.append(
            section(index) if info & 15 == STT_SECTION else text(headers[table][6], name)
        )
        if name and info & 15 != STT_SECTION and counts(index):
            found[f"symbol {symbols[-1]}"] = (info, other, section(index), value, size)
    for index, (_, kind, flags, _, _, size, _, info, alignment, entry) in enumerate(headers):
        if kind == SHT_RELA and counts(info):
            entries = struct.iter_unpack("<Q2Iq", body(index))
            found[section(index)] = sorted((at, t, symbols[s], a) for at, t, s, a in entries)
        elif kind == SHT_GROUP:
            first, *members = (word for (word,) in struct.iter_unpack("<I", body(index)))
            found[f"group {symbols[info]}"] = (first, sorted(map(section, members)))
        elif kind not in (SHT_SYMTAB, SHT_STRTAB, SHT_RELA, SHT_ADDRSIG) and size and counts(index):
            stored = size if kind == SHT_NOBITS else body(index)
            found[section(index)] = (kind, flags, alignment, entry, stored)
    found["header"] = (data[:16], data[48:52])
    return found


def differences(first: Path, second: Path, only_loaded: bool) -> dict[str, str]:
    a, b = contents(first, only_loaded), contents(second, only_loaded)
    keys = sorted(key for key in a | b if a.get(key) != b.get(key))
    return {key: f"{a.get(key)!s:.2000}\n{b.get(key)!s:.2000}" for key in keys}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("objects", type=Path, nargs=2)
    parser.add_argument("--loaded", action="store_true", help="only the sections that are loaded")
    options = parser.parse_args()
    found = differences(options.objects[0], options.objects[1], options.loaded)
    for key, values in found.items():
        print(f"{key} differs:\n{values}")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
