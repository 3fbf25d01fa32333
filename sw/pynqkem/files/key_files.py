"""Keygen, encaps and decaps on files."""

import os
from collections.abc import Callable
from functools import partial

from .._backends import OverlayChoice
from .._core import disk
from .._core.catalogue import Scheme, find_scheme
from .._core.disk import PathArgument
from ..kem import KEM
from . import keys

_LIMIT_MIB = 1


def read_public_key(path: PathArgument, scheme: str | Scheme | None = None) -> tuple[Scheme, bytes]:
    """The scheme of a public key file, and the key as ``KEM.encaps`` takes it.

    The file is PEM, DER or raw bytes, told apart by content. A raw key needs ``scheme``; for any
    other, ``scheme`` must agree with the file. Whatever is wrong raises ``InvalidInput``.
    """
    return _read_key(path, scheme, keys.decode_public)


def read_secret_key(path: PathArgument, scheme: str | Scheme | None = None) -> tuple[Scheme, bytes]:
    """The scheme of a secret key file, and the key as ``KEM.decaps`` takes it.

    As ``read_public_key``. An ML-KEM key is expanded from its seed and checked in software.
    """
    return _read_key(path, scheme, keys.decode_secret)


def keygen_files(
    scheme: str | Scheme,
    *,
    public: PathArgument,
    secret: PathArgument,
    force: bool = False,
    backend: str = "auto",
    overlay: OverlayChoice | None = None,
) -> None:
    """Make a key pair, and write both of its files or neither.

    ML-KEM keys are PEM, or DER where the name ends in ``.der``. Other keys are raw bytes. The
    secret file has mode 0600. Only ``force`` lets a file be overwritten.
    """
    found = find_scheme(scheme)
    public, secret = disk.as_path(public), disk.as_path(secret)
    with disk.Outputs(force) as outputs:
        outputs.add(public)
        outputs.add(secret, secret=True)
        coins = os.urandom(found.keygen_coin_bytes)
        with KEM(found, backend, overlay=overlay) as kem:
            pk, sk = kem.keygen(coins=coins)
        outputs.write(
            keys.encode_public(found, pk, public), keys.encode_secret(found, sk, coins, secret)
        )


def encaps_files(
    *,
    public: PathArgument,
    ciphertext: PathArgument,
    scheme: str | Scheme | None = None,
    force: bool = False,
    backend: str = "auto",
    overlay: OverlayChoice | None = None,
    deliver: Callable[[bytes], object] | None = None,
) -> bytes:
    """Write a ciphertext for the owner of a public key, and return the shared secret.

    ``deliver`` is given the secret once the file is in place. If it raises, the file is taken back.
    """
    public, ciphertext = disk.as_path(public), disk.as_path(ciphertext)
    found, pk = read_public_key(public, scheme)
    with disk.Outputs(force, inputs=[public]) as outputs:
        outputs.add(ciphertext)
        with KEM(found, backend, overlay=overlay) as kem, disk.blaming(public):
            ct, ss = kem.encaps(pk)
        outputs.write(ct, then=partial(deliver, ss) if deliver else None)
    return ss


def decaps_files(
    *,
    secret: PathArgument,
    ciphertext: PathArgument,
    scheme: str | Scheme | None = None,
    backend: str = "auto",
    overlay: OverlayChoice | None = None,
) -> bytes:
    """Return the shared secret of a ciphertext. A forged one is not an error."""
    secret, ciphertext = disk.as_path(secret), disk.as_path(ciphertext)
    found, sk = read_secret_key(secret, scheme)
    data = disk.read(ciphertext, "a ciphertext", _LIMIT_MIB)
    with disk.blaming(ciphertext):
        ct = keys.decode_ciphertext(data, found)
    with KEM(found, backend, overlay=overlay) as kem, disk.blaming(secret):
        return kem.decaps(sk, ct)


def _read_key(
    name: PathArgument,
    scheme: str | Scheme | None,
    decode: Callable[[bytes, Scheme | None], tuple[Scheme, bytes]],
) -> tuple[Scheme, bytes]:
    named = None if scheme is None else find_scheme(scheme)
    path = disk.as_path(name)
    data = disk.read(path, "a key", _LIMIT_MIB)
    with disk.blaming(path):
        return decode(data, named)
