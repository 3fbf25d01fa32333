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
import threading
from collections.abc import Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE

from .errors import FlowError, ToolMissing

_ERROR_LINES = 30
_OLDEST_VERILATOR = 5

NO_FORK = threading.RLock()
"""A fork waits for this, so that its child gets no file which another thread is about to close."""
os.register_at_fork(
    before=NO_FORK.acquire, after_in_parent=NO_FORK.release, after_in_child=NO_FORK.release
)


def compiler() -> list[str]:
    """The host's C++ compiler: ``$CXX``, else ``c++``."""
    try:
        program, *flags = shlex.split(os.environ.get("CXX", "")) or ["c++"]
    except ValueError as error:
        raise ToolMissing(f"CXX={os.environ['CXX']!r} is no command: {error}") from None
    # It runs in other folders than this one.
    return [str(Path(program).absolute()) if os.sep in program else program, *flags]


def run(
    command: Sequence[str | Path], *, cwd: Path | None = None, error: type[FlowError] = FlowError
) -> str:
    """Run a tool and return its output. If it fails, raise ``error`` with what it said."""
    try:
        with NO_FORK:
            process = subprocess.Popen(
                command, cwd=cwd, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, errors="replace"
            )
    except OSError as failure:
        raise ToolMissing(f"cannot run {command[0]}: {failure.strerror}") from failure
    with process:
        try:
            output, complaints = process.communicate()
        except BaseException:
            process.kill()
            raise
    if process.returncode != 0:
        said = complaints.splitlines()[:_ERROR_LINES] or output.splitlines()[-_ERROR_LINES:]
        raise error("\n".join(said) or f"{command[0]} ended with status {process.returncode}")
    return output


@functools.cache
def program_version(*command: str) -> str:
    try:
        return run([*command, "--version"]).partition("\n")[0]
    except FlowError as error:
        raise ToolMissing(f"{shlex.join(command)} does not work: {error}") from error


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
    try:
        program = compiler()[0]
    except ToolMissing as error:
        return str(error)
    if shutil.which(program) is None:
        return f"there is no C++ compiler ({program}): install g++ or clang, or set CXX"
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
    try:
        version = re.search(r"(\d+)\.\d+", program_version("verilator"))
    except ToolMissing as error:
        return str(error)
    if version and int(version[1]) < _OLDEST_VERILATOR:
        return (
            f"Verilator {version[0]} is too old: install {_OLDEST_VERILATOR} or later "
            "(Debian 12, Ubuntu 24.04 and conda-forge have it)"
        )
    return None


def synth_obstacle() -> str | None:
    """Why Yosys cannot run here, or None if it can."""
    return _missing_extra("synth", "pyosys") or verilog_obstacle()
