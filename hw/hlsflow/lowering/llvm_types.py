"""LLVM types, and how SPIR lays them out in memory."""

from dataclasses import dataclass
from functools import cached_property

_WORD = 8


def _round_up(value: int, step: int) -> int:
    return -(-value // step) * step


@dataclass(frozen=True)
class Leaf:
    """An integer or a pointer inside an object."""

    size: int
    bits: int


class Type:
    size = 0
    align = 1

    @cached_property
    def leaves(self) -> dict[int, Leaf]:
        """By byte offset, in order."""
        return {}


class Integer(Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.align = min(_WORD, 1 << ((bits - 1) // 8).bit_length())
        self.size = _round_up(-(-bits // 8), self.align)
        self.leaves = {0: Leaf(self.size, bits)}


POINTER = Integer(8 * _WORD)
VOID = Type()


class Array(Type):
    def __init__(self, count: int, element: Type) -> None:
        self.count, self.element = count, element
        self.size, self.align = count * element.size, element.align

    @cached_property
    def leaves(self) -> dict[int, Leaf]:
        return {
            index * self.element.size + offset: leaf
            for index in range(self.count)
            for offset, leaf in self.element.leaves.items()
        }


class Struct(Type):
    def __init__(self, fields: list[Type], *, packed: bool) -> None:
        self.fields = fields
        self.align = 1 if packed else max((field.align for field in fields), default=1)
        self.offsets = []
        end = 0
        for field in fields:
            self.offsets.append(end if packed else _round_up(end, field.align))
            end = self.offsets[-1] + field.size
        self.size = _round_up(end, self.align)

    @cached_property
    def leaves(self) -> dict[int, Leaf]:
        match self.fields:
            case [Integer(size=size), Array(count=0, element=Array(count=width))]:
                return {0: Leaf(size, width)}  # an ap_int_base, with its width tag
        return {
            start + offset: leaf
            for start, field in zip(self.offsets, self.fields, strict=True)
            for offset, leaf in field.leaves.items()
        }
