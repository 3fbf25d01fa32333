"""Faults at seeded beats of seeded calls: 1,000, or 100,000 in full. None may give a wrong byte."""

import math
import random
import re
from dataclasses import dataclass
from itertools import cycle

import numpy as np
import pytest

from pynqkem import KEM, DeviceError, Kernels
from pynqkem._backends.simulated.board import Fault

MESSAGES = {
    Fault.STUCK_ENGINE: "the engine stalled",
    Fault.LOST_REQUEST_BEAT: "the engine refused a request|the engine stalled",
    Fault.LOST_RESPONSE_BEAT: r"the response has \d+ bytes, expected|the engine stalled",
    Fault.EARLY_REQUEST_TLAST: "refused a request|the engine stalled|too long",
    Fault.EARLY_RESPONSE_TLAST: "without a trailer|the engine stalled",
    Fault.MISSING_REQUEST_TLAST: "the engine stalled|it ended late",
    Fault.MISSING_RESPONSE_TLAST: "the engine stalled",
    Fault.SEND_ERROR: "the DMA halted while sending",
    Fault.RECEIVE_ERROR: "the DMA halted while receiving",
    Fault.REPROGRAMMED: "the DMA halted while .*: it was stopped",
}
REFUSED = "the engine refused a request|the engine stalled|too long|without a trailer"
DAMAGED = "was damaged on its way|receipt of job|trailer|the engine refused a request"
DAMAGE = {
    Fault.FLIPPED_REQUEST_BIT: REFUSED,
    Fault.FLIPPED_RESPONSE_BIT: DAMAGED,
    Fault.SWAPPED_REQUEST_BEATS: REFUSED,
    Fault.SWAPPED_RESPONSE_BEATS: DAMAGED,
    Fault.STALE_REQUEST_LINE: REFUSED,
    Fault.STALE_RESPONSE_LINE: DAMAGED,
}
MESSAGES |= DAMAGE
ON_RESPONSES = {fault for fault in MESSAGES if "RESPONSE" in fault.name or "RECEIVE" in fault.name}
# These may change nothing, as on a beat that has TLAST anyway or is swapped with its like. Such a
# draw must give the right result, and is repeated.
MAY_MISS = {Fault.EARLY_REQUEST_TLAST, Fault.EARLY_RESPONSE_TLAST, *DAMAGE}
# The driver looks at the clock once in 256 polls of 15 cycles, and then resets the board.
SLACK_TICKS = 10_000
STALL_LIMITS = {"newhope": 50_000, "mlkem": 30_000, "frodo": 2 * 640**2}
KERNELS_STALL_LIMIT = 100_000  # and 16 more for each step of a job


@dataclass(frozen=True)
class Run:
    scheme: str
    backend: str
    faults: int
    rows: int = 3
    transfer_bytes: int = 8192
    """Small, so that three rows take several transfers. Half the faults go to each link."""


RUNS = [
    Run("NewHope512-CPA", "csim", 166),
    Run("NewHope512-CCA", "csim", 160),
    Run("NewHope1024-CCA", "csim", 96),
    Run("ML-KEM-512", "csim", 192),
    Run("ML-KEM-768", "csim", 96),
    Run("ML-KEM-1024", "csim", 96),
    Run("Kyber512", "csim", 96),
    Run("FrodoKEM-640-AES", "csim", 34, rows=1, transfer_bytes=32768),
    Run("NewHope512-CCA", "rtl", 32, rows=2),
    Run("ML-KEM-512", "rtl", 32, rows=2),
]
LONG_RUNS = [
    Run("NewHope512-CPA", "csim", 30_000),
    Run("NewHope512-CCA", "csim", 14_000, rows=2),
    Run("ML-KEM-512", "csim", 30_000),
    Run("ML-KEM-768", "csim", 10_000, rows=1),
    Run("Kyber512", "csim", 13_808, rows=2),
    Run("FrodoKEM-640-AES", "csim", 192, rows=1, transfer_bytes=32768),
    Run("NewHope512-CCA", "rtl", 1000, rows=2),
    Run("ML-KEM-512", "rtl", 1000, rows=2),
]
assert [sum(run.faults for run in runs) for runs in (RUNS, LONG_RUNS)] == [1000, 100_000]


def operations(scheme, count, random_rows):
    """Each takes a KEM and gives all its output. The last ciphertext of several is forged."""
    software = KEM(scheme, "cpu")
    keygen_coins = random_rows(count, scheme.keygen_coin_bytes)
    encaps_coins = random_rows(count, scheme.encaps_coin_bytes)
    pks, sks = software.keygen_batch(coins=keygen_coins)
    cts, _ = software.encaps_batch(pks, coins=encaps_coins)
    cts[-1, 0] ^= count > 1
    return {
        "keygen": lambda kem: np.hstack(kem.keygen_batch(coins=keygen_coins)),
        "encaps": lambda kem: np.hstack(kem.encaps_batch(pks, coins=encaps_coins)),
        "decaps": lambda kem: kem.decaps_batch(sks, cts),
    }


