"""From a meter's log to a trace."""

import json
from dataclasses import replace

import numpy as np

from ..._core import disk
from ..._core.errors import InvalidInput
from ..trace import Floats, Trace
from . import columns, numbers, table, times
from .cells import Column, extract
from .layout import LogLayout
from .numbers import NumberReader

_LIMIT_MIB = 512
_AGREEMENT = 0.05
_LONG_GAP = 20
"""In usual intervals."""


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
        chosen = extract(found, columns.choose(found, layout))
        marks = numbers.marks_shown(cell for row in found.rows(stop=200) for cell in row)
        reader = NumberReader(layout, found.separator, marks, notes)
        seconds = times.read(chosen["time"], chosen.get("date"), reader)
        watts = _watts(chosen, reader)

        order = np.argsort(seconds, kind="stable")
        trace = Trace(str(file), seconds[order] - seconds.min(), watts[order])
        if trace.joules < 0:
            raise InvalidInput("the power is negative; is the meter connected the wrong way round?")
        if not trace.watts.any():
            raise InvalidInput("the reading never changed from 0 W; was the meter connected?")
    if trace.is_constant:
        notes.append(f"The reading never changes from {trace.watts[0]:g} W.")
    steps = np.diff(trace.times)
    if steps.max() > _LONG_GAP * trace.interval:
        line = found.line_numbers[order[steps.argmax() + 1]]
        notes.append(f"There is no sample for {steps.max():.6g} s before line {line}.")
    return replace(trace, notes=tuple(notes))


def _is_monsoon(headings: list[str]) -> bool:
    return headings[:1] == ["Time(ms)"] and bool({"Main(mA)", "USB(mA)", "Aux(mA)"} & {*headings})


def _watts(chosen: dict[str, Column], reader: NumberReader) -> Floats:
    """Volts times amps where there are both, since meters round their power column coarsely."""
    values = {
        role: reader.electrical(column, role)
        for role, column in chosen.items()
        if role not in ("time", "date")
    }
    if "current" not in values:
        return values["power"]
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
