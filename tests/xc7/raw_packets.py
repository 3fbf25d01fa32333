"""Packets through the DMA of a simulated board, for a design that knows nothing of jobs."""

import ctypes
import struct
from collections.abc import Sequence
from contextlib import closing

from pynqkem._backends.pynq import library
from pynqkem._backends.simulated.board import SimulatedBoard
from pynqkem._core import native
from pynqkem._core.errors import DeviceError

# As in registers.h
_SEND, _RECEIVE = 0x00, 0x30
_STATUS, _ADDRESS, _LENGTH = 0x04, 0x18, 0x28
_HALTED, _IDLE = 1, 2
_BEAT_BYTES = 8


class _Channel:
    def __init__(self, device: library.Device, offset: int, size: int) -> None:
        self._device, self._base, self._buffer = device, device.dma_base + offset, library.Buffer()
        if device.allocate(device.context, self._buffer, size):
            raise DeviceError(f"could not allocate {size:,} bytes of DMA memory")

    def close(self) -> None:
        self._device.release(self._device.context, ctypes.byref(self._buffer))

    def start(self, data: bytes) -> None:
        device = self._device
        ctypes.memmove(self._buffer.data, data, len(data))
        device.sync(device.context, self._buffer, len(data), library.TO_DEVICE)
        device.write32(device.context, self._base + _ADDRESS, self._buffer.address)
        device.write32(device.context, self._base + _LENGTH, len(data))

    def is_done(self) -> bool:
        status = self._device.read32(self._device.context, self._base + _STATUS)
        if status & _HALTED:
            raise DeviceError(f"the DMA halted (status {status:#010x})")
        return bool(status & _IDLE)

    def beats(self) -> list[int]:
        device = self._device
        size = device.read32(device.context, self._base + _LENGTH)
        device.sync(device.context, self._buffer, size, library.FROM_DEVICE)
        data = ctypes.string_at(self._buffer.data, size)
        return [beat for (beat,) in struct.iter_unpack("<Q", data)]


def replay(
    board: SimulatedBoard,
    packets: Sequence[Sequence[int]],
    *,
    expect: int | None = None,
    patience: int = 50_000,
    most_beats: int = 1 << 16,
) -> list[list[int]]:
    """Reset the engine, and run until ``expect`` packets are out; by default, one for each sent.

    DeviceError is raised if no packet ends for ``patience`` cycles, or if one has more than
    ``most_beats``.
    """
    device = library.Device.from_address(board.device)
    waiting = [struct.pack(f"<{len(packet)}Q", *map(int, packet)) for packet in packets]
    expect = len(packets) if expect is None else expect
    room = bytes(most_beats * _BEAT_BYTES)
    received: list[list[int]] = []
    with (
        closing(_Channel(device, _SEND, max(map(len, waiting)))) as send,
        closing(_Channel(device, _RECEIVE, len(room))) as receive,
        board.turn(),
    ):
        native.check(library.functions().pqk_reset_device(board.device))
        sending = receiving = False
        while waiting or sending or len(received) < expect:
            if not receiving and len(received) < expect:
                receive.start(room)
                receiving, deadline = True, board.ticks + patience
            if not sending and waiting:
                send.start(waiting.pop(0))
                sending, deadline = True, board.ticks + patience
            sending = sending and not send.is_done()
            if receiving and receive.is_done():
                received.append(receive.beats())
                receiving = False
            if board.ticks > deadline:
                raise DeviceError(f"the design stopped after {len(received)} of {expect} packets")
    return received
