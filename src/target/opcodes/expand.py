"""Expands the opcode tables in this folder into C++. README.md describes their columns.

Usage: expand.py OUTPUT_DIRECTORY. Writes machine_opcodes.inc (the enumerators), for
target/opcodes.cpp machine_opcode_rows.inc (their OpcodeInfo) and machine_opcode_tables.inc, and for
target/opcode_facts.cpp machine_opcode_facts.inc.
"""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from facts import facts_tables
from rows import SETS, VARIANT_SETS, Opcode, Operand, braces, read_opcodes

FILES = ["scalar", "vector", "compare", "matrix", "memory", "image", "aliases"]
FORMATS = [
    "Pseudo", "Sop1", "Sop2", "Sopc", "Sopk", "Sopp", "Smem", "Vop1", "Vop2", "Vopc", "Vop3",
    "Vop3p", "Ds", "Flat", "Global", "Scratch", "Mubuf", "Mtbuf", "Mimg",
]  # fmt: skip
WAVE_BITS = {"wave32": 1 << 30, "wave64": 1 << 31}

FLAGS = {
    "load": "MayLoad",
    "store": "MayStore",
    "effects": "SideEffects",
    "branch": "Branch,Terminator",
    "return": "Return,Terminator",
    "terminator": "Terminator",
    "barrier": "NoFallThrough",
    "call": "Call",
    "crosslane": "Convergent",
    "matrix": "Matrix",
    "gather": "Gather",
    "halves": "HalfRegisters",
    "alwaysgds": "AlwaysGds",
    "revsub": "ReversedSubtraction",
    "revshift": "ReversedShift",
    "clamp": "HasClamp",
    "omod": "HasOutputModifier",
    "opsel": "HasOpSel",
    "opselhi": "HasOpSelHi",
    "neghi": "HasNegLoHi",
    "neglo": "HasNegLoHi,LacksNegHi",
    "tolds": "LoadsToLds",
    "xdl": "Xdl",
    "returns": "AtomicReturn",
    "atomic": "Atomic",
} | {
    f"{key}:{register}": verb + register.capitalize()
    for key, verb in (("r", "Reads"), ("w", "Writes"))
    for register in ("exec", "vcc", "scc", "m0", "mode")
}
# Flags, by what comes before any colon, that are not an OpcodeFlag.
ROW_FLAGS = {
    *("as", "at", "bare", "commutes", "dual", "e32", "e32only", "e64", "mir", "name", "nodstsel"),
    *("needs", "noexec", "only", "passes", "renamed", "rtn", "swap", *WAVE_BITS, *VARIANT_SETS),
    *("no" + key for key in VARIANT_SETS),
}

# A compare's condition with its sources swapped, and its negation for floats and for integers.
MIRRORED = {"LT": "GT", "LE": "GE", "NLT": "NGT", "NLE": "NGE"}
FLOAT_INVERSE = {c: "N" + c for c in ("LT", "LE", "GT", "GE", "EQ", "LG")} | {"O": "U", "F": "TRU"}
INTEGER_INVERSE = {"LT": "GE", "LE": "GT", "EQ": "NE", "F": "T"}


def mask(members: Iterable[str]) -> int:
    return sum({1 << SETS.index(member) for member in members})


def wave_bits(opcode: Opcode) -> int:
    named = [bit for wave, bit in WAVE_BITS.items() if wave in opcode.flags]
    return sum(named or WAVE_BITS.values())


def needed_feature(opcode: Opcode) -> str:
    """An atomic's row names two: for the form that returns nothing, and for the other."""
    of_variant = "Dpp" if "Dpp" in opcode.variant else "Sdwa" * (opcode.variant == "Sdwa")
    names = opcode.values("needs") or [of_variant or "Count"]
    return names[-1] if "returns" in opcode.flags else names[0]


