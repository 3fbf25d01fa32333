"""Builds and runs the placer and router, which are the C++ in this folder."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from .. import tools
from ..errors import DesignError, ToolMissing

_FOLDER = Path(__file__).parent
# With no fused products, a seed gives the same placement whatever the processor.
_FLAGS = ("-std=c++14", "-O2", "-ffp-contract=off")


def run(
    task: str, problem: Iterable[object], folder: Path, report: Callable[[int], None]
) -> tuple[str, list[int], list[str]]:
    """The program's verdict, the numbers that go with it, and the lines of its result."""
    described, result = folder / f"{task}.txt", folder / f"{task}-result.txt"
    described.write_text("\n".join(map(str, problem)) + "\n")
    command: list[str | Path] = [_executable(), task, tools.chipdb(), described, result]
    line = ""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            for line in process.stdout or ():
                if line.startswith("progress "):
                    report(int(line.split()[1]))
        except BaseException:
            process.kill()
            raise
    if process.returncode != 0:
        raise DesignError(f"cannot {task} the design: {line.strip()} (status {process.returncode})")
    verdict, *numbers = line.split()
    return verdict, [int(number) for number in numbers], result.read_text().splitlines()


def _executable() -> Path:
    """In the user's cache, by the content of its sources."""
    command = [*tools.compiler(), *_FLAGS]
    sources = [file.read_bytes() for file in sorted(_FOLDER.glob("*.[ch]pp"))]
    digest = hashlib.sha256(b"\0".join([*sources, *map(str.encode, command)])).hexdigest()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xc7"
    built = cache / f"layout-{digest[:32]}"
    if not built.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            partial = Path(scratch, "layout")
            done = subprocess.run(
                [*command, _FOLDER / "main.cpp", "-o", partial],
                capture_output=True,
                text=True,
                check=False,
            )
            if done.returncode != 0:
                raise ToolMissing(f"{command[0]} cannot build the placer: {done.stderr[:2000]}")
            partial.replace(built)
    return built
