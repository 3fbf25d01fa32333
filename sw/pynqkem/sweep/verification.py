"""Whether a design point gives the right bytes: co-simulation, and then known answers."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import cast

import numpy as np

from .. import known_answers
from .._backends import workload
from .._core import names
from .._core.catalogue import Scheme
from .._core.errors import DeviceError
from ..cosim import runner, subjects
from ..cosim.case import Case, PacketPair
from ..cosim.models.primitives import shake256
from ..cosim.packets import Kind, Transfer
from ..energy.model import simulation
from ..energy.model.simulated_kem import SimulatedKem
from ..kem import KEM
from ..overlays import Overlay
from .grid import GENERATOR_FAMILY

_SEED = 0


def check_family(overlay: Overlay) -> str:
    """Only a family with a model can be verified."""
    return names.match(overlay.family, [*subjects._FAMILIES, GENERATOR_FAMILY], "family")


def cases(overlay: Overlay) -> list[Case]:
    """Those of `pynqkem cosim`."""
    family, random = check_family(overlay), np.random.default_rng(_SEED)
    if family == GENERATOR_FAMILY:
        seeds = [random.bytes(32) for _ in range(2)]
        return [Case("streams", [simulation.generator_exchange(overlay, seed) for seed in seeds])]
    return list(subjects._FAMILIES[family](overlay.design.defines)(random))


def cosimulate(simulator: Path, wanted: Sequence[Case], stall_percent: int, what: str) -> None:
    for case in wanted:
        for mismatch in runner.check(simulator, [case], stall_percent, _SEED):
            raise DeviceError(f"{what}: {mismatch}")


def check_known_answers(simulator: Path, overlay: Overlay, scheme: Scheme) -> None:
    records = 1 if workload.of(scheme).heavy else 10
    if simulation.only_encrypts(overlay):
        cosimulate(simulator, [_known_encryptions(scheme, records)], 0, scheme.name)
        return
    with closing(SimulatedKem(scheme, simulator)) as kem:
        _require(known_answers.check(cast(KEM, kem), records))


def _require(result: known_answers.DigestCheck) -> None:
    if not result.passed:
        raise DeviceError(f"the known answers of {result.scheme}: {'; '.join(result.problems())}")


def _known_encryptions(scheme: Scheme, count: int) -> Case:
    """The records' ciphertexts. Software, whose digest vouches for them, does the KEM's hashing."""
    seeds = known_answers.standard_seeds(count)
    with KEM(scheme, "cpu") as kem:
        records = known_answers.run(kem, seeds)
    _require(known_answers.judge(scheme.name, records))
    jobs = []
    for record in records:
        _, random = known_answers._draw(record.seed, (32,), (32,))
        message_and_coins = shake256(b"\x02" + random, 64)
        jobs.append(message_and_coins[32:] + message_and_coins[:32] + record.pk)
    transfer = Transfer(Kind.ENCRYPT, simulation.newhope_model(scheme).params)
    response = transfer.response([record.ct for record in records])
    return Case("known-answers", [PacketPair(transfer.request(jobs), response)])
