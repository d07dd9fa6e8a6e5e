"""Damage MIR at random. swell must read it or refuse it at a place, and never crash."""

import random
import re
import subprocess
import sys
from pathlib import Path


def damage(text: str, generator: random.Random) -> str:
    tokens = re.findall(r"[\w.$%-]+|\s+|.", text)
    start = tokens.index("name" if generator.random() < 0.2 else "body")
    words = [i for i in range(start, len(tokens)) if not tokens[i].isspace()]
    place = generator.choice(words)
    alike = [tokens[i] for i in words if tokens[i][0] == tokens[place][0]]
    others = ["", "-1", "4294967295", "$noreg", tokens[generator.choice(words)]]
    tokens[place] = generator.choice(generator.choice([alike, alike, others]))
    return "".join(tokens)


def main() -> None:
    path, count, *flags = sys.argv[1:]
    original = Path(path).read_text()
    for seed in range(int(count)):
        done = subprocess.run(
            ["swell", "llc", "-mcpu=gfx1100", "-x", "mir", *flags],
            input=damage(original, random.Random(seed)),
            capture_output=True,
            text=True,
            check=False,
        )
        is_located = done.returncode == 1 and re.match(r"<stdin>:\d+:\d+: error", done.stderr)
        assert done.returncode == 0 or is_located, (seed, done.returncode, done.stderr)


if __name__ == "__main__":
    main()
