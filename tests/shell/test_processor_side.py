"""The simulated processor must notice each rule that a circuit, here one in Python, breaks."""

import ctypes
from collections import defaultdict
from contextlib import closing
from ctypes import CFUNCTYPE, c_char_p, c_uint64, c_void_p
from pathlib import Path

import pytest

from pynqkem import DeviceError
from pynqkem._backends.pynq import library
from pynqkem._backends.simulated.board import CircuitBoard

BUFFER = 0x1000_0000  # the simulated board's first
WORD = 0x0123_4567_89AB_CDEF
_Step = CFUNCTYPE(None, c_void_p)


class Circuit:
    """Answers reads on GP0, and writes one beat on the ACP. ``changes`` overrule its pins."""

    def __init__(self, changes):
        self.pins, self.changes = defaultdict(c_uint64), changes
        self.answering, self.offers, self.cycle = False, {"AW", "W"}, 0
        self._functions = [
            CFUNCTYPE(c_void_p, c_char_p)(lambda path: 1),
            _Step(lambda _: None),
            CFUNCTYPE(c_void_p, c_void_p, c_char_p)(
                lambda _, name: ctypes.addressof(self.pins[name.decode()])
            ),
            _Step(self.settle),
            _Step(self.clock),
        ]
        self.table = (c_void_p * 5)(*(ctypes.cast(f, c_void_p) for f in self._functions))

    def settle(self, _):
        gp0 = {"ARREADY": 1, "RVALID": self.answering, "RLAST": 1}
        gp0["RID"] = self.pins["MAXIGP0ARID"].value
        acp = {f"{channel}VALID": channel in self.offers for channel in ("AW", "W")}
        acp |= {"AWADDR": BUFFER, "AWSIZE": 3, "AWBURST": 1, "AWCACHE": 0b0110, "AWUSER": 1}
        acp |= {"WDATA": WORD, "WSTRB": 0xFF, "WLAST": 1, "BREADY": 1}
        for prefix, values in (("MAXIGP0", gp0), ("SAXIACP", acp), ("", self.changes)):
            for name, value in values.items():
                self.pins[prefix + name].value = value(self.cycle) if callable(value) else value

    def clock(self, _):
        self.cycle += 1
        self.answering = self.pins["MAXIGP0ARVALID"].value
        self.offers = {each for each in self.offers if not self.pins[f"SAXIACP{each}READY"].value}


def run(changes):
    """The buffer's first word as the processor sees it, before and after an invalidation."""
    circuit = Circuit(changes)
    with closing(CircuitBoard(ctypes.addressof(circuit.table), Path())) as board, board.turn():
        device, buffer = library.Device.from_address(board.device), library.Buffer()
        assert device.allocate(device.context, buffer, 8192) == 0
        while board.ticks < 1100:
            device.read32(device.context, device.dma_base)
        before = c_uint64.from_address(buffer.data).value
        device.sync(device.context, buffer, 8, library.FROM_DEVICE)
        return before, c_uint64.from_address(buffer.data).value


@pytest.mark.parametrize(
    ("changes", "seen"),
    [
        ({}, [True, True]),
        ({"SAXIACPAWCACHE": 0b1111}, [True, False]),
        ({"SAXIACPAWCACHE": 0b0011}, [False, True]),
        ({"SAXIACPAWUSER": 0}, [False, True]),
        ({"SAXIACPAWPROT": 0b010}, [False, True]),
    ],
)
def test_only_a_coherent_write_through_suits_a_driver_with_and_without_syncs(changes, seen):
    assert [word == WORD for word in run(changes)] == seen


READ = {"SAXIACPARVALID": 1, "SAXIACPARADDR": BUFFER, "SAXIACPARSIZE": 3, "SAXIACPARBURST": 1}


@pytest.mark.parametrize(
    ("changes", "rule"),
    [
        ({"MAXIGP0RVALID": 0}, "got no answer"),
        ({"MAXIGP0BVALID": 1}, "an answer to no access"),
        ({"MAXIGP0RID": 0}, "wrong ID"),
        ({"MAXIGP0RRESP": 3}, "got an error"),
        ({"MAXIGP0RLAST": 0}, "lacks RLAST"),
        ({"SAXIACPAWADDR": BUFFER + 4088, "SAXIACPAWLEN": 1}, "crosses 4 KiB"),
        ({"SAXIACPAWADDR": BUFFER + 8192}, "outside the driver's buffers"),
        ({"SAXIACPAWSIZE": 2}, "not of whole beats"),
        ({"SAXIACPAWLOCK": 1}, "locked"),
        ({"SAXIACPWSTRB": 0x7F}, "a strobe clear"),
        ({"SAXIACPWLAST": 0}, "do not match"),
        ({"SAXIACPWDATA": lambda cycle: cycle}, "changed before it was taken"),
        ({"SAXIACPWVALID": 0}, "left unfinished"),
        ({"SAXIACPBREADY": 0}, "left unfinished"),
        (READ, "read data are left"),
    ],
)
def test_a_broken_rule_is_named(changes, rule):
    with pytest.raises(DeviceError, match=rule):
        run(changes)
