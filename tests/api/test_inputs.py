"""What a KEM accepts, and what it says about the rest."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pynqkem import KEM, InvalidInput

PK, SK, CT = 928, 1888, 1120


@pytest.fixture(scope="module")
def kem():
    with KEM("NewHope512-CCA") as opened:
        yield opened


def strided(data):
    return np.repeat(np.frombuffer(data, np.uint8), 2)[::2]


@pytest.mark.parametrize(
    "convert",
    [bytearray, memoryview, strided, lambda data: memoryview(strided(data))],
    ids=["bytearray", "memoryview", "strided", "strided memoryview"],
)
def test_any_holder_of_bytes_will_do_and_is_left_alone(kem, convert):
    pk, sk = kem.keygen(coins=convert(bytes(range(64))))
    assert (pk, sk) == kem.keygen(coins=bytes(range(64)))
    ct, ss = kem.encaps(convert(pk))
    held = convert(sk)
    assert kem.decaps(held, convert(ct)) == ss
    assert bytes(kem.decaps_batch(held, [convert(ct)])) == ss
    assert bytes(held) == sk
    assert {type(value) for value in (pk, sk, ct, ss)} == {bytes}


@pytest.mark.parametrize(
    "convert",
    [
        np.copy,
        np.asfortranarray,
        memoryview,
        list,
        lambda rows: rows[::-1].copy()[::-1],
        lambda rows: tuple(map(bytes, rows)),
        lambda rows: list(map(bytearray, rows)),
        lambda rows: np.array(list(map(bytes, rows)), object),
    ],
    ids=["array", "columns", "memoryview", "list", "reversed", "bytes", "bytearrays", "objects"],
)
@pytest.mark.parametrize("count", [1, 3])
def test_any_form_of_batch_will_do_and_is_left_alone(kem, convert, count):
    pks, sks = kem.keygen_batch(count)
    cts, sss = kem.encaps_batch(convert(pks))
    held = convert(sks)
    assert np.array_equal(kem.decaps_batch(held, convert(cts)), sss)
    rows = np.asarray(held) if isinstance(held, memoryview) else held
    assert list(map(bytes, rows)) == list(map(bytes, sks))
    assert (cts.dtype, cts.shape, sss.shape) == (np.uint8, (count, CT), (count, 32))


@pytest.mark.parametrize(
    ("value", "got"),
    [
        (bytes(PK - 1), "927 bytes"),
        (b"", "0 bytes"),
        ("00" * PK, r"a str \(bytes.fromhex"),
        (None, "None"),
        (PK, "a value of type int"),
        ([0] * PK, "a value of type list"),
        (np.zeros(PK, np.int8), r"an array of int8 with shape \(928,\)"),
        (np.zeros(PK // 2, np.uint16), "an array of uint16"),
        (memoryview(bytes(PK)).cast("I"), "an array of uint32"),
        (np.zeros((1, PK), np.uint8), r"an array of uint8 with shape \(1, 928\)"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_wrong_key_is_told_what_was_expected(kem, value, got):
    expected = f"expected 928 bytes of NewHope512-CCA public key, got {got}"
    with pytest.raises(InvalidInput, match=expected) as caught:
        kem.encaps(value)
    assert isinstance(caught.value, ValueError)
    assert caught.value.rows == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda kem: kem.keygen(coins=bytes(32)), "64 bytes of NewHope512-CCA keygen coins"),
        (lambda kem: kem.keygen(coins=b""), "64 bytes"),
        (lambda kem: kem.encaps(bytes(PK), coins=bytes(64)), "32 bytes of .* encaps coins"),
        (lambda kem: kem.decaps(bytes(CT), bytes(SK)), "1888 bytes of .* secret key, got 1120"),
        (lambda kem: kem.decaps(bytes(SK), bytes(CT + 1)), "1120 bytes of .* ciphertext"),
        (lambda kem: kem.keygen_batch(), "needs a count"),
        (lambda kem: kem.keygen_batch(-1), "0 or more, got -1"),
        (lambda kem: kem.keygen_batch(2.0), "an integer, got a value of type float"),
        (lambda kem: kem.keygen_batch(True), "an integer"),
        (lambda kem: kem.keygen_batch(10**14), "does not fit in memory"),
        (lambda kem: kem.keygen_batch(10**30), "does not fit in memory"),
        (lambda kem: kem.keygen_batch(3, coins=[bytes(64)] * 2), "expected 3 rows of coins"),
        (lambda kem: kem.encaps_batch([bytes(PK)] * 2, coins=[bytes(32)]), "expected 2 rows"),
        (lambda kem: kem.encaps_batch(bytes(PK)), "put a single one in a list"),
        (lambda kem: kem.encaps_batch(""), r"shape \(count, 928\)"),
        (lambda kem: kem.encaps_batch({bytes(PK)}), "got a value of type set"),
        (lambda kem: kem.encaps_batch(np.zeros((2, PK))), "got an array of float64"),
        (lambda kem: kem.encaps_batch(np.zeros((2, 1, PK), np.uint8)), r"shape \(2, 1, 928\)"),
        (
            lambda kem: kem.decaps_batch([bytes(SK)] * 2, [bytes(CT)] * 3),
            "the 3 ciphertexts, got 2",
        ),
        (lambda kem: kem.decaps_batch([bytes(SK)] * 2, [bytes(CT)]), "got 2"),
        (lambda kem: kem.decaps_batch(bytes(5), [bytes(CT)]), "1888 bytes of .* secret key, got 5"),
    ],
)
def test_other_wrong_arguments(kem, call, message):
    with pytest.raises(InvalidInput, match=message):
        call(kem)


def test_a_ragged_batch_lists_its_bad_rows(kem):
    rows = [bytes(PK), bytes(5), bytes(PK), None, *[b""] * 5]
    with pytest.raises(InvalidInput, match=r"row 1 is 5 bytes, row 3 is None, .* 2 more") as caught:
        kem.encaps_batch(rows)
    assert caught.value.rows == [1, 3, 4, 5, 6, 7, 8]
    assert pickle.loads(pickle.dumps(caught.value)).rows == caught.value.rows


def test_every_row_of_a_narrow_array_is_bad(kem):
    with pytest.raises(InvalidInput, match=r"\(count, 928\).*\(3, 927\)") as caught:
        kem.encaps_batch(np.zeros((3, PK - 1), np.uint8))
    assert caught.value.rows == [0, 1, 2]


junk = st.recursive(
    st.none() | st.integers() | st.floats() | st.text() | st.binary(max_size=40),
    lambda inner: st.lists(inner, min_size=1) | st.dictionaries(st.integers(), inner),
    max_leaves=5,
)


@given(value=junk)
def test_junk_only_ever_raises_invalid_input(kem, value):
    for call in (kem.encaps, kem.encaps_batch, lambda sks: kem.decaps_batch(sks, [bytes(CT)])):
        with pytest.raises(InvalidInput):
            call(value)
