"""Damages a bitcode file in many ways, each of which must compile or give an ordinary error."""

import random
import struct
import subprocess
import sys
from pathlib import Path

good = Path(sys.argv[1]).read_bytes()
wrapper = struct.pack("<5I", 0x0B17C0DE, 0, 20, len(good), 0)
Path(sys.argv[2]).write_bytes(wrapper + good + bytes(12))
generator = random.Random(1)
refused = 0
for attempt in range(int(sys.argv[3])):
    damaged = bytearray(good)
    position = generator.randrange(4, len(good))
    if attempt % 10 == 0:
        del damaged[position:]
    else:
        damaged[position] ^= 1 << generator.randrange(8)
    command = ["swell", "llc", "-filetype=null"]
    result = subprocess.run(command, input=damaged, capture_output=True, check=False)
    ordinary = result.returncode == 1 and b"error: " in result.stderr
    assert result.returncode == 0 or ordinary, (attempt, result.returncode, result.stderr)
    refused += ordinary
assert refused > 0
