"""Cases for pointwise arithmetic, packing, rounding and the NTT. Units are in their top's order."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from ..case import Case, PacketPair, fields, side_by_side, to_unit
from ..models import mlkem, primitives
from ..models.primitives import Integers
from ..packets import to_beats

_MLKEM_SIZE = 256
_RANDOM_PRODUCTS = 4000
_PACKED_WIDTHS = (2, 6, 11, 24, 28)
_ROUNDINGS = ((12289, 3), (3329, 1), (3329, 4), (3329, 5), (3329, 10), (3329, 11))


def pointwise(random: Generator) -> Iterator[Case]:
    for index, q in enumerate((12289, 3329)):
        reduced = [0, 1, 2, q // 2, q // 2 + 1, q - 2, q - 1]
        every = np.arange(q)
        near_wrap = (q - every + random.integers(-1, 2, q)) % q
        pairs = {
            "edges": np.array(list(itertools.product(reduced, repeat=2))).T,
            "every-value": np.stack([every, np.where(every % 2, near_wrap, random.permutation(q))]),
        }
        for name, (a, b) in pairs.items():
            results = fields((a + b) % q, (a - b) % q, a * pow(2, -1, q) % q)
            yield Case(f"q{q}-sums-{name}", [to_unit(2 * index, fields(a, b), results)])

        limit = 1 << q.bit_length()
        unreduced = [*reduced, q, q + 1, limit - 2, limit - 1]
        operands = {
            "edges": np.array(list(itertools.product(unreduced, repeat=4))).T,
            "random": random.integers(0, limit, (4, _RANDOM_PRODUCTS)),
        }
        for name, (a, b, c, d) in operands.items():
            results = fields(a * b % q, (a * b + c) % q, (a * b + c * d) % q)
            exchange = to_unit(2 * index + 1, fields(a, b, c, d), results)
            yield Case(f"q{q}-products-{name}", [exchange])

    edges = [0, 1, mlkem.Q - 1, mlkem.Q, 4095]
    factors = {
        "edges": random.choice(edges, (2, 32, 256)),
        "random": random.integers(0, 4096, (2, 8, 256)),
    }
    for name, (f, g) in factors.items():
        yield Case(f"base-products-{name}", [_base_products(f, g)])


def _base_products(f: Integers, g: Integers) -> PacketPair:
    def quads(polynomials: Integers) -> list[int]:
        return side_by_side(polynomials.reshape(-1, 4), 12)

    numbered = [quad | i % 64 << 48 for i, quad in enumerate(quads(g))]
    words = list(itertools.chain(*zip(quads(f), numbered, strict=True)))
    return to_unit(4, words, quads(mlkem.base_multiply(f, g)))


def packing(random: Generator) -> Iterator[Case]:
    for index, width in enumerate(_PACKED_WIDTHS):
        ones = (1 << width) - 1
        # Any 64 items fill whole words, and the least that do must come out with no more input.
        least = 64 // math.gcd(64, width)
        batches = [
            random.integers(0, ones + 1, 256),
            np.full(64, ones),
            np.arange(64) % 2 * ones,
            random.integers(0, ones + 1, least),
        ]
        both = [(items.tolist(), to_beats(primitives.pack(items, width))) for items in batches]
        yield Case(f"pack-{width}", [to_unit(2 * index, items, words) for items, words in both])
        unpackings = [to_unit(2 * index + 1, words, items) for items, words in both]
        yield Case(f"unpack-{width}", unpackings)
    yield Case("pack-sized", [_pack_sized(widths, random) for widths in _widths(2, 24, random)])
    yield Case("unpack-sized", [_unpack_sized(widths, random) for widths in _widths(4, 44, random)])


def _widths(unit: int, most: int, random: Generator) -> list[list[int]]:
    """Runs that fill whole words: one for each width, and one in which it keeps changing."""
    every = range(unit, most + 1, unit)
    return [*([width] * 32 for width in every), random.permutation([*every] * 64).tolist()]


def _sized_items(widths: list[int], random: Generator) -> tuple[list[int], list[int]]:
    """An item of each width, and the words that they make."""
    items = random.integers(0, 1 << np.array(widths)).tolist()
    starts = itertools.accumulate(widths[:-1], initial=0)
    packed = sum(item << start for item, start in zip(items, starts, strict=True))
    return items, to_beats(packed.to_bytes(sum(widths) // 8, "little"))


def _pack_sized(widths: list[int], random: Generator) -> PacketPair:
    items, words = _sized_items(widths, random)
    sized = [item | width // 2 << 32 for item, width in zip(items, widths, strict=True)]
    return to_unit(2 * len(_PACKED_WIDTHS), sized, words)


def _unpack_sized(widths: list[int], random: Generator) -> PacketPair:
    items, words = _sized_items(widths, random)
    request, bits_left = [], 0
    for width in widths:
        request.append(width // 4)
        if bits_left < width:
            request.append(words.pop(0))
        bits_left = (bits_left - width) % 64
    return to_unit(2 * len(_PACKED_WIDTHS) + 1, request, items)


def compression(random: Generator) -> Iterator[Case]:
    for unit, (q, bits) in enumerate(_ROUNDINGS):
        x, t = random.permutation(q), np.arange(q) % (1 << bits)
        results = fields(primitives.compress(x, bits, q), primitives.decompress(t, bits, q))
        yield Case(f"q{q}-{bits}-bits", [to_unit(unit, fields(x, t), results)])
    # The bits of t past the width are set at random, and must be ignored.
    q = mlkem.Q
    for bits in (width for modulus, width in _ROUNDINGS if modulus == q):
        x, t = random.permutation(q), np.arange(q) % (1 << bits)
        results = fields(primitives.compress(x, bits, q), primitives.decompress(t, bits, q))
        words = fields(x, t | random.integers(0, 1 << 11, q) << bits, np.full(q, bits))
        yield Case(f"q{q}-{bits}-bits-at-run-time", [to_unit(len(_ROUNDINGS), words, results)])


def transforms(size: int, polynomials: Sequence[Integers], inverse: bool) -> PacketPair:
    """The polynomials back to back, through the top level whose NTT_SIZE is ``size``."""

    def pairs(x: Integers) -> list[int]:
        return fields(x[0::2], x[1::2], np.full(len(x) // 2, int(len(x) < size)))

    words = [word for x in polynomials for word in pairs(x)]
    response = [word for x in polynomials for word in pairs(primitives.ntt(x, inverse=inverse))]
    return to_unit(int(inverse), words, response)


def _extremes(n: int, q: int, inverse: bool) -> list[Integers]:
    index = np.arange(n)
    masks = [index < 0, index >= 0, index % 2 == 0, index < n // 2, index == 0, index == n - 1]
    inputs = [np.where(mask, q - 1, 0) for mask in masks]
    # The input whose output is q - 1 throughout.
    source = primitives.ntt(inputs[1], inverse=not inverse)
    reordered = n != _MLKEM_SIZE and not inverse
    return [*inputs, source[primitives.bit_reversed(n)] if reordered else source]


def ntt(size: int, random: Generator) -> Iterator[Case]:
    q = 3329 if size == _MLKEM_SIZE else 12289
    for inverse, way in enumerate(("forward", "inverse")):
        batches = {}
        for n in (1024, 512) if size == 1024 else (size,):
            batches[f"{n}-lone"] = [random.integers(0, q, n)]
            batches[f"{n}-random"] = [random.integers(0, q, n) for _ in range(5)]
            batches[f"{n}-extreme"] = _extremes(n, q, bool(inverse))
        if size == 1024:
            # Every order of three sizes in a row.
            sizes = [512 << int(bit) for bit in "0001011100"]
            batches["mixed-sizes"] = [random.integers(0, q, n) for n in sizes]
        for name, polynomials in batches.items():
            yield Case(f"{way}-{name}", [transforms(size, polynomials, bool(inverse))])