def with_condition(opcode: Opcode, pairs: dict[str, str], keep: bool) -> str:
    match = re.fullmatch(r"([SV]_CMPS?[XK]?_)([A-Z]+)(_[FIU]\d\d.*)", opcode.name)
    if not match or match[2] == "CLASS":
        return ""
    condition = (pairs | {b: a for a, b in pairs.items()}).get(match[2], match[2] * keep)
    return match[1] + condition + match[3]


def commuted(opcode: Opcode) -> str:
    if "Dpp" in opcode.variant or opcode.variant == "Sdwa" or opcode.format == "Sopk":
        return ""
    if "commutes" in opcode.flags:
        return opcode.name
    if swap := opcode.values("swap"):
        return swap[0] + opcode.suffix
    return with_condition(opcode, MIRRORED, True)


def inverted(opcode: Opcode) -> str:
    if re.search(r"_F\d\d", opcode.name):
        return with_condition(opcode, FLOAT_INVERSE, False)
    scalar = {"EQ": "LG"} if opcode.format.startswith("So") else {}
    return with_condition(opcode, INTEGER_INVERSE | scalar, False)


def flag_expression(opcode: Opcode) -> str:
    for flag in opcode.flags:
        if flag not in FLAGS and flag.partition(":")[0] not in ROW_FLAGS:
            raise ValueError(f"{opcode.name}: unknown flag '{flag}'")
    scalar = opcode.format.startswith("So")
    derived = {
        "Salu": scalar,
        "Valu": opcode.format.startswith("Vop"),
        "ReadsExec": not scalar and opcode.format != "Smem" and "noexec" not in opcode.flags,
        "Transcendental": opcode.latency.startswith("Trans"),
        "Commutative": commuted(opcode) == opcode.name,
        "HalfRegisters": "16" in opcode.stem
        and bool({"fake16", "t16"} & set(opcode.values("mir"))),
        "BoundedByM0": opcode.format == "Ds" and "gfx9" in opcode.values("mir"),
        "Dot": opcode.stem.startswith("V_DOT"),
        "Mfma": "MFMA" in opcode.stem and "matrix" in opcode.flags,
    }
    names = [FLAGS[flag] for flag in opcode.flags if flag in FLAGS]
    return braces(names + [name for name, holds in derived.items() if holds])


class Tables:
    """Collects the rows, sharing strings and operand lists between them."""

    def __init__(self, opcodes: list[Opcode]) -> None:
        self.names = {opcode.name for opcode in opcodes}
        self.strings: dict[str, int] = {}
        self.text_size = 0
        self.signatures: dict[tuple[Operand, ...], int] = {}
        self.operand_count = 0
        self.form_lists: dict[tuple[str, ...], int] = {}
        self.form_count = 0

    def string(self, text: str) -> int:
        if text not in self.strings:
            self.strings[text] = self.text_size
            self.text_size += len(text) + 1
        return self.strings[text]

    def signature(self, operands: list[Operand]) -> int:
        key = tuple(operands)
        if key not in self.signatures:
            self.signatures[key] = self.operand_count
            self.operand_count += len(key)
        return self.signatures[key]

    def link(self, name: str) -> str:
        return f"O::{name}" if name in self.names else "O::None"

    def row(self, opcode: Opcode) -> str:
        by_variant = {member.variant: member.name for member in opcode.family}
        cells = [
            flag_expression(opcode),
            hex(mask(opcode.numbers) | wave_bits(opcode)),
            len(opcode.results),
            len(opcode.results + opcode.sources),
            f"k{opcode.latency}Latency",
            self.signature(opcode.results + opcode.sources),
            f"F::{opcode.format}",
            f"V::{opcode.variant}",
            opcode.dual_number() or "kNoDualNumber",
            f"Feature::{needed_feature(opcode)}",
            self.link(opcode.family[0].name),
            self.link(by_variant.get("E32", "")),
            self.link(by_variant.get("E64", "")),
            self.link(commuted(opcode)),
            self.link(inverted(opcode)),
        ]
        return braces(cells)

    def spelling(self, opcode: Opcode) -> str:
        members: dict[str, list[str]] = {}
        # Variants share a list if they agree wherever they both exist.
        for sibling in opcode.family:
            for member, number in sibling.numbers.items():
                if sibling.format == opcode.format:
                    stem, name = opcode.mir_stem(member), opcode.family[0].name
                    texts = (opcode.mnemonic_for(member), name if name.startswith(stem) else stem)
                    passes = (opcode.values_for("passes", member) or ["0"])[-1]
                    cells = ",".join(
                        map(str, [*map(self.string, texts), number, passes, len(stem)])
                    )
                    members.setdefault(cells, []).append(member)
        forms = sorted(((mask(where), cells) for cells, where in members.items()), reverse=True)
        key = tuple(braces([hex(bits), cells]) for bits, cells in forms)
        if key not in self.form_lists:
            self.form_lists[key] = self.form_count
            self.form_count += len(key)
        names = map(self.string, (opcode.name, opcode.mnemonic))
        return braces([*names, self.form_lists[key], len(opcode.stem)])


