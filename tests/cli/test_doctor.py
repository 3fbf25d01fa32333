"""pynqkem doctor, and the fpga backend's refusals, on a made-up root folder."""

import json
import os
import subprocess
import sys

import pytest

from pynqkem import KEM, Attached, InvalidInput, overlays
from pynqkem._backends.pynq import machine
from pynqkem.cli import health
from pynqkem.overlays import bitstreams, sources


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def build(root, **changes):
    manifest = {
        "format": 1,
        "overlay": "mlkem",
        "family": "mlkem",
        "board": "PYNQ-Z2",
        "route": "open",
        "clock_mhz": 100,
        "source_sha256": sources.source_hash(overlays.load("mlkem").design),
        "dma_base": 0x4040_0000,
        "reset_base": 0x4120_0000,
    }
    for suffix, text in {".bit": "", ".hwh": "", ".json": json.dumps(manifest | changes)}.items():
        put(root / "PYNQ-Z2" / f"mlkem{suffix}", text)


@pytest.fixture
def laptop(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "ROOT", tmp_path)
    monkeypatch.setattr(bitstreams, "search_folders", lambda board: [tmp_path / board.name])
    monkeypatch.setattr(bitstreams, "shipped", lambda overlay, board: None)
    monkeypatch.setenv("PYNQKEM_LOCK", str(tmp_path / "lock"))
    monkeypatch.delenv("BOARD", raising=False)
    return tmp_path


@pytest.fixture
def board(laptop, monkeypatch):
    """In good order. Reading the clock takes PYNQ, so tests/on_pynq checks that."""
    put(laptop / "sys/class/fpga_manager/fpga0/state", "operating\n")
    put(laptop / "proc/device-tree/chosen/pynq_board", "Pynq-Z2\0")
    put(laptop / "proc/meminfo", "MemTotal: 505552 kB\nCmaTotal: 131072 kB\nCmaFree: 102400 kB\n")
    put(laptop / "site/pynq.py", "raise SystemExit('pynq must not be imported')")
    build(laptop)
    monkeypatch.syspath_prepend(laptop / "site")
    monkeypatch.setenv("XILINX_XRT", "/usr")
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(health, "_clock", lambda usable: health.Finding("clock", "ok", ""))
    return laptop


def findings(cli, status):
    result = cli("doctor", "--json")
    document = json.loads(result.stdout)
    assert result.exit_code == (0 if document["passed"] else 1)
    return {f["check"]: f["detail"] for f in document["findings"] if f["status"] == status}


def test_a_laptop_with_no_tools_gets_only_notes(cli, laptop, rtl, monkeypatch):
    monkeypatch.setenv("CXX", sys.executable)
    monkeypatch.setenv("PATH", str(laptop))
    result = cli("doctor")
    assert result.exit_code == 0
    assert "apt install verilator" in " ".join(result.stdout.split())
    assert result.stdout.endswith("Nothing needs fixing.\n")
    assert set(findings(cli, "note")) - {"cuda", "nextpnr"} == {
        "board",
        "rtl",
        "Vitis HLS",
        "Vivado",
    }


def test_a_laptop_hears_of_its_stale_build(cli, laptop):
    build(laptop, source_sha256="0")
    assert "pynqkem build mlkem --board PYNQ-Z2" in findings(cli, "problem")["overlay mlkem"]


def test_a_board_in_good_order(cli, board):
    assert findings(cli, "problem") == {}
    good = findings(cli, "ok")
    assert (good["board"], good["CMA"]) == ("PYNQ-Z2", "100 of 128 MiB free")
    assert "pynqkem build frodo --board PYNQ-Z2" in findings(cli, "note")["overlay frodo"]


# How to fall in, the check that finds it, its remedy, and whether a KEM is refused for it too.
TRAPS = [
    (lambda root, patch: patch.setattr(os, "geteuid", lambda: 1000), "root", "sudo -i", True),
    (lambda root, patch: patch.delenv("XILINX_XRT"), "XILINX_XRT", "XILINX_XRT=/usr", True),
    (lambda root, patch: patch.setitem(sys.modules, "pynq", None), "pynq", "pynq_venv.sh", True),
    (lambda root, patch: patch.setenv("BOARD", "Ultra96"), "board", "set BOARD to", True),
    (lambda root, patch: (root / "PYNQ-Z2/mlkem.hwh").unlink(), "overlay mlkem", "all three", True),
    (lambda root, patch: (root / "PYNQ-Z2/mlkem.bit").unlink(), "bitstreams", "with Vivado", True),
    (lambda root, patch: build(root, board="KV260"), "overlay mlkem", "--board PYNQ-Z2", True),
    (lambda root, patch: build(root, source_sha256="0"), "overlay mlkem", "is stale", False),
    (lambda root, patch: put(root / "proc/meminfo", "MemTotal: 1 kB"), "CMA", "cma=128M", False),
]


@pytest.mark.parametrize(("fall", "check", "remedy", "refused"), TRAPS, ids=[t[2] for t in TRAPS])
def test_each_trap_is_told_by_its_remedy(cli, board, monkeypatch, fall, check, remedy, refused):
    fall(board, monkeypatch)
    problems = findings(cli, "problem")
    assert remedy in problems[check]
    assert set(problems) <= {check, "bitstreams"}
    assert f"FIX   {check}:" in cli("doctor").stdout
    if refused:
        result = cli("kat", "ML-KEM-512", "--backend", "fpga")
        assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (3, "", 1)
        assert remedy in result.stderr
        assert KEM("ML-KEM-512").backend == "cpu"


def test_auto_leaves_pynq_alone_on_a_laptop(board):
    code = "import pynqkem; print(pynqkem.KEM('Kyber512').backend, pynqkem.Kernels().backend)"
    variables = os.environ | {"PYTHONPATH": str(board / "site"), "BOARD": "PYNQ-Z2"}
    output = subprocess.check_output([sys.executable, "-c", code], env=variables, text=True)
    assert output == "cpu cpu\n"


@pytest.mark.parametrize(
    "change",
    [
        {"dma": "0x40400000"},
        {"dma": 0},
        {"dma": -4096},
        {"reset": 1.0},
        {"clock_mhz": float("nan")},
    ],
)
def test_attached_checks_its_arguments(change):
    with pytest.raises(InvalidInput, match=next(iter(change))):
        Attached(**{"dma": 0x4040_0000, "reset": 0x4120_0000} | change)
