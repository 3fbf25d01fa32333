"""From the name of a cell or a net in a flattened netlist back to the C++."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from .design import Design
from .verilog import ORIGINS, build_verilog


@dataclass(frozen=True)
class Source:
    task: str
    """As in the Verilog: the function's name and a number. A stream counts with its reader."""
    variable: str
    """A variable, a stream or a RAM; empty if the name tells only the task."""
    location: str
    """The file's name and the line."""


def origins(design: Design) -> Callable[[str], Source | None]:
    """A function of a hierarchical name, which gives None for what is outside the design."""
    instances = json.loads(build_verilog(design).with_name(ORIGINS).read_bytes())

    def source_of(name: str) -> Source | None:
        words = re.findall(r"\w+", name)
        for at, word in enumerate(words):
            # A wire of the top level has the name of its FIFO or RAM, and one of their ports.
            stem = re.sub(
                r"_(in|out|read|write)(_(data|address|valid|take|room|claim|push))?$", "", word
            )
            if (
                instance := instances.get(word)
                or instances.get(f"{stem}_fifo")
                or instances.get(stem)
            ):
                signals = (re.sub(r"_(s\d+|a|b|rom)$", "", each) for each in words[at + 1 :])
                known = (instance["signals"].get(signal) for signal in signals)
                return Source(instance["task"], *next(filter(None, known), instance["origin"]))
        return None

    return source_of
