"""The GPU's figures, from the stored results, so that a notebook needs no card."""

from collections.abc import Sequence

from .. import results
from .._core.figures import Figure
from ..results import Label
from . import here
from .display import Chart

# By the label ``memory``. A result without it has one figure for each case.
_MEMORIES: dict[Label, str] = {
    "card": ", data on the card",
    "pinned": ", with copies",
    None: "",
}


def figures(name: str, cases: Sequence[tuple[str, str]]) -> Chart:
    """For each card and place of its data, a figure for each pair of scheme and operation."""
    series: dict[str, list[Figure | None]] = {}
    notes: dict[str, None] = {}
    for result in map(results.stored, results.stored_names()):
        if "card" not in result.machine:
            continue
        for memory, words in _MEMORIES.items():
            labels = {"backend": "cuda", "memory": memory, "step": None}
            found = [here.pick(result, name, scheme=s, operation=o, **labels) for s, o in cases]
            card = result.machine["card"]
            # The tuner and the energy runs have rates too, but bench's say where the data were.
            if any(found) and (memory or name != "ops_per_second"):
                series.setdefault(card + words, found)
                notes[f"The figures of the {card} are stored ones, of {result.date}."] = None
    return Chart("", [], series, [*notes] or ["No such figure of a GPU is stored."])
