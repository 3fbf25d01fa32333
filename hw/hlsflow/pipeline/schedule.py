"""Gives each cell of a step its stage.

Only the first stage can wait, so all reads and whatever decides them are there. The cells of a
feedback loop share a stage. Everything else goes as early as its delays allow, and then later if
that saves flip-flops.
"""

from collections import defaultdict
from collections.abc import Iterable

from . import delays
from .cells import Bit, Cell, Operand, behind, sources
from .step import Step

_DSP_STAGES = 2  # the operands' registers, and the product's
_LEAST_GAIN = 0.5  # in ns, for a stage that is too long with or without a cut before it


class ScheduleError(Exception):
    """A RAM's answer is needed sooner than it can come."""


class Schedule:
    """``at_once`` are outputs to be written in the first stage, if no RAM stands in their way."""

    def __init__(self, step: Step, at_once: Iterable[Cell]) -> None:
        self.stage: dict[Cell, int] = {}
        self._arrival: dict[Cell, float] = {}
        # From a cell's output, as a stage sees it, to the end of that stage.
        self._tail: dict[tuple[Cell, int], float] = defaultdict(float)
        self._groups = _loops(step.cells)

        self._first = behind(c for i in step.inputs for c in (i.take, i.empty, *i.fields))
        for output in at_once:
            if (needed := behind([output])).isdisjoint(step.rams):
                self._first |= needed
        looped = {cell for group in self._groups if len(group) > 1 for cell in group}
        for product in step.products:
            if product not in looped and product not in self._first:
                _use_dsp_registers(product)
        for group in self._groups:
            self._place_early(group)

    def is_early(self, operand: Operand) -> bool:
        return all(
            self.stage[cell] == 0 and self._arrival[cell] <= delays.EARLY_ENABLE
            for cell in operand.sources
        )

    def is_pressed(self, cell: Cell) -> bool:
        """Whether a path from a clocked cell is too long, for want of a place to cut it."""
        return cell.launch > 0 and cell.launch + self._tail[cell, 0] > delays.STAGE + _LEAST_GAIN

    def save_registers(self, wanted_first: Iterable[Operand]) -> None:
        """Move cells to later stages, where they need fewer bits than they give."""
        first = self._first | behind(cell for each in wanted_first for cell in each.sources)
        users: dict[Bit, list[tuple[Cell, int]]] = defaultdict(list)
        for cell in self.stage:
            for operand in cell.operands:
                for bit in operand.wires:
                    users[bit].append((cell, operand.lead))

        for group in reversed(self._groups):
            members, here = set(group), self.stage[group[0]]

            def uses(bit: Bit, members: set[Cell] = members) -> list[int]:
                return [self.stage[user] - lead for user, lead in users[bit] if user not in members]

            given = [stages for cell in group for bit in cell.bits if (stages := uses(bit))]
            latest = min(map(min, given), default=here)
            if latest > here and group[0] not in first:
                needed = {
                    (bit, operand.lead)
                    for cell in group
                    for operand in cell.operands
                    for bit in operand.wires
                    if bit[0] not in members
                }
                kept_until = [max(uses(bit), default=0) + lead for bit, lead in needed]
                for stage in range(here + 1, latest + 1):
                    dearer = sum(until < stage for until in kept_until) > len(given)
                    if dearer or (stage == latest and not self._fits_before_users(group, stage)):
                        break
                    self.stage.update(dict.fromkeys(group, stage))
            self._pass_tails_back(group)

    def _place_early(self, group: list[Cell]) -> None:
        members = set(group)
        edges = [(s, each.lead) for cell in group for each in cell.operands for s in each.sources]
        leads = [each.lead for cell in group for each in cell.operands]
        if any(lead and s in members for s, lead in edges) or (
            any(leads) and group[0] in self._first
        ):
            raise ScheduleError
        stage = max([0, *leads, *(self.stage[s] + lead for s, lead in edges if s not in members)])
        if group[0] not in self._first:
            end = self._time(group, stage)
            if end > delays.STAGE and self._time(group, stage + 1) < max(
                delays.STAGE, end - _LEAST_GAIN
            ):
                stage += 1
        self._time(group, stage)

    def _time(self, group: list[Cell], stage: int) -> float:
        """Put the cells in a stage, and tell when its longest path through them ends."""
        self.stage.update(dict.fromkeys(group, stage))
        self._arrival.update((cell, cell.launch) for cell in group)
        end = 0.0
        for cell in group:
            done = max((self._ready(each, stage) + each.delay for each in cell.operands), default=0)
            end = max(end, done)
            if not cell.clocked:
                self._arrival[cell] = done
        return end

    def _ready(self, operand: Operand, stage: int) -> float:
        beside = (cell for cell in operand.sources if self.stage[cell] == stage - operand.lead)
        return max((self._arrival[cell] for cell in beside), default=0.0)

    def _fits_before_users(self, group: list[Cell], stage: int) -> bool:
        here = self.stage[group[0]]
        self._time(group, stage)
        fits = all(self._arrival[cell] + self._tail[cell, stage] <= delays.STAGE for cell in group)
        self._time(group, here)
        return fits

    def _pass_tails_back(self, group: list[Cell]) -> None:
        for cell in reversed(group):
            after = 0.0 if cell.clocked else self._tail[cell, self.stage[cell]]
            for operand in cell.operands:
                for source in operand.sources:
                    key = source, self.stage[cell] - operand.lead
                    self._tail[key] = max(self._tail[key], operand.delay + after)


def _use_dsp_registers(product: Cell) -> None:
    """Registers on both sides of the multiplier and nothing else, which Yosys moves into a DSP.

    It does so only with a whole product, so unused low bits are kept.
    """
    a, b = (len(operand.signal) for operand in product.operands)
    product.verilog = (
        f"reg [{a - 1}:0] {{name}}_a;\n  reg [{b - 1}:0] {{name}}_b;\n"
        f"  (* keep *) reg [{product.width - 1}:0] {{name}};\n  always @(posedge clk) begin\n"
        "    {name}_a <= {0};\n    {name}_b <= {1};\n"
        f"    {{name}} <= {product.verilog.format('{name}_a', '{name}_b')};\n  end"
    )
    product.clocked, product.launch = True, delays.DSP_READ
    for operand in product.operands:
        operand.delay, operand.lead = delays.DSP_SETUP, _DSP_STAGES


def _loops(cells: list[Cell]) -> list[list[Cell]]:
    """The strongly connected components, each after those that it uses (Kosaraju's algorithm).

    Within one, the logic keeps its order and the clocked cells come last.
    """
    users: dict[Cell, list[Cell]] = {cell: [] for cell in cells}
    for cell in cells:
        for source in sources(cell):
            users[source].append(cell)
    finished: list[Cell] = []
    seen: set[Cell] = set()
    pending = [(cell, False) for cell in cells]
    while pending:
        cell, leaving = pending.pop()
        if leaving:
            finished.append(cell)
        elif cell not in seen:
            seen.add(cell)
            pending += [(cell, True), *((user, False) for user in users[cell])]

    rank = {cell: (cell.clocked, at) for at, cell in enumerate(cells)}
    groups = []
    for root in reversed(finished):
        group, reached = [], [root]
        while reached:
            if (cell := reached.pop()) in seen:
                seen.remove(cell)
                group.append(cell)
                reached += sources(cell)
        if group:
            groups.append(sorted(group, key=rank.__getitem__))
    return groups
