"""The schemes that the C library has."""

import difflib
from dataclasses import dataclass
from functools import cache

from . import names, native


@dataclass(frozen=True)
class Scheme:
    """A scheme's name and sizes. Its ``family`` is also the name of the overlay that serves it."""

    name: str
    family: str
    public_key_bytes: int
    secret_key_bytes: int
    ciphertext_bytes: int
    shared_secret_bytes: int
    keygen_coin_bytes: int
    encaps_coin_bytes: int
    experimental: bool


@cache
def schemes() -> tuple[Scheme, ...]:
    """Every scheme of this release."""
    found: list[Scheme] = []
    while pointer := native.library().pqk_scheme_at(len(found)):
        entry = pointer.contents
        found.append(
            Scheme(
                name=entry.name.decode(),
                family=entry.family.decode(),
                public_key_bytes=entry.public_key_bytes,
                secret_key_bytes=entry.secret_key_bytes,
                ciphertext_bytes=entry.ciphertext_bytes,
                shared_secret_bytes=entry.shared_secret_bytes,
                keygen_coin_bytes=entry.keygen_coin_bytes,
                encaps_coin_bytes=entry.encaps_coin_bytes,
                experimental=bool(entry.experimental),
            )
        )
    return tuple(found)


@cache
def relatives(scheme: Scheme) -> tuple[Scheme, ...]:
    """The other schemes of its family, the one with the most similar name first."""
    others = [other for other in schemes() if other.family == scheme.family and other != scheme]
    others.sort(key=lambda other: -difflib.SequenceMatcher(a=scheme.name, b=other.name).ratio())
    return tuple(others)


def find_scheme(scheme: str | Scheme) -> Scheme:
    by_name = {known.name: known for known in schemes()}
    name = scheme.name if isinstance(scheme, Scheme) else scheme
    return by_name[names.match(name, by_name, "scheme")]
