"""A remote board whose fabric runs on for as long as each thing that the driver does would take.

So the driver polls, sleeps and overlaps its work as it would on a real one.
"""

from collections import defaultdict
from pathlib import Path

from . import remote
from .assumptions import Assumptions
from .remote import Message, RemoteBoard

PARTS = ("arm", "cache", "system", "register", "waiting")
"""Where the processor's time goes. "arm" is the library's instructions."""

_BEAT_BYTES = 8
_POLL_INSTRUCTIONS = 150  # A turn of the waiting loop takes fewer, and unpacking any job more.


class TimedBoard(RemoteBoard):
    mode = "shared"

    def __init__(self, simulator: Path, assumed: Assumptions, link: str) -> None:
        super().__init__(simulator, coherent=link == "coherent")
        self._assumed = assumed
        port = assumed.port_mb_per_second / (_BEAT_BYTES * assumed.clock_mhz)
        self._board.set_pace(
            assumed.register_cycles,
            assumed.dma_start_cycles // 2,
            min(assumed.dma_send_share, port),
            min(assumed.dma_receive_share, port),
        )
        self._parts: dict[str, float] = defaultdict(float)
        self._paid_up_to = (0, 0)
        self._owed_cycles = 0.0
        self._is_waiting = False

    def serve(self, message: Message) -> int:
        assumed = self._assumed
        self._pay_for_code(message)
        if message.kind in (remote.FLUSH, remote.INVALIDATE):
            self._spend(
                "cache", assumed.sync_call_us + assumed.sync_us_per_kib * message.second / 1024
            )
        elif message.kind == remote.NOW:
            self._spend("waiting", assumed.system_call_us)
        elif message.kind == remote.SLEEP:
            asked = message.first / assumed.clock_mhz
            self._spend("waiting", assumed.system_call_us + asked + assumed.oversleep_us)
        answer = self._act(message)
        if message.kind in (remote.READ, remote.WRITE):
            self._is_waiting = self._is_awaited(message)
            part = "waiting" if self._is_waiting else "register"
            self._book(part, assumed.register_cycles / assumed.clock_mhz)
        return answer

    def end_call(self, report: Message) -> tuple[int, dict[str, float]]:
        self._pay_for_code(report)
        parts = {part: self._parts[part] for part in (*PARTS, "overlap")}
        self._parts.clear()
        self._paid_up_to = (0, 0)
        return super().end_call(report)[0], {"total": sum(parts[part] for part in PARTS), **parts}

    def _pay_for_code(self, message: Message) -> None:
        instructions = message.instructions - self._paid_up_to[0]
        system_calls = message.system_calls - self._paid_up_to[1]
        self._paid_up_to = message.instructions, message.system_calls
        is_polling = self._is_waiting and instructions < _POLL_INSTRUCTIONS
        self._spend("waiting" if is_polling else "arm", self._assumed.microseconds(instructions))
        self._spend("system", system_calls * self._assumed.system_call_us)

    def _spend(self, part: str, microseconds: float) -> None:
        self._book(part, microseconds)
        cycles, self._owed_cycles = divmod(
            self._owed_cycles + microseconds * self._assumed.clock_mhz, 1
        )
        self._board.idle(int(cycles))

    def _book(self, part: str, microseconds: float) -> None:
        self._parts[part] += microseconds
        if part != "waiting" and self._board.is_receiving():
            self._parts["overlap"] += microseconds
