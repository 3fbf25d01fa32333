"""Several users of one fabric: objects, threads, processes, and PYNQ's own callers."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pynq
import pytest
from device import SimulatedDevice
from rigs import gives_known_answers

from pynqkem import KEM, BackendUnavailable, DeviceError
from pynqkem._backends.pynq import turns


class Remote:
    """The parent's chip, from a child."""

    def __init__(self, pipe):
        self._pipe = pipe

    def __getattr__(self, name):
        def call(*arguments):
            self._pipe.send((name, arguments))
            return self._pipe.recv()

        return call


@contextmanager
def processes(rig, *jobs, status=0):
    """Each job runs with a pynq.Device of its own, on the same chip."""

    def run(job, pipe):
        SimulatedDevice(Remote(pipe)).activate(rig.soc.board_type.architecture, rig.folder)
        job()

    def serve(pipe):
        try:
            while True:
                name, arguments = pipe.recv()
                pipe.send(getattr(rig.soc, name)(*arguments))
        except (EOFError, ConnectionError):
            pass

    children, servers = [], []
    for job in jobs:
        ours, theirs = multiprocessing.Pipe()
        children.append(multiprocessing.get_context("fork").Process(target=run, args=(job, theirs)))
        children[-1].start()
        theirs.close()
        servers.append(threading.Thread(target=serve, args=(ours,)))
    for server in servers:
        server.start()
    yield
    for each in [*children, *servers]:
        each.join()
    assert [child.exitcode for child in children] == [status] * len(jobs)


def exchange_keys(scheme, ready):
    with KEM(scheme, "fpga") as kem:
        ready.wait(100)
        assert all(gives_known_answers(kem) for _ in range(2))


SCHEMES = ["ML-KEM-512", "Kyber512", "NewHope512-CPA"]


def test_two_kems_load_only_when_they_must(rig, kem):
    rig.build("newhope", timed_mhz=50)
    with KEM("Kyber512", "fpga") as sibling:
        assert gives_known_answers(kem)
        assert gives_known_answers(sibling)
    assert rig.soc.loads == ["mlkem"]
    with KEM("NewHope512-CPA", "fpga") as other:
        assert gives_known_answers(kem)
        assert round(rig.soc.clock_mhz()) == 100
        assert gives_known_answers(other)
    assert rig.soc.loads == ["mlkem", "newhope"] * 2


def test_threads(rig):
    rig.build("mlkem"), rig.build("newhope")
    ready = threading.Barrier(len(SCHEMES))
    with ThreadPoolExecutor(len(SCHEMES)) as pool:
        list(pool.map(exchange_keys, SCHEMES, [ready] * len(SCHEMES)))
    assert len(rig.soc.loads) > 2


def test_processes(rig):
    rig.build("mlkem"), rig.build("newhope")
    ready = multiprocessing.Barrier(len(SCHEMES))
    with processes(rig, *(lambda name=name: exchange_keys(name, ready) for name in SCHEMES)):
        pass
    assert len(rig.soc.loads) > 2


def test_a_later_process_finds_the_overlay_loaded(rig, kem):
    with processes(rig, lambda: KEM("Kyber512", "fpga").close()):
        pass
    assert gives_known_answers(kem)
    assert rig.soc.loads == ["mlkem"]


def test_a_process_that_dies_in_a_transfer(rig, kem):
    def die():
        victim = KEM("Kyber512", "fpga")
        device = pynq.Device.active_device
        write = device.write_registers

        def write_then_die(address, data):
            write(address, data)
            if address == rig.soc.board_type.dma_base + 0x28:
                os.kill(os.getpid(), signal.SIGKILL)

        device.write_registers = write_then_die
        victim.keygen_batch(8)

    with processes(rig, die, status=-signal.SIGKILL):
        pass
    assert gives_known_answers(kem)


def test_a_foreign_overlay_is_replaced(rig, kem):
    # A bare Bitstream sets no clock, so only the note that PYNQ leaves gives the second away.
    base = str(rig.build("base"))
    pynq.Overlay(base)
    assert gives_known_answers(kem)
    with processes(
        rig, lambda: pynq.Bitstream(base).download(pynq.Overlay(base, download=False).parser)
    ):
        pass
    assert gives_known_answers(kem)
    assert rig.soc.loads == ["mlkem", "base", "mlkem", "base", "mlkem"]


def test_the_same_bitstream_loaded_behind_its_back(rig, kem):
    rig.soc.program(rig.build("mlkem"))
    assert gives_known_answers(kem)


def test_a_rebuilt_bitstream_is_not_taken_for_the_old_one(rig, kem):
    rig.build("mlkem", timed_mhz=50)
    with KEM("ML-KEM-512", "fpga") as later:
        assert (round(later.clock_mhz), rig.soc.loads) == (50, ["mlkem"] * 2)
        with pytest.raises(BackendUnavailable, match="has changed since"):
            kem.keygen()
        assert gives_known_answers(later)


def test_the_wait_for_a_turn_has_a_deadline_and_answers_ctrl_c(kem, monkeypatch):
    with closing(turns.User()) as other:
        other.begin()
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            kem.keygen()
        monkeypatch.setattr(turns, "PATIENCE_SECONDS", 0)
        with pytest.raises(DeviceError, match="still taken"):
            kem.keygen()
    assert gives_known_answers(kem)
