"""The memory behind Triton's pointer arguments, and NumPy arrays as Triton expects them."""

import gc
import sys
from collections.abc import Iterable, Iterator
from itertools import compress, filterfalse
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

# No array is below the first or above the second.
LOWEST_ADDRESS = 1 << 22
HIGHEST_ADDRESS = 1 << 57


class Allocation(NamedTuple):
    """All of what a tensor is a view of. As on a GPU, that is what a kernel may touch."""

    start: int
    end: int
    writable: bool
    owner: Any


def address_of(array: NDArray[Any]) -> int:
    return int(array.__array_interface__["data"][0])


def array_allocation(array: NDArray[Any]) -> Allocation:
    root = array
    base = array.base
    while base is not None:
        if isinstance(base, np.ndarray):
            root = base
        base = getattr(base, "base", None)
    start = address_of(root)
    end = start + root.nbytes
    if root.size and not root.flags.forc:
        spans = [(size - 1) * step for size, step in zip(root.shape, root.strides, strict=True)]
        end = start + sum(span for span in spans if span > 0) + root.itemsize
        start += sum(span for span in spans if span < 0)
    return Allocation(start, end, array.flags.writeable, root)


def torch_allocation(tensor: Any) -> Allocation:  # noqa: ANN401
    if tensor.device.type != "cpu":
        raise TypeError(f"the tensor is on {tensor.device}, and the emulator needs it on the CPU")
    storage = tensor.untyped_storage()
    start = storage.data_ptr()
    return Allocation(start, start + storage.nbytes(), True, tensor)


def locate(pointer: Any) -> tuple[int, Allocation | None]:  # noqa: ANN401
    """A pointer argument's address, and its allocation unless it is only an address."""
    if isinstance(pointer, np.ndarray):
        return address_of(pointer), array_allocation(pointer)
    if hasattr(pointer, "untyped_storage"):
        allocation = torch_allocation(pointer)
        return pointer.data_ptr(), allocation
    if pointer is None or isinstance(pointer, int):
        return pointer or 0, None
    if not hasattr(pointer, "data_ptr"):
        raise TypeError(f"a {type(pointer).__name__} is no tensor, array or address")
    # Such as what `triton.reinterpret` gives.
    base = getattr(pointer, "base", None)
    is_tensor = isinstance(base, np.ndarray) or hasattr(base, "untyped_storage")
    return pointer.data_ptr(), locate(base)[1] if is_tensor else None


