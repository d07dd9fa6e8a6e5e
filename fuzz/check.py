"""Checks that test kernels give the interpreter's results on the emulator, at both levels."""

import argparse
import sys
from pathlib import Path

import harness


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument(
        "--llc", action="store_true", help="take the results from llc-22's build instead"
    )
    options = parser.parse_args()
    for path in options.files:
        text = path.read_text()
        launch = harness.ask_llc(text) if options.llc else harness.interpret(text)
        if not any(launch.expected.data) and not launch.expected.loose:
            sys.exit(f"{path}: the kernel leaves nothing to compare")
        for level in harness.LEVELS:
            if fault := harness.find_fault(text, launch, level):
                sys.exit(f"{path} {level}: {fault}")


if __name__ == "__main__":
    main()
