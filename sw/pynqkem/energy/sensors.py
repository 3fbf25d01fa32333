"""What a sensor must offer, and the gathering of its readings into a trace."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol, runtime_checkable

import numpy as np

from .._core.errors import BackendUnavailable, DeviceError
from .trace import Trace

_LAST_CALL_SECONDS = 2.0


class NoSensor(BackendUnavailable):
    """This machine has nothing that measures its power."""


@runtime_checkable
class PowerSensor(Protocol):
    @property
    def name(self) -> str: ...

    def watts(self) -> float:
        """The power now."""


@runtime_checkable
class EnergyCounter(Protocol):
    @property
    def name(self) -> str: ...

    def joules(self) -> float:
        """The energy since some fixed moment. It may advance in steps."""


Sensor = PowerSensor | EnergyCounter


class Clock:
    """The passing of time, which tests can replace."""

    def now(self) -> float:
        """In seconds. Setting the date, as NTP does soon after a board boots, does not move it."""
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    @contextmanager
    def every(self, seconds: float, call: Callable[[], None]) -> Iterator[None]:
        """Calls from another thread, so that samples fall within batches and not only between."""
        done = threading.Event()

        def repeat() -> None:
            while not done.wait(seconds):
                call()

        thread = threading.Thread(target=repeat, name="pynqkem-sampler", daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join(_LAST_CALL_SECONDS)


class Sampler:
    """Keeps a sensor's readings. A counter is preferred, since it misses nothing between them."""

    def __init__(self, sensor: Sensor, clock: Clock) -> None:
        self._name, self._clock = sensor.name, clock
        self._counts = isinstance(sensor, EnergyCounter)
        self._read = sensor.joules if isinstance(sensor, EnergyCounter) else sensor.watts
        self._samples: list[tuple[float, float]] = []
        self._failure: Exception | None = None

    def sample(self) -> None:
        """Never raises, since it runs on a thread of its own; ``check`` does."""
        try:
            value = self._read()
            if not (math.isfinite(value) and value >= 0):
                raise ValueError(f"it read {value}")
        except Exception as error:
            self._failure = self._failure or error
        else:
            self._samples.append((self._clock.now(), value))

    def check(self) -> None:
        if self._failure is not None:
            message = f"the sensor {self._name} vanished or failed: {self._failure}"
            raise DeviceError(message) from self._failure

    def trace(self, origin: float) -> Trace:
        """Its times count from ``origin``."""
        self.check()
        times, values = np.array(self._samples, np.float64).reshape(-1, 2).T
        if self._counts:
            if (np.diff(values) < 0).any():
                raise DeviceError(f"the energy counter {self._name} ran backwards")
            # A reading that repeats is stale, so only those that are new have a known time.
            fresh = np.flatnonzero(np.diff(values)) + 1
            times, values = times[fresh], values[fresh]
            times, values = (times[1:] + times[:-1]) / 2, np.diff(values) / np.diff(times)
        if len(times) < 2:
            raise DeviceError(f"the sensor {self._name} never changed")
        return Trace(self._name, times - origin, values)
