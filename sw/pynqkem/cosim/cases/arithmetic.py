"""Cases for pointwise arithmetic, packing and compression. Units are in their top level's order."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from ..case import Case
from ..models import primitives
from ..packets import to_beats
from .units import fields, to_unit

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
        triples = {
            "edges": np.array(list(itertools.product(unreduced, repeat=3))).T,
            "random": random.integers(0, limit, (3, _RANDOM_PRODUCTS)),
        }
        for name, (a, b, c) in triples.items():
            results = fields(a * b % q, (a * b + c) % q)
            yield Case(f"q{q}-products-{name}", [to_unit(2 * index + 1, fields(a, b, c), results)])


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


def compression(random: Generator) -> Iterator[Case]:
    for unit, (q, bits) in enumerate(_ROUNDINGS):
        x, t = random.permutation(q), np.arange(q) % (1 << bits)
        results = fields(primitives.compress(x, bits, q), primitives.decompress(t, bits, q))
        yield Case(f"q{q}-{bits}-bits", [to_unit(unit, fields(x, t), results)])
