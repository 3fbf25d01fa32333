"""Cases that suit the overlays of any family."""

from ..packets import Kind
from .generators import DIGEST_WORDS, RATES
from .requests import Named, Requests


def each_kind(requests: Requests) -> Named:
    return (requests.alone(kind, params) for kind, params in requests.offered())


def no_jobs(requests: Requests) -> Named:
    """Asks for every kind and params that fit the bits an engine keeps, and for the next."""
    asked = [(kind, params) for kind in range(9) for params in range(33)]
    yield "no-jobs", [requests.transfer(*pair, 0, 0).request([]) for pair in asked]


def back_to_back(requests: Requests) -> Named:
    offered = requests.offered()
    order = requests.random.permutation(max(len(offered), 8)) % len(offered)
    mixed = [
        requests.some(kind, params, int(requests.random.integers(1, 3)))
        for kind, params in (offered[i] for i in order)
    ]
    yield "back-to-back", mixed


def hash_shapes(requests: Requests) -> Named:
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
