"""From a bitstream back to a circuit, by its bits and the device database alone.

This is the check on everything that makes a bitstream, so it shares no code with any of that.
"""

import hashlib
from functools import lru_cache
from pathlib import Path

from ..tools import database
from . import circuit_file, features, packets
from .block_ram import BlockRam
from .cell import Cell, Fabric
from .device import Device
from .dsp import Dsp
from .packets import MAX_BYTES
from .processor import Processor
from .slices import Slice
from .wiring import Site, Wiring

__all__ = ["MAX_BYTES", "decode", "fingerprint"]

_MODELS: dict[str, type[Cell]] = {
    "SLICEL": Slice,
    "SLICEM": Slice,
    "FIFO18E1": BlockRam,
    "RAMB18E1": BlockRam,
    "DSP48E1": Dsp,
    "PS7": Processor,
}


def decode(bitstream: bytes) -> bytes:
    """The contents of a file for the simulator's ``open``.

    Raises `BitstreamError` if the .bit file is damaged or for another part, or if anything that
    the processor can see depends on a bit, a wire or a mode whose effect is not known.
    """
    words = packets.payload(bitstream)
    return circuit(features.read(packets.frames(words, chip()), chip()))


def circuit(configured: features.Features) -> bytes:
    processor = Processor(Fabric(Wiring(chip(), configured), _MODELS), processor_site())
    return circuit_file.write(processor.inputs(), processor.outputs)


def processor_site() -> Site:
    [tile] = (tile for tile in chip().tiles.values() if tile.type.name == "PSS2")
    [site_type] = (site_type for site_type in tile.type.sites if site_type.kind == "PS7")
    return Site(tile, site_type)


def chip() -> Device:
    return _device(database())


def fingerprint() -> str:
    """Changes when `decode` may give another result: with its source, or the database's files."""
    digest = hashlib.sha256()
    for file in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(file.read_bytes())
    for file in sorted(database().rglob("*.*")):
        status = file.stat()
        digest.update(f"{file.name} {status.st_size} {status.st_mtime_ns}\n".encode())
    return digest.hexdigest()


_device = lru_cache(maxsize=1)(Device)
