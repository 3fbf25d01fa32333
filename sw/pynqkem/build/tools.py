"""Finding AMD's tools on PATH, and running Tcl scripts in them."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import hlsflow

from .._core.errors import BackendUnavailable
from .._core.progress import report

OLDEST_HLS = "2022.2"  # the first with hls::task
OLDEST_VIVADO = "2022.1"  # that of the PYNQ 3.0.1 image

# For each program: the flag that prints its version, and those that go before a script.
_Programs = Mapping[str, tuple[str, tuple[str, ...]]]
_HLS: _Programs = {
    "vitis_hls": ("-version", ("-f",)),
    "vitis-run": ("--version", ("--mode", "hls", "--tcl")),
}
_VIVADO: _Programs = {"vivado": ("-version", ("-mode", "batch", "-notrace", "-source"))}

_VERSION = re.compile(r"\bv(\d{4}(?:\.\d+)+)")
_VERSION_SECONDS = 120
_STEP = "pynqkem: "
_NOTEWORTHY = re.compile(r"CRITICAL WARNING|WARNING: .*II Violation|Starting \w[\w ]* Task$")


class ToolFailed(hlsflow.FlowError):
    """A script ended in an error. `errors` has the tool's own lines about it."""

    def __init__(self, tool: str, errors: list[str], log: Path) -> None:
        super().__init__(f"{tool} failed: {errors[0]} (the log is {log})")
        self.errors = errors
        self.log = log


@dataclass(frozen=True)
class Tool:
    name: str
    version: str
    """Such as 2024.1 or 2024.1.2."""
    command: tuple[str, ...]
    """What goes before a script's name."""

    def run(
        self, script: str | Path, cwd: Path, *, progress: hlsflow.Progress | None = report
    ) -> Path:
        """Run a script, which is in `cwd`, and return the log's path.

        The log lies beside the script, with the suffix .out. A line that the script starts with
        ``pynqkem: `` goes to `progress`. An exit status other than 0 raises ToolFailed.
        """
        script = Path(script) if Path(script).is_relative_to(cwd) else cwd / script
        log = script.with_suffix(".out")
        tell = progress or (lambda _: None)
        tell(f"Running {self.name} {self.version}; its log is {log}")
        errors = []
        # A relative name keeps the user's folder away from the shell that wraps each tool.
        command = [*self.command, os.path.relpath(script, cwd)]
        with log.open("w", encoding="utf-8", buffering=1) as file, _start(command, cwd) as process:
            for line in process.stdout or ():
                file.write(line)
                if line.startswith("ERROR"):
                    errors.append(line.removeprefix("ERROR:").strip())
                elif line.startswith(_STEP) or _NOTEWORTHY.match(line):
                    tell(line.removeprefix(_STEP).strip())
        if process.returncode != 0:
            status = f"it ended with status {process.returncode}"
            raise ToolFailed(self.name, errors or [status], log)
        return log


def find_hls() -> Tool:
    """Vitis HLS, as `vitis_hls` (up to 2024.2) or `vitis-run`, whichever is newer."""
    return _find("Vitis HLS", _HLS, OLDEST_HLS)


def find_vivado() -> Tool:
    return _find("Vivado", _VIVADO, OLDEST_VIVADO)


def _find(name: str, programs: _Programs, oldest: str) -> Tool:
    found = [
        Tool(name, _ask_version(path, version_flag), (path, *flags))
        for program, (version_flag, flags) in programs.items()
        if (path := _locate(program))
    ]
    if not found:
        settings = "run its settings64.bat" if os.name == "nt" else "source its settings64.sh"
        raise BackendUnavailable(
            f"{name} is missing (no {' or '.join(programs)} on PATH):"
            f" install {oldest} or later, and {settings}"
        )
    newest = max(found, key=lambda tool: _numbers(tool.version))
    if not newest.version:
        raise BackendUnavailable(f"{newest.command[0]} does not start, or does not say its version")
    if _numbers(newest.version) < _numbers(oldest):
        raise BackendUnavailable(f"{name} {newest.version} is too old: install {oldest} or later")
    return newest


def _locate(program: str) -> str | None:
    """Absolute, since the tool runs in another folder."""
    path = shutil.which(program)
    return path and str(Path(path).absolute())


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _ask_version(path: str, flag: str) -> str:
    """Empty if it gives none. The folder takes any log that the tool leaves."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            with _start([path, flag], Path(folder)) as process:
                said, _ = process.communicate(timeout=_VERSION_SECONDS)
        except (OSError, subprocess.TimeoutExpired):
            return ""
    version = _VERSION.search(said)
    return version[1] if version else ""


@contextlib.contextmanager
def _start(command: list[str], cwd: Path) -> Iterator["subprocess.Popen[str]"]:
    """Each tool is a tree of processes, all of which must end if we are interrupted."""
    with subprocess.Popen(
        command,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            yield process
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)
            raise
