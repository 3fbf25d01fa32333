"""pynqkem bench --backend cuda"""

from collections.abc import Mapping

from .. import _backends, cuda, results
from .._backends import OverlayChoice
from .._core import progress
from .._core.catalogue import Scheme
from ..bench import benchmark
from ..kem import KEM
from ..results import wording
from . import output, plan, saving
from .exits import CheckFailed

_MEMORIES = {"card": "On the card", "pinned": "Pinned", "ordinary": "Ordinary"}


def run(
    batches: Mapping[Scheme, int], overlay: OverlayChoice | None, save: saving.Saver, as_json: bool
) -> None:
    _backends.require("cuda")
    card, rows = cuda.card(), []
    for place, scheme in plan.numbered(list(batches)):
        with KEM(scheme, "cuda", overlay=overlay) as kem:
            progress.report(f"{place} Running {scheme.name} on cuda")
            for memory in _MEMORIES:
                rows += _measure(kem, batches[scheme], memory)

    sizes = " or ".join(f"{size:,}" for size in sorted(set(batches.values()), reverse=True))
    method = (
        f"Best wall time on one {card.name}, from Python; batches of {sizes} with distinct keys."
        " Their inputs and outputs are on the card, in pinned memory, or in ordinary NumPy arrays,"
        " of which each call makes new ones."
    )
    if as_json:
        document = {
            "backend": "cuda",
            "batch": plan.shared(batches.values()),
            "clock_mhz": None,
            "card": card,
            "results": [{**row.labels, "overlay": None, **row.figures} for row in rows],
        }
        output.print_json("bench", document)
    else:
        output.print_text(method)
        output.print_text()
        _print_table(rows)
    save(rows, notes=[method])


def _measure(kem: KEM, batch: int, memory: str) -> list[results.Row]:
    many, lone = benchmark.Exchange(kem, batch, memory), benchmark.Exchange(kem, 1, memory)
    rows = []
    for operation in benchmark.OPERATIONS:
        figures = benchmark.throughput(many, operation, benchmark.DEFAULT_CLOCK_MHZ)
        figures |= benchmark.latency(lone, operation)
        rows.append(results.kem_row(kem, figures, operation=operation, batch=batch, memory=memory))
    if not all(each.secrets_agree() and each.sample_agrees() for each in (many, lone)):
        raise CheckFailed(f"{kem.scheme.name} gave wrong results on cuda, with {memory} memory")
    return rows


def _print_table(rows: list[results.Row]) -> None:
    """The three memories side by side, and one operation alone in the last of them."""
    lines: dict[tuple[results.Label, results.Label], list[results.Row]] = {}
    for row in rows:
        lines.setdefault((row.labels["scheme"], row.labels["operation"]), []).append(row)
    cells = [
        [
            str(scheme) if operation == benchmark.OPERATIONS[0] else "",
            str(operation),
            *(wording.number(row.figures["ops_per_second"]) for row in found),
            wording.number(found[-1].figures["microseconds_alone"]),
        ]
        for (scheme, operation), found in lines.items()
    ]
    titles = [*(f"{title}\neach second" for title in _MEMORIES.values()), "Alone\nus"]
    output.print_table(["Scheme", "Step", *(f"{t}\nmeasured" for t in titles)], cells, 2)
