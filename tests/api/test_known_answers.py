"""Every scheme gives its known answers on every backend."""

import pytest

from pynqkem import KEM, known_answers
from pynqkem.known_answers.drbg import Drbg


def test_all_100_records(scheme, backend):
    with KEM(scheme, backend) as kem:
        assert known_answers.check(kem, 100).problems() == []


def test_all_100_frodo_records_in_software(frodo_scheme):
    with KEM(frodo_scheme, "cpu") as kem:
        assert known_answers.check(kem, 100).problems() == []


@pytest.mark.parametrize("records", [1, pytest.param(10, marks=pytest.mark.full)])
def test_frodo_records_on_rtl(frodo_scheme, rtl, records):
    with KEM(frodo_scheme, rtl) as kem:
        assert known_answers.check(kem, records).problems() == []


def test_frodo_record_0_on_csim(frodo_scheme):
    with KEM(frodo_scheme, "csim") as kem:
        assert known_answers.check(kem, 1).problems() == []


@pytest.mark.parametrize("records", [1, 10])
def test_the_shorter_digests(any_scheme, records):
    with KEM(any_scheme) as kem:
        assert known_answers.check(kem, records).problems() == []


def test_the_generator_gives_nists_seeds_and_rekeys_after_each_call():
    seed = Drbg(bytes(range(48))).randombytes(48)
    assert seed.hex().startswith("061550234d158c5ec95595fe04ef7a25")
    twice = Drbg(seed)
    assert twice.randombytes(32).hex().startswith("7c9935a0b07694aa0c6d10e4db6b1add")
    assert twice.randombytes(32).hex().startswith("8626ed79d451140800e03b59b956f821")
    assert Drbg(seed).randombytes(64)[32:].hex().startswith("b505d7cfad1b497499323c8686325e47")


def test_single_calls_give_record_0_of_the_trivium_scheme(backend):
    generator = Drbg(Drbg(bytes(range(48))).randombytes(48))
    with KEM("NewHope512-CPA-Trivium", backend) as kem:
        pk, sk = kem.keygen(coins=generator.randombytes(32))
        ct, ss = kem.encaps(pk, coins=generator.randombytes(32))
        assert kem.decaps(sk, ct) == ss
    assert ss.hex() == "0c9be4030199ca5bfaa8aac3ca07610e97fc923053712375d7b40fb26aee8369"
