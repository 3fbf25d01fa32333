"""What can be co-simulated: the kernels behind their top levels in hls/tops, and overlays."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

import hlsflow

from .. import names, overlays
from ..errors import InvalidInput
from .case import Case
from .cases import arithmetic, engine, generators, samplers, transforms
from .models.engine import Engine

CaseMaker = Callable[[np.random.Generator], Iterable[Case]]


@dataclass(frozen=True)
class Target:
    name: str
    design: hlsflow.Design
    make_cases: CaseMaker

    def cases(self, seed: int) -> list[Case]:
        return list(self.make_cases(np.random.default_rng(seed)))


def _kernel(name: str, make_cases: CaseMaker, **defines: int) -> Target:
    top = name.partition("-")[0]
    source = overlays.HLS / "tops" / f"{top}.cpp"
    return Target(name, hlsflow.Design(source, f"{top}_top", (overlays.HLS,), defines), make_cases)


KERNELS = {
    target.name: target
    for target in (
        _kernel("keccak", generators.keccak),
        _kernel("trivium", generators.trivium),
        _kernel("uniform", samplers.uniform),
        _kernel("cbd", samplers.binomial),
        _kernel("ntt-newhope512", partial(transforms.ntt, 512), NTT_SIZE=512),
        _kernel("ntt-newhope1024", partial(transforms.ntt, 1024), NTT_SIZE=1024),
        _kernel("ntt-mlkem", partial(transforms.ntt, 256), NTT_SIZE=256),
        _kernel("pointwise", arithmetic.pointwise),
        _kernel("packing", arithmetic.packing),
        _kernel("compression", arithmetic.compression),
    )
}
_GROUPS = {"ntt": [name for name in KERNELS if name.startswith("ntt-")]}


def _newhope_cases(parameters: Mapping[str, int], random: np.random.Generator) -> Iterable[Case]:
    return engine.cases(Engine.from_parameters(parameters), random)


_FAMILIES = {"newhope": _newhope_cases}


def without_model() -> list[str]:
    """The built-in overlays that cannot be checked."""
    return [name for name in overlays.built_in() if overlays.load(name).family not in _FAMILIES]


def find(wanted: Sequence[str]) -> list[Target]:
    """The targets that these names or paths stand for, each once. With none, all that exist."""
    if not wanted:
        wanted = [*KERNELS, *sorted(set(overlays.built_in()) - set(without_model()))]
    found: list[Target] = []
    for word in wanted:
        for target in _find_one(word):
            if not any((t.name, t.design) == (target.name, target.design) for t in found):
                found.append(target)
    return found


def _find_one(word: str) -> list[Target]:
    try:
        name = names.match(word, [*KERNELS, *_GROUPS, *overlays.built_in()], "kernel or overlay")
    except InvalidInput:
        # os.path, unlike Path, answers False for a path that the system refuses.
        if os.sep in word or word.endswith(".toml") or os.path.exists(word):  # noqa: PTH110
            return [_overlay(word)]
        raise
    return [KERNELS.get(member) or _overlay(member) for member in _GROUPS.get(name, [name])]


def _overlay(name_or_path: str) -> Target:
    overlay = overlays.load(name_or_path)
    make_cases = _FAMILIES.get(overlay.family.casefold())
    if make_cases is None:
        raise InvalidInput(
            f"the overlay {overlay.name} is of the family {overlay.family}, which has no model;"
            f" expected {' or '.join(_FAMILIES)}"
        )
    return Target(overlay.name, overlay.design, partial(make_cases, overlay.design.defines))
