"""The six schemes of the family, and kyber-py's version of each."""

import copy
import io

import pytest
from kyber_py import kyber, ml_kem

import pynqkem


class Peer:
    """One scheme of kyber-py, with the calls of a KEM."""

    def __init__(self, name):
        module = kyber if name.startswith("Kyber") else ml_kem
        self._scheme = copy.copy(getattr(module, name.replace("-", "_")))
        self.rank = self._scheme.k

    def keygen(self, *, coins):
        self._scheme.random_bytes = io.BytesIO(bytes(coins)).read
        return self._scheme.keygen()

    def encaps(self, pk, *, coins):
        self._scheme.random_bytes = io.BytesIO(bytes(coins)).read
        ss, ct = self._scheme.encaps(bytes(pk))
        return ct, ss

    def decaps(self, sk, ct):
        return self._scheme.decaps(bytes(sk), bytes(ct))

    def encrypt(self, pk, message, coins):
        """ML-KEM's inner encryption."""
        return self._scheme._k_pke_encrypt(pk, message, coins)


@pytest.fixture(params=[scheme.name for scheme in pynqkem.schemes() if scheme.family == "mlkem"])
def name(request):
    return request.param


@pytest.fixture
def peer(name):
    return Peer(name)
