"""Well-formed requests for an engine, and the cases of them that suit any family."""

import itertools
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace

from numpy.random import Generator

from ..case import Case, PacketPair
from ..models import primitives
from ..models.engine import Engine
from ..packets import CHECKED_VERSION, VERSION, Kind, Transfer
from .generators import DIGEST_WORDS, RATES

MANY_JOBS = 11
"""More than an engine has slots for, so that each is used again."""

Named = Iterable[tuple[str, list[list[int]]]]
"""The name and the requests of each case."""


@dataclass(frozen=True)
class Requests:
    engine: Engine
    random: Generator

    def offered(self) -> list[tuple[Kind, int]]:
        """Each kind and params that the engine has."""
        return [(k, params) for k in Kind for params in range(256) if self.engine.has(k, params)]

    def name(self, kind: Kind, params: int) -> str:
        if kind == Kind.HASH:
            return "hash-" + primitives.HASH_FUNCTIONS[params].replace("_", "-")
        return f"{kind.name.lower()}-{self.engine.schemes[params].name}"

    def transfer(self, kind: int, params: int = 0, message: int = 45, digest: int = 4) -> Transfer:
        """The message bytes and the digest beats count only for a hash."""
        sequence = int(self.random.integers(1, 1 << 16))
        if kind != Kind.HASH:
            message = digest = 0
        return Transfer(
            kind, params, sequence, message, digest, self.engine.family, CHECKED_VERSION
        )

    def filled(self, transfer: Transfer, jobs: int) -> list[int]:
        """Random inputs. Where q is prime, a fifth or more of their coefficients are q or more."""
        return self.in_pieces(transfer, jobs, ())[0]

    def in_pieces(self, transfer: Transfer, jobs: int, pauses: Container[int]) -> list[list[int]]:
        size = 8 * self.engine.input_beats(transfer)
        return transfer.pieces([self.random.bytes(size) for _ in range(jobs)], pauses)

    def some(self, kind: int, params: int, jobs: int) -> list[int]:
        return self.filled(self.transfer(kind, params), jobs)

    def alone(self, kind: Kind, params: int) -> tuple[str, list[list[int]]]:
        return self.name(kind, params), [self.some(kind, params, 1)]

    def many(self, kind: Kind, params: int, jobs: int = MANY_JOBS) -> tuple[str, list[list[int]]]:
        pieces = self.in_pieces(self.transfer(kind, params), jobs, pauses=(0, 3))
        return f"{self.name(kind, params)}-many", pieces

    def cases(self, *groups: Named, patience: int = Case.patience) -> Iterator[Case]:
        for name, requests in itertools.chain(*groups):
            yield Case(name, list(self._answered(iter(requests))), patience)

    def _answered(self, packets: Iterator[list[int]]) -> Iterator[PacketPair]:
        def take(pieces: list[list[int]]) -> Iterator[list[int]]:
            for packet in packets:
                pieces.append(packet)
                yield packet

        for first in packets:
            pieces = [first]
            response = self.engine.respond(first, take(pieces))
            yield from (PacketPair(piece, []) for piece in pieces[:-1])
            yield PacketPair(pieces[-1], response)


def each_kind(requests: Requests) -> Named:
    return (requests.alone(kind, params) for kind, params in requests.offered())


def no_jobs(requests: Requests) -> Named:
    """Asks for every kind and params that fit the bits an engine keeps, and for the next."""
    asked = [(kind, params) for kind in range(9) for params in range(33)]
    transfers = [requests.transfer(*pair, 0, 0) for pair in asked]
    yield "no-jobs", [transfer.request([]) for transfer in transfers]
    yield "no-jobs-version-1", [replace(each, version=VERSION).request([]) for each in transfers]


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
