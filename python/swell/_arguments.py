"""Turns Python values into kernel arguments, as the kernel's parameters ask."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native

Extent: TypeAlias = tuple[int, int, int]
ImageLayout: TypeAlias = tuple[Extent, int, int, int, bool]
# The kind; the bytes, or their address and size, or else just a number; and an image's layout.
NativeArgument: TypeAlias = tuple[
    int, NDArray[np.uint8] | bytes | int | None, int, ImageLayout | None
]

FLOAT_CODES = {2: "<e", 4: "<f", 8: "<d"}
FLOAT_TYPES = {"half": 2, "bfloat": 2, "float": 4, "double": 8}
INTEGER_TYPES = {
    sign + name: size
    for sign in ("", "u")
    for name, size in {"char": 1, "short": 2, "int": 4, "long": 8}.items()
}
# By NumPy's kind, and whether the image is normalised.
CHANNEL_TYPES = {
    ("f", False): _native.CHANNEL_FLOAT,
    ("u", False): _native.CHANNEL_UINT,
    ("i", False): _native.CHANNEL_SINT,
    ("u", True): _native.CHANNEL_UNORM,
    ("i", True): _native.CHANNEL_SNORM,
}
# OpenCL's CLK_ flags.
ADDRESSING = {"none": 0, "clamp_to_edge": 2, "clamp": 4, "repeat": 6, "mirrored_repeat": 8}
FILTERS = {"nearest": 0x10, "linear": 0x20}
LARGEST_SIZE = 2**32 - 1


@dataclass(frozen=True)
class Parameter:
    """An explicit parameter of a kernel, as the code object's metadata describes it."""

    name: str
    type_name: str
    """OpenCL's, such as "float*". It and the name are empty if they are not known."""
    kind: str
    """Such as "by_value", "global_buffer", "dynamic_shared_pointer", "image" or "sampler"."""
    offset: int
    size: int


@dataclass(frozen=True)
class Local:
    """A pointer to this many bytes of LDS."""

    size: int


@dataclass(frozen=True)
class Image:
    """An image of 1 to 3 axes, with the width last, and then an axis of 1, 2 or 4 channels."""

    texels: NDArray[Any]
    normalized: bool = False
    """Integers stand for the range from 0, or -1, to 1."""


@dataclass(frozen=True)
class Sampler:
    addressing: Literal["none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"] = "none"
    filter: Literal["nearest", "linear"] = "nearest"
    normalized_coordinates: bool = False


Argument: TypeAlias = NDArray[Any] | np.generic | float | bytes | Local | Image | Sampler | None


def checked_size(value: int, name: str, least: int = 0, most: int = LARGEST_SIZE) -> int:
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return value


def bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    """A view, so that the kernel's stores reach the array."""
    if array.dtype.hasobject or not array.dtype.isnative:
        raise TypeError(f"a kernel cannot read the type {array.dtype}")
    if not array.flags.c_contiguous:
        raise ValueError("the array is not contiguous in C order; see numpy.ascontiguousarray")
    return np.asarray(array).reshape(-1).view(np.uint8)


def buffer_of(array: NDArray[Any]) -> NativeArgument:
    kind = _native.ARGUMENT_BUFFER if array.flags.writeable else _native.ARGUMENT_CONST_BUFFER
    return kind, bytes_of(array), 0, None


class Rearranged:
    """Copies, little-endian and in C order, of the arrays that are big-endian or in Fortran's."""

    def __init__(self, arguments: Sequence[Argument]) -> None:
        self._arguments = arguments
        self._copies: dict[int, tuple[NDArray[Any], NDArray[Any]]] = {}

    def __call__(self, array: NDArray[Any]) -> NDArray[Any]:
        flags, dtype = array.flags, array.dtype
        # `isnative` overlooks a record's fields that are arrays.
        is_native = dtype.isnative and (dtype.names is None or dtype == dtype.newbyteorder("="))
        if (flags.c_contiguous and is_native) or not flags.forc:
            return array
        if id(array) not in self._copies:
            self._refuse_overlap(array)
            copy = array.astype(dtype.newbyteorder("="), order="C")
            copy.flags.writeable = flags.writeable
            self._copies[id(array)] = array, copy
        return self._copies[id(array)][1]

    def _refuse_overlap(self, array: NDArray[Any]) -> None:
        for argument in self._arguments:
            other = argument.texels if isinstance(argument, Image) else argument
            if isinstance(other, np.ndarray) and other is not array:
                is_written = array.flags.writeable or other.flags.writeable
                if is_written and np.may_share_memory(array, other):
                    raise ValueError(
                        "an array that is big-endian or in Fortran order is copied, so it may not "
                        "overlap another argument unless both are read-only"
                    )

    def copy_back(self) -> None:
        for array, copy in self._copies.values():
            if array.flags.writeable:
                array[...] = copy


