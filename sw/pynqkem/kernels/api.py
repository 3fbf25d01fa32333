"""The Kernels class."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _backends
from .._backends import OverlayChoice
from .._core import names
from .._core.errors import InvalidInput
from ..inputs import Bytes, BytesLike
from ..opened import Opened
from . import library, operands
from .library import GENERATORS, HASHES, MAX_N, MAX_S, RINGS
from .operands import Integers, allocate, staged

Entries = NDArray[np.uint16]
Samples = NDArray[np.int16]

_NBAR = 8
_UNIT_ENTRIES = 512
"""The entries or bytes that make a unit of work, as a backend's chunk_units counts it."""


class Kernels(Opened):
    """The steps of the schemes one by one, on NumPy arrays.

    Operands may be lists or arrays of any integer dtype, and are never changed. Threads may share
    a Kernels object, and take turns.

    Parameters
    ----------
    backend : str
        As for ``KEM``.
    overlay : str, path or Attached, optional
        As for ``KEM``, but of the family ``kernels``. The default is the built-in one.

    Raises
    ------
    InvalidInput
        A name is unknown, or an operand has the wrong type, shape or range.
    BackendUnavailable
        The backend cannot run here, or the overlay has no single kernels.
    DeviceError
        The device failed. The next call starts afresh.
    """

    def __init__(self, backend: str = "auto", *, overlay: OverlayChoice | None = None) -> None:
        resolved = _backends.resolve(backend, overlay, [library.FAMILY])
        super().__init__(resolved, *library.open_handle(resolved, overlay))

    def matrix_a(self, seed: BytesLike, n: int, generator: str = "aes") -> Entries:
        """FrodoKEM's public n x n matrix from a seed of 16 bytes, with all 16 bits of each entry.

        ``generator`` is ``"aes"``, ``"shake"`` or ``"trivium"``. n is at most 1,344 in the fabric
        and 8,192 on ``cpu``.
        """
        key, side = operands.seed(seed, 16), operands.number(n, "n")
        has_fabric = _backends.BACKENDS[self._backend].has_fabric
        if side > (MAX_N if has_fabric else library.MAX_SOFTWARE_N):
            limits = f"{MAX_N} in the fabric and {library.MAX_SOFTWARE_N} on cpu"
            raise InvalidInput(f"n is at most {limits}, got {side}")
        a = allocate((side, side), np.uint16)
        self._call("matrix_a", a, key, side, _generator(generator))
        return a

    def matmul(self, a: ArrayLike, s: ArrayLike) -> Entries:
        """``a @ s`` mod 2^16, for ``a`` (rows x n, or a row) and ``s`` (n x 8, within -15..15)."""
        left, right = operands.integers(a, "a"), _small_matrix(s, n_by_8=True)
        n = len(right)
        if left.shape == (0,) and n:
            left = left.reshape(0, n)
        if left.shape[-1] != n:
            raise InvalidInput(f"a has {left.shape[-1]} columns, but s has {n} rows")
        operands.require_within(left, "a", 0, 0xFFFF, "; reduce it with % 65536")

        rows = np.atleast_2d(left)
        product = allocate((len(rows), _NBAR), np.uint16)
        for chunk in self._chunks(len(rows), min(n, MAX_N)):
            part = np.empty_like(product[chunk])
            for band in self._chunks(n, len(part), MAX_N):
                block = staged(rows[chunk, band], np.uint16)
                self._call("matmul", part, block, staged(right[band], np.int16), *block.shape)
                product[chunk] += part
        return product.reshape(*left.shape[:-1], _NBAR)

    def a_times_s(self, seed: BytesLike, s: ArrayLike, generator: str = "aes") -> Entries:
        """``matrix_a(seed, n) @ s`` mod 2^16 for ``s`` (n x 8), with an A that is never stored.

        n is a multiple of 16 up to 1,344.
        """
        return self._fused("a_times_s", seed, _small_matrix(s, n_by_8=True), generator)

    def s_times_a(self, seed: BytesLike, s: ArrayLike, generator: str = "aes") -> Entries:
        """``s @ matrix_a(seed, n)`` mod 2^16 for ``s`` (8 x n); see ``a_times_s``."""
        return self._fused("s_times_a", seed, _small_matrix(s, n_by_8=False), generator)

    def ntt(self, polys: ArrayLike, ring: str = "newhope512", *, natural: bool = False) -> Entries:
        """The scheme's forward transform of one polynomial, or of each row, all within 0..q-1.

        ``ring`` is ``"newhope512"``, ``"newhope1024"`` or ``"mlkem"``. NewHope's specification
        reads the coefficients as if they were in bit-reversed order, so that ``intt`` gives them
        back permuted. With ``natural`` they are read in their own order, as ML-KEM's always are.
        """
        return self._transform("ntt", polys, ring, reorder=natural)

    def intt(self, polys: ArrayLike, ring: str = "newhope512") -> Entries:
        """The scheme's inverse transform, which gives coefficients in natural order."""
        return self._transform("intt", polys, ring, reorder=False)

    def cbd(self, data: BytesLike | ArrayLike, eta: int = 8) -> Samples:
        """Centred binomial samples from a string of bytes, or from each row; ``eta`` is 2, 3 or 8.

        A sample is the ones among ``eta`` bits, less those among the next ``eta``.
        """
        strings, bits = operands.byte_rows(data, "data"), 2 * operands.number(eta, "eta")
        if eta not in (2, 3, 8):
            raise InvalidInput(f"eta must be 2, 3 or 8, got {eta}")
        count, spare = divmod(8 * strings.shape[-1], bits)
        if spare:
            raise InvalidInput(
                f"with eta = {eta}, the data must have a multiple of {3 if eta == 3 else 2} bytes"
                f" to give whole samples, got {strings.shape[-1]}"
            )
        samples = allocate((*strings.shape[:-1], count), np.int16)
        source, target = strings.reshape(-1), samples.reshape(-1)
        for chunk in self._chunks(len(target), 1):
            part = staged(source[chunk.start * bits // 8 : chunk.stop * bits // 8], np.uint8)
            self._call("cbd", target[chunk], part, len(part), bits // 2)
        return samples

    def newhope_a(
        self, seed: BytesLike, ring: str = "newhope512", generator: str = "shake"
    ) -> Entries:
        """NewHope's public polynomial from a seed of 32 bytes, by ``"shake"`` or ``"trivium"``."""
        found, number = _newhope_sampler(ring, generator)
        poly = allocate((found.n,), np.uint16)
        self._call("newhope_a", poly, operands.seed(seed, 32), found.number, number)
        return poly

    def newhope_noise(
        self, seed: BytesLike, nonce: int = 0, ring: str = "newhope512", generator: str = "shake"
    ) -> Samples:
        """NewHope's noise, within -8..8, from a seed of 32 bytes and a nonce up to 254."""
        found, number = _newhope_sampler(ring, generator)
        key, byte = operands.seed(seed, 32), operands.number(nonce, "the nonce", library.MAX_NONCE)
        poly = allocate((found.n,), np.int16)
        self._call("newhope_noise", poly, key, byte, found.number, number)
        return poly

    def shake128(self, data: BytesLike | ArrayLike, length: int) -> Bytes:
        """``length`` bytes from one message, or from each row of an array or a list of bytes."""
        return self._hash("shake128", data, operands.number(length, "the length"))

    def shake256(self, data: BytesLike | ArrayLike, length: int) -> Bytes:
        """As ``shake128``."""
        return self._hash("shake256", data, operands.number(length, "the length"))

    def sha3_256(self, data: BytesLike | ArrayLike) -> Bytes:
        """The 32 bytes of one message's digest, or of each row's."""
        return self._hash("sha3_256", data, 32)

    def sha3_512(self, data: BytesLike | ArrayLike) -> Bytes:
        """The 64 bytes of one message's digest, or of each row's."""
        return self._hash("sha3_512", data, 64)

    def __repr__(self) -> str:
        return f"Kernels(backend={self._backend!r})"

    def _call(self, kernel: str, *arguments: Integers | int) -> None:
        self._handle.call(f"pqk_kernels_{kernel}", *arguments)

    def _chunks(self, count: int, weight: int, unit: int = 1) -> Iterator[slice]:
        """Cuts items of ``weight`` entries each into calls, between which Ctrl-C is answered."""
        self._handle.require_open()
        entries = _backends.BACKENDS[self._backend].chunk_units * _UNIT_ENTRIES
        step = max(1, entries // max(1, weight * unit)) * unit
        return (slice(start, min(start + step, count)) for start in range(0, count, step))

    def _fused(self, kernel: str, seed: BytesLike, s: Integers, generator: str) -> Entries:
        product = allocate(s.shape, np.uint16)
        key, n = operands.seed(seed, 16), s.size // _NBAR
        self._call(kernel, product, key, staged(s, np.int16), n, _generator(generator))
        return product

    def _transform(self, kernel: str, polys: ArrayLike, ring: str, *, reorder: bool) -> Entries:
        name = names.match(ring, RINGS, "ring")
        found, given = RINGS[name], operands.integers(polys, "polys")
        if given.shape == (0,):
            given = given.reshape(0, found.n)
        if given.shape[-1] != found.n:
            raise InvalidInput(
                f"a polynomial of the ring {name} has {found.n} coefficients, but polys has the"
                f" shape {given.shape}"
            )
        operands.require_within(given, "polys", 0, found.q - 1, f"; reduce it with % {found.q}")

        order = _bit_reversal(found.n) if reorder and name != "mlkem" else slice(None)
        result = allocate(given.shape, np.uint16)
        source, target = np.atleast_2d(given, result)
        for chunk in self._chunks(len(source), found.n):
            part = staged(source[chunk, order], np.uint16)
            self._call(kernel, target[chunk], part, len(part), found.number)
        return result

    def _hash(self, function: str, data: object, length: int) -> Bytes:
        self._handle.require_open()
        if isinstance(data, list | tuple) and operands.is_list_of_bytes(data):
            # The messages of one run of jobs have one length.
            by_length: dict[int, list[int]] = {}
            for row, message in enumerate(data):
                by_length.setdefault(len(message), []).append(row)
            digests = allocate((len(data), length), np.uint8)
            for rows in by_length.values():
                alike = operands.byte_rows([data[row] for row in rows], "data")
                digests[rows] = self._hash(function, alike, length)
            return digests

        messages = operands.byte_rows(data, "data")
        digests = allocate((*messages.shape[:-1], length), np.uint8)
        source, target = np.atleast_2d(messages, digests)
        size, permutation = source.shape[1], 200
        for chunk in self._chunks(len(source), size + length + permutation):
            part = staged(source[chunk], np.uint8)
            self._call("hash", target[chunk], length, part, size, len(part), HASHES[function])
        return digests


def _generator(name: str) -> int:
    return GENERATORS[names.match(name, GENERATORS, "generator")]


def _newhope_sampler(ring: str, generator: str) -> tuple[library.Ring, int]:
    found = RINGS[names.match(ring, ["newhope512", "newhope1024"], "ring of NewHope")]
    return found, _generator(names.match(generator, ["shake", "trivium"], "generator of NewHope"))


def _small_matrix(s: ArrayLike, *, n_by_8: bool) -> Integers:
    matrix = operands.integers(s, "s")
    if matrix.ndim != 2 or matrix.shape[n_by_8] != _NBAR:
        expected = "(n, 8)" if n_by_8 else "(8, n)"
        raise InvalidInput(f"s must have the shape {expected}, got {matrix.shape}")
    operands.require_within(matrix, "s", -MAX_S, MAX_S)
    return matrix


def _bit_reversal(n: int) -> NDArray[np.intp]:
    """Reversing the axes of a 2 x 2 x ... array reverses the bits of its flat indices."""
    return np.arange(n).reshape([2] * (n.bit_length() - 1)).T.ravel()
