"""From the bytes of a .bit file to its frames, as the configuration logic reads it (UG470, ch. 5).

Only a whole, plain configuration is understood: not a compressed, encrypted or partial one.
"""

from collections.abc import Iterator

import numpy as np

from ..errors import BitstreamError
from . import checksums
from .checksums import ECC_MASK, ECC_WORD, FRAME_WORDS, Words
from .device import Device

MAX_BYTES = 8 << 20
"""A bitstream for the xc7z020 has about half as many."""

_MAGIC = bytes.fromhex("0009 0ff00ff00ff00ff000 0001")
_PART = b"7z020"
_BUS_WIDTH_AND_SYNC = bytes.fromhex("000000bb 11220044 ffffffff ffffffff aa995566")
_NOOP = 0x20000000
_MAX_PACKETS = 4096

_CRC, _FAR, _FDRI, _CMD, _CTL0, _MASK, _COR0, _IDCODE, _COR1 = 0, 1, 2, 4, 5, 6, 9, 12, 14
_WBSTAR, _TIMER, _RBCRC_SW, _CTL1 = 16, 17, 19, 24
_NULL, _WCFG, _DGHIGH, _START, _RCRC, _SWITCH, _GRESTORE, _DESYNC = 0, 1, 3, 5, 7, 9, 10, 13

# What Vivado writes by default. Other values change how the chip starts, which is not modelled.
_KNOWN_VALUES = {
    _FAR: {0, 0x03BE0000},
    _CMD: {_NULL, _WCFG, _DGHIGH, _START, _RCRC, _SWITCH, _GRESTORE, _DESYNC},
    _CTL0: {0x501},
    _MASK: {0, 0x401, 0x501},
    _COR0: {0x02003FE5},
    **{register: {0} for register in (_COR1, _WBSTAR, _TIMER, _RBCRC_SW, _CTL1)},
}
# What must happen, in this order: a register, its value if that is fixed, and the step's name.
_STEPS = (
    (_CMD, _RCRC, "reset the CRC"),
    (_COR0, None, "set the start-up options"),
    (_IDCODE, None, "name its part"),
    (_FAR, 0, "start at the first frame"),
    (_CMD, _WCFG, "enable writing"),
    (_FDRI, None, "write frames"),
    (_CRC, None, "give a CRC of its frames"),
    (_CMD, _GRESTORE, "initialise the flip-flops"),
    (_CMD, _DGHIGH, "release the interconnect"),
    (_CMD, _START, "start the fabric"),
    (_CRC, None, "give a last CRC"),
    (_CMD, _DESYNC, "end the configuration"),
)


def payload(bitstream: bytes) -> Words:
    """The words that follow the synchronisation word. This much needs no database."""
    if len(bitstream) > MAX_BYTES:
        raise BitstreamError(f"a bitstream may have at most {MAX_BYTES:,} bytes")
    if not bitstream.startswith(_MAGIC):
        raise BitstreamError("this is not a .bit file")
    at = len(_MAGIC)
    fields = {}
    for key, size_bytes in zip(b"abcde", (2, 2, 2, 2, 4), strict=True):
        start = at + 1 + size_bytes
        end = start + int.from_bytes(bitstream[at + 1 : start], "big")
        if end > len(bitstream):
            raise _damaged("it is cut short")
        if bitstream[at] != key:
            raise _damaged("its header is malformed")
        fields[chr(key)], at = bitstream[start:end], end
    if not fields["b"].removeprefix(b"xc").startswith(_PART):
        part = fields["b"].rstrip(b"\0")[:40].decode("latin-1")
        raise BitstreamError(f"the bitstream is for the part {part!a}, not the xc7z020")
    padding, found, words = fields["e"].partition(_BUS_WIDTH_AND_SYNC)
    if at != len(bitstream) or not found or padding.strip(b"\xff") or len(fields["e"]) % 4:
        raise _damaged("its data do not start and end as they should")
    if len(padding) % 4:
        raise _damaged("its words are not aligned")
    return np.frombuffer(words, ">u4").astype(np.uint32)


def frames(words: Words, device: Device) -> Words:
    """A row for each of ``device.frame_addresses``, with the ECC checked and then cleared."""
    writes = list(_writes(words))
    _check_crcs(writes)
    steps = list(_STEPS)
    data = words[:0]
    for register, values in writes:
        if not steps:
            raise _damaged("it goes on after its end")
        due, due_value, step = steps[0]
        is_due = register == due and due_value in (None, values[0])
        if register == _FDRI and is_due:
            data = values
        elif register == _FDRI or (register == _FAR and due in (_CMD, _FDRI) and not len(data)):
            raise BitstreamError(f"the bitstream does not {step} when it should")
        else:
            _check_setting(register, values, device)
        if is_due:
            steps.pop(0)
    if steps:
        raise BitstreamError(f"the bitstream does not {steps[0][2]}")
    return _checked_frames(data, device)


def _damaged(why: str) -> BitstreamError:
    return BitstreamError(f"the bitstream is damaged: {why}")


def _writes(words: Words) -> Iterator[tuple[int, Words]]:
    at, register = 0, None
    for _ in range(_MAX_PACKETS):
        if at == len(words):
            return
        header = int(words[at])
        at += 1
        if header == _NOOP:
            continue
        if header & 0xFFFC1800 == 0x30000000:  # a write of type 1
            register, count = header >> 13 & 31, header & 0x7FF
        elif header >> 27 == 0b01010 and register is not None:  # of type 2
            count = header & 0x7FFFFFF
        else:
            raise _damaged(f"{header:#010x} is not a packet that writes")
        if at + count > len(words):
            raise _damaged("a packet runs past its end")
        if count:
            yield register, words[at : at + count]
        elif register != _FDRI:  # whose count follows in a packet of type 2
            raise _damaged("a packet writes nothing")
        at += count
    raise BitstreamError(f"a bitstream may have at most {_MAX_PACKETS} packets: is it compressed?")


def _check_crcs(writes: list[tuple[int, Words]]) -> None:
    start = 0
    for end, (register, values) in enumerate(writes):
        if register == _CRC:
            covered = writes[start:end] or [(0, np.zeros(1, np.uint32))]
            registers = np.concatenate([np.full_like(data, to) for to, data in covered])
            if checksums.crc(registers, np.concatenate([data for _, data in covered])) != values[0]:
                raise _damaged("its CRC is wrong")
        if register == _CRC or (register == _CMD and values[0] == _RCRC):
            start = end + 1


def _check_setting(register: int, values: Words, device: Device) -> None:
    value = int(values[0])
    if register == _IDCODE and value & 0x0FFFFFFF != device.idcode:  # the rest is the revision
        raise BitstreamError(
            f"the bitstream is for the part with IDCODE {value:#010x}, not the xc7z020"
        )
    known = register in (_CRC, _IDCODE) or value in _KNOWN_VALUES.get(register, ())
    if len(values) > 1 or not known:
        raise BitstreamError(
            f"the bitstream writes {value:#010x} to configuration register {register}, "
            "which is not modelled"
        )


def _checked_frames(data: Words, device: Device) -> Words:
    addresses = device.frame_addresses
    if len(data) != len(addresses) * FRAME_WORDS:
        raise BitstreamError("the bitstream does not write every frame of the xc7z020 once")
    rows = data.reshape(-1, FRAME_WORDS).copy()
    wrong = np.flatnonzero(checksums.ecc(rows) != rows[:, ECC_WORD] & ECC_MASK)
    if len(wrong):
        raise _damaged(f"the ECC of frame {wrong[0]} is wrong")
    rows[:, ECC_WORD] &= ~np.uint32(ECC_MASK)
    return rows
