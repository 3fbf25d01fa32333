"""The 2023 draft of FIPS 203, whose vectors are still about and match no scheme of ours.

The standard added the rank to the hash of the key's seed, and changed no other result. So the
draft has Kyber's keygen with ML-KEM's encaps and decaps. Its text also swapped the indices of the
matrix, but NIST withdrew that in October 2023.
"""

from functools import partial
from typing import Any

from .._core.catalogue import Scheme, find_scheme
from ..inputs import Bytes
from ..kem import KEM
from .digests import Coins, coins

NOTE = "It matches the 2023 draft of FIPS 203 (ML-KEM-ipd), whose keygen the standard changed."


def standard_of(scheme: Scheme) -> Scheme | None:
    """The ML-KEM of this scheme's sizes, if it is of that family."""
    name = scheme.name.replace("Kyber", "ML-KEM-")
    return find_scheme(name) if name.startswith("ML-KEM") else None


class DraftKEM(KEM):
    def keygen_batch(self, count: int | None = None, **arguments: Any) -> tuple[Bytes, Bytes]:
        with KEM(self.scheme.name.replace("ML-KEM-", "Kyber"), "cpu") as kyber:
            return kyber.keygen_batch(count, **arguments)


def _z_first(seed: bytes) -> Coins:
    keygen, encaps = coins("Kyber512", seed)
    return keygen[32:] + keygen[:32], encaps


DRAWS = (partial(coins, "ML-KEM-512"), partial(coins, "Kyber512"), _z_first)
"""The ways in which generators drew d and z from a seed: at once, d first, or z first."""
