"""Runs the `sh` blocks of Markdown files, and checks their links.

Usage: doc_commands.py BUILD PAGE...
The pages share one folder, in the order given, so a page can use the files that the README makes.
A fenced block whose opening line ends in a file name is saved under that name.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from transcript import BLOCK, ROOT

# These install, rebuild or take minutes. `.ci/run` and the package tests run most of them. Here a
# script of the project's must only exist, and know the flags that are shown.
NOT_RUN = re.compile(
    r"(python3 )?(?P<script>scripts/(quickstart|test|lint|refresh)\S*|\.ci/\S+|(bench|fuzz)/\S+)"
    r"|cmake|cpack|ctest|sudo|pip|.*\$ROCM"
)


def check_script(script: str, command: str) -> None:
    if not (ROOT / script).is_file():
        sys.exit(f"there is no {script}")
    if script.endswith(".py") and (flags := re.findall(r" (--[\w-]+)", command.split("#")[0])):
        usage = subprocess.check_output([sys.executable, "-B", ROOT / script, "--help"], text=True)
        if unknown := set(flags) - set(re.findall(r"--[\w-]+", usage)):
            sys.exit(f"{script} does not take {unknown}")


def run_blocks(page: Path, folder: Path) -> None:
    for language, name, body in BLOCK.findall(page.read_text()):
        if name:
            (folder / name).write_text(body)
        if language != "sh":
            continue
        commands = []
        for command in body.replace("\\\n", " ").splitlines():
            if not (found := NOT_RUN.match(command)):
                commands.append(command)
            elif found["script"]:
                check_script(found["script"], command)
        shell = ["bash", "-exo", "pipefail", "-c", "\n".join(commands)]
        if subprocess.run(shell, cwd=folder, check=False, stdout=subprocess.DEVNULL).returncode:
            sys.exit(f"{page}: the command above failed")


def check_links(page: Path) -> None:
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists():
            sys.exit(f"{page}: there is no {path}")
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        if anchor not in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]:
            sys.exit(f"{page}: {target.name} has no heading '{anchor}'")


def main() -> None:
    build, *pages = (Path(argument).resolve() for argument in sys.argv[1:])
    os.environ["PATH"] = os.pathsep.join([str(build), "/usr/bin", os.environ["PATH"]])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in "scripts", "examples", "tests":
            (folder / part).symlink_to(ROOT / part)
        for page in pages:
            check_links(page)
            run_blocks(page, folder)


if __name__ == "__main__":
    main()
