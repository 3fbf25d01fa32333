"""A bitstream on the rtl backend: the circuit that its bits describe, on the simulated board."""

import os
import re
from ctypes import c_void_p
from dataclasses import dataclass, field
from pathlib import Path

import hlsflow
from xc7.errors import BitstreamError, Xc7Error

from . import native, progress
from .board import CircuitBoard
from .errors import BackendUnavailable, InvalidInput
from .formats import disk
from .vendor import bitstreams

_SIMULATOR: native.Signatures = {"xc7_circuit": (c_void_p, [])}
_VIVADO_HEADER = re.compile(rb";Version=20\d\d\.\d")


@dataclass(frozen=True)
class BitFile:
    bit: Path
    contents: bytes = field(repr=False)
    overlay: str
    family: str = "kernels"
    """Without a manifest it is the family that may serve anything, and the engine is asked."""
    source_sha256: str | None = None


def read(path: disk.PathArgument) -> BitFile:
    """A .bit or a .bit.xz. The other files of a build give its name, and are not needed."""
    bit, hwh, manifest = bitstreams.files_of(path)
    contents = bitstreams.contents(bit)
    if _VIVADO_HEADER.search(contents[: bitstreams.HEADER_BYTES]):
        raise InvalidInput(
            f"{bit} was made by Vivado, so it is for the fpga backend; rtl simulates only"
            " the bitstreams of `pynqkem build --place nextpnr`"
        )
    if not (os.path.isfile(hwh) and os.path.isfile(manifest)):  # noqa: PTH113 - never raises
        return BitFile(bit, contents, manifest.stem)
    build = bitstreams.read(bit)
    return BitFile(bit, contents, build.overlay, build.family, build.source_sha256)


def circuit_of(file: BitFile) -> Path:
    """A bitstream's first use decodes it into the cache."""
    from xc7 import decode

    def write_circuit(folder: Path) -> None:
        progress.report(f"Decoding {file.bit}")
        (folder / "circuit").write_bytes(decode.decode(file.contents))

    try:
        key = [file.contents, decode.fingerprint().encode()]
        return hlsflow.cache.entry("circuit", key, write_circuit) / "circuit"
    except BitstreamError as error:
        raise InvalidInput(f"{file.bit}: {error}") from error
    except (Xc7Error, hlsflow.FlowError) as error:
        raise BackendUnavailable(f"cannot decode {file.bit}: {error}") from error


def open_board(file: BitFile, transfer_bytes: int = 0) -> CircuitBoard:
    simulator = native.load(native.installed("xc7_circuit"), _SIMULATOR)
    return CircuitBoard(simulator.xc7_circuit(), circuit_of(file), transfer_bytes)
