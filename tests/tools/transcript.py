"""Runs the commands that a Markdown file shows, and checks that it shows what they print.

A fenced block whose opening line ends in a file name is saved under that name. In a `console`
block, each line that starts with `$ ` is a command, and the lines up to the next are its output.
With SWELL_REFRESH set, the file is rewritten with what the commands print now.
"""

import difflib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def replay(text: str, folder: Path) -> str:
    def replay_block(block: re.Match[str]) -> str:
        language, name, body = block.groups()
        if name:
            (folder / name).write_text(body)
        if language != "console":
            return block[0]
        lines = []
        for command in re.findall(r"^\$ (.*)", body, re.MULTILINE):
            shell = ["bash", "-o", "pipefail", "-c", command]
            output = subprocess.run(
                shell, cwd=folder, check=True, stdout=subprocess.PIPE, text=True
            )
            lines += [f"$ {command}", *map(str.rstrip, output.stdout.expandtabs(4).splitlines())]
        return "\n".join(["```console", *lines, "```"])

    return BLOCK.sub(replay_block, text)


def main() -> int:
    path = Path(sys.argv[1])
    shown = path.read_text()
    if "\n$ " not in shown:
        sys.exit(f"{path} shows no command")
    with tempfile.TemporaryDirectory() as folder:
        for name in "scripts", "examples":
            Path(folder, name).symlink_to(ROOT / name)
        printed = replay(shown, Path(folder))
    if os.environ.get("SWELL_REFRESH"):
        path.write_text(printed)
        return 0
    sys.stdout.writelines(difflib.unified_diff(shown.splitlines(True), printed.splitlines(True)))
    return int(shown != printed)


if __name__ == "__main__":
    sys.exit(main())
