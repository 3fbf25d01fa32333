"""From the log of an external power meter to a trace."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..._core import disk
from ..._core.errors import InvalidInput
from ..trace import Floats, Trace
from . import columns, numbers, table, times
from .columns import LogColumn
from .layout import LogLayout
from .numbers import NumberReader

__all__ = ["LogLayout", "read_log"]

_LIMIT_MIB = 512
_AGREEMENT = 0.05
_LONG_GAP = 20
"""In usual intervals."""
_SPIKE, _SPIKE_SHARE = 20, 0.05
"""A sample gets a note at this many times the usual power, if it holds this share of the energy."""
_MAINS_VOLTS = 80


def read_log(path: disk.PathArgument, layout: LogLayout | None = None) -> Trace:
    """The power in a meter's log, with times from its first row.

    Raises ``InvalidInput`` if the log is damaged, or leaves open something that ``layout`` does not
    settle. What was assumed or left out is in the trace's ``notes``.
    """
    file, layout = disk.as_path(path), layout or LogLayout()
    data = disk.read(file, "a meter's log", _LIMIT_MIB)
    with disk.blaming(file):
        found = table.read(data.decode(json.detect_encoding(data), errors="replace"))
        del data
        notes = found.notes
        if layout.time_unit is None and _is_monsoon(found.headings):
            layout = replace(layout, time_unit="s")
            notes.append(
                "Took 'Time(ms)' to be in seconds, as PyMonsoon writes it; see --time-unit."
            )
        choice = columns.choose(found, layout)
        if layout.series is None:
            columns.require_one_series(found, choice)
        elif layout.series != "all":
            columns.keep_series(found, choice, layout.series)
        chosen = columns.extract(found, choice)
        marks = numbers.marks_shown(cell for row in found.rows(stop=200) for cell in row)
        reader = NumberReader(layout, found.separator, marks, notes)
        seconds = times.read(chosen["time"], chosen.get("date"), reader)
        watts = _watts(chosen, reader, found.headings)

        order = np.argsort(seconds, kind="stable")
        trace = Trace(str(file), seconds[order] - seconds.min(), watts[order])
        if trace.joules < 0:
            raise InvalidInput("the power is negative; is the meter connected the wrong way round?")
        if not trace.watts.any():
            raise InvalidInput("the reading never changed from 0 W; was the meter connected?")
        if layout.series is None:
            _require_no_bursts(trace, chosen["time"])
    return replace(trace, notes=(*notes, *_doubts(trace, np.array(found.line_numbers)[order])))


def _require_no_bursts(trace: Trace, time: LogColumn) -> None:
    """Sensors that are read one after another show in the times, even if no column names them."""
    steps = np.diff(trace.times)
    sizes = np.diff(np.flatnonzero(steps > _LONG_GAP * np.quantile(steps[steps > 0], 0.25)))
    if len(sizes) >= 2 and 2 <= sizes.min() == sizes.max() <= 16:
        raise InvalidInput(
            f"by {time.heading.text!r} rows come {sizes[0]} at a time, as from several sensors;"
            " --series COLUMN=VALUE chooses one, and --series all says that they are one's"
        )


def _doubts(trace: Trace, lines: NDArray[np.int_]) -> Iterator[str]:
    if trace.is_constant:
        yield f"The reading never changes from {trace.watts[0]:g} W."
    steps = np.diff(trace.times)
    if steps.max() > _LONG_GAP * trace.interval:
        yield f"There is no sample for {steps.max():.6g} s before line {lines[steps.argmax() + 1]}."
    sizes = np.abs(trace.watts)
    joules = sizes * np.convolve(steps, [0.5, 0.5])
    peak, usual = sizes.argmax(), np.median(sizes)
    if sizes[peak] > _SPIKE * usual and joules[peak] > _SPIKE_SHARE * joules.sum():
        yield (
            f"Line {lines[peak]} reads {trace.watts[peak]:.4g} W where {usual:.4g} W is usual, and"
            f" holds {joules[peak] / joules.sum():.0%} of the energy; remove it if it is a glitch."
        )


def _is_monsoon(headings: list[str]) -> bool:
    return headings[:1] == ["Time(ms)"] and bool({"Main(mA)", "USB(mA)", "Aux(mA)"} & {*headings})


def _watts(chosen: dict[str, LogColumn], reader: NumberReader, headings: list[str]) -> Floats:
    """Volts times amps where there are both, since meters round their power column coarsely."""
    values = {
        role: reader.electrical(column, role)
        for role, column in chosen.items()
        if role not in ("time", "date")
    }
    if "current" not in values:
        return values["power"]
    has_factor = any(re.search(r"(?i)power.?factor|^pf$|^cos", heading) for heading in headings)
    if "voltage" in values and (has_factor or np.median(values["voltage"]) > _MAINS_VOLTS):
        if "power" in values:
            return values["power"]
        raise InvalidInput(
            f"{chosen['voltage'].heading.text!r} seems to be mains, where volts times amps is not"
            " power; give --power-column, or --volts with the voltage times the power factor"
        )
    product = values["current"] * (reader.layout.volts or values["voltage"])
    if "power" in values:
        ours, theirs = abs(float(product.mean())), abs(float(values["power"].mean()))
        if abs(ours - theirs) > _AGREEMENT * max(ours, theirs):
            power, voltage, current = (
                repr(chosen[role].heading.text) for role in ("power", "voltage", "current")
            )
            raise InvalidInput(
                f"{power} averages {theirs:.4g} W, but {voltage} times {current} {ours:.4g} W;"
                " --power-column or --current-column says which to trust"
            )
    return product
