"""Expands the opcode tables in this folder into C++. README.md describes their columns.

Usage: expand.py OUTPUT_DIRECTORY. Writes machine_opcodes.inc (the enumerators), and for
target/opcodes.cpp machine_opcode_rows.inc (their OpcodeInfo) and machine_opcode_tables.inc.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

GENERATIONS = ["6", "7", "8", "9", "10", "11", "12"]
FILES = ["scalar", "vector", "compare", "memory", "image", "aliases"]
FORMATS = [
    "Pseudo", "Sop1", "Sop2", "Sopc", "Sopk", "Sopp", "Smem", "Vop1", "Vop2", "Vopc", "Vop3",
    "Vop3p", "Ds", "Flat", "Global", "Scratch", "Mubuf", "Mtbuf", "Mimg",
]  # fmt: skip
VOP3_OFFSET = {"Vop2": [256] * 7, "Vop1": [384, 384, 320, 320, 384, 384, 384]}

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
    "clamp": "HasClamp",
    "omod": "HasOutputModifier",
    "opsel": "HasOpSel",
    "opselhi": "HasOpSelHi",
    "neghi": "HasNegLoHi",
    "needs:salufloat": "NeedsScalarFloat",
    "returns": "AtomicReturn",
    "atomic": "Atomic",
} | {
    f"{key}:{register}": verb + register.capitalize()
    for key, verb in (("r", "Reads"), ("w", "Writes"))
    for register in ("exec", "vcc", "scc", "m0", "mode")
}
VOP3_FLAGS = {"clamp", "omod", "opsel"}
ROW_FLAGS = {"commutes", "bare", "nodpp", "e32only", "noexec", "flat", "global", "scratch"}

# A token's prefix: the operand's role and what it accepts.
ROLES = {
    "vdst": ("Vdst", "Vgpr"),
    "sdst": ("Sdst", "Sgpr"),
    "src0": ("Src0", "Vgpr"),
    "vaddr": ("Vaddr", "Vgpr"),
    "vdata": ("Vdata", "Vgpr"),
    "data1": ("Data1", "Vgpr"),
    "saddr": ("Saddr", "Sgpr"),
    "sbase": ("Sbase", "Sgpr"),
    "ssamp": ("Sampler", "Sgpr"),
    "soffset": ("Soffset", "ScalarSource"),
    "literal": ("Literal", "Field"),
    "target": ("Target", "Label"),
} | {
    token: (role, "Field")
    for token, role in {
        "simm16": "Simm16",
        "message": "Message",
        "offset": "Offset",
        "offset0": "Offset0",
        "offset1": "Offset1",
        "gds": "Gds",
        "cpol": "CachePolicy",
        "swz": "Swizzle",
        "format": "BufferFormat",
        "dpp_ctrl": "DppControl",
        "row_mask": "DppRowMask",
        "bank_mask": "DppBankMask",
        "bound_ctrl": "DppBoundControl",
        "dpp8": "Dpp8Selectors",
        "fi": "DppFetchInactive",
        "dmask": "Dmask",
        "dim": "Dimension",
        "unorm": "Unnormalized",
        "r128": "R128",
        "a16": "A16",
        "tfe": "Tfe",
        "lwe": "Lwe",
        "d16": "D16",
    }.items()
}
TYPES = {
    "b16": "I16",
    "f16": "F16",
    "bf16": "BF16",
    "b32": "I32",
    "f32": "F32",
    "b64": "I64",
    "f64": "F64",
    "v2b16": "V2I16",
    "v2f16": "V2F16",
    "v2bf16": "V2BF16",
    "mix": "Mixed",
}

# A compare's condition with its sources swapped, and its negation for floats and for integers.
MIRRORED = {"LT": "GT", "LE": "GE", "NLT": "NGT", "NLE": "NGE"}
FLOAT_INVERSE = {c: "N" + c for c in ("LT", "LE", "GT", "GE", "EQ", "LG")} | {"O": "U", "F": "TRU"}
INTEGER_INVERSE = {"LT": "GE", "LE": "GT", "EQ": "NE", "F": "T"}


def braces(cells: Iterable[object]) -> str:
    return "{" + ",".join(map(str, cells)) + "}"


@dataclass(frozen=True)
class Operand:
    role: str
    accepts: str
    type: str = ""
    tied: int = -1
    marks: str = ""

    def cpp(self) -> str:
        bits = re.fullmatch(r"[bf](\d+)", self.type)
        dwords = max(1, int(bits[1]) // 32) if bits else int(self.type in TYPES)
        has_slot = "*" in self.marks or "+" in self.marks
        marks = (self.tied >= 0, "&" in self.marks, "*" in self.marks, has_slot, self.tied == 1)
        kind = TYPES.get(self.type, "Bits")
        cells = [f"C::{self.accepts}", f"T::{kind}", dwords, *map(int, marks), f"R::{self.role}"]
        return braces(cells)


@dataclass
class Opcode:
    stem: str
    mnemonic: str
    format: str
    results: list[Operand]
    sources: list[Operand]
    latency: str
    numbers: list[str]
    flags: list[str]
    suffix: str = ""
    variant: str = "Plain"
    family: list["Opcode"] = field(default_factory=list, repr=False)

    @property
    def name(self) -> str:
        return self.stem + self.suffix

    def values(self, key: str) -> list[str]:
        return [flag.partition(":")[2] for flag in self.flags if flag.startswith(key + ":")]

    def dual_number(self) -> str:
        return "".join(self.values("dual")) if self.variant in ("E32", "Plain") else ""

    def mir_name(self) -> str:
        stem, nosdst, _ = self.stem.partition("_nosdst")
        return stem + "".join("_" + part for part in self.values("mir")) + nosdst + self.suffix


def parse_operands(text: str, are_results: bool, scalar: bool) -> list[Operand]:
    operands: list[Operand] = []
    positional = 0
    for token in text.split(",") if text != "-" else []:
        match = re.fullmatch(r"(?:(\w+):)?(\w+)([*+&]*)(=\d?)?", token)
        if not match:
            raise ValueError(f"bad operand '{token}'")
        prefix, kind, marks, tie = match.groups()
        if kind in ROLES:
            prefix, kind = kind, ""
        if prefix in ROLES:
            role, accepts = ROLES[prefix]
        elif prefix == "in":
            role, accepts = "TiedInput", "Sgpr" if scalar else "Vgpr"
        elif kind == "mask":
            role, accepts = "Sdst" if are_results else "Src2", "LaneMask"
        elif are_results:
            role, accepts = "Vdst", "Sgpr" if prefix == "s" else "Vgpr"
        else:
            role = f"Src{positional}"
            plain = "ScalarSource" if scalar else "VectorSource"
            accepts = {"v": "Vgpr", "s": "Sgpr" if scalar else "ScalarSource", None: plain}[prefix]
            positional += 1
        operands.append(Operand(role, accepts, kind, int(tie[1:] or 0) if tie else -1, marks))
    return operands


def fields(text: str) -> list[Operand]:
    return parse_operands(text, False, False)


def read_rows(path: Path) -> Iterator[Opcode]:
    section = ""
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        cells = line.partition("#")[0].split()
        if len(cells) == 1:
            section = cells[0].strip("[]").capitalize()
        elif cells:
            name, mnemonic, results, sources, latency, *numbers, flags = cells
            scalar = section.startswith("So")
            yield Opcode(
                name,
                name.replace("_nosdst", "").lower() if mnemonic == "-" else mnemonic,
                section,
                parse_operands(results, True, scalar),
                parse_operands(sources, False, scalar),
                latency.capitalize(),
                numbers,
                flags.split(",") if flags != "-" else [],
            )


def since(generation: str, numbers: list[str]) -> list[str]:
    first = GENERATIONS.index(generation)
    return ["-"] * first + numbers[first:]


def variant(row: Opcode, suffix: str, sources: list[Operand]) -> Opcode:
    name = "".join(part.capitalize() for part in suffix.split("_")) or "Plain"
    return replace(row, suffix=suffix, variant=name, sources=sources)


def short_form(row: Opcode) -> Opcode:
    """The 32-bit encoding: lane masks are VCC, src1 is a VGPR and there are no modifiers."""
    flags = [flag for flag in row.flags if flag not in VOP3_FLAGS]
    flags += ["w:vcc"] * any(o.accepts == "LaneMask" for o in row.results)
    flags += ["r:vcc"] * any(o.accepts == "LaneMask" for o in row.sources)
    sources = [
        replace(o, marks="", accepts="Vgpr" if o.role == "Src1" else o.accepts)
        for o in row.sources
        if o.accepts != "LaneMask"
    ]
    return replace(
        variant(row, "_e32", sources),
        results=[o for o in row.results if o.accepts != "LaneMask"],
        numbers=["-" if cell.startswith("e64:") else cell for cell in row.numbers],
        flags=flags,
    )


def long_form(row: Opcode) -> Opcode:
    offsets = VOP3_OFFSET.get(row.format, [0] * len(GENERATIONS))
    numbers = [
        str(int(cell) + offset) if cell.isdigit() else cell.removeprefix("e64:")
        for cell, offset in zip(row.numbers, offsets, strict=True)
    ]
    return replace(variant(row, "_e64", row.sources), format="Vop3", numbers=numbers)


def dpp_forms(plain: Opcode, row: Opcode) -> Iterator[Opcode]:
    short = plain.variant == "E32"
    accumulates = any(o.tied >= 0 for o in plain.sources)
    marks = {o.role: "" if short and o.tied >= 0 else o.marks for o in row.sources}
    sources = [
        replace(o, accepts="Vgpr", marks=marks[o.role]) if o.accepts != "LaneMask" else o
        for o in plain.sources
    ]
    if plain.results and plain.results[0].role == "Vdst" and not (short and accumulates):
        sources.insert(0, Operand("TiedInput", "Vgpr", plain.results[0].type, 0))
    prefix = "" if short and plain.format != "Vopc" else plain.suffix
    # DPP16 came with GFX8, DPP8 with GFX10, and both for the 64-bit encodings with GFX11.
    for name, first, controls in (
        ("dpp", "8", "dpp_ctrl,row_mask,bank_mask,bound_ctrl"),
        ("dpp8", "10", "dpp8,fi"),
    ):
        yield replace(
            plain,
            suffix=f"{prefix}_{name}",
            variant=("" if short else "E64") + name.capitalize(),
            sources=sources + fields(controls),
            numbers=since(first if short else "11", plain.numbers),
            flags=[*plain.flags, "crosslane"],
        )


def vector_forms(row: Opcode) -> list[Opcode]:
    if "bare" in row.flags or row.format == "Vop3p":
        forms = [row]
    elif "e32only" in row.flags:
        forms = [short_form(row)]
    else:
        forms = [long_form(row)] + [short_form(row)] * (row.format != "Vop3")
    if "nodpp" in row.flags:
        return forms
    return forms + [form for plain in forms for form in dpp_forms(plain, row)]


def with_atomic_returns(row: Opcode, forms: list[Opcode]) -> list[Opcode]:
    if "ATOMIC" not in row.stem:
        return forms
    tie = 0 if row.format in ("Mubuf", "Mimg") else -1
    plain, returning = ("_NORTN", "") if row.format == "Mimg" else ("", "_RTN")
    flags = [*row.flags, "atomic"]
    return [replace(f, suffix=f.suffix + plain, results=[], flags=flags) for f in forms] + [
        replace(
            form,
            suffix=form.suffix + returning,
            sources=[replace(o, tied=tie) if o.role == "Vdata" else o for o in form.sources],
            flags=[*flags, "returns"],
        )
        for form in forms
    ]


FLAT_ADDRESSES = {
    "flat": {"": "vaddr:b64"},
    "global": {"": "vaddr:b64", "_SADDR": "vaddr:b32,saddr:b64"},
    "scratch": {"": "vaddr:b32", "_SADDR": "saddr:b32", "_SVS": "vaddr:b32,saddr:b32", "_ST": "-"},
}


def flat_forms(row: Opcode, segment: str) -> list[Opcode]:
    row = replace(
        row,
        stem=f"{segment.upper()}_{row.stem}",
        mnemonic=f"{segment}_{row.mnemonic}",
        format=segment.capitalize(),
        numbers=since("7" if segment == "flat" else "9", row.numbers),
    )
    data = [o for o in row.sources if o.role == "Vdata"]
    rest = fields("offset,cpol") + [o for o in row.sources if o.role != "Vdata"]
    forms = []
    for suffix, text in FLAT_ADDRESSES[segment].items():
        address = fields(text)
        if segment == "scratch":
            sources = data + address
        else:
            sources = address[:1] + data + address[1:] if data else address[::-1]
        forms.append(variant(row, suffix, sources + rest))
    return with_atomic_returns(row, forms)


def buffer_forms(row: Opcode) -> list[Opcode]:
    data = [o for o in row.sources if o.role == "Vdata"]
    rest = fields("sbase:b128,soffset:b32,offset" + ",format" * (row.format == "Mtbuf"))
    rest += fields("cpol" if "ATOMIC" in row.stem else "cpol,swz")
    rest += [o for o in row.sources if o.role != "Vdata"]
    modes = {"_OFFSET": "-", "_OFFEN": "vaddr:b32", "_IDXEN": "vaddr:b32", "_BOTHEN": "vaddr:b64"}
    forms = [variant(row, suffix, data + fields(text) + rest) for suffix, text in modes.items()]
    return with_atomic_returns(row, forms)


def families(row: Opcode) -> list[list[Opcode]]:
    """The opcodes of a row. Each list is one instruction's variants, its base first."""
    if row.format.startswith("Vop"):
        return [vector_forms(row)]
    if row.format == "Flat":
        return [flat_forms(row, segment) for segment in FLAT_ADDRESSES if segment in row.flags]
    if row.format == "Mimg":
        sources = row.sources + fields("dmask,dim,unorm,cpol,r128,a16,tfe,lwe,d16")
        image = replace(row, sources=sources)
        forms = with_atomic_returns(image, [image])
        return [forms[::-1]]
    if not row.results and not row.sources:
        return [[row]]
    if row.format == "Smem":
        modes = {"_IMM": "offset", "_SGPR": "soffset:b32", "_SGPR_IMM": "soffset:b32,offset"}
        return [[variant(row, s, row.sources + fields(t + ",cpol")) for s, t in modes.items()]]
    if row.format in ("Mubuf", "Mtbuf"):
        return [buffer_forms(row)]
    if row.format == "Ds" and {"load", "store"} <= set(row.flags):
        row.flags += ["atomic"] + ["returns"] * bool(row.results)
    return [[row]]


