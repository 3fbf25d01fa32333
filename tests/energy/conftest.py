"""A board whose power is known, on a clock that only the test moves."""

import random
from contextlib import contextmanager

import numpy as np
import pytest

from pynqkem import KEM
from pynqkem._backends.pynq import machine
from pynqkem.bench import benchmark
from pynqkem.energy import measuring, pattern


class Bench:
    """The clock, the supply and the sysfs tree. "fpga" is software that costs what COSTS says."""

    IDLE_WATTS = 3.4
    COSTS = {  # noqa: RUF012 - watts above idle, and seconds for an operation
        "fpga": {"keygen": (0.5, 1e-3), "encaps": (0.6, 2e-3), "decaps": (0.4, 5e-4)},
        "cpu": {"keygen": (0.2, 4e-3), "encaps": (0.22, 5e-3), "decaps": (0.18, 1e-3)},
    }

    def __init__(self, root):
        self.root = root
        self.time = self.start = 5000.0
        self.joules = 0.0
        self.steps = []
        self.power_file = None
        self.distort = lambda seconds, watts: watts
        self._call, self._period, self._due = None, 0, 0

    def now(self):
        return self.time

    def sleep(self, seconds, extra_watts=0.0):
        watts, end = self.IDLE_WATTS + extra_watts, self.time + seconds
        self.steps.append((self.time - self.start, watts))
        while self._call and self._due < end:
            self.joules += watts * (self._due - self.time)
            self.time, self._due = self._due, self._due + self._period
            self._show(watts)
            self._call()
        self.joules += watts * (end - self.time)
        self.time = end

    def _show(self, watts):
        if self.power_file is None:
            return
        reading = self.distort(self.time - self.start, watts)
        if reading is None:
            self.power_file.unlink(missing_ok=True)
            return
        with self.power_file.open("r+") as stream:
            stream.write(f"{round(reading * 1e6):<12}\n")

    @contextmanager
    def every(self, seconds, call):
        self._call, self._period, self._due = call, seconds, self.time
        yield
        self._call = None

    def chip(self, name, address=None, **files):
        folder = self.root / "sys/class/hwmon"
        chip = folder / f"hwmon{len(list(folder.glob('*')))}"
        chip.mkdir(parents=True)
        for file, value in {"name": name, **files}.items():
            (chip / file).write_text(f"{value}\n")
        if address:
            (self.root / address).mkdir()
            (chip / "device").symlink_to(self.root / address)
        return chip

    def fit_kv260_sensor(self):
        self.chip("ams", temp1_input=41000, in1_input=850)
        self.power_file = self.chip("ina260_u14", power1_input=3_400_000) / "power1_input"

    def meter(self, hertz=10.0, before=20.0, after=15.0, noise=0.005):
        """Times from the meter's first sample, and watts. The run starts `before` seconds in."""
        generator = np.random.default_rng(1)
        times = np.arange(0, before + self.time - self.start + after, 1 / hertz)
        idle = self.IDLE_WATTS
        starts, watts = np.array([(-1e9, idle), *self.steps, (self.time - self.start, idle)]).T
        readings = watts[np.searchsorted(starts, times - before, "right") - 1]
        return times, readings + generator.normal(0, noise, len(times))

    def assert_true_to_costs(self, rows, rel):
        for row in rows:
            extra, seconds = self.COSTS[row.labels["backend"]][row.labels["operation"]]
            total, above = (row.figures[f"joules_per_op{n}"].value for n in ("", "_above_idle"))
            assert total == pytest.approx((self.IDLE_WATTS + extra) * seconds, rel=rel)
            assert above == pytest.approx(extra * seconds, rel=rel)


@pytest.fixture
def bench(tmp_path, monkeypatch):
    bench = Bench(tmp_path / "root")

    class StandIn(KEM):
        def __init__(self, scheme, backend, overlay=None):
            super().__init__(scheme, "cpu")
            self._backend = backend

    class Exchange(benchmark.Exchange):
        """Computes each operation once, and then only passes the time."""

        done = frozenset()

        def run(self, operation):
            if operation in self.done:
                watts, seconds = bench.COSTS[self.kem.backend][operation]
                bench.sleep(seconds * self.count, watts)
            else:
                self.done |= {operation}
                super().run(operation)

    seeded = random.Random
    monkeypatch.setattr(pattern, "Random", lambda seed: seeded(seed or 7))
    monkeypatch.setattr(pattern, "KEM", StandIn)
    monkeypatch.setattr(pattern, "Exchange", Exchange)
    monkeypatch.setattr(measuring, "Clock", lambda: bench)
    monkeypatch.setattr(machine, "ROOT", bench.root)
    monkeypatch.delenv("BOARD", raising=False)
    monkeypatch.chdir(tmp_path)
    return bench
