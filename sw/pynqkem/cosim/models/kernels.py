"""A model of the engine of single kernels, as hls/common/kernel_jobs.h lists its jobs."""

from dataclasses import dataclass

import numpy as np

from ..packets import Family, KernelKind, Transfer
from . import primitives
from .engine import Engine
from .newhope import NewHope
from .primitives import GENERATORS, Integers, matrix_a

LEFT, INVERSE, UNIFORM = 1, 4, 4
RING_SIZES = (512, 1024, 256)
MAX_N, MAX_ROWS, MAX_SAMPLES = 1344, 128, 16384

PARAMS = {
    KernelKind.HASH: (0, 1, 2, 3),
    KernelKind.MATRIX: (0, 4, 8),
    KernelKind.MATMUL: (0,),
    KernelKind.PRODUCT: (0, 1, 4, 5, 8, 9),
    KernelKind.TRANSFORM: (0, 1, 2, 4, 5, 6),
    KernelKind.BINOMIAL: (2, 3, 8),
    KernelKind.SAMPLE: tuple(range(8)),
}
_NONE, _MATRIX_SIZES = range(1), range(16, MAX_N + 1, 16)
# The rows and the columns that each kind takes.
_SHAPES = {
    KernelKind.MATRIX: (_NONE, _MATRIX_SIZES),
    KernelKind.MATMUL: (range(1, MAX_ROWS + 1), range(4, MAX_N + 1, 4)),
    KernelKind.PRODUCT: (_NONE, _MATRIX_SIZES),
    KernelKind.TRANSFORM: (_NONE, _NONE),
    KernelKind.BINOMIAL: (_NONE, range(32, MAX_SAMPLES + 1, 32)),
    KernelKind.SAMPLE: (_NONE, _NONE),
}


def _entries(data: bytes) -> Integers:
    return np.frombuffer(data, "<u2").astype(np.int64)


@dataclass(frozen=True)
class _Job:
    """Each method takes a job's input and gives its entries."""

    params: int
    n: int

    def matrix(self, seed: bytes) -> Integers:
        return matrix_a(seed, self.n, GENERATORS[self.params // 4])

    def matmul(self, data: bytes) -> Integers:
        rows = _entries(data).reshape(-1, self.n)
        return rows[8:] @ rows[:8].T

    def product(self, data: bytes) -> Integers:
        a, st = self.matrix(data[:16]), _entries(data[16:]).reshape(8, self.n)
        return st @ a if self.params & LEFT else a @ st.T

    def transform(self, data: bytes) -> Integers:
        return primitives.ntt(_entries(data), inverse=bool(self.params & INVERSE))

    def binomial(self, data: bytes) -> Integers:
        return primitives.binomial(data, self.params)

    def sample(self, data: bytes) -> Integers:
        scheme = NewHope(RING_SIZES[self.params & 1], trivium=bool(self.params & 2))
        if self.params & UNIFORM:
            return scheme.public_polynomial(data[:32])
        return scheme.noise(data[:32], data[32])


class KernelEngine(Engine):
    """A transfer's rows are its ``digest_beats``, and its columns its ``message_bytes``."""

    def __init__(self) -> None:
        super().__init__(Family.KERNELS, {})

    def has(self, kind: int, params: int) -> bool:
        return kind in PARAMS and params in PARAMS[KernelKind(kind)]

    def input_bytes(self, transfer: Transfer) -> int:
        rows, n, params = transfer.digest_beats, transfer.message_bytes, transfer.params
        if transfer.kind == KernelKind.TRANSFORM:
            return 2 * RING_SIZES[params & ~INVERSE]
        return {
            KernelKind.HASH: n,
            KernelKind.MATRIX: 16,
            KernelKind.MATMUL: 2 * (8 + rows) * n,
            KernelKind.PRODUCT: 16 + 2 * 8 * n,
            KernelKind.BINOMIAL: n * params // 4,
            KernelKind.SAMPLE: 33,
        }[KernelKind(transfer.kind)]

    def _has_shape(self, transfer: Transfer, jobs: int) -> bool:
        if jobs == 0:
            return True
        if transfer.kind == KernelKind.HASH:
            return super()._has_shape(transfer, jobs)
        rows, columns = _SHAPES[KernelKind(transfer.kind)]
        return transfer.digest_beats in rows and transfer.message_bytes in columns

    def _run_job(self, transfer: Transfer, data: bytes) -> bytes:
        if transfer.kind == KernelKind.HASH:
            return super()._run_job(transfer, data)
        job = _Job(transfer.params, transfer.message_bytes)
        entries: Integers = getattr(job, KernelKind(transfer.kind).name.lower())(data)
        return entries.astype("<u2").tobytes()
