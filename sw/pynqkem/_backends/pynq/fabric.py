"""Programming and clocking the fabric through PYNQ, and telling what it holds."""

import hashlib
import importlib
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ..._core.errors import BackendUnavailable, Error, InvalidInput
from ...overlays import bitstreams
from ...overlays.bitstreams import Bitstream
from .notes import Notes

CLOCK_TOLERANCE_MHZ = 0.001  # for rounding; a crystal is off by more
# FPGA0_CLK_CTRL of a Zynq-7000, and PL0_REF_CTRL of a ZynqMP.
_CLOCK_REGISTERS = {"armv7l": 0xF800_0170, "aarch64": 0xFF5E_00C0}

_opening = threading.Lock()
_last_load: dict[str, str] = {}
"""The SHA-256 of the bitstream that this process loaded last, by the identity that it got."""


@contextmanager
def reporting(task: str) -> Iterator[None]:
    """PYNQ and its parsers raise errors of many kinds."""
    try:
        yield
    except Error:
        raise
    except Exception as error:
        said = " ".join(str(error).split()) or type(error).__name__
        raise BackendUnavailable(f"PYNQ could not {task}: {said}; try `pynqkem doctor`") from error


def _import_pynq() -> Any:
    import asyncio

    pynq = importlib.import_module("pynq")
    if not hasattr(pynq.Device, "_active_device"):
        # PYNQ's devices ask for an event loop, which only the main thread has unasked.
        try:
            asyncio.get_event_loop()
        except RuntimeError:
            asyncio.set_event_loop(asyncio.new_event_loop())
    return pynq


class Fabric:
    """Call its methods within a turn."""

    def __init__(self) -> None:
        with _opening, reporting("open the board"):
            self.pynq = pynq = _import_pynq()
            self._device = pynq.Device.active_device
            self._clock_register = pynq.MMIO(_CLOCK_REGISTERS[pynq.ps.CPU_ARCH])
            self._notes = Notes(pynq)

    def fingerprint(self) -> tuple[object, int]:
        """Changes when anyone loads a design through PYNQ, or sets the clock. It needs no turn."""
        # MMIO.read would take as long as a whole encapsulation.
        return (self._notes.stamp(), self._own_load()), self._clock_register.array[0]

    def _own_load(self) -> str:
        """The time at which this process last programmed the fabric; empty if it has not."""
        return str(getattr(self._device, "timestamp", ""))

    def identity(self) -> str:
        """The SHA-1 of the bitstream; where PYNQ has no note, the time of this process's load."""
        return self._notes.field("bitfile_hash") or self._own_load()

    def holds(self, bitstream: Bitstream) -> bool:
        identity = self.identity()
        if _last_load.get(identity) == bitstream.bitstream_sha256:
            return True
        digest = hashlib.sha1(_contents(bitstream), usedforsecurity=False).hexdigest()
        return identity == digest and self._notes.are_of_this_boot()

    def addresses(self) -> dict[str, int]:
        """Of each block in the design that PYNQ loaded since the boot; empty if none is known.

        PL.ip_dict may be of a design from before the boot, of one that another process has
        replaced, or of one that was only read.
        """
        is_noted, has_loaded = self._notes.are_of_this_boot(), bool(self._own_load())
        if not (is_noted or has_loaded):
            return {}
        with reporting("describe the loaded design"):
            blocks = self._notes.blocks()
            if blocks is None and has_loaded:
                is_latest = self._notes.field("bitfile_name") == self._device.bitfile_name
                blocks = self._device.ip_dict if is_latest or not is_noted else None
            return _addresses(blocks or {})

    def load(self, bitstream: Bitstream) -> None:
        _contents(bitstream)
        with reporting(f"load {bitstream.bit}"):
            self.pynq.PL.reset()  # Or PYNQ may serve an older design's cached description.
            overlay = self.pynq.Overlay(
                str(bitstreams.unpacked(bitstream).bit.absolute()), download=False
            )
            found = _addresses(overlay.ip_dict)
            wanted = {"dma": bitstream.dma_base, "engine_reset": bitstream.reset_base}
            for name, address in wanted.items():
                # An access that nothing answers can hang a ZynqMP.
                if found.get(name) != address:
                    raise BackendUnavailable(
                        f"{bitstream.hwh} has no block `{name}` at {address:#x}, where its manifest"
                        " expects one; copy all three files from one build"
                    )
            overlay.download()
        _last_load.clear()
        _last_load[self.identity()] = bitstream.bitstream_sha256

    def clock_mhz(self) -> float:
        with reporting("read the clock"):
            return float(self.pynq.Clocks.fclk0_mhz)

    def set_clock(self, timed_mhz: float) -> float:
        """The fastest clock up to the timed one, as read back.

        A load leaves the .hwh's divisors on a PLL of maybe another rate, and PYNQ rounds a
        request to the nearest rate, which may be higher.
        """
        for percent in range(100, 50, -1):
            with reporting("set the clock"), warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Setting frequency")
                self.pynq.Clocks.fclk0_mhz = timed_mhz * percent / 100
            if (actual := self.clock_mhz()) <= timed_mhz + CLOCK_TOLERANCE_MHZ:
                return actual
        raise BackendUnavailable(
            f"the fabric's clock stays at {actual:g} MHz, above the {timed_mhz:g} MHz at which the"
            " design met timing"
        )


def _addresses(blocks: Any) -> dict[str, int]:
    return {name: block["phys_addr"] for name, block in blocks.items() if "phys_addr" in block}


def _contents(bitstream: Bitstream) -> bytes:
    with suppress(InvalidInput):
        contents = bitstreams.contents(bitstream.bit)
        if hashlib.sha256(contents).hexdigest() == bitstream.bitstream_sha256:
            return contents
    raise BackendUnavailable(f"{bitstream.bit} has changed since it was opened; open it again")
