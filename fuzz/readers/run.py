#!/usr/bin/python3
"""Makes seeds from the tests, and runs the readers' libFuzzer programs one after another.

Example: fuzz/readers/run.py ir mir --seconds 900
"""

import argparse
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path

import fat_binaries
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
LIT = ROOT / "tests/lit"
# A reader's time grows with its input, and small inputs reach nearly all of it.
MAX_BYTES = {"ir": 2500, "bitcode": 4000, "mir": 3500, "assembly": 300, "elf": 8000, "npy": 300}
MAX_BYTES |= {"assembler": 3000, "fat_binary": 12000}
PROCESSORS = ["gfx600", "gfx803", "gfx900", "gfx950", "gfx1030", "gfx1100", "gfx1200"]
STAGES = ["irtranslator", "regbankselect", "instruction-select", "branch-relaxation"]


def output_of(command: list[str], given: bytes) -> bytes:
    """Empty if the tool refuses."""
    done = subprocess.run(command, input=given, capture_output=True, check=False)
    return b"" if done.returncode else done.stdout


def test_parts(suffix: str) -> Iterator[str]:
    """The tests' files of one kind, with those that split-file would make."""
    for path in sorted(LIT.rglob("*.*")):
        if path.suffix in (suffix, ".test"):
            head, *parts = re.split(r"(?m)^[;#]--- (\S+)\n", path.read_text(errors="replace"))
            for name, text in zip([path.name, *parts[::2]], [head, *parts[1::2]], strict=True):
                if name.endswith(suffix):
                    yield re.sub(r"(?m)^\s*[;#] .*\n", "", text)


def ir_seeds() -> Iterator[bytes]:
    """Each function alone, with the lines that define what it names."""
    for text in test_parts(".ll"):
        yield text.encode()
        lines = re.findall(r"(?m)^((?:declare .*?|attributes )?([@%!#$][\w.]+).*\n)", text)
        for seed in re.findall(r"(?ms)^define .*?^}\n", text):
            needed = seed
            for _ in range(3):
                names = set(re.findall(r"[@%!#$][\w.]+", needed))
                needed = "".join(line for line, name in lines if name in names) + seed
            yield needed.encode()


def small_modules(step: int) -> list[bytes]:
    return [seed for seed in ir_seeds() if len(seed) < MAX_BYTES["ir"]][::step]


def bitcode_seeds() -> Iterator[bytes]:
    for seed in small_modules(3):
        yield output_of(["llvm-as-22"], seed)


def mir_seeds() -> Iterator[bytes]:
    yield from (text.encode() for text in test_parts(".mir"))
    for index, seed in enumerate(small_modules(1)):
        cpu, stage = PROCESSORS[index % len(PROCESSORS)], STAGES[index % len(STAGES)]
        text = output_of(["swell", "llc", f"-mcpu={cpu}", f"-stop-after={stage}"], seed)
        yield f"# {cpu}\n".encode() + text


def assembly_seeds() -> Iterator[bytes]:
    lines = {}
    for index, seed in enumerate(small_modules(1)):
        cpu = PROCESSORS[index % len(PROCESSORS)]
        text = output_of(["swell", "llc", f"-mcpu={cpu}"], seed).decode()
        for line, mnemonic in re.findall(r"(?m)^\s+(([a-z]+_\w+).*)", text):
            lines[mnemonic] = f"; {cpu}\n{line}\n"
    yield from (line.encode() for line in lines.values())
    yield b"again:\ns_add_u32 s0, (1 << 4) + ~2 * 3, 1.5 // comment\ns_cbranch_scc1 again\n"
    for path in sorted((LIT / "emulator").glob("*.test")):
        for line in re.findall(r"(?m)^[a-z]+_\w+ .*", path.read_text()):
            yield line.replace("; ", "\n").encode()


def assembler_seeds() -> Iterator[bytes]:
    yield from (b"; gfx1100\n" + seed for seed in assembly_seeds())
    for path in sorted((LIT / "assembler").glob("*.s")):
        for part in re.sub(r"(?m)^// [A-Z].*\n", "", path.read_text()).split("//--- "):
            yield part.partition("\n")[2].encode()
    for index, seed in enumerate(small_modules(2)):
        yield output_of(["swell", "llc", f"-mcpu={PROCESSORS[index % len(PROCESSORS)]}"], seed)


def fat_binary_seeds() -> Iterator[bytes]:
    for index, code in enumerate(elf_seeds()):
        yield code
        if index < 2 * len(PROCESSORS):
            yield from fat_binaries.wrappings(code)


