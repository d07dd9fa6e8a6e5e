"""Damages code objects at random: `swell check` must report or refuse each, and never crash.

Usage: damage_objects.py SCRATCH_DIRECTORY FILE...
"""

import random
import subprocess
import sys
from pathlib import Path

work = Path(sys.argv[1])
work.mkdir(parents=True, exist_ok=True)
generator = random.Random(1)
damaged: list[Path] = []
for path in sys.argv[2:]:
    original = Path(path).read_bytes()
    # Most of a small object is padding, which is zero or the same dword over again.
    places = [at for at in range(4, len(original)) if original[at] != original[at - 4]]
    for _ in range(300):
        data = bytearray(original)
        for at in generator.sample(places, 3):
            data[at] = generator.randrange(256)
        damaged.append(work / str(len(damaged)))
        damaged[-1].write_bytes(data)
result = subprocess.run(["swell", "check", *damaged], capture_output=True, check=False)
reported, refused = result.stdout.count(b" instruction"), result.stderr.count(b": error: ")
assert result.returncode == 1, result.stderr[-1000:]
assert refused and reported + refused >= len(damaged), (reported, refused)
