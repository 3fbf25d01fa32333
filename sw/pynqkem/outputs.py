"""The arrays that a batch writes: new ones, or those that the caller gives as ``out=``."""

from collections.abc import Sequence

import numpy as np

from ._backends.card.arrays import CardArray
from ._core.errors import InvalidInput
from .inputs import Array, Bytes, Field, Rows, describe


def allocate(count: int, field: Field) -> Bytes:
    try:
        return np.empty((count, field.size), np.uint8)
    except (MemoryError, ValueError) as error:
        raise InvalidInput(f"a batch of {count:,} does not fit in memory; split it") from error


def checked(
    out: object, count: int, fields: Sequence[Field], arguments: Sequence[Rows | None]
) -> list[Array]:
    """``out`` has an array for each field."""
    if not isinstance(out, tuple | list) or len(out) != len(fields):
        names = " and one of ".join(f"{field.name}s" for field in fields)
        raise InvalidInput(f"out must be a pair of arrays: one of {names}")
    arrays = [_writable(value, count, field) for value, field in zip(out, fields, strict=True)]
    others: list[Array] = []
    for rows in arguments:
        if rows is not None:
            others += rows if isinstance(rows, list) else [rows]
    for array, field in zip(arrays, fields, strict=True):
        if any(_overlap(array, other) for other in others):
            raise InvalidInput(f"the out array of {field.name}s overlaps another of the call's")
        others.append(array)
    return arrays


def wipe(array: Array) -> None:
    if isinstance(array, CardArray):
        array.wipe()
    else:
        array.fill(0)


def _writable(value: object, count: int, field: Field) -> Array:
    wanted = f"the out array of {field.name}s must be"
    found: Array
    array = field.on_card(value)
    if array is not None:
        found, is_writable = array, not array.is_read_only
    elif isinstance(value, np.ndarray) and value.dtype == np.uint8:
        found, is_writable = value, value.flags.writeable and value.flags.c_contiguous
    else:
        raise InvalidInput(f"{wanted} an array of uint8, got {describe(value)}")
    if found.shape != (count, field.size):
        raise InvalidInput(f"{wanted} of shape {(count, field.size)}, got {found.shape}")
    if not is_writable:
        raise InvalidInput(f"{wanted} writable and contiguous")
    return found


def _overlap(a: Array, b: Array) -> bool:
    if isinstance(a, CardArray) and isinstance(b, CardArray):
        return max(a.address, b.address) < min(a.address + a.nbytes, b.address + b.nbytes)
    return isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and np.may_share_memory(a, b)
