"""The kernels' rates, in cycles of the Verilog with no stalls."""

import numpy as np
import pytest

import hlsflow
from pynqkem.cosim import subjects
from pynqkem.cosim.cases.arithmetic import transforms
from pynqkem.cosim.cases.generators import DIGEST_WORDS, RATES, hashing
from pynqkem.cosim.cases.matrices import MULTIPLIERS, Orders, generated

pytestmark = pytest.mark.usefixtures("rtl")


def output_cycles(kernel, *exchanges):
    """When each beat of each response came out."""
    simulator = hlsflow.build_rtl(subjects.KERNELS[kernel].design)
    run = hlsflow.replay(simulator, [exchange.request for exchange in exchanges])
    assert run.packets == [exchange.response for exchange in exchanges]
    return run.cycles


def case(kernel, name):
    return next(each for each in subjects.KERNELS[kernel].cases(0) if each.name == name)


def gaps(cycles):
    return set(np.diff(cycles).tolist())


@pytest.mark.parametrize("function", range(4))
@pytest.mark.parametrize("prefix", [b"", b"\x01"])
def test_keccak_absorbs_a_block_in_24_cycles(function, prefix):
    messages = [bytes(blocks * RATES[function]) for blocks in range(1, 12)]
    ends = [output_cycles("keccak", hashing(function, m, 4, prefix))[0][-1] for m in messages]
    assert gaps(ends) == {24}


@pytest.mark.parametrize("function", range(2))
def test_keccak_squeezes_a_block_in_24_cycles(function):
    words = RATES[function] // 8
    [cycles] = output_cycles("keccak", hashing(function, b"", 10 * words))
    assert gaps(cycles[::words]) == {24}


@pytest.mark.parametrize("function", range(4))
def test_keccak_starts_a_short_hash_every_24_cycles(function):
    hashes = [hashing(function, bytes([i]) * 64, DIGEST_WORDS[function]) for i in range(10)]
    assert gaps([cycles[-1] for cycles in output_cycles("keccak", *hashes)]) == {24}


@pytest.mark.parametrize("inverse", [False, True])
@pytest.mark.parametrize(
    ("kernel", "size", "n"),
    [
        ("ntt-newhope512", 512, 512),
        ("ntt-newhope1024", 1024, 1024),
        ("ntt-newhope1024", 1024, 512),
        ("ntt-mlkem", 256, 256),
    ],
)
def test_the_ntt_gives_a_pair_a_cycle_with_no_gap_between_polynomials(kernel, size, n, inverse):
    polynomials = np.random.default_rng(0).integers(0, 3329, (8, n))
    [cycles] = output_cycles(kernel, transforms(size, polynomials, inverse))
    assert gaps(cycles) == {1}


@pytest.mark.parametrize(
    ("kernel", "name"),
    [
        ("trivium", "long"),
        ("trivium", "expander"),
        ("cbd", "eta8"),
        ("pointwise", "q12289-products-random"),
        ("compression", "q12289-3-bits"),
        ("packing", "unpack-28"),
        ("cdf", "table-640"),
        ("compression", "q3329-11-bits-at-run-time"),
    ],
)
def test_an_item_comes_out_in_every_cycle(kernel, name):
    [cycles] = output_cycles(kernel, case(kernel, name).exchanges[0])
    assert gaps(cycles) == {1}


def test_the_uniform_sampler_takes_four_candidates_a_cycle():
    [cycles] = output_cycles("uniform", case("uniform", "q12289-exact-fit").exchanges[0])
    assert gaps(cycles[:21]) == {1}


def matrix_cycles(lanes, generator, n):
    """When each vector came out."""
    return output_cycles(f"matrix-{lanes}", generated(generator, bytes(16), n, fold=lanes))[0]


@pytest.mark.parametrize(
    ("lanes", "generator", "gap"),
    [(8, "aes", 1), (16, "aes", 1), (8, "trivium", 1), (16, "trivium", 2)],
)
def test_each_aes_core_and_trivium_give_eight_entries_a_cycle(lanes, generator, gap):
    assert gaps(matrix_cycles(lanes, generator, 64)) == {gap}


def test_three_keccak_cores_keep_up_with_a_vector_a_cycle():
    n = 640
    assert gaps(matrix_cycles(8, "shake", n)[n // 8 :]) == {1}


def test_five_keccak_cores_each_squeeze_a_block_in_24_cycles():
    # A row is just over 4 blocks, so the cores are slower than the stream of vectors.
    n, blocks = 352, 5
    row_ends = matrix_cycles(16, "shake", n)[n // 16 - 1 :: n // 16]
    assert gaps(row_ends[::5]) == {24 * blocks}


@pytest.mark.parametrize("multipliers", MULTIPLIERS)
def test_the_array_takes_a_vector_a_cycle(multipliers):
    random, vectors = np.random.default_rng(0), 6
    n = vectors * multipliers // 8
    s, m = random.integers(0, 1 << 16, (8, n)), random.integers(0, 1 << 16, (n, 4 * vectors))

    dots = Orders(multipliers, s).times_secret(m, wide=True, repeated=True)
    assert gaps(output_cycles("matmul", dots.exchange())[0][::2]) == {vectors}

    sums = [
        Orders(multipliers, s).secret_times(m[:rows], wide=True, repeated=True).read_products()
        for rows in range(1, 10)
    ]
    runs = [output_cycles("matmul", orders.exchange())[0] for orders in sums]
    assert gaps([cycles[0] for cycles in runs]) == {vectors}
    assert gaps(runs[0]) == {1}
