"""Packets for the kernels' top levels, as hls/tops/adapters.hpp defines them."""

from collections.abc import Sequence

import numpy as np

from ..case import PacketPair
from ..models.primitives import Integers


def to_unit(unit: int, words: Sequence[int], response: Sequence[int]) -> PacketPair:
    return PacketPair([unit | len(response) << 32, *words], list(response))


def side_by_side(rows: Integers, width: int) -> list[int]:
    """A word for each row, with its values in ``width`` bits each, the first lowest."""
    places = np.arange(rows.shape[1], dtype=np.uint64) * np.uint64(width)
    words: list[int] = ((rows % (1 << width)).astype(np.uint64) << places).sum(axis=1).tolist()
    return words


def fields(*columns: Integers) -> list[int]:
    return side_by_side(np.stack(columns, axis=1), 16)
