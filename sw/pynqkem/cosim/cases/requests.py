"""Well-formed requests for an engine, from which its cases are made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from numpy.random import Generator

from ..case import Case, Exchange
from ..models.engine import Engine, input_bytes
from ..packets import Kind, Transfer

Named = Iterator[tuple[str, list[list[int]]]]
"""The name and the requests of each case."""


@dataclass(frozen=True)
class Requests:
    engine: Engine
    random: Generator

    def offered(self) -> list[tuple[Kind, int]]:
        """Each kind and params that the engine has."""
        return [(k, params) for k in Kind for params in range(8) if self.engine.has(k, params)]

    def transfer(self, kind: int, params: int = 0, message: int = 45, digest: int = 4) -> Transfer:
        """The message bytes and the digest beats count only for a hash."""
        sequence = int(self.random.integers(1, 1 << 16))
        shape = (message, digest) if kind == Kind.HASH else (0, 0)
        return Transfer(kind, params, sequence, *shape)

    def filled(self, transfer: Transfer, jobs: int) -> list[int]:
        """Random inputs. A quarter of their coefficients are q or more."""
        return transfer.request([self.random.bytes(input_bytes(transfer)) for _ in range(jobs)])

    def some(self, kind: int, params: int, jobs: int) -> list[int]:
        return self.filled(self.transfer(kind, params), jobs)

    def case(self, name: str, requests: Sequence[list[int]]) -> Case:
        return Case(name, [Exchange(each, self.engine.respond(each)) for each in requests])
