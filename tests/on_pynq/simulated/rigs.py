"""A fresh simulated board for each check, with its own lock file and bitstreams."""

import signal
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import stand_ins
from click.testing import CliRunner
from device import RELEASE, SimulatedDevice
from soc import Soc

from pynqkem import KEM, known_answers
from pynqkem._backends.pynq import machine
from pynqkem.cli import main
from pynqkem.overlays import bitstreams, boards

# PYNQ 4 dropped the Zynq-7000.
BOARDS = ["KV260"] if RELEASE >= (4, 0) else ["PYNQ-Z2", "KV260"]

# A shell's background job starts with it ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)


@dataclass
class Rig:
    soc: Soc
    device: SimulatedDevice
    folder: Path

    def build(self, name, **options):
        board = self.soc.board_type
        return stand_ins.write(self.folder / "bitstreams" / board.name, board, name, **options)


def gives_known_answers(kem):
    return known_answers.check(kem, 1).passed


@pytest.fixture
def rig(request, tmp_path, monkeypatch):
    board = boards.find(getattr(request, "param", BOARDS[0]))
    monkeypatch.setenv("PYNQKEM_LOCK", str(tmp_path / "lock"))
    monkeypatch.setenv("BOARD", board.name)
    monkeypatch.setattr(machine, "ROOT", tmp_path)
    monkeypatch.setattr(bitstreams, "search_folders", lambda b: [tmp_path / "bitstreams" / b.name])
    if not getattr(request.module, "SEES_SHIPPED", False):
        monkeypatch.setattr(bitstreams, "shipped", lambda overlay, board: None)
    swallowed = []
    monkeypatch.setattr(sys, "unraisablehook", swallowed.append)
    soc = Soc(board)
    rig = Rig(soc, SimulatedDevice(soc).activate(board.architecture, tmp_path), tmp_path)
    yield rig
    assert (soc.misdeeds, swallowed, rig.device.buffers) == ([], [], {})
    soc.close()


@pytest.fixture
def kem(rig):
    rig.build("mlkem")
    with KEM("ML-KEM-512", "fpga") as opened:
        yield opened


@pytest.fixture
def cli(rig):
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)
