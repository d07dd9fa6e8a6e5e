"""Turns the `does` column into the OpcodeFacts of target/opcode_facts.h. See README.md."""

import re

from rows import Opcode, braces

ACTIONS = {
    "mov": "Move",
    "accmov": "AccumulatorMove",
    "movrel": "IndexedMove",
    "gpridx": "SetIndexMode",
    "permlane": "PermuteLanes",
    "select": "Select",
    "add": "Add",
    "sub": "Subtract",
    "mul": "Multiply",
    "mulhi": "HighProduct",
    "mad": "MultiplyAdd",
    "shladd": "ShiftAdd",
    "and": "And",
    "or": "Or",
    "setbit": "SetBit",
    "shr": "ShiftRight",
    "minmax": "Extremum",
    "class": "Classify",
    "cvt": "Convert",
    "exponent": "Exponent",
    "rcp": "Reciprocal",
    "approx": "Approximate",
    "divfixup": "FixDivision",
    "waitcnt": "WaitForCounters",
    "getsize": "GetImageSize",
    "getlod": "GetImageLod",
}
ATOMICS = {
    "swap": "Swap",
    "cas": "CompareSwap",
    "add": "Add",
    "sub": "Subtract",
    "rsub": "SubtractReversed",
    "subclamp": "SubtractClamped",
    "condsub": "SubtractIfAtLeast",
    "inc": "Increment",
    "dec": "Decrement",
    "smin": "MinimumSigned",
    "smax": "MaximumSigned",
    "umin": "MinimumUnsigned",
    "umax": "MaximumUnsigned",
    "and": "And",
    "or": "Or",
    "xor": "Xor",
    "mskor": "MaskedOr",
    "wrap": "Wrap",
    "condswap": "ExchangeIfNegative",
    "pkadd": "PackedHalfAdd",
    "bfpkadd": "PackedBfloatAdd",
    "fadd": "FloatAdd",
    "fmin": "FloatMinimum",
    "fmax": "FloatMaximum",
    "fcas": "FloatCompareSwap",
}
TRAITS = {
    "legacy": "Legacy",
    "soft": "SoftWait",
    "constant": "ConstantSource",
    "rev": "AmountFirst",
    "sparse": "Sparse",
    "interleaved": "Interleaved",
    "scaled": "Scaled",
    "stochastic": "Stochastic",
    "lo": "LowHalf",
    "hi": "HighHalf",
    "transposes": "Transposes",
    "ordered": "Ordered",
    "src2": "OperandInLds",
    "cmpfirst": "ComparandFirst",
    "stride64": "Stride64",
    "addtid": "AddsLaneId",
    "buffer": "ScalarBuffer",
    "stack": "ScalarScratch",
    "inv": "Invalidates",
    "wb": "WritesBack",
    "offset": "TexelOffset",
    "depth": "DepthCompare",
    "bias": "Bias",
    "slopes": "Slopes",
    "g16": "HalfSlopes",
    "lod": "Lod",
    "mip": "MipLevel",
    "raw": "RawTexel",
    "msaa": "Multisample",
    "horizontal": "Horizontal",
}
KINDS = {
    "b": "Bits",
    "u": "Unsigned",
    "i": "Signed",
    "iu": "EitherSign",
    "f": "Float",
    "fp": "Float",
    "bf": "Bfloat",
    "xf": "TruncatedFloat",
}
ELEMENTS = {"pair": 2, "x32": 32}
CHANNELS = ("x", "xy", "xyz", "xyzw")

LESS, EQUAL, GREATER, UNORDERED = 1, 2, 4, 8
ALWAYS = LESS | EQUAL | GREATER | UNORDERED
ORDERED = {
    "lt": LESS,
    "eq": EQUAL,
    "le": LESS | EQUAL,
    "gt": GREATER,
    "lg": LESS | GREATER,
    "ge": GREATER | EQUAL,
}
CONDITIONS = (
    ORDERED
    | {"n" + name: ALWAYS ^ outcomes for name, outcomes in ORDERED.items()}
    | {"f": 0, "ne": LESS | GREATER, "o": ALWAYS ^ UNORDERED, "u": UNORDERED}
    | {"t": ALWAYS, "tru": ALWAYS}
)
# In the order of the members of OpcodeFacts.
MEMBERS = [
    "action", "atomic", "traits", "types", "elements", "channels", "outcomes", "side", "depth",
    "vectorTwin",
]  # fmt: skip


def facts_of(opcode: Opcode, bases: dict[str, str]) -> str:
    """The initializer. `bases` has the base opcode of each row."""
    members: dict[str, object] = {}
    traits, types = [], []
    for word in opcode.does:
        key, _, value = word.partition(":")
        if word in ACTIONS:
            members["action"] = f"Action::{ACTIONS[word]}"
        elif word in TRAITS:
            traits.append(f"Trait::{TRAITS[word]}")
        elif word in ELEMENTS:
            members["elements"] = ELEMENTS[word]
        elif word in CHANNELS:
            members["channels"] = len(word)
        elif key == "rmw" and value in ATOMICS:
            members["atomic"] = f"AtomicAction::{ATOMICS[value]}"
        elif key == "cmp" and value in CONDITIONS:
            members |= {"action": "Action::Compare", "outcomes": CONDITIONS[value]}
        elif key == "like" and value in bases:
            members["vectorTwin"] = f"Opcode::{bases[value]}"
        elif shape := re.fullmatch(r"(\d+)x\1x(\d+)", word):
            members |= {"side": shape[1], "depth": shape[2]}
        elif (data := re.fullmatch(r"([a-z]+)(\d+)", word)) and data[1] in KINDS:
            types.append(braces([f"DataType::{KINDS[data[1]]}", data[2]]))
        else:
            raise ValueError(f"{opcode.name}: unknown word '{word}' in its 'does' column")
    members |= {"traits": braces(traits), "types": braces([braces(types)])}
    return braces(f".{name}={members[name]}" for name in MEMBERS if name in members)


def facts_tables(opcodes: list[Opcode]) -> tuple[list[str], list[str]]:
    """The distinct facts, with the defaults first, and each opcode's place among them."""
    bases = {opcode.stem: opcode.family[0].name for opcode in opcodes}
    distinct = {"{}": 0}
    places = [distinct.setdefault(facts_of(opcode, bases), len(distinct)) for opcode in opcodes]
    return list(distinct), [str(place) for place in places]
