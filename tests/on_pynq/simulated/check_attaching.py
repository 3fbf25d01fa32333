"""PYNQ may describe a design that the fabric does not hold. The rig fails on any access to it."""

import os
import time

import pynq
import pytest
from device import SimulatedDevice
from rigs import gives_known_answers

from pynqkem import KEM, Attached, BackendUnavailable
from pynqkem._backends.pynq.fabric import Fabric
from pynqkem.overlays import bitstreams

pytestmark = pytest.mark.parametrize("rig", ["KV260"], indirect=True)


@pytest.fixture
def engine(rig):
    return Attached(
        dma=rig.soc.board_type.dma_base + 0x10_0000, reset=rig.soc.board_type.reset_base
    )


@pytest.fixture
def mine(rig, engine):
    return str(rig.build("mine", engine="mlkem", dma=engine.dma))


def new_process(rig):
    rig.device = SimulatedDevice(rig.soc).activate(rig.soc.board_type.architecture, rig.folder)


def write(rig, path, text):
    (rig.folder / path).parent.mkdir(parents=True, exist_ok=True)
    (rig.folder / path).write_text(f"{text}\n")


def move_notes(rig, seconds):
    for note in (rig.folder / "pl_server").iterdir():
        moved = note.stat().st_mtime_ns + seconds * 10**9
        os.utime(note, ns=(moved, moved))


# Each is enough to tell of the reboot. PYNQ's images clear one note as they boot, and Kria's none.
SIGNS = {
    "note_cleared": lambda rig: pynq.PL.reset(),
    "notes_older_than_the_boot": lambda rig: move_notes(rig, -3600),
    "clock_fell_back": lambda rig: move_notes(rig, 3600),
    "manager_unused": lambda rig: write(rig, "sys/class/fpga_manager/fpga0/state", "unknown"),
    "boot_firmware": lambda rig: write(rig, "sys/class/fpga_manager/fpga0/flags", "100"),
}


@pytest.fixture(autouse=True)
def board_that_has_booted(rig, monkeypatch):
    write(rig, "proc/stat", f"cpu 1 2 3\nbtime {int(time.time()) - 60}\nprocesses 4")
    write(rig, "sys/class/fpga_manager/fpga0/state", "operating")
    write(rig, "sys/class/fpga_manager/fpga0/flags", "0")
    monkeypatch.setenv("XILINX_XRT", "/usr")
    monkeypatch.setattr(os, "geteuid", lambda: 0)


def reboot(rig, sign):
    rig.soc.program(rig.build("blank"))
    new_process(rig)
    SIGNS[sign](rig)


def attaches(engine):
    with KEM("ML-KEM-512", overlay=engine) as kem:
        return gives_known_answers(kem)


@pytest.mark.parametrize("sign", SIGNS)
def test_after_a_reboot_the_design_must_be_loaded_again(rig, engine, mine, sign):
    pynq.Overlay(mine)
    reboot(rig, sign)
    assert engine.dma == pynq.PL.ip_dict["dma"]["phys_addr"]
    with pytest.raises(BackendUnavailable, match="since the board booted"):
        attaches(engine)
    pynq.Overlay(mine)
    assert attaches(engine)


def test_after_a_reboot_the_fabric_holds_no_overlay(rig):
    bit = rig.build("mlkem")
    pynq.Overlay(str(bit))
    assert Fabric().holds(bitstreams.read(bit))
    reboot(rig, "notes_older_than_the_boot")
    assert not Fabric().holds(bitstreams.read(bit))


def test_a_design_that_another_process_loaded(rig, engine, mine):
    pynq.Overlay(str(rig.build("base")))
    first = rig.device
    new_process(rig)
    pynq.Overlay(mine)
    new_process(rig)
    assert attaches(engine)
    pynq.Device.active_device = rig.device = first
    assert attaches(engine)


def test_a_design_that_another_process_replaced(rig, engine, mine):
    pynq.Overlay(mine)
    first = rig.device
    new_process(rig)
    pynq.Overlay(str(rig.build("base")))
    pynq.Device.active_device = rig.device = first
    with pytest.raises(BackendUnavailable, match="no block at"):
        attaches(engine)


def test_a_design_that_was_read_but_not_loaded(rig, engine, mine):
    pynq.Overlay(mine, download=False)
    with pytest.raises(BackendUnavailable, match="since the board booted"):
        attaches(engine)
    pynq.Overlay(str(rig.build("base")))
    pynq.Overlay(mine, download=False)
    with pytest.raises(BackendUnavailable, match="no block at"):
        attaches(engine)


def test_a_later_load_that_left_no_description(rig, engine, mine):
    """As a bare Bitstream's, whose parser has no graph."""
    pynq.Overlay(mine)
    move_notes(rig, -1)
    first = rig.device
    new_process(rig)
    base = pynq.Overlay(str(rig.build("base")), download=False)
    base.parser.systemgraph = None
    base.download()
    pynq.Device.active_device = rig.device = first
    with pytest.raises(BackendUnavailable, match="no description"):
        attaches(engine)


@pytest.mark.parametrize("lost", ["global_pl_state*", "*.pkl", "*"])
def test_this_process_s_own_load_needs_no_notes(rig, engine, mine, lost):
    pynq.Overlay(mine)
    notes = list((rig.folder / "pl_server").glob(lost))
    assert notes
    for note in notes:
        note.unlink()
    assert attaches(engine)
