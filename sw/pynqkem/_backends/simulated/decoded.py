"""A bitstream on the rtl backend: the circuit that its bits describe, on the simulated board."""

from ctypes import c_void_p
from pathlib import Path

import hlsflow
from xc7 import decode
from xc7.errors import BitstreamError, Xc7Error

from ..._core import native, progress
from ..._core.errors import BackendUnavailable, InvalidInput
from ...overlays.bitstreams import BitFile
from .board import CircuitBoard

_SIMULATOR: native.Signatures = {"xc7_circuit": (c_void_p, [])}


def circuit_of(file: BitFile) -> Path:
    """A bitstream's first use decodes it into the cache."""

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
