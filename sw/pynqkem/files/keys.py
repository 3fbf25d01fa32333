"""Keys and ciphertexts, to and from the content of their files."""

import hashlib
import hmac
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from .._core import disk
from .._core.catalogue import Scheme, find_scheme, schemes
from .._core.errors import InvalidInput
from ..kem import KEM
from . import pem, pkix, recognise


@dataclass(frozen=True)
class _Kind:
    name: str
    size: Callable[[Scheme], int]


_PUBLIC = _Kind("public key", attrgetter("public_key_bytes"))
_SECRET = _Kind("secret key", attrgetter("secret_key_bytes"))
_CIPHERTEXT = _Kind("ciphertext", attrgetter("ciphertext_bytes"))
_SEED = _Kind("seed", lambda scheme: scheme.keygen_coin_bytes if scheme.name in pkix.OIDS else -1)

_DECODERS = {"hex": "xxd -r -p", "base64": "base64 -d"}
_HASH_BYTES = 32


def encode_public(scheme: Scheme, key: bytes, path: Path) -> bytes:
    if scheme.name not in pkix.OIDS:
        return key
    return _wrap(pem.PUBLIC, pkix.encode_public(scheme.name, key), path)


def encode_secret(scheme: Scheme, key: bytes, coins: bytes, path: Path) -> bytes:
    """ML-KEM's coins, d || z, are its seed."""
    if scheme.name not in pkix.OIDS:
        return key
    return _wrap(pem.SECRET, pkix.encode_secret(scheme.name, coins), path)


def decode_public(data: bytes, named: Scheme | None) -> tuple[Scheme, bytes]:
    der = _unwrap(data, pem.PUBLIC)
    if der is None:
        return _raw_scheme(data, named, _PUBLIC), data
    parts = pkix.decode_public(der)
    return _checked_scheme(parts, named), parts.public or b""


def decode_secret(data: bytes, named: Scheme | None) -> tuple[Scheme, bytes]:
    der = _unwrap(data, pem.SECRET)
    if der is not None:
        parts = pkix.decode_secret(der)
    elif named and len(data) == _SEED.size(named) and not recognise.encoding_of(data):
        parts = pkix.Parts(named.name, public=None, seed=data)
    else:
        return _raw_scheme(data, named, _SECRET), data
    scheme = _checked_scheme(parts, named)
    return scheme, _expand(scheme, parts)


def decode_ciphertext(data: bytes, scheme: Scheme) -> bytes:
    """Any bytes of the right length are a ciphertext."""
    _raw_scheme(data, scheme, _CIPHERTEXT)
    return data


def _wrap(label: str, der: bytes, path: Path) -> bytes:
    return der if path.name.lower().endswith(".der") else pem.encode(label, der)


def _unwrap(data: bytes, label: str) -> bytes | None:
    """The DER that the file holds, or None if it is neither PEM nor DER."""
    text = disk.as_text(data)
    if labels := pem.labels(text):
        der = pem.decode(text, label) if label in labels else None
        found = labels[0] if der is None else pkix.label_of(der) or label
    else:
        der, found = data, pkix.label_of(data) or ""
    if found and found != label:
        raise InvalidInput(f"expected {pem.describe(label)}, got {pem.describe(found)}")
    return der if found else None


def _raw_scheme(data: bytes, named: Scheme | None, kind: _Kind) -> Scheme:
    """The named scheme, if the raw bytes fit it."""
    if named and len(data) == kind.size(named):
        return named
    wanted = f"a {kind.name}"
    if named:
        wanted = f"{kind.size(named):,} raw bytes of {named.name} {kind.name}"
    else:
        for raw in [kind, _SEED] if kind is _SECRET else [kind]:
            if fitting := _schemes_with(raw, len(data)):
                raise InvalidInput(
                    f"a raw key does not name its scheme, so give --scheme;"
                    f" {len(data):,} bytes is the size of a {raw.name} of {fitting}"
                )
    raise InvalidInput(f"expected {wanted}, got {_describe(data, named, kind)}")


def _schemes_with(kind: _Kind, size: int) -> str:
    return ", ".join(scheme.name for scheme in schemes() if kind.size(scheme) == size)


def _describe(data: bytes, named: Scheme | None, wanted: _Kind) -> str:
    if description := recognise.describe(data):
        encoding = recognise.encoding_of(data)
        return description + (f"; `{_DECODERS[encoding]}` decodes it" if encoding else "")
    size = f"{len(data):,} byte{'' if len(data) == 1 else 's'}"
    meanings = [
        f"a {kind.name} of {fitting}"
        for kind in (_PUBLIC, _SECRET, _CIPHERTEXT)
        if (fitting := _schemes_with(kind, len(data)))
    ]
    if meanings:
        return f"{size}, the size of {'; or of '.join(meanings)}"
    if named is None:
        return f"{size} that are not PEM, DER or the raw key of any scheme; is it truncated?"
    if len(data) < wanted.size(named):
        return f"{size}; is it truncated?"
    has_line_end = data[wanted.size(named) :] in (b"\n", b"\r\n")
    return size + ("; a line end was added to it" if has_line_end else "")


def _checked_scheme(parts: pkix.Parts, named: Scheme | None) -> Scheme:
    scheme = find_scheme(parts.scheme)
    if named and named != scheme:
        raise InvalidInput(f"this is a key for {scheme.name}, but --scheme says {named.name}")
    for kind, part in ((_PUBLIC, parts.public), (_SEED, parts.seed), (_SECRET, parts.expanded)):
        if part is not None and len(part) != kind.size(scheme):
            raise InvalidInput(
                f"expected {kind.size(scheme):,} bytes of {scheme.name} {kind.name} inside,"
                f" got {len(part):,}"
            )
    return scheme


def _expand(scheme: Scheme, parts: pkix.Parts) -> bytes:
    """The decapsulation key of FIPS 203, if all the parts agree."""
    with KEM(scheme, "cpu") as kem:
        if parts.seed is None:
            secret = parts.expanded or b""
            public = _check_expanded(kem, secret)
        else:
            public, secret = kem.keygen(coins=parts.seed)
    if parts.expanded is not None and not hmac.compare_digest(parts.expanded, secret):
        raise _disagreement("its seed does not give its expanded key")
    if parts.public not in (None, public):
        raise _disagreement("the public key beside it belongs to another key")
    return secret


def _check_expanded(kem: KEM, secret: bytes) -> bytes:
    """The public key within s || ek || H(ek) || z, after the checks of FIPS 203, 7.1 and 7.3."""
    end = -2 * _HASH_BYTES
    public = secret[end - kem.scheme.public_key_bytes : end]
    if hashlib.sha3_256(public).digest() != secret[end : end + _HASH_BYTES]:
        raise _disagreement("the hash of its public key is wrong")
    ciphertext, shared = kem.encaps(public)
    if not hmac.compare_digest(kem.decaps(secret, ciphertext), shared):
        raise _disagreement("it cannot decapsulate for its own public key")
    return public


def _disagreement(reason: str) -> InvalidInput:
    return InvalidInput(f"the parts of the secret key disagree: {reason}")
