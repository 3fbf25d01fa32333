"""Post-quantum key encapsulation on a Zynq, on a simulated one, or in software.

The names in ``__all__`` are the public interface. The submodules are internal.
"""

from ._core import interrupts as _interrupts  # noqa: F401 - it must precede the slow imports

# isort: split
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from . import _moves, cuda
from ._backends.pynq.attached import Attached
from ._core.catalogue import Scheme, schemes
from ._core.errors import BackendUnavailable, DeviceError, Error, ExperimentalWarning, InvalidInput
from ._core.handle import Link, Traffic
from .files.key_files import (
    decaps_files,
    encaps_files,
    keygen_files,
    read_public_key,
    read_secret_key,
)
from .kem import KEM
from .kernels import Kernels

if not TYPE_CHECKING:
    __getattr__ = partial(_moves.lookup, __name__)

__version__ = version("pynqkem")

__all__ = [
    "KEM",
    "Attached",
    "BackendUnavailable",
    "DeviceError",
    "Error",
    "ExperimentalWarning",
    "InvalidInput",
    "Kernels",
    "Link",
    "Scheme",
    "Traffic",
    "cuda",
    "decaps_files",
    "encaps_files",
    "keygen_files",
    "read_public_key",
    "read_secret_key",
    "schemes",
]
