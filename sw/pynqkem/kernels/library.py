"""The single kernels of the C library. This mirrors pynqkem_kernels.h."""

from ctypes import POINTER, c_int, c_size_t, c_uint, c_void_p
from dataclasses import dataclass

from .._backends import BACKENDS
from .._backends.backend import KERNELS, Opening, OverlayChoice
from .._core import native
from .._core.handle import Board, Handle

FAMILY = KERNELS
TRANSFER_BYTES = 4 << 20
MAX_N = 1344
MAX_SOFTWARE_N = 8192
MAX_S = 15
MAX_NONCE = 254

GENERATORS = {"aes": 0, "shake": 1, "trivium": 2}
HASHES = {"shake128": 0, "shake256": 1, "sha3_256": 2, "sha3_512": 3}


@dataclass(frozen=True)
class Ring:
    number: int
    n: int
    q: int


RINGS = {
    "newhope512": Ring(0, 512, 12289),
    "newhope1024": Ring(1, 1024, 12289),
    "mlkem": Ring(2, 256, 3329),
}

# After the pqk_kernels and the output.
_ARGUMENTS = {
    "matrix_a": [c_void_p, c_size_t, c_int],
    "matmul": [c_void_p, c_void_p, c_size_t, c_size_t],
    "a_times_s": [c_void_p, c_void_p, c_size_t, c_int],
    "s_times_a": [c_void_p, c_void_p, c_size_t, c_int],
    "ntt": [c_void_p, c_size_t, c_int],
    "intt": [c_void_p, c_size_t, c_int],
    "newhope_a": [c_void_p, c_int, c_int],
    "newhope_noise": [c_void_p, c_uint, c_int, c_int],
    "cbd": [c_void_p, c_size_t, c_uint],
    "hash": [c_size_t, c_void_p, c_size_t, c_size_t, c_int],
}

_SIGNATURES: native.Signatures = {
    "pqk_kernels_open_cpu": (c_int, [POINTER(c_void_p)]),
    "pqk_kernels_open_device": (c_int, [POINTER(c_void_p), c_void_p]),
    "pqk_kernels_open_shared": (c_int, [POINTER(c_void_p), c_void_p, c_void_p]),
    "pqk_kernels_link_of": (native.LinkStruct, [c_void_p]),
    "pqk_kernels_self_test": (c_int, [c_void_p]),
    "pqk_kernels_close": (None, [c_void_p]),
    "pqk_kernels_traffic_so_far": (native.TrafficStruct, [c_void_p]),
    **{
        f"pqk_kernels_{name}": (c_int, [c_void_p, c_void_p, *arguments])
        for name, arguments in _ARGUMENTS.items()
    },
}


class KernelsHandle(Handle):
    noun, prefix = "Kernels object", "pqk_kernels_"

    def __init__(self, board: Board | None) -> None:
        native.declare(native.library(), _SIGNATURES)
        super().__init__(board)


def open_handle(backend: str, overlay: OverlayChoice | None) -> tuple[Handle, str | None]:
    """The kernels on a resolved backend, and the name of the overlay that has them."""
    return BACKENDS[backend].open(Opening(None, KernelsHandle, TRANSFER_BYTES), overlay)
