"""Runs generated kernels at both levels, and reports those that differ from the interpreter."""

import argparse
import sys
from pathlib import Path

import generator
import harness
import unoptimized


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="a folder for the programs that fail")
    parser.add_argument(
        "--opt", action="store_true", help="also compile what opt-22 makes of each program"
    )
    parser.add_argument(
        "--unoptimized",
        action="store_true",
        help="write counted loops, stack variables and affine addresses",
    )
    options = parser.parse_args()
    levels = [*harness.LEVELS, harness.AFTER_OPT] if options.opt else harness.LEVELS
    failed = 0
    for seed in range(options.seed, options.seed + options.count):
        text = (unoptimized if options.unoptimized else generator).generate(seed)
        launch = harness.interpret(text)
        faults = [
            (level, fault) for level in levels if (fault := harness.find_fault(text, launch, level))
        ]
        for level, fault in faults:
            print(
                f"seed {seed} {level}, {text.count(chr(10))} lines: {fault.splitlines()[0]}",
                flush=True,
            )
        if faults and options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            (options.keep / f"{seed}.ll").write_text(text)
        failed += bool(faults)
    print(f"{options.count} programs, {failed} failed")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
