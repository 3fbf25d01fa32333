"""The .bit file: a header, and the packets that load the frames and start the fabric (UG470, 5).

The packets and their values are those that Vivado writes for this part with its default settings.
"""

import re
import struct
from enum import IntEnum
from functools import cache

import numpy as np

from ..errors import DesignError
from . import frames
from .frames import Frames

_PART = "7z020clg400"
_NO_OPERATION = 0x2000_0000
_WRITE, _LONG_WRITE = 0x3000_0000, 0x5000_0000
# Padding, the pattern by which a port finds its width, more padding and the sync word.
_PREAMBLE = (*[0xFFFF_FFFF] * 8, 0xBB, 0x1122_0044, *[0xFFFF_FFFF] * 2, 0xAA99_5566)
_CASTAGNOLI = 0x82F6_3B78


class _Register(IntEnum):
    CRC = 0
    FAR = 1
    FDRI = 2
    CMD = 4
    CTL0 = 5
    MASK = 6
    COR0 = 9
    IDCODE = 12
    COR1 = 14
    WBSTAR = 16
    TIMER = 17
    RBCRC_SW = 19
    CTL1 = 24


class _Command(IntEnum):
    NULL = 0
    WCFG = 1
    DGHIGH = 3
    START = 5
    RCRC = 7
    SWITCH = 9
    GRESTORE = 10
    DESYNC = 13


def bit_file(memory: Frames, name: str) -> bytes:
    """The same frames and name always give the same bytes, so the date is a fixed one."""
    if not re.fullmatch(r"[!-:<-~]{1,200}", name):
        raise DesignError(
            f"{name[:40]!r} cannot name a bitstream: use up to 200 ASCII characters, "
            "without spaces or semicolons"
        )
    fields = {
        b"a": f"{name};UserID=0XFFFFFFFF;Version=xc7",
        b"b": _PART,
        b"c": "1970/01/01",
        b"d": "00:00:00",
    }
    header = bytes.fromhex("0009 0ff00ff00ff00ff000 0001")
    for key, text in fields.items():
        header += key + struct.pack(">H", len(text) + 1) + text.encode() + b"\0"
    body = _packets(frames.with_ecc(memory))
    return header + b"e" + struct.pack(">I", len(body)) + body


def _packets(memory: Frames) -> bytes:
    out = _Writer()
    out.wait(1)
    out.write(_Register.TIMER, 0)
    out.write(_Register.WBSTAR, 0)
    out.command(_Command.NULL, wait=1)
    out.command(_Command.RCRC, wait=2)
    out.write(_Register.RBCRC_SW, 0)
    out.write(_Register.COR0, 0x0200_3FE5)  # Start-up: DONE in phase 4, outputs in 5, writes in 6.
    out.write(_Register.COR1, 0)
    out.write(_Register.IDCODE, frames.device_id())
    out.command(_Command.SWITCH, wait=1)
    out.write(_Register.MASK, 0x401)
    out.write(_Register.CTL0, 0x501)
    out.write(_Register.MASK, 0)
    out.write(_Register.CTL1, 0)
    out.wait(8)

    out.write(_Register.FAR, 0)
    out.command(_Command.WCFG, wait=1)
    out.write(_Register.FDRI, *memory.reshape(-1).tolist())
    out.check()

    out.command(_Command.GRESTORE, wait=1)
    out.command(_Command.DGHIGH, wait=100)
    out.command(_Command.START, wait=1)
    out.write(_Register.FAR, 0x03BE_0000)  # No frame has this address.
    out.write(_Register.MASK, 0x501)
    out.write(_Register.CTL0, 0x501)
    out.check()
    out.command(_Command.DESYNC, wait=400)
    return np.array(out.words, ">u4").tobytes()


class _Writer:
    def __init__(self) -> None:
        self.words = list(_PREAMBLE)
        self._crc = 0

    def wait(self, words: int) -> None:
        self.words += [_NO_OPERATION] * words

    def write(self, register: _Register, *values: int) -> None:
        header = _WRITE | register << 13
        self.words += [header | 1] if len(values) == 1 else [header, _LONG_WRITE | len(values)]
        self.words += values
        # The CRC takes each word's 32 bits, and then the register's 5. It is linear in both.
        low, high = _crc_tables()
        crc, address = self._crc, _shifted(register, 5)
        for value in values:
            crc ^= value
            crc = low[crc & 0xFFFF] ^ high[crc >> 16] ^ address
        self._crc = crc

    def command(self, command: _Command, *, wait: int) -> None:
        self.write(_Register.CMD, command)
        self.wait(wait)
        if command is _Command.RCRC:
            self._crc = 0

    def check(self) -> None:
        """Makes the device compare its CRC, which that leaves at 0, and stop if it differs."""
        self.write(_Register.CRC, self._crc)
        self.wait(2)


def _shifted(crc: int, bits: int) -> int:
    for _ in range(bits):
        crc = crc >> 1 ^ (_CASTAGNOLI if crc & 1 else 0)
    return crc


@cache
def _crc_tables() -> tuple[list[int], list[int]]:
    """What 37 steps make of each value of a word's low half, and of its high half."""
    low, high = [0], [0]
    for bit in range(16):
        for table, first in ((low, 0), (high, 16)):
            image = _shifted(1 << (first + bit), 37)
            table += [entry ^ image for entry in table]
    return low, high
