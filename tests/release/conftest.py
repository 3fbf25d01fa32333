"""The files in samples/ are as the first release wrote them, so none may ever be refreshed.

Stand-ins for AMD's tools made mlkem.bit and its figures. The files are opened through the
release's own names, as a program written against it would.
"""

import json
import shutil
from pathlib import Path

import pytest

from pynqkem._backends import host


@pytest.fixture
def samples(tmp_path, monkeypatch):
    """Works in a copy of them, beside a meter's log of run.json: 1 W idle, and 3 W busy."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("samples"), tmp_path / "samples"))
    busy = json.loads(Path("run.json").read_text())["windows"][1::2]
    lines = ["time (s),power (W)"]
    for time in (milliseconds / 1000 for milliseconds in range(4600)):
        lines.append(f"{time},{3 if any(w['start'] <= time < w['end'] for w in busy) else 1}")
    Path("meter.csv").write_text("\n".join(lines) + "\n")


@pytest.fixture
def tuned_machine(samples, monkeypatch):
    """This machine passes for the one that wrote tuning.json."""
    machine = json.loads(Path("result.json").read_text())["machine"]
    monkeypatch.setattr(host, "describe", lambda: dict(machine))
    monkeypatch.setenv("PYNQKEM_TUNING", str(Path("tuning.json").absolute()))


@pytest.fixture
def finished_point(samples, monkeypatch):
    """Gives every point of a sweep the name of point.json. The real one hashes the sources."""
    monkeypatch.setattr("pynqkem.sweep.jobs.key", lambda *arguments: "point")
