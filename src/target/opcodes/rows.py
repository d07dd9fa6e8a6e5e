"""Reads the rows of the opcode tables, and makes each one's variants. See README.md."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

# Each generation's instruction sets, in the order of InstructionSet in target/processor.h.
GENERATIONS = [
    ["6"],
    ["7"],
    ["8", "810"],
    ["9g", "900", "904", "906", "908", "90a", "94g", "942", "950"],
    ["1010", "1011", "1013", "1030"],
    ["1100", "1150"],
    ["1200"],
]
SETS = [name for members in GENERATIONS for name in members]
EVERY_SET = frozenset(SETS)

# The sets that a `mir:` flag is for, unless it says.
INFIX_SETS = {"gfx9": "9g-1200", "gfx11": "1100-1150"}
# The sets that can have a variant, unless a row's flag of that name says.
VARIANT_SETS = {
    "dpp": "8-1200",
    "dpp8": "1010-1200",
    "e64dpp": "1100-1200",
    "sdwa": "8-1030",
    "sgpr": "6-1150",
    "sgprimm": "9g-1200",
    "immci": "7",
    "addr64": "6-7",
    "svs": "94g-950+1100-1200",
    "st": "94g-950+1030-1200",
    "flat": "7-1200",
    "global": "9g-1200",
    "scratch": "9g-1200",
}
VOP3_FLAGS = {"clamp", "omod", "opsel"}
VOP3_FIELDS = {"DppFetchInactive", "DppBoundControl", "ByteSelect"}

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
    "scale0": ("Scale0", "Vgpr"),
    "scale1": ("Scale1", "Vgpr"),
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
        "dst_sel": "SdwaResult",
        "dst_unused": "SdwaUnused",
        "src0_sel": "SdwaSource0",
        "src1_sel": "SdwaSource1",
        "bitop3": "TruthTable",
        "byte_sel": "ByteSelect",
        "index_key": "IndexKey",
        "cbsz": "Cbsz",
        "abid": "Abid",
        "blgp": "Blgp",
        "scale0_sel": "ScaleSelect0",
        "scale1_sel": "ScaleSelect1",
        "count": "Count",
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
    "v2b32": "V2I32",
    "v2f32": "V2F32",
}


def braces(cells: Iterable[object]) -> str:
    return "{" + ",".join(map(str, cells)) + "}"


@cache
def sets(text: str) -> frozenset[str]:
    """Reads `7+90a-1030`: names and ranges, with plus signs between."""
    members: list[str] = []
    for part in text.split("+"):
        first, _, last = part.partition("-")
        members += SETS[SETS.index(first) : SETS.index(last or first) + 1]
    return frozenset(members)


@dataclass(frozen=True)
class Operand:
    role: str
    accepts: str
    type: str = ""
    tied: int = -1
    marks: str = ""

    def dwords(self) -> int:
        if bits := re.fullmatch(r"[bf](\d+)", self.type):
            return max(1, int(bits[1]) // 32)
        if wide := re.fullmatch(r"(\d+)xb?[bf](\d+)", self.type):
            return int(wide[1]) * int(wide[2]) // 32
        return 2 if self.type.endswith("32") else int(self.type in TYPES)

    def cpp(self) -> str:
        has_slot = "*" in self.marks or "+" in self.marks
        marks = (self.tied >= 0, "&" in self.marks, "*" in self.marks, has_slot, self.tied == 1)
        kind = TYPES.get(re.sub(r"^\d+x", "", self.type), "Bits")
        cells = [f"C::{self.accepts}", f"T::{kind}", self.dwords(), *map(int, marks)]
        return braces([*cells, int("@" in self.marks), f"R::{self.role}"])


@dataclass
class Opcode:
    stem: str
    mnemonic: str
    format: str
    results: list[Operand]
    sources: list[Operand]
    latency: str
    numbers: dict[str, str]  # For each set that has it.
    flags: list[str]
    does: list[str]
    suffix: str = ""
    variant: str = "Plain"
    prefix: str = ""  # Of its mnemonics.
    family: list["Opcode"] = field(default_factory=list, repr=False)

    @property
    def name(self) -> str:
        return self.stem + self.suffix

    def values(self, key: str) -> list[str]:
        return [flag.partition(":")[2] for flag in self.flags if flag.startswith(key + ":")]

    def values_for(self, key: str, member: str) -> list[str]:
        """From flags written `key:VALUE` or `key:SETS=VALUE`."""
        found = []
        for text in self.values(key):
            where, _, value = text.rpartition("=")
            if key == "mir" and not where:
                where = INFIX_SETS.get(value, "1100-1200")
            if not where or member in sets(where):
                found.append(value)
        return found

    def dual_number(self) -> str:
        return "".join(self.values("dual")) if self.variant in ("E32", "Plain") else ""

    def plain_mnemonic(self) -> str:
        return re.sub(r"_[a-z]\w*", "", self.stem).lower()

    def mnemonic_for(self, member: str) -> str:
        if written := self.values_for("as", member):
            return self.prefix + written[-1]
        is_renamed = member in sets("6-1030") and "renamed" in self.flags
        return self.plain_mnemonic() if is_renamed else self.mnemonic

    def mir_stem(self, member: str) -> str:
        stem, nosdst, _ = (self.values_for("name", member) or [self.stem])[-1].partition("_nosdst")
        infixes = self.values_for("mir", member)
        if member == "1200" and self.format in ("Mubuf", "Mtbuf"):
            infixes.append("VBUFFER")
        return stem + "".join("_" + infix for infix in infixes) + nosdst

    def limited(self, key: str) -> "Opcode":
        """Without the sets that lack the variant of that name."""
        written = self.values(key) or [VARIANT_SETS.get(key, "")]
        kept = sets(written[0]) if written[0] else EVERY_SET
        if "no" + key in self.flags:
            kept = frozenset()
        return replace(self, numbers={s: n for s, n in self.numbers.items() if s in kept})


def parse_operands(text: str, are_results: bool, scalar: bool) -> list[Operand]:
    operands: list[Operand] = []
    positional = 0
    for token in text.split(",") if text != "-" else []:
        match = re.fullmatch(r"(?:(\w+):)?(\w+)([*+&@]*)(=\d?)?", token)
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
            role, accepts = "Vdst", {"s": "Sgpr", "a": "Agpr", None: "Vgpr"}[prefix]
        else:
            role = f"Src{positional}"
            plain = "ScalarSource" if scalar else "VectorSource"
            only_scalar = "Sgpr" if scalar else "ScalarSource"
            accepts = {"v": "Vgpr", "a": "Agpr", "s": only_scalar, None: plain}[prefix]
            positional += 1
        operands.append(Operand(role, accepts, kind, int(tie[1:] or 0) if tie else -1, marks))
    return operands


def fields(text: str) -> list[Operand]:
    return parse_operands(text, False, False)


def read_row(section: str, cells: list[str]) -> Opcode:
    name, mnemonic, results, sources, latency, *numbers, does, flags = cells
    scalar = section.startswith("So")
    row = Opcode(
        name,
        mnemonic,
        section,
        parse_operands(results, True, scalar),
        parse_operands(sources, False, scalar),
        latency.capitalize(),
        {},
        flags.split(",") if flags != "-" else [],
        does.split(",") if does != "-" else [],
    )
    if mnemonic == "-":
        row.mnemonic = row.plain_mnemonic()
    elif numbers[-2:] != ["-", "-"]:
        row.flags.append("renamed")
    only = frozenset().union(*map(sets, row.values("only")))
    for members, cell in zip(GENERATIONS, numbers, strict=True):
        for member in members if cell != "-" else []:
            if member in only or only.isdisjoint(members):
                row.numbers[member] = (row.values_for("at", member) or [cell])[-1]
    return row


def read_rows(path: Path) -> Iterator[Opcode]:
    section = ""
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        cells = line.partition("#")[0].split()
        if len(cells) == 1:
            section = cells[0].strip("[]").capitalize()
        elif cells:
            yield read_row(section, cells)


def variant(row: Opcode, suffix: str, sources: list[Operand]) -> Opcode:
    name = "".join(part.capitalize() for part in suffix.split("_")) or "Plain"
    return replace(row, suffix=suffix, variant=name, sources=sources).limited(name.lower())


def short_form(row: Opcode) -> Opcode:
    """The 32-bit encoding: lane masks are VCC, src1 is a VGPR and there are no modifiers."""
    flags = [flag for flag in row.flags if flag not in VOP3_FLAGS]
    flags += ["w:vcc"] * any(o.accepts == "LaneMask" for o in row.results)
    flags += ["r:vcc"] * any(o.accepts == "LaneMask" for o in row.sources)
    sources = [
        replace(o, marks="", accepts="Vgpr" if o.role == "Src1" else o.accepts)
        for o in row.sources
        if o.accepts != "LaneMask" and o.role not in VOP3_FIELDS
    ]
    short = replace(
        row,
        results=[o for o in row.results if o.accepts != "LaneMask"],
        numbers={s: cell for s, cell in row.numbers.items() if not cell.startswith("e64:")},
        flags=flags,
    )
    return variant(short, "_e32", sources)


def long_number(row: Opcode, member: str, cell: str) -> str:
    if not cell.isdigit():
        return cell.removeprefix("e64:")
    offsets = {"Vop2": 256, "Vop1": 320 if member in sets("8-950") else 384}
    return str(int(cell) + offsets.get(row.format, 0))


def long_form(row: Opcode) -> Opcode:
    numbers = {member: long_number(row, member, cell) for member, cell in row.numbers.items()}
    encoding = "Vop3p" if row.format == "Mai" else "Vop3"
    return variant(replace(row, format=encoding, numbers=numbers), "_e64", row.sources)


def dpp_forms(plain: Opcode, row: Opcode) -> Iterator[Opcode]:
    short = plain.variant == "E32"
    accumulates = any(o.tied >= 0 for o in plain.sources)
    marks = {o.role: "" if short and o.tied >= 0 else o.marks for o in row.sources}
    if plain.format == "Vop3p":
        marks = {role: text or "+" * role.startswith("Src") for role, text in marks.items()}
    sources = [
        o if o.accepts in ("LaneMask", "Field") else replace(o, accepts="Vgpr", marks=marks[o.role])
        for o in plain.sources
    ]
    if plain.results and plain.results[0].role == "Vdst" and not (short and accumulates):
        sources.insert(0, Operand("TiedInput", "Vgpr", plain.results[0].type, 0))
    prefix = "" if short and plain.format != "Vopc" else plain.suffix
    # LLVM has compares with DPP only from GFX11, as it has the 64-bit encodings.
    plain = plain.limited("dpp")
    plain = plain.limited("e64dpp") if prefix or not short else plain
    for name, controls in (("dpp", "dpp_ctrl,row_mask,bank_mask,bound_ctrl"), ("dpp8", "dpp8,fi")):
        yield replace(
            plain.limited(name),
            suffix=f"{prefix}_{name}",
            variant=("" if short else "E64") + name.capitalize(),
            sources=sources + fields(controls),
            flags=[*plain.flags, "crosslane"],
        )


def sdwa_form(row: Opcode) -> Opcode:
    """A compare keeps its result; other lane masks are VCC."""
    short = short_form(row)
    marks = {o.role: "*" if "*" in o.marks else "+" for o in row.sources}
    sources = [
        o if o.tied >= 0 else replace(o, accepts="VectorSource", marks=marks[o.role])
        for o in short.sources
    ]
    is_compare = row.format == "Vopc"
    sources += fields("-" if is_compare or "nodstsel" in row.flags else "dst_sel,dst_unused")
    sources += fields("src0_sel" if row.format == "Vop1" else "src0_sel,src1_sel")
    flags = [flag for flag in short.flags if not (is_compare and flag == "w:vcc")]
    flags += ["clamp"] * bool(row.results)
    gives_integer = re.match("V_(CVT_[IU]|CVT_NORM|FREXP_EXP)", row.stem)
    flags += ["omod"] * ("omod" in row.flags and not gives_integer)
    results = row.results if is_compare else short.results
    return variant(replace(short, results=results, flags=flags), "_sdwa", sources)


def vector_forms(row: Opcode) -> list[Opcode]:
    if "bare" in row.flags or row.format == "Vop3p":
        forms = [row]
    elif "e32only" in row.flags:
        forms = [short_form(row)]
    elif row.format in ("Vop3", "Mai"):
        forms = [long_form(row)]
    else:
        forms = [long_form(row), short_form(row)]
    if row.format == "Mai":
        return forms
    dpp = [form for plain in forms for form in dpp_forms(plain, row)]
    is_narrow = all(o.dwords() <= 1 for o in row.results + row.sources) or bool(row.values("sdwa"))
    return forms + dpp + [sdwa_form(row)] * (forms[-1].variant == "E32" and is_narrow)


def with_atomic_returns(row: Opcode, forms: list[Opcode]) -> list[Opcode]:
    if "ATOMIC" not in row.stem:
        return forms
    tie = 0 if row.format in ("Mubuf", "Mimg", "Smem") else -1
    plain, returning = ("_NORTN", "") if row.format == "Mimg" else ("", "_RTN")
    flags = [*row.flags, "atomic"]
    return [replace(f, suffix=f.suffix + plain, results=[], flags=flags) for f in forms] + [
        replace(
            form,
            suffix=form.suffix + returning,
            sources=[replace(o, tied=tie) if is_data(o) else o for o in form.sources],
            flags=[*flags, "returns"],
        ).limited("rtn")
        for form in forms
    ]


def is_data(operand: Operand) -> bool:
    return operand.role in ("Vdata", "Sdst")


FLAT_ADDRESSES = {
    "flat": {"": "vaddr:b64"},
    "global": {"": "vaddr:b64", "_SADDR": "vaddr:b32,saddr:b64"},
    "scratch": {"": "vaddr:b32", "_SADDR": "saddr:b32", "_SVS": "vaddr:b32,saddr:b32", "_ST": "-"},
}


def flat_forms(row: Opcode, segment: str) -> list[Opcode]:
    row = replace(
        row.limited(segment),
        stem=f"{segment.upper()}_{row.stem}",
        mnemonic=f"{segment}_{row.mnemonic}",
        prefix=segment + "_",
        format=segment.capitalize(),
    )
    if "bare" in row.flags:
        return [row]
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
    modes["_ADDR64"] = "vaddr:b64"
    forms = [variant(row, suffix, data + fields(text) + rest) for suffix, text in modes.items()]
    return with_atomic_returns(row, forms)


def scalar_memory_forms(row: Opcode) -> list[Opcode]:
    modes = {"_IMM": "offset", "_SGPR": "soffset:b32", "_SGPR_IMM": "soffset:b32,offset"}
    modes["_IMM_ci"] = "offset"
    policy = ",cpol" if {"load", "store"} & set(row.flags) else ""
    forms = [variant(row, s, row.sources + fields(text + policy)) for s, text in modes.items()]
    return with_atomic_returns(row, forms)


def with_agprs(row: Opcode) -> Opcode:
    """On CDNA, the data of a memory instruction may be in AGPRs."""

    def marked(operands: list[Operand]) -> list[Operand]:
        roles = ("Vdst", "Vdata", "Data1", "TiedInput")
        return [replace(o, marks=o.marks + "@") if o.role in roles else o for o in operands]

    return replace(row, results=marked(row.results), sources=marked(row.sources))


def families(row: Opcode) -> list[list[Opcode]]:
    """The opcodes of a row. Each list is one instruction's variants, its base first."""
    if row.format.startswith(("Vop", "Mai")):
        return [vector_forms(row)]
    is_alone = "bare" in row.flags or not (row.results or row.sources or "tolds" in row.flags)
    if row.format.startswith("So") or (is_alone and row.format != "Flat"):
        return [[row]]
    if row.format == "Smem":
        return [scalar_memory_forms(row)]
    row = row if "alwaysgds" in row.flags else with_agprs(row)
    if row.format == "Flat":
        keys = {flag.partition(":")[0] for flag in row.flags}
        return [flat_forms(row, segment) for segment in FLAT_ADDRESSES if segment in keys]
    if row.format == "Mimg":
        sources = row.sources + fields("dmask,dim,unorm,cpol,r128,a16,tfe,lwe,d16")
        image = replace(row, sources=sources)
        return [with_atomic_returns(image, [image])[::-1]]
    if row.format in ("Mubuf", "Mtbuf"):
        return [buffer_forms(row)]
    if {"load", "store"} <= set(row.flags):
        row.flags += ["atomic"] + ["returns"] * bool(row.results)
    return [[row]]


def read_opcodes(paths: Iterable[Path]) -> list[Opcode]:
    """Every variant that some processor has."""
    opcodes = []
    for row in (row for path in paths for row in read_rows(path)):
        for forms in families(row):
            family = [opcode for opcode in forms if opcode.numbers]
            for opcode in family:
                opcode.family = family
            opcodes += family
    return opcodes
