"""Each ends in its error, with the buffers wiped, and the next call works."""

import itertools
import signal
import sys
from contextlib import closing

import pynq
import pytest
from rigs import gives_known_answers

from pynqkem import KEM, DeviceError
from pynqkem._backends.pynq import turns
from pynqkem._backends.simulated.board import Fault


def strike(patch, owner, name, after, action):
    """Before call number ``after`` of a method, from 0."""
    real, calls = getattr(owner, name), itertools.count()

    def struck(*arguments, **options):
        if next(calls) == after:
            action()
        return real(*arguments, **options)

    patch.setattr(owner, name, struck)
    return calls


def raising(error):
    def action():
        raise error

    return action


PLACES = [
    ("read_registers", 0),
    ("read_registers", 30),
    ("write_registers", 1),
    ("write_registers", 3),
    ("flush", 0),
    ("flush", 1),
    ("invalidate", 0),
]


@pytest.mark.parametrize(
    ("action", "error"),
    [
        (lambda: signal.raise_signal(signal.SIGINT), KeyboardInterrupt),
        (raising(KeyboardInterrupt()), KeyboardInterrupt),
        (raising(ZeroDivisionError()), ZeroDivisionError),
    ],
    ids=["signal", "interrupt", "exception"],
)
def test_trouble_in_any_callback(rig, kem, monkeypatch, action, error):
    for name, after in PLACES:
        with monkeypatch.context() as patch:
            strike(patch, rig.device, name, after, action)
            with pytest.raises(error):
                kem.keygen_batch(2)
        assert rig.device.is_wiped(), name
        assert gives_known_answers(kem), name
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert rig.soc.loads == ["mlkem"]


def test_ctrl_c_does_not_wait_for_the_batch(rig, kem, monkeypatch):
    reads = strike(monkeypatch, rig.soc, "read", 50, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        kem.keygen_batch(1000)
    assert next(reads) < 100
    assert rig.device.is_wiped()


def test_a_signal_on_the_way_into_a_callback_is_not_lost(rig, kem):
    """Where no `try` of the callback has begun."""

    def trace(frame, event, argument):
        if frame.f_code.co_name == "callback":
            sys.settrace(None)
            signal.raise_signal(signal.SIGINT)

    sys.settrace(trace)
    with pytest.raises(KeyboardInterrupt):
        kem.keygen()
    assert gives_known_answers(kem)


def test_a_fault_of_pynq_is_a_device_error(rig, kem, monkeypatch):
    strike(monkeypatch, rig.device, "flush", 0, raising(RuntimeError("Flush Failed: 5")))
    with pytest.raises(DeviceError, match="Flush Failed: 5"):
        kem.keygen()
    assert gives_known_answers(kem)


@pytest.mark.parametrize("fault", [Fault.STUCK_ENGINE, Fault.RECEIVE_ERROR])
def test_a_fault_in_the_fabric(rig, kem, fault):
    rig.soc.engine.inject(fault, 3)
    with pytest.raises(DeviceError):
        kem.keygen()
    assert rig.device.is_wiped()
    assert gives_known_answers(kem)


@pytest.mark.parametrize("after", [0, 3])
def test_a_failed_allocation_leaks_nothing(rig, monkeypatch, after):
    rig.build("mlkem")
    strike(monkeypatch, rig.soc, "allocate", after, raising(RuntimeError("Allocate failed: 12")))
    with pytest.raises(DeviceError, match=r"could not allocate .*Allocate failed.*CMA"):
        KEM("ML-KEM-512", "fpga")
    assert not rig.soc.used
    with KEM("ML-KEM-512", "fpga") as kem:
        assert gives_known_answers(kem)


def test_closing_wipes_the_engine_only_in_a_turn_at_its_own_design(rig, kem, monkeypatch):
    def writes(opened, meanwhile):
        opened.keygen()
        meanwhile()
        with monkeypatch.context() as patch:
            count = strike(patch, rig.soc, "write", -1, None)
            opened.close()
        return next(count)

    assert writes(KEM("Kyber512", "fpga"), lambda: None) > 0
    with closing(turns.User()) as other:
        assert writes(KEM("Kyber512", "fpga"), other.begin) == 0
    assert writes(kem, lambda: pynq.Overlay(str(rig.build("base")))) == 0
