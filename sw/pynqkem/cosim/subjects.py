"""What can be co-simulated: the kernels behind their top levels in hls/tops, and overlays."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

import hlsflow

from .. import overlays
from .._core import names
from .._core.errors import InvalidInput
from .case import Case
from .cases import arithmetic, frodo, generators, kernels, matrices, mlkem, newhope, samplers

CaseMaker = Callable[[np.random.Generator], Iterable[Case]]


@dataclass(frozen=True)
class Subject:
    name: str
    design: hlsflow.Design
    make_cases: CaseMaker

    def cases(self, seed: int) -> list[Case]:
        return list(self.make_cases(np.random.default_rng(seed)))


def _kernel(name: str, make_cases: CaseMaker, top: str = "", **defines: int) -> Subject:
    top = top or name.partition("-")[0]
    source = overlays.HLS / "tops" / f"{top}.cpp"
    return Subject(name, hlsflow.Design(source, f"{top}_top", (overlays.HLS,), defines), make_cases)


KERNELS = {
    subject.name: subject
    for subject in (
        _kernel("keccak", generators.keccak),
        _kernel("trivium", generators.trivium),
        _kernel("uniform", samplers.uniform),
        _kernel("cbd", samplers.binomial, top="noise"),
        _kernel("cdf", samplers.cdf, top="noise"),
        _kernel("ntt-newhope512", partial(arithmetic.ntt, 512), NTT_SIZE=512),
        _kernel("ntt-newhope1024", partial(arithmetic.ntt, 1024), NTT_SIZE=1024),
        _kernel("ntt-mlkem", partial(arithmetic.ntt, 256), NTT_SIZE=256),
        _kernel("pointwise", arithmetic.pointwise),
        _kernel("packing", arithmetic.packing),
        _kernel("compression", arithmetic.compression),
        _kernel(
            "matrix-8", partial(matrices.generators, 8), MATRIX_AES_CORES=1, MATRIX_KECCAK_CORES=3
        ),
        _kernel(
            "matrix-16", partial(matrices.generators, 16), MATRIX_AES_CORES=2, MATRIX_KECCAK_CORES=5
        ),
        _kernel("matmul", matrices.products),
    )
}
_GROUPS = {
    group: [name for name in KERNELS if name.startswith(f"{group}-")] for group in ("ntt", "matrix")
}

# The cases of an overlay with these parameters.
FAMILIES: dict[str, Callable[[Mapping[str, int]], CaseMaker]] = {
    "newhope": lambda parameters: partial(newhope.cases, parameters),
    "frodo": lambda _: frodo.cases,
    "mlkem": lambda _: mlkem.cases,
    "kernels": lambda _: kernels.cases,
}


def find(wanted: Sequence[str]) -> list[Subject]:
    """The subjects that these names or paths stand for, each once. With none, all that exist."""
    if not wanted:
        wanted = [*KERNELS, *overlays.built_in()]
    found: list[Subject] = []
    for word in wanted:
        for subject in _find_one(word):
            if not any((s.name, s.design) == (subject.name, subject.design) for s in found):
                found.append(subject)
    return found


def _find_one(word: str) -> list[Subject]:
    try:
        name = names.match(word, [*KERNELS, *_GROUPS, *overlays.built_in()], "kernel or overlay")
    except InvalidInput:
        # os.path, unlike Path, answers False for a path that the system refuses.
        if os.sep in word or word.endswith(".toml") or os.path.exists(word):  # noqa: PTH110
            return [_overlay(word)]
        raise
    return [KERNELS.get(member) or _overlay(member) for member in _GROUPS.get(name, [name])]


def _overlay(name_or_path: str) -> Subject:
    overlay = overlays.load(name_or_path)
    cases_for = FAMILIES.get(overlay.family.casefold())
    if cases_for is None:
        raise InvalidInput(
            f"the overlay {overlay.name} is of the family {overlay.family}, which has no model;"
            f" expected one of {', '.join(FAMILIES)}"
        )
    return Subject(overlay.name, overlay.design, cases_for(overlay.design.defines))
