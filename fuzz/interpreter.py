"""Runs a kernel in the subset of LLVM IR that the generators write, one work-item at a time.

A work-item pauses at a barrier or a cross-lane operation. Those paused earliest in the text go on
first, together, which is how the hardware behaves in structured code outside divergent loops.
"""

import re
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from operator import itemgetter

import assembly
import float_ops
import integer_ops
import memory
import operations
from ir_types import TYPE, Type, Value, parse_constant, parse_type, signed, split_list
from memory import Buffer, Pointer, UndefinedError

from target import WAVE_SIZE

MAX_BLOCKS_RUN = 20_000
CASTS = [
    "trunc",
    "zext",
    "sext",
    "bitcast",
    "addrspacecast",
    "fptrunc",
    "fpext",
    "uitofp",
    "sitofp",
    "fptosi",
    "fptoui",
]
FLAGS = re.compile(
    r"((?:(?:nuw|nsw|nusw|exact|disjoint|inbounds|volatile|nneg|contract|fast) )*)(.*)"
)
OPERAND = re.compile(rf"({TYPE})(?: (?:inreg|noalias|readonly|signext|zeroext|align \d+))* (.*)")
CALL = re.compile(rf"({TYPE}) ([@%][\w.]+)\((.*)\)")
TYPE_SUFFIXES = re.compile(r"(\.(v\d+)?(i|f|bf|p)\d+)+$")

# Each takes one lane's operands, and the first operands of the active lanes of its wave.
CROSS_LANE: dict[str, Callable[..., Value]] = {
    "amdgcn.s.barrier": lambda wave: None,
    "amdgcn.ballot": lambda wave, _: (
        None if None in wave.values() else sum(bit << i for i, bit in wave.items())
    ),
    "amdgcn.readfirstlane": lambda wave, _: wave[min(wave)],
    "amdgcn.readlane": lambda wave, _, lane: wave.get(lane),
}


@dataclass
class Step:
    result: str
    operands: list[str]
    function: Callable[..., Value] | None = (
        None  # None for a call, whose first operand is the callee.
    )
    position: int = 0  # Of a cross-lane operation.


@dataclass
class Block:
    phis: dict[str, dict[str, str]] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    selector: str = ""  # Or the value returned, if there is no default.
    cases: dict[int, str] = field(default_factory=dict)
    default: str = ""


@dataclass
class Function:
    parameters: list[tuple[Type, str]]
    blocks: dict[str, Block] = field(default_factory=dict)


Execution = Generator[tuple[Step, list[Value]], Value, Value]


def stop() -> None:
    raise UndefinedError("a dead end")


def size_of(kind: Type) -> int:
    return kind.size if kind.count else 1 << (kind.size - 1).bit_length()


def atomic(name: str, kind: Type) -> Callable[..., Value]:
    name = {"min": "smin", "max": "smax"}.get(name, name)
    combine = itemgetter(1) if name == "xchg" else operations.reduction(name, kind)

    def apply(pointer: Pointer, value: Value) -> Value:
        old = memory.load(kind, pointer, kind.size)
        memory.store(kind, combine((old, value)), pointer)
        return old

    return apply


def compare_exchange(kind: Type) -> Callable[..., Value]:
    def apply(pointer: Pointer, expected: Value, value: Value) -> Value:
        old = memory.load(kind, pointer, kind.size)
        if old is None or expected is None:
            raise UndefinedError("an exchange that depends on poison")
        memory.store(kind, value if old == expected else old, pointer)
        return old, int(old == expected)

    return apply


