"""The cpu backend's two kinds of code, and its threads."""

import numpy as np
import pytest

import pynqkem
from pynqkem._core import native
from pynqkem.bench import benchmark


def exchanged(scheme, count, **options):
    with pynqkem.KEM(scheme, "cpu", **options) as kem:
        exchange = benchmark.Exchange(kem, count)
        for operation in benchmark.OPERATIONS:
            exchange.run(operation)
    assert exchange.secrets_agree()
    return exchange


def test_the_portable_code_gives_the_same_bytes(any_scheme, monkeypatch):
    best = exchanged(any_scheme, 5)
    monkeypatch.setenv("PYNQKEM_CPU", "portable")
    assert native.cpu_code() == "portable"
    assert exchanged(any_scheme, 5).same_bytes_as(best)


@pytest.mark.parametrize(
    ("name", "count"), [("ML-KEM-768", 4099), ("NewHope512-CCA", 50), ("FrodoKEM-640-AES", 7)]
)
def test_threads_change_no_byte(name, count):
    assert exchanged(name, count, threads=np.int64(3)).same_bytes_as(exchanged(name, count))


def test_a_bad_key_is_found_in_any_thread_s_share():
    with pynqkem.KEM("ML-KEM-512", "cpu", threads=4) as kem:
        pks, _ = kem.keygen_batch(100)
        pks[[3, 97], :3] = 0xFF
        with pytest.raises(pynqkem.InvalidInput) as refusal:
            kem.encaps_batch(pks)
    assert list(refusal.value.rows) == [3, 97]


@pytest.mark.parametrize("threads", [0, -1, 257, 2.0, "2", None])
def test_a_wrong_number_of_threads_is_refused(threads):
    with pytest.raises(pynqkem.InvalidInput, match="threads must be from 1 to 256"):
        pynqkem.KEM("ML-KEM-512", "cpu", threads=threads)


def test_only_software_takes_threads():
    with pytest.raises(pynqkem.InvalidInput, match="only the cpu backend uses threads"):
        pynqkem.KEM("ML-KEM-512", "csim", threads=2)
