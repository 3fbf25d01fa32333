"""The data flow of one step: a graph of bit-vector operations, folded as it is built."""

import operator
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from .unsupported import UnsupportedError


@dataclass(frozen=True, eq=False)
class Node:
    """``op`` is const, input, slice, zext, sext, select, or an LLVM operation or comparison.

    ``number`` is a const's value, an input's serial number or a slice's lowest bit. A select's
    arguments are its index and then its cases; an index past the end gives any of them.
    """

    op: str
    width: int
    args: tuple["Node", ...] = ()
    number: int = 0

    @property
    def known(self) -> bool:
        return self.op == "const"

    @property
    def signed(self) -> int:
        return self.number - (self.number >> (self.width - 1) << self.width)

    def equals(self, value: int) -> bool:
        return self.op == "const" and self.number == value


@dataclass(frozen=True)
class Origin:
    """Where the C++ has a value."""

    name: str  # of the first variable to hold it, if any does
    location: str


def _truncated_quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_UNSIGNED: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "lshr": operator.rshift,
    "udiv": operator.floordiv,
    "urem": operator.mod,
    "eq": operator.eq,
    "ne": operator.ne,
    "ult": operator.lt,
    "ule": operator.le,
    "ugt": operator.gt,
    "uge": operator.ge,
}
_SIGNED: dict[str, Callable[[int, int], int]] = {
    "ashr": operator.rshift,
    "sdiv": _truncated_quotient,
    "srem": lambda a, b: a - b * _truncated_quotient(a, b),
    "slt": operator.lt,
    "sle": operator.le,
    "sgt": operator.gt,
    "sge": operator.ge,
}
_SHIFTS = ("shl", "lshr", "ashr")
_DIVISIONS = ("udiv", "urem", "sdiv", "srem")


class Graph:
    """Makes nodes. Equal expressions are the same object."""

    def __init__(self, locate: Callable[[], str]) -> None:
        self._locate = locate
        self.origins: dict[Node, Origin] = {}
        self._nodes: dict[tuple[str, int, tuple[Node, ...], int], Node] = {}
        self.false, self.true = self.const(1, 0), self.const(1, 1)

    def _node(self, op: str, width: int, args: tuple[Node, ...] = (), number: int = 0) -> Node:
        key = (op, width, args, number)
        node = self._nodes.get(key)
        if node is None:
            node = self._nodes[key] = Node(*key)
            self.origins[node] = Origin("", "" if node.known else self._locate())
        return node

    def name(self, node: Node, name: str) -> None:
        """Wiring is no logic, so the name goes to what lies behind it."""
        while node.op in ("slice", "zext", "sext") or (node.op in _SHIFTS and node.args[1].known):
            node = node.args[0]
        if not self.origins[node].name:
            self.origins[node] = Origin(name, self.origins[node].location)

    @contextmanager
    def standing_for(self, node: Node) -> Iterator[None]:
        """New nodes get its location."""
        locate, self._locate = self._locate, lambda: self.origins[node].location
        yield
        self._locate = locate

    def const(self, width: int, value: int) -> Node:
        return self._node("const", width, (), value & ((1 << width) - 1))

    def input(self, width: int) -> Node:
        return self._node("input", width, (), len(self._nodes))

    def slice(self, x: Node, low: int, width: int) -> Node:
        if width == x.width:
            return x
        if x.known:
            return self.const(width, x.number >> low)
        if x.op in ("zext", "sext") and low == 0:
            return self.resize(x.args[0], width, signed=x.op == "sext")
        if x.op == "slice":
            return self.slice(x.args[0], x.number + low, width)
        return self._node("slice", width, (x,), low)

    def resize(self, x: Node, width: int, *, signed: bool = False) -> Node:
        if width <= x.width:
            return self.slice(x, 0, width)
        if x.known:
            return self.const(width, x.signed if signed else x.number)
        if x.op == "zext":
            return self._node("zext", width, x.args)
        return self._node("sext" if signed else "zext", width, (x,))

    def binary(self, op: str, a: Node, b: Node) -> Node:
        if op in _DIVISIONS and b.equals(0):
            raise UnsupportedError("division by zero")
        if op in _SHIFTS and b.known and b.number >= a.width:
            raise UnsupportedError(f"a value of {a.width} bits is shifted by {b.signed} places")
        if a.known and b.known:
            return self.const(a.width, _fold(op, a, b))
        if op in _DIVISIONS:
            return self._divide(op, a, b)
        if a.known and op in ("add", "mul", "and", "or", "xor"):
            a, b = b, a
        if b.equals(0):
            return b if op in ("mul", "and") else a
        if b.equals((1 << a.width) - 1) and op in ("and", "or"):
            return a if op == "and" else b
        return self._node(op, a.width, (a, b))

    def _divide(self, op: str, a: Node, b: Node) -> Node:
        never_negative = op[0] == "u" or (a.op == "zext" and b.signed > 0)
        if not (b.known and b.number.bit_count() == 1 and never_negative):
            raise UnsupportedError(
                "division at run time is supported only for an unsigned value and a power of two"
            )
        if op.endswith("div"):
            return self.binary("lshr", a, self.const(a.width, b.number.bit_length() - 1))
        return self.binary("and", a, self.const(a.width, b.number - 1))

    def compare(self, op: str, a: Node, b: Node) -> Node:
        if a.known and b.known:
            return self.const(1, _fold(op, a, b))
        if op == "ne" and b.equals(0) and a.op == "zext" and a.args[0].width == 1:
            return a.args[0]
        return self._node(op, 1, (a, b))

    def select(self, index: Node, cases: Sequence[Node]) -> Node:
        if index.known:
            return cases[min(index.number, len(cases) - 1)]
        cases = cases[: 1 << index.width]
        if all(case is cases[0] for case in cases):
            return cases[0]
        if index.width == 1 and tuple(cases) == (self.false, self.true):
            return index
        if all(case.op == "zext" or case.known for case in cases):
            # Choosing between the narrow values keeps a bool that went through memory one bit wide.
            width = max(c.number.bit_length() if c.known else c.args[0].width for c in cases)
            if width < cases[0].width:
                narrow = [self.slice(case, 0, width) for case in cases]
                return self.resize(self.select(index, narrow), cases[0].width)
        return self._node("select", cases[0].width, (index, *cases))


def _fold(op: str, a: Node, b: Node) -> int:
    if op in _UNSIGNED:
        return _UNSIGNED[op](a.number, b.number)
    return _SIGNED[op](a.signed, b.number if op == "ashr" else b.signed)


def cone(*roots: Node, skip: Container[Node] = ()) -> list[Node]:
    """The roots and all that they depend on, each after its arguments, stopping at ``skip``."""
    order: dict[Node, None] = {}
    pending = [root for root in reversed(roots) if root not in skip]
    while pending:
        waiting = [arg for arg in pending[-1].args if arg not in order and arg not in skip]
        if waiting:
            pending.extend(reversed(waiting))
        else:
            order[pending.pop()] = None
    return list(order)