class Module:
    def __init__(self, text: str) -> None:
        self.functions: dict[str, Function] = {}
        self.constants: dict[str, Value] = {}
        self.shared: dict[str, int] = {}
        self.flushes = "preserve-sign" in text
        self.ulps = {
            name: float(bound) for name, bound in re.findall(r"(!\d+) = !\{float (.*)\}", text)
        }
        self.position = 0
        for line in re.sub(r"[ ]*;.*", "", text).splitlines():
            if match := re.match(rf"(@\w+) = .*addrspace\(3\) global ({TYPE})", line):
                self.shared[match[1]] = size_of(parse_type(match[2]))
            elif match := re.match(r"define .*(@\w+)\((.*)\)[^()]*\{", line):
                parameters = [self.operand(part) for part in split_list(match[2])]
                function = self.functions[match[1]] = self.constants[match[1]] = Function(
                    parameters
                )
            elif line.endswith(":"):
                block = function.blocks["%" + line[:-1]] = Block()
            elif line.startswith("  "):
                result, _, body = line.strip().rpartition(" = ")
                self.parse(block, result, body)

    def name(self, kind: Type, text: str) -> str:
        if text[0] in "%@":
            return text
        self.constants[f"{kind} {text}"] = parse_constant(kind, text)
        return f"{kind} {text}"

    def operand(self, text: str) -> tuple[Type, str]:
        match = OPERAND.fullmatch(text)
        assert match, text
        return parse_type(match[1]), self.name(parse_type(match[1]), match[2])

    def parse(self, block: Block, result: str, body: str) -> None:
        opcode, _, rest = body.partition(" ")
        labels = re.findall(r"label (%[\w.]+)", rest)
        if opcode == "phi":
            kind = parse_type(rest[: rest.index(" [")])
            pairs = re.findall(r"\[ (.*?), (%[\w.]+) \]", rest)
            block.phis[result] = {source: self.name(kind, value) for value, source in pairs}
        elif opcode == "br":
            block.default = labels[-1]
            if len(labels) == 2:
                block.selector, block.cases = self.operand(rest.split(",")[0])[1], {1: labels[0]}
        elif opcode == "switch":
            kind, block.selector = self.operand(rest.split(",")[0])
            block.default = labels[0]
            cases = re.findall(r"(\S+), label (%[\w.]+)", rest.partition("[")[2])
            block.cases = {parse_constant(kind, value): label for value, label in cases}
        elif opcode == "ret":
            block.selector = "" if rest == "void" else self.operand(rest)[1]
        elif opcode == "call":
            block.steps.append(self.parse_call(result, rest))
        elif opcode == "unreachable":
            block.steps.append(Step("", [], stop))
        elif opcode != "fence":
            block.steps.append(self.parse_step(result, opcode, rest))

    def bound(self, text: str) -> float:
        return self.ulps.get(text.partition("!fpmath ")[2], 0)

    def parse_call(self, result: str, text: str) -> Step:
        if match := re.search(r'(asm ".*")\((.*)\)', text):
            names = [self.operand(part)[1] for part in split_list(match[2])]
            return Step(result, names, assembly.BY_TEXT[match[1]].meaning)
        match = CALL.match(text)
        assert match, text
        arguments = [self.operand(part) for part in split_list(match[3])]
        types, names = [kind for kind, _ in arguments], [name for _, name in arguments]
        if not match[2].startswith("@llvm."):
            return Step(result, [match[2], *names])
        name = TYPE_SUFFIXES.sub("", match[2].removeprefix("@llvm."))
        if name in ("amdgcn.workitem.id.x", "amdgcn.workgroup.id.x"):
            return Step(result, [name], lambda a: a)
        if name == "trap":
            return Step(result, [], stop)
        if name in CROSS_LANE:
            self.position += 1
            return Step(result, names, CROSS_LANE[name], self.position)
        if name in ("memcpy", "memmove"):
            return Step(
                result,
                names,
                lambda to, source, size, _: memory.copy(to, source, size, name == "memmove"),
            )
        if name == "memset":
            return Step(result, names, lambda to, byte, size, _: memory.fill(to, byte, size))
        flushes = self.flushes and types[0].element in ("float", "bfloat")
        if ulps := self.bound(text):
            return Step(
                result,
                names,
                operations.rounded(float_ops.UNARY[name], types[0], types[0], flushes, ulps),
            )
        return Step(result, names, operations.intrinsic(name, parse_type(match[1]), types, flushes))

    def parse_step(self, result: str, opcode: str, text: str) -> Step:
        match = FLAGS.fullmatch(text)
        assert match
        flags, text = match[1].split(), match[2]
        if opcode in ("icmp", "fcmp", "atomicrmw"):
            word, _, text = text.partition(" ")
            flags.append(word)
        if opcode in CASTS:
            source, _, into = text.rpartition(" to ")
            kind, name = self.operand(source)
            flushes = self.flushes and bool(
                {kind.element, parse_type(into).element} & {"float", "bfloat"}
            )
            return Step(result, [name], operations.cast(opcode, parse_type(into), kind, flushes))
        parts = split_list(re.sub(r'( syncscope\("\w+"\))?( (monotonic|seq_cst))+', "", text))
        alignment = int(next((part[6:] for part in parts if part.startswith("align ")), 1))
        parts = [part for part in parts if not part.startswith(("align ", "addrspace", "!"))]
        kind = (
            parse_type(parts.pop(0))
            if opcode in ("alloca", "load", "getelementptr")
            else self.operand(parts[0])[0]
        )
        if opcode in integer_ops.INSTRUCTIONS or opcode in (
            *float_ops.INSTRUCTIONS,
            "icmp",
            "fcmp",
        ):
            parts[1] = f"{kind} {parts[1]}"
        elif opcode == "extractvalue":
            parts[1] = f"i32 {parts[1]}"
        operands = [self.operand(part) for part in parts]
        names = [name for _, name in operands]
        match opcode:
            case "alloca":
                return Step(result, names, lambda: Pointer(Buffer.junk(size_of(kind)), 0))
            case "load":
                return Step(result, names, lambda pointer: memory.load(kind, pointer, alignment))
            case "store":
                return Step(
                    result,
                    names,
                    lambda value, pointer: memory.store(kind, value, pointer, alignment),
                )
            case "getelementptr":
                bits, scale = operands[1][0].bits, size_of(kind)
                return Step(
                    result,
                    names,
                    lambda p, i: (
                        None
                        if p is None or i is None
                        else Pointer(p.buffer, p.offset + signed(i, bits) * scale)
                    ),
                )
            case "atomicrmw":
                return Step(result, names, atomic(flags[-1], operands[1][0]))
            case "cmpxchg":
                return Step(result, names, compare_exchange(operands[1][0]))
        flushes = self.flushes and kind.element in ("float", "bfloat")
        return Step(
            result, names, operations.instruction(opcode, flags, kind, flushes, self.bound(text))
        )