def array(declaration: str, items: list[str]) -> str:
    return f"constexpr {declaration}[] = {{\n" + "".join(f"{item},\n" for item in items) + "};\n"


def number_index(opcodes: list[Opcode]) -> list[str]:
    """For each set, the first variant of each (format, number), sorted by that key."""
    first: dict[tuple[int, int, str], int] = {}
    for position, opcode in enumerate(opcodes):
        for member, cell in opcode.numbers.items():
            wave = str(wave_bits(opcode))
            first.setdefault((FORMATS.index(opcode.format), int(cell), member + wave), position)
    entries = sorted({(kind, number, position) for (kind, number, _), position in first.items()})
    return [f"{{F::{FORMATS[f]},{n},O::{opcodes[position].name}}}" for f, n, position in entries]


def mnemonic_index(opcodes: list[Opcode], tables: Tables) -> list[str]:
    """Every name that an instruction has had, sorted, and in table order under each."""
    entries = {
        (text, position)
        for position, base in enumerate(opcodes)
        if base is base.family[0]
        for text in {base.mnemonic_for(s) for o in base.family for s in o.numbers}
        | {base.plain_mnemonic()}
    }
    return [f"{{{tables.string(text)},O::{opcodes[at].name}}}" for text, at in sorted(entries)]


def main() -> None:
    folder, output = Path(__file__).parent, Path(sys.argv[1])
    opcodes = read_opcodes(folder / f"{name}.txt" for name in FILES)
    tables = Tables(opcodes)
    rows = "".join(f"{tables.row(opcode)},\n" for opcode in opcodes)
    text = array("Spelling kSpellings", [tables.spelling(opcode) for opcode in opcodes])
    text += array("Form kForms", [form for key in tables.form_lists for form in key])
    text += array("OperandInfo kOperandInfo", [o.cpp() for key in tables.signatures for o in key])
    text += array("NumberEntry kByNumber", number_index(opcodes))
    text += array("MnemonicEntry kByMnemonic", mnemonic_index(opcodes, tables))
    text += array("Opcode kDualOpcodes", [f"O::{o.name}" for o in opcodes if o.dual_number()])
    text += "constexpr char kStrings[] =\n" + "".join(f'"{s}\\0"\n' for s in tables.strings) + ";\n"
    output.mkdir(parents=True, exist_ok=True)
    (output / "machine_opcode_tables.inc").write_text(text)
    (output / "machine_opcode_rows.inc").write_text(rows)
    distinct, places = facts_tables(opcodes)
    facts = array("OpcodeFacts kDistinctFacts", distinct) + array("uint16_t kFactsIndex", places)
    (output / "machine_opcode_facts.inc").write_text(facts)
    (output / "machine_opcodes.inc").write_text("".join(f"{o.name},\n" for o in opcodes))


if __name__ == "__main__":
    main()
