"""What each operation of a KEM costs: real wall time, simulated cycles, and traffic."""

import copy
import hashlib
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from .. import cuda
from .._backends import BACKENDS
from .._backends.tunings import OPERATIONS as OPERATIONS
from .._core.figures import Figure, Source
from ..inputs import Array, Bytes
from ..kem import KEM

DEFAULT_CLOCK_MHZ = 100.0

Figures = dict[str, Figure]

_TIMING_SECONDS = 0.05
_SAMPLE_ROWS = 8
_PLACES: dict[str, tuple[Callable[[Bytes], Array], Callable[[tuple[int, int]], Array]]] = {
    "pinned": (cuda.to_pinned, cuda.pinned_empty),
    "card": (cuda.to_card, cuda.card_empty),
}


class Exchange:
    """Key exchanges with distinct keys. Their coins are fixed, so that cycle counts repeat.

    For the same reason they ignore the KEM's tuning; ``self.kem.tuning`` can give them one.
    """

    def __init__(self, kem: KEM, count: int, memory: str = "ordinary") -> None:
        """On cuda, ``memory`` may also be "pinned" or "card". There the arrays are reused."""
        self.kem, self.count = copy.copy(kem), count  # The copy shares all but the tuning.
        self.kem.tuning = {}
        scheme = kem.scheme
        self._keygen_coins: Array = _coins(b"keygen", count, scheme.keygen_coin_bytes)
        self._encaps_coins: Array = _coins(b"encaps", count, scheme.encaps_coin_bytes)
        self._into: dict[str, dict[str, Any]] = {}  # Stand-ins for a KEM take no out=.
        if memory != "ordinary":
            place, make = _PLACES[memory]
            self._keygen_coins = place(_on_host(self._keygen_coins))
            self._encaps_coins = place(_on_host(self._encaps_coins))
            pk, sk = make((count, scheme.public_key_bytes)), make((count, scheme.secret_key_bytes))
            sent, received = (make((count, scheme.shared_secret_bytes)) for _ in range(2))
            self._into = {
                "keygen": {"out": (pk, sk)},
                "encaps": {"out": (make((count, scheme.ciphertext_bytes)), sent)},
                "decaps": {"out": received},
            }
        self.outputs: dict[str, Bytes] = {}

    def run(self, operation: str) -> None:
        """Each operation takes what those before it in OPERATIONS made."""
        kem, out, into = self.kem, self.outputs, self._into.get(operation, {})
        if operation == "keygen":
            out["pk"], out["sk"] = kem.keygen_batch(coins=self._keygen_coins, **into)
        elif operation == "encaps":
            out["ct"], out["sent"] = kem.encaps_batch(out["pk"], coins=self._encaps_coins, **into)
        else:
            out["received"] = kem.decaps_batch(out["sk"], out["ct"], **into)

    def secrets_agree(self) -> bool:
        return np.array_equal(_on_host(self.outputs["sent"]), _on_host(self.outputs["received"]))

    def same_bytes_as(self, other: "Exchange") -> bool:
        return all(np.array_equal(rows, other.outputs[name]) for name, rows in self.outputs.items())

    def sample_agrees(self) -> bool:
        """Whether software makes the same of the last rows, where all would take it minutes."""
        last = slice(-_SAMPLE_ROWS, None)
        with KEM(self.kem.scheme, "cpu") as software:
            pks, sks = software.keygen_batch(coins=_on_host(self._keygen_coins[last]))
            cts, sss = software.encaps_batch(pks, coins=_on_host(self._encaps_coins[last]))
        wanted = {"pk": pks, "sk": sks, "ct": cts, "sent": sss}
        return all(
            np.array_equal(rows, _on_host(self.outputs[name][last]))
            for name, rows in wanted.items()
        )


def _on_host(array: Array) -> Bytes:
    return array.numpy() if isinstance(array, cuda.CardArray) else array


def _coins(label: bytes, count: int, size: int) -> Bytes:
    stream = hashlib.shake_128(label).digest(count * size)
    return np.frombuffer(stream, np.uint8).reshape(count, size)


def _best_seconds(run: Callable[[], None]) -> float:
    """The fastest of several runs, since other work on the machine only ever adds time."""
    times: list[float] = []
    end = time.perf_counter() + _TIMING_SECONDS
    while len(times) < 5 or time.perf_counter() < end:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def _counters(kem: KEM) -> dict[str, int]:
    counters = asdict(kem.traffic) if kem.traffic else {}
    return counters if kem.cycles is None else counters | {"cycles": kem.cycles}


def _is_real(kem: KEM) -> bool:
    return BACKENDS[kem.backend].cycles_per_second is None


def _cost(exchange: Exchange, operation: str) -> Mapping[str, float]:
    """Of one run. A simulator's wall time says nothing of a board, so it is not timed."""
    cost: dict[str, float] = {}
    if before := _counters(exchange.kem):
        exchange.run(operation)
        cost = {name: after - before[name] for name, after in _counters(exchange.kem).items()}
    if _is_real(exchange.kem):
        cost["seconds"] = _best_seconds(lambda: exchange.run(operation))
    return cost


def throughput(exchange: Exchange, operation: str, clock_mhz: float) -> Figures:
    """The cost of the whole batch, shared among its items."""
    cost, count, route = _cost(exchange, operation), exchange.count, exchange.kem.route
    figures = {}
    if "seconds" in cost:
        figures["microseconds_per_op"] = Figure(cost["seconds"] * 1e6 / count, "measured", route)
        figures["ops_per_second"] = Figure(count / cost["seconds"], "measured", route)
    if "round_trips" in cost:
        source: Source = "measured" if _is_real(exchange.kem) else "simulated"
        for name in ("bytes_to_device", "bytes_from_device"):
            figures[f"{name}_per_op"] = Figure(cost[name] / count, source, route)
        figures["round_trips_per_batch"] = Figure(cost["round_trips"], source, route)
    if "cycles" in cost:
        cycles = cost["cycles"] / count
        figures["cycles_per_op"] = Figure(cycles, "simulated", route)
        figures["ops_per_second"] = Figure(clock_mhz * 1e6 / cycles, "estimated", route)
    return figures


def latency(lone: Exchange, operation: str) -> Figures:
    """The cost of an exchange of one."""
    cost, route = _cost(lone, operation), lone.kem.route
    if "seconds" in cost:
        return {"microseconds_alone": Figure(cost["seconds"] * 1e6, "measured", route)}
    if "cycles" in cost:
        return {"cycles_alone": Figure(cost["cycles"], "simulated", route)}
    return {}
