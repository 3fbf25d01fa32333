"""Sends packets through a built simulator, with seeded stalls on both of its streams."""

import ctypes
import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import FlowError

_LONGEST_BURST = 40
_QUIET_TICKS = 200  # watched after the last packet, for beats that should not come


class _Pins(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_uint64) for name in ("in_data", "out_data")),
        *((name, ctypes.c_uint8) for name in ("in_valid", "in_last", "out_ready")),
        *((name, ctypes.c_uint8) for name in ("in_ready", "out_valid", "out_last")),
    )


class _Ops(ctypes.Structure):
    _fields_ = (
        ("counts_cycles", ctypes.c_uint32),
        ("open", ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)),
        ("close", ctypes.CFUNCTYPE(None, ctypes.c_void_p)),
        ("reset", ctypes.CFUNCTYPE(None, ctypes.c_void_p)),
        ("tick", ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.POINTER(_Pins))),
        ("diagnose", ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_void_p)),
        ("flush", ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)),
    )


class ReplayError(FlowError):
    """The design stopped short, or sent more than it should."""


@dataclass(frozen=True)
class Replay:
    packets: list[list[int]]
    """The beats that came out, cut at each TLAST."""
    cycles: list[list[int]] | None
    """The cycle in which each of them came, from the first input. None in C simulation."""


def _willingness(stalls: float, generator: random.Random) -> Iterator[bool]:
    """Single stalls, mixed with bursts that fill and empty the shallow FIFOs."""
    while True:
        length = generator.randint(1, _LONGEST_BURST)
        if generator.random() < 0.5:
            yield from [generator.random() >= stalls] * length
        else:
            yield from (generator.random() >= stalls for _ in range(length))


def replay(
    simulator: Path,
    packets: Sequence[Sequence[int]],
    *,
    expect: int | None = None,
    stalls: float = 0.0,
    seed: int = 0,
    waveform: Path | None = None,
    patience: int = 20_000,
    most_beats: int = 1_000_000,
) -> Replay:
    """Run a fresh instance until ``expect`` packets are out; by default, one for each sent.

    Each stream stalls for about the fraction ``stalls`` of the time. ReplayError is raised if no
    beat moves for ``patience`` cycles, or if more than ``most_beats`` come out.
    """
    library = ctypes.CDLL(str(simulator))
    library.hlsflow_fabric.restype = ctypes.POINTER(_Ops)
    ops = library.hlsflow_fabric().contents
    if waveform and not ops.counts_cycles:
        raise FlowError("C simulation has no waveform")
    fabric = ops.open(os.fsencode(waveform) if waveform else None)
    if not fabric:
        raise FlowError(
            f"cannot write {waveform}: that takes a folder that exists, and waveform=True to build"
            if waveform
            else "the simulator did not start"
        )
    expect = len(packets) if expect is None else expect
    beats = [(int(b), i == len(p) - 1) for p in packets for i, b in enumerate(p)]
    generator = random.Random(seed)
    offers, accepts = _willingness(stalls, generator), _willingness(stalls, generator)
    pins, tick = _Pins(), ops.tick
    data: list[list[int]] = [[]]
    cycles: list[list[int]] = [[]]
    sent = received = cycle = quiet = 0
    try:
        while len(data) <= expect or sent < len(beats) or quiet < _QUIET_TICKS:
            # AXI: a beat, once offered, stays until it is taken.
            if not pins.in_valid and sent < len(beats) and next(offers):
                pins.in_data, pins.in_last = beats[sent]
                pins.in_valid = 1
            pins.out_ready = next(accepts)
            tick(fabric, pins)
            cycle, quiet = cycle + 1, quiet + 1
            if pins.in_valid and pins.in_ready:
                pins.in_valid, sent, quiet = 0, sent + 1, 0
            if pins.out_valid and pins.out_ready:
                received, quiet = received + 1, 0
                if len(data) > expect or received > most_beats:
                    raise ReplayError(f"beat {received} came out, and was not expected")
                data[-1].append(pins.out_data)
                cycles[-1].append(cycle)
                if pins.out_last:
                    data.append([])
                    cycles.append([])
            if quiet > patience and (len(data) <= expect or sent < len(beats)):
                raise ReplayError(
                    f"the design stopped after taking {sent} of {len(beats)} beats and giving"
                    f" {received}. {ops.diagnose(fabric).decode()}".strip()
                )
        if ops.counts_cycles and (fault := ops.diagnose(fabric)):
            raise ReplayError(fault.decode())
    finally:
        failure = ops.flush(fabric) if waveform else 0
        ops.close(fabric)
        if failure:
            cause = OSError(failure, os.strerror(failure))
            raise FlowError(f"cannot write {waveform}: {cause.strerror}") from cause
    return Replay(data[:-1], cycles[:-1] if ops.counts_cycles else None)
