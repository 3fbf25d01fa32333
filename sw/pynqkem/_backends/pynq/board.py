"""A real board, shared with every other thread and process on it."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..._core import native
from ..._core.errors import BackendUnavailable
from ...overlays.bitstreams import Bitstream
from . import library
from .attached import Attached
from .fabric import CLOCK_TOLERANCE_MHZ, Fabric, reporting
from .failures import Failures
from .table import DeviceTable
from .turns import User


def _hertz(megahertz: float) -> int:
    return round(megahertz * 1e6)


class PynqBoard:
    """Its owner must close it. The fabric is first touched in a turn.

    ``clock_mhz`` is as read back in the latest turn. It and ``route`` are None when attached.
    """

    needs_self_test = True
    cycles = None

    def __init__(self, design: Bitstream | Attached, transfer_bytes: int = 0) -> None:
        self._design = design
        self.clock_mhz: float | None = None
        self.route: str | None = None
        if isinstance(design, Attached):
            self._site = library.Site(design.dma, design.reset, _hertz(design.clock_mhz))
        else:
            self._site = library.Site(design.dma_base, design.reset_base, _hertz(design.clock_mhz))
            self.route = design.route

        self._fabric, self._failures = Fabric(), Failures()
        with reporting("map the registers"):
            self._table = DeviceTable(self._fabric.pynq, self._site, transfer_bytes, self._failures)
        self.device = self._table.address
        self._seen: object = None
        """The fabric as this board left it; None if the turn went wrong."""
        self._attached_to: str | None = None
        self._user = User()

    def close(self) -> None:
        self._user.close()
        self._table.close()

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._failures.deferred():
            try:
                self._prepare(*self._user.begin(on_wait=self._failures.check))
                yield
            finally:
                if self._failures.first:
                    self._seen = None
                self._table.disconnect()
                self._user.end()

    def _prepare(self, loaded: library.Loaded, disturbed: bool) -> None:
        seen, self._seen = self._seen, None
        now = self._fabric.fingerprint(), bytes(loaded)
        if now != seen:
            if isinstance(self._design, Attached):
                self._check_attachment(self._design)
            else:
                loaded = self._put_in_place(self._design, loaded)
            now, disturbed = (self._fabric.fingerprint(), bytes(loaded)), True
        self._table.connect(self._site.clock_hz)
        if disturbed or self._table.is_halted():
            native.check(library.functions().pqk_reset_device(self.device))
        self._failures.check()
        self._seen = now

    def _put_in_place(self, bitstream: Bitstream, loaded: library.Loaded) -> library.Loaded:
        digest = bitstream.bitstream_sha256.encode()
        is_there = loaded.bitstream_sha256 == digest and self._fabric.holds(bitstream)
        if not is_there:
            self._user.record(library.Loaded())  # A death half way must leave nothing loaded.
            self._fabric.load(bitstream)

        clock = self._fabric.clock_mhz()
        is_kept = is_there and _hertz(clock) == loaded.site.clock_hz
        if not is_kept or clock > bitstream.clock_mhz + CLOCK_TOLERANCE_MHZ:
            clock = self._fabric.set_clock(bitstream.clock_mhz)
        self.clock_mhz, self._site.clock_hz = clock, _hertz(clock)

        name = bitstream.overlay.encode("ascii", "replace")[: library.NAME_BYTES - 1]
        loaded = library.Loaded(name, digest, self._site)
        self._user.record(loaded)
        return loaded

    def _check_attachment(self, engine: Attached) -> None:
        """An access that nothing answers can hang a ZynqMP."""
        identity = self._fabric.identity()
        if self._attached_to is None:
            blocks = self._fabric.addresses()
            if not blocks:
                raise BackendUnavailable(
                    "PYNQ has no description of a design loaded since the board booted; call"
                    " pynq.PL.reset(), and load yours with pynq.Overlay first"
                )
            for address in (engine.dma, engine.reset):
                if address not in blocks.values():
                    there = ", ".join(f"{name} at {at:#x}" for name, at in blocks.items())
                    raise BackendUnavailable(
                        f"the design that PYNQ loaded has no block at {address:#x} (it has"
                        f" {there}); load yours with pynq.Overlay first"
                    )
            self._attached_to = identity
        elif identity != self._attached_to:
            raise BackendUnavailable(
                "the fabric was programmed with another design; load yours, and attach again"
            )