class Victim:
    """One call, with what software makes of it and what it costs on a healthy board."""

    def __init__(self, call, subject, board, software):
        self.board, self.call, self.expected = board, lambda: call(subject), call(software)
        self.is_coherent = subject.link.is_coherent
        before, start = subject.traffic, board.ticks
        self.succeed()
        self.ticks = board.ticks - start
        self.request_beats = (subject.traffic.bytes_to_device - before.bytes_to_device) // 8
        self.response_beats = (subject.traffic.bytes_from_device - before.bytes_from_device) // 8

    def succeed(self):
        assert np.array_equal(self.call(), self.expected)

    def suffers(self, fault, generator, stall_limit):
        """Strikes at some beat, often one near an end. False if that could do no harm."""
        beats = self.response_beats if fault in ON_RESPONSES else self.request_beats
        after = generator.choice([*generator.choices(range(beats), k=12), 0, 1, 2, beats - 1])
        self.board.inject(fault, after)
        start, message = self.board.ticks, None
        try:
            self.succeed()
        except DeviceError as error:
            message = str(error)
        where = f"{fault.name} after {after} of {beats} beats: {message}"
        assert self.board.fault_has_struck(), where
        assert self.board.ticks - start < 2 * self.ticks + stall_limit + SLACK_TICKS, where
        # On a coherent link only a failure carries the wipe to DRAM.
        assert (self.is_coherent and not message) or self.board.nonzero_bytes() == 0, where
        assert re.search(MESSAGES[fault], message) if message else fault in MAY_MISS, where
        self.succeed()
        return message is not None


def strike(victims, count, seed, stall_limit):
    """Takes the faults in turn and the calls in turn, so that even a short run has them all."""
    generator = random.Random(seed)
    assert math.gcd(len(victims), len(MESSAGES)) == 1, "some pairings would never come"
    faults = generator.sample(list(MESSAGES), len(MESSAGES))
    for victim, fault, _ in zip(cycle(victims), cycle(faults), range(count)):
        assert any(victim.suffers(fault, generator, stall_limit) for _ in range(8)), fault


@pytest.mark.parametrize("coherent", [True, False], ids=["coherent", "synced"])
@pytest.mark.parametrize(
    "run",
    [*RUNS, *(pytest.param(run, marks=pytest.mark.full) for run in LONG_RUNS)],
    ids=lambda run: f"{run.scheme}-{run.backend}-{run.faults}",
)
def test_each_fault_is_an_error_in_time_and_the_next_call_is_right(
    run, coherent, request, kem_on_board, random_rows
):
    if run.backend == "rtl":
        request.getfixturevalue("rtl")
    kem, board = kem_on_board(run.scheme, run.backend, run.transfer_bytes, coherent=coherent)
    software = KEM(run.scheme, "cpu")
    calls = operations(kem.scheme, run.rows, random_rows).values()
    victims = [Victim(call, kem, board, software) for call in calls]
    strike(victims, run.faults // 2, f"{run} {coherent}", STALL_LIMITS[kem.scheme.family])


@pytest.mark.parametrize(
    ("name", "faults", "steps"),
    [
        ("NewHope512-CCA", 30, 1024),
        ("ML-KEM-512", 30, 1024),
        pytest.param("FrodoKEM-640-AES", 10, 640**2, marks=pytest.mark.full),
    ],
)
def test_so_it_is_for_a_kem_split_over_single_kernels(name, faults, steps, random_rows):
    with KEM(name, "csim", overlay="kernels") as kem, KEM(name, "cpu") as software:
        calls = operations(kem.scheme, 1, random_rows).values()
        victims = [Victim(call, kem, kem._handle.board, software) for call in calls]
        strike(victims, faults, name, KERNELS_STALL_LIMIT + 16 * steps)


def test_so_it_is_for_each_kernel(random_rows):
    seed, data = bytes(range(16)), random_rows(4, 256)
    s = random_rows(32, 8).astype(int) % 31 - 15
    calls = [
        lambda k: k.matrix_a(seed, 32),
        lambda k: k.matmul(data[:, :32], s),
        lambda k: k.a_times_s(seed, s, "shake"),
        lambda k: k.ntt(data, "mlkem"),
        lambda k: k.intt(data.reshape(2, 512)),
        lambda k: k.cbd(data),
        lambda k: k.shake256(data, 64),
    ]
    with Kernels("csim") as kernels, Kernels("cpu") as software:
        victims = [Victim(call, kernels, kernels._handle.board, software) for call in calls]
        strike(victims, len(calls) * len(MESSAGES), "kernels", KERNELS_STALL_LIMIT + 16 * 1024)
