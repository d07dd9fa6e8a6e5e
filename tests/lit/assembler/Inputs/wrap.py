"""Each wrapping of a code object must give its text, and each cut or false size a plain refusal.

Usage: wrap.py FOLDER_OF_FAT_BINARIES OBJECT TEXT
"""

import importlib
import struct
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, sys.argv[1])
fat_binaries = importlib.import_module("fat_binaries")
code, text = Path(sys.argv[2]).read_bytes(), Path(sys.argv[3]).read_text()


def disassemble(contents: bytes) -> tuple[int, str]:
    done = subprocess.run(["swell", "dis", "-"], input=contents, capture_output=True, check=False)
    return done.returncode, (done.stderr or done.stdout).decode()


for wrapped in fat_binaries.wrappings(code):
    status, printed = disassemble(wrapped)
    assert status == 0 and text in printed, (wrapped[:8], printed[:300])
    for size in (10, 30, 70, len(wrapped) // 2, len(wrapped) - 2):
        status, printed = disassemble(wrapped[:size])
        assert status == 1 and "<stdin>: error" in printed, (wrapped[:8], size, printed[:300])

for method in (0, 1):
    plain = fat_binaries.bundle(code)
    packed = fat_binaries.compressed(plain, 3, method)
    for size, message in [
        (len(plain) - 1, "not of the size"),
        (1 << 30, "not of the size"),
        (1 << 40, "swell takes 1024 MiB"),
    ]:
        status, printed = disassemble(packed[:16] + struct.pack("<Q", size) + packed[24:])
        assert status == 1 and message in printed, (method, size, printed[:300])
