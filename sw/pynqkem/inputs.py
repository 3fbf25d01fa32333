"""Checks on what callers pass. They make views, never copies, and no message quotes the data."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ._backends.card.arrays import CardArray, as_card_array
from ._core.errors import InvalidInput

Bytes = NDArray[np.uint8]
BytesLike = bytes | bytearray | memoryview | Bytes
Array = Bytes | CardArray
BatchLike = Array | Sequence[BytesLike]
Rows = Array | list[Bytes]
"""A checked batch: a 2-D array, or a list of 1-D arrays."""

_ROWS_SHOWN = 5
# Made once, since a union takes longer to make than to test.
_STRINGS, _ARRAYS = (bytes, bytearray), (np.ndarray, memoryview)


def _as_array(value: object) -> Bytes | None:
    """A view of anything that holds raw bytes. Its dtype is not yet checked."""
    if isinstance(value, _STRINGS):
        return np.frombuffer(value, np.uint8)
    if isinstance(value, _ARRAYS):
        return np.asarray(value)
    return None


def is_single(value: object) -> bool:
    """Whether the value is meant as one item rather than as a batch of them."""
    array = _as_array(value)
    return array is not None and array.ndim == 1 and array.dtype != object


def describe(value: object) -> str:
    if isinstance(value, str):
        return "a str (bytes.fromhex reads hex)"
    array = _as_array(value)
    if array is None:
        return "None" if value is None else f"a value of type {type(value).__name__}"
    if array.dtype == np.uint8 and array.ndim == 1:
        return f"{array.size} byte{'' if array.size == 1 else 's'}"
    return f"an array of {array.dtype} with shape {array.shape}"


@dataclass(frozen=True)
class Field:
    """What one argument holds: say, a "NewHope512-CPA public key" of 928 bytes."""

    name: str
    size: int
    lookalikes: Mapping[int, str] = field(default_factory=dict)
    """By size, what a caller may have passed by mistake."""
    may_be_on_card: bool = False

    def one(self, value: object) -> Rows:
        """A single item, as a batch of one."""
        item = self._item(value)
        if item is None:
            expected = f"expected {self.size} bytes of {self.name}"
            raise InvalidInput(f"{expected}, got {describe(value)}{self._mistaken([value])}")
        return item[np.newaxis]

    def many(self, value: object) -> Rows:
        array = _as_array(value)
        if array is not None and array.dtype != object:
            return self._matrix(array)
        if array is not None and array.ndim == 1:
            return self._list(list(array))
        if isinstance(value, Sequence) and not isinstance(value, str):
            return self._list(value)
        on_card = self.on_card(value)
        if on_card is None:
            raise self._not_a_batch(value)
        if on_card.shape[1:] != (self.size,):
            raise InvalidInput(
                f"expected a row of {self.name} for each item, in an array of shape"
                f" (count, {self.size}), got shape {on_card.shape}"
            )
        return on_card

    def on_card(self, value: object) -> CardArray | None:
        if not self.may_be_on_card and hasattr(value, "__cuda_array_interface__"):
            raise InvalidInput(f"only the cuda backend takes arrays of {self.name} on a card")
        return as_card_array(value)

    def _item(self, value: object) -> Bytes | None:
        array = _as_array(value)
        if array is None or array.dtype != np.uint8 or array.shape != (self.size,):
            return None
        return array

    def _matrix(self, array: Bytes) -> Rows:
        if array.dtype != np.uint8 or array.ndim != 2:
            raise self._not_a_batch(array)
        if array.shape[1] != self.size:
            raise self._not_a_batch(array, range(len(array)))
        return array

    def _list(self, values: Sequence[object]) -> Rows:
        items = [self._item(value) for value in values]
        if bad := [row for row, item in enumerate(items) if item is None]:
            shown = ", ".join(f"row {row} is {describe(values[row])}" for row in bad[:_ROWS_SHOWN])
            more = f", and {len(bad) - _ROWS_SHOWN} more" if len(bad) > _ROWS_SHOWN else ""
            expected = f"expected {self.size} bytes of {self.name} in each row"
            mistaken = self._mistaken(values[row] for row in bad)
            raise InvalidInput(f"{expected}, but {shown}{more}{mistaken}", bad)
        return [item for item in items if item is not None]

    def _not_a_batch(self, value: object, rows: range = range(0)) -> InvalidInput:
        hint = "; put a single one in a list" if self._item(value) is not None else ""
        return InvalidInput(
            f"expected a row of {self.name} for each item, as a uint8 array of shape"
            f" (count, {self.size}) or a list of bytes, got {describe(value)}{hint}"
            f"{self._mistaken([value])}",
            rows,
        )

    def _mistaken(self, values: Iterable[object]) -> str:
        """Names the first lookalike among wrong items or batches."""
        for array in map(_as_array, values):
            if array is None or array.dtype != np.uint8 or array.ndim == 0:
                continue
            if (size := array.shape[-1]) in self.lookalikes:
                return f"; {self.lookalikes[size]} have {size} bytes"
        return ""


def count(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InvalidInput(f"the count must be an integer, got {describe(value)}")
    if int(value) < 0:
        raise InvalidInput(f"the count must be 0 or more, got {value}")
    return int(value)


def refuse_key(reason: str, rows: list[int]) -> InvalidInput:
    """For a key that fails its input check in a single call, which has no rows."""
    return InvalidInput(reason)


def refuse_keys(reason: str, rows: list[int]) -> InvalidInput:
    shown = ", ".join(map(str, rows[:_ROWS_SHOWN]))
    more = f" and {len(rows) - _ROWS_SHOWN} more" if len(rows) > _ROWS_SHOWN else ""
    return InvalidInput(f"in row{'' if len(rows) == 1 else 's'} {shown}{more}, {reason}", rows)


def refuse_shared_key(reason: str, rows: list[int]) -> InvalidInput:
    return InvalidInput(f"{reason}; that one key serves all {len(rows)} rows", rows)
