"""The ML-KEM engine after synthesis: Yosys's cells on the simulated board, under the driver."""

import numpy as np
import pytest

import hlsflow
from pynqkem import KEM, DeviceError, known_answers, overlays
from pynqkem._backends.simulated.board import Fault

pytestmark = pytest.mark.full


@pytest.fixture
def kem_on_netlist(rtl, kem_on_board, monkeypatch):
    netlist = hlsflow.build_netlist(overlays.load("mlkem").design)

    def open_kem(scheme):
        opened = []
        with monkeypatch.context() as patch:
            patch.setattr(hlsflow, "build_rtl", lambda *_, **__: opened.append(netlist) or netlist)
            kem, board = kem_on_board(scheme, rtl, coherent=True)
        assert opened, "the KEM does not run on the netlist"
        return kem, board

    return open_kem


@pytest.mark.parametrize("scheme", ["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024", "Kyber768"])
def test_known_answers_in_the_cycles_of_the_verilog(scheme, kem_on_netlist, rtl):
    kem, _ = kem_on_netlist(scheme)
    assert known_answers.check(kem, 1).problems() == []
    with KEM(scheme, rtl) as verilog:
        known_answers.check(verilog, 1)
        assert kem.cycles == verilog.cycles


def test_a_batch_with_a_forgery_after_a_reset_in_mid_job(kem_on_netlist, random_rows):
    with KEM("ML-KEM-512", "cpu") as software:
        pks, sks = software.keygen_batch(coins=random_rows(3, 64))
        cts, _ = software.encaps_batch(pks, coins=random_rows(3, 32))
        cts[1, 0] ^= 1
        sss = software.decaps_batch(sks, cts)
    kem, board = kem_on_netlist("ML-KEM-512")
    board.inject(Fault.SEND_ERROR, 450)
    with pytest.raises(DeviceError, match="halted while sending"):
        kem.decaps_batch(sks, cts)
    board.stall(30, seed=30)
    assert np.array_equal(kem.decaps_batch(sks, cts), sss)
