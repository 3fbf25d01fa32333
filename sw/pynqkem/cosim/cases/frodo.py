"""Cases for a FrodoKEM overlay. A job with a matrix is slow, so those are few and chosen."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from ..case import Case
from ..models.engine import Engine
from ..models.frodo import SIZES, Frodo
from ..models.primitives import GENERATORS
from ..packets import Kind
from . import malformed
from .requests import Named, Requests, hash_shapes, no_jobs

# The slowest design point, with one Keccak core, takes about 520,000 cycles over a matrix.
MATRIX_PATIENCE = 700_000
_MATRIX_KINDS = (Kind.KEYGEN, Kind.ENCRYPT, Kind.ENCAPS)
# Two are in flight at once.
_MANY_MATRICES = 3


def cases(random: Generator) -> Iterator[Case]:
    requests = Requests(Engine.frodo(), random)
    yield from requests.cases(
        _without_matrix(requests),
        no_jobs(requests),
        hash_shapes(requests),
        _special_inputs(requests),
        malformed.cases(requests, Kind.HASH, Kind.DECAPS),
        malformed.cut_short(requests, (Kind.DECRYPT, Kind.DECAPS), 0, Kind.DECAPS),
    )
    yield from requests.cases(_with_matrix(requests), patience=MATRIX_PATIENCE)


def slow_cases(random: Generator) -> Iterator[Case]:
    """Each size with each kind and with each generator, in transfers that fill the streams."""
    requests = Requests(Engine.frodo(), random)
    choices = itertools.product(enumerate(SIZES), enumerate(_MATRIX_KINDS))
    transfers = (
        requests.many(kind, Frodo(n, GENERATORS[(i + j) % 3], i != j).params, _MANY_MATRICES)
        for (i, n), (j, kind) in choices
    )
    largest = requests.many(Kind.REENCRYPT, Frodo(1344, "aes").params, _MANY_MATRICES)
    cut_short = malformed.cut_short(requests, (*_MATRIX_KINDS, Kind.REENCRYPT), 0, Kind.DECAPS)
    return requests.cases(transfers, [largest], cut_short, patience=MATRIX_PATIENCE)


def _without_matrix(requests: Requests) -> Named:
    for function in range(4):
        yield requests.alone(Kind.HASH, function)
    for n, generator in zip(SIZES, GENERATORS, strict=True):
        yield requests.alone(Kind.DECRYPT, Frodo(n, generator).params)
        for salted in (True, False):
            yield requests.alone(Kind.DECAPS, Frodo(n, generator, salted).params)
    yield requests.many(Kind.DECAPS, Frodo(640, "aes").params)
    yield requests.many(Kind.DECRYPT, Frodo(1344, "aes").params, _MANY_MATRICES)


def _with_matrix(requests: Requests) -> Named:
    yield requests.alone(Kind.ENCRYPT, Frodo(640, "shake").params)
    yield requests.many(Kind.KEYGEN, Frodo(640, "aes").params, _MANY_MATRICES)
    yield requests.many(Kind.ENCAPS, Frodo(640, "trivium", salted=False).params, _MANY_MATRICES)
    yield requests.many(Kind.REENCRYPT, Frodo(640, "aes").params, 2)
    changing = [
        (Kind.ENCAPS, Frodo(1344, "shake")),
        (Kind.DECAPS, Frodo(640, "shake")),
        (Kind.KEYGEN, Frodo(976, "trivium", salted=False)),
        (Kind.DECRYPT, Frodo(1344, "trivium")),
        (Kind.ENCRYPT, Frodo(640, "aes", salted=False)),
    ]
    yield "back-to-back", [requests.some(kind, scheme.params, 1) for kind, scheme in changing]


def _special_inputs(requests: Requests) -> Named:
    random = requests.random
    for n in SIZES:
        scheme = Frodo(n, "aes")
        transfer = requests.transfer(Kind.DECRYPT, scheme.params)
        name = requests.name(Kind.DECRYPT, scheme.params)
        st = random.choice([0x7FFF, 0x8000, 0xFFFF, 0], 8 * n).astype("<u2").tobytes()
        yield f"{name}-edge-entries", [transfer.request([st + random.bytes(scheme.c_bytes)])]

        # With an St of zeros, C is decoded as it is: just below each threshold, and on it.
        step, index = 1 << scheme.entry_bits - scheme.message_bits, np.arange(64)
        c = scheme.pack(index // 2 * step + step // 2 - index % 2)
        job = bytes(len(st)) + random.bytes(scheme.c_bytes - len(c)) + c
        yield f"{name}-thresholds", [transfer.request([job])]
