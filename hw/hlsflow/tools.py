"""Finding and running the outside tools."""

import functools
import importlib.metadata
import importlib.util
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from .errors import FlowError, ToolMissing

_ERROR_LINES = 30
_OLDEST_VERILATOR = 5


def compiler() -> list[str]:
    """The host's C++ compiler: ``$CXX``, else ``c++``."""
    return shlex.split(os.environ.get("CXX") or "c++")


def run(
    command: Sequence[str | Path], *, cwd: Path | None = None, error: type[FlowError] = FlowError
) -> str:
    """Run a tool and return its output. If it fails, raise ``error`` with what it said."""
    done = subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode != 0:
        said = done.stderr.splitlines()[:_ERROR_LINES] or done.stdout.splitlines()[-_ERROR_LINES:]
        raise error("\n".join(said) or f"{command[0]} ended with status {done.returncode}")
    return done.stdout


@functools.cache
def program_version(*command: str) -> str:
    return run([*command, "--version"]).splitlines()[0]


def package_versions(*names: str) -> dict[str, str]:
    return {name: importlib.metadata.version(name) for name in names}


def require(obstacle: str | None) -> None:
    if obstacle is not None:
        raise ToolMissing(obstacle)


def _missing_extra(extra: str, *modules: str) -> str | None:
    if all(importlib.util.find_spec(module) for module in modules):
        return None
    return (
        f"the '{extra}' extra is not installed: in the source folder, run pip install '.[{extra}]'"
    )


def csim_obstacle() -> str | None:
    """Why C simulation cannot run here, or None if it can."""
    if shutil.which(compiler()[0]) is None:
        return f"there is no C++ compiler ({compiler()[0]}): install g++ or clang, or set CXX"
    return None


def lowering_obstacle() -> str | None:
    """Why a design's network cannot be read here, or None if it can."""
    return _missing_extra("vitis", "ziglang")


def verilog_obstacle() -> str | None:
    """Why C++ cannot be compiled to Verilog here, or None if it can."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        return "compiling C++ to Verilog needs x86-64 Linux (WSL2 counts)"
    if sys.version_info[:2] > (3, 13) and importlib.util.find_spec("xls") is None:
        return "compiling C++ to Verilog needs Python 3.10 to 3.13"
    return _missing_extra("sim", "ziglang", "xls")


def rtl_obstacle() -> str | None:
    """Why the Verilog cannot be simulated here, or None if it can."""
    if obstacle := verilog_obstacle() or csim_obstacle():
        return obstacle
    if shutil.which("verilator") is None:
        return "Verilator is not installed: on Debian or Ubuntu, run apt install verilator"
    version = re.search(r"(\d+)\.\d+", program_version("verilator"))
    if version and int(version[1]) < _OLDEST_VERILATOR:
        return (
            f"Verilator {version[0]} is too old: install {_OLDEST_VERILATOR} or later "
            "(Debian 12, Ubuntu 24.04 and conda-forge have it)"
        )
    return None


def synth_obstacle() -> str | None:
    """Why Yosys cannot run here, or None if it can."""
    return _missing_extra("synth", "pyosys") or verilog_obstacle()
