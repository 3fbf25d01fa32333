"""Packets, with the responses that the model expects."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class PacketPair:
    """Two packets, as lists of 64-bit beats."""

    request: list[int]
    response: list[int]


@dataclass(frozen=True)
class Case:
    """Requests that go back to back into a design that has just been reset."""

    name: str
    exchanges: Sequence[PacketPair]
    patience: int = 20_000
    """The cycles with no beat moving after which the design counts as stuck."""


def bench_text(cases: Iterable[Case]) -> str:
    """The file that hls/tb/replay.cpp reads."""
    lines = ["pynqkem-packets 1"]
    for case in cases:
        for exchange in case.exchanges:
            packets = exchange.request, exchange.response
            lines.append(f"{case.name} {len(exchange.request)} {len(exchange.response)}")
            lines += [" ".join(f"{beat:016x}" for beat in packet) for packet in packets]
    return "\n".join(lines) + "\n"