def execute(function: Function, arguments: list[Value], context: dict[str, Value]) -> Execution:
    values = context | {
        name: value for (_, name), value in zip(function.parameters, arguments, strict=True)
    }
    previous, label = "", next(iter(function.blocks))
    for _ in range(MAX_BLOCKS_RUN):
        block = function.blocks[label]
        values.update([(name, values[sources[previous]]) for name, sources in block.phis.items()])
        for step in block.steps:
            operands = [values[name] for name in step.operands]
            if step.position:
                values[step.result] = yield step, operands
            elif step.function:
                values[step.result] = step.function(*operands)
            elif operands[0] is None:
                raise UndefinedError("a call of poison")
            else:
                values[step.result] = yield from execute(operands[0], operands[1:], context)
        selector = values[block.selector] if block.selector else 0
        if not block.default:
            return selector
        if selector is None:
            raise UndefinedError("a branch on poison")
        previous, label = label, block.cases.get(selector, block.default)
    raise UndefinedError("no end")


def run_group(module: Module, arguments: list[Value], group: int, size: int) -> None:
    context = module.constants | {
        name: Pointer(Buffer.junk(size), 0) for name, size in module.shared.items()
    }
    context["amdgcn.workgroup.id.x"] = group
    kernel = module.functions["@test"]
    items = [
        execute(kernel, arguments, context | {"amdgcn.workitem.id.x": item}) for item in range(size)
    ]
    paused: dict[int, tuple[Step, list[Value]]] = {}
    replies: dict[int, Value] = dict.fromkeys(range(size))
    while True:
        for item, reply in replies.items():
            try:
                paused[item] = items[item].send(reply)
            except StopIteration:
                paused.pop(item, None)
        if not paused:
            return
        step = min((step for step, _ in paused.values()), key=lambda step: step.position)
        assert step.function
        ready = {item: operands for item, (at, operands) in paused.items() if at is step}
        if not step.operands and len(ready) < size:
            raise UndefinedError("a barrier that some work-items miss")
        waves: dict[int, dict[int, Value]] = {}
        for item, operands in ready.items():
            waves.setdefault(item // WAVE_SIZE, {})[item % WAVE_SIZE] = (
                operands[0] if operands else None
            )
        replies = {
            item: step.function(waves[item // WAVE_SIZE], *operands)
            for item, operands in ready.items()
        }