def check_elements(given: np.dtype[Any], parameter: Parameter) -> None:
    """Records and uint8 are raw bytes, and a pointer to char may point to anything."""
    element = parameter.type_name.removesuffix("*").rstrip("123468")
    size = FLOAT_TYPES.get(element) or INTEGER_TYPES.get(element, 1)
    if size == 1 or given.kind == "V" or given.char == "B":
        return
    given_size = given.itemsize // (2 if given.kind == "c" else 1)
    if (given.kind in "fc", given_size) != (element in FLOAT_TYPES, size) or element == "bfloat":
        raise TypeError(
            f"the parameter is a {parameter.type_name}, not {given}; "
            "convert it, or pass its bytes with .view(numpy.uint8) or .tobytes()"
        )


def encode_bfloat(value: float) -> bytes:
    """Rounds once, to the nearest of 8 significant bits."""
    least_exponent = -125
    if math.isfinite(value) and value:
        step = 2.0 ** (max(math.frexp(value)[1], least_exponent) - 8)
        value = math.copysign(round(value / step) * step, value)
    return struct.pack("<f", value)[2:]


def encode_number(value: float, parameter: Parameter) -> bytes:
    if parameter.kind != "by_value":
        raise TypeError(f"the parameter is a {parameter.kind}, so it takes no number")
    if isinstance(value, int) and parameter.type_name not in FLOAT_TYPES:
        bits = 8 * parameter.size
        if not -(2**bits) <= 2 * value < 2 ** (bits + 1):
            raise OverflowError(f"{value} does not fit in {bits} bits")
        return value.to_bytes(parameter.size, "little", signed=value < 0)
    if parameter.type_name in INTEGER_TYPES or parameter.size not in FLOAT_CODES:
        raise TypeError("the parameter is not a float")
    if parameter.type_name == "bfloat":
        return encode_bfloat(value)
    return struct.pack(FLOAT_CODES[parameter.size], value)


def convert_image(image: Image, rearranged: Rearranged) -> NativeArgument:
    texels = rearranged(image.texels)
    if not 2 <= texels.ndim <= 4 or texels.size == 0:
        raise ValueError("an image has 1 to 3 axes and then its channels, and is not empty")
    channel_type = CHANNEL_TYPES.get((texels.dtype.kind, image.normalized))
    if channel_type is None:
        raise TypeError(f"no {'normalised ' * image.normalized}image has the type {texels.dtype}")
    channels, width, height, depth = (*reversed(texels.shape), 0, 0)[:4]
    constant = not texels.flags.writeable
    layout = ((width, height, depth), channels, texels.itemsize, channel_type, constant)
    return _native.ARGUMENT_IMAGE, bytes_of(texels), 0, layout


def convert(value: Argument, parameter: Parameter, rearranged: Rearranged) -> NativeArgument:
    match value:
        case None:
            return _native.ARGUMENT_NULL, None, 0, None
        case Local():
            return _native.ARGUMENT_LOCAL, None, checked_size(value.size, "the size"), None
        case Image():
            return convert_image(value, rearranged)
        case Sampler():
            if value.addressing not in ADDRESSING or value.filter not in FILTERS:
                raise ValueError(f"{value} names an unknown mode")
            flags = ADDRESSING[value.addressing] | FILTERS[value.filter]
            return _native.ARGUMENT_SAMPLER, None, flags | value.normalized_coordinates, None
        case np.ndarray():
            buffer = buffer_of(rearranged(value))
            if parameter.type_name.endswith("*"):
                check_elements(value.dtype, parameter)
            return buffer
        case np.generic():
            if parameter.type_name.isalpha():
                check_elements(value.dtype, parameter)
            encoded = value.tobytes()
        case bytes():
            encoded = value
        case int() | float():
            encoded = encode_number(value, parameter)
        case _:
            raise TypeError(f"a {type(value).__name__} cannot be a kernel's argument")
    return _native.ARGUMENT_VALUE, encoded, 0, None
