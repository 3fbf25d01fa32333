"""Setup at the slow corner, and hold at both.

An arrival time is kept for each clock region from which a path can start. A path that ends in
the region where it began gets back the uncertainty of that region's buffer, which both ends share.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .. import routed
from ..errors import DesignError
from . import clock
from .graph import Graph, build
from .results import HoldViolation, Step, Timing, TimingPath
from .sdf import FAST_MAX, FAST_MIN, SLOW_MAX, SLOW_MIN

Floats = NDArray[np.float64]


def analyse(routed_json: Path, *, paths: int = 100) -> Timing:
    """Times nextpnr's routed design, and traces the worst `paths`.

    Raises DesignError for a cell, pin or pip without a delay, for a second clock, and for a loop.
    """
    graph = build(routed.read(routed_json))
    if not graph.checks:
        raise DesignError("the design has no register to time")
    analysis = _Analysis(graph)
    worst = analysis.setup(paths)
    fast = analysis.hold("fast", FAST_MIN, FAST_MAX, clock.FAST_SKEW_MARGIN)
    slow = analysis.hold("slow", SLOW_MIN, SLOW_MAX, clock.SLOW_SKEW_MARGIN)
    violations = sorted([*fast[1], *slow[1]], key=lambda found: -found.slack_ns)
    by_pin = {(found.end, found.pin): found for found in violations}
    return Timing(
        period_ns=max([clock.with_jitter(graph.least_period), *(p.period_ns for p in worst)]),
        paths=tuple(worst),
        hold_violations=tuple(sorted(by_pin.values(), key=lambda found: found.slack_ns)),
        hold_slack_ns=min(fast[0], slow[0]),
        checked_pins=len(graph.checks),
        asynchronous=tuple(sorted(graph.asynchronous)),
    )


class _Analysis:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._wires = graph.wires.delays()
        hops = {hop for _, hop, _ in [*graph.launches, *graph.checks]}
        self._clocks = {hop: clock.arrival(graph.wires, self._wires, hop) for hop in hops}

        self._sources = np.array([link.driver for link, _, _ in graph.edges], int)
        self._targets = np.array([node for _, node, _ in graph.edges], int)
        self._weights = self._wires[np.array([link.hop for link, _, _ in graph.edges], int)]
        self._weights += np.array([delay for _, _, delay in graph.edges]).reshape(-1, 4)
        self._into: dict[int, list[int]] = defaultdict(list)
        for edge, (_, node, _) in enumerate(graph.edges):
            self._into[node].append(edge)
        self._levels = list(self._by_level())

        captures = [self._clocks[hop] for _, hop, _ in graph.checks]
        self._capture = np.array([capture.time for capture in captures])
        self._shared = np.array([capture.shared for capture in captures])
        self._same_region = np.eye(len(clock.REGIONS))[[capture.region for capture in captures]]

    def setup(self, count: int) -> list[TimingPath]:
        """The paths that need the longest periods."""
        arrivals, at_pins = self._latest(SLOW_MAX, 1, SLOW_MAX, SLOW_MIN)
        setups = np.array([check.setup for _, _, check in self._graph.checks])
        needs = at_pins.max(axis=1) + setups - self._capture[:, SLOW_MIN] + clock.SLOW_SKEW_MARGIN
        found: dict[str, TimingPath] = {}
        for index in np.argsort(-needs, kind="stable"):
            if len(found) == max(count, 1) or needs[index] == -np.inf:
                break
            link = self._graph.checks[index][0]
            if link.cell.name not in found:
                steps = self._trace(arrivals[:, at_pins[index].argmax()], index, SLOW_MAX, 1)
                period = clock.with_jitter(float(needs[index]))
                found[link.cell.name] = TimingPath(
                    period, steps, link.cell.name, link.cell.kind, link.pin
                )
        return list(found.values())

    def hold(
        self, corner: str, early: int, late: int, margin: float
    ) -> tuple[float, list[HoldViolation]]:
        """The least slack, and the pins at which it is negative."""
        arrivals, at_pins = self._latest(early, -1, late, early)
        checks = self._graph.checks
        holds = np.array([c.fast_hold if corner == "fast" else c.slow_hold for _, _, c in checks])
        slacks = -at_pins.max(axis=1) - holds - self._capture[:, late] - margin
        violations = []
        for index in np.flatnonzero(slacks < 0).tolist():
            link = checks[index][0]
            start = self._trace(arrivals[:, at_pins[index].argmax()], index, early, -1)[0].cell
            slack = float(slacks[index])
            violations.append(
                HoldViolation(slack, corner, start, link.cell.name, link.pin, link.net)
            )
        return float(slacks.min()), violations

    def _latest(self, corner: int, sign: int, late: int, early: int) -> tuple[Floats, Floats]:
        """The greatest of `sign` times the arrival, by region: at nodes, and at checked pins."""
        graph = self._graph
        arrivals = np.full((len(graph.nodes), len(clock.REGIONS)), -np.inf)
        for node, hop, delay in graph.launches:
            edge = self._clocks[hop]
            arrivals[node, edge.region] = sign * (edge.time[corner] + delay[corner])
        for edges in self._levels:
            reached = arrivals[self._sources[edges]] + sign * self._weights[edges, corner, None]
            np.maximum.at(arrivals, self._targets[edges], reached)
        links = [link for link, _, _ in graph.checks]
        at_pins = arrivals[[link.driver for link in links]]
        at_pins += sign * self._wires[[link.hop for link in links], corner, None]
        at_pins -= self._same_region * (self._shared[:, late] - self._shared[:, early])[:, None]
        return arrivals, at_pins

    def _trace(self, arrivals: Floats, check: int, corner: int, sign: int) -> tuple[Step, ...]:
        graph, steps = self._graph, list[Step]()
        link = graph.checks[check][0]
        while True:
            node, cell = link.driver, graph.nodes[link.driver]
            wire_ns = float(self._wires[link.hop, corner])
            for edge in self._into[node]:
                reached = arrivals[self._sources[edge]] + sign * self._weights[edge, corner]
                if reached == arrivals[node]:
                    before, _, delay = graph.edges[edge]
                    steps.append(Step(cell.name, cell.kind, link.net, delay[corner], wire_ns))
                    link = before
                    break
            else:
                delay = next(delay for start, _, delay in graph.launches if start == node)
                first = Step(cell.name, cell.kind, link.net, delay[corner], wire_ns)
                return (first, *reversed(steps))

    def _by_level(self) -> Iterator[NDArray[np.intp]]:
        """The edges, in groups that each come after all the edges into their sources."""
        waiting = np.arange(len(self._sources))
        while waiting.size:
            unfinished = np.zeros(len(self._graph.nodes), bool)
            unfinished[self._targets[waiting]] = True
            blocked = unfinished[self._sources[waiting]]
            if blocked.all():
                raise DesignError(f"logic feeds back without a register, at {self._loop(waiting)}")
            yield waiting[~blocked]
            waiting = waiting[blocked]

    def _loop(self, edges: NDArray[np.intp]) -> str:
        """A cell on a loop. Going back along edges that all wait for one another ends on one."""
        before = dict(zip(self._targets[edges], self._sources[edges], strict=True))
        node = self._targets[edges[0]]
        for _ in before:
            node = before[node]
        return self._graph.nodes[int(node)].name
