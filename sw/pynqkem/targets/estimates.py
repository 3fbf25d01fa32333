"""From instructions and cycles to time on a board."""

from dataclasses import dataclass

from .._backends import RTL
from .._core.figures import Figure
from ..bench.benchmark import DEFAULT_CLOCK_MHZ, Figures
from .counts import Counts
from .peers import peer_of


@dataclass(frozen=True)
class Assumptions:
    arm_clock_mhz: float
    clock_mhz: float = DEFAULT_CLOCK_MHZ
    """The fabric's."""
    cycles_per_instruction: float = 1.0

    def microseconds(self, instructions: float, cycles: float = 0) -> float:
        """The processor and the fabric take turns, as they do in a batch of one transfer."""
        processor = instructions * self.cycles_per_instruction / self.arm_clock_mhz
        return processor + cycles / self.clock_mhz

    def statements(self) -> list[str]:
        pace = self.cycles_per_instruction
        return [
            f"The ARM runs at {self.arm_clock_mhz:g} MHz, the fabric at {self.clock_mhz:g} MHz.",
            f"ARM cycles for each instruction, cache misses included: {pace:g}.",
            "The ARM and the fabric take turns, though in a long batch they partly overlap.",
            "The DMA moves a beat a cycle, as on the simulated board.",
            "The kernel's cache maintenance, drawing coins and Python take no time.",
        ]


def figures(
    operation: str, software: Counts, codesign: Counts | None, assumed: Assumptions
) -> Figures:
    """All that the counts of one scheme on one target tell of an operation, with labels."""
    alone = software.costs[operation]
    found = {
        "software_instructions_per_op": Figure(alone.instructions, "simulated"),
        "software_instructions_alone": Figure(alone.instructions_alone, "simulated"),
        "software_microseconds_per_op": Figure(
            assumed.microseconds(alone.instructions), "estimated"
        ),
    }
    found["software_stack_bytes"] = Figure(software.stack_bytes, "simulated")
    if peer := peer_of(software.scheme, software.target):
        found["peer_instructions_alone"] = Figure(peer.instructions[operation], "simulated")
    if codesign is None:
        return found

    share = codesign.costs[operation]
    found["share_instructions_per_op"] = Figure(share.instructions, "simulated")
    found["share_instructions_alone"] = Figure(share.instructions_alone, "simulated")
    found["share_stack_bytes"] = Figure(codesign.stack_bytes, "simulated")
    if share.cycles is None or share.cycles_alone is None:
        return found

    route = RTL.route
    in_batch = assumed.microseconds(share.instructions, share.cycles)
    lone = assumed.microseconds(share.instructions_alone, share.cycles_alone)
    return found | {
        "cycles_per_op": Figure(share.cycles, "simulated", route),
        "cycles_alone": Figure(share.cycles_alone, "simulated", route),
        "share_instructions_per_cycle": Figure(
            share.instructions / share.cycles, "simulated", route
        ),
        "codesign_microseconds_per_op": Figure(in_batch, "estimated", route),
        "speedup": Figure(assumed.microseconds(alone.instructions) / in_batch, "estimated", route),
        "speedup_alone": Figure(
            assumed.microseconds(alone.instructions_alone) / lone, "estimated", route
        ),
    }