def stored_addresses(owner: Any) -> NDArray[np.uint64]:  # noqa: ANN401
    """The elements of an allocation of 64-bit integers that could be addresses."""
    if str(owner.dtype).removeprefix("torch.") not in ("int64", "uint64"):
        return np.empty(0, np.uint64)
    if not isinstance(owner, np.ndarray):
        owner = owner.as_strided([owner.untyped_storage().nbytes() // 8], [1], 0).numpy()
    values = owner.ravel().view(np.uint64)
    return np.asarray(values[(values >= LOWEST_ADDRESS) & (values < HIGHEST_ADDRESS)])


def live_tensors() -> Iterator[Any]:
    """The collector lists neither arrays, nor containers with nothing else, nor running frames."""
    holders: list[Any] = gc.get_objects()
    for top in sys._current_frames().values():
        frame: Any = top
        while frame is not None:
            holders.append(dict(frame.f_locals))
            frame = frame.f_back
    kinds = (np.ndarray, getattr(sys.modules.get("torch"), "Tensor", np.ndarray))
    while holders:
        held = gc.get_referents(*holders)
        types = list(map(type, held))
        wanted = {kind for kind in set(types) if issubclass(kind, kinds)}
        yield from compress(held, map(wanted.__contains__, types))
        containers = compress(held, map({dict, tuple}.__contains__, types))
        holders = list(filterfalse(gc.is_tracked, containers))


def allocations_of(tensors: Iterable[Any]) -> list[Allocation]:
    allocations = []
    for tensor in {id(each): each for each in tensors}.values():
        if isinstance(tensor, np.ndarray):
            if not tensor.dtype.hasobject:
                allocations.append(array_allocation(tensor))
            continue
        try:
            allocations.append(torch_allocation(tensor))
        except (TypeError, RuntimeError):
            continue  # It is on another device, or has no storage.
    return allocations


def outside(addresses: NDArray[np.uint64], allocations: list[Allocation]) -> NDArray[np.uint64]:
    for each in allocations:
        addresses = addresses[(addresses < each.start) | (addresses >= each.end)]
    return addresses


def holding(addresses: NDArray[np.uint64], allocations: list[Allocation]) -> list[Allocation]:
    ordered = np.sort(addresses)
    starts = ordered.searchsorted(np.array([each.start for each in allocations], np.uint64))
    ends = ordered.searchsorted(np.array([each.end for each in allocations], np.uint64))
    return list(compress(allocations, starts < ends))


def mapped_memory() -> list[Allocation]:
    lines = Path("/proc/self/maps").read_bytes().splitlines()
    bounds = (line.partition(b" ")[0].split(b"-") for line in lines)
    return [Allocation(int(start, 16), int(end, 16), False, None) for start, end in bounds]


# What pointers have led to before, by identity. It saves a search of all of Python's objects.
pointed_to: WeakValueDictionary[int, Any] = WeakValueDictionary()


def follow_pointers(addresses: Iterable[int], known: list[Allocation]) -> list[Allocation]:
    """The other arrays and tensors to which those addresses, or any in `known`, lead.

    Nothing else is added, so an access out of bounds still faults.
    """
    found: list[Allocation] = []
    everything: list[Allocation] | None = None
    given = np.array([each for each in addresses if each >= LOWEST_ADDRESS], np.uint64)
    pending = np.concatenate([given, *(stored_addresses(each.owner) for each in known)])
    while (pending := outside(pending, known + found)).size:
        fresh = holding(pending, allocations_of(pointed_to.values()))
        rest = outside(pending, fresh)
        if rest.size and holding(rest, mapped_memory()):
            everything = everything or allocations_of(live_tensors())
            fresh += holding(rest, everything)
        found += fresh
        pending = np.concatenate([pending[:0], *(stored_addresses(each.owner) for each in fresh)])
    pointed_to.update({id(each.owner): each.owner for each in found})
    return found


class Tensor(np.ndarray[Any, Any]):
    """A NumPy array with the methods of a PyTorch tensor that Triton calls."""

    def data_ptr(self) -> int:
        return address_of(self)

    def ptr_range(self) -> int:
        """Below 2 GiB, Triton uses buffer instructions, which cannot go back from the pointer."""
        allocation = array_allocation(self)
        return 1 << 32 if min(self.strides, default=0) < 0 else allocation.end - allocation.start

    def element_size(self) -> int:
        return self.itemsize

    def numel(self) -> int:
        return self.size

    def stride(self, axis: int | None = None) -> int | tuple[int, ...]:
        steps = tuple(step // self.itemsize for step in self.strides)
        return steps if axis is None else steps[axis]

    def zero_(self) -> None:
        self[...] = 0

    def clone(self) -> "Tensor":
        return self.copy()

    def copy_(self, other: NDArray[Any]) -> None:
        self[...] = other


def tensor(array: NDArray[Any]) -> Tensor:
    """A view of a NumPy array with `data_ptr` and `stride`, for code that expects PyTorch's."""
    if not array.dtype.isnative:
        raise TypeError(f"Triton has no big-endian type such as {array.dtype}")
    return array.view(Tensor)


def as_triton_takes(value: Any) -> Any:  # noqa: ANN401
    if isinstance(value, np.ndarray):
        return value if type(value) is Tensor else tensor(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, tuple):
        items = [as_triton_takes(item) for item in value]
        if any(new is not old for new, old in zip(items, value, strict=True)):
            return getattr(type(value), "_make", tuple)(items)
    return value
