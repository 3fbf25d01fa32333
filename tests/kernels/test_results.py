"""Each kernel on each backend, against NumPy models and hashlib."""

import hashlib

import numpy as np
import pytest

from pynqkem import Kernels
from pynqkem.cosim.models import primitives
from pynqkem.cosim.models.newhope import NewHope

GENERATORS = ["aes", "shake", "trivium"]
RINGS = {"newhope512": (512, 12289), "newhope1024": (1024, 12289), "mlkem": (256, 3329)}
SEED = bytes(range(16))


def model_a(n, generator):
    if generator == "aes":
        return primitives.matrix_a(SEED, -(-n // 8) * 8, generator)[:n, :n]
    return primitives.matrix_a(SEED, n, generator)


def same(got, expected, dtype):
    return got.dtype == dtype and np.array_equal(got, expected)


@pytest.mark.parametrize("generator", GENERATORS)
def test_matrix_a_of_any_side(kernels, generator):
    for n in (1, 16, 21, 96):
        assert same(kernels.matrix_a(SEED, n, generator), model_a(n, generator), np.uint16)
    assert kernels.matrix_a(SEED, 0, generator).shape == (0, 0)


@pytest.mark.parametrize(
    "generator", ["shake", *(pytest.param(g, marks=pytest.mark.full) for g in ("aes", "trivium"))]
)
def test_the_largest_matrix_of_the_fabric(generator):
    with Kernels("csim") as k:
        assert np.array_equal(k.matrix_a(SEED, 1344, generator), model_a(1344, generator))


def test_a_larger_matrix_in_software(software):
    last_row = hashlib.shake_128((6143).to_bytes(2, "little") + SEED).digest(2 * 6144)
    assert software.matrix_a(SEED, 6144, "shake")[-1].tobytes() == last_row


def test_matmul_of_any_shape(kernels, rng):
    for rows, n in [(1, 1), (3, 7), (129, 4), (300, 10), (2, 1344), (3, 2700), (0, 5), (4, 0)]:
        a, s = rng.integers(0, 1 << 16, (rows, n)), rng.integers(-15, 16, (n, 8))
        assert same(kernels.matmul(a, s), a @ s % (1 << 16), np.uint16)


def test_matmul_at_the_ends_of_its_ranges(kernels):
    a, s = np.full((2, 20), 0xFFFF), np.tile([-15, 15], (20, 4))
    assert np.array_equal(kernels.matmul(a, s), a @ s % (1 << 16))


@pytest.mark.parametrize("name", ["cpu", "csim"])
def test_matmul_over_several_calls(name, rng):
    a, s = rng.integers(0, 1 << 16, (400, 1400)), rng.integers(-15, 16, (1400, 8))
    with Kernels(name) as k:
        assert np.array_equal(k.matmul(a, s), a @ s % (1 << 16))


@pytest.mark.parametrize("generator", GENERATORS)
def test_products_with_a(kernels, generator, rng):
    a, s = model_a(48, generator), rng.integers(-15, 16, (48, 8))
    assert same(kernels.a_times_s(SEED, s, generator), a @ s % (1 << 16), np.uint16)
    assert same(kernels.s_times_a(SEED, s.T, generator), s.T @ a % (1 << 16), np.uint16)


@pytest.mark.parametrize("ring", RINGS)
def test_transforms(kernels, ring, rng):
    n, q = RINGS[ring]
    model = primitives.mlkem_ntt if ring == "mlkem" else primitives.newhope_ntt
    polys = np.vstack([rng.integers(0, q, (2, n)), np.full(n, q - 1), np.tile([0, q - 1], n // 2)])
    assert same(kernels.ntt(polys, ring), [model(p) for p in polys], np.uint16)
    assert same(kernels.intt(polys, ring), [model(p, inverse=True) for p in polys], np.uint16)
    assert np.array_equal(kernels.intt(kernels.ntt(polys, ring, natural=True), ring), polys)


def test_natural_order_multiplies_in_newhopes_ring(software, rng):
    a, b = rng.integers(0, 12289, (2, 512))
    low, high = np.append(np.convolve(a, b), 0).reshape(2, 512)
    fa, fb = software.ntt([a, b], natural=True).astype(int)
    assert np.array_equal(software.intt(fa * fb % 12289), (low - high) % 12289)


def test_more_polynomials_than_a_call_takes(software, rng):
    polys = rng.integers(0, 3329, (5000, 256))
    transformed = software.ntt(polys, "mlkem")
    assert np.array_equal(transformed[-1], primitives.mlkem_ntt(polys[-1]))
    assert np.array_equal(software.intt(transformed, "mlkem"), polys)


@pytest.mark.parametrize("eta", [2, 3, 8])
def test_cbd_of_any_length(kernels, eta, rng):
    smallest = {2: 1, 3: 3, 8: 2}[eta]
    long = 140_000 * eta if kernels.backend == "cpu" else 4100 * eta
    for length in (0, smallest, 8 * eta, 8 * eta + smallest, 4096 * eta, long):
        data = rng.integers(0, 256, length, np.uint8).tobytes()
        assert same(kernels.cbd(data, eta), primitives.binomial(data, eta), np.int16)


@pytest.mark.parametrize("n", [512, 1024])
@pytest.mark.parametrize("generator", ["shake", "trivium"])
def test_newhopes_samplers(kernels, n, generator):
    model, seed, ring = NewHope(n, trivium=generator == "trivium"), SEED * 2, f"newhope{n}"
    assert same(kernels.newhope_a(seed, ring, generator), model.public_polynomial(seed), np.uint16)
    for nonce in (0, 254):
        noise = kernels.newhope_noise(seed, nonce, ring, generator)
        assert same(noise, model.noise(seed, nonce), np.int16)


def test_hashes_around_every_rate(kernels, rng):
    messages = [rng.bytes(size) for size in (0, 1, 71, 72, 135, 136, 1, 167, 168, 169, 700)]
    for length in (0, 1, 169):
        for ours, theirs in (kernels.shake128, "shake_128"), (kernels.shake256, "shake_256"):
            expected = [hashlib.new(theirs, message).digest(length) for message in messages]
            assert list(map(bytes, ours(messages, length))) == expected
    for name in ("sha3_256", "sha3_512"):
        expected = [hashlib.new(name, message).digest() for message in messages]
        assert list(map(bytes, getattr(kernels, name)(messages))) == expected
        assert bytes(getattr(kernels, name)(b"")) == expected[0]


def test_the_longest_hash_of_the_fabric(rng):
    message = rng.bytes(524_280)
    with Kernels("csim") as k:
        assert bytes(k.shake128(message, 524_280)) == hashlib.shake_128(message).digest(524_280)
