"""The interpreter's memory, which knows which of its bits are defined."""

from collections.abc import Iterator
from typing import NamedTuple

from float_ops import FORMATS, Loose
from ir_types import Type, Value, pack, unpack


class UndefinedError(Exception):
    """The program has undefined behaviour, so it proves nothing."""


class Buffer:
    def __init__(self, contents: bytes, is_defined: bool = True) -> None:
        self.data = bytearray(contents)
        self.unknown = bytearray(b"\0" if is_defined else b"\xff") * len(contents)
        self.loose: dict[int, tuple[Type, Loose]] = {}

    @staticmethod
    def junk(size: int) -> "Buffer":
        return Buffer(bytes(size), is_defined=False)

    def differences(self, got: bytes) -> Iterator[int]:
        """The offsets at which `got` is not something that this buffer may hold."""
        wrong = (
            int.from_bytes(got, "little") ^ int.from_bytes(self.data, "little")
        ) & ~int.from_bytes(self.unknown, "little")
        if wrong:
            yield from (
                offset for offset, byte in enumerate(wrong.to_bytes(len(got), "little")) if byte
            )
        for offset, (kind, expected) in self.loose.items():
            if not FORMATS[kind.element].accepts(
                expected, int.from_bytes(got[offset : offset + kind.size], "little")
            ):
                yield offset


class Pointer(NamedTuple):
    buffer: Buffer
    offset: int


def locate(pointer: Pointer | None, size: int, alignment: int) -> tuple[Buffer, slice]:
    if (
        pointer is None
        or not 0 <= pointer.offset <= len(pointer.buffer.data) - size
        or pointer.offset % alignment
    ):
        raise UndefinedError("a bad address")
    return pointer.buffer, slice(pointer.offset, pointer.offset + size)


def load(kind: Type, pointer: Pointer, alignment: int = 1) -> Value:
    buffer, span = locate(pointer, kind.size, alignment)
    unknown = int.from_bytes(buffer.unknown[span], "little")
    if kind.total_bits % 8 and not unknown >> kind.total_bits:
        unknown = -1  # Only a store of the same type makes a partial byte readable.
    return unpack(kind, int.from_bytes(buffer.data[span], "little"), unknown)


def store(kind: Type, value: Value, pointer: Pointer, alignment: int = 1) -> None:
    buffer, span = locate(pointer, kind.size, alignment)
    bits, unknown = pack(kind, value)
    if buffer.loose:
        for offset in range(span.start, span.stop):
            buffer.loose.pop(offset, None)
    if unknown:
        for index, element in enumerate(value if kind.count else (value,)):
            if isinstance(element, Loose):
                buffer.loose[span.start + index * kind.bits // 8] = (kind.scalar, element)
    padding = (1 << 8 * kind.size) - (1 << kind.total_bits)
    buffer.data[span] = bits.to_bytes(kind.size, "little")
    buffer.unknown[span] = (unknown | padding).to_bytes(kind.size, "little")


def copy(destination: Pointer, source: Pointer, size: int, may_overlap: bool) -> None:
    if (
        not may_overlap
        and destination.buffer is source.buffer
        and 0 < abs(destination.offset - source.offset) < size
    ):
        raise UndefinedError("an overlapping copy")
    if size:
        kind = Type("i8", size)
        store(kind, load(kind, source), destination)


def fill(destination: Pointer, byte: Value, size: int) -> None:
    if size:
        store(Type("i8", size), (byte,) * size, destination)