def elf_seeds() -> Iterator[bytes]:
    source = ["clang-22", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-x", "cl", "-O1", "-o-", "-"]
    kernel = b"global int *global p; kernel void k(global int *a, int b) { *a = b; p = a; }"
    for index, cpu in enumerate(PROCESSORS):
        flags = [f"-mcpu={cpu}", "-cl-std=CL2.0", f"-gdwarf-{2 + index % 4}", "-gline-tables-only"]
        yield output_of([*source, *flags], kernel)
        yield output_of([*source, *flags, "-c"], kernel)
    for index, seed in enumerate(s for s in small_modules(2) if b"amdgpu_kernel" in s):
        cpu = PROCESSORS[index % len(PROCESSORS)]
        yield output_of(["swell", "compile", "-", f"-mcpu={cpu}"], seed)


def npy_seeds() -> Iterator[bytes]:
    for kind in ["u1", "<i4", ">f8", "<c8", "?", "S3", "<U2", "<i2,>f4", "(2,)<u2,u1"]:
        for array in [np.zeros((), kind), np.ones((2, 3), kind), np.ones((2, 3, 2), kind, "F")]:
            for version in [(1, 0), (2, 0), (3, 0)]:
                file = BytesIO()
                np.lib.format.write_array(file, array, version)
                yield file.getvalue()


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "ir": ir_seeds,
    "bitcode": bitcode_seeds,
    "mir": mir_seeds,
    "assembly": assembly_seeds,
    "assembler": assembler_seeds,
    "elf": elf_seeds,
    "fat_binary": fat_binary_seeds,
    "npy": npy_seeds,
}
# The string literals of these sources are the words of the reader's language.
VOCABULARY = {
    "ir": ["read/*.def", "read/text/*.def", "read/text/parse*.cpp", "read/intrinsic_table.cpp"],
    "mir": ["mirtext/*read*.cpp", "mirtext/*syntax.cpp"],
    "assembly": ["asm/assembly_*.cpp", "asm/*_parser.cpp", "asm/symbolic_operands.cpp"],
    "assembler": ["asm/assembly_reader.cpp", "asm/macros.cpp", "elf/assembler/*.cpp", "elf/*.def"],
    "fat_binary": ["elf/bundles.*", "elf/fat_binary.cpp"],
    "elf": ["elf/metadata_reader.cpp"],
    "npy": ["cli/npy.cpp"],
}


def prepare(reader: str, folder: Path) -> None:
    (folder / "corpus").mkdir(parents=True)
    for index, seed in enumerate(SEEDS[reader]()):
        if 0 < len(seed) <= MAX_BYTES[reader]:
            (folder / "corpus" / f"seed{index}").write_bytes(seed)
    words = {'"0"'}
    for pattern in VOCABULARY.get(reader, []):
        for path in (ROOT / "src").glob(pattern):
            words.update(re.findall(r'"[\w.!%$-]{2,40}"', path.read_text()))
    (folder / "words").write_text("\n".join(sorted(words)) + "\n")


def processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def fuzz(reader: str, build: Path, seconds: int) -> bool:
    folder = build / "readers" / reader
    if not folder.exists():
        prepare(reader, folder)
    command = [f"{build}/fuzz_{reader}", "corpus", "-dict=words", "-print_final_stats=1"]
    command += [f"-max_len={MAX_BYTES[reader]}", f"-max_total_time={seconds}"]
    command += ["-len_control=0", "-timeout=120", "-rss_limit_mb=3000"]
    started, used = time.monotonic(), processor_seconds()
    with (folder / "log").open("w") as log:
        status = subprocess.run(command, cwd=folder, stderr=log, check=False).returncode
    text = (folder / "log").read_text(errors="replace")
    runs = re.findall(r"number_of_executed_units: (\d+)", text) or ["?"]
    edges = re.findall(r" cov: (\d+)", text) or ["?"]
    print(
        f"{reader}: {time.monotonic() - started:.0f} s, {processor_seconds() - used:.0f} s of CPU, "
        f"{runs[-1]} inputs, {edges[-1]} edges, "
        + (f"a finding in {folder}/log" if status else "no finding"),
        flush=True,
    )
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("readers", nargs="*", help=f"of {', '.join(SEEDS)}; by default all")
    parser.add_argument("--seconds", type=int, default=900, help="for each reader")
    parser.add_argument("--build", type=Path, default=ROOT / "build/fuzz")
    options = parser.parse_args()
    if unknown := set(options.readers) - set(SEEDS):
        parser.error(f"there is no reader '{unknown.pop()}'")
    readers = options.readers or SEEDS
    results = [fuzz(name, options.build.resolve(), options.seconds) for name in readers]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
