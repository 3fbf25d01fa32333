"""The few kinds of net into which every cell is taken apart. A net is also what drives it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from ..errors import BitstreamError


class Net:
    pass


@dataclass(eq=False, repr=False)
class Gate(Net):
    table: int
    """The output for each value of up to six inputs, of which the first is the lowest bit."""
    inputs: Sequence[Net]


@dataclass(eq=False, repr=False)
class LutRam(Gate):
    """A gate of five inputs whose table is written at a clock edge."""

    write: Sequence[Net]
    """Five address bits, the data and the enable."""


@dataclass(eq=False, repr=False)
class Flop(Net):
    initial: bool
    reset_value: bool
    inputs: Sequence[Net]
    """The data, the enable, and a synchronous reset that overrules both."""


@dataclass(eq=False, repr=False)
class RamPort:
    """A word has its data in bits 0 to 31 and its parity bits from 32."""

    control: Sequence[Net]
    """Fourteen address bits, which count data bits; the enable; and the reset."""
    data: Sequence[Net]
    write_mask: Sequence[Net]
    read_bits: int
    write_bits: int
    """Of data: a power of two, up to 32."""
    mode: str
    spoils_reads: bool
    """Whether the other port reads garbage from a word that this one is writing."""
    initial: int
    reset_value: int


@dataclass(eq=False, repr=False)
class Ram:
    words: Sequence[int]
    ports: Sequence[RamPort]


@dataclass(eq=False, repr=False)
class RamBit(Net):
    ram: Ram
    port: int
    bit: int


@dataclass(eq=False, repr=False)
class ProcessorBit(Net):
    port: str
    bit: int


@dataclass(eq=False, repr=False)
class Later(Net):
    """A net that is worked out only if the processor can see its effect."""

    place: object
    make: Callable[[], Net]


ZERO, ONE = Gate(0, ()), Gate(1, ())


def fault(message: str) -> Net:
    """A net whose value is not known: an error if it matters."""

    def refuse() -> Net:
        raise BitstreamError(message)

    return Later(message, refuse)


def gate(table: int, inputs: Sequence[Net]) -> Net:
    """Constant, repeated and idle inputs are left out, so that they cannot seem to matter."""
    nets: dict[Net, int] = {ZERO: 0, ONE: 1}
    sources = tuple([nets.setdefault(net, len(nets)) for net in inputs])
    table, kept = _reduce(table, sources)
    if not kept:
        return ONE if table else ZERO
    distinct = list(nets)
    if len(kept) == 1 and table == 0b10:
        return distinct[kept[0]]
    return Gate(table, [distinct[source] for source in kept])


def flop(
    data: Net, enable: Net, reset: Net, initial: bool = False, reset_value: bool = False
) -> Net:
    start = ONE if initial else ZERO
    if (data is start or enable is ZERO) and (reset is ZERO or reset_value == initial):
        return start
    return Flop(initial, reset_value, (data, enable, reset))


def function(formula: Callable[..., int]) -> Callable[..., Net]:
    """Makes gates from a formula on bits, of whose result the lowest bit counts."""
    count = formula.__code__.co_argcount
    rows = ([row >> bit & 1 for bit in range(count)] for row in range(1 << count))
    table = sum((formula(*bits) & 1) << row for row, bits in enumerate(rows))
    return lambda *inputs: gate(table, inputs)


invert = function(lambda a: ~a)
both = function(lambda a, b: a & b)
differ = function(lambda a, b: a ^ b)
mux = function(lambda choice, low, high: high if choice else low)


def select(choice: Sequence[Net], options: Sequence[Net]) -> Net:
    for bit in choice:
        options = [mux(bit, *pair) for pair in zip(options[0::2], options[1::2], strict=True)]
    return options[0]


@lru_cache(maxsize=1 << 16)
def _reduce(table: int, sources: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    """A source is 0, 1, or from 2 the number of a net. Gives a table over the nets that matter."""
    nets = tuple(range(2, max(sources, default=0) + 1))
    outputs = [table >> row & 1 for row in _rows(sources, nets)]
    kept = tuple(
        net
        for bit, net in enumerate(nets)
        if any(output != outputs[row ^ 1 << bit] for row, output in enumerate(outputs))
    )
    return sum((table >> row & 1) << at for at, row in enumerate(_rows(sources, kept))), kept


@cache
def _rows(sources: tuple[int, ...], nets: tuple[int, ...]) -> list[int]:
    """For each value of these nets, with the others at 0, the row of the table that is read."""

    def pins(source: int) -> int:
        return sum(1 << pin for pin, other in enumerate(sources) if other == source)

    rows = [pins(1)]
    for net in nets:
        rows += [row | pins(net) for row in rows]
    return rows
