"""A large constant table as a Verilog module of its own.

Inside a task's module, a table maps to several times the LUTs that it needs, and is mapped again
for each read.
"""

import hashlib
from dataclasses import dataclass

from .lowering.graph import Node

# What one six-input LUT holds. XLS keeps smaller tables, and can fold them into other logic.
_SLICE_BITS = 6


@dataclass(frozen=True)
class Rom:
    entries: tuple[int, ...]  # one for each value of the index

    @staticmethod
    def of(select: Node) -> "Rom | None":
        """The table behind a select, if its cases are many constants."""
        index, *cases = select.args
        if len(cases) < 1 << _SLICE_BITS or not all(case.known for case in cases):
            return None
        padding = [cases[-1]] * ((1 << index.width) - len(cases))
        return Rom(tuple(case.number for case in cases + padding))

    @property
    def name(self) -> str:
        return "rom_" + hashlib.sha256(repr(self.entries).encode()).hexdigest()[:12]

    @property
    def width(self) -> int:
        return max(self.entries).bit_length()

    @property
    def index_bits(self) -> int:
        return (len(self.entries) - 1).bit_length()

    def xls_function(self) -> str:
        """A foreign function: XLS schedules its calls, instantiates it, and ignores its body."""
        template = f"{self.name} {{fn}} (.index({{index}}), .entry({{return}}))"
        return (
            f'#[ffi_proto("""code_template: "{template}"\n""")]\n'
            f"fn {self.name}(index: bits[{self.index_bits}]) -> bits[{self.width}] {{\n"
            f"  ret unused: bits[{self.width}] = literal(value=0)\n}}"
        )

    def verilog(self) -> str:
        size, slices = 1 << _SLICE_BITS, len(self.entries) >> _SLICE_BITS
        shift = max(1, (self.width - 1).bit_length())  # entries lie a power of two apart
        span = size << shift
        lines = [
            f"module {self.name} (",
            f"    input wire [{self.index_bits - 1}:0] index,",
            f"    output wire [{self.width - 1}:0] entry",
            ");",
            f"  wire [{self.width - 1}:0] found[0:{slices - 1}];",
        ]
        for number in range(slices):
            entries = self.entries[number * size : (number + 1) * size]
            bits = sum(entry << (at << shift) for at, entry in enumerate(entries))
            lines += [
                f"  localparam [{span - 1}:0] SLICE{number} = {span}'h{bits:x};",
                f"  assign found[{number}] = SLICE{number}"
                f"[{{index[{_SLICE_BITS - 1}:0], {shift}'b0}}+:{self.width}];",
            ]
        chosen = f"index[{self.index_bits - 1}:{_SLICE_BITS}]" if slices > 1 else "0"
        return "\n".join([*lines, f"  assign entry = found[{chosen}];", "endmodule", ""])
