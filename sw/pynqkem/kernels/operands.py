"""Checks on a kernel's operands. A message names the place of an entry, never its value."""

import numbers
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.errors import InvalidInput
from ..inputs import Bytes, describe

Integers = NDArray[Any]
"""Of any integer dtype, and perhaps a view of the caller's array."""


def number(value: object, name: str, highest: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InvalidInput(f"{name} must be an integer, got {describe(value)}")
    if int(value) < 0 or (highest is not None and int(value) > highest):
        expected = "0 or more" if highest is None else f"within 0..{highest}"
        raise InvalidInput(f"{name} must be {expected}, got {value}")
    return int(value)


def integers(value: object, name: str) -> Integers:
    """One row of integers, or several of one length."""
    try:
        with warnings.catch_warnings():
            # Before 1.24, NumPy only warns of ragged rows, and makes an array of objects.
            warnings.simplefilter("ignore")
            array = np.asarray(value)
    except ValueError as error:
        raise InvalidInput(f"the rows of {name} must all have one length") from error
    if array.ndim not in (1, 2):
        raise InvalidInput(f"{name} must be a row or rows of integers, got {describe(value)}")
    if array.size == 0:
        return np.empty(array.shape, np.uint8)
    # Python's integers beyond 64 bits are kept as objects.
    if array.dtype.kind in "iu" or all(type(entry) is int for entry in array.flat):
        return array
    hint = "; convert it with .astype(int)" if array.dtype.kind in "fb" else ""
    raise InvalidInput(f"{name} must be a row or rows of integers, got {describe(array)}{hint}")


def require_within(array: Integers, name: str, lowest: int, highest: int, hint: str = "") -> None:
    if array.size == 0 or (lowest <= int(array.min()) and int(array.max()) <= highest):
        return
    bad = (array < lowest) | (array > highest)
    place = ", ".join(map(str, np.unravel_index(int(bad.argmax()), bad.shape)))
    others = f", as are {int(bad.sum()) - 1:,} more" if bad.sum() > 1 else ""
    rows = np.flatnonzero(bad.any(axis=1)).tolist() if bad.ndim == 2 else []
    raise InvalidInput(f"{name}[{place}] is outside {lowest}..{highest}{others}{hint}", rows)


def is_list_of_bytes(value: object) -> bool:
    return isinstance(value, list | tuple) and all(
        isinstance(row, bytes | bytearray) for row in value
    )


def byte_rows(value: object, name: str) -> Bytes:
    """One string of bytes, or several of one length; also as integers within 0..255."""
    if isinstance(value, bytes | bytearray):
        return np.frombuffer(value, np.uint8)
    if isinstance(value, str):
        raise InvalidInput(f"{name} must be bytes, got a str; use .encode() or bytes.fromhex")
    if isinstance(value, list | tuple) and is_list_of_bytes(value):
        value = [np.frombuffer(row, np.uint8) for row in value]
    array = integers(value, name)
    if array.dtype != np.uint8:
        require_within(array, name, 0, 255)
    return array.astype(np.uint8, copy=False)


def seed(value: object, size: int) -> Bytes:
    array = byte_rows(value, "seed")
    if array.shape != (size,):
        raise InvalidInput(f"expected a seed of {size} bytes, got {describe(array)}")
    return staged(array, np.uint8)


def staged(array: Integers, dtype: "type[np.integer[Any]]") -> Integers:
    """As C reads it: contiguous, aligned, and in this machine's byte order."""
    return np.require(array, dtype, ["C", "A"])


def allocate(shape: tuple[int, ...], dtype: "type[np.integer[Any]]") -> Integers:
    try:
        return np.zeros(shape, dtype)
    except (MemoryError, ValueError) as error:
        raise InvalidInput(f"a result of shape {shape} does not fit in memory") from error
