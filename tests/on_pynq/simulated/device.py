"""A pynq.Device on the simulated chip. All of PYNQ above it is the real thing."""

import ctypes
import importlib
import os
import struct
import sys
from types import SimpleNamespace

import pynq
from pynq.buffer import PynqBuffer
from pynq.pl_server import embedded_device, global_state
from pynq.pl_server.embedded_device import EmbeddedDevice
from pynqmetadata.frontends import Metadata

RELEASE = tuple(int(part) for part in pynq.__version__.split(".")[:2])
_PARSER = (
    "pynqmetadata.views.runtime" if RELEASE >= (4, 0) else "pynq.metadata.runtime_metadata_parser"
)
_ARCHITECTURES = {"zynq7000": "armv7l", "zynqmp": "aarch64"}

# Importing the class registered it, and no search for devices may ever find real hardware.
pynq.Device._devices = []


# From 3.1, a buffer has an object of XRT's.
_WAYS = SimpleNamespace(XCL_BO_SYNC_BO_TO_DEVICE="flush", XCL_BO_SYNC_BO_FROM_DEVICE="invalidate")
sys.modules["pyxrt"] = SimpleNamespace(xclBOSyncDirection=_WAYS)


class _XrtObject(int):
    """It is the buffer's address."""

    def sync(self, way, size, offset):
        pointer = self.device.buffers[self].virtual_address + offset
        getattr(self.device, way)(int(self), offset, pointer, size)


class _Buffer(PynqBuffer):
    def freebuffer(self):
        if (
            not isinstance(self.base, _Buffer)
            and self.device.buffers.pop(self.device_address, None) is not None
        ):
            self.device.soc.free(self.device_address)


class SimulatedDevice(pynq.Device):
    """The processor's copy of a buffer is its cache: only a sync carries bytes to or from DRAM."""

    def __init__(self, soc):
        super().__init__("simulated")
        self.soc, self.name, self.buffers = soc, "simulated", {}
        self.capabilities = {"REGISTER_RW": True}
        self.allocations = self.synced_bytes = 0
        self.shares_caches = False

    def activate(self, architecture, state_folder):
        self.arch = pynq.ps.CPU_ARCH = _ARCHITECTURES[architecture]
        # PYNQ keeps its notes beside its sources, and finds some of them by __file__.
        notes = state_folder / "pl_server"
        notes.mkdir(exist_ok=True)
        global_state.STATE_DIR = os.fspath(notes)
        embedded_device.__file__ = os.fspath(notes / "embedded_device.py")
        pynq.pl.__file__ = os.fspath(state_folder / "pl.py")
        if hasattr(pynq.PL, "_dict_views_cached"):
            del pynq.PL._dict_views_cached
        pynq.Device.active_device = self
        if hasattr(pynq.Clocks, "_real_instance"):
            del pynq.Clocks._real_instance
        return self

    def read_registers(self, address, length):
        return b"".join(struct.pack("<I", self.soc.read(address + i)) for i in range(0, length, 4))

    def write_registers(self, address, data):
        for index, (word,) in enumerate(struct.iter_unpack("<I", data)):
            self.soc.write(address + 4 * index, word)

    def get_bitfile_metadata(self, bitfile_name, partial=False):
        description = Metadata(input=bitfile_name.removesuffix(".bit") + ".hwh")
        return importlib.import_module(_PARSER).RuntimeMetadataParser(description)

    def download(self, bitstream, parser=None):
        # A board's own code leaves the notes for other processes.
        EmbeddedDevice.gen_cache(self, bitstream, parser)
        self.soc.program(bitstream.bitfile_name)
        self.post_download(bitstream, parser)

    def allocate(self, shape, dtype, cacheable=False):
        assert cacheable, "uncached memory is slow to read"
        address = self.soc.allocate(shape[0])
        bo = address
        if RELEASE >= (3, 1):
            bo = _XrtObject(address)
            bo.device = self
        # With no cache between them, the processor's copy is the chip's memory.
        memory = self.soc.view(address, shape[0]) if self.shares_caches else None
        buffer = _Buffer(shape, dtype, device=self, bo=bo, device_address=address, buffer=memory)
        buffer[:] = 0xA5
        self.buffers[address] = buffer
        self.allocations += 1
        return buffer

    def _span(self, bo, offset, pointer, size):
        if isinstance(bo, _XrtObject):  # PYNQ then syncs a whole buffer, whatever the slice.
            bo, offset, pointer, size = int(bo), 0, pointer - offset, self.buffers[bo].nbytes
        self.synced_bytes += size
        return bo + offset, pointer, size

    def flush(self, *arguments):
        address, pointer, size = self._span(*arguments)
        self.soc.store(address, ctypes.string_at(pointer, size))

    def invalidate(self, *arguments):
        address, pointer, size = self._span(*arguments)
        ctypes.memmove(pointer, self.soc.fetch(address, size), size)

    def is_wiped(self):
        assert self.buffers
        return all(
            buffer.tobytes() == self.soc.fetch(address, buffer.nbytes) == bytes(buffer.nbytes)
            for address, buffer in self.buffers.items()
        )
