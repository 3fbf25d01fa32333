"""Packets, with the responses that the model expects."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .models.primitives import Integers


@dataclass(frozen=True)
class PacketPair:
    """Two packets, as lists of 64-bit beats. A request that pauses has its response at its end."""

    request: list[int]
    response: list[int]


@dataclass(frozen=True)
class Case:
    """Requests that go back to back into a design that has just been reset."""

    name: str
    exchanges: Sequence[PacketPair]
    patience: int = 20_000
    """The cycles with no beat moving after which the design counts as stuck."""


def to_unit(unit: int, words: Sequence[int], response: Sequence[int]) -> PacketPair:
    """For a kernel's top level, as hls/tops/adapters.hpp defines its packets."""
    return PacketPair([unit | len(response) << 32, *words], list(response))


def side_by_side(rows: Integers, width: int) -> list[int]:
    """A word for each row, with its values in ``width`` bits each, the first lowest."""
    places = np.arange(rows.shape[1], dtype=np.uint64) * np.uint64(width)
    words: list[int] = ((rows % (1 << width)).astype(np.uint64) << places).sum(axis=1).tolist()
    return words


def fields(*columns: Integers) -> list[int]:
    return side_by_side(np.stack(columns, axis=1), 16)


def bench_text(cases: Iterable[Case]) -> str:
    """The file that hls/tb/replay.cpp reads."""
    lines = ["pynqkem-packets 1"]
    for case in cases:
        for exchange in case.exchanges:
            packets = exchange.request, exchange.response
            lines.append(f"{case.name} {len(exchange.request)} {len(exchange.response)}")
            lines += [" ".join(f"{beat:016x}" for beat in packet) for packet in packets]
    return "\n".join(lines) + "\n"
