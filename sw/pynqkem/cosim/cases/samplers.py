"""Cases for the uniform, the centred binomial and the table samplers."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..case import Case, PacketPair, fields, side_by_side, to_unit
from ..models import primitives
from ..models.primitives import CDF_TABLES, Integers, cdf_sample

_LANES = 4
_CHUNK_BITS = 168 * 8
_OVERTAKEN = 1 << 9


@dataclass(frozen=True)
class _Sampler:
    unit: int
    q: int
    width: int

    @property
    def chunk(self) -> int:
        return _CHUNK_BITS // self.width

    @property
    def bound(self) -> int:
        return (1 << self.width) // self.q * self.q

    def run(self, groups: int, candidates: Integers, *, overtaken: bool = False) -> PacketPair:
        """Sends as many chunks as the run needs. Zeros follow the candidates, if they run out."""
        wanted = _LANES * groups
        stream = np.concatenate([candidates, np.zeros(wanted + self.chunk, np.int64)])
        words: list[int] = []
        kept = np.zeros(0, np.int64)
        chunks = 0
        while len(kept) < wanted:
            chunk = stream[chunks * self.chunk :][: self.chunk]
            if overtaken and chunks == 1:
                # The chunk to be dropped, all of whose candidates would be kept.
                words += [0, *self._items(np.arange(self.chunk))]
            words += [0 if chunks else groups | _OVERTAKEN * overtaken, *self._items(chunk)]
            data = primitives.pack(chunk, self.width)
            kept = np.concatenate([kept, primitives.uniform(data, self.width, self.q)])
            chunks += 1
        coefficients = side_by_side(kept[:wanted].reshape(-1, _LANES), self.q.bit_length())
        return to_unit(self.unit, words, [*coefficients, *[1] * (chunks - 1), 0])

    def _items(self, candidates: Integers) -> list[int]:
        return side_by_side(candidates.reshape(-1, _LANES), self.width)

    def draw(self, random: Generator, keep: Integers) -> Integers:
        """A candidate for each flag: one that is kept, or one that is rejected."""
        good = random.integers(0, self.bound, len(keep))
        return np.where(keep, good, random.integers(self.bound, 1 << self.width, len(keep)))


def _uniform_cases(sampler: _Sampler, random: Generator) -> Iterator[tuple[str, list[PacketPair]]]:
    chunk, per_chunk = sampler.chunk, sampler.chunk // _LANES

    def patterned(groups: int, *spans: tuple[int, int], overtaken: bool = False) -> PacketPair:
        """Each span is a flag, and how many candidates in a row are kept or rejected by it."""
        keep = np.concatenate([np.full(count, flag) for flag, count in spans])
        return sampler.run(groups, sampler.draw(random, keep), overtaken=overtaken)

    anything = [(n, random.integers(0, 1 << sampler.width, 8 * n)) for n in (1, 2, 16, 64, 256)]
    yield "random", [sampler.run(*run) for run in anything]
    values = random.permutation(1 << sampler.width).reshape(-1, 1024)
    yield "every-candidate", [sampler.run(256, row) for row in values]
    yield "all-rejected", [patterned(16, (0, n * chunk), (1, 64)) for n in (1, 3)]
    exact = [patterned(n * per_chunk, (1, n * chunk)) for n in (1, 2)]
    yield "exact-fit", [*exact, patterned(16, (0, chunk - 64), (1, 64)), patterned(1, (1, 4))]
    short = [patterned(16, (1, kept), (0, chunk - kept), (1, chunk)) for kept in range(59, 64)]
    yield "falls-short", short
    # Every pattern of an item, with 0 to 3 held: in mid-run, and as the item that may end it.
    items = list(itertools.product(range(_LANES), itertools.product((0, 1), repeat=_LANES)))
    patterns = [
        patterned(groups, (1, held), (0, _LANES - held), *((flag, 1) for flag in item), (1, 12))
        for held, item in items
        for groups in (1, 3)
    ]
    yield "every-pattern", patterns
    # The first chunk is enough, with room or exactly, or falls short by one, or by whole chunks.
    overtaken = [
        patterned(groups, (0, rejected), (1, _LANES * groups), overtaken=flag)
        for groups, rejected in ((4, 0), (per_chunk, 0), (per_chunk, 1), (4, 2 * chunk))
        for flag in (True, True, False)
    ]
    yield "overtaken", overtaken


def uniform(random: Generator) -> Iterator[Case]:
    for sampler in (_Sampler(0, 12289, 16), _Sampler(1, 3329, 12)):
        for name, exchanges in _uniform_cases(sampler, random):
            yield Case(f"q{sampler.q}-{name}", exchanges)


def binomial(random: Generator) -> Iterator[Case]:
    for unit, eta in enumerate((2, 3, 8)):
        # Every input; and where they are few, every input in every lane.
        inputs = random.permutation(1 << 2 * eta)
        if eta < 8:
            inputs = np.stack([random.permutation(inputs) for _ in range(_LANES)], axis=1).ravel()
        samples = primitives.binomial(primitives.pack(inputs, 2 * eta), eta)
        words = side_by_side(inputs.reshape(-1, _LANES), 2 * eta)
        response = side_by_side(samples.reshape(-1, _LANES), eta.bit_length() + 1)
        yield Case(f"eta{eta}", [to_unit(unit, words, response)])


def cdf(random: Generator) -> Iterator[Case]:
    for size, n in enumerate(CDF_TABLES):
        # Every input, three to a word.
        inputs = np.resize(random.permutation(1 << 16), (3, (1 << 16) // 3 + 1))
        samples = cdf_sample(inputs.astype("<u2").tobytes(), n).reshape(inputs.shape)
        words = fields(*inputs, np.full(inputs.shape[1], size))
        yield Case(f"table-{n}", [to_unit(3, words, fields(*samples))])
