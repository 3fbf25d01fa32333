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
from .._core.catalogue import Scheme
from .._core.figures import DEFAULT_CLOCK_MHZ as DEFAULT_CLOCK_MHZ
from .._core.figures import Figure, Source
from ..inputs import Array, Bytes
from ..kem import KEM
from ..known_answers.digests import reference as reference

Figures = dict[str, Figure]

_LEAST_RUNS, _LEAST_SECONDS = 5, 0.05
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
        coins = {name: fixed_coins(scheme, name, count) for name in ("keygen", "encaps")}
        self._coins: Mapping[str, Array] = coins
        self._into: dict[str, dict[str, Any]] = {}  # Stand-ins for a KEM take no out=.
        if memory != "ordinary":
            place, make = _PLACES[memory]
            self._coins = {name: place(rows) for name, rows in coins.items()}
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
            out["pk"], out["sk"] = kem.keygen_batch(coins=self._coins["keygen"], **into)
        elif operation == "encaps":
            out["ct"], out["sent"] = kem.encaps_batch(
                out["pk"], coins=self._coins["encaps"], **into
            )
        else:
            out["received"] = kem.decaps_batch(out["sk"], out["ct"], **into)

    def secrets_agree(self) -> bool:
        return np.array_equal(_on_host(self.outputs["sent"]), _on_host(self.outputs["received"]))

    def same_bytes_as(self, other: "Exchange") -> bool:
        return all(np.array_equal(rows, other.outputs[name]) for name, rows in self.outputs.items())

    def sample_agrees(self) -> bool:
        """Whether software makes the same of the last rows, where all would take it minutes."""
        last = slice(-_SAMPLE_ROWS, None)
        with reference(self.kem.scheme) as software:
            pks, sks = software.keygen_batch(coins=_on_host(self._coins["keygen"][last]))
            cts, sss = software.encaps_batch(pks, coins=_on_host(self._coins["encaps"][last]))
        wanted = {"pk": pks, "sk": sks, "ct": cts, "sent": sss}
        return all(
            np.array_equal(rows, _on_host(self.outputs[name][last]))
            for name, rows in wanted.items()
        )


def _on_host(array: Array) -> Bytes:
    return array.numpy() if isinstance(array, cuda.CardArray) else array


def fixed_coins(scheme: Scheme, operation: str, count: int) -> Bytes:
    size = scheme.keygen_coin_bytes if operation == "keygen" else scheme.encaps_coin_bytes
    stream = hashlib.shake_128(operation.encode()).digest(count * size)
    return np.frombuffer(stream, np.uint8).reshape(count, size)


def best_seconds(run: Callable[[], object], goes_on: Callable[[int, float], bool]) -> float:
    """The fastest run, as other work only adds time. ``goes_on`` is given the runs and seconds."""
    times: list[float] = []
    began = time.perf_counter()
    while not times or goes_on(len(times), time.perf_counter() - began):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def _counters(kem: KEM) -> dict[str, int]:
    counters = asdict(kem.traffic) if kem.traffic else {}
    return counters if kem.cycles is None else counters | {"cycles": kem.cycles}


def _cost(exchange: Exchange, operation: str) -> Mapping[str, float]:
    """Of one run. A simulator's wall time says nothing of a board, so it is not timed."""
    cost: dict[str, float] = {}
    if before := _counters(exchange.kem):
        exchange.run(operation)
        cost = {name: after - before[name] for name, after in _counters(exchange.kem).items()}
    if not BACKENDS[exchange.kem.backend].is_simulated:
        cost["seconds"] = best_seconds(
            lambda: exchange.run(operation),
            lambda runs, seconds: runs < _LEAST_RUNS or seconds < _LEAST_SECONDS,
        )
    return cost


def throughput(exchange: Exchange, operation: str, clock_mhz: float) -> Figures:
    """The cost of the whole batch, shared among its items."""
    cost, count, route = _cost(exchange, operation), exchange.count, exchange.kem.route
    figures = {}
    if "seconds" in cost:
        figures["microseconds_per_op"] = Figure(cost["seconds"] * 1e6 / count, "measured", route)
        figures["ops_per_second"] = Figure(count / cost["seconds"], "measured", route)
    if "round_trips" in cost:
        source: Source = "measured" if "seconds" in cost else "simulated"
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
