"""Arrays of bytes in pinned memory, and on the card. Both are wiped when they are freed."""

import math
import numbers
import os
import sys
import weakref
from collections.abc import Sequence
from ctypes import byref, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.errors import InvalidInput
from . import library

Bytes = NDArray[np.uint8]
Shape = int | Sequence[int]


def _free(owner: int, address: c_void_p, size: int) -> None:
    if os.getpid() == owner:  # A forked child would wipe what its parent still uses.
        library.load().pqk_cuda_free(address, size)


class _Allocation:
    def __init__(self, shape: Shape, place: int) -> None:
        sides = tuple(shape) if isinstance(shape, Sequence) else (shape,)
        if not sides or not all(isinstance(n, numbers.Integral) and int(n) >= 0 for n in sides):
            raise InvalidInput(f"expected a shape such as (1000, 1184), got {shape!r:.40}")
        self.shape = tuple(map(int, sides))
        size = max(math.prod(self.shape), 1)  # NumPy takes no NULL.
        if size > sys.maxsize:
            raise MemoryError(f"no memory holds an array of shape {self.shape}")
        address = c_void_p()
        library.call("pqk_cuda_allocate", byref(address), size, place)
        self.address = address.value or 0
        # At exit, a daemon thread may still be using it.
        weakref.finalize(self, _free, os.getpid(), address, size).atexit = False


class _Pinned(_Allocation):
    @property
    def __array_interface__(self) -> dict[str, object]:
        return _interface(self.address, self.shape, False)


def _interface(address: int, shape: tuple[int, ...], is_read_only: bool) -> dict[str, object]:
    return {"version": 3, "typestr": "|u1", "shape": shape, "data": (address, is_read_only)}


class CardArray:
    """Contiguous uint8 on the card. CuPy and PyTorch take it without a copy.

    ``card_empty`` and ``to_card`` make one. A slice of its rows is a view.
    """

    def __init__(
        self, address: int, shape: tuple[int, ...], owner: object, is_read_only: bool = False
    ) -> None:
        self.address, self.shape, self.is_read_only = address, shape, is_read_only
        self._owner = owner

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        return _interface(self.address, self.shape, self.is_read_only)

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> "CardArray":
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise TypeError("a CardArray gives only runs of rows, such as array[2:5]")
        chosen, rest = range(len(self))[rows], self.shape[1:]
        address = self.address + chosen.start * math.prod(rest)
        return CardArray(address, (len(chosen), *rest), self._owner, self.is_read_only)

    def __repr__(self) -> str:
        return f"CardArray(shape={self.shape})"

    def numpy(self) -> Bytes:
        """A copy, in pinned memory."""
        array = pinned_empty(self.shape)
        library.call("pqk_cuda_copy", array.ctypes.data, self.address, self.nbytes)
        return array

    def wipe(self) -> None:
        library.call("pqk_cuda_wipe", self.address, self.nbytes)


def as_card_array(value: Any) -> CardArray | None:
    """A view of anyone's array on a card, once its stream has filled it. None for other values."""
    interface = getattr(value, "__cuda_array_interface__", None)
    if interface is None:
        return None
    shape, strides = tuple(interface["shape"]), interface.get("strides")
    dense = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    if np.dtype(interface["typestr"]) != np.uint8 or tuple(strides or dense) != dense:
        raise InvalidInput("an array on the card must be of uint8, and contiguous")
    if interface.get("stream"):
        library.call("pqk_cuda_wait", interface["stream"])
    address, is_read_only = interface["data"]
    return CardArray(address, shape, value, is_read_only)


def pinned_empty(shape: Shape) -> Bytes:
    """A NumPy array that the card copies from and to directly. Making one is slow, so keep it."""
    return np.asarray(_Pinned(shape, library.PINNED))


def card_empty(shape: Shape) -> CardArray:
    allocation = _Allocation(shape, library.ON_CARD)
    return CardArray(allocation.address, allocation.shape, allocation)


def to_pinned(array: Bytes) -> Bytes:
    """A copy of a uint8 array."""
    copy = pinned_empty(_shape_of(array))
    copy[...] = array
    return copy


def to_card(array: Bytes) -> CardArray:
    """A copy of a uint8 array."""
    copy = card_empty(_shape_of(array))
    # By way of our own pinned memory, which is wiped, as the driver's would not be.
    pinned = to_pinned(array)
    library.call("pqk_cuda_copy", copy.address, pinned.ctypes.data, copy.nbytes)
    return copy


def _shape_of(array: object) -> tuple[int, ...]:
    if not isinstance(array, np.ndarray) or array.dtype != np.uint8:
        raise InvalidInput("expected a NumPy array of uint8")
    return tuple(array.shape)