def with_condition(opcode: Opcode, pairs: dict[str, str], keep: bool) -> str:
    match = re.fullmatch(r"([SV]_CMP[XK]?_)([A-Z]+)(_[FIU]\d\d.*)", opcode.name)
    if not match or match[2] == "CLASS":
        return ""
    condition = (pairs | {b: a for a, b in pairs.items()}).get(match[2], match[2] * keep)
    return match[1] + condition + match[3]


def commuted(opcode: Opcode) -> str:
    if "Dpp" in opcode.variant or opcode.format == "Sopk":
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
        if flag not in FLAGS and flag not in ROW_FLAGS and not re.match("(mir|dual|swap):", flag):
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
            len(opcode.results),
            len(opcode.results + opcode.sources),
            f"k{opcode.latency}Latency",
            self.signature(opcode.results + opcode.sources),
            f"F::{opcode.format}",
            f"V::{opcode.variant}",
            opcode.dual_number() or "kNoDualNumber",
            self.link(opcode.family[0].name),
            self.link(by_variant.get("E32", "")),
            self.link(by_variant.get("E64", "")),
            self.link(commuted(opcode)),
            self.link(inverted(opcode)),
        ]
        return braces(cells)

    def spelling(self, opcode: Opcode) -> str:
        texts = (opcode.name, opcode.mir_name(), opcode.mnemonic)
        numbers = braces(cell.replace("-", "-1") for cell in opcode.numbers)
        return braces([*map(self.string, texts), numbers])


