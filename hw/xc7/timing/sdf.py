"""The delays inside sites, from the database's timings/*.sdf. They are those of speed grade -1."""

import re
from dataclasses import dataclass, field
from functools import cache

from .. import tools

# In ns: the least and the most at the fast corner, then at the slow one.
Delay = tuple[float, float, float, float]
FAST_MIN, FAST_MAX, SLOW_MIN, SLOW_MAX = range(4)
NO_DELAY: Delay = (0.0, 0.0, 0.0, 0.0)

# The database has only the slow corner of RAMs, DSPs and the PS7. Where it has both, the fast
# corner's figures are 0.31 to 0.5 of the slow one's.
_FAST_SHARE = (0.3, 0.5)

_CELL = re.compile(r'\(CELLTYPE "(\w+)"\)\s*\(INSTANCE (\S+)\)(.*?)(?=\(CELLTYPE|\Z)', re.DOTALL)
_PATH = re.compile(r"\((?:IOPATH|INTERCONNECT) (\w+) (\w+) (.*)\)")
# Of a check's two figures, Vivado uses the second.
_CHECK = re.compile(r"\((SETUP|HOLD) (\w+) \(posedge (\w+)\) \(\S+::(\S+)\)\)")


@dataclass
class Arcs:
    """The delays of one site or bel in one configuration."""

    paths: dict[tuple[str, str], Delay] = field(default_factory=dict)  # By (from, to).
    setup: dict[tuple[str, str], float] = field(default_factory=dict)  # By (pin, clock); slow.
    hold: dict[tuple[str, str], float] = field(default_factory=dict)

    def include(self, other: "Arcs") -> None:
        """Takes in another's arcs, keeping the worse figure of any that both have."""
        for key, delay in other.paths.items():
            self.paths[key] = span(self.paths.get(key, delay), delay)
        for mine, theirs in ((self.setup, other.setup), (self.hold, other.hold)):
            for key, time in theirs.items():
                mine[key] = max(mine.get(key, time), time)


def span(a: Delay, b: Delay) -> Delay:
    return min(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), max(a[3], b[3])


def add(a: Delay, b: Delay) -> Delay:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]


@cache
def read(name: str) -> dict[tuple[str, str], Arcs]:
    """The arcs in a file, by cell type and instance."""
    text = (tools.database() / "timings" / f"{name}.sdf").read_text()
    cells: dict[tuple[str, str], Arcs] = {}
    for kind, instance, body in _CELL.findall(text):
        arcs = cells.setdefault((kind, instance), Arcs())
        for start, end, figures in _PATH.findall(body):
            *fast, least, most = map(float, re.findall(r"-?[\d.]+", figures))
            fast = fast or [_FAST_SHARE[0] * least, _FAST_SHARE[1] * most]
            arcs.paths[start, end] = (fast[0], fast[1], least, most)
        for check, pin, clock, time in _CHECK.findall(body):
            checks = arcs.setup if check == "SETUP" else arcs.hold
            checks[pin, clock] = float(time)
    return cells
