"""What the benchmarks in this folder share: batches that go straight to C, and a fair race."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import click
import numpy as np

from pynqkem import results
from pynqkem._core import native
from pynqkem._core.catalogue import Scheme
from pynqkem._core.handle import KemHandle
from pynqkem.cli import output

seconds_option = click.option(
    "--seconds",
    type=click.FloatRange(0, 60),
    default=0.5,
    show_default=True,
    help="Processor time for each operation.",
)
save_option = click.option(
    "--save", type=click.Path(dir_okay=False, path_type=Path), help="Keep the figures in this file."
)


def save_rows(
    path: Path | None, rows: Sequence[results.Row], *notes: str, json: dict[str, object] | None
) -> None:
    """With ``json``, the result is also printed, with those keys beside its own."""
    name = click.get_current_context().command.name or ""
    notes = (f"The library ran its {native.cpu_code()} code.", *notes)
    result = results.Result.now(f"python scripts/speed {name}", rows, notes=notes)
    if path:
        results.save(result, path)
    if json is not None:
        items = [*map(output.as_item, rows)]
        output.print_json(name, {**results.files.shape(result), **json, "results": items})


class Batch:
    """The buffers of ``count`` key exchanges with distinct keys. All batches get the same coins."""

    def __init__(self, scheme: Scheme, count: int) -> None:
        random = np.random.default_rng(2020)
        self.scheme, self.count = scheme, count
        self.keygen_coins = random.integers(0, 256, (count, scheme.keygen_coin_bytes), np.uint8)
        self.encaps_coins = random.integers(0, 256, (count, scheme.encaps_coin_bytes), np.uint8)
        self.pks = np.zeros((count, scheme.public_key_bytes), np.uint8)
        self.sks = np.zeros((count, scheme.secret_key_bytes), np.uint8)
        self.cts = np.zeros((count, scheme.ciphertext_bytes), np.uint8)
        self.sent = np.zeros((count, scheme.shared_secret_bytes), np.uint8)
        self.received = np.zeros_like(self.sent)

    def same_bytes_as(self, other: "Batch") -> bool:
        names = ("pks", "sks", "cts", "sent", "received")
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in names)


def library_calls(batch: Batch) -> dict[str, Callable[[], object]]:
    """Each operation as one call of our C library on the cpu backend."""
    b, call = batch, KemHandle(batch.scheme, None).call
    return {
        "keygen": lambda: call("pqk_keygen_batch", b.count, b.pks, b.sks, b.keygen_coins, None),
        "encaps": lambda: call(
            "pqk_encaps_batch", b.count, b.cts, b.sent, b.pks, b.encaps_coins, None
        ),
        "decaps": lambda: call(
            "pqk_decaps_batch", b.count, b.received, b.sks, b.count, b.cts, None
        ),
    }


def race(runs: Sequence[Callable[[], object]], seconds: float) -> list[float]:
    """The least processor time of each. They take turns, so that other work slows all alike."""
    times: list[list[float]] = [[] for _ in runs]
    while len(times[0]) < 3 or sum(map(sum, times)) < seconds:
        for run, own in zip(runs, times, strict=True):
            start = time.process_time()
            run()
            own.append(time.process_time() - start)
    return [min(own) for own in times]
