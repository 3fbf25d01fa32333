"""Cases for the NTT and its inverse."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from ..case import Case, PacketPair
from ..models import primitives
from ..models.primitives import Integers
from .units import fields, to_unit

_MLKEM_SIZE = 256


def _transform(polynomial: Integers, inverse: bool) -> Integers:
    model = primitives.mlkem_ntt if len(polynomial) == _MLKEM_SIZE else primitives.newhope_ntt
    return model(polynomial, inverse=inverse)


def transforms(size: int, polynomials: Sequence[Integers], inverse: bool) -> PacketPair:
    """The polynomials back to back, through the top level whose NTT_SIZE is ``size``."""

    def pairs(x: Integers) -> list[int]:
        return fields(x[0::2], x[1::2], np.full(len(x) // 2, int(len(x) < size)))

    words = [word for x in polynomials for word in pairs(x)]
    response = [word for x in polynomials for word in pairs(_transform(x, inverse))]
    return to_unit(int(inverse), words, response)


def _extremes(n: int, q: int, inverse: bool) -> list[Integers]:
    index = np.arange(n)
    masks = [index < 0, index >= 0, index % 2 == 0, index < n // 2, index == 0, index == n - 1]
    inputs = [np.where(mask, q - 1, 0) for mask in masks]
    # The input whose output is q - 1 throughout.
    source = _transform(inputs[1], not inverse)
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
