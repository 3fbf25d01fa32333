"""Cases for the overlay of single kernels."""

from collections.abc import Iterator
from dataclasses import replace

from numpy.random import Generator

from ..case import Case
from ..models import kernels as model
from ..packets import KernelKind, Kind, Transfer
from . import malformed
from .newhope import SECOND_BLOCK_SEED
from .requests import MANY_JOBS, Named, Requests, hash_shapes, no_jobs

_SMALL_SHAPES = {
    KernelKind.HASH: (4, 45),
    KernelKind.MATRIX: (0, 32),
    KernelKind.MATMUL: (3, 20),
    KernelKind.PRODUCT: (0, 32),
    KernelKind.BINOMIAL: (0, 96),
}
_OFFERED = [(kind, params) for kind, each in model.PARAMS.items() for params in each]


def cases(random: Generator) -> Iterator[Case]:
    requests = Requests(model.KernelEngine(), random)
    return requests.cases(
        _each_kind(requests),
        no_jobs(requests),
        hash_shapes(requests),
        _extreme_shapes(requests),
        _refused_shapes(requests),
        _second_block(requests),
        malformed.cases(requests, Kind.HASH, KernelKind.SAMPLE),
        _cut_short(requests),
    )


def _transfer(
    requests: Requests, kind: KernelKind, params: int, shape: tuple[int, int] | None = None
) -> Transfer:
    rows, columns = shape or _SMALL_SHAPES.get(kind, (0, 0))
    return replace(requests.transfer(kind, params), digest_beats=rows, message_bytes=columns)


def _request(requests: Requests, transfer: Transfer, jobs: int) -> list[int]:
    """Random inputs, within what the kind takes."""
    random, size = requests.random, requests.engine.input_bytes(transfer)
    if transfer.kind == KernelKind.TRANSFORM:
        q = 3329 if size == 2 * model.RING_SIZES[2] else 12289
        rows = random.integers(0, q, (jobs, size // 2)).astype("<u2")
        return transfer.request([row.tobytes() for row in rows])
    if transfer.kind == KernelKind.SAMPLE:
        nonces = random.integers(0, 255, jobs).tolist()
        return transfer.request([random.bytes(32) + bytes([nonce]) for nonce in nonces])
    return requests.filled(transfer, jobs)


def _each_kind(requests: Requests) -> Named:
    """A lone job, and then more than are ever in flight; and all of them, one after another."""
    for kind, params in _OFFERED:
        transfer = _transfer(requests, kind, params)
        packets = [_request(requests, transfer, jobs) for jobs in (1, MANY_JOBS)]
        yield f"{kind.name.lower()}-{params}", packets
    order = requests.random.permutation(len(_OFFERED))
    mixed = [_request(requests, _transfer(requests, *_OFFERED[i]), 2) for i in order]
    yield "back-to-back", mixed


def _extreme_shapes(requests: Requests) -> Named:
    shapes = {
        KernelKind.MATRIX: [(0, 16), (0, 112)],
        KernelKind.MATMUL: [(1, 4), (model.MAX_ROWS, 4), (2, model.MAX_N)],
        KernelKind.PRODUCT: [(0, 16), (0, 112)],
        KernelKind.BINOMIAL: [(0, 32), (0, model.MAX_SAMPLES)],
    }
    for kind, extremes in shapes.items():
        transfers = [_transfer(requests, kind, p, s) for p in model.PARAMS[kind] for s in extremes]
        yield f"{kind.name.lower()}-shapes", [_request(requests, each, 2) for each in transfers]


def _refused_shapes(requests: Requests) -> Named:
    too_long = model.MAX_N + 16
    square = [(0, 0), (0, 8), (0, 24), (0, too_long), (0, 1 << 20 | 16), (1, 16)]
    shapes = {
        KernelKind.MATRIX: square,
        KernelKind.MATMUL: [
            (0, 4),
            (model.MAX_ROWS + 1, 4),
            (257, 4),
            (1, 0),
            (1, 6),
            (1, too_long),
        ],
        KernelKind.PRODUCT: square,
        KernelKind.TRANSFORM: [(1, 0), (0, 512)],
        KernelKind.BINOMIAL: [(0, 0), (0, 16), (0, model.MAX_SAMPLES + 32), (1, 32)],
        KernelKind.SAMPLE: [(1, 0), (0, 512)],
    }
    for kind, refused in shapes.items():
        params = model.PARAMS[kind][0]
        packets = [
            _transfer(requests, kind, params, shape).request([bytes(64)]) for shape in refused
        ]
        good = _request(requests, _transfer(requests, kind, params), 1)
        yield f"{kind.name.lower()}-refused-shapes", [*packets, good]


def _second_block(requests: Requests) -> Named:
    transfer = _transfer(requests, KernelKind.SAMPLE, model.UNIFORM)
    yield "sample-second-block", [transfer.request([SECOND_BLOCK_SEED + b"\0"] * 2)]


def _cut_short(requests: Requests) -> Named:
    for kind, offered in model.PARAMS.items():
        request = _request(requests, _transfer(requests, kind, offered[0]), 2)[:-1]
        yield f"cut-short-{kind.name.lower()}", [request, requests.some(KernelKind.SAMPLE, 0, 1)]
