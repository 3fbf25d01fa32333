"""Over a thousand faults, each at a seeded beat of a seeded call. None may yield a wrong secret."""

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
    Fault.MISSING_REQUEST_TLAST: "the engine stalled",
    Fault.MISSING_RESPONSE_TLAST: "the engine stalled",
    Fault.SEND_ERROR: "the DMA halted while sending",
    Fault.RECEIVE_ERROR: "the DMA halted while receiving",
    Fault.REPROGRAMMED: "the DMA halted while .*: it was stopped",
}
ON_RESPONSES = {fault for fault in MESSAGES if "RESPONSE" in fault.name or "RECEIVE" in fault.name}
# On the beat that has TLAST anyway, these change nothing. Such a draw is repeated.
MAY_MISS = {Fault.EARLY_REQUEST_TLAST, Fault.EARLY_RESPONSE_TLAST}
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
    """Small, so that three rows take several transfers."""


RUNS = [
    Run("NewHope512-CPA", "csim", 165),
    Run("NewHope512-CCA", "csim", 165),
    Run("NewHope1024-CCA", "csim", 90),
    Run("ML-KEM-512", "csim", 220),
    Run("ML-KEM-768", "csim", 120),
    Run("ML-KEM-1024", "csim", 90),
    Run("Kyber512", "csim", 90),
    Run("FrodoKEM-640-AES", "csim", 30, rows=1, transfer_bytes=32768),
    Run("NewHope512-CCA", "rtl", 15, rows=2),
    Run("ML-KEM-512", "rtl", 15, rows=2),
]
assert sum(run.faults for run in RUNS) == 1000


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
        assert self.board.nonzero_bytes() == 0, where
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


@pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run.scheme}-{run.backend}")
def test_each_fault_is_an_error_in_time_and_the_next_call_is_right(
    run, request, kem_on_board, random_rows
):
    if run.backend == "rtl":
        request.getfixturevalue("rtl")
    kem, board = kem_on_board(run.scheme, run.backend, run.transfer_bytes)
    software = KEM(run.scheme, "cpu")
    calls = operations(kem.scheme, run.rows, random_rows).values()
    victims = [Victim(call, kem, board, software) for call in calls]
    strike(victims, run.faults, f"{run.scheme} {run.backend}", STALL_LIMITS[kem.scheme.family])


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
