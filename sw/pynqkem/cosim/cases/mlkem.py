"""Cases for the ML-KEM overlay."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from ..case import Case
from ..models import primitives
from ..models.engine import Engine
from ..models.mlkem import MlKem, Q
from ..packets import Kind
from . import malformed
from .requests import Named, Requests, back_to_back, each_kind, hash_shapes, no_jobs

FOURTH_BLOCK_SEEDS = {
    (Kind.KEYGEN, 2): (156, 74, 144, 33767, 37373),
    (Kind.KEYGEN, 3): (16, 33, 223, 19177, 46277),
    (Kind.KEYGEN, 4): (210, 0, 65, 26393, 13352),
    (Kind.ENCRYPT, 2): (7, 52, 108, 15165, 2762),
    (Kind.ENCRYPT, 3): (7, 108, 111, 26826, 18356),
    (Kind.ENCRYPT, 4): (7, 16, 236, 15751, 10710),
}
"""By kind and rank, d or rho as a little-endian number. In the order that the engine makes them,
the entries that need a fourth block are: the first; a middle one; the last; the two around the
first row's end; and the last two."""


def cases(random: Generator) -> Iterator[Case]:
    requests = Requests(Engine.mlkem(), random)
    return requests.cases(
        each_kind(requests),
        _long_transfers(requests),
        no_jobs(requests),
        back_to_back(requests),
        hash_shapes(requests),
        _fourth_blocks(requests),
        _edge_coefficients(requests),
        malformed.cases(requests, Kind.ENCRYPT, Kind.ENCAPS),
        malformed.cut_short(requests, Kind, 0, Kind.ENCAPS),
    )


def _long_transfers(requests: Requests) -> Named:
    """Each program at the largest rank, which fills the streams most; and eta 3."""
    for kind, params in requests.offered():
        if kind != Kind.HASH and params in (MlKem(4).params, MlKem(4, kyber=True).params):
            yield requests.many(kind, params)
    for kind in (Kind.KEYGEN, Kind.ENCAPS):
        yield requests.many(kind, MlKem(2).params)


def _fourth_blocks(requests: Requests) -> Named:
    for (kind, k), numbers in FOURTH_BLOCK_SEEDS.items():
        scheme, seeds = MlKem(k), [number.to_bytes(32, "little") for number in numbers]
        if kind == Kind.KEYGEN:
            jobs = [d + bytes([k]) for d in seeds]
        else:
            jobs = [requests.random.bytes(64 + scheme.vector_bytes) + rho for rho in seeds]
        # A matrix that ends with a fourth block is followed by one that starts with one.
        request = requests.transfer(kind, scheme.params).request([*jobs, jobs[0]])
        yield f"{requests.name(kind, scheme.params)}-fourth-block", [request]


def _edge_coefficients(requests: Requests) -> Named:
    random = requests.random
    for scheme in (MlKem(2), MlKem(4, kyber=True)):
        keys = [primitives.pack(np.full(256 * scheme.k, x), 12) for x in (0, Q - 1, Q, 4095)]
        ciphertexts = [b"\xff" * scheme.ciphertext_bytes, random.bytes(scheme.ciphertext_bytes)]
        special = {
            Kind.ENCRYPT: [random.bytes(64) + t + random.bytes(32) for t in keys],
            Kind.DECRYPT: [c + s for c in ciphertexts for s in keys],
        }
        for kind, jobs in special.items():
            request = requests.transfer(kind, scheme.params).request(jobs)
            yield f"{requests.name(kind, scheme.params)}-edge-coefficients", [request]
