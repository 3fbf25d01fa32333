"""Whole schemes on the overlay of single kernels."""

import numpy as np
import pytest

import pynqkem
from pynqkem import KEM, DeviceError, InvalidInput, known_answers
from pynqkem._backends.simulated.board import Fault

ONE_OF_EACH = ["NewHope512-CCA", "FrodoKEM-640-Trivium", "ML-KEM-512"]


def split(scheme, backend="csim"):
    return KEM(scheme, backend, overlay="kernels")


def test_known_answers_on_csim(any_scheme):
    with split(any_scheme) as kem:
        assert known_answers.check(kem, 1 if any_scheme.family == "frodo" else 10).problems() == []


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(each.name, marks=() if each.name in ONE_OF_EACH else pytest.mark.full)
        for each in pynqkem.schemes()
    ],
)
def test_known_answers_on_rtl(name, rtl):
    with split(name, rtl) as kem:
        assert known_answers.check(kem, 1).problems() == []


@pytest.mark.parametrize(
    "name",
    ["NewHope512-CPA", "NewHope1024-CCA", "eFrodoKEM-640-SHAKE", "Kyber512", "Kyber1024"],
)
def test_unreduced_keys_and_forgeries_give_what_software_gives(name, random_rows):
    with KEM(name, "cpu") as software, split(name) as kem:
        sizes = kem.scheme
        pks, sks = random_rows(2, sizes.public_key_bytes), random_rows(2, sizes.secret_key_bytes)
        cts, coins = random_rows(2, sizes.ciphertext_bytes), random_rows(2, sizes.encaps_coin_bytes)
        pks[0] = sks[0] = cts[0] = 0xFF
        got, expected = (each.encaps_batch(pks, coins=coins) for each in (kem, software))
        assert all(map(np.array_equal, got, expected))
        assert np.array_equal(kem.decaps_batch(sks, cts), software.decaps_batch(sks, cts))


def test_mlkem_checks_its_keys_and_rejects_forgeries(random_rows):
    with KEM("ML-KEM-768", "cpu") as software, split("ML-KEM-768") as kem:
        pks, sks = software.keygen_batch(coins=random_rows(3, 64))
        cts = random_rows(3, kem.scheme.ciphertext_bytes)
        assert np.array_equal(kem.decaps_batch(sks, cts), software.decaps_batch(sks, cts))
        pks[1, :2] = 0xFF
        sks[2, -40] ^= 1
        with pytest.raises(InvalidInput, match=r"in row 1, .* modulus check"):
            kem.encaps_batch(pks)
        with pytest.raises(InvalidInput, match=r"in row 2, .* hash check"):
            kem.decaps_batch(sks, cts)


@pytest.mark.parametrize(
    ("name", "trips"), list(zip(ONE_OF_EACH, [(3, 4, 5), (1, 1, 1), (2, 4, 6)], strict=True))
)
def test_only_the_kernels_go_to_the_fabric(name, trips):
    with split(name) as kem:
        counts = [kem.traffic.round_trips]
        pk, sk = kem.keygen()
        counts.append(kem.traffic.round_trips)
        ct, _ = kem.encaps(pk)
        counts.append(kem.traffic.round_trips)
        kem.decaps(sk, ct)
        assert tuple(np.diff([*counts, kem.traffic.round_trips])) == trips


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_a_fault_is_an_error_and_leaves_no_secret(name, boards):
    with split(name) as kem:
        pk, sk = kem.keygen()
        ct, ss = kem.encaps(pk)
        boards[0].inject(Fault.LOST_RESPONSE_BEAT, 300)
        with pytest.raises(DeviceError):
            kem.decaps(sk, ct)
        assert boards[0].nonzero_bytes() == 0
        assert kem.decaps(sk, ct) == ss
