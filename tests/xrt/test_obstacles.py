"""Whatever a board lacks is told in one line with its remedy, and no register is touched."""

from pathlib import Path

import pytest

from pynqkem._backends.simulated.board import Fault

ARGUMENT, DEVICE = 1, 5


def assert_refused(zynq, answer, *words, status=DEVICE):
    assert answer[0] == status
    assert all(each in answer[1] for each in words), answer[1]
    assert (zynq.register_accesses, zynq.board.allocated_bytes()) == (0, 0)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"ZYNQ_NOT_ROOT": 1, "PYNQKEM_LOCK": None}, ["only root", "sudo -i"]),
        ({"XILINX_XRT": None}, ["XILINX_XRT is not set", "`export XILINX_XRT=/usr`"]),
        ({"XILINX_XRT": ""}, ["XILINX_XRT is not set"]),
        ({"XILINX_XRT": "/nowhere"}, ["XRT is not in /nowhere", "`export XILINX_XRT=/usr`"]),
        ({"ZYNQ_LACKS_ZOCL": 1}, ["modprobe zocl"]),
    ],
)
def test_the_environment(zynq, changes, words):
    assert_refused(zynq, zynq.client(**changes).ask("open", "ML-KEM-512"), *words)


def test_a_broken_xrt(zynq, tmp_path):
    (tmp_path / "lib").mkdir()
    for name in "libxrt_core.so.2", "libxrt_coreutil.so.2":
        (tmp_path / "lib" / name).touch()
    answer = zynq.client(XILINX_XRT=tmp_path).ask("open", "ML-KEM-512")
    assert_refused(zynq, answer, "cannot load XRT", "libxrt_coreutil.so.2")


def test_another_kind_of_machine(zynq):
    (zynq.root / "proc/device-tree/compatible").write_bytes(
        b"raspberrypi,4-model-b\0brcm,bcm2711\0"
    )
    assert_refused(zynq, zynq.client().ask("attach", "ML-KEM-512", *zynq.site), "no board")


def test_no_access_to_the_registers(zynq):
    (zynq.root / "dev/mem").unlink()
    assert_refused(zynq, zynq.client().ask("open", "ML-KEM-512"), "/dev/mem", "as root")


@pytest.mark.parametrize("allocations", [0, 3])
def test_no_contiguous_memory(zynq, allocations):
    zynq.board.inject(Fault.FAILED_ALLOCATION, allocations)
    client = zynq.client()
    assert_refused(zynq, client.ask("open", "ML-KEM-512"), "contiguous memory", "cma=")
    client.do("open", "ML-KEM-512")


def test_memory_beyond_the_dma(zynq):
    zynq.memory_base = 0x8_0000_0000
    assert_refused(zynq, zynq.client().ask("open", "ML-KEM-512"), "0x81", "beyond the DMA")


@pytest.mark.parametrize(
    ("chip", "site", "words"),
    [
        ("zynq", (0x0040_0000, 0x4120_0000, 10**8), "the DMA cannot be at 0x400000"),
        ("zynq", (0x4040_0000, 0xF800_0000, 10**8), "the reset GPIO cannot be at 0xF8000000"),
        ("zynq", (0x4040_0030, 0x4120_0000, 10**8), "the DMA cannot be"),
        ("zynq", (0x4040_0000, 0x4040_0000, 10**8), "the DMA cannot be"),
        ("zynq", (0x4040_0000, 0x4120_0000, 100), "cannot be 100 Hz"),
        ("zynqmp", (0x4040_0000, 0x4120_0000, 10**8), "on a Zynq UltraScale+"),
        ("zynqmp", (0x8_0000_0000, 0xA001_0000, 10**8), "the DMA cannot be"),
    ],
)
def test_a_site_that_cannot_be(start_zynq, chip, site, words):
    zynq = start_zynq(chip=chip)
    answer = zynq.client().ask("attach", "ML-KEM-512", *site)
    assert_refused(zynq, answer, words, status=ARGUMENT)


def test_the_real_xrt_takes_our_calls(zynq, tmp_path):
    """In its noop mode XRT has no device behind it, and gives every buffer the same address."""
    (library,) = Path("/usr/lib").glob("*/libxrt_noop.so.2")
    (tmp_path / "lib").symlink_to(library.parent)
    client = zynq.client(XILINX_XRT=tmp_path, XCL_EMULATION_MODE="noop")
    assert client.do("buffer") == "deadbeef"
