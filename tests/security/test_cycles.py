"""On rtl, when a beat comes out depends on a job's shape and its public seed, and nothing else."""

import hashlib
import itertools
from dataclasses import replace

import numpy as np
import pytest

import hlsflow
from pynqkem import KEM, overlays
from pynqkem.cosim.cases.requests import Requests
from pynqkem.cosim.models import kernels, primitives
from pynqkem.cosim.models.engine import Engine
from pynqkem.cosim.packets import KernelKind, Kind, Transfer

pytestmark = pytest.mark.usefixtures("rtl")

ENGINES = {"newhope": Engine.newhope({}), "mlkem": Engine.mlkem(), "frodo": Engine.frodo()}
QUICK = {"newhope": {"512-cpa-trivium", "512-cca"}, "mlkem": {"768"}, "frodo": {"640-aes"}}
ENGINES["mlkem-compact"], QUICK["mlkem-compact"] = ENGINES["mlkem"], QUICK["mlkem"]
# FrodoKEM's jobs are slow, so these stand for the rest: each size and generator, and no salt.
FRODO = {"640-aes", "640-shake-unsalted", "640-trivium", "976-trivium", "1344-aes"}
SEED_BYTES = 32


def runs(overlay, transfer, variants, stalls=0.0):
    """Replays each list of inputs as one request, on an engine that has just been reset."""
    simulator = hlsflow.build_rtl(overlays.load(overlay).design)
    found = [
        hlsflow.replay(simulator, [transfer.request(inputs)], stalls=stalls, patience=500_000)
        for inputs in variants
    ]
    trailer = transfer.response([b""] * len(variants[0]))[-1]
    assert all(run.packets[0][-1] == trailer for run in found)
    assert len({tuple(run.packets[0]) for run in found}) > 1
    return found


def timings(*arguments):
    return {tuple(run.cycles[0]) for run in runs(*arguments)}


def fillings(size, jobs):
    """Random bytes, and the two extremes, at which a short cut would be taken if there were one."""
    random = np.random.default_rng(size)
    return [
        [random.bytes(size) for _ in range(jobs)],
        [bytes(size)] * jobs,
        [b"\xff" * size] * jobs,
    ]


def each_job():
    for overlay, engine in ENGINES.items():
        requests = Requests(engine, np.random.default_rng(0))
        for kind, params in requests.offered():
            scheme = None if kind == Kind.HASH else engine.schemes[params].name
            if overlay == "frodo" and scheme and scheme not in FRODO:
                continue
            quick = scheme is None or scheme in QUICK[overlay]
            slow_twin = overlay == "frodo" and kind == Kind.ENCRYPT  # ENCAPS has all its steps
            yield pytest.param(
                overlay,
                requests.transfer(kind, params, message=300),
                id=f"{overlay}-{requests.name(kind, params)}",
                marks=[] if quick and not slow_twin else pytest.mark.full,
            )


def with_seeds(variants, seeds):
    """An input with a public key ends with that key's seed."""
    return [
        [data[:-SEED_BYTES] + seed for data, seed in zip(inputs, seeds, strict=True)]
        for inputs in variants
    ]


def needs_a_fourth_block(keygen_input, rank):
    """Whether 3 blocks of SHAKE128 leave an entry of ML-KEM's matrix short. Its seed is public."""
    seed = hashlib.sha3_512(keygen_input).digest()[:SEED_BYTES]
    entries = itertools.product(range(rank), repeat=2)
    streams = (hashlib.shake_128(seed + bytes(entry)).digest(3 * 168) for entry in entries)
    return any((primitives.unpack(stream, 12) < 3329).sum() < 256 for stream in streams)


def keygen_inputs(transfer, jobs, seed, fourth_block=False):
    """No two coins give one public seed, so these give seeds that take the same to expand."""
    engine, random = ENGINES["mlkem"], np.random.default_rng(seed)
    inputs = (random.bytes(engine.input_bytes(transfer)) for _ in itertools.count())
    rank = engine.schemes[transfer.params].k
    chosen = (each for each in inputs if needs_a_fourth_block(each, rank) == fourth_block)
    return list(itertools.islice(chosen, jobs))


def check_job(overlay, transfer, jobs, stalls):
    variants = fillings(ENGINES[overlay].input_bytes(transfer), jobs)
    # FrodoKEM rejects no sample, so there even the seed may change.
    if overlay != "frodo" and transfer.kind in (Kind.ENCRYPT, Kind.ENCAPS):
        variants = with_seeds(variants, [bytes([job]) * SEED_BYTES for job in range(jobs)])
    if overlay != "frodo" and transfer.kind == Kind.REENCRYPT:  # H(pk) may follow the seed.
        variants = [[data[:-64] + bytes(64) for data in inputs] for inputs in variants]
    if overlay.startswith("mlkem") and transfer.kind == Kind.KEYGEN:
        variants = [keygen_inputs(transfer, jobs, seed) for seed in range(3)]
    assert len(timings(overlay, transfer, variants, stalls)) == 1


