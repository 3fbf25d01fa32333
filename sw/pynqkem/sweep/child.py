"""The process that evaluates one point. It reads a job, and writes lines of JSON.

Its standard input stays open while it is wanted. That ends when the parent does, even by SIGKILL,
and then this process ends with all its tools. It must lead a process group of its own.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from .._core.errors import ExperimentalWarning
from .stages import evaluate

# A process, since a thread could not run while a design's code holds Python's lock.
_END_WITH_INPUT = 'trap "" TERM; read -r _; kill -s TERM 0; rm -rf -- "$0"; kill -s KILL 0'


def _say(**message: object) -> None:
    print(json.dumps(message), flush=True)


def main() -> None:
    warnings.simplefilter("ignore", ExperimentalWarning)
    job = json.loads(sys.stdin.readline())
    with tempfile.TemporaryDirectory(prefix="pynqkem-sweep-") as folder:
        quiet = subprocess.DEVNULL
        subprocess.Popen(["sh", "-c", _END_WITH_INPUT, folder], stdout=quiet, stderr=quiet)
        outcome = evaluate(job, Path(folder).resolve(), lambda step: _say(progress=step))
    _say(outcome=outcome)


if __name__ == "__main__":
    main()