def array(declaration: str, items: list[str]) -> str:
    return f"constexpr {declaration}[] = {{\n" + "".join(f"{item},\n" for item in items) + "};\n"


def number_index(opcodes: list[Opcode]) -> list[str]:
    """The first variant of each (generation, format, number), sorted by that key."""
    first: dict[tuple[int, int, int], str] = {}
    for opcode in opcodes:
        for generation, cell in enumerate(opcode.numbers):
            if cell != "-":
                first.setdefault((generation, FORMATS.index(opcode.format), int(cell)), opcode.name)
    return [f"{{{g},F::{FORMATS[f]},{n},O::{first[g, f, n]}}}" for g, f, n in sorted(first)]


def mnemonic_index(bases: list[Opcode], tables: Tables) -> list[str]:
    """An older mnemonic, which the MIR name keeps, stands for its successor."""
    real = bases[::-1]  # so that an instruction wins over its aliases
    known = {o.stem.replace("_nosdst", "").lower(): o.name for o in real}
    known |= {opcode.mnemonic: opcode.name for opcode in real}
    return [f"{{{tables.string(text)},O::{known[text]}}}" for text in sorted(known)]


def main() -> None:
    folder, output = Path(__file__).parent, Path(sys.argv[1])
    groups = [
        f for name in FILES for row in read_rows(folder / f"{name}.txt") for f in families(row)
    ]
    opcodes = [opcode for group in groups for opcode in group]
    for group in groups:
        for opcode in group:
            opcode.family = group
    tables = Tables(opcodes)
    rows = "".join(f"{tables.row(opcode)},\n" for opcode in opcodes)
    text = array("Spelling kSpellings", [tables.spelling(opcode) for opcode in opcodes])
    text += array("OperandInfo kOperandInfo", [o.cpp() for key in tables.signatures for o in key])
    text += array("NumberEntry kByNumber", number_index(opcodes))
    text += array("MnemonicEntry kByMnemonic", mnemonic_index([g[0] for g in groups], tables))
    text += array("Opcode kDualOpcodes", [f"O::{o.name}" for o in opcodes if o.dual_number()])
    text += "constexpr char kStrings[] =\n" + "".join(f'"{s}\\0"\n' for s in tables.strings) + ";\n"
    output.mkdir(parents=True, exist_ok=True)
    (output / "machine_opcode_tables.inc").write_text(text)
    (output / "machine_opcode_rows.inc").write_text(rows)
    (output / "machine_opcodes.inc").write_text("".join(f"{o.name},\n" for o in opcodes))


if __name__ == "__main__":
    main()
