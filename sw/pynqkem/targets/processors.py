"""The processors that the library is cross-built for, and the tools that each needs."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from .._core import names
from .._core.errors import BackendUnavailable


@dataclass(frozen=True)
class Target:
    name: str
    """Also QEMU's name for it, and that of its toolchain file in sw/targets."""
    description: str
    triple: str
    emulator: str
    loader: str
    clock_mhz: float
    """On the board that the description names."""
    link: str = "coherent"
    """The kind that our designs have on that board."""

    @property
    def compiler(self) -> str:
        return f"{self.triple}-gcc"


TARGETS = {
    target.name: target
    for target in (
        Target(
            "cortex-a9",
            "the Cortex-A9 of a PYNQ-Z2",
            "arm-linux-gnueabihf",
            "qemu-arm",
            "ld-linux-armhf.so.3",
            clock_mhz=650.0,
        ),
        Target(
            "cortex-a53",
            "the Cortex-A53 of a KV260",
            "aarch64-linux-gnu",
            "qemu-aarch64",
            "ld-linux-aarch64.so.1",
            clock_mhz=1333.0,
            link="synced",
        ),
    )
}


def find(target: str | Target) -> Target:
    if isinstance(target, Target):
        return target
    return TARGETS[names.match(target, TARGETS, "target")]


def locate(program: str) -> str | None:
    """On the PATH, or where pip put it in an environment that is not activated."""
    return shutil.which(program) or shutil.which(program, path=Path(sys.executable).parent)


def obstacle(target: str | Target) -> str | None:
    """Why instructions cannot be counted on this machine, and what to do about that."""
    found = find(target)
    if sys.platform != "linux":
        return "QEMU runs ARM programs only on Linux (WSL2 counts)"
    packages = {
        found.compiler: f"gcc-{found.triple}",
        found.emulator: "qemu-user",
        "cc": "gcc",
        "cmake": "cmake",
        "make": "make",
    }
    missing = [program for program in packages if not locate(program)]
    if not missing:
        return None
    advice = " ".join(packages[program] for program in missing)
    return f"there is no {' or '.join(missing)}: on Debian or Ubuntu, run apt install {advice}"


def require(target: Target) -> None:
    if reason := obstacle(target):
        raise BackendUnavailable(f"the target {target.name} is unavailable: {reason}")
