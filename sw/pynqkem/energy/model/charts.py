"""Plots of estimates, to two digits and with their error bands."""

from collections.abc import Mapping, Sequence

from ... import plots, published
from ..._core.figures import Figure
from ...results import Row
from .estimation import Estimate
from .thesis import OURS, THESIS

_GENERATORS = {"shake": "SHAKE", "trivium": "Trivium"}
_PARTS = {"Dynamic": "_dynamic", "Static": "_static", "Processor": "_processor"}
_BAND = "#555555"


def plot_totals(estimate: Estimate) -> plots.Plot:
    """Of ``estimate``: each operation's total in the co-design and in software."""
    groups = list(dict.fromkeys(str(row.labels["operation"]) for row in estimate.rows))
    series = {
        str(place).capitalize(): [
            next(iter(estimate.select(operation=group, runs_on=place)), None) for group in groups
        ]
        for place in dict.fromkeys(row.labels["runs_on"] for row in estimate.rows)
    }
    return _banded("nJ for a bit of shared secret", groups, series, "nj_per_secret_bit")


def plot_parts(estimate: Estimate) -> plots.Plot:
    """Of ``estimate``: where the energy goes, in the rows that use the fabric."""
    rows = estimate.select(backend="rtl")
    series = {
        part: [_without_route(row.figures[f"nj_per_secret_bit{suffix}"]) for row in rows]
        for part, suffix in _PARTS.items()
    }
    groups = [f"{row.labels['operation']}, {row.labels['runs_on']}" for row in rows]
    return plots.stacked("nJ for a bit of shared secret", groups, series)


def plot_comparison(study: Estimate) -> plots.Plot:
    """Of ``four_ways`` or ``generators``: both by the model, and the thesis's own figures."""
    ours, theirs = study.select(work=OURS), study.select(work=THESIS)
    name = published.works()[THESIS].name
    series = {"Ours, by the model": ours, f"{name}, by the model": theirs}
    own = [row.figures.get("published_nj_per_bit") for row in theirs]
    title = "nJ for a bit of " + ("ciphertext" if "design" in ours[0].labels else "output")
    more = {name: own} if any(own) else {}
    return _banded(title, [_name(row) for row in ours], series, "nj_per_bit", more)


def plot_clocks(study: Estimate, work: str = OURS) -> plots.Plot:
    """Of ``clock_rates``: a line for each of the four ways."""
    series: dict[str, list[Figure]] = {}
    for row in study.select(work=work):
        series.setdefault(_name(row), []).append(row.figures["nj_per_bit"])
    clocks = list(dict.fromkeys(row.clock_mhz for row in study.rows if row.clock_mhz))
    plot = plots.lines("nJ for a bit of ciphertext", "Clock, MHz", clocks, series)
    plot.axes.set_xticks(clocks)
    plot.axes.set_ylim(bottom=0)
    return plot


def _name(row: Row) -> str:
    generator, design = _GENERATORS[str(row.labels["generator"])], row.labels.get("design")
    return f"{generator}, {design}" if design else generator


def _without_route(figure: Figure) -> Figure:
    return Figure(figure.value, figure.source)


def _banded(
    title: str,
    groups: Sequence[str],
    series: Mapping[str, Sequence[Row | None]],
    name: str,
    unbanded: dict[str, list[Figure | None]] | None = None,
) -> plots.Plot:
    figures = {
        key: [row.figures[name] if row else None for row in rows] for key, rows in series.items()
    }
    title += "; the lines show the error band"
    plot = plots.bars(title, groups, figures | (unbanded or {}), log=True, digits=2)
    rows = [row for rows in series.values() for row in rows if row]
    # The bars and their numbers were drawn in the order of the rows.
    for row, bar, number in zip(rows, plot.axes.patches, plot.axes.texts, strict=False):
        low, high = (row.figures[name + end].value for end in ("_low", "_high"))
        middle = bar.get_y() + bar.get_height() / 2
        plot.axes.plot([low, high], [middle, middle], "|-", color=_BAND, linewidth=0.8)
        number.xy = (high, middle)
    left, right = plot.axes.get_xlim()
    plot.axes.set_xlim(left / 1.5, right * 2.5)
    return plot
