"""This machine in neutral words: no host name, user name or path."""

import os
import platform
import re
from collections.abc import Mapping
from contextlib import suppress

from .._core.errors import BackendUnavailable
from .pynq import machine

# Linux on ARM gives a part number where x86 gives a name.
_ARM_PARTS = {"0xc09": "Cortex-A9", "0xd03": "Cortex-A53"}


def _cpu_field(text: str, name: str) -> str:
    found = re.search(rf"^{name}[ \t]*:[ \t]*(.*)$", text, re.MULTILINE)
    return " ".join(found[1].split()) if found else ""


def describe() -> dict[str, str]:
    text = machine.read("proc/cpuinfo")
    processor = _ARM_PARTS.get(_cpu_field(text, "CPU part")) or _cpu_field(text, "model name")
    described = {
        "processor": processor or platform.machine(),
        "cores": str(os.cpu_count() or 1),
        "system": f"{platform.system()} {platform.machine()}",
    }
    if machine.has_fpga():
        with suppress(BackendUnavailable):
            described["board"] = machine.board_type().name
    return described


def in_words(described: Mapping[str, str]) -> str:
    """Such as "AMD EPYC, 2 cores, Linux x86_64"."""
    units = {"cores": " core" if described.get("cores") == "1" else " cores"}
    return ", ".join(words + units.get(name, "") for name, words in described.items())
