"""Cases for a NewHope overlay."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from ..case import Case
from ..models import primitives
from ..models.engine import Engine, scheme_of
from ..models.newhope import Q
from ..models.primitives import Integers
from ..packets import NEWHOPE_1024, NEWHOPE_CCA, NEWHOPE_TRIVIUM, Kind
from . import malformed
from .generators import DIGEST_WORDS, RATES
from .requests import Named, Requests

SECOND_BLOCK_SEED = (874_363).to_bytes(32, "little")
"""GenA's first stream keeps only 63 candidates of its first block, as about 3 in 10^8 do."""

# More than the engine has slots for, so that each is used again.
_MANY_JOBS = 11


def cases(engine: Engine, random: Generator) -> Iterator[Case]:
    requests = Requests(engine, random)
    for make in (_each_kind, _back_to_back, _hash_shapes, _special_inputs, malformed.cases):
        for name, packets in make(requests):
            yield requests.case(name, packets)


def _name(kind: Kind, params: int) -> str:
    if kind == Kind.HASH:
        return "hash-" + primitives.HASH_FUNCTIONS[params].replace("_", "-")
    scheme = scheme_of(params)
    variant = f"{'cca' if scheme.cca else 'cpa'}{'-trivium' if scheme.trivium else ''}"
    return f"{kind.name.lower()}-{scheme.n}-{variant}"


def _each_kind(requests: Requests) -> Named:
    for kind, params in requests.offered():
        yield _name(kind, params), [requests.some(kind, params, 1)]
    # Each program; the largest size, which fills the streams most; and the smallest.
    largest = NEWHOPE_1024 if requests.engine.max_n == 1024 else 0
    for kind, params in requests.offered():
        own_program = kind in (Kind.KEYGEN, Kind.ENCAPS, Kind.DECAPS)
        chosen = [largest, largest | NEWHOPE_CCA] if own_program else [largest]
        if params in chosen or (kind == Kind.ENCRYPT and params in (0, NEWHOPE_TRIVIUM)):
            yield f"{_name(kind, params)}-many", [requests.some(kind, params, _MANY_JOBS)]
    asked = [(kind, params) for kind in range(9) for params in range(9)]
    yield "no-jobs", [requests.transfer(*pair, 0, 0).request([]) for pair in asked]


def _back_to_back(requests: Requests) -> Named:
    offered = requests.offered()
    order = requests.random.permutation(max(len(offered), 8)) % len(offered)
    mixed = [
        requests.some(kind, params, int(requests.random.integers(1, 3)))
        for kind, params in (offered[i] for i in order)
    ]
    yield "back-to-back", mixed


def _hash_shapes(requests: Requests) -> Named:
    if not requests.engine.has(Kind.HASH, 0):
        return

    def hashes(function: int, message: int, digest: int, jobs: int) -> list[int]:
        return requests.filled(requests.transfer(Kind.HASH, function, message, digest), jobs)

    lengths = [
        hashes(function, length, DIGEST_WORDS[function], 2)
        for function, rate in enumerate(RATES)
        for length in (0, 1, 7, 8, 9, rate - 1, rate, rate + 1, 2 * rate)
    ]
    yield "hash-lengths", lengths
    # Hashes overlap only while their digests are short.
    yield "hash-digests", [hashes(0, 32, beats, 6) for beats in (1, 8, 9, 21, 22, 300)]
    yield "hash-long-messages", [hashes(1, 5001, 4, 5)]


def _special_inputs(requests: Requests) -> Named:
    random = requests.random
    for kind, params in requests.offered():
        if kind not in (Kind.ENCRYPT, Kind.DECRYPT) or params not in (0, NEWHOPE_1024):
            continue
        name, n = _name(kind, params), scheme_of(params).n
        edges = [primitives.pack(np.full(n, x), 14) for x in (0, Q - 1, Q, (1 << 14) - 1)]
        if kind == Kind.ENCRYPT:
            rare = random.bytes(64 + len(edges[0])) + SECOND_BLOCK_SEED
            ordinary = random.bytes(len(rare))
            special = {
                "edge-coefficients": [random.bytes(64) + b + random.bytes(32) for b in edges],
                "second-block": [rare, ordinary, rare],
            }
        else:
            special = {
                "edge-coefficients": [u + random.bytes(3 * n // 8) + u for u in edges],
                "thresholds": [near_threshold(n, random.integers(-1, 2, 256), random)],
            }
        for what, inputs in special.items():
            yield f"{name}-{what}", [requests.transfer(kind, params).request(inputs)]


def near_threshold(n: int, offsets: Integers, random: Generator) -> bytes:
    """A decryption in which each message bit's sum of distances is its threshold plus an offset."""
    copies = n // 256
    sums = (Q if n == 1024 else Q // 2) + offsets
    # Shares of about a quarter of q, moved in pairs by as much as keeps them within 0..q/2.
    moved = random.integers(-3000, 3001, (copies // 2, 256))
    distances = Q // 4 + np.concatenate([moved, -moved])
    distances[0] += sums - distances.sum(axis=0)
    x = Q // 2 + random.choice([-1, 1], n) * distances.ravel()
    v = random.integers(0, 8, n)
    # With a key of ones, the product is the inverse transform of u.
    product = (x + primitives.decompress(v, 3, Q)) % Q
    u = primitives.newhope_ntt(product[primitives.bit_reversed(n)])
    key = np.ones(n, np.int64)
    return primitives.pack(u, 14) + primitives.pack(v, 3) + primitives.pack(key, 14)
