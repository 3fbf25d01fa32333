"""The papers' experiments: single steps on the card, with and without copies, beside software."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._backends.card import arrays, library
from .._core.errors import InvalidInput
from .._core.figures import Figure
from ..kernels import Kernels
from ..kernels.library import GENERATORS, RINGS
from ..results import Label, Row
from .benchmark import best_seconds

STEPS = ("matrix_a", "matmul", "ntt", "sampling")
SIDES = (640, 976, 1344, 2048, 4096, 6144)
"""Table 6 of Kim et al."""
WIDE_PRODUCTS = ((1344, 16), (1344, 64), (1344, 320), (1344, 1344), (3200, 3200))
"""Their table 7."""
COUNTS = (1, 100, 65536)

_GENERATORS = ("aes", "shake")
_ETAS = {"newhope512": 8, "newhope1024": 8, "mlkem": 2}
_COLUMNS = 8  # of a product in software
_MOST_RUNS, _MOST_SECONDS = 20, 0.25  # A run that takes seconds is not repeated.

Operand = NDArray[Any]


class WrongStep(Exception):
    """The card and software disagree."""


@dataclass(frozen=True)
class Experiment:
    step: str
    labels: dict[str, Label]
    function: str
    """In C, it takes the result, the operands and the numbers."""
    numbers: tuple[int, int]
    operands: Callable[[np.random.Generator], Sequence[Operand]]
    in_software: Callable[..., Operand]
    """Takes a Kernels and the operands."""


def cases(
    steps: Sequence[str], sides: Sequence[int], columns: Sequence[int], counts: Sequence[int]
) -> list[Experiment]:
    """Sizes that are left empty are the papers'."""
    _require("n", sides, 16, library.MAX_N)
    _require("the columns", columns, _COLUMNS, library.MAX_N)
    _require("the count", counts, 1, library.MAX_POLYS)
    shapes = [(n, width) for n in sides or SIDES for width in columns or [_COLUMNS]]
    if not sides and not columns:
        shapes += WIDE_PRODUCTS
    everything = [
        *(_matrix(generator, n) for generator in _GENERATORS for n in sides or SIDES),
        *(_product(n, width) for n, width in shapes),
        *(case for ring in _ETAS for n in counts or COUNTS for case in _polynomials(ring, n)),
    ]
    return [case for step in steps for case in everything if case.step == step]


def _require(name: str, sizes: Sequence[int], unit: int, most: int) -> None:
    for size in sizes:
        if size % unit or not unit <= size <= most:
            multiple = f"a multiple of {unit} " if unit > 1 else ""
            raise InvalidInput(f"{name} must be {multiple}from {unit} to {most:,}, got {size}")


def _matrix(generator: str, n: int) -> Experiment:
    return Experiment(
        "matrix_a",
        {"kind": generator, "n": n},
        "pqk_cuda_matrix_a",
        (n, GENERATORS[generator]),
        lambda random: [random.integers(0, 256, 16, np.uint8)],
        lambda kernels, seed: kernels.matrix_a(seed, n, generator),
    )


def _product(n: int, columns: int) -> Experiment:
    def operands(random: np.random.Generator) -> list[Operand]:
        small = random.integers(-12, 13, (columns, n), np.int16)
        return [random.integers(0, 1 << 16, (n, n), np.uint16), small]

    def in_software(kernels: Kernels, m: Operand, st: Operand) -> Operand:
        return np.hstack([kernels.matmul(m, band.T) for band in st.reshape(-1, _COLUMNS, n)])

    labels: dict[str, Label] = {"n": n, "columns": columns}
    return Experiment("matmul", labels, "pqk_cuda_matmul", (n, columns), operands, in_software)


def _polynomials(ring: str, count: int) -> Iterator[Experiment]:
    n, q, eta = RINGS[ring].n, RINGS[ring].q, _ETAS[ring]
    labels: dict[str, Label] = {"kind": ring, "n": n, "count": count}
    numbers = count, RINGS[ring].number
    yield Experiment(
        "ntt",
        labels,
        "pqk_cuda_ntt",
        numbers,
        lambda random: [random.integers(0, q, (count, n), np.uint16)],
        lambda kernels, polys: kernels.ntt(polys, ring),
    )
    yield Experiment(
        "sampling",
        labels,
        "pqk_cuda_cbd",
        numbers,
        lambda random: [random.integers(0, 256, count * n * eta // 4, np.uint8)],
        lambda kernels, data: kernels.cbd(data, eta),
    )


def measure(case: Experiment, software: Kernels) -> Row:
    """Copies are from and to pinned memory. Raises ``WrongStep`` unless both give the same."""
    operands = case.operands(np.random.default_rng(0))
    wanted = _bytes_of(case.in_software(software, *operands))
    pinned = [arrays.to_pinned(_bytes_of(operand)) for operand in operands]
    on_card = [arrays.card_empty(array.shape) for array in pinned]
    result, returned = arrays.card_empty(wanted.shape), arrays.pinned_empty(wanted.shape)
    addresses = [array.address for array in (result, *on_card)]
    uploads = [(to.address, a.ctypes.data, a.nbytes) for to, a in zip(on_card, pinned, strict=True)]
    download = returned.ctypes.data, result.address, result.nbytes

    def alone() -> None:
        library.call(case.function, *addresses, *case.numbers)

    def with_copies() -> None:
        for upload in uploads:
            library.call("pqk_cuda_copy", *upload)
        alone()
        library.call("pqk_cuda_copy", *download)

    with_copies()
    if not np.array_equal(returned, wanted):
        raise WrongStep(f"{case.step} with {case.labels} differs between the card and software")
    figures = {
        "software_microseconds": _timed(lambda: case.in_software(software, *operands)),
        "card_microseconds": _timed(alone),
        "with_copies_microseconds": _timed(with_copies),
    }
    return Row({"step": case.step, **case.labels}, figures)


def _bytes_of(array: Operand) -> arrays.Bytes:
    return array.reshape(-1).view(np.uint8)


def _timed(run: Callable[[], object]) -> Figure:
    best = best_seconds(run, lambda runs, seconds: runs < _MOST_RUNS and seconds < _MOST_SECONDS)
    return Figure(best * 1e6, "measured")
