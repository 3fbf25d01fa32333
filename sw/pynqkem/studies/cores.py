"""Our engines beside published cores. An interval stands only beside an interval."""

from collections.abc import Mapping

from .. import published
from .._core.catalogue import find_scheme
from .._core.figures import Figure
from ..results import Label
from . import here, speed
from .display import Chart

# The scheme, the figure that is compared, and the other labels of the published row.
_CORES: tuple[tuple[str, str, dict[str, Label]], ...] = (
    ("NewHope512-CPA", "cycles_per_op", {"work": "beckwith-2020", "design": "pipelined"}),
    ("NewHope512-CPA", "cycles_alone", {"work": "beckwith-2020", "design": "pipelined"}),
    ("Kyber768", "cycles_alone", {"work": "xing-li-2021"}),
    ("FrodoKEM-640-SHAKE", "cycles_alone", {"work": "duzyol-2025"}),
)
_KINDS = {"cycles_per_op": "interval", "cycles_alone": "latency"}
_AREAS = {"logic_cells": "Logic cells", "vendor_luts": "LUTs", "dsp": "DSP", "bram36": "BRAM36"}


class PublishedCores:
    def __init__(self, operation: str = "encaps") -> None:
        self.operation = speed.checked_operation(operation)
        self._pairs = [
            (find_scheme(name), figure, row, published.works()[str(labels["work"])])
            for name, figure, labels in _CORES
            for row in published.select(scheme=name, operation=self.operation, **labels)
        ]

    def cycles(self) -> Chart:
        groups, ours, theirs, notes = [], [], [], []
        for scheme, figure, given, work in self._pairs:
            groups.append(f"{scheme.name} {_KINDS[figure]}, {work.name}")
            theirs.append(given.figures[figure])
            if here.counts_cycles(scheme.family):
                row = speed.bench(scheme, self.operation, "rtl", batch=figure == "cycles_per_op")
                ours.append(row.figures.get(figure))
            else:
                labels = {"scheme": scheme.name, "operation": self.operation}
                ours.append(here.pick(here.stored("rtl"), figure, **labels))
                notes.append(speed.STORED_CYCLES)
        notes += [f"{work.citation}. {work.note}" for *_, work in self._pairs]
        return Chart(
            f"Cycles for {self.operation}", groups, {"Ours": ours, "Theirs": theirs}, notes
        )

    def areas(self) -> Chart:
        rows: dict[str, Mapping[str, Figure]] = {}
        for scheme, _, given, work in self._pairs:
            (report,) = here.stored("area").select(overlay=scheme.family)
            rows |= {f"Our overlay {scheme.family}": report.figures, work.name: given.figures}
        series = {title: [row.get(name) for row in rows.values()] for name, title in _AREAS.items()}
        return Chart("Area", list(rows), series, has_one_unit=False)
