"""PYNQ's notes to other processes of what it loaded. They are files, so they outlive a reboot.

Its own readers are of no use here: they never ask how old a note is, one keeps its first answer,
and in 3.0 the other hashes the .bit as it is now.
"""

import json
import pickle
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import machine


class Notes:
    def __init__(self, pynq: Any) -> None:
        module = pynq.pl_server.global_state
        if hasattr(module, "_get_state_path"):  # from 3.1
            self._state = Path(module._get_state_path())
        else:
            self._state = Path(module.STATE_DIR, "global_pl_state.json")
        self._description = self._state.with_name("_current_metadata.pkl")

    def stamp(self) -> tuple[int, int] | None:
        """Changes when the note is written again."""
        try:
            about = self._state.stat()
        except FileNotFoundError:
            return None
        return about.st_mtime_ns, about.st_size

    def field(self, name: str) -> str | None:
        with suppress(OSError, ValueError, KeyError):
            return str(json.loads(self._state.read_bytes())[name])
        return None

    def are_of_this_boot(self) -> bool:
        """A board has no clock that runs while it is off, so an old note may lie in the future."""
        stamp = self.stamp()
        if stamp is None or machine.is_as_booted():
            return False
        return machine.boot_time() <= stamp[0] / 1e9 <= time.time() + 1

    def blocks(self) -> Any:
        """The ip_dict of the latest load; None if that load left no description."""
        noted, _ = self.stamp() or (0, 0)
        with suppress(FileNotFoundError):
            if self._description.stat().st_mtime_ns >= noted:
                return pickle.loads(self._description.read_bytes()).ip_dict
        return None