@pytest.mark.parametrize(("overlay", "transfer"), list(each_job()))
def test_a_job(overlay, transfer):
    check_job(overlay, transfer, 1 if overlay == "frodo" else 2, 0.0)


@pytest.mark.full
@pytest.mark.parametrize(("overlay", "transfer"), [job for job in each_job() if not job.marks])
def test_jobs_that_overlap_and_are_stalled(overlay, transfer):
    check_job(overlay, transfer, 3 if overlay == "frodo" else 8, 0.4)


def test_the_comparison_sees_a_dependence_on_data():
    """Rejection sampling from the public seed is one."""
    transfer = Transfer(Kind.KEYGEN, 2, family=ENGINES["mlkem"].family)
    variants = [keygen_inputs(transfer, 4, 0, fourth_block) for fourth_block in (False, True)]
    assert len(timings("mlkem", transfer, variants)) == 2


# ---- The single kernels. MATRIX and NewHope's GenA take only a public seed. ----

SHAPES = {
    KernelKind.HASH: (40, 300),
    KernelKind.MATMUL: (5, 40),
    KernelKind.PRODUCT: (0, 48),
    KernelKind.TRANSFORM: (0, 0),
    KernelKind.BINOMIAL: (0, 256),
    KernelKind.SAMPLE: (0, 0),
}


@pytest.mark.parametrize(
    ("kind", "params"),
    [
        pytest.param(kind, params, id=f"{kind.name.lower()}-{params}")
        for kind in SHAPES
        for params in kernels.PARAMS[kind]
        if not (kind == KernelKind.SAMPLE and params & kernels.UNIFORM)
    ],
)
def test_a_single_kernel(kind, params):
    engine, (rows, columns) = kernels.KernelEngine(), SHAPES[kind]
    transfer = replace(
        Transfer(kind, params, family=engine.family), digest_beats=rows, message_bytes=columns
    )
    assert len(timings("kernels", transfer, fillings(engine.input_bytes(transfer), 2))) == 1


# ---- Whole operations, through the driver ----


def with_public_part(other_sk, sk, pk):
    """Another secret key around the same public key and its hash, where it has them."""
    if (start := sk.find(pk)) < 0:
        return other_sk
    end = start + len(pk) + 32
    return other_sk[:start] + sk[start:end] + other_sk[end:]


@pytest.mark.parametrize(
    ("name", "overlay"),
    [
        ("NewHope512-CPA", None),
        ("NewHope1024-CCA", None),
        ("ML-KEM-768", None),
        ("Kyber512", None),
        ("ML-KEM-512", "mlkem-compact"),
        ("NewHope512-CCA", "kernels"),
        ("ML-KEM-512", "kernels"),
        pytest.param("FrodoKEM-640-SHAKE", None, marks=pytest.mark.full),
        pytest.param("eFrodoKEM-640-AES", "kernels", marks=pytest.mark.full),
    ],
)
def test_a_whole_operation(name, overlay, random_rows):
    with KEM(name, "cpu") as software:
        scheme = software.scheme
        keys = software.keygen_batch(coins=random_rows(2, scheme.keygen_coin_bytes))
        (pk, _), (sk, other_sk) = ([row.tobytes() for row in rows] for rows in keys)

    def run(operation, *arguments, **options):
        with KEM(name, "rtl", overlay=overlay) as kem:
            return getattr(kem, operation)(*arguments, **options), kem.cycles

    coins = [each[0] for each in fillings(scheme.encaps_coin_bytes, 1)]
    exchanges, cycles = zip(*(run("encaps", pk, coins=each) for each in coins), strict=True)
    assert len(set(cycles)) == 1

    (ct, ss), (other_ct, other_ss) = exchanges[:2]
    attempts = [
        (sk, ct),
        (sk, other_ct),
        (sk, bytes([ct[0] ^ 0xFF]) + ct[1:]),
        (sk, bytes(len(ct))),
        (with_public_part(other_sk, sk, pk), ct),
    ]
    secrets, cycles = zip(*(run("decaps", *attempt) for attempt in attempts), strict=True)
    assert secrets[:2] == (ss, other_ss)
    assert ss not in secrets[3:]
    assert len(set(cycles)) == 1
