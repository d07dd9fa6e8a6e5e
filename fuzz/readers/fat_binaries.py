"""Wraps a code object in each form of fat binary, as seeds for their reader."""

import struct
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

ID = b"hipv4-amdgcn-amd-amdhsa--gfx1100"


def bundle(code: bytes) -> bytes:
    start = 24 + 4 * 8 + len(ID)
    head = struct.pack("<4Q", 1, start, len(code), len(ID))
    return b"__CLANG_OFFLOAD_BUNDLE__" + head + ID + code


def compressed(plain: bytes, version: int, method: int) -> bytes:
    # A zstd frame with a window of 128 KiB, and one block that is stored as it is.
    stored = b"\x28\xb5\x2f\xfd\x00\x38" + (len(plain) << 3 | 1).to_bytes(3, "little") + plain
    packed = stored if method else zlib.compress(plain)
    sizes = {
        1: struct.pack("<I", len(plain)),
        2: struct.pack("<2I", 24 + len(packed), len(plain)),
        3: struct.pack("<2Q", 32 + len(packed), len(plain)),
    }
    return b"CCOB" + struct.pack("<2H", version, method) + sizes[version] + bytes(8) + packed


def offload_binary(code: bytes) -> bytes:
    strings = b"triple\0amdgcn-amd-amdhsa\0"
    start = 88 + len(strings)
    head = b"\x10\xff\x10\xad" + struct.pack("<I3Q", 1, start + len(code), 32, 40)
    return head + struct.pack("<7Q", 1, 72, 1, start, len(code), 88, 95) + strings + code


def host_object(section: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "section").write_bytes(section)
        text = f'.section .hip_fatbin,"a"\n.incbin "{folder}/section"\n'.encode()
        return subprocess.check_output(["llvm-mc-22", "-filetype=obj", "-o", "-"], input=text)


def archive(member: bytes) -> bytes:
    def entry(name: bytes, contents: bytes) -> bytes:
        return b"%-48s%-10d`\n" % (name, len(contents)) + contents + b"\n" * (len(contents) % 2)

    return b"!<arch>\n" + entry(b"//", b"a_long_name_of_a_member.o/\n") + entry(b"/0", member)


def wrappings(code: bytes) -> Iterator[bytes]:
    yield bundle(code)
    yield offload_binary(code)
    yield from (compressed(bundle(code), v, method) for v in (1, 2, 3) for method in (0, 1))
    host = host_object(compressed(bundle(code), 3, 0) + bytes(16) + compressed(bundle(code), 1, 0))
    yield host
    yield archive(host)
