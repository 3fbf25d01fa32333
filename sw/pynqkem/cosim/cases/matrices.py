"""Cases for the generators of FrodoKEM's matrix, and for the multiply-accumulate array."""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np
from numpy.random import Generator

from ..case import Case, PacketPair, side_by_side, to_unit
from ..models.primitives import GENERATORS, Integers, matrix_a
from ..packets import to_beats

MULTIPLIERS = (64, 128)
_ROWS = 8
_LARGEST = 1344
_ENTRIES = 1 << 16


def _quads(matrix: Integers) -> list[int]:
    return side_by_side(matrix.reshape(-1, 4), 16)


def generated(generator: str, seed: bytes, n: int, *, fold: int = 0) -> PacketPair:
    """``fold`` is the entries in a vector, to get only the XOR of each vector's words."""
    a = matrix_a(seed, n, generator)
    if fold:
        a = np.bitwise_xor.reduce(a.reshape(-1, fold // 4, 4), axis=1)
    words = [*to_beats(seed), n | bool(fold) << 16]
    return to_unit(GENERATORS.index(generator), words, _quads(a))


def generators(lanes: int, random: Generator) -> Iterator[Case]:
    for name in GENERATORS:
        # These end on different Keccak cores, and a row of 96 takes a second block of SHAKE128.
        yield Case(name, [generated(name, random.bytes(16), n) for n in (16, 96, 32, 48)])
        edges = [generated(name, bytes([byte]) * 16, 16) for byte in (0, 0xFF)]
        yield Case(f"{name}-edge-seeds", edges)
        # Rows and columns past 8 bits.
        yield Case(f"{name}-full-rate", [generated(name, random.bytes(16), 272, fold=lanes)])


class _Operation(IntEnum):
    LOAD = 0
    TIMES_SECRET = 1
    SECRET_TIMES = 2
    READ_PRODUCTS = 3


class Orders:
    """A request to the array that starts by loading S, and the response that it must get."""

    def __init__(self, multipliers: int, s: Integers) -> None:
        self._unit, self._s = MULTIPLIERS.index(multipliers), s
        self._tiles = multipliers // (4 * _ROWS)
        self._words: list[int] = []
        self._response: list[int] = []
        self._accumulators: dict[bool, Integers] = {}
        self._send(_Operation.LOAD, s)

    def times_secret(self, m: Integers, *, wide: bool, repeated: bool = False) -> "Orders":
        m = self._send(_Operation.TIMES_SECRET, m, wide=wide, repeated=repeated)
        self._response += _quads(m @ self._s.T)
        return self

    def secret_times(
        self, m: Integers, *, wide: bool, spare: bool = False, repeated: bool = False
    ) -> "Orders":
        m = self._send(_Operation.SECRET_TIMES, m, wide=wide, spare=spare, repeated=repeated)
        self._accumulators[spare] = self._s[:, : len(m)] @ m
        return self

    def read_products(self, *, spare: bool = False) -> "Orders":
        self._order(_Operation.READ_PRODUCTS | spare << 3, self._accumulators[spare])
        self._response += _quads(self._accumulators[spare])
        return self

    def exchange(self) -> PacketPair:
        return to_unit(self._unit, self._words, self._response)

    def _order(self, flags: int, matrix: Integers) -> None:
        self._words.append(flags | len(matrix) << 16 | matrix.shape[1] // 4 << 32)

    def _send(
        self,
        operation: _Operation,
        m: Integers,
        *,
        wide: bool = False,
        spare: bool = False,
        repeated: bool = False,
    ) -> Integers:
        """The matrix that the array gets. If it is repeated, that has each quad in every tile."""
        copies = self._tiles if repeated else 1
        seen = np.repeat(m.reshape(len(m), -1, 4), copies, axis=1).reshape(len(m), -1)
        self._order(operation | wide << 2 | spare << 3 | repeated << 4, seen)
        self._words += _quads(m)
        return seen


def _product_cases(multipliers: int, random: Generator) -> Iterator[tuple[str, list[Orders]]]:
    def some(rows: int, columns: int) -> Integers:
        return random.integers(0, _ENTRIES, (rows, columns))

    def loaded(n: int) -> Orders:
        return Orders(multipliers, some(_ROWS, n))

    for wide, width in ((True, "wide"), (False, "narrow")):
        dots = [loaded(n).times_secret(some(rows, n), wide=wide) for rows, n in ((9, 48), (5, 16))]
        yield f"times-secret-{width}", dots
        # Later products replace earlier ones. The shortest row takes two steps.
        shortest = multipliers // 4 if wide else 8
        sums = [
            loaded(48).secret_times(some(*shape), wide=wide).read_products()
            for shape in ((48, 48), (48, shortest), (1, 32))
        ]
        yield f"secret-times-{width}", sums

    # As in encryption: both sets of accumulators are full before either is read.
    largest = loaded(_LARGEST).secret_times(some(_LARGEST, 8), wide=False, spare=True)
    largest.secret_times(some(3, _LARGEST), wide=True).times_secret(some(2, _LARGEST), wide=True)
    yield "largest", [largest.read_products().read_products(spare=True)]

    s, m = (random.choice([0x7FFF, 0x8000, 0xFFFF], (rows, 32)) for rows in (_ROWS, 32))
    edges = Orders(multipliers, s).times_secret(m, wide=True).secret_times(m, wide=True)
    yield "edge-entries", [edges.read_products()]

    m = some(64, 64 * 4 * _ROWS // multipliers)
    full_rate = loaded(64).times_secret(m, wide=True, repeated=True)
    yield "full-rate", [full_rate.secret_times(m, wide=True, repeated=True).read_products()]


def products(random: Generator) -> Iterator[Case]:
    for multipliers in MULTIPLIERS:
        for name, requests in _product_cases(multipliers, random):
            yield Case(f"{name}-{multipliers}", [orders.exchange() for orders in requests])
