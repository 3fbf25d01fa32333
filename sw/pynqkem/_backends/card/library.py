"""The C library's CUDA calls. This mirrors pynqkem_cuda.h."""

import ctypes
from ctypes import POINTER, byref, c_char, c_int, c_size_t, c_void_p
from dataclasses import dataclass

from ..._core import native
from ..._core.catalogue import Scheme
from ..._core.errors import BackendUnavailable, DeviceError
from ..._core.handle import Handle, KemHandle

BLOCK_SIZES = (64, 128, 256)
"""Those that the tuner tries."""
DEFAULT_BLOCK = 128
PINNED, ON_CARD = 0, 1
MAX_N, MAX_POLYS = 8192, 1 << 20


class CardStruct(ctypes.Structure):
    _fields_ = (
        ("name", c_char * 256),
        ("pci_address", c_char * 32),
        ("memory_bytes", c_size_t),
        ("multiprocessors", c_int),
        ("capability", c_int),
        ("driver_version", c_int),
        ("runtime_version", c_int),
    )


_SIGNATURES: native.Signatures = {
    "pqk_cuda_describe": (c_int, [POINTER(CardStruct)]),
    "pqk_open_cuda": (c_int, [POINTER(c_void_p), c_void_p]),
    "pqk_cuda_tune": (c_int, [c_void_p, c_size_t, c_size_t]),
    "pqk_cuda_allocate": (c_int, [POINTER(c_void_p), c_size_t, c_int]),
    "pqk_cuda_free": (None, [c_void_p, c_size_t]),
    "pqk_cuda_copy": (c_int, [c_void_p, c_void_p, c_size_t]),
    "pqk_cuda_wipe": (c_int, [c_void_p, c_size_t]),
    "pqk_cuda_wait": (c_int, [c_void_p]),
    "pqk_cuda_matrix_a": (c_int, [c_void_p, c_void_p, c_size_t, c_int]),
    "pqk_cuda_matmul": (c_int, [c_void_p, c_void_p, c_void_p, c_size_t, c_size_t]),
    "pqk_cuda_ntt": (c_int, [c_void_p, c_void_p, c_size_t, c_int]),
    "pqk_cuda_cbd": (c_int, [c_void_p, c_void_p, c_size_t, c_int]),
}


def load() -> ctypes.CDLL:
    loaded = native.library()
    return loaded if loaded.pqk_open_cuda.argtypes else native.declare(loaded, _SIGNATURES)


def call(name: str, *arguments: object) -> None:
    native.check(getattr(load(), name)(*arguments))


@dataclass(frozen=True)
class Card:
    name: str
    pci_address: str
    memory_bytes: int
    multiprocessors: int
    capability: str
    """Such as "9.0"."""
    cuda_version: str
    """Of the toolkit that built the library."""

    def as_machine(self) -> dict[str, str]:
        """What a result file adds to its description of the machine."""
        return {"card": self.name, "toolkit": f"CUDA {self.cuda_version}"}


def card() -> Card:
    """The card in use. Raises ``BackendUnavailable``, saying what is missing, if there is none."""
    found = CardStruct()
    call("pqk_cuda_describe", byref(found))
    return Card(
        found.name.decode(),
        found.pci_address.decode(),
        found.memory_bytes,
        found.multiprocessors,
        f"{found.capability // 10}.{found.capability % 10}",
        f"{found.runtime_version // 1000}.{found.runtime_version % 1000 // 10}",
    )


def obstacle() -> str | None:
    try:
        card()
    except (BackendUnavailable, DeviceError, MemoryError) as error:
        return str(error)
    return None


class CudaHandle(KemHandle):
    opener = "open_cuda"

    def __init__(self, scheme: Scheme) -> None:
        load()
        super().__init__(scheme, None)


def set_block_size(handle: Handle, threads: int) -> None:
    handle.call("pqk_cuda_tune", threads, 0)
